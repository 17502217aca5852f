//! A record as Markdown files, for a person or an agent to read.

use crate::history::record::{Record, Stretch};
use crate::host::problem::Result;
use crate::log::{Entry, Speaker};
use crate::store::Store;
use crate::text::{estimate_tokens, fingerprint};
use std::collections::BTreeSet;

/// A shorter message of the agent's only says what it will do next.
const SUBSTANTIAL_BYTES: usize = 200;
/// One effect carries 4 MiB at most, so a longer file goes on in `NAME-2.md`.
const MAX_FILE_BYTES: usize = 3 << 20;
const MAX_RECEIPT_TOKENS: u32 = 700_000;
const HEADING: &str = "## Turn";

/// Each is a section of its file, the oldest first.
#[derive(Default)]
pub struct Messages {
    pub user: Vec<String>,
    pub agent: Vec<String>,
    pub summaries: Vec<String>,
    pub entries: usize,

    /// The fingerprints of the user's messages, each of which is given once.
    said: BTreeSet<u64>,
    /// The latest entry went into its list, so any that continue it do too.
    is_kept: bool,
}

impl Messages {
    /// Every entry also goes to `transcript`.
    pub async fn read(
        store: &Store,
        record: &Record,
        mut transcript: Option<&mut MarkdownFile>,
    ) -> Result<Self> {
        let mut messages = Self::default();
        // Most runs lie in the piece that the one before them ended in.
        let mut held: Option<(&Stretch, u32, Vec<u8>)> = None;
        for run in record.runs() {
            for number in run.from.piece..=run.to.piece {
                held.take_if(|(stretch, held, _)| !std::ptr::eq(*stretch, run.stretch) || *held != number);
                let (.., piece) = match &mut held {
                    Some(held) => held,
                    None => held.insert((run.stretch, number, run.stretch.piece(number).await?)),
                };
                for entry in run.stretch.entries(piece, number, (run.from, run.to)) {
                    let section = section(&entry, record.number(&run.stretch.link.session, entry.turn));
                    if let Some(file) = &mut transcript {
                        file.add(store, &section).await?;
                    }
                    messages.add(&entry, section);
                }
            }
        }
        Ok(messages)
    }

    fn add(&mut self, entry: &Entry, section: String) {
        self.entries += usize::from(!entry.continued);
        let (list, is_new) = match entry.speaker {
            Speaker::User => (&mut self.user, self.said.insert(fingerprint(entry.text.trim()))),
            Speaker::Agent => (&mut self.agent, entry.text.len() >= SUBSTANTIAL_BYTES),
            Speaker::Summary => (&mut self.summaries, true),
            _ => return,
        };
        self.is_kept = if entry.continued { self.is_kept } else { is_new };
        match list.last_mut() {
            _ if !self.is_kept => {}
            Some(last) if entry.continued => *last += &section,
            _ => list.push(section),
        }
    }

    /// Drops the oldest, and what is too long by itself, to fit `tokens`. The user's come first.
    pub fn keep_latest(&mut self, tokens: u32) {
        let mut left = tokens.min(MAX_RECEIPT_TOKENS);
        for list in [&mut self.user, &mut self.agent] {
            list.reverse();
            list.retain(|section| {
                left.checked_sub(estimate_tokens(section)).map(|rest| left = rest).is_some()
            });
            list.reverse();
        }
    }
}

fn section(entry: &Entry, turn: u32) -> String {
    // Only a heading may begin so, since a receipt counts them.
    let body = format!("\n{}", entry.text).replace(&format!("\n{HEADING}"), &format!("\n {HEADING}"));
    match entry.continued {
        true => body[1..].to_owned(),
        false => format!("\n\n{HEADING} {turn}, {}\n{body}", entry.speaker.name()),
    }
}

/// A file of an export, while it is being written.
pub struct MarkdownFile {
    stem: String,
    text: String,
    keys: Vec<String>,
}

impl MarkdownFile {
    pub fn new(stem: String, title: &str) -> Self {
        Self { stem, text: format!("# {title}"), keys: Vec::new() }
    }

    pub async fn add(&mut self, store: &Store, mut text: &str) -> Result<()> {
        while self.text.len() + text.len() > MAX_FILE_BYTES {
            if self.text.is_empty() {
                let part;
                (part, text) = text.split_at(text.floor_char_boundary(MAX_FILE_BYTES));
                self.text += part;
            }
            self.flush(store).await?;
        }
        self.text += text;
        Ok(())
    }

    async fn flush(&mut self, store: &Store) -> Result<()> {
        let part = if self.keys.is_empty() { String::new() } else { format!("-{}", self.keys.len() + 1) };
        let key = format!("{}{part}.md", self.stem);
        store.write(&key, std::mem::take(&mut self.text)).await?;
        self.keys.push(key);
        Ok(())
    }

    /// Returns the key of each part.
    pub async fn finish(mut self, store: &Store) -> Result<Vec<String>> {
        self.text.push('\n');
        self.flush(store).await?;
        Ok(self.keys)
    }
}
