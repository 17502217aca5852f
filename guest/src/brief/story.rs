//! The story as a brief tells it, at whatever length fits.

use super::page::{Page, quote};
use super::sections::Sections;
use crate::ledger::story::{Fitting, Item, ItemKind, Share, Shed};
use crate::text::terms::stems;
use crate::text::{fingerprint, head, width};
use crate::wit::{Message, Role};
use crate::wording;
use rustc_hash::FxHashSet;
use std::borrow::Cow;
use std::cell::RefCell;
use std::rc::Rc;

/// What an item's dash or speaker, and its share of the turns' lines, take.
const ITEM_OVERHEAD: usize = 8;
/// A shorter result, such as `ok`, takes no more room than its address would.
const REPEATED_RESULT_BYTES: usize = 40;
const MAX_UNANSWERED_SHOWN: usize = 8;
/// How much of a message is looked for among the recent steps.
const SOUGHT_CHARS: usize = 60;

pub struct Telling<'a> {
    sections: &'a Sections<'a>,
    items: Vec<Cow<'a, Item>>,
    fitting: Fitting,
    /// The lines that end it, whatever else fits.
    ending: Vec<MeasuredLine>,
    /// Each item as it was last told, with that share. A brief tries many rooms, and most items stay the same.
    told: RefCell<Vec<Option<(Share, MeasuredLine)>>>,
}

/// A step that a brief does not tell whole.
pub struct Omission {
    pub turn: u32,
    pub step: u32,
    /// The brief has its call or its sender, and perhaps some of its text.
    pub is_named: bool,
    /// Its call or its sender, if its text would be hard to get again.
    pub rare_source: Option<String>,
}

#[derive(Clone)]
struct MeasuredLine {
    text: Rc<str>,
    width: usize,
}

impl From<String> for MeasuredLine {
    fn from(text: String) -> Self {
        Self { width: width(&text), text: text.into() }
    }
}

/// With their line breaks.
fn width_of(lines: &[MeasuredLine]) -> usize {
    lines.iter().map(|line| line.width + 1).sum()
}

impl<'a> Telling<'a> {
    /// No room that it is told in may be above `most`.
    pub fn new(sections: &'a Sections<'a>, recent: &[Message], most: usize) -> Self {
        let ledger = sections.ledger;
        let mut items: Vec<&Item> =
            ledger.story.items.iter().filter(|item| sections.live.contains(item.turn)).collect();
        let repeated = count_repeated(&items, recent);
        items.truncate(items.len() - repeated);
        let mut items: Vec<Cow<Item>> =
            items.into_iter().map(|item| unless_assigned(item, &ledger.agenda.assignments)).collect();
        drop_outdated_results(&mut items, &ledger.work.changed);

        let unanswered = ledger.unanswered_calls().map(|label| format!("- {label} (no result yet)"));
        let ending = match recent.iter().any(|message| message.role == Role::Agent) {
            true => vec![wording::STORY_GOES_ON.to_owned().into()],
            false => unanswered.take(MAX_UNANSWERED_SHOWN).map(MeasuredLine::from).collect(),
        };
        let goal = stems(sections.goal.unwrap_or_default());
        let is_on_goal =
            |item: &Item| !goal.is_empty() && stems(&item.body).iter().any(|stem| goal.contains(stem));
        let told = RefCell::new(vec![None; items.len()]);
        let borrowed: Vec<&Item> = items.iter().map(Cow::as_ref).collect();
        let mut fitting = Fitting::new(&borrowed, ITEM_OVERHEAD, is_on_goal);
        fitting.avoid_repetition(&borrowed, most);
        Self { sections, told, fitting, items, ending }
    }

    /// The width of the section, if it were told in this room.
    pub fn width_within(&self, room: usize) -> usize {
        let (_, lines) = self.fit(room);
        match lines.is_empty() {
            // Only the ending may have to be clipped.
            true => width(&self.page(room, &lines)),
            false => Page::heading_width(wording::STORY) + width_of(&lines) + width_of(&self.ending),
        }
    }

