//! `stats`

use super::Reply;
use crate::host::problem::{Problem, Result};
use crate::session::Workspace;
use crate::wit::ReplyStyle;

pub async fn stats(_workspace: &Workspace, _style: ReplyStyle) -> Result<Reply> {
    Err(Problem::new("`stats` is not built yet"))
}
