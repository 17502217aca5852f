//! `export --to`: a session as one file, which `take --file` continues.

use super::export::bring_log_up_to_date;
use super::{Reply, ids};
use crate::history::head::Head;
use crate::history::record::Record;
use crate::history::{History, links, pruning};
use crate::host::problem::{Problem, Result};
use crate::index::table::{Flag, MIN_PREFIX, Row};
use crate::memory::sessions::{self, Recorded};
use crate::portable::{self, Packed, UserFile};
use crate::session::Workspace;
use crate::setup::internal::{CommandFlag, TranscriptChange};
use crate::store::handoffs::Handoff;
use crate::store::pins::Pin;
use crate::store::session::{Access, SessionFolder};
use crate::text::{printable, size};
use crate::wit::Situation;
use crate::wording::{WITHOUT_WITHDRAWN, notices, portable as wording};
use serde_json::json;

/// On a gateway anyone could name a file of the machine's.
pub fn check_is_owner(situation: &Situation) -> Result<()> {
    match situation.is_owners() && !situation.is_application() {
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
    let omissions = [
        (record.has_withdrawn(), WITHOUT_WITHDRAWN.into()),
        (has_gaps, wording::WITHOUT_UNRECORDED.into()),
        (record.erased_sessions > 0, wording::without_erased(record.erased_sessions)),
        (!project_pins.is_empty(), wording::without_project_pins(project_pins.len())),
        (is_damaged, wording::WITHOUT_DAMAGED.into()),
    ];
    let left_out: Vec<String> =
        omissions.into_iter().filter(|(applies, _)| *applies).map(|(_, text)| text).collect();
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
    let later = later_than_transcript(workspace).await?;
    if later.is_none() && pruning::is_pruned(source).await? {
        return Err(Problem::new(notices::PRUNED_CANNOT_PARK));
    }
    let is_live = later.is_none() && has_own_transcript(workspace).await?;
    let folder = match later {
        Some(folder) => folder,
        None if is_live || !source.situation.is_shell() => workspace.own.clone(),
        None => named(workspace).await?,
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

/// In a shell that names neither a session nor a transcript, the folder's latest recorded session, unless its newest
/// transcript is that one's or is later. A shell finds no transcript of Hermes', and a host may have deleted one.
async fn later_than_transcript(workspace: &Workspace) -> Result<Option<SessionFolder>> {
    let (host, repository) = (&workspace.situation.host, workspace.repository());
    if !workspace.stamp.session.is_empty() || !CommandFlag::IsNewestTranscript.holds_in(host) {
        return Ok(None);
    }
    let index = sessions::index(workspace.source(), repository).await?;
    let is_candidate = |row: &Row| row.is_listed() && row.is_here(repository) && !row.has(Flag::Gateway);
    let latest = index.sessions().into_iter().find(is_candidate);
    let is_later =
        |row: &Row| TranscriptChange::read(host).is_none_or(|change| change.at_ms < row.active_ms());
    Ok(latest
        .filter(|row| row.name() != workspace.own.name && is_later(row))
        .map(|row| repository.session(&row.name())))
}

/// A shell that finds no transcript of the session that it names offers the folder's newest, which may be anybody's.
async fn has_own_transcript(workspace: &Workspace) -> Result<bool> {
    let Some(transcript) = &workspace.situation.transcript else { return Ok(false) };
    if workspace.stamp.session.is_empty()
        || !CommandFlag::IsNewestTranscript.holds_in(&workspace.situation.host)
    {
        return Ok(true);
    }
    let place = Head::read(&workspace.own, Access::Shared).await?.and_then(|head| head.place());
    Ok(place.is_some_and(|place| place.cursor.is_in(transcript)))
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
