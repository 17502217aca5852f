//! Turns any host's transcript into neutral events, a line at a time.

mod claude_code;
mod codex;
pub mod cursor;
pub mod event;
mod format;
mod header;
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

pub use format::Format;
pub use header::{AGENT_SDK_ENTRYPOINTS, session_id, session_in_name, working_folder};
pub use json::parse as parse_json;

use crate::host::problem::Problem;
use event::Event;
use format::FormatClues;
use serde::{Deserialize, Serialize};

/// A file that shows no known row in this many lines is refused.
const MAX_LINES_BEFORE_FORMAT: usize = 500;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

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
