//! Joins a session's ledger with those of the sessions that it continues, turn by turn.

use super::agenda::Agenda;
use super::story::{Item, ItemKind};
use super::turns::Turns;
use super::words::RequestState;
use super::{JOBS_SENDER, Ledger, Stance};
use std::collections::BTreeMap;

/// One session's ledger, with the number that each of its turns has in the whole history.
pub struct SessionLedger<'a> {
    /// The session's name.
    pub name: &'a str,
    pub ledger: Ledger,
    pub number: &'a dyn Fn(u32) -> u32,
}

impl Ledger {
    /// The session that goes on stands last. The whole history has `count` turns.
    pub fn merge(parts: Vec<SessionLedger>, count: u32) -> Self {
        let number_of = |(session, turn): &(String, u32)| {
            parts.iter().find(|part| part.name == session).map(|part| (part.number)(*turn))
        };
        let continuations = parts.iter().flat_map(|part| &part.ledger.continuations);
        let answered: Vec<u32> = continuations
            .filter(|continuation| continuation.is_concluded)
            .filter_map(|continuation| number_of(continuation.request.as_ref()?))
            .collect();
        let Some(main) = parts.last() else { return Self::default() };
        let current = (main.number)(main.ledger.turns.current);
        let resumed = main.ledger.resumed_request().map(number_of);
        let has_lost_request = resumed == Some(None) && !main.ledger.has_agent_replied();

        let mut ledgers: Vec<Self> = parts.into_iter().map(Self::renumbered).collect();
        let earlier = ledgers.len() - 1;
        ledgers[..earlier].sort_by_key(|ledger| ledger.turns.count);
        let inherited = ledgers[..earlier].last().map(|ledger| ledger.turns.count);
        let turns = Turns::merged(count, resumed.flatten().unwrap_or(current), inherited);
        let mut merged = Self::fold(ledgers, turns);

        for words in merged.words.iter_mut().filter(|words| answered.contains(&words.turn)) {
            words.state = RequestState::Answered;
        }
        if has_lost_request {
            merged.stance = Stance::Finished;
        }
        merged
    }

    /// The other session's request that the agent works on, until the next prompt.
    pub fn resumed_request(&self) -> Option<&(String, u32)> {
        self.continuations.last().filter(|last| last.turn == self.turns.current)?.request.as_ref()
    }

    /// Drops what a rewind abandoned, since a merged history is one branch.
    fn renumbered(SessionLedger { mut ledger, number, .. }: SessionLedger) -> Self {
        ledger.settle();
        let live = ledger.turns.live();
        let renumber = |turn: &mut u32| {
            let is_live = live.contains(*turn);
            *turn = number(*turn);
            is_live
        };
        ledger.rewound_words +=
            ledger.words.iter().filter(|utterance| !live.contains(utterance.turn)).count();
        ledger.words.retain_mut(|utterance| {
            utterance.first_turn = Some(utterance.turn);
            renumber(&mut utterance.turn)
        });
        for prompt in &mut ledger.queue.prompts {
            prompt.utterance.first_turn = Some(prompt.utterance.turn);
            renumber(&mut prompt.utterance.turn);
        }
        ledger.story.items.retain_mut(|item| renumber(&mut item.turn));
        ledger.story.shed.retain_mut(|shed| renumber(&mut shed.turn));
        ledger.names.ranked.retain_mut(|name| renumber(&mut name.turn));
        ledger.checks.0.retain_mut(|check| renumber(&mut check.turn));
        ledger.instructions.0.retain_mut(|instruction| renumber(&mut instruction.turn));
        ledger.agenda.renumber(&renumber);
        ledger.work.last_edit_turn = ledger.work.last_edit_turn.map(number);
        ledger.turns.count = number(ledger.turns.count);
        ledger
    }

