//! The provider has refused a request.

use super::show_status;
use crate::handoff::{self, Occasion, overflow};
use crate::host::extensions::TurnExtra;
use crate::memory::recorder;
use crate::session::{Cause, Order, Workspace};
use crate::wit::ProviderError;

pub async fn refused(workspace: &mut Workspace, error: &ProviderError, extra: TurnExtra) {
    recorder::note_cut_off(workspace).await;
    if workspace.is_active() && (extra.is_overflow || overflow::is_overflow(error)) {
        handoff::attempt(workspace, Order::because(Cause::Overflow), Occasion::AtRest).await;
        show_status(workspace).await;
    }
}
