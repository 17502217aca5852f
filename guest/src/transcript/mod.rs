//! Turns any host's transcript into neutral events, a line at a time.

mod claude_code;
mod codex;
pub mod cursor;
pub mod event;
mod hermes;
mod json;
mod lines;
pub mod messages;
mod neutral;
mod opencode;
mod patch;
mod pi;
pub mod tally;
pub mod user_role;

pub use json::parse as parse_json;

use crate::host::problem::Problem;
use baton_scan::fields;
use event::Event;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// A file that shows no known row in this many lines is refused.
const MAX_LINES_BEFORE_FORMAT: usize = 500;
/// How Claude Code names its entry point when an application has started it.
pub const AGENT_SDK_ENTRYPOINTS: [&str; 2] = ["sdk-ts", "sdk-py"];
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    ClaudeCode,
    Pi,
    OhMyPi,
    Arcane,
    Hermes,
    Neutral,
    Codex,
    OpenCode,
    Kilo,
    /// An application's messages. No file is taken for these.
    Messages,
}

impl Format {
    /// The name of the host that writes it.
    pub fn host(self) -> &'static str {
        match self {
            Self::ClaudeCode => "claude-code",
            Self::Pi => "pi",
            Self::OhMyPi => "oh-my-pi",
            Self::Arcane => "arcane",
            Self::Hermes => "hermes",
            Self::Neutral => "neutral",
            Self::OpenCode => "opencode",
            Self::Kilo => "kilo",
            Self::Codex => "codex",
            Self::Messages => crate::wording::APPLICATION,
        }
    }

    /// Whether only that host can start a handoff, so that neither a threshold nor a pause does.
    pub fn has_fixed_trigger(self) -> bool {
        self == Self::Codex
    }

    /// The count at which that host compacts by default, where that is known.
    pub fn trigger(self, window: u32) -> Option<u32> {
        match self {
            Self::ClaudeCode => window.checked_sub(33_000),
            Self::Pi => window.checked_sub(16_384),
            Self::OpenCode | Self::Kilo => window.checked_sub(32_000),
            Self::Codex => Some(window / 10 * 9),
            Self::OhMyPi | Self::Arcane | Self::Hermes | Self::Neutral | Self::Messages => None,
        }
    }
}

/// The fields that tell what a row is, whatever else it holds.
#[derive(Default)]
struct FormatClues {
    row_type: Value,
    baton: Value,
    role: Value,
    message: Option<()>,
    messages: Option<()>,
    pad: Option<()>,
    session_id: Value,
    hermes_session_id: Value,
    started_at: Option<()>,
    cwd: Value,
    id: Value,
    uuid: Value,
    is_sidechain: bool,
    agent_id: Option<()>,
    entrypoint: String,
    info: Option<()>,
    parts: Option<()>,
    /// Kilo's rows are OpenCode's, so the `baton` command marks them.
    is_kilos: bool,
    payload: Option<Payload>,
}

#[derive(Default)]
struct Payload {
    cwd: Option<String>,
}

fields!(Payload { b"cwd" => cwd });

fields!(FormatClues {
    b"type" => row_type,
    b"baton" => baton,
    b"role" => role,
    b"message" => message,
    b"messages" => messages,
    b"pad" => pad,
    b"sessionId" => session_id,
    b"session_id" => hermes_session_id,
    b"started_at" => started_at,
    b"cwd" => cwd,
    b"id" => id,
    b"uuid" => uuid,
    b"isSidechain" => is_sidechain,
    b"agentId" => agent_id,
    b"entrypoint" => entrypoint,
    b"info" => info,
    b"parts" => parts,
    b"isKilos" => is_kilos,
    b"payload" => payload,
});

