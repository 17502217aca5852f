//! The way into a ledger. Each new event of a transcript is cleaned, given its turn, logged and folded in.

use super::calls::Unanswered;
use super::words::RequestState;
use super::{Ledger, Loss, Stance, is_own_brief, sender_label};
use crate::log::{Line, Writer};
use crate::text::{clean, fingerprint};
use crate::transcript::event::{Event, Manner, Parent, Sender, Verdict};
use serde::{Deserialize, Serialize};

/// Without a log, no more than this is needed of a call.
const NEEDED_BYTES: usize = 3_000;

/// Where the reading of the present transcript stands.
#[derive(Default, Clone, Serialize, Deserialize)]
pub struct Intake {
    /// The time of the row that is being read.
    pub now_ms: Option<u64>,
    /// The latest time of any row that has been read.
    pub latest_ms: Option<u64>,
    /// The transcript is being read once more, and has shown nothing new so far.
    is_rereading: bool,
    /// The rows belong to a turn that the ledger already holds.
    is_in_known_turn: bool,
    /// The latest row of the conversation was withheld.
    is_in_gap: bool,
    /// The host's next note may be the reply to one of Baton's commands.
    pub(super) follows_own_command: bool,
}

impl Intake {
    pub fn resuming(latest_ms: Option<u64>) -> Self {
        Self { latest_ms, ..Self::default() }
    }

    pub fn rereading(latest_ms: Option<u64>) -> Self {
        Self { latest_ms, is_rereading: true, is_in_known_turn: latest_ms.is_some(), ..Self::default() }
    }
}

pub fn time_of(events: &[Event]) -> Option<u64> {
    events.iter().find_map(|event| if let Event::Time(at_ms) = event { Some(*at_ms) } else { None })
}

impl Ledger {
    /// Takes the events of one row.
    pub fn add_row(&mut self, events: &mut Vec<Event>, mut log: Option<&mut Writer>) {
        let is_known = self.is_known_row(events);
        // A rewind may name a copy of a known row.
        let is_copy = |event: &Event| matches!(event, Event::Row { parent: Parent::CopyOf(_), .. });
        for event in events.drain(..).filter(|event| !is_known || is_copy(event)) {
            match event {
                Event::Row { id, parent } if !self.turns.enter_row(id, parent) => break,
                Event::Row { .. } => {}
                event => {
                    self.intake.is_in_gap &= !event.is_conversation();
                    self.add(event, log.as_deref_mut())
                }
            }
        }
        self.turns.leave_row();
    }

    /// As `add_row` with no log. As with one, a brief in the row is not kept: its sources say what of it still stands.
    pub fn add_row_as_if_logged(&mut self, events: &mut Vec<Event>) {
        let has_inherited = self.inherited.is_some();
        self.add_row(events, None);
        if !has_inherited {
            self.inherited.take_if(|text| is_own_brief(text));
        }
    }

    /// Takes a row whose text may not be kept. Its turn and its steps still count, so that they have one number in every log.
    pub fn withhold_row(&mut self, events: &mut Vec<Event>, log: &mut Writer) {
        let is_old = time_of(events).is_some_and(|at_ms| Some(at_ms) <= self.intake.latest_ms);
        if self.intake.is_rereading && is_old {
            return;
        }
        for event in events.drain(..) {
            self.steps.number(&event);
            match event {
                Event::Row { id, parent } if !self.turns.enter_row(id, parent) => break,
                Event::Time(_) | Event::Compacted | Event::Undone { .. } | Event::Unqueued(_) => {
                    self.add(event, Some(log))
                }
                Event::Typed { manner: Manner::Prompt, .. } => {
                    self.open_turn(Some(log));
                    self.note_gap(log);
                }
                _ if event.is_conversation() && !self.intake.is_in_gap => self.note_gap(log),
                _ => {}
            }
        }
        self.turns.leave_row();
    }

    fn note_gap(&mut self, log: &mut Writer) {
        self.intake.is_in_gap = true;
        self.accept(Event::Unrecorded, Some(log));
    }

