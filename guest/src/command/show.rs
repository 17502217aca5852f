//! `show`: a handoff's brief, or what was said in a recorded session.

use super::file_contents::Contents;
use super::ids::{self, Named};
use super::sessions;
use super::{Reply, left_out, status};
use crate::brief::{disarm, has_other_pins, quote};
use crate::handoff::delivery;
use crate::history::links;
use crate::history::record::{Record, Stretch};
use crate::host::problem::{Problem, Result};
use crate::log::{Entry, Offset, Speaker};
use crate::memory::pins;
use crate::memory::sessions::{Recorded, named};
use crate::session::Workspace;
use crate::setup::internal::Portion;
use crate::store::handoffs::Handoff;
use crate::store::session::is_from_file;
use crate::text::{count, one_line};
use serde_json::json;

/// The most bytes of a session that are printed.
const MAX_SHOWN_BYTES_IN_A_HOST: usize = 24_000;
const MAX_SHOWN_BYTES_IN_A_SHELL: usize = 1 << 20;
const CALL_CHARS: usize = 160;

pub async fn show(workspace: &Workspace, id: &str) -> Result<Reply> {
    if id.is_empty() {
        let mut handoff = workspace.last_handoff().await?;
        if handoff.is_none() && workspace.situation.is_owner_present() {
            handoff = workspace.repository().latest_handoff().await?;
        }
        return brief(workspace, &handoff.ok_or_else(|| Problem::new("there is no handoff to show yet"))?)
            .await;
    }
    let source = workspace.source();
    match ids::find_anywhere(source, id).await?.ok_or_else(ids::unknown)? {
        Named::Handoff(handoff) if handoff.details.is_some() => brief(workspace, &handoff).await,
        Named::Handoff(handoff) => {
            let session = named(source, workspace.repository(), &handoff.session).await?.pop();
            conversation(workspace, &session.ok_or_else(ids::unknown)?).await
        }
        Named::Session(session) => conversation(workspace, &session).await,
    }
}

async fn brief(workspace: &Workspace, handoff: &Handoff) -> Result<Reply> {
    let writer = workspace.repository().session(&handoff.own.session);
    let stored = workspace.store().read_text(&writer.quoted_key(&handoff.id, "brief.md")).await?;
    let pins = pins::in_force(&workspace.situation, &writer).await?;
    let pins: Vec<String> = pins.into_iter().map(|pin| pin.text).collect();
    let (brief, remark) = match stored.filter(|brief| !has_other_pins(brief, &pins)) {
        Some(brief) => (brief, ""),
        None => (
            delivery::peek(
                workspace,
                &links::without_rewound(handoff.clone(), workspace.repository()).await?,
            )
            .await?
            .text,
            "\nIts brief may have quoted text that was erased or taken back, so this is the brief that it would give now.",
        ),
    };
    let mut fields = status::handoff_fields(handoff);
    let text =
        format!("Handoff {}{remark}\n\n{brief}", status::handoff_entry(handoff, workspace.stamp.now_ms));
    fields["brief"] = brief.into();
    Ok(Reply::new(text, fields))
}

struct ShownMessage {
    turn: u32,
    at_ms: Option<u64>,
    speaker: Speaker,
    text: String,
}

/// What is shown of a session.
#[derive(Default)]
struct Conversation {
    messages: Vec<ShownMessage>,
    /// Those up to the last message, each with the number of messages before it.
    handoffs: Vec<(Handoff, usize)>,
    /// The messages reach the session's end.
    is_whole: bool,
}

