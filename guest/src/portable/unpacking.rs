//! Checks all of a file, and only then makes a recorded session of it.

use super::file::{LineReader, UserFile};
use super::format::{
    Counts, FileLine, Header, MAX_FILE_BYTES, MAX_LINE_BYTES, MAX_STEP, OPENING, TimedEvent, VERSION,
    can_travel, host_name, opens_export,
};
use super::paths::{checkout_of, growth, place_in};
use crate::brief::Brief;
use crate::history::head::{Head, remove_logs};
use crate::history::{Log, LogUpdate, Source};
use crate::host::problem::{Problem, Result};
use crate::ledger::Ledger;
use crate::store::pins::{MAX_PIN_CHARS, MAX_PINS, Pin};
use crate::store::repository::Repository;
use crate::store::session::{Access, SessionFolder, SessionName, file_session_id};
use crate::text::{Checksum, clean, clip, fingerprint, is_directional, width};
use crate::transcript::event::Event;
use crate::wit::{Audience, Situation};
use crate::wording::portable as wording;

/// A file that was sound to its end.
pub struct CheckedFile<'a> {
    file: UserFile<'a>,
    /// The top folder of the taker's checkout.
    checkout: String,
    checksum: String,
    pub host: String,
    pub active_ms: u64,
    /// These have been cleaned.
    pub pins: Vec<String>,
}

/// Reads the entries of a file, and refuses it as soon as it shows to be unsound.
struct Entries<'a> {
    file: UserFile<'a>,
    checkout: &'a str,
    lines: LineReader<'a>,
    header: Header,
    checksum: Checksum,
    pins: Vec<String>,
    counts: Counts,
    /// How much the taker's folder has added to the texts.
    added_bytes: u64,
}

impl<'a> Entries<'a> {
    async fn open(file: UserFile<'a>, checkout: &'a str) -> Result<Self> {
        let (mut lines, mut checksum) = (LineReader::new(file), Checksum::default());
        let line = lines.next().await?.unwrap_or_default();
        checksum.add_line(line);
        // A later version may have another header, and still begins with its number.
        let digits = line.get(OPENING.len()..).unwrap_or_default().trim_ascii_start().iter();
        let digits = digits.take_while(|byte| byte.is_ascii_digit());
        let version =
            digits.fold(0, |sum: u64, digit| sum.saturating_mul(10).saturating_add((digit - b'0').into()));
        if version > VERSION {
            return Err(file.refusal(&wording::newer(version, VERSION)));
        }
        let header = serde_json::from_slice(line).ok().filter(|_| version == VERSION);
        let header =
            header.ok_or_else(|| file.refusal(&wording::damaged("its first line cannot be read")))?;
        Ok(Self {
            file,
            checkout,
            lines,
            header,
            checksum,
            pins: Vec::new(),
            counts: Counts::default(),
            added_bytes: 0,
        })
    }

    /// None means that the file has ended, and that its checksum holds.
    async fn next(&mut self) -> Result<Option<TimedEvent>> {
        loop {
            let Some(bytes) = self.lines.next().await? else { return Err(self.damaged("it is cut short")) };
            let (parsed, growth) = (serde_json::from_slice::<FileLine>(bytes), growth(self.checkout, bytes));
            if !matches!(parsed, Ok(FileLine { sha256: Some(_), .. })) {
                self.checksum.add_line(bytes);
            }
            self.added_bytes += growth as u64;
            if growth > MAX_LINE_BYTES || self.added_bytes > MAX_FILE_BYTES {
                return Err(self.too_large(&wording::size_limit(MAX_FILE_BYTES)));
            }
            match parsed {
                Ok(FileLine { sha256: Some(stated), .. }) => {
                    return self.finish(&stated).await.map(|()| None);
                }
                Ok(FileLine { pin: Some(pin), .. }) => self.add_pin(pin)?,
                Ok(FileLine { event: Some(event), text, step, at, .. }) if can_travel(&event) => {
                    self.counts.add(&event).map_err(|limit| self.too_large(&limit))?;
                    return Ok(Some(TimedEvent::new(event, text, step, at)));
                }
                Ok(FileLine { brief: Some(_), .. }) => {}
                Err(error) if error.is_eof() => {
                    return Err(self.damaged(&format!("line {} is cut short", self.lines.number)));
                }
                _ => return Err(self.damaged(&format!("line {} cannot be read", self.lines.number))),
            }
        }
    }

    fn add_pin(&mut self, pin: String) -> Result<()> {
        if self.pins.len() == MAX_PINS || width(&pin) > MAX_PIN_CHARS {
            return Err(self.too_large(&wording::pin_limit(MAX_PINS, MAX_PIN_CHARS)));
        }
        self.pins.push(pin);
        Ok(())
    }

    async fn finish(&mut self, stated_checksum: &str) -> Result<()> {
        if stated_checksum != self.checksum.digits() {
            return Err(self.damaged("it does not match its checksum"));
        }
        match self.lines.next().await? {
            Some(_) => Err(self.file.refusal(wording::TEXT_FOLLOWS)),
            None => Ok(()),
        }
    }

    fn damaged(&self, cause: &str) -> Problem {
        self.file.refusal(&wording::damaged(cause))
    }

    fn too_large(&self, limit: &str) -> Problem {
        self.file.refusal(&wording::too_large(limit))
    }
}

