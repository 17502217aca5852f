//! Joins a session's own history with one that it has taken, turn by turn in order of time.
//!
//! The two may share turns, since work can leave a session and come back to it.

use super::words::{State, Utterance};
use super::{Ledger, is_own_brief};
use crate::record::Renumbering;
use std::collections::BTreeMap;

/// When each history was saved, which stands in for the time of rows that have none.
pub struct SavedAt {
    pub own_ms: u64,
    pub taken_ms: u64,
}

impl Ledger {
    /// The work goes on as `taken` left it. Returns the new numbers of this ledger's turns, and of `taken`'s.
    pub fn merge(&mut self, taken: Self, saved_at: &SavedAt) -> (Renumbering, Renumbering) {
        let mut own = std::mem::replace(self, taken);
        let shared = shared_turns(&own.words, &self.words);
        let (own_turns, taken_turns) = renumber(&own, self, &shared, saved_at);
        let open_request = taken_turns.apply(self.turns.open_request());
        let count = (1..=own.turns.count)
            .map(|turn| own_turns.apply(turn))
            .fold(taken_turns.apply(self.turns.count), u32::max);
        own.renumber(&own_turns);
        self.renumber(&taken_turns);

        self.merge_words(own.words);
        let mut told_until = BTreeMap::new();
        told_until.extend(self.story.items.iter().map(|item| (item.turn, item.at_ms)));
        let mut own_items = own.story.items;
        own_items.retain(|item| {
            item.turn == 0 || told_until.get(&item.turn).is_none_or(|until_ms| item.at_ms > *until_ms)
        });
        own_items.retain(|item| {
            item.turn > 0
                || !self.story.items.iter().any(|told| (told.at_ms, &told.body) == (item.at_ms, &item.body))
        });
        self.story.items.append(&mut own_items);
        tiny_sort::stable::sort_by_key(&mut self.story.items, |item| item.turn);

        if own.work.changed.iter().any(|path| !self.work.changed.contains(path)) {
            self.checks.outdate();
        }
        self.work.add_earlier(own.work);
        self.agenda.add_earlier(own.agenda);
        let taken_instructions = std::mem::replace(&mut self.instructions, own.instructions);
        taken_instructions.0.into_iter().for_each(|instruction| self.instructions.push(instruction));
        own.queue.prompts.retain(|own| self.queue.prompts.iter().all(|taken| taken.text != own.text));
        self.queue.prompts.append(&mut own.queue.prompts);
        self.inherited = self.inherited.take().or(own.inherited.filter(|text| !is_own_brief(text)));
        self.shed_words = self.shed_words.max(own.shed_words);
        self.losses.append(&mut own.losses);
        self.agent_messages = self.agent_messages.max(own.agent_messages);
        self.agent_messages_handed_off = self.agent_messages;

        // These describe the transcript that is being read, which is the session's own.
        own.load.last_active_ms = own.load.last_active_ms.max(self.load.last_active_ms);
        (self.load, self.intake, self.turns) = (own.load, own.intake, own.turns);
        self.turns.merged(count, open_request);
        (own_turns, taken_turns)
    }

    /// Drops what a rewind abandoned, since a merged history is one branch.
    fn renumber(&mut self, turns: &Renumbering) {
        let live = self.turns.live();
        let renumber = |turn: &mut u32| live.contains(std::mem::replace(turn, turns.apply(*turn)));
        self.words.retain_mut(|utterance| {
            utterance.first_turn =
                Some(utterance.recorded_turn()).filter(|turn| *turn != turns.apply(utterance.turn));
            renumber(&mut utterance.turn)
        });
        self.story.items.retain_mut(|item| renumber(&mut item.turn));
        self.checks.0.retain_mut(|check| renumber(&mut check.turn));
        self.instructions.0.retain_mut(|instruction| renumber(&mut instruction.turn));
        self.agenda.renumber(&renumber);
    }

