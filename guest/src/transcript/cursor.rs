//! Reads a transcript through the host, a chunk at a time, from where an earlier reading stopped.

use super::event::{Event, Tip};
use super::lines::LineSplitter;
use super::{Format, Reader, no_transcript};
use crate::host::problem::{Problem, Result};
use crate::host::{self, HostLink};
use crate::text::fingerprint;
use crate::wit::{Bulk, Chunk, Effect, Encoded, Outcome, Span, Transcript};
use serde::{Deserialize, Serialize};

/// Few enough calls for a host whose every call is slow, and small enough to stay in the cache.
pub const CHUNK_BYTES: u32 = 2 << 20;
const MARK_BYTES: usize = 256;
const PROBE_BYTES: u32 = 64;

/// Whether a row's text may be kept.
#[derive(PartialEq)]
pub enum Fate {
    Kept,
    Withheld,
}

#[derive(Default, Clone, Serialize, Deserialize)]
pub struct Cursor {
    /// The fingerprint of the transcript's name.
    transcript: u64,
    by_row: bool,
    /// Where the first line that has not been read begins.
    position: u64,
    /// The length and fingerprint of the bytes before `position`, to notice a rewritten file.
    mark: (u32, u64),
    reader: Reader,
    pub skipped_lines: usize,
    /// The last line has no end yet and does not parse. The next reading tries it again.
    #[serde(skip)]
    pub ends_in_half_line: bool,
    /// What the host said of its live conversation with the latest chunk.
    #[serde(skip)]
    pub live_tip: Option<Tip>,
    /// Counts only what has been read since the cursor was loaded.
    #[serde(skip)]
    pub bytes_read: u64,
    #[serde(skip)]
    lines: LineSplitter,
    #[serde(skip)]
    has_text: bool,
}

impl Cursor {
    pub fn at_start(transcript: &Transcript) -> Self {
        Self { transcript: fingerprint(&transcript.name), by_row: transcript.by_row, ..Self::default() }
    }

    /// A cursor at one of an application's messages.
    pub fn in_messages(transcript: &Transcript, position: u64) -> Self {
        let reader = Reader { format: Some(Format::Messages), ..Reader::default() };
        Self { position, reader, ..Self::at_start(transcript) }
    }

    pub fn is_in(&self, transcript: &Transcript) -> bool {
        self.transcript == fingerprint(&transcript.name) && self.by_row == transcript.by_row
    }

    /// The fingerprint of the transcript's name.
    pub fn transcript(&self) -> u64 {
        self.transcript
    }

    pub fn is_by_row(&self) -> bool {
        self.by_row
    }

    /// A cursor at the start of the same transcript.
    pub fn rewound(&self) -> Self {
        Self { transcript: self.transcript, by_row: self.by_row, ..Self::default() }
    }

    /// Store format 1 named neither Codex's format nor OpenCode's.
    pub fn with_format(mut self) -> Self {
        let reader = &mut self.reader;
        let unnamed = reader
            .codex
            .as_ref()
            .map(|_| Format::Codex)
            .or(reader.opencode.as_ref().map(|_| Format::OpenCode));
        reader.format = reader.format.or(unnamed);
        self
    }

    pub fn position(&self) -> u64 {
        self.position
    }

    /// Whether a reading that stopped here has read all that there is.
    pub async fn is_at_end(&self, host: &HostLink) -> Result<bool> {
        Ok(read(host, self.position, PROBE_BYTES).await?.0.is_empty() && self.holds(host).await?)
    }

    pub fn format(&self) -> Option<Format> {
        self.reader.format()
    }

    pub fn window(&self) -> Option<u32> {
        self.reader.window()
    }

    /// Whether the transcript still has what was last read, in the same place.
    pub async fn holds(&self, host: &HostLink) -> Result<bool> {
        let (length, expected) = self.mark;
        let mut found = Vec::new();
        while found.len() < length as usize {
            let left = length - found.len() as u32;
            let (bytes, _, is_last) = read(host, self.position.saturating_sub(left.into()), left).await?;
            found.extend(bytes.into_iter().take(left as usize));
            if is_last {
                break;
            }
        }
        Ok(length == 0 || fingerprint(found) == expected)
    }