    /// Takes one event, which may also be one that no transcript holds.
    pub fn add(&mut self, mut event: Event, mut log: Option<&mut Writer>) {
        // Nearly every row repeats these two, and what the ledger already holds needs no cleaning.
        if matches!(event, Event::Folder(_) | Event::Branch(_)) && !self.is_news(&event) {
            return;
        }
        self.load.observe(&mut event);
        self.withhold_secrets(&mut event);
        if log.is_none() {
            self.abridge(&mut event);
        }
        event.clean();
        for released in self.queue.pass(&event) {
            self.accept(Event::typed(released, Manner::MidTurn), log.as_deref_mut());
        }
        match event {
            Event::Time(at_ms) => {
                self.intake.now_ms = Some(at_ms);
                self.intake.latest_ms = self.intake.latest_ms.max(Some(at_ms));
            }
            Event::Usage(_) | Event::Tallied(_) | Event::Queued(_) | Event::Unqueued(_) => {}
            event => self.accept(event, log),
        }
    }

    fn accept(&mut self, mut event: Event, mut log: Option<&mut Writer>) {
        if matches!(event, Event::Said { .. } | Event::Called(_)) {
            self.turns.replied();
        }
        let step = self.steps.number(&event);
        if !self.is_news(&event) || (log.is_some() && self.may_repeat_other_text(&event)) {
            return;
        }
        self.drop_own_output(&mut event);
        match event {
            Event::Undone { prompts } => self.turns.undo(prompts),
            Event::Typed { manner: Manner::Prompt, .. } => self.open_turn(log.as_deref_mut()),
            Event::Typed { manner: Manner::MidTurn, .. } => self.turns.steered(),
            Event::Continued(_) => {
                let rewound_to = self.turns.open_continuation();
                self.log_rewind(rewound_to, log.as_deref_mut());
            }
            _ => {}
        }
        if let Some(log) = log {
            let text = event.text_mut().map(std::mem::take).unwrap_or_default();
            if !text.is_empty() || !matches!(event, Event::Context { .. }) {
                log.add(self.turns.current, step, self.intake.now_ms, &event, &text);
            }
            if let Some(place) = event.text_mut() {
                *place = text;
            }
        }
        self.apply(event, step);
    }

    fn open_turn(&mut self, log: Option<&mut Writer>) {
        let rewound_to = self.turns.open_turn();
        self.log_rewind(rewound_to, log);
    }

    fn log_rewind(&self, to_turn: Option<u32>, log: Option<&mut Writer>) {
        if let Some((to_turn, log)) = to_turn.zip(log) {
            log.add(self.turns.current, None, self.intake.now_ms, &Event::Rewound { to_turn }, "");
        }
    }

    /// A brief repeats other logs. A host's summary or title may repeat what was withheld, or a brief's title.
    fn may_repeat_other_text(&self, event: &Event) -> bool {
        let has_gaps = self.losses.contains(&Loss::Unrecorded);
        match event {
            Event::Summary { text } | Event::Abridgement { text } => has_gaps || is_own_brief(text),
            Event::Title(_) => has_gaps || self.continuations.first().is_some_and(|first| first.turn == 1),
            _ => false,
        }
    }

    /// Hosts repeat the folder in every row, and write a queued message both when it is queued and when it arrives.
    fn is_news(&mut self, event: &Event) -> bool {
        match event {
            Event::Folder(folder) => !self.work.is_in(folder),
            Event::Branch(branch) => self.work.branch.as_deref().unwrap_or_default() != branch,
            Event::Title(title) => self.title.as_ref() != Some(title),
            Event::PlanMode(is_on) => self.agenda.is_in_plan_mode != *is_on,
            Event::ToolRan => self.stance == Stance::Finished,
            Event::Instructed(instruction) => !self.instructions.holds(instruction, &self.turns.live()),
            Event::Reported { sender: Sender::Shell | Sender::Trigger(_), .. } => true,
            Event::Reported { text, sender } => !self.story.has_lately_reported(&sender_label(sender), text),
            Event::Said { text, .. } => !text.trim().is_empty() && !self.is_last_answer(text),
            Event::Typed { text, manner, .. } if self.is_echo(text, *manner) => {
                self.turns.join_current();
                if *manner == Manner::Prompt {
                    self.turns.prompt_repeated();
                }
                self.stance = Stance::Working;
                false
            }
            _ => true,
        }
    }

