//! OpenCode's sessions, of either version: an export, or the same session and messages with one on each line.
//!
//! In the second form, the session's row is `{"info": SESSION, "messages": []}`.

mod bills;
mod export;
mod files;
mod plugins;
mod rows;
mod tools;
mod version_2;

use super::event::{Event, Instruction, Manner, Parent, Sender, Tip};
use super::json::{self, field};
use super::tally::Bill;
use super::user_role::{read_added, read_with_attachments};
use crate::text::{between, fingerprint};
use baton_scan::fill::leading_length;
use export::Export;
use rows::{Info, MessagePart, Row};
use serde::{Deserialize, Serialize};

/// The host's message before a command that the user ran with `!`.
const RUN_BY_USER: &str = "The following tool was executed by the user";
/// Names the session's object, which is the first in both forms.
const SESSION_FIELD: &[u8] = b"\"info\":";
/// `opencode export` writes this and the id to standard error, in some versions with no line feed.
const EXPORT_STATUS: &[u8] = b"Exporting session: ";

#[derive(Default, Clone, Serialize, Deserialize)]
#[serde(default)]
pub struct Reader {
    export: Export,
    /// Its prompts come from the agent that started it.
    is_subagent: bool,
    /// The ids of the message, and of the part in it, from which the user has undone the session.
    revert: Option<(String, Option<String>)>,
    is_past_revert: bool,
    /// Where the conversation ends, if this reading has met messages that were undone.
    #[serde(skip)]
    pub tip_before_undone: Option<Tip>,
    /// The fingerprint of the latest message's id. A reply comes again and again while it is being written.
    latest: u64,
    /// How many of that message's parts have been read, and which of its calls have had their result.
    parts_read: usize,
    results_read: Vec<usize>,
    /// When the latest reply ended, if the turn went on after it.
    working_until_ms: Option<u64>,
    follows_users_command: bool,
    /// After an overflow, the host stores a copy of the last prompt, which has this fingerprint.
    has_overflowed: bool,
    last_prompt: u64,
    /// The fingerprint of the id of the latest message that has had its bill. Bills are read from the start.
    #[serde(skip)]
    billed: Option<u64>,
}

impl Reader {
    /// Stands after an export's opening brace.
    pub fn inside_export() -> Self {
        let mut reader = Self::default();
        reader.export.add(b"{");
        reader
    }

    /// Whether the line continues an export, in which it is no row by itself.
    pub fn is_in_export(&self) -> bool {
        self.export.is_open()
    }

    /// Takes a trimmed line. Returns whether it was readable.
    pub fn read(&mut self, line: &[u8], events: &mut Vec<Event>) -> bool {
        let row = match self.is_in_export() {
            true => match self.export.add(line) {
                Some(row) => json::parse::<Row>(&row),
                None => return true,
            },
            false => json::parse(line),
        };
        row.map(|row| self.read_row(row, events)).is_some()
    }

