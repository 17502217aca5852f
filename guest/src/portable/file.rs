//! A file of the user's, read and written a part at a time, since a driver gives the guest less memory than it may take.

use super::format::{MAX_FILE_BYTES, MAX_LINE_BYTES, opens_export};
use crate::host::extensions::OtherEffect;
use crate::host::problem::{Problem, Result};
use crate::host::{self, HostLink, json};
use crate::text::{Checksum, clean, one_line, printable};
use crate::wit::Outcome;
use crate::wording::portable as wording;
use serde::Serialize;

/// Escaped for an adapter in another process, a part still fits one effect.
const PART_BYTES: usize = 1 << 20;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

#[derive(Clone, Copy)]
pub struct UserFile<'a> {
    pub host: &'a HostLink,
    /// As the user gave it.
    pub path: &'a str,
    /// What does the same in a shell, up to the path.
    pub shell_command: &'a str,
}

pub(super) struct FileChunk {
    pub bytes: Vec<u8>,
    next: u64,
    is_last: bool,
}

impl UserFile<'_> {
    pub fn name(&self) -> String {
        one_line(&printable(self.path), 300)
    }

    async fn perform(&self, effect: OtherEffect, verb: &str) -> Result<Outcome> {
        let cause = match self.host.0.perform(effect.into()).await {
            Outcome::Unsupported => wording::NO_ACCESS.into(),
            Outcome::Failed(cause) => one_line(&clean(&cause.text), 300),
            outcome => return Ok(outcome),
        };
        let advice = wording::use_a_shell(self.shell_command, &printable(self.path));
        Err(Problem::new(format!(
            "cannot {verb} {}: {}",
            self.name(),
            cause.replace(wording::USE_A_SHELL, &advice)
        )))
    }

    /// None if there is no such file.
    pub(super) async fn read(&self, position: u64, max_bytes: usize) -> Result<Option<FileChunk>> {
        self.read_in_order_to("read", position, max_bytes).await
    }

    /// A failure is told as one to do what the user asked for, which is `verb`.
    async fn read_in_order_to(
        &self,
        verb: &str,
        position: u64,
        max_bytes: usize,
    ) -> Result<Option<FileChunk>> {
        let effect = OtherEffect::ReadFile { path: self.path.into(), position, max_bytes: max_bytes as u32 };
        match self.perform(effect, verb).await? {
            Outcome::Missing => Ok(None),
            Outcome::Chunk(chunk) => {
                let bytes = host::bytes(chunk.data)?;
                Ok(Some(FileChunk { bytes, next: chunk.next, is_last: chunk.last || chunk.next <= position }))
            }
            _ => Err(host::unexpected()),
        }
    }

    /// Its first bytes, after any byte order mark. None if there is no such file.
    pub(super) async fn start(&self, verb: &str) -> Result<Option<Vec<u8>>> {
        let Some(FileChunk { bytes, .. }) = self.read_in_order_to(verb, 0, PART_BYTES).await? else {
            return Ok(None);
        };
        Ok(Some(bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&bytes).into()))
    }

    /// Returns whether it is an earlier export. An empty file, as `mktemp` makes one, has nothing to lose.
    pub async fn check_replaceable(&self) -> Result<bool> {
        match self.start("write").await?.filter(|start| !start.is_empty()) {
            Some(start) if !opens_export(&start) => Err(Problem::new(wording::would_overwrite(&self.name()))),
            start => Ok(start.is_some()),
        }
    }

    pub(super) fn refusal(&self, cause: &str) -> Problem {
        Problem::new(format!("the file {} {cause}", self.name()))
    }
}

/// Gives the lines that are not blank, without their ends.
pub(super) struct LineReader<'a> {
    file: UserFile<'a>,
    held: Vec<u8>,
    /// Where the next line starts in `held`.
    start: usize,
    position: u64,
    is_at_end: bool,
    /// That of the line which was given last, from 1.
    pub number: usize,
}

impl<'a> LineReader<'a> {
    pub fn new(file: UserFile<'a>) -> Self {
        Self { file, held: Vec::new(), start: 0, position: 0, is_at_end: false, number: 0 }
    }

    pub async fn next(&mut self) -> Result<Option<&[u8]>> {
        loop {
            let Some(end) = self.find_line_end().await? else { return Ok(None) };
            let start = std::mem::replace(&mut self.start, self.held.len().min(end + 1));
            self.number += 1;
            let has_mark = self.number == 1 && self.held[start..end].starts_with(BYTE_ORDER_MARK);
            let start = if has_mark { start + BYTE_ORDER_MARK.len() } else { start };
            if !self.held[start..end].trim_ascii().is_empty() {
                return Ok(Some(self.held[start..end].trim_ascii_end()));
            }
        }
    }

    async fn find_line_end(&mut self) -> Result<Option<usize>> {
        let mut searched = self.start;
        loop {
            let found = memchr::memchr(b'\n', &self.held[searched..]).map(|at| searched + at);
            // One byte more may be a carriage return.
            if found.unwrap_or(self.held.len()) - self.start > MAX_LINE_BYTES + 1 {
                return Err(self.file.refusal(&wording::too_large(&wording::line_limit(MAX_LINE_BYTES))));
            }
            if found.is_some() || self.is_at_end {
                return Ok(found.or((self.start < self.held.len()).then_some(self.held.len())));
            }
            self.held.drain(..std::mem::take(&mut self.start));
            searched = self.held.len();
            let part = self.file.read(self.position, PART_BYTES).await?;
            let part = part.filter(|_| self.position <= MAX_FILE_BYTES);
            let FileChunk { bytes, next, is_last } =
                part.ok_or_else(|| self.file.refusal(wording::CHANGED))?;
            (self.position, self.is_at_end) = (next, is_last);
            self.held.extend(bytes);
        }
    }
}

/// The file appears only with `finish`.
pub(super) struct LineWriter<'a> {
    file: UserFile<'a>,
    held: String,
    bytes: u64,
    pub checksum: Checksum,
}

impl<'a> LineWriter<'a> {
    pub fn new(file: UserFile<'a>) -> Self {
        Self { file, held: String::new(), bytes: 0, checksum: Checksum::default() }
    }

    pub async fn add(&mut self, line: &impl Serialize) -> Result<()> {
        let line = json::write(line);
        self.bytes += line.len() as u64 + 1;
        if line.len() > MAX_LINE_BYTES {
            return Err(Problem::new(wording::could_not_be_taken(&wording::line_limit(MAX_LINE_BYTES))));
        }
        if self.bytes > MAX_FILE_BYTES {
            return Err(Problem::new(wording::could_not_be_taken(&wording::size_limit(MAX_FILE_BYTES))));
        }
        self.checksum.add_line(line.as_bytes());
        self.held.extend([&line, "\n"]);
        let mut sent = 0;
        while self.held.len() - sent > PART_BYTES {
            let end = self.held.floor_char_boundary(sent + PART_BYTES);
            self.send(&self.held[sent..end], true).await?;
            sent = end;
        }
        self.held.drain(..sent);
        Ok(())
    }

    /// Returns the file's size.
    pub async fn finish(self) -> Result<u64> {
        self.send(&self.held, false).await?;
        Ok(self.bytes)
    }

    async fn send(&self, text: &str, has_more: bool) -> Result<()> {
        let effect = OtherEffect::WriteFile { path: self.file.path.into(), text: text.into(), has_more };
        match self.file.perform(effect, "write").await? {
            Outcome::Done => Ok(()),
            _ => Err(host::unexpected()),
        }
    }
}