    /// `ledgers` is not empty, and has the session that was active last at its end.
    fn fold(mut ledgers: Vec<Self>, turns: Turns) -> Self {
        outdate_checks(&mut ledgers);
        let agendas = ledgers.iter_mut().map(|ledger| std::mem::take(&mut ledger.agenda)).collect();
        let mut agenda = Agenda::merge(agendas, &turns.live());
        let story = merge_stories(&mut ledgers);
        for report in story.iter().filter(|item| item.kind == ItemKind::Report && item.label == JOBS_SENDER) {
            agenda.end_jobs_named_in(&report.body);
        }

        let (mut words, mut checks, mut instructions, mut queued) = (vec![], vec![], vec![], vec![]);
        for ledger in &mut ledgers {
            words.append(&mut ledger.words);
            checks.append(&mut ledger.checks.0);
            instructions.append(&mut ledger.instructions.0);
            queued.append(&mut ledger.queue.prompts);
        }
        let mut merged = ledgers.pop().unwrap_or_default();
        while let Some(earlier) = ledgers.pop() {
            merged.add_earlier(earlier);
        }
        let mut texts = std::collections::BTreeSet::new();
        queued.reverse();
        queued.retain(|prompt| texts.insert(prompt.text.clone()));
        queued.reverse();
        // A prompt that still waited when its session ended counts as said, once another has followed it.
        let passed_over = queued.extract_if(.., |prompt| prompt.utterance.turn < turns.count);
        words.extend(
            passed_over.map(|prompt| super::Utterance { state: RequestState::Open, ..prompt.utterance }),
        );
        words.sort_by_key(|utterance| utterance.turn);
        checks.sort_by_key(|check| check.turn);
        checks.into_iter().for_each(|check| merged.checks.add(check));
        instructions.sort_by_key(|instruction| instruction.turn);
        instructions.into_iter().for_each(|instruction| merged.instructions.push(instruction));
        (merged.words, merged.story.items, merged.queue.prompts) = (words, story, queued);
        Self { agenda, turns, ..merged }
    }

    /// Adds what has no turns to go by.
    fn add_earlier(&mut self, mut earlier: Self) {
        self.names.add_earlier(earlier.names, self.agent_messages);
        self.work.add_earlier(earlier.work);
        self.title = self.title.take().or(earlier.title);
        self.inherited = earlier.inherited.or(self.inherited.take());
        self.story.shed.append(&mut earlier.story.shed);
        self.steps.last = self.steps.last.max(earlier.steps.last);
        self.shed_words = self.shed_words.saturating_add(earlier.shed_words);
        self.rewound_words = self.rewound_words.saturating_add(earlier.rewound_words);
        self.losses.append(&mut earlier.losses);
        self.agent_messages = self.agent_messages.saturating_add(earlier.agent_messages);
        self.agent_messages_handed_off += earlier.agent_messages;
        self.load.last_active_ms = self.load.last_active_ms.max(earlier.load.last_active_ms);
        if self.unanswered.is_empty() && self.resumed_request().is_some() && !self.has_agent_replied() {
            self.unanswered = earlier.unanswered;
        }
    }
}

/// A check no longer tells of the files once another session has edited them.
fn outdate_checks(ledgers: &mut [Ledger]) {
    let edits: Vec<Option<(u32, usize)>> =
        ledgers.iter().enumerate().map(|(at, ledger)| Some((ledger.work.last_edit_turn?, at))).collect();
    for (at, ledger) in ledgers.iter_mut().enumerate() {
        for check in &mut ledger.checks.0 {
            let is_later = |edit: &(u32, usize)| edit.1 != at && *edit > (check.turn, at);
            check.edited_since |= edits.iter().flatten().any(is_later);
        }
    }
}

/// A fork holds copies of its parent's rows, and each is told once.
fn merge_stories(ledgers: &mut [Ledger]) -> Vec<Item> {
    let (mut items, mut tellers) = (Vec::new(), BTreeMap::new());
    for (teller, ledger) in ledgers.iter_mut().enumerate() {
        // The clock may have been put back, and one session's items keep their order all the same.
        let mut latest_ms = None;
        for item in std::mem::take(&mut ledger.story.items) {
            let identity = (item.at_ms, crate::text::fingerprint([&*item.label, &item.body].concat()));
            latest_ms = latest_ms.max(item.at_ms);
            let is_precise = item.at_ms.is_some_and(|at_ms| at_ms % 1_000 != 0);
            if !is_precise || *tellers.entry(identity).or_insert(teller) == teller {
                items.push((latest_ms, item));
            }
        }
    }
    items.sort_by_key(|(at_ms, item)| (item.turn, *at_ms));
    items.into_iter().map(|(_, item)| item).collect()
}
