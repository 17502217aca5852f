//! The story as a brief tells it, at whatever length fits.

use super::page::{Page, quote};
use super::sections::Sections;
use crate::ledger::story::{Fitting, Item, Kind};
use crate::text::terms::stems;
use crate::text::{head, width};
use crate::wit::{Message, Role};
use crate::wording;
use std::borrow::Cow;
use std::cell::RefCell;
use std::rc::Rc;

/// What an item's dash or speaker, and its share of the turns' lines, take.
const ITEM_OVERHEAD: usize = 8;
const MAX_UNANSWERED_SHOWN: usize = 8;
/// How much of a message is looked for among the recent steps.
const SOUGHT_CHARS: usize = 60;

pub struct Telling<'a> {
    items: Vec<Cow<'a, Item>>,
    fitting: Fitting,
    /// The lines that end it, whatever else fits.
    ending: Vec<Line>,
    /// Each item as it was last told, with that length. A brief tries many rooms, and most items stay the same.
    told: RefCell<Vec<Option<(usize, Line)>>>,
}

#[derive(Clone)]
struct Line {
    text: Rc<str>,
    width: usize,
}

impl From<String> for Line {
    fn from(text: String) -> Self {
        Self { width: width(&text), text: text.into() }
    }
}

impl<'a> Telling<'a> {
    pub fn new(sections: &Sections<'a>, recent: &[Message]) -> Self {
        let ledger = sections.ledger;
        let mut items: Vec<&Item> =
            ledger.story.items.iter().filter(|item| sections.live.contains(item.turn)).collect();
        let repeated = count_repeated(&items, recent);
        items.truncate(items.len() - repeated);
        let items: Vec<Cow<Item>> =
            items.into_iter().map(|item| unless_assigned(item, &ledger.agenda.assignments)).collect();

        let unanswered = ledger.unanswered_calls().map(|label| format!("- {label} (no result yet)"));
        let ending = match recent.iter().any(|message| message.role == Role::Agent) {
            true => vec![wording::STORY_GOES_ON.to_owned().into()],
            false => unanswered.take(MAX_UNANSWERED_SHOWN).map(Line::from).collect(),
        };
        let goal = stems(sections.goal.unwrap_or_default());
        let is_on_goal =
            |item: &Item| !goal.is_empty() && stems(&item.body).iter().any(|stem| goal.contains(stem));
        let told = RefCell::new(vec![None; items.len()]);
        let fitting =
            Fitting::new(&items.iter().map(Cow::as_ref).collect::<Vec<_>>(), ITEM_OVERHEAD, is_on_goal);
        Self { told, fitting, items, ending }
    }

    pub fn within(&self, room: usize) -> String {
        let mut page = Page::new(wording::STORY, room);
        let width_of = |lines: &[Line]| lines.iter().map(|line| line.width + 1).sum::<usize>();
        let for_items = (page.room() + 1).saturating_sub(width_of(&self.ending));
        // Quoting and the turns' lines make the true width differ from the fitting's, so it is measured.
        let (mut aim, mut lines) = (for_items, self.lines(for_items));
        while width_of(&lines) > for_items {
            aim = aim.saturating_sub((width_of(&lines) - for_items).max(20));
            lines = self.lines(aim);
        }
        lines.iter().chain(&self.ending).for_each(|line| _ = page.clipped_line(&line.text));
        page.finish()
    }

    fn lines(&self, room: usize) -> Vec<Line> {
        let (mut lines, mut turn, mut follows_gap) = (Vec::new(), None, false);
        let mut told = self.told.borrow_mut();
        for ((item, length), told) in self.items.iter().zip(self.fitting.within(room)).zip(told.iter_mut()) {
            follows_gap |= item.follows_gap || length.is_none();
            let Some(length) = length else { continue };
            let gap = std::mem::take(&mut follows_gap).then_some("…");
            let heading = (turn.replace(item.turn) != Some(item.turn) && item.turn > 0)
                .then(|| format!("Turn {}", item.turn));
            lines.extend(
                heading
                    .into_iter()
                    .chain(gap.map(Into::into))
                    .reduce(|heading, gap| heading + " " + &gap)
                    .map(Line::from),
            );
            told.take_if(|(told_length, _)| *told_length != length);
            lines.push(told.get_or_insert_with(|| (length, tell(item, length).into())).1.clone());
        }
        lines.extend((follows_gap && !lines.is_empty()).then(|| "…".to_owned().into()));
        lines
    }
}

/// The open work quotes an assignment, so the story only says when it came, in a line as it does for a call.
fn unless_assigned<'a>(item: &'a Item, assignments: &[(String, String)]) -> Cow<'a, Item> {
    if !assignments.iter().any(|(sender, text)| *sender == item.label && *text == item.body) {
        return Cow::Borrowed(item);
    }
    let label = format!("Message from {}: see Open work", item.label);
    Cow::Owned(Item { kind: Kind::Call, label, body: String::new(), ..*item })
}

fn tell(item: &Item, length: usize) -> String {
    let body = item.body_within(length);
    match item.kind {
        Kind::Answer => quote("You answered: ", &body),
        Kind::Remark => quote("You: ", &body),
        Kind::Report => quote(&format!("Report from {}:\n> ", item.label), &body),
        Kind::Call | Kind::FailedCall if body.is_empty() => format!("- {}", item.label),
        Kind::Call | Kind::FailedCall => quote(&format!("- {}\n> ", item.label), &body),
    }
}

/// How many items at the story's end the successor gets as recent steps. In doubt, an item is told.
fn count_repeated(items: &[&Item], recent: &[Message]) -> usize {
    let holds = |text: &str| recent.iter().any(|message| message.text.contains(text));
    let mut calls: usize = recent.iter().map(|message| message.calls as usize).sum();
    let mut replies = recent.iter().filter(|message| message.role == Role::Agent).count();
    let take_one = |left: &mut usize| left.checked_sub(1).map(|rest| *left = rest).is_some();
    let is_repeated = |item: &&&Item| match item.kind {
        Kind::Answer | Kind::Remark => take_one(&mut replies) && holds(head(&item.body, SOUGHT_CHARS)),
        Kind::Report => !item.body.is_empty() && holds(head(&item.body, SOUGHT_CHARS)),
        Kind::Call | Kind::FailedCall => {
            let words = item.subject().split(|c: char| !c.is_ascii_alphanumeric()).skip(1);
            take_one(&mut calls) && holds(words.max_by_key(|word| word.len()).unwrap_or_default())
        }
    };
    items.iter().rev().take_while(is_repeated).count()
}