impl FormatClues {
    fn format(&self) -> Result<Option<Format>, Problem> {
        Ok(Some(match self.row_type.as_str() {
            None if self.baton == 1 => Format::Neutral,
            None if self.baton.is_number() => {
                return Err(Problem::in_transcript("the transcript is in a newer format: upgrade Baton"));
            }
            None if self.is_kilos => Format::Kilo,
            None if self.info.is_some() && self.messages.or(self.parts).is_some() => Format::OpenCode,
            None if self.messages.is_some() && (self.id.is_string() || self.started_at.is_some()) => {
                Format::Hermes
            }
            None if self.role.is_string() && (self.id.is_number() || !self.hermes_session_id.is_null()) => {
                Format::Hermes
            }
            Some("session_meta" | "event_msg" | "response_item" | "turn_context")
                if self.payload.is_some() =>
            {
                Format::Codex
            }
            Some("title") if self.pad.is_some() => Format::OhMyPi,
            Some("session") if self.id.is_string() || self.cwd.is_string() => Format::Pi,
            Some("message") if self.message.is_some() && self.role.is_null() => Format::Pi,
            Some("user" | "assistant") if self.message.is_some() => Format::ClaudeCode,
            Some(_) if !self.session_id.is_null() || self.uuid.is_string() => Format::ClaudeCode,
            _ => return Ok(None),
        }))
    }
}

/// What must be remembered from one line to the next, and so from one process to the next.
#[derive(Default, Clone, Serialize, Deserialize)]
pub struct Reader {
    format: Option<Format>,
    hermes: hermes::Reader,
    #[serde(default)]
    claude_code: claude_code::Reader,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    codex: Option<codex::Reader>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    opencode: Option<opencode::Reader>,
    #[serde(skip)]
    lines_before_format: usize,
    /// The last line ended in an opening brace, as an indented document's first does.
    #[serde(skip)]
    is_indented: bool,
}

impl Reader {
    pub fn format(&self) -> Option<Format> {
        self.format
    }

    /// Drops what it holds of the rows' text, which a later row could bring out and a saved cursor would keep.
    pub fn forget_text(&mut self) {
        self.claude_code.forget_text();
        if let Some(codex) = &mut self.codex {
            codex.forget_text();
        }
    }

    /// Where the live conversation ends, if the rows themselves say that the user has undone what follows.
    pub fn live_tip(&self) -> Option<event::Tip> {
        self.opencode.as_ref()?.tip_before_undone
    }

    /// The size of the model's context window, if the rows give it.
    pub fn window(&self) -> Option<u32> {
        self.codex.as_ref()?.window
    }

    /// Adds the line's events. False means that it is unreadable; an error, that the file is.
    pub fn read(&mut self, line: &[u8], events: &mut Vec<Event>) -> Result<bool, Problem> {
        let line = line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line).trim_ascii();
        let line = if self.format().is_none() { opencode::without_status(line) } else { line };
        if line.is_empty() {
            return Ok(true);
        }
        if self.format().is_none() && std::mem::take(&mut self.is_indented) && opencode::opens_export(line) {
            (self.format, self.opencode) = (Some(Format::OpenCode), Some(opencode::Reader::inside_export()));
        }
        if let Some(reader) = self.opencode.as_mut().filter(|reader| reader.is_in_export()) {
            return Ok(reader.read(line, events));
        }
        if line.ends_with(b"{") && self.format().is_none() {
            self.is_indented = true;
            return self.pass_over(line).map(|()| true);
        }
        if !line.starts_with(b"{") {
            return if self.format().is_some() { Ok(false) } else { self.pass_over(line).map(|()| false) };
        }
        let format = match self.format() {
            Some(format) => format,
            None => {
                let clues = json::parse::<FormatClues>(line);
                let Some(format) = clues.as_ref().map_or(Ok(None), FormatClues::format)? else {
                    return self.pass_over(line).map(|()| clues.is_some());
                };
                self.format = Some(format);
                format
            }
        };
        let is_read = match format {
            Format::ClaudeCode => json::parse::<claude_code::Row>(line).map(|row| self.claude_code.read(row, events)),
            Format::Pi | Format::OhMyPi | Format::Arcane => {
                let row = json::parse(line);
                if format == Format::Pi && row.as_ref().is_some_and(pi::Row::is_from_fork) {
                    self.format = Some(Format::Arcane);
                }
                row.map(|row| row.read(events))
            }
            Format::Hermes => json::parse(line).map(|row| self.hermes.read(row, events)).transpose().map_err(|_| {
                Problem::in_transcript("the export holds several sessions: export one, with `hermes sessions export FILE --session-id ID`")
            })?,
            Format::Codex => json::parse(line).map(|row| self.codex.get_or_insert_default().read(row, events)),
            Format::OpenCode | Format::Kilo => self.opencode.get_or_insert_default().read(line, events).then_some(()),
            Format::Neutral => neutral::Row::parse(line).map(|row| row.read(events)),
            Format::Messages => messages::ChatMessage::parse(line).map(|message| message.read(events)),
        };
        Ok(is_read.is_some())
    }

    /// Fails if the file, which has ended, was cut short in a way that may have lost most of it.
    pub fn finish(&self) -> Result<(), Problem> {
        match self.opencode.as_ref().is_some_and(opencode::Reader::is_in_export) {
            true => Err(Problem::in_transcript(
                "the export is cut short, as it can be by a pipe: have OpenCode write it straight to a file, with `> FILE`",
            )),
            false => Ok(()),
        }
    }

    fn pass_over(&mut self, line: &[u8]) -> Result<(), Problem> {
        self.lines_before_format += 1;
        match line {
            [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] => {
                Err(Problem::in_transcript("the file is UTF-16: save it as UTF-8"))
            }
            [0x1F, 0x8B, ..] | [0x28, 0xB5, 0x2F, 0xFD, ..] => {
                Err(Problem::in_transcript("the file is compressed: unpack it first"))
            }
            [b'['] | [b'[', b'{', ..] if self.lines_before_format == 1 => Err(Problem::in_transcript(
                "the file is one JSON list: put each of its rows on a line of its own",
            )),
            _ if memchr::memmem::find(line, b"}\r{").is_some() => Err(Problem::in_transcript(
                "the file's lines end in carriage returns alone: save it with line feeds",
            )),
            _ if self.lines_before_format > MAX_LINES_BEFORE_FORMAT => Err(no_transcript()),
            _ => Ok(()),
        }
    }
}

