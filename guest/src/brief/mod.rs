//! The brief: a ledger fitted to a budget.

mod page;
mod sections;
mod words;

use crate::ledger::selection::{MAY_STAND, Selection, WORTH_ROOM};
use crate::ledger::{Ledger, Stance};
use crate::text::{count, one_line, time, width};
use crate::wording;
use sections::Sections;

pub use page::disarm;

pub const MIN_BUDGET: usize = 2_000;
pub const DEFAULT_BUDGET: usize = 24_000;
pub const MAX_BUDGET: usize = 1_000_000;
const NAMES_PERCENT: usize = 15;
const WORDS_PERCENT: usize = 42;

#[derive(Debug, Default, Clone, Copy, PartialEq)]
pub enum Mode {
    #[default]
    Seed,
    /// The user's standing words, the open request, and how to fetch the rest.
    Pointer,
}

/// All that goes into a brief beside the ledger. Its texts must be redacted.
#[derive(Default)]
pub struct Request<'a> {
    pub budget: usize,
    pub mode: Mode,
    /// The host that the work comes from.
    pub origin: &'a str,
    /// The handoff's id and its number in the chain, if it was saved.
    pub handoff: Option<(&'a str, u32)>,
    /// Without it, the brief gives the date of the last activity alone.
    pub now_ms: Option<u64>,
    pub goal: Option<&'a str>,
    /// The successor starts on the goal without a further prompt.
    pub pursues_goal: bool,
    /// A prompt that the ledger may not hold yet goes beside the brief.
    pub prompt_follows: bool,
    pub pins: &'a [String],
    pub note: Option<&'a str>,
    /// The request for a receipt, or empty.
    pub receipt: &'a str,
    /// Of the transcript.
    pub skipped_lines: usize,
    /// A sentence on how to get what was left out.
    pub retrieval: &'a str,
}

pub struct Brief {
    pub text: String,
    pub carries_on: bool,
    pub asks_receipt: bool,
    pub shown_messages: usize,
    pub shortened_messages: usize,
    /// The index in `Ledger::live_words` of each message that is not in it.
    pub dropped: Vec<usize>,
}

/// A data section, with the percent of the room that it may count on.
type Section = (usize, fn(&Sections, usize) -> String);

/// In order of priority, which is also their order on the page.
const SEED_SECTIONS: [Section; 6] = [
    (9, |sections, room| sections.open_work(room)),
    (15, |sections, room| sections.state(room)),
    (4, |sections, room| sections.steps(room)),
    (10, |sections, room| sections.note(room)),
    (12, |sections, room| sections.conclusions(room)),
    (3, |sections, room| sections.inherited(room)),
];

pub fn write(ledger: &Ledger, request: &Request) -> Brief {
    let sections = Sections { ledger, live: ledger.turns.live(), goal: request.goal, note: request.note };
    let selection = Selection::new(ledger.live_words(), request.goal.unwrap_or_default());
    let is_seed = request.mode == Mode::Seed;

    let mut opening = header(ledger, request) + &words::goal(request.goal, request.budget / 5);
    let (pins, unfitted_pins) = words::pins(request.pins, request.budget * 3 / 10);
    opening += &pins;
    opening.extend(Some(request.receipt).filter(|receipt| !receipt.is_empty()).map(|receipt| {
        format!("\n{}\n{}\n", wording::RECEIPT_HEADING, disarm(&one_line(receipt, request.budget / 5)))
    }));
    let closing = |words: &words::Words| footer(&sections, request, words, unfitted_pins);
    let many =
        words::Words { shortened: 9999, dropped: vec![0; 1000], has_later_gaps: true, ..Default::default() };
    let room = request.budget.saturating_sub(width(&opening) + width(&closing(&many)));
    let names_room = if is_seed { (request.budget * NAMES_PERCENT / 100).min(room / 5) } else { 0 };
    let mut left = room - width(&sections.names(names_room, ""));

    // Each section first gets its share. What is not needed then goes round in order of priority.
    let data = &SEED_SECTIONS[..if is_seed { SEED_SECTIONS.len() } else { 1 }];
    let (for_words, shares) = (left * WORDS_PERCENT / 100, left);
    let mut texts: Vec<String> =
        data.iter().map(|(percent, write)| write(&sections, shares * percent / 100)).collect();
    left -= texts.iter().map(|text| width(text)).sum::<usize>().min(left - for_words);
    let mut words = words::words(&selection, left, if is_seed { WORTH_ROOM } else { MAY_STAND - 25 });
    left -= width(&words.text);
    for (text, (_, write)) in texts.iter_mut().zip(data).filter(|_| is_seed) {
        left += width(text);
        *text = write(&sections, left);
        left -= width(text);
    }
    if is_seed && left > 100 {
        words = words::words(&selection, left + width(&words.text), i32::MIN);
    }

    let mut text = opening + &words.text + &texts.concat();
    let closing = closing(&words);
    let left = request.budget.saturating_sub(width(&text) + width(&closing));
    text += &sections.names(left.min(names_room), &text);
    Brief {
        text: text + &closing,
        carries_on: request.pursues_goal || request.prompt_follows || ledger.stance == Stance::Working,
        shown_messages: words.shown,
        shortened_messages: words.shortened,
        asks_receipt: !request.receipt.is_empty(),
        dropped: words.dropped,
    }
}

