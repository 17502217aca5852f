//! The brief: a ledger fitted to a budget.

mod frame;
mod instructions;
mod page;
mod sections;
mod story;
mod words;

use crate::ledger::selection::{MAY_STAND, REPEATED, WORTH_ROOM, WordSelection};
use crate::ledger::{Ledger, Stance};
use crate::text::width;
use crate::wit::Message;
use instructions::{InForce, Room};
use sections::Sections;
use story::Telling;

pub use instructions::{Beside, instructions_width};
pub use page::{carried, disarm, quote};
pub use story::Omission;
pub use words::has_other_pins;

pub const MIN_BUDGET: usize = 2_000;
pub const MAX_BUDGET: usize = 1_000_000;
const NAMES_PERCENT: usize = 5;
/// Beyond this, names get only the room that the story leaves.
const NAMES_RESERVE: usize = 800;
/// What the user's words may count on, of the room inside the frame.
const WORDS_PERCENT: usize = 42;
/// What the story may count on, unless the user's words need it.
const STORY_PERCENT: usize = 25;
/// What a plan, and what skills, from many turns ago may take while the story is not whole.
const OLD_INSTRUCTIONS_PERCENT: usize = 10;
/// What pastes and passing words may take of the room that the story would fill.
const PASTES_PERCENT: usize = 12;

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
    /// Pins may take the brief past its budget, up to this.
    pub limit: usize,
    /// None where only a brief can travel, so that instructions must go into its budget.
    pub beside: Option<Beside>,
    /// The messages that the successor gets unchanged, which the story does not repeat.
    pub recent: &'a [Message],
    pub mode: Mode,
    /// The host that the work comes from.
    pub origin: &'a str,
    /// The successor's folder, if that is not the one that the work was done in.
    pub new_folder: Option<&'a str>,
    /// Where the work's own folder is now, if it has been moved or renamed.
    pub moved_folder: Option<&'a str>,
    /// A sentence on what the session has said since this handoff, or empty.
    pub sequel: &'a str,
    /// The work was done in another checkout, perhaps on another machine.
    pub is_from_file: bool,
    /// The handoff's id and its number among the handoffs of this work.
    pub handoff: Option<(&'a str, u32)>,
    /// Without it, the brief gives the date of the last activity alone.
    pub now_ms: Option<u64>,
    /// What is on this subject ranks higher.
    pub goal: Option<&'a str>,
    /// The successor is given the goal, and starts on it. Otherwise it was only advice on what to keep.
    pub pursues_goal: bool,
    /// How many of the images that the user attached go along.
    pub carried_images: usize,
    /// A prompt that the ledger may not hold yet goes beside the brief.
    pub prompt_follows: bool,
    pub pins: &'a [String],
    pub note: Option<&'a str>,
    /// The request for a receipt, or empty.
    pub receipt: &'a str,
    /// How many lines of the transcript could not be read.
    pub skipped_lines: usize,
    /// A sentence on how to get what was left out.
    pub retrieval: &'a str,
}

pub struct Brief {
    /// The brief, and then any instructions that go beside it.
    pub text: String,
    pub carries_on: bool,
    pub asks_receipt: bool,
    pub shown_messages: usize,
    pub shortened_messages: usize,
    /// The index in `Ledger::live_words` of each message that is not in it.
    pub dropped: Vec<usize>,
    /// The index in the request of each pin that is not whole in it.
    pub unfitted_pins: Vec<usize>,
    pub omissions: Vec<Omission>,
}