fn no_transcript() -> Problem {
    Problem::in_transcript(
        "the file is not a transcript: expected one JSON object to a line, from Claude Code, Codex, OpenCode, pi, \
         oh-my-pi, Arcane or Hermes, or in Baton's neutral format",
    )
}

/// The folder that a session started in, from the first bytes of its transcript.
///
/// The file of a subagent of Claude Code's has none. Version 2.0 keeps those among the user's own sessions, and with a
/// folder they would be imported. The same goes for the sessions of an application on the Claude Agent SDK.
pub fn working_folder(first_bytes: &[u8]) -> Option<String> {
    if let Some((_, folder)) = opencode::header(first_bytes) {
        return Some(folder);
    }
    clues_of_rows(first_bytes)
        .take_while(|row| !(row.is_sidechain && row.agent_id.is_some()))
        .take_while(|row| !AGENT_SDK_ENTRYPOINTS.contains(&row.entrypoint.as_str()))
        .find_map(|row| row.cwd.as_str().map(Into::into).or(row.payload.and_then(|payload| payload.cwd)))
}

/// The host's id for a session, from the name of its file. Codex's is `rollout-TIME-ID`, with more after a revert.
pub fn session_in_name(file_name: &str) -> Option<&str> {
    let stem = file_name.strip_suffix(".zst").unwrap_or(file_name).strip_suffix(".jsonl")?;
    let after_time = stem.strip_prefix("rollout-").and_then(|rest| rest.get("2000-01-01T00-00-00-".len()..));
    after_time.map_or(Some(stem), |ids| ids.split('_').next())
}

/// The host's id for a session, from the first bytes of its transcript.
pub fn session_id(first_bytes: &[u8]) -> Option<String> {
    if let Some((id, _)) = opencode::header(first_bytes) {
        return Some(id);
    }
    clues_of_rows(first_bytes).find_map(|row| {
        let is_header = row.row_type == "session" || row.messages.is_some();
        row.session_id
            .as_str()
            .or(row.hermes_session_id.as_str())
            .or(row.id.as_str().filter(|_| is_header))
            .map(Into::into)
    })
}

fn clues_of_rows(bytes: &[u8]) -> impl Iterator<Item = FormatClues> {
    let lines = bytes.split(|byte| *byte == b'\n');
    lines.filter_map(|line| json::parse(line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line).trim_ascii()))
}
