//! `show`: a handoff's brief, or what was said in a recorded session.

use super::ids::{self, Named};
use super::{Reply, sessions, status};
use crate::brief::{disarm, quote};
use crate::handoff::delivery;
use crate::history::links;
use crate::history::record::Record;
use crate::host::problem::{Problem, Result};
use crate::log::Speaker;
use crate::memory::sessions::{Recorded, named};
use crate::session::Workspace;
use crate::store::handoffs::Handoff;
use crate::text::{count, one_line};
use crate::wording;
use serde_json::{Value, json};

/// The most bytes of a session that are printed, in a host and in a shell.
const MAX_SHOWN_BYTES: (usize, usize) = (24_000, 1 << 20);
const CALL_CHARS: usize = 160;

pub async fn show(workspace: &Workspace, id: &str) -> Result<Reply> {
    if id.is_empty() {
        let mut handoff = workspace.last_handoff().await?;
        if handoff.is_none() && workspace.situation.sees_project() {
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
    let key = workspace.repository().session(&handoff.own.session).quoted_key(&handoff.id, "brief.md");
    let (brief, remark) = match workspace.store().read_text(&key).await? {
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

struct Message {
    turn: u32,
    at_ms: Option<u64>,
    speaker: Speaker,
    text: String,
}

/// What the user and the agent said, and each call in a line.
async fn conversation(workspace: &Workspace, session: &Recorded) -> Result<Reply> {
    let record = Record::of_session(&session.folder, &workspace.own).await?;
    let limit = if workspace.situation.is_shell() { MAX_SHOWN_BYTES.1 } else { MAX_SHOWN_BYTES.0 };
    let (messages, is_whole) = read_messages(&record, session, limit).await?;

    let entry = |Message { turn, speaker, text, .. }: &Message| match speaker {
        Speaker::Call => format!("\n[turn {turn}, {}] {}", speaker.name(), disarm(text)),
        _ => format!("\n[turn {turn}, {}]\n{}", speaker.name(), disarm(&quote("> ", text.trim()))),
    };
    let mut text = format!("{}\n", session.entry()) + &messages.iter().map(entry).collect::<String>() + "\n";
    let id = &session.short_id;
    if let Some(last) = messages.last().filter(|_| !is_whole) {
        text += &format!("\nIt goes on from turn {}.", last.turn);
    }
    let earlier =
        record.stretches.iter().filter(|stretch| stretch.link.session != session.folder.name).count();
    if earlier > 0 {
        text += &format!("\nIt continues {}, which this leaves out.", count(earlier, "other session"));
    }
    if record.has_withdrawn() {
        text += &format!("\n{}", wording::WITHOUT_WITHDRAWN);
    }
    if session.card.is_gateway {
        text += "\nA gateway's chat is shown only to that chat.";
    } else if session.card.has_gaps || session.card.private_bytes > 0 {
        text += "\nWhat was said while recording was off, or in another repository, is shown only to that session, if a handoff stored it.";
    }
    let place = if session.folder.repository.name == workspace.repository().name {
        ""
    } else {
        "In its repository, "
    };
    text += &format!(
        "\n{place}`baton recall --from {id} --turn N` gives a turn with what its calls returned, and `--step N` one step whole."
    );
    let message_fields = |Message { turn, at_ms, speaker, text }: &Message| json!({ "turn": turn, "at_ms": at_ms, "speaker": speaker.name(), "text": text });
    let mut fields = sessions::fields_of_one(session);
    (fields["messages"], fields["is_whole"]) =
        (messages.iter().map(message_fields).collect::<Value>(), is_whole.into());
    Ok(Reply::new(text, fields))
}

/// Also returns whether they all fit `limit` bytes.
async fn read_messages(
    record: &Record,
    session: &Recorded,
    mut limit: usize,
) -> Result<(Vec<Message>, bool)> {
    let mut messages: Vec<Message> = Vec::new();
    for stretch in record.stretches.iter().filter(|stretch| stretch.link.session == session.folder.name) {
        for number in 0..=stretch.link.end.piece {
            let piece = stretch.reader.piece(number).await?.unwrap_or_default();
            for entry in stretch.entries(&piece, number, (Default::default(), stretch.link.end)) {
                let text = match entry.speaker {
                    Speaker::User | Speaker::Agent => entry.text.into_owned(),
                    Speaker::Call if !entry.continued => one_line(&entry.text, CALL_CHARS),
                    _ => continue,
                };
                let (turn, shown) =
                    (record.number(&session.folder.name, entry.turn), text.floor_char_boundary(limit));
                match messages.last_mut().filter(|_| entry.continued) {
                    Some(last) => last.text += &text[..shown],
                    None => messages.push(Message {
                        turn,
                        at_ms: entry.at,
                        speaker: entry.speaker,
                        text: text[..shown].into(),
                    }),
                }
                // Each message also takes its label.
                match limit.checked_sub(text.len() + 64) {
                    Some(left) => limit = left,
                    None => return Ok((messages, false)),
                }
            }
        }
    }
    Ok((messages, true))
}
