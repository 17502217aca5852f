//! The sections that hold the user's words.

use super::page::{Page, disarm, quote};
use crate::ledger::selection::WordSelection;
use crate::ledger::words::{FragmentKind, RequestState, Utterance};
use crate::text::{one_line, width};
use crate::transcript::event::Manner;
use crate::wording;

const PIN_NAME_CHARS: usize = 60;

#[derive(Default)]
pub struct Words {
    pub text: String,
    pub shown: usize,
    pub shortened: usize,
    pub dropped: Vec<usize>,
    /// Something that was dropped came after something that is shown.
    pub has_later_gaps: bool,
}

impl Words {
    /// The closing's room is set aside before the words are chosen, though it counts what they leave out.
    pub fn with_widest_closing() -> Self {
        Self { shortened: 9999, dropped: vec![0; 1000], has_later_gaps: true, ..Self::default() }
    }
}

/// What the section of pins takes when all are whole.
pub fn pins_width(pins: &[String]) -> usize {
    width(&self::pins(pins, usize::MAX).0)
}

/// Returns the section, and the places of the pins that are not whole in it. Those are named by their first words.
pub fn pins(pins: &[String], room: usize) -> (String, Vec<usize>) {
    let mut page = Page::new(wording::PINS, room);
    let forms = |pin: &String| {
        (quote("- ", pin), format!("- {}", one_line(pin, PIN_NAME_CHARS).replace(" …", " […]")))
    };
    let forms: Vec<(String, String)> = pins.iter().map(forms).collect();
    let least = |(whole, name): &(String, String)| width(whole).min(width(name)) + 1;
    let mut reserved: usize = forms.iter().map(least).sum();
    let mut unfitted = Vec::new();
    for (at, form) in forms.iter().enumerate() {
        reserved -= least(form);
        let (whole, name) = form;
        let leaves_room = width(whole) <= width(name) || width(whole) + reserved <= page.room();
        if !(leaves_room && page.line(whole)) {
            unfitted.push(at);
            page.line(name);
        }
    }
    (page.finish(), unfitted)
}

/// Whether a written brief gives a pin that is not among these.
pub fn has_other_pins(brief: &str, pins: &[String]) -> bool {
    let quoted: Vec<String> = pins.iter().map(|pin| disarm(&quote("- ", pin))).collect();
    let section = brief.lines().skip_while(|line| *line != wording::PINS).skip(1);
    let mut lines = section.take_while(|line| !line.is_empty());
    lines.any(|line| !quoted.iter().flat_map(|pin| pin.lines()).any(|pinned| pinned == line))
}

pub fn words(selection: &WordSelection, room: usize, least_rank: i32) -> Words {
    let mut text_room = Page::new(wording::WORDS, room).room();
    loop {
        let fitted = selection.fit(text_room, least_rank);
        let lines: Vec<String> = fitted.iter().filter(|utterance| !utterance.is_gone()).map(line).collect();
        let mut page = Page::new(wording::WORDS, room);
        let excess = lines.iter().map(|line| width(line) + 1).sum::<usize>().saturating_sub(page.room() + 1);
        if excess > 0 {
            text_room = text_room.saturating_sub(excess.max(20));
            continue;
        }
        for line in &lines {
            page.line(line);
        }
        let has_gap =
            |utterance: &&Utterance| utterance.pieces.iter().any(|piece| piece.0 == FragmentKind::Gap);
        let dropped: Vec<usize> = (0..fitted.len()).filter(|index| fitted[*index].is_gone()).collect();
        return Words {
            text: page.finish(),
            shown: lines.len(),
            shortened: fitted.iter().filter(|utterance| !utterance.is_gone()).filter(has_gap).count(),
            has_later_gaps: fitted.iter().skip_while(|utterance| utterance.is_gone()).any(Utterance::is_gone),
            dropped,
        };
    }
}

fn line(utterance: &Utterance) -> String {
    let state = if utterance.state == RequestState::Answered { " ✓" } else { "" };
    // The agent wrote this text, so it must not be able to close the label.
    let responds_to = utterance
        .responds_to
        .as_ref()
        .map(|text| text.replace(']', ")").replace('[', "(").replace(['“', '”'], "\""));
    let manner = match (utterance.manner, responds_to) {
        _ if utterance.state == RequestState::Queued => ", queued".into(),
        (Manner::Refusal, Some(call)) => format!(", refusing `{call}`"),
        (_, Some(question)) => format!(", to “{question}”"),
        (Manner::MidTurn, _) => ", mid-turn".into(),
        (Manner::Aside, _) => ", on compacting".into(),
        _ => String::new(),
    };
    quote(&format!("[{}{state}{manner}] ", utterance.turn), &utterance.text())
}
