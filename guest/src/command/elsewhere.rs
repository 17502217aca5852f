//! `take --in`: starts another host, which then takes the work itself.

use super::Reply;
use crate::host::problem::{Problem, Result};
use crate::session::Workspace;

/// Refuses before anything is chosen or stored.
pub async fn check(_workspace: &Workspace, _host: &str) -> Result<()> {
    Err(Problem::new("`--in` is not built yet"))
}

/// `id` names the work as `take --from` would.
pub async fn start(_workspace: &Workspace, _host: &str, _id: &str) -> Result<Reply> {
    Err(Problem::new("`--in` is not built yet"))
}
