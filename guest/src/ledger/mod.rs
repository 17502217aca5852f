//! Everything that a brief could say, folded from a transcript's events.
//!
//! A ledger is bounded and holds only redacted text. It is saved with each handoff, and the next
//! one goes on from it, so a chain never summarises a summary.

pub mod agenda;
mod calls;
mod cues;
pub mod load;
pub mod names;
pub mod selection;
mod shell;
mod speech;
pub mod turns;
pub mod words;
pub mod work;

use crate::record::{Record, Speaker};
use crate::redact::redact;
use crate::text::{clip, one_line};
use crate::transcript::event::Event;
use agenda::{Agenda, PlanState};
use serde::{Deserialize, Serialize};
pub use speech::Remark;
use words::Utterance;

const MAX_INHERITED_CHARS: usize = 30_000;

#[derive(Default, Serialize, Deserialize)]
pub struct Ledger {
    pub title: Option<String>,
    pub turns: turns::Turns,
    pub words: Vec<Utterance>,
    /// Utterances that were dropped whole to keep `words` bounded.
    pub shed_words: usize,
    pub remarks: Vec<Remark>,
    pub agenda: Agenda,
    pub work: work::Work,
    pub names: names::Names,
    pub load: load::Load,
    pub stance: Stance,
    /// The summary or brief that the transcript opens with, when nothing before it is known.
    pub inherited: Option<String>,
    /// The latest text that the agent may have meant as its handoff note.
    pub note: Option<String>,
    /// The counts of the user's and its own messages that the agent last reported.
    pub receipt: Option<(u32, u32)>,
    pub agent_messages: u32,
    /// The value of `agent_messages` at the last handoff.
    agent_messages_handed_off: u32,
    unanswered: Vec<calls::Unanswered>,
    /// The fingerprints of the prompts in the host's queue, the oldest first.
    queue: Vec<Option<u64>>,
    /// The width of what was added to `words` since it was last bounded.
    #[serde(skip)]
    unbounded_width: usize,
    /// Takes every message, if the ledger is being made for a handoff.
    #[serde(skip)]
    pub record: Option<Record>,
}

/// What the agent was doing when the transcript ended.
#[derive(Default, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stance {
    #[default]
    Finished,
    Working,
    /// It put a question or a plan to the user.
    Asked,
    /// The user stopped it, or refused a call without a word.
    Stopped,
}

impl Ledger {
    pub fn is_empty(&self) -> bool {
        self.turns.count == 0 && self.agent_messages == 0 && self.words.is_empty() && self.inherited.is_none()
    }

    /// Takes the events of one line of a transcript.
    pub fn add_row(&mut self, events: impl IntoIterator<Item = Event>) {
        for event in events {
            match event {
                Event::Row { id, parent } if !self.turns.enter_row(id, parent) => break,
                event => self.add(event),
            }
        }
        self.turns.leave_row();
    }

    /// Drops what belonged to the context that is being given up.
    pub fn handed_off(&mut self) {
        (self.note, self.receipt) = (None, None);
        self.agent_messages_handed_off = self.agent_messages;
    }

    /// Since the last handoff.
    pub fn has_agent_replied(&self) -> bool {
        self.agent_messages > self.agent_messages_handed_off
    }

    /// Drops the user's lines that have these fingerprints.
    pub fn forget(&mut self, lines: &[u64]) {
        for utterance in self.words.iter_mut().filter(|_| !lines.is_empty()) {
            let turn = utterance.turn;
            utterance.retain(|_, piece| !lines.contains(&piece.fingerprint(turn)));
        }
    }

    /// Ranks and bounds what was added, so that the ledger can be rendered or saved.
    pub fn settle(&mut self) {
        self.names.rank();
        self.turns.trim();
        self.bound_words();
    }

    fn add(&mut self, event: Event) {
        let turn = self.turns.current;
        let label = |text: String| Some(one_line(&redact(&text), 400)).filter(|label| !label.is_empty());
        match event {
            Event::Row { .. } => {}
            Event::Time(at_ms) => self.load.active_at(at_ms),
            Event::Folder(folder) if self.work.folder.is_none() => self.work.folder = label(folder),
            Event::Folder(_) => {}
            Event::Branch(branch) if self.work.branch.as_ref() != Some(&branch) => {
                self.work.branch = label(branch)
            }
            Event::Branch(_) => {}
            Event::Title(title) => self.title = label(title),
            Event::Typed { text, manner } => self.typed(&text, manner, None),
            Event::Queued(text) => self.queued(text),
            Event::Unqueued(departure) => self.unqueued(departure),
            Event::Said { text, goes_on } => self.said(text, goes_on),
            Event::Called(call) => self.called(call),
            Event::Returned(result) => self.returned(result),
            Event::ToolRan if self.stance == Stance::Finished => self.set_concluded(false),
            Event::ToolRan => {}
            Event::Todos(todos) => self.agenda.change_todos(turn, &self.turns.live(), |list| *list = todos),
            Event::PlanAdopted(text) => {
                self.agenda.set_plan(turn, &text, PlanState::Approved);
                self.note_down(Speaker::Host, &text);
                self.names.mention(text, names::Source::Agent);
            }
            Event::JobEnded { id } => self.agenda.end_job(&id),
            Event::JobsReported(text) => {
                self.agenda.jobs.retain(|job| {
                    !text
                        .split(|c: char| !c.is_alphanumeric() && !"_-".contains(c))
                        .any(|word| word == job.id)
                });
                self.note_down(Speaker::Host, &text);
            }
            Event::PullRequest(address) => self.work.opened_pull_request(&address),
            Event::Usage(tokens) => self.load.counted(tokens),
            Event::Context(text) => self.note_down(Speaker::Host, &text),
            Event::Summary(text) => self.summarised(text, self.is_empty()),
            Event::Abridgement(text) => {
                let is_early = self.turns.count <= 2 && self.agent_messages <= 3 && self.inherited.is_none();
                self.summarised(text, is_early);
            }
            Event::Compacted => {
                self.unanswered.clear();
                self.turns.compacted();
                self.load.compacted();
            }
            Event::Interrupted => self.stance = Stance::Stopped,
        }
    }

    fn summarised(&mut self, text: String, is_only_source: bool) {
        let is_own = text.starts_with(crate::wording::BRIEF_OPEN);
        if is_only_source && !text.is_empty() {
            self.inherited = Some(clip(&redact(&text), MAX_INHERITED_CHARS).into());
            self.names.mention(text.clone(), names::Source::Agent);
        }
        if is_own {
            self.load.handed_off();
        }
        self.note_down(if is_own { Speaker::Baton } else { Speaker::Summary }, &text);
    }

    /// Counts a message towards the load, and puts it in the record.
    fn note_down(&mut self, speaker: Speaker, text: &str) {
        self.load.add_message(text);
        if let Some(record) = &mut self.record {
            record.add(self.turns.current, speaker, text);
        }
    }
}

fn keep_last<T>(list: &mut Vec<T>, limit: usize) {
    list.drain(..list.len().saturating_sub(limit));
}