    /// The section, and the steps that it does not tell whole, in order.
    pub fn with_omissions(&self, room: usize) -> (String, Vec<Omission>) {
        let (shares, lines) = self.fit(room);
        (self.page(room, &lines), self.omissions(shares))
    }

    fn page(&self, room: usize, lines: &[MeasuredLine]) -> String {
        let mut page = Page::new(wording::STORY, room);
        for line in lines.iter().chain(&self.ending) {
            page.clipped_line(&line.text);
        }
        page.finish()
    }

    fn omissions(&self, shares: Vec<Option<Share>>) -> Vec<Omission> {
        let mut omissions = Vec::new();
        for (item, share) in self.items.iter().zip(shares) {
            if let Some(step) = item.step
                && share.as_ref().is_none_or(|share| is_shortened(item, share))
            {
                let is_rare =
                    matches!(item.kind, ItemKind::Record | ItemKind::Report) && !item.body.is_empty();
                let rare_source = is_rare.then(|| item.label.clone());
                omissions.push(Omission { turn: item.turn, step, is_named: share.is_some(), rare_source });
            }
        }
        let Sections { ledger, live, .. } = self.sections;
        let held: FxHashSet<(u32, Option<u32>)> =
            ledger.story.items.iter().map(|item| (item.turn, item.step)).collect();
        for &Shed { turn, first, last } in ledger.story.shed.iter().filter(|shed| live.contains(shed.turn)) {
            let steps = (first..=last).filter(|step| !held.contains(&(turn, Some(*step))));
            omissions.extend(steps.map(|step| Omission { turn, step, is_named: false, rare_source: None }));
        }
        omissions.sort_by_key(|omission| (omission.turn, omission.step));
        omissions
    }

    /// How much of each item fits the room, and the lines that tell it.
    fn fit(&self, room: usize) -> (Vec<Option<Share>>, Vec<MeasuredLine>) {
        let for_items = (Page::new(wording::STORY, room).room() + 1).saturating_sub(width_of(&self.ending));
        // Quoting and the turns' lines make the true width differ from the fitting's, so it is measured.
        let mut aim = for_items;
        loop {
            let shares = self.fitting.within(aim);
            let lines = self.lines(&shares);
            match width_of(&lines).saturating_sub(for_items) {
                0 => return (shares, lines),
                excess => aim = aim.saturating_sub(excess.max(20)),
            }
        }
    }

    fn lines(&self, shares: &[Option<Share>]) -> Vec<MeasuredLine> {
        let (mut lines, mut turn, mut gap) = (Vec::new(), None, LeftOut::default());
        let (mut last_step, mut has_shed) = (0, false);
        let mut told = self.told.borrow_mut();
        for (index, (item, share)) in self.items.iter().zip(shares).enumerate() {
            gap.is_open |= item.follows_gap || share.is_none();
            has_shed |= item.follows_gap;
            if let Some(step) = item.step {
                // The steps that the ledger has shed lie between those that it holds.
                if std::mem::take(&mut has_shed) && last_step + 1 < step {
                    gap.add_steps(last_step + 1, step - 1);
                }
                if share.is_none() {
                    gap.add_steps(step, step);
                }
                last_step = step;
            }
            let Some(share) = share else { continue };
            lines.extend(std::mem::take(&mut gap).mark().map(MeasuredLine::from));
            if turn.replace(item.turn) != Some(item.turn) && item.turn > 0 {
                lines.push(format!("Turn {}", item.turn).into());
            }
            told[index].take_if(|(told_share, _)| told_share != share);
            let (_, line) = told[index].get_or_insert_with(|| {
                (share.clone(), tell(item, share, &self.fitting.body(index, item, share)).into())
            });
            lines.push(line.clone());
        }
        if !lines.is_empty() {
            lines.extend(gap.mark().map(MeasuredLine::from));
        }
        lines
    }
}

