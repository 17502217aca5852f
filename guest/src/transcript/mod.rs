//! Turns any host's transcript into neutral events, a line at a time.

mod claude_code;
pub mod cursor;
pub mod event;
mod hermes;
mod json;
mod lines;
mod neutral;
mod pi;
pub mod user_role;

use crate::problem::Problem;
use baton_scan::fields;
use event::Event;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// A file that shows no known row in this many lines is refused.
const MAX_LINES_BEFORE_FORMAT: usize = 500;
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
        }
    }

    /// How far short of the window that host compacts by default, where that is a fixed count.
    pub fn reserved_tokens(self) -> u32 {
        match self {
            Self::ClaudeCode => 33_000,
            Self::Pi => 16_384,
            Self::OhMyPi | Self::Arcane | Self::Hermes | Self::Neutral => 0,
        }
    }
}

/// The fields that tell what a row is, whatever else it holds.
#[derive(Default)]
struct Outline {
    row_type: Value,
    baton: Value,
    role: Value,
    message: Option<()>,
    messages: Option<()>,
    pad: Option<()>,
    session_id: Option<()>,
    hermes_session_id: Option<()>,
    started_at: Option<()>,
    cwd: Value,
    id: Value,
    uuid: Value,
}

fields!(Outline {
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
});

impl Outline {
    fn format(&self) -> Result<Option<Format>, Problem> {
        Ok(Some(match self.row_type.as_str() {
            None if self.baton == 1 => Format::Neutral,
            None if self.baton.is_number() => {
                return Err(Problem::new("the transcript is in a newer format: upgrade Baton"));
            }
            None if self.messages.is_some() && (self.id.is_string() || self.started_at.is_some()) => {
                Format::Hermes
            }
            None if self.role.is_string() && (self.id.is_number() || self.hermes_session_id.is_some()) => {
                Format::Hermes
            }
            Some("title") if self.pad.is_some() => Format::OhMyPi,
            Some("session") if self.id.is_string() || self.cwd.is_string() => Format::Pi,
            Some("message") if self.message.is_some() && self.role.is_null() => Format::Pi,
            Some("user" | "assistant") if self.message.is_some() => Format::ClaudeCode,
            Some(_) if self.session_id.is_some() || self.uuid.is_string() => Format::ClaudeCode,
            _ => return Ok(None),
        }))
    }
}

/// What must be remembered from one line to the next, and so from one handoff to the next.
#[derive(Default, Serialize, Deserialize)]
pub struct Reader {
    pub format: Option<Format>,
    hermes: hermes::Reader,
    #[serde(skip)]
    lines_before_format: usize,
}

impl Reader {
    /// Adds the line's events. False means that it is unreadable; an error, that the file is.
    pub fn read(&mut self, line: &[u8], events: &mut Vec<Event>) -> Result<bool, Problem> {
        let line = line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line).trim_ascii();
        if line.is_empty() {
            return Ok(true);
        }
        if !line.starts_with(b"{") {
            return if self.format.is_some() { Ok(false) } else { self.pass_over(line).map(|()| false) };
        }
        let format = match self.format {
            Some(format) => format,
            None => {
                let outline = json::parse::<Outline>(line);
                self.format = outline.as_ref().map_or(Ok(None), Outline::format)?;
                let Some(format) = self.format else {
                    return self.pass_over(line).map(|()| outline.is_some());
                };
                format
            }
        };
        let is_read = match format {
            Format::ClaudeCode => json::parse::<claude_code::Row>(line).map(|row| row.read(events)),
            Format::Pi | Format::OhMyPi | Format::Arcane => {
                let row = json::parse(line);
                if format == Format::Pi && row.as_ref().is_some_and(pi::Row::is_from_fork) {
                    self.format = Some(Format::Arcane);
                }
                row.map(|row| row.read(events))
            }
            Format::Hermes => json::parse(line).map(|row| self.hermes.read(row, events)).transpose().map_err(|_| {
                Problem::new("the export holds several sessions: export one, with `hermes sessions export FILE --session-id ID`")
            })?,
            Format::Neutral => neutral::Row::parse(line).map(|row| row.read(events)),
        };
        Ok(is_read.is_some())
    }

    fn pass_over(&mut self, line: &[u8]) -> Result<(), Problem> {
        self.lines_before_format += 1;
        match line {
            [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] => Err(Problem::new("the file is UTF-16: save it as UTF-8")),
            [0x1F, 0x8B, ..] => Err(Problem::new("the file is compressed: unpack it first")),
            [b'['] | [b'[', b'{', ..] if self.lines_before_format == 1 => {
                Err(Problem::new("the file is one JSON list: put each of its rows on a line of its own"))
            }
            _ if memchr::memmem::find(line, b"}\r{").is_some() => {
                Err(Problem::new("the file's lines end in carriage returns alone: save it with line feeds"))
            }
            _ if self.lines_before_format > MAX_LINES_BEFORE_FORMAT => Err(no_transcript()),
            _ => Ok(()),
        }
    }
}

fn no_transcript() -> Problem {
    Problem::new(
        "the file is not a transcript: expected one JSON object to a line, from Claude Code, pi, oh-my-pi, \
         Arcane or Hermes, or in Baton's neutral format",
    )
}

/// The folder that a session started in, from the first bytes of its transcript.
pub fn working_folder(first_bytes: &[u8]) -> Option<String> {
    first_bytes.split(|byte| *byte == b'\n').find_map(|line| {
        let row: Outline = json::parse(line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line).trim_ascii())?;
        row.cwd.as_str().map(Into::into)
    })
}
