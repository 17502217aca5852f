//! The approved plan, skills and rules files. They go whole beside a brief where they can, and else into it.

use super::page::{Page, carried, quote};
use crate::ledger::Ledger;
use crate::text::{clip, width};
use crate::transcript::event::InstructionKind;
use crate::wording;

/// A shorter start of an instruction tells no more than its name.
const LEAST_EXCERPT: usize = 120;
/// What the tags and the first line of the block take.
const BLOCK_OVERHEAD: usize = 150;

/// What a route can carry beside a brief.
#[derive(Clone, Copy)]
pub struct Beside {
    pub room: usize,
    /// The host puts back those that it loaded itself.
    pub is_restored_by_host: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Placement {
    Inside,
    Beside,
    WithHost,
}

struct LiveInstruction<'a> {
    title: String,
    text: &'a str,
    turn: u32,
    has_path: bool,
    is_plan: bool,
    is_recent: bool,
    place: Placement,
}

/// The room that there is inside a brief.
#[derive(Clone, Copy)]
pub struct Room {
    pub total: usize,
    /// The most for an instruction from many turns ago, which matters less than the story.
    pub for_old: usize,
}

impl Room {
    pub fn of(total: usize) -> Self {
        Self { total, for_old: total }
    }
}

/// The one that was loaded first stands first.
pub struct InForce<'a>(Vec<LiveInstruction<'a>>);

/// What they take when all go beside a brief.
pub fn instructions_width(ledger: &Ledger) -> usize {
    let widths = InForce::new(ledger, None).0.iter().map(LiveInstruction::width).reduce(|all, one| all + one);
    widths.map_or(0, |widths| widths + BLOCK_OVERHEAD)
}

impl<'a> InForce<'a> {
    pub fn new(ledger: &'a Ledger, beside: Option<Beside>) -> Self {
        let instruction =
            |title: String, path: &Option<String>, text: &'a str, turn: u32, is_plan: bool| LiveInstruction {
                title: title + &path.as_ref().map_or(String::new(), |path| format!(", from {path}")),
                text,
                turn,
                is_plan,
                has_path: path.is_some(),
                is_recent: ledger.turns.is_recent(turn),
                place: Placement::Inside,
            };
        let loaded = ledger.instructions.0.iter().map(|loaded| {
            let title = match loaded.kind {
                InstructionKind::Skill => format!("Skill `{}`, invoked in turn {}", loaded.name, loaded.turn),
                InstructionKind::Rules => "Rules".into(),
            };
            instruction(title, &loaded.path, &loaded.text, loaded.turn, false)
        });
        let plan = ledger.agenda.approved_plan().map(|plan| {
            let title = format!("Plan that the user approved in turn {}", plan.turn);
            instruction(title, &plan.path, &plan.text, plan.turn, true)
        });
        let live = ledger.turns.live();
        let mut all: Vec<LiveInstruction> =
            loaded.chain(plan).filter(|each| live.contains(each.turn)).collect();
        all.sort_by_key(|each| each.turn);

        if let Some(Beside { room, is_restored_by_host }) = beside {
            let mut left = room.saturating_sub(BLOCK_OVERHEAD);
            for each in all.iter_mut().rev().filter(|each| !each.text.is_empty()) {
                if is_restored_by_host && Some(each.turn) > ledger.turns.inherited {
                    each.place = Placement::WithHost;
                } else if let Some(rest) = left.checked_sub(each.width()) {
                    (left, each.place) = (rest, Placement::Beside);
                }
            }
        }
        Self(all)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The block that follows the brief, or nothing.
    pub fn beside(&self) -> String {
        let whole = self.0.iter().filter(|each| each.place == Placement::Beside);
        let texts: Vec<String> = whole.map(|each| format!("\n### {}\n{}", each.title, each.text)).collect();
        if texts.is_empty() {
            String::new()
        } else {
            carried(wording::CARRIED_INSTRUCTIONS, &texts.join("\n"))
        }
    }

    /// What the open work says of the approved plan.
    pub fn plan(&self, room: Room) -> Option<String> {
        self.0.iter().find(|each| each.is_plan)?.within(room)
    }

    /// The skills and rules files. All are named before any is quoted, and the latest is quoted first.
    pub fn section(&self, mut room: Room) -> String {
        let mut page = Page::new(wording::INSTRUCTIONS, room.total);
        let others: Vec<&LiveInstruction> = self.0.iter().rev().filter(|each| !each.is_plan).collect();
        let mut for_names: usize = others.iter().map(|each| width(&each.name()) + 1).sum();
        for each in others {
            for_names -= width(&each.name()) + 1;
            room.total = page.room().saturating_sub(for_names);
            let text = each.within(room).unwrap_or_else(|| each.name());
            room.for_old = room.for_old.saturating_sub(if each.is_recent { 0 } else { width(&text) });
            page.line(&text);
        }
        page.finish()
    }
}

impl LiveInstruction<'_> {
    fn width(&self) -> usize {
        width(&self.title) + width(self.text) + 8
    }

    fn name(&self) -> String {
        let place = match self.place {
            Placement::Inside => "not shown here",
            Placement::Beside => "it follows this brief",
            Placement::WithHost => "the host puts it back",
        };
        format!("{}: {place}.", self.title)
    }

    /// As much of it as fits, or else its name.
    fn within(&self, Room { total: room, for_old }: Room) -> Option<String> {
        let age = if self.is_recent || !self.is_plan { "" } else { "; later words may have changed it" };
        let most = if self.is_recent { room } else { room.min(for_old) };
        // The start of a file that the successor can open is worth no more than its path.
        let least = if self.has_path && !self.is_plan {
            width(self.text)
        } else {
            LEAST_EXCERPT.min(width(self.text))
        };
        let mut text_room = if self.place == Placement::Inside { most.min(width(self.text)) } else { 0 };
        while text_room >= least.max(1) {
            let cut = if text_room < width(self.text) { " (only its start)" } else { "" };
            let quoted = quote(&format!("{}{age}{cut}:\n> ", self.title), &clip(self.text, text_room));
            match width(&quoted).saturating_sub(room) {
                0 => return Some(quoted),
                excess => text_room = text_room.saturating_sub(excess),
            }
        }
        Some(self.name()).filter(|name| width(name) <= room)
    }
}
