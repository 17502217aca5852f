//! How much of each part a successor gets, so that together they stay under a third of the threshold.

use crate::brief::{MIN_BUDGET, Mode, instructions_width};
use crate::ledger::Ledger;
use crate::ledger::words::Utterance;
use crate::session::gauge::Gauge;
use crate::settings::{CHARS_PER_TOKEN, Settings};
use crate::text::{estimate_tokens, width};

/// What must fit in a context is held to this, where the wall is not known.
pub const SMALL_WALL: u32 = 128_000;
/// Instructions give way before a brief has less than this beside the user's words.
const LEAST_BEYOND_WORDS: usize = 6_000;
const SAMPLED_ITEMS: usize = 40;

pub struct Sizes {
    /// The brief's budget, in characters.
    pub budget: usize,
    /// The most that the brief may take with its pins.
    pub limit: usize,
    /// The room for instructions beside the brief, in characters.
    pub instructions: usize,
    pub recent_bytes: u32,
}

impl Sizes {
    /// Recent steps give way first, then the story, and then the oldest instructions.
    pub fn new(
        settings: &Settings,
        gauge: &Gauge,
        ledger: &Ledger,
        pins: &[String],
        carries_instructions: bool,
    ) -> Self {
        let wall = gauge.wall();
        let third_tokens = third_of_threshold(settings, gauge).map(u64::from);
        let words = ledger.live_words();
        let (sample_width, sample_tokens) = sample(&words, ledger);
        let third =
            third_tokens.map_or(usize::MAX, |tokens| (tokens * sample_width / sample_tokens) as usize);
        let third = third.max(MIN_BUDGET);

        let wanted = settings.budget(wall);
        let instructions = if carries_instructions { instructions_width(ledger) } else { 0 };
        let least = LEAST_BEYOND_WORDS + words.iter().map(|words| words.width()).sum::<usize>();
        let least = least.min(third / 3 * 2).clamp(MIN_BUDGET, wanted);
        let budget = third.saturating_sub(instructions).clamp(least, wanted);
        let with_pins =
            (pins.iter().map(|pin| width(pin) + 3).sum::<usize>() + budget / 2).clamp(budget, third);

        let left_tokens = (third - with_pins).saturating_sub(instructions) as u64;
        let left_tokens = third_tokens.map_or(u64::MAX, |_| left_tokens * sample_tokens / sample_width);
        let keep = if settings.mode == Mode::Pointer { 0 } else { settings.keep(wall) };
        let recent_tokens = left_tokens.min(keep.into()) as u32;
        Self {
            budget,
            limit: third,
            instructions: third - with_pins,
            recent_bytes: recent_tokens * CHARS_PER_TOKEN as u32,
        }
    }
}

/// In tokens.
pub fn third_of_threshold(settings: &Settings, gauge: &Gauge) -> Option<u32> {
    gauge.thresholds(settings).map(|lines| lines.handoff).or(gauge.wall()).map(|tokens| tokens / 3)
}

/// The width and the tokens of the session's latest text, since a character is a whole token in some scripts.
fn sample(words: &[&Utterance], ledger: &Ledger) -> (u64, u64) {
    let typed = words.iter().rev().flat_map(|words| &words.pieces).map(|piece| piece.1.as_str());
    let told = ledger.story.items.iter().rev().map(|item| item.body.as_str());
    // The frame of every brief is English.
    let frame = [crate::wording::WORDS].into_iter();
    let text: String = frame.chain(typed.take(SAMPLED_ITEMS)).chain(told.take(SAMPLED_ITEMS)).collect();
    (width(&text) as u64, estimate_tokens(&text).into())
}