    fn read_row(&mut self, Row { info, messages, mut parts, previous, flat }: Row, events: &mut Vec<Event>) {
        let is_flat = !flat.kind.is_empty();
        let (name, time) = if is_flat { (&flat.id, &flat.time) } else { (&info.id, &info.time) };
        let id = fingerprint(name);
        let row = previous.map(|previous| Event::Row { id, parent: Parent::named(previous.as_deref()) });
        if let Some(folder) = info.folder() {
            events.extend(row);
            self.is_subagent = info.parent_id.is_some();
            self.revert =
                field(&info.revert, &["messageID"]).map(|id| (id, field(&info.revert, &["partID"])));
            events.push(Event::Folder(folder));
            events.extend(info.title.filter(|title| !title.starts_with("New session - ")).map(Event::Title));
            return messages.into_iter().for_each(|message| self.read_row(message, events));
        }
        // What the user has undone was paid for all the same.
        let bill = if is_flat { bills::of_flat_message(&flat) } else { bills::of_message(&info) };
        if let Some(bill) = bill.filter(|_| self.billed.replace(id) != Some(id)) {
            events.push(Bill { is_subagents: self.is_subagent, ..bill }.into());
        }
        if self.is_past_revert || (info.role.is_empty() && !is_flat) {
            return;
        }
        if let Some((_, part)) = self.revert.as_ref().filter(|(message, _)| message == name) {
            self.is_past_revert = true;
            let last_kept = if part.is_some() && !is_flat { id } else { self.latest };
            self.tip_before_undone = Some((last_kept != 0).then_some(last_kept));
            if is_flat {
                return;
            }
            parts.truncate(parts.iter().position(|each| Some(&each.id) == part.as_ref()).unwrap_or(0));
        }
        let is_new = std::mem::replace(&mut self.latest, id) != id;
        if is_new {
            (self.parts_read, self.results_read) = (0, Vec::new());
            events.extend(row);
        }
        events.extend(time["created"].as_u64().map(Event::Time));
        match info.role.as_str() {
            _ if is_flat => self.read_flat_message(flat, is_new, events),
            "user" if is_new && !parts.is_empty() => self.read_prompt(&info, parts, events),
            "assistant" => self.read_reply(&info, parts, events),
            _ => {}
        }
    }

    fn read_prompt(&mut self, info: &Info, parts: Vec<MessagePart>, events: &mut Vec<Event>) {
        self.follows_users_command = false;
        events.extend(parts.iter().filter_map(bills::overlay).map(Event::Tallied));
        let (mut typed, mut files, mut following) = (Vec::<String>::new(), Vec::new(), Vec::new());
        for part in parts.into_iter().filter(|part| !part.ignored) {
            match (part.kind.as_str(), part.metadata.baton["command"].as_str()) {
                ("compaction", _) => return self.has_overflowed = part.overflow,
                ("text", _) if part.synthetic => self.read_synthetic(&part.text, events),
                ("text", Some(line)) => {
                    following.push(Instruction::skill(
                        line.split(' ').next().unwrap_or(line),
                        None,
                        &part.text,
                    ));
                    typed.push(line.into());
                }
                ("text", _) if self.has_overflowed && files::is_stand_in(&part.text) => {}
                ("text", _) if !self.is_subagent => {
                    let (added, words) = plugins::split(&part.text);
                    read_added(added, events);
                    if !words.is_empty() {
                        typed.push(words.into());
                    }
                }
                ("text" | "subtask", _) => typed.push(plugins::without_marks(&part.text).into()),
                ("file", _) if !part.synthetic => files.push(part),
                _ => {}
            }
        }
        let text = typed.join("\n");
        let is_copy = std::mem::take(&mut self.has_overflowed) && fingerprint(&text) == self.last_prompt;
        let attachments: Vec<Event> =
            files.iter().filter_map(|file| files::attachment(file, &text)).collect();
        if (text.is_empty() && attachments.is_empty()) || is_copy {
            return;
        }
        self.last_prompt = fingerprint(&text);
        if self.is_subagent {
            return events.push(Event::Reported { text, sender: Sender::Agent("parent".into()) });
        }
        let is_mid_turn =
            self.working_until_ms.zip(info.time["created"].as_u64()).is_some_and(|(end, at)| at < end);
        let manner = if is_mid_turn { Manner::MidTurn } else { Manner::Prompt };
        read_with_attachments(&text, manner, attachments, events);
        events.extend(info.agent.as_ref().map(|agent| Event::PlanMode(agent == "plan")));
        events.append(&mut following);
    }

    /// Text under the user's role that the host or a plugin wrote.
    fn read_synthetic(&mut self, text: &str, events: &mut Vec<Event>) {
        self.follows_users_command |= text == RUN_BY_USER;
        let plan =
            between(text, "The plan at ", " has been approved").filter(|_| text.starts_with("The plan at "));
        if let Some(id) = tools::ended_job(text) {
            events.push(Event::JobEnded { id: id.into() });
            events.push(Event::Reported { text: tools::report(text).into(), sender: Sender::Job(id.into()) });
        } else if let Some(path) = plan {
            events.push(Event::PlanApproved { text: text.into(), path: Some(path.into()) });
            events.push(Event::PlanMode(false));
        } else {
            read_added(text, events);
        }
    }