impl<'a> CheckedFile<'a> {
    /// Writes nothing.
    pub async fn read(file: UserFile<'a>, source: Source<'_>) -> Result<Self> {
        check_kind_and_size(file).await?;
        let checkout = checkout_of(file.host, source.situation, &source.situation.project).await;
        let (mut entries, mut has_conversation) = (Entries::open(file, &checkout).await?, false);
        while let Some(TimedEvent { mut event, .. }) = entries.next().await? {
            has_conversation = has_conversation
                || (matches!(event, Event::Typed { .. } | Event::Said { .. } | Event::Called(_))
                    && event.text_mut().is_some_and(|text| !clean(text).trim().is_empty()));
        }
        if !has_conversation {
            return Err(file.refusal("holds no conversation"));
        }
        let mut pins = Vec::new();
        for pin in entries.pins {
            let pin = for_taker(&checkout, &pin).unwrap_or(pin);
            let pin = clip(clean(&pin).trim(), MAX_PIN_CHARS).into_owned();
            if !pin.is_empty() && !pins.contains(&pin) {
                pins.push(pin);
            }
        }
        let Header { host, active_ms, .. } = entries.header;
        let (host, checksum) = (host_name(&host).into(), entries.checksum.digits());
        Ok(Self { file, checkout, checksum, host, active_ms: active_ms.min(source.now_ms()), pins })
    }

    /// The id and the folder of its session in this repository. What continued a pruned one must not get it back, so
    /// after a `prune` the file is given another id.
    pub async fn session_in(&self, repository: &Repository) -> Result<(String, SessionFolder)> {
        let mut id = file_session_id(&format!("{} {}", self.checksum, repository.name));
        loop {
            let folder = repository.session(&SessionName::of(&id));
            let is_anothers =
                Head::read(&folder, Access::Shared).await?.is_some_and(|head| head.card.session != id);
            if !is_anothers && folder.pruned_openings().await?.is_empty() {
                return Ok((id, folder));
            }
            id = file_session_id(&id);
        }
    }

    /// The ledger and the brief of the file's record. Writes nothing.
    pub async fn preview(&self, taker: Source<'_>) -> Result<(Ledger, Brief)> {
        let mut log = Log::for_events(None);
        self.read_into(&mut log, taker).await?;
        let brief = super::write_brief(&mut log.ledger, &self.host, &self.pins);
        Ok((log.ledger, brief))
    }

    /// The log's head is written last. Without it, the session does not exist.
    pub async fn store(&self, taker: Source<'_>, id: &str, folder: &SessionFolder) -> Result<()> {
        // It is described as a shell's import of a transcript is: by its own host, times and branch.
        let mut situation =
            Situation { audience: Audience::Shell, transcript: None, ..taker.situation.clone() };
        situation.host.name.clone_from(&self.host);
        let source = Source { situation: &situation, session: id, own: folder, ..taker };
        let mut log = Log::for_events(Some(Access::Shared));
        log.card.born = fingerprint(format!("{} {id}", source.now_ms())) as u32;
        folder.touch().await?;
        if let Err(problem) = self.read_into(&mut log, source).await {
            return remove_logs(folder).await.and(Err(problem));
        }
        // A newer export gives a pin the same name, so a session that has dropped it does not get it again.
        let pin = |(at, text): (usize, &String)| Pin {
            name: format!("{at:014}-{:x}", fingerprint(text)),
            text: text.clone(),
        };
        folder.copy_pins(&self.pins.iter().enumerate().map(pin).collect::<Vec<_>>()).await?;
        log.save(&LogUpdate { changed_ms: self.active_ms, ..LogUpdate::plain(source) }).await
    }

    async fn read_into(&self, log: &mut Log, source: Source<'_>) -> Result<()> {
        let mut entries = Entries::open(self.file, &self.checkout).await?;
        while let Some(mut entry) = entries.next().await? {
            entry.change_texts(|text| for_taker(&self.checkout, text));
            entry.clean_queue();
            // A step keeps its number where that is free, so that people on both sides can speak of it.
            if let Some(step) = entry.step.filter(|step| *step <= MAX_STEP) {
                log.ledger.steps.last = log.ledger.steps.last.max(step.saturating_sub(1));
            }
            let at_ms = entry.at_ms.map(|at_ms| at_ms.min(source.now_ms()));
            log.add_event(source, entry.event, at_ms, self.active_ms).await?;
        }
        match entries.checksum.digits() == self.checksum {
            true => Ok(()),
            false => Err(self.file.refusal(wording::CHANGED)),
        }
    }
}

/// None if `text` stays as it is. A stranger's words must read on the screen as they do to the model.
fn for_taker(checkout: &str, text: &str) -> Option<String> {
    let straight =
        (!text.is_ascii() && text.contains(is_directional)).then(|| text.replace(is_directional, ""));
    place_in(checkout, straight.as_deref().unwrap_or(text)).or(straight)
}

/// Takes two reads, however large the file is.
async fn check_kind_and_size(file: UserFile<'_>) -> Result<()> {
    let start = file.start("read").await?.ok_or_else(|| file.refusal("does not exist"))?;
    let is_export = opens_export(&start);
    if !is_export && is_transcript(&start) {
        return Err(file.refusal(&wording::is_a_transcript(&file.name())));
    }
    if file.read(MAX_FILE_BYTES, 1).await?.is_some_and(|part| !part.bytes.is_empty()) {
        return Err(file.refusal(&wording::too_large(&wording::size_limit(MAX_FILE_BYTES))));
    }
    match start[..] {
        _ if is_export => Ok(()),
        [] => Err(file.refusal("is empty")),
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] => Err(file.refusal("is UTF-16: save it as UTF-8")),
        _ if OPENING.starts_with(&start) => Err(file.refusal(&wording::damaged("it is cut short"))),
        _ => Err(file.refusal(wording::NOT_AN_EXPORT)),
    }
}

fn is_transcript(start: &[u8]) -> bool {
    let mut reader = crate::transcript::Reader::default();
    for line in start.split(|byte| *byte == b'\n').take(20) {
        if reader.read(line, &mut Vec::new()).is_err() {
            break;
        }
    }
    reader.format().is_some()
}