pub fn write(ledger: &Ledger, request: &Request) -> Brief {
    let sections = Sections { ledger, live: ledger.turns.live(), goal: request.goal, note: request.note };
    let in_force = InForce::new(ledger, request.beside);
    let half = request.budget / 2;
    let budget = (words::pins_width(request.pins) + half).min(request.limit).max(request.budget);
    let (pins, unfitted_pins) = words::pins(request.pins, budget - half);
    let opening = frame::opening(ledger, request, &pins, !in_force.is_empty());
    let closing = |words: &words::Words| frame::closing(&sections, request, words, unfitted_pins.len());
    let room = budget.saturating_sub(width(&opening) + width(&closing(&words::Words::with_widest_closing())));

    let selection = WordSelection::new(ledger.live_words(), request.goal.unwrap_or_default());
    let most_for_story = if request.mode == Mode::Seed { room } else { 0 };
    let telling = Telling::new(&sections, request.recent, most_for_story);
    let Layout { words, rest, story_room } = match request.mode {
        Mode::Seed => seed(&sections, &selection, &in_force, &telling, request.budget, room),
        Mode::Pointer => pointer(&sections, &selection, &in_force, room),
    };
    let (story, omissions) = telling.with_omissions(story_room);
    let mut text = opening + &words.text + &rest + &story;
    let closing = closing(&words);
    if request.mode == Mode::Seed {
        let left = budget.saturating_sub(width(&text) + width(&closing));
        let elsewhere: String =
            request.recent.iter().flat_map(|message| [&message.text, "\n"]).chain([text.as_str()]).collect();
        text += &sections.names(left.min(request.budget * NAMES_PERCENT / 100), &elsewhere);
    }
    Brief {
        text: text + &closing + &in_force.beside(),
        carries_on: request.pursues_goal || request.prompt_follows || ledger.stance == Stance::Working,
        shown_messages: words.shown,
        shortened_messages: words.shortened,
        asks_receipt: !request.receipt.is_empty(),
        dropped: words.dropped,
        unfitted_pins,
        omissions,
    }
}

/// How the room inside the frame is used.
struct Layout {
    words: words::Words,
    /// The sections between the user's words and the story.
    rest: String,
    story_room: usize,
}

fn pointer(sections: &Sections, selection: &WordSelection, in_force: &InForce, room: usize) -> Layout {
    let plan = in_force.plan(Room::of(room * 4 / 100));
    let rest =
        sections.open_work(room * 9 / 100, plan.as_deref()) + &in_force.section(Room::of(room * 4 / 100));
    Layout { words: words::words(selection, room - width(&rest), MAY_STAND - 25), rest, story_room: 0 }
}

/// A section: its share and its most, in percent of the room, and what fits a room.
type SectionShare<'a> = (usize, usize, &'a dyn Fn(usize) -> String);

/// Each section first gets its share, and what is left then goes round in order of priority.
fn seed(
    sections: &Sections,
    selection: &WordSelection,
    in_force: &InForce,
    telling: &Telling,
    budget: usize,
    room: usize,
) -> Layout {
    let percent = |percent: usize| room * percent / 100;
    let for_old = (room - telling.width_within(room)).max(percent(OLD_INSTRUCTIONS_PERCENT));
    let open_work = |room: usize| {
        let others = width(&sections.open_work(room, None));
        let plan = in_force.plan(Room { total: room.saturating_sub(others.max(20)).max(room / 3), for_old });
        sections.open_work(
            room.saturating_sub(plan.as_deref().map_or(0, |plan| width(plan) + 1)),
            plan.as_deref(),
        )
    };
    // They stand in order of priority, which is also their order on the page.
    let parts: [SectionShare; 5] = [
        (10, 100, &open_work),
        (14, 20, &|room| sections.state(room)),
        (3, 100, &|total| in_force.section(Room { total, for_old })),
        (10, 100, &|room| sections.note(room)),
        (3, 100, &|room| sections.inherited(room)),
    ];
    let mut texts = parts.map(|(share, _, write)| write(percent(share)));
    let mut left = room - texts.iter().map(|text| width(text)).sum::<usize>();

    let least_story = telling.width_within(percent(STORY_PERCENT / 2));
    let mut words =
        words::words(selection, left.saturating_sub(least_story).max(percent(WORDS_PERCENT)), WORTH_ROOM);
    left -= width(&words.text);

    let for_story = telling.width_within(percent(STORY_PERCENT).min(left));
    left -= for_story;
    for (text, (share, most, write)) in texts.iter_mut().zip(parts) {
        left += width(text);
        let wider = write(left.min(percent(most.max(share))));
        if width(&wider) > width(text) {
            *text = wider;
        }
        left -= width(text);
    }
    left += for_story;

    let for_names =
        width(&sections.names((budget * NAMES_PERCENT / 100).min(NAMES_RESERVE).min(left / 4), ""));
    left -= for_names;
    let spare = left - telling.width_within(left);
    let for_pastes = spare.max(left * PASTES_PERCENT / 100);
    if for_pastes > 100 {
        left += width(&words.text);
        // Part of a long table or log is worth only the room that nothing else wants.
        let least_rank = if spare == for_pastes { i32::MIN } else { REPEATED };
        words = words::words(selection, for_pastes + width(&words.text), least_rank);
        left -= width(&words.text);
    }
    Layout { words, rest: texts.concat(), story_room: left }
}