fn header(ledger: &Ledger, request: &Request) -> String {
    let origin: String =
        request.origin.chars().filter(|c| c.is_ascii_alphanumeric() || *c == '-').take(24).collect();
    let id = request.handoff.map_or(String::new(), |(id, _)| format!(" id=\"{id}\""));
    let number = request.handoff.map_or(String::new(), |(_, number)| format!(" (handoff {number})"));
    let folder = ledger
        .work
        .folder
        .as_ref()
        .map_or(String::new(), |folder| format!(" in {}", disarm(&one_line(folder, 120))));
    let age = match (ledger.load.last_active_ms, request.now_ms) {
        (Some(then), Some(now)) => format!(" Last active {}.", time::ago(then, now)),
        (Some(then), None) => format!(" Last active {}.", time::date(then)),
        (None, _) => String::new(),
    };
    let stance = match ledger.stance {
        _ if request.prompt_follows => wording::NEW_PROMPT_FOLLOWS,
        _ if request.pursues_goal => wording::TOWARDS_GOAL,
        Stance::Working if ledger.turns.current > 0 && ledger.awaits_first_reply() => {
            wording::NEW_PROMPT_FOLLOWS
        }
        stance => wording::stance(stance),
    };
    format!(
        "{}{id} from=\"{origin}\">\nYou are continuing your own work{folder}, in a fresh context{number}.{age}\n{stance}\n{}\n",
        wording::BRIEF_OPEN,
        wording::AUTHORITY,
    )
}

fn footer(sections: &Sections, request: &Request, words: &words::Words, unfitted_pins: usize) -> String {
    let mut parts = vec![match request.mode {
        Mode::Seed => "Tool output and your earlier replies".to_owned(),
        Mode::Pointer => "The working state, tool output and your replies".to_owned(),
    }];
    let dropped = words.dropped.len() + sections.ledger.shed_words;
    parts.extend((unfitted_pins > 0).then(|| count(unfitted_pins, "pin")));
    parts.extend(
        (words.shortened > 0).then(|| format!("parts of {}, marked […]", count(words.shortened, "message"))),
    );
    parts.extend(sections.omissions(request.skipped_lines));
    parts.extend((dropped > 0).then(|| format!("{dropped} of the user's messages")));
    let warning = if words.has_later_gaps || sections.ledger.shed_words > 0 {
        format!(" {}", wording::MAY_BE_REVERSED)
    } else {
        String::new()
    };
    let retrieval = disarm(&one_line(request.retrieval, 400));
    format!("\n{}\n{}.{warning} {retrieval}\n{}\n", wording::LEFT_OUT, parts.join("; "), wording::BRIEF_CLOSE)
}