/// What is left out between two lines of a story.
#[derive(Default)]
struct LeftOut {
    is_open: bool,
    /// The lowest and the highest step in it.
    steps: Option<(u32, u32)>,
}

impl LeftOut {
    fn add_steps(&mut self, first: u32, last: u32) {
        let (lowest, highest) = self.steps.unwrap_or((first, last));
        self.steps = Some((lowest.min(first), highest.max(last)));
    }

    fn mark(self) -> Option<String> {
        match self.steps {
            Some((first, last)) if first == last => Some(format!("… #{first}")),
            Some((first, last)) => Some(format!("… #{first}-{last}")),
            None => self.is_open.then(|| "…".into()),
        }
    }
}

/// Leaves out a result that a later call returned again, and a document that has been edited.
fn drop_outdated_results(items: &mut [Cow<Item>], changed_files: &[String]) {
    let mut later_results = FxHashSet::default();
    for item in items.iter_mut().rev().filter(|item| item.kind.is_call()) {
        let is_repeated =
            item.body.len() >= REPEATED_RESULT_BYTES && !later_results.insert(fingerprint(&item.body));
        if is_repeated || item.path.as_ref().is_some_and(|path| changed_files.contains(path)) {
            *item = Cow::Owned(item.without_body());
        }
    }
}

/// The open work quotes an assignment, so the story only says when it came, in a line as it does for a call.
fn unless_assigned<'a>(item: &'a Item, assignments: &[(String, String)]) -> Cow<'a, Item> {
    if !assignments.iter().any(|(sender, text)| *sender == item.label && *text == item.body) {
        return Cow::Borrowed(item);
    }
    let label = format!("Message from {}: see Open work", item.label);
    Cow::Owned(Item { kind: ItemKind::Call, label, body: String::new(), ..item.clone() })
}

fn is_shortened(item: &Item, share: &Share) -> bool {
    item.is_shortened || !share.has_whole_body() || label(item, share).contains('…')
}

fn label<'a>(item: &'a Item, share: &Share) -> Cow<'a, str> {
    if share.has_whole_label { item.label.as_str().into() } else { item.short_label() }
}

fn tell(item: &Item, share: &Share, body: &str) -> String {
    let address = item.step.filter(|_| is_shortened(item, share));
    let (address, label) = (address.map_or(String::new(), |step| format!("#{step} ")), label(item, share));
    match item.kind {
        ItemKind::Answer => quote("You answered: ", body),
        ItemKind::Remark => quote("You: ", body),
        ItemKind::Report if body.is_empty() => format!("Report {address}from {label}"),
        ItemKind::Report => quote(&format!("Report {address}from {label}:\n> "), body),
        _ if body.is_empty() => format!("- {address}{label}"),
        _ => quote(&format!("- {address}{label}\n> "), body),
    }
}

/// How many items at the story's end the successor gets as recent steps. In doubt, an item is told.
fn count_repeated(items: &[&Item], recent: &[Message]) -> usize {
    let holds = |text: &str| recent.iter().any(|message| message.text.contains(text));
    let mut calls: usize = recent.iter().map(|message| message.calls as usize).sum();
    let mut replies = recent.iter().filter(|message| message.role == Role::Agent).count();
    let take_one = |left: &mut usize| left.checked_sub(1).map(|rest| *left = rest).is_some();
    let is_repeated = |item: &&&Item| match item.kind {
        ItemKind::Answer | ItemKind::Remark => {
            take_one(&mut replies) && holds(head(&item.body, SOUGHT_CHARS))
        }
        ItemKind::Report => !item.body.is_empty() && holds(head(&item.body, SOUGHT_CHARS)),
        _ => {
            let words = item.subject().split(|c: char| !c.is_ascii_alphanumeric()).skip(1);
            take_one(&mut calls) && holds(words.max_by_key(|word| word.len()).unwrap_or_default())
        }
    };
    items.iter().rev().take_while(is_repeated).count()
}