    /// The same prompt can arrive from the queue and from a row of its own.
    fn is_echo(&self, text: &str, manner: Manner) -> bool {
        let print = fingerprint(text);
        let this_turn = self.words.iter().rev().take_while(|earlier| earlier.turn == self.turns.current);
        // Words that come again after other words, and after the agent has acted, may take those others back.
        let acted_ms = self.story.items.last().and_then(|item| item.at_ms);
        let mut fresh = this_turn.enumerate().filter(|(age, earlier)| *age == 0 || earlier.at_ms >= acted_ms);
        fresh.any(|(_, earlier)| earlier.fingerprint == print && earlier.state == RequestState::Open)
            && (manner == Manner::MidTurn || (manner == Manner::Prompt && self.awaits_first_reply()))
    }

    /// Whether the row belongs to a turn that was read before, in this place or in another.
    fn is_known_row(&mut self, events: &[Event]) -> bool {
        let (mut at_ms, mut prompt) = (None, None);
        for event in events {
            match event {
                Event::Time(time) => at_ms = Some(*time),
                Event::Typed { text, manner: Manner::Prompt, .. } => prompt = Some(text),
                _ => {}
            }
        }
        let order = at_ms.zip(self.intake.latest_ms).map(|(at_ms, latest_ms)| at_ms.cmp(&latest_ms));
        let is_earlier = order.is_some_and(|order| order.is_lt());
        let mut is_known = self.intake.is_in_known_turn && order.is_none_or(|order| order.is_le());
        if let Some(prompt) = prompt {
            let is_rereading = self.intake.is_rereading && order.is_none_or(|order| order.is_le());
            let print = (is_rereading || is_earlier).then(|| fingerprint(clean(prompt).as_bytes()));
            let mut same = self.words.iter().filter(|words| Some(words.fingerprint) == print);
            let original = same.find(|words| is_rereading || words.at_ms == at_ms);
            is_known = original.is_some() || (is_rereading && is_earlier && self.shed_words > 0);
            self.intake.is_rereading &= is_known;
            // With no times to go by, the last turn is read twice rather than lose what it gained.
            let may_have_grown =
                order.is_none() && original.is_some_and(|words| words.turn == self.turns.current);
            self.intake.is_in_known_turn = is_known && !may_have_grown;
        } else {
            self.intake.is_in_known_turn = is_known;
        }
        is_known
    }

    /// Cuts off what only a log would hold, so that it need not be cleaned.
    fn abridge(&self, event: &mut Event) {
        match event {
            Event::Context { text } => text.clear(),
            Event::Called(call) if call.text.len() > NEEDED_BYTES && !call.text.contains("HANDOFF.md") => {
                let end = call.text[..call.text.floor_char_boundary(NEEDED_BYTES)].rfind(char::is_whitespace);
                call.text.truncate(end.unwrap_or(0));
            }
            Event::Returned(result)
                if result.verdict == Verdict::Succeeded
                    && self.unanswered_call(result.call).is_some_and(Unanswered::is_told_without_result) =>
            {
                result.text.clear()
            }
            _ => {}
        }
    }

    /// Folds in a line of a log, with the text of the lines that continue it.
    pub fn replay(&mut self, line: Line) {
        let Some(mut event) = line.event else { return };
        if let Some(place) = event.text_mut() {
            *place = line.text;
        }
        self.turns
            .replay(line.turn, if let Event::Rewound { to_turn } = event { Some(to_turn) } else { None });
        self.intake.now_ms = line.at;
        self.load.last_active_ms = line.at.or(self.load.last_active_ms);
        self.load.observe(&mut event);
        self.steps.last = self.steps.last.max(line.step.unwrap_or(0));
        self.apply(event, line.step);
    }
}
