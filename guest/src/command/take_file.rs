//! `take --file`: stores the session in a file, shows what it brings, and continues it.

use super::export_file::check_is_owner;
use super::file_contents::Contents;
use super::grammar::{IN, PEEK};
use super::take::{beside_the_brief, taken_fields};
use super::verb_line::VerbLine;
use super::{Reply, elsewhere};
use crate::brief::Brief;
use crate::handoff::delivery::{self, DeliveryWay};
use crate::history::links;
use crate::host::problem::{Problem, Result};
use crate::portable::{CheckedFile, UserFile};
use crate::session::Workspace;
use crate::store::handoffs::{Handoff, HandoffId};
use crate::wit::NoticeKind;
use crate::wording::{notices, portable as wording};
use serde_json::{Value, json};

pub async fn take(workspace: &Workspace, line: &VerbLine<'_>, path: &str, way: DeliveryWay) -> Result<Reply> {
    let (source, is_peek) = (workspace.source(), line.has(&PEEK));
    check_is_owner(source.situation)?;
    // A file's pins and words would count as the user's.
    if source.situation.is_agents_shell() && !is_peek {
        return Err(Problem::new(notices::only_the_user_may("/baton take --file FILE")));
    }
    let file = UserFile {
        host: &workspace.host,
        path,
        shell_command: if is_peek { "baton take --peek --file" } else { "baton take --file" },
    };
    let checked = CheckedFile::read(file, source).await?;
    if is_peek {
        let (ledger, brief) = checked.preview(source).await?;
        let contents = Contents::new(checked.host, checked.active_ms, &ledger, checked.pins);
        let text = format!("{}\n{}", contents.text(workspace, Some(&file.name())), wording::NOTHING_STORED);
        let shown = beside_the_brief(workspace.source(), text).await;
        let text = if shown.is_empty() { brief.text.clone() } else { format!("{shown}\n\n{}", brief.text) };
        return Ok(Reply::new(text, fields(None, &brief, &contents)));
    }

    let (id, folder) = checked.session_in(workspace.repository()).await?;
    if links::as_handoff(&folder, None).await?.is_none() {
        checked.store(source, &id, &folder).await?;
    }
    folder.touch().await?;
    let handoff = links::as_handoff(&folder, None).await?;
    let handoff = handoff.ok_or_else(|| Problem::new(notices::PRUNED_IS_NOT_STORED))?;
    let Some(host) = line.value(&IN) else {
        return take_stored(workspace, &handoff, Some(&file.name()), way).await;
    };
    // A host with a screen covers this, and lists the same as it takes the work. A headless one may show no reply.
    let contents = Contents::of_stored(workspace, workspace.repository(), &handoff).await?;
    let stored = wording::stored_as(&id, source.settings.records());
    let text = format!("{}\n{stored}", contents.text(workspace, Some(&file.name())));
    workspace.host.notify(NoticeKind::Info, text).await;
    elsewhere::start(workspace, host, &id).await
}

/// Continues a session that came in a file, and shows what it brings. `name` is that of a file that was just read.
pub async fn take_stored(
    workspace: &Workspace,
    handoff: &Handoff,
    name: Option<&str>,
    way: DeliveryWay,
) -> Result<Reply> {
    let contents = Contents::of_stored(workspace, workspace.repository(), handoff).await?;
    let brief =
        delivery::take(workspace, handoff, None, way).await?.expect("only a parked handoff is claimed");
    let id = &handoff.session;
    let stored = wording::stored_as(id, workspace.settings.records());
    let next =
        if workspace.session_id.is_empty() { wording::how_to_go_on(id) } else { wording::TAKEN.into() };
    let text = format!("{}\n{stored}\n{next}", contents.text(workspace, name));
    Ok(Reply::new(
        beside_the_brief(workspace.source(), text).await,
        fields(Some(&handoff.id), &brief, &contents),
    ))
}

fn fields(id: Option<&HandoffId>, brief: &Brief, contents: &Contents) -> Value {
    let mut fields = taken_fields(id, brief);
    fields["file"] = json!(contents);
    fields
}
