//! `export --to`: a session as one file, which `take --file` continues.

use super::export::bring_log_up_to_date;
use super::{Reply, ids, left_out};
use crate::history::head::Head;
use crate::history::record::Record;
use crate::history::{History, links, pruned};
use crate::host::problem::{Problem, Result};
use crate::index::table::MIN_PREFIX;
use crate::memory::sessions::{self, Recorded};
use crate::portable::{self, Packed, UserFile};
use crate::session::Workspace;
use crate::store::handoffs::Handoff;
use crate::store::pins::Pin;
use crate::store::session::{Access, SessionFolder};
use crate::text::{printable, size};
use crate::wit::Situation;
use crate::wording::{notices, portable as wording};
use serde_json::json;

/// On a gateway anyone could name a file of the machine's.
pub fn check_is_owner(situation: &Situation) -> Result<()> {
    match situation.runs_for_owner() && !situation.is_application() {
        true => Ok(()),
        false => Err(Problem::new(wording::ONLY_THE_OWNER)),
    }
}

pub async fn export(workspace: &Workspace, path: &str) -> Result<Reply> {
    check_is_owner(&workspace.situation)?;
    if path == "-" {
        return Err(Problem::new(wording::NO_STANDARD_OUTPUT));
    }
    let shell_command =
        format!("baton export --session {} --to", wording::for_shell(&printable(&workspace.session_id)));
    let file = UserFile { host: &workspace.host, path, shell_command: &shell_command };
    let is_replacing = file.check_replaceable().await?;
    let was_on_record =
        Head::read(&workspace.own, Access::Shared).await?.is_some_and(|head| head.card.has_text);
    let (session, handoff) = find_session(workspace).await?;
    let folder = &session.folder;
    let record = Record::of_handoff(workspace.repository(), &handoff, folder).await?;
    if !record.stretches.iter().any(|stretch| stretch.reader.head.card.has_text) {
        return Err(nothing_on_record(workspace, record.has_gaps));
    }

    let texts = |pins: Vec<Pin>| pins.into_iter().map(|pin| pin.text).collect::<Vec<_>>();
    let (pins, unrecorded_pins) = folder.pins().read().await?.into_iter().partition(Pin::is_recorded);
    let (pins, unrecorded_pins) = (texts(pins), texts(unrecorded_pins));
    let project_pins = texts(workspace.repository().pins().read().await?);
    // The model was told of these, so it or a summary may have repeated them.
    let state = folder.state().await?;
    let mut held_back =
        [&project_pins[..], &unrecorded_pins, &state.given_pins, &state.withdrawn_rules].concat();
    held_back.retain(|rule| !pins.contains(rule));
    let Packed { bytes, turns, is_damaged } =
        portable::pack(file, &workspace.situation, (&handoff, &record), &pins, &held_back).await?;

    let has_gaps = record.has_gaps || !workspace.settings.records() || !unrecorded_pins.is_empty();
    let mut left_out = left_out::of_record(&record);
    if has_gaps {
        left_out.push(wording::WITHOUT_UNRECORDED.into());
    }
    if !project_pins.is_empty() {
        left_out.push(wording::without_project_pins(project_pins.len()));
    }
    if is_damaged {
        left_out.push(wording::WITHOUT_DAMAGED.into());
    }
    let mut text = wording::exported(&file.name(), &size(bytes), turns, pins.len(), &session.entry());
    text.extend(left_out.iter().map(|omission| format!("\n{omission}")));
    // A host records its session anyway.
    let is_newly_recorded =
        workspace.situation.is_shell() && folder.name == workspace.own.name && !was_on_record;
    let remarks = [(is_replacing, wording::REPLACED), (is_newly_recorded, wording::NOW_ON_RECORD)];
    text.extend(remarks.iter().filter(|(applies, _)| *applies).map(|(_, remark)| format!("\n{remark}")));
    let fields = json!({
        "file": path, "session": handoff.session, "bytes": bytes, "turns": turns, "pins": pins, "left_out": left_out,
    });
    Ok(Reply::new(text, fields))
}

/// The session that is meant, and its shared logs as they now stand.
async fn find_session(workspace: &Workspace) -> Result<(Recorded, Handoff)> {
    let source = workspace.source();
    if pruned::is_pruned(source).await? {
        return Err(Problem::new(notices::PRUNED_IS_NOT_STORED));
    }
    let is_live = source.situation.transcript.is_some();
    let folder = if is_live || !source.situation.is_shell() {
        workspace.own.clone()
    } else {
        named(workspace).await?
    };
    if is_live && source.settings.records() {
        bring_log_up_to_date(workspace).await?;
    }
    let card =
        Head::read(&folder, Access::Shared).await?.ok_or_else(|| nothing_on_record(workspace, false))?.card;
    if card.is_gateway {
        return Err(Problem::new(wording::ONLY_THE_OWNER));
    }
    let mut handoff =
        links::as_handoff(&folder, None).await?.ok_or_else(|| nothing_on_record(workspace, false))?;
    // With recording off, the shared log has not heard of the latest rewinds.
    if let Some(private) = Head::read(&folder, Access::Private).await?.filter(|_| !source.settings.records())
    {
        handoff.own.rewound.add(&private.card.rewound);
    }
    if is_live && !source.settings.records() {
        handoff.own.rewound.add(&History::look(source).await?.1.ledger.turns.rewound());
    }
    Ok((Recorded::new(source, folder, card, &handoff.session).await, handoff))
}

async fn named(workspace: &Workspace) -> Result<SessionFolder> {
    if workspace.session_id.is_empty() {
        workspace.source().transcript()?;
    }
    let found = sessions::named(workspace.source(), workspace.repository(), &workspace.session_id).await?;
    Ok(ids::only_one(found)?.ok_or_else(|| Problem::new(wording::no_such_session(MIN_PREFIX)))?.folder)
}

fn nothing_on_record(workspace: &Workspace, has_gaps: bool) -> Problem {
    Problem::new(if workspace.settings.records() && !has_gaps {
        notices::NOTHING_YET
    } else {
        wording::NOT_RECORDED
    })
}