    /// Passes on the position and the events of each line in the next chunk. Returns whether more follows.
    ///
    /// Where a host counts rows and not bytes, each line has the position of its chunk.
    pub async fn advance(
        &mut self,
        host: &HostLink,
        max_bytes: u32,
        each: &mut dyn FnMut(u64, &mut Vec<Event>) -> Fate,
    ) -> Result<bool> {
        let held = self.lines.unended_bytes() as u64;
        let chunk = read_chunk(host, self.position + held, max_bytes).await?;
        self.live_tip =
            host::extensions::live_row(&chunk).map(|id| (!id.is_empty()).then(|| fingerprint(id)));
        let (bytes, next, is_last) = (host::bytes(chunk.data)?, chunk.next, chunk.last);
        self.bytes_read += bytes.len() as u64;
        let mut lines = std::mem::take(&mut self.lines);
        let (mut events, mut ending, mut line_position) = (Vec::new(), None, self.position);
        let mut read_line = |line: &[u8], length: usize, terminator: &[u8]| {
            self.has_text |= !line.trim_ascii().is_empty();
            let is_read = self.reader.read(line, &mut events)?;
            if each(line_position, &mut events) == Fate::Withheld {
                self.reader.forget_text();
            }
            if !self.by_row {
                line_position += (length + terminator.len()) as u64;
            }
            events.clear();
            if is_read || !terminator.is_empty() {
                // A host that passes text can start a chunk only on a whole character.
                let end = &line[line.len().saturating_sub(MARK_BYTES)..];
                let start = end.iter().position(u8::is_ascii).unwrap_or(end.len());
                ending = Some([&end[start..], terminator].concat());
            }
            Ok::<_, Problem>(is_read)
        };
        let mut skipped = 0;
        lines.split(&bytes, |line, length| {
            skipped += usize::from(!read_line(line.unwrap_or_default(), length, b"\n")? || line.is_none());
            Ok::<_, Problem>(())
        })?;
        let mut unread = lines.unended_bytes() as u64;
        if is_last && unread > 0 {
            let is_read = lines.unended().map_or(Ok(false), |line| read_line(line, line.len(), b""))?;
            self.ends_in_half_line = !is_read;
            if is_read {
                unread = 0;
            }
        }
        if !is_last {
            self.lines = lines;
        }
        self.skipped_lines = self.skipped_lines.saturating_add(skipped);
        self.position = next.saturating_sub(unread);
        if let Some(ending) = ending.filter(|_| !self.by_row) {
            self.mark = (ending.len() as u32, fingerprint(ending));
        }
        if is_last {
            self.reader.finish()?;
            self.live_tip = self.live_tip.or(self.reader.live_tip());
        }
        let has_content = self.has_text || self.skipped_lines > 0 || self.ends_in_half_line;
        match is_last && has_content && self.format().is_none() {
            true => Err(no_transcript()),
            false => Ok(!is_last),
        }
    }
}

/// The bytes, the position after them, and whether they are the last.
pub async fn read(host: &HostLink, position: u64, max_bytes: u32) -> Result<(Vec<u8>, u64, bool)> {
    let chunk = read_chunk(host, position, max_bytes).await?;
    Ok((host::bytes(chunk.data)?, chunk.next, chunk.last))
}

async fn read_chunk(host: &HostLink, position: u64, max_bytes: u32) -> Result<Chunk> {
    let outcome = host.perform(Effect::ReadTranscript(Span { position, max_bytes })).await;
    match outcome.map_err(|cause| Problem::in_transcript(format!("cannot read the transcript: {cause}")))? {
        Outcome::Chunk(chunk) if chunk.last || chunk.next > position => Ok(chunk),
        Outcome::Missing => Ok(Chunk {
            data: Bulk::Bytes(Encoded { bytes: Vec::new() }),
            next: position,
            last: true,
            extra: Vec::new(),
        }),
        _ => Err(Problem::in_transcript(host::unexpected().to_string())),
    }
}
