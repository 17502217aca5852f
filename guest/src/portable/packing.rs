//! Writes a session's record into a file.

use super::file::{LineWriter, UserFile};
use super::format::{Counts, FileLine, Header, TimedEvent, VERSION, host_name};
use super::paths::{OwnFolders, checkout_of};
use super::record_reader::RecordReader;
use super::spelling::Genre;
use crate::history::record::Record;
use crate::host::extensions::Checkout;
use crate::host::problem::{Problem, Result};
use crate::ledger::Ledger;
use crate::ledger::cutter::SentenceCutter;
use crate::ledger::sentences::sentences;
use crate::log::Speaker;
use crate::store::handoffs::Handoff;
use crate::store::pins::{MAX_PIN_CHARS, MAX_PINS};
use crate::text::{clean, clip};
use crate::transcript::event::Event;
use crate::wit::Situation;
use crate::wording::{PINS, portable as wording};

pub struct Packed {
    pub bytes: u64,
    pub turns: usize,
    /// Part of a log could not be read.
    pub is_damaged: bool,
}

/// What a first reading of the record finds: what is to be taken out of every text, and when the work ended.
struct Survey {
    latest_ms: Option<u64>,
    repeats: SentenceCutter,
    folders: OwnFolders,
}

/// `record` is that of `handoff`. The rules that are `held_back` are cut from whatever repeats them.
pub async fn pack(
    file: UserFile<'_>,
    situation: &Situation,
    (handoff, record): (&Handoff, &Record),
    pins: &[String],
    held_back: &[String],
) -> Result<Packed> {
    if pins.len() > MAX_PINS {
        return Err(Problem::new(wording::could_not_be_taken(&wording::pin_limit(MAX_PINS, MAX_PIN_CHARS))));
    }
    let survey = Survey::make(file, situation, record, held_back).await?;
    let (mut lines, host) = (LineWriter::new(file), host_name(&handoff.host));
    // A card's time moves with each export, and unchanged work should give the same file.
    let active_ms = survey.latest_ms.unwrap_or(handoff.at_ms);
    lines.add(&Header { baton_export: VERSION, host: host.into(), active_ms }).await?;
    let without_folders = |pin: &String| survey.folders.hide(pin, Genre::Prose).unwrap_or(pin.clone());
    let pins: Vec<String> =
        pins.iter().map(|pin| clip(&clean(&without_folders(pin)), MAX_PIN_CHARS).into()).collect();
    for pin in &pins {
        lines.add(&FileLine { pin: Some(pin.clone()), ..FileLine::default() }).await?;
    }

    let (mut reader, mut ledger) = (RecordReader::new(record), Ledger::default());
    let mut counts = Counts::default();
    while let Some(mut entry) = reader.next().await? {
        counts.add(&entry.event).map_err(|limit| Problem::new(wording::could_not_be_taken(&limit)))?;
        survey.strip(&mut entry);
        let TimedEvent { mut event, step, at_ms } = entry;
        let text = event.text_mut().map(std::mem::take).unwrap_or_default();
        let speaker = (!text.is_empty()).then(|| Speaker::of(&event));
        let line = FileLine {
            turn: Some(counts.turns),
            speaker,
            step,
            text,
            at: at_ms,
            event: Some(event),
            ..FileLine::default()
        };
        lines.add(&line).await?;
        let (turn, FileLine { text, event, .. }) = (counts.turns as u32, line);
        ledger.replay(crate::log::Line {
            turn,
            step,
            text,
            at: at_ms.or(ledger.intake.now_ms),
            continued: false,
            event,
        });
    }
    if ledger.agent_messages == 0 && ledger.live_words().is_empty() {
        return Err(Problem::new(wording::NOTHING_STANDS));
    }
    let brief = super::write_brief(&mut ledger, host, &pins).text;
    lines.add(&FileLine { brief: Some(brief), ..FileLine::default() }).await?;
    lines.add(&FileLine { sha256: Some(lines.checksum.digits()), ..FileLine::default() }).await?;
    Ok(Packed { bytes: lines.finish().await?, turns: counts.turns, is_damaged: reader.is_damaged() })
}

impl Survey {
    /// A mark holds only a hash, so the words of a forgotten sentence are known once the whole record has been read.
    async fn make(
        file: UserFile<'_>,
        situation: &Situation,
        record: &Record,
        held_back: &[String],
    ) -> Result<Self> {
        let (mut reader, mut repeats, mut first_folder) =
            (RecordReader::new(record), SentenceCutter::default(), None);
        held_back.iter().flat_map(|rule| rule.lines()).flat_map(sentences).for_each(|rule| repeats.add(rule));
        let mut latest_ms = None;
        while let Some(TimedEvent { event, at_ms, .. }) = reader.next().await? {
            latest_ms = latest_ms.max(at_ms);
            reader.forgotten.drain(..).for_each(|sentence| repeats.add(&sentence));
            match event {
                Event::Typed { text, .. } => {
                    text.lines().flat_map(sentences).for_each(|sentence| repeats.allow(sentence))
                }
                Event::Folder(folder) if first_folder.is_none() => first_folder = Some(folder),
                _ => {}
            }
        }
        reader.forgotten.iter().for_each(|sentence| repeats.add(sentence));

        let mut checkouts = Vec::from_iter(Checkout::read(situation).main_folder.map(String::from));
        for folder in record.stretches.iter().map(|stretch| &stretch.reader.head.card.folder) {
            checkouts.push(checkout_of(file.host, situation, folder).await);
        }
        Ok(Self {
            latest_ms,
            repeats,
            folders: OwnFolders::new(situation, &checkouts, first_folder.as_deref()),
        })
    }

    fn strip(&self, entry: &mut TimedEvent) {
        // Part of another sentence of the user's is no repeat: cutting it could turn that one round.
        let mut users_words = None;
        match &mut entry.event {
            Event::Typed { text, .. } => users_words = Some(std::mem::take(text)),
            Event::Inherited { text } => remove_pins(text),
            _ => {}
        }
        entry.change_texts(|text| self.repeats.cut(text));
        if let (Some(place), Some(words)) = (entry.event.text_mut(), users_words) {
            *place = words;
        }
        let genre = Genre::of(&entry.event);
        entry.change_texts(|text| self.folders.hide(text, genre));
        // The log may be from a Baton that knew fewer secrets.
        entry.event.clean();
        entry.clean_queue();
    }
}

/// Those of an earlier brief may be a project's, or may have been dropped since.
fn remove_pins(brief: &mut String) {
    if let Some(start) = brief.find(&format!("\n{PINS}\n")) {
        let end = brief[start + 1..].find("\n## ").map_or(brief.len(), |length| start + 1 + length);
        brief.drain(start..end);
    }
}