/// What the user and the agent said, and each call in a line.
async fn conversation(workspace: &Workspace, session: &Recorded) -> Result<Reply> {
    let record = Record::of_session(&session.folder, &workspace.own).await?;
    let limit =
        if workspace.situation.is_shell() { MAX_SHOWN_BYTES_IN_A_SHELL } else { MAX_SHOWN_BYTES_IN_A_HOST };
    let start = Portion::of(&workspace.situation.host).start;
    let Conversation { messages, handoffs, is_whole } = read(&record, session, start, limit).await?;

    let entry = |ShownMessage { turn, speaker, text, .. }: &ShownMessage| match speaker {
        Speaker::Call => format!("\n[turn {turn}, {}] {}", speaker.name(), disarm(text)),
        _ => format!("\n[turn {turn}, {}]\n{}", speaker.name(), disarm(&quote("> ", text.trim()))),
    };
    let mut text = format!("{}\n", session.entry());
    if is_from_file(&session.card.session)
        && start == 0
        && let Some(handoff) = links::as_handoff(&session.folder, None).await?
    {
        let contents = Contents::of_stored(workspace, &session.folder.repository, &handoff).await?;
        text += &format!("{}\n", disarm(&contents.text(workspace, None)));
    }
    text.extend(messages.iter().map(entry).chain(["\n".into()]));
    let id = &session.short_id;
    if let Some(last) = messages.last().filter(|_| !is_whole) {
        text += &format!("\nIt goes on from turn {}.", last.turn);
    }
    let omissions = omissions(&record, session);
    text.extend(omissions.iter().map(|omission| format!("\n{omission}")));
    let place = if session.folder.repository.name == workspace.repository().name {
        ""
    } else {
        "In its repository, "
    };
    text += &format!(
        "\n{place}`baton recall --from {id} --turn N` gives a turn with what its calls returned, and `--step N` one step whole."
    );
    let message_fields = |ShownMessage { turn, at_ms, speaker, text }: &ShownMessage| json!({ "turn": turn, "at_ms": at_ms, "speaker": speaker.name(), "text": text });
    let handoff_fields = |(handoff, messages_before): &(Handoff, usize)| {
        let mut fields = status::handoff_fields(handoff);
        fields["messages_before"] = (*messages_before).into();
        fields
    };
    let mut fields = sessions::fields_of_one(session);
    fields["messages"] = messages.iter().map(message_fields).collect();
    fields["handoffs"] = handoffs.iter().map(handoff_fields).collect();
    (fields["is_whole"], fields["left_out"]) = (is_whole.into(), omissions.into());
    Ok(Reply::new(text, fields))
}

fn omissions(record: &Record, Recorded { folder, card, .. }: &Recorded) -> Vec<String> {
    let mut omissions = Vec::new();
    let earlier = record.stretches.iter().filter(|stretch| stretch.link.session != folder.name).count();
    if earlier > 0 {
        omissions.push(format!("It continues {}, which this leaves out.", count(earlier, "other session")));
    }
    omissions.extend(left_out::of_record(record));
    if card.is_gateway {
        omissions.push("A gateway's chat is shown only to that chat.".into());
    } else if card.has_gaps || card.private_bytes > 0 {
        omissions.push("What was said while recording was off, or in another repository, is shown only to that session, if a handoff stored it.".into());
    }
    omissions
}

/// Passes over `start` messages, and then reads as many as fit `limit` bytes.
async fn read(record: &Record, session: &Recorded, start: usize, mut limit: usize) -> Result<Conversation> {
    let (name, mut shown, mut seen) = (&session.folder.name, Conversation::default(), 0);
    let mut handoffs = session.folder.handoffs().await?;
    handoffs.retain(|handoff| handoff.details.is_some());
    let mut handoffs = handoffs.into_iter().peekable();

    for stretch in record.stretches.iter().filter(|stretch| stretch.link.session == *name) {
        for number in 0..=stretch.link.end.piece {
            let piece = stretch.piece(number).await?;
            for entry in stretch.entries(&piece, number, (Offset::default(), stretch.link.end)) {
                let byte = piece.element_offset(&entry.line[0]).unwrap_or(0);
                let offset = Offset { piece: number, byte: byte as u32 };
                while let Some(handoff) =
                    handoffs.next_if(|handoff| precedes(handoff, stretch, &entry, offset))
                {
                    shown.handoffs.push((handoff, seen));
                }
                let text = match entry.speaker {
                    Speaker::User | Speaker::Agent => entry.text.into_owned(),
                    Speaker::Call if !entry.continued => one_line(&entry.text, CALL_CHARS),
                    _ => continue,
                };
                let is_new = !entry.continued || seen == 0;
                seen += usize::from(is_new);
                if seen <= start {
                    continue;
                }
                let fitting = &text[..text.floor_char_boundary(limit)];
                match shown.messages.last_mut().filter(|_| !is_new) {
                    Some(last) => last.text += fitting,
                    None => shown.messages.push(ShownMessage {
                        turn: record.number(name, entry.turn),
                        at_ms: entry.at,
                        speaker: entry.speaker,
                        text: fitting.into(),
                    }),
                }
                // Each message also takes its label.
                match limit.checked_sub(text.len() + 64) {
                    Some(left) => limit = left,
                    None => return Ok(shown),
                }
            }
        }
    }
    shown.handoffs.extend(handoffs.map(|handoff| (handoff, seen)));
    Ok(Conversation { is_whole: true, ..shown })
}

/// Offsets in a session's two logs cannot be compared, but their turns can.
fn precedes(handoff: &Handoff, stretch: &Stretch, entry: &Entry, offset: Offset) -> bool {
    match handoff.own.access == stretch.link.access {
        true => handoff.own.end <= offset,
        false => handoff.own.last_turn() < entry.turn,
    }
}