    fn read_reply(&mut self, info: &Info, parts: Vec<MessagePart>, events: &mut Vec<Event>) {
        let completed_ms = info.time["completed"].as_u64();
        let is_whole = completed_ms.is_some();
        let has_failed = !info.error.is_null();
        if info.is_summary || self.follows_users_command {
            self.has_overflowed &= !has_failed;
            return events.extend(is_whole.then(|| aside(info, parts)).into_iter().flatten());
        }
        if is_whole && info.finish.is_some() {
            let (tokens, cache) = (&info.tokens, &info.tokens["cache"]);
            let counts = [&tokens["input"], &cache["read"], &cache["write"]];
            events.push(Event::Usage(json::tokens(&counts.map(|count| count.as_f64()))));
        }
        // Until the reply is whole, only what stands before a call is sure not to change.
        let is_call = |part: &MessagePart| part.kind == "tool" && part.state.status != "pending";
        let settled = parts.iter().take_while(|part| is_whole || part.state.status != "pending");
        let settled = settled.enumerate().filter(|(_, part)| is_whole || is_call(part)).last();
        let settled = settled.map_or(0, |(at, _)| at + 1);
        let goes_on = parts.iter().any(is_call) || has_failed || info.finish.as_deref() != Some("stop");
        self.working_until_ms = completed_ms.filter(|_| goes_on && !has_failed);

        for part in parts.iter().take(settled).skip(self.parts_read) {
            match part.kind.as_str() {
                "text" => events.push(Event::Said { text: part.text.clone(), goes_on: Some(goes_on) }),
                "tool" => events.push(tools::call(part)),
                _ => {}
            }
        }
        self.parts_read = self.parts_read.max(settled);
        // The host's snapshots of the folder show what a subagent changed, whose own calls are not here.
        let has_delegated = parts.iter().any(|part| tools::is_delegation(&part.tool));
        for (at, part) in parts.into_iter().enumerate().take(settled) {
            if matches!(part.state.status.as_str(), "completed" | "error") && !self.results_read.contains(&at)
            {
                self.results_read.push(at);
                tools::read_result(part, events);
            } else if part.kind == "patch" && has_delegated && is_whole {
                events.push(Event::Edited(part.files));
            }
        }
        if info.error["name"] == "MessageAbortedError" || info.error["type"] == "aborted" {
            events.push(Event::Interrupted);
        }
    }
}

/// A reply that is no part of the agent's work: the host's summary, or a command that the user ran.
fn aside(info: &Info, parts: Vec<MessagePart>) -> Vec<Event> {
    if !info.is_summary {
        let ran = |part: &MessagePart| {
            Some(Event::users_command(part.state.input["command"].as_str()?, &part.state.output))
        };
        return parts.iter().filter_map(ran).collect();
    }
    let text = parts.into_iter().filter(|part| part.kind == "text").map(|part| part.text).collect();
    if info.error.is_null() { vec![Event::Compacted, Event::Summary { text }] } else { Vec::new() }
}

/// The line without the command's status, which a shell may have saved with the export.
pub fn without_status(line: &[u8]) -> &[u8] {
    match line.starts_with(EXPORT_STATUS) {
        true => &line[memchr::memchr(b'{', line).unwrap_or(line.len())..],
        false => line,
    }
}

/// Whether this line, after an opening brace, shows the document to be an export.
pub fn opens_export(line: &[u8]) -> bool {
    line.starts_with(SESSION_FIELD)
}

/// The session's id and its folder, from the first bytes of either form.
pub fn header(first_bytes: &[u8]) -> Option<(String, String)> {
    let brace = memchr::memchr(b'{', first_bytes)?;
    let object = first_bytes[brace + 1..].trim_ascii_start().strip_prefix(SESSION_FIELD)?;
    let info = json::parse::<Info>(&object[..leading_length(object)?])?;
    let folder = info.folder()?;
    Some((info.id, folder))
}