    fn merge_words(&mut self, own: Vec<Utterance>) {
        let index = index(&self.words);
        for utterance in own {
            match original(&index, &self.words, &utterance) {
                Some(at) if utterance.state == State::Answered => self.words[at].state = State::Answered,
                Some(_) => {}
                None => self.words.push(utterance),
            }
        }
        tiny_sort::stable::sort_by_key(&mut self.words, |utterance| utterance.turn);
    }
}

/// Where each utterance stands, by the turn that it was recorded in and by its fingerprint.
type Index = BTreeMap<(u32, u64), Vec<usize>>;

fn index(words: &[Utterance]) -> Index {
    let mut index = Index::new();
    for (at, utterance) in words.iter().enumerate() {
        index.entry((utterance.recorded_turn(), utterance.fingerprint)).or_default().push(at);
    }
    index
}

/// The place in `words` of the very same utterance, and not of the same words typed at another time.
fn original(index: &Index, words: &[Utterance], utterance: &Utterance) -> Option<usize> {
    let alike = index.get(&(utterance.recorded_turn(), utterance.fingerprint))?;
    alike
        .iter()
        .copied()
        .find(|at| words[*at].at_ms.zip(utterance.at_ms).is_none_or(|(one, other)| one == other))
}

/// Each own turn that the taken history has too, with its number there.
fn shared_turns(own: &[Utterance], taken: &[Utterance]) -> BTreeMap<u32, u32> {
    let index = index(taken);
    let mut shared = BTreeMap::new();
    shared.extend(
        own.iter()
            .filter_map(|utterance| Some((utterance.turn, taken[original(&index, taken, utterance)?].turn))),
    );
    shared
}

/// When each turn with words began. The times never fall, even where a clock was put back.
fn beginnings(ledger: &Ledger, saved_at_ms: u64) -> Vec<(u64, u32)> {
    let mut times = BTreeMap::new();
    times.extend(ledger.words.iter().rev().map(|words| (words.turn, words.at_ms)));
    times.remove(&0);
    let mut later_ms = u64::MAX;
    let fallback_ms = ledger.load.last_active_ms.unwrap_or(saved_at_ms);
    let capped = times.into_iter().rev().map(|(turn, at_ms)| {
        later_ms = later_ms.min(at_ms.unwrap_or(fallback_ms));
        (later_ms, turn)
    });
    let mut beginnings: Vec<_> = capped.collect();
    beginnings.reverse();
    beginnings
}

/// The taken turns keep their numbers, unless own ones must go before them.
fn renumber(
    own: &Ledger,
    taken: &Ledger,
    shared: &BTreeMap<u32, u32>,
    saved_at: &SavedAt,
) -> (Renumbering, Renumbering) {
    let mut own_only = beginnings(own, saved_at.own_ms);
    own_only.retain(|(_, turn)| !shared.contains_key(turn));
    let mut own_only = own_only.into_iter().peekable();
    let (mut taken_turns, mut placed, mut last) = (Renumbering::default(), BTreeMap::new(), 0);
    for (at_ms, turn) in beginnings(taken, saved_at.taken_ms) {
        last = last.max(taken_turns.apply(turn - 1));
        // An own turn stays behind the shared ones that it followed, whatever the clock says.
        let follows_this =
            |own_turn: u32| shared.range(..own_turn).next_back().is_some_and(|(_, shared)| *shared >= turn);
        while let Some((_, own_turn)) =
            own_only.next_if(|(own_ms, own_turn)| *own_ms <= at_ms && !follows_this(*own_turn))
        {
            last += 1;
            placed.insert(own_turn, last);
        }
        last += 1;
        taken_turns.set(turn, last);
    }
    last = last.max(taken_turns.apply(taken.turns.count));
    placed.extend(own_only.zip(last + 1..).map(|((_, own_turn), number)| (own_turn, number)));
    placed.extend(shared.iter().map(|(own_turn, turn)| (*own_turn, taken_turns.apply(*turn))));

    // A turn whose words are all gone joins the one before it.
    let (mut own_turns, mut number) = (Renumbering::default(), 0);
    for turn in 1..=own.turns.count {
        number = placed.get(&turn).copied().unwrap_or(number);
        own_turns.set(turn, number);
    }
    (own_turns, taken_turns)
}
