//! Everything that a brief could say, folded from a transcript's events.
//!
//! A ledger is bounded and holds only clean text. It is a cache of the record: each handoff saves it, and the
//! next one goes on from it, so a chain never summarises a summary.

pub mod agenda;
mod calls;
pub mod checks;
mod cues;
pub mod instructions;
pub mod intake;
pub mod load;
pub mod merge;
pub mod names;
mod question;
pub mod queue;
pub mod selection;
mod shell;
mod speech;
pub mod stored;
pub mod story;
pub mod turns;
pub mod words;
pub mod work;

use crate::text::{clip, one_line};
use crate::transcript::event::{Event, Sender};
use crate::wording::{BRIEF_CLOSE, BRIEF_OPEN};
use agenda::Agenda;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use story::{CALL_MARK, Item, Kind};
use words::Utterance;

const MAX_INHERITED_CHARS: usize = 30_000;

#[derive(Default)]
pub struct Ledger {
    pub title: Option<String>,
    pub turns: turns::Turns,
    pub words: Vec<Utterance>,
    /// How many utterances were dropped whole to keep `words` bounded.
    pub shed_words: usize,
    pub story: story::Story,
    pub agenda: Agenda,
    pub instructions: instructions::Instructions,
    pub work: work::Work,
    pub checks: checks::Checks,
    pub names: names::Names,
    pub load: load::Load,
    pub stance: Stance,
    /// The summary or brief that the transcript opens with, when nothing before it is known.
    pub inherited: Option<String>,
    /// The latest text that the agent may have meant as its handoff note.
    pub note: Option<String>,
    /// The counts of the user's and its own messages that the agent last reported.
    pub receipt: Option<(u32, u32)>,
    pub losses: BTreeSet<Loss>,
    pub agent_messages: u32,
    /// The value of `agent_messages` at the last handoff.
    agent_messages_handed_off: u32,
    unanswered: Vec<calls::Unanswered>,
    pub queue: queue::Queue,
    /// The width of what was added to `words` since it was last bounded.
    unbounded_width: usize,
    pub intake: intake::Intake,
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

/// Why a ledger may lack something. Every later brief says so.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Loss {
    /// A transcript was deleted or rewritten, perhaps with rows that had not been read.
    Transcript,
    /// A ledger was damaged, and so was part of the record that it was rebuilt from.
    Record,
    /// A ledger was rebuilt from a record of the first release, which holds only text.
    State,
}

impl Ledger {
    pub fn is_empty(&self) -> bool {
        self.turns.count == 0 && self.agent_messages == 0 && !self.has_request()
    }

    /// Whether anything says what the work is.
    pub fn has_request(&self) -> bool {
        !self.words.is_empty() || self.inherited.is_some() || !self.agenda.assignments.is_empty()
    }

    /// Drops what belonged to the context that is being given up.
    pub fn handed_off(&mut self) {
        (self.note, self.receipt) = (None, None);
        self.agent_messages_handed_off = self.agent_messages;
    }

    /// Whether the agent has said or called anything since the last handoff.
    pub fn has_agent_replied(&self) -> bool {
        self.agent_messages > self.agent_messages_handed_off
    }

    /// Drops the user's lines that have these fingerprints.
    pub fn forget(&mut self, lines: &[u64]) {
        for utterance in self.words.iter_mut().filter(|_| !lines.is_empty()) {
            let turn = utterance.recorded_turn();
            utterance.retain(|_, piece| !lines.contains(&piece.fingerprint(turn)));
        }
    }

    /// Ranks and bounds what was added, so that the ledger can be rendered or saved.
    pub fn settle(&mut self) {
        self.names.rank();
        self.turns.trim();
        self.story.bound();
        self.bound_words();
    }

    /// Folds in an event that is clean and belongs to the current turn, whether from a transcript or the record.
    fn apply(&mut self, event: Event) {
        let turn = self.turns.current;
        match event {
            Event::Folder(folder) => self.work.entered(one_line(&folder, 400)),
            Event::Branch(branch) => {
                self.work.branch = Some(one_line(&branch, 400)).filter(|name| !name.is_empty())
            }
            Event::Title(title) => self.title = Some(one_line(&title, 400)).filter(|title| !title.is_empty()),
            Event::Typed { text, manner, question } => self.typed(&text, manner, question),
            Event::Said { text, goes_on } => self.said(text, goes_on),
            Event::Called(call) => self.called(call),
            Event::Returned(result) => self.returned(result),
            Event::ToolRan => self.set_concluded(false),
            Event::Edited(paths) => paths.iter().for_each(|path| self.edited(self.work.relative(path))),
            Event::Todos(todos) => self.agenda.change_todos(turn, &self.turns.live(), |list| *list = todos),
            Event::PlanApproved { text, path } => {
                self.agenda.approve_plan(turn, &text, path);
                self.names.mention(text);
            }
            Event::PlanMode(is_on) => self.agenda.is_in_plan_mode = is_on,
            Event::Instructed(instruction) => self.instructions.add(turn, instruction),
            Event::ToolsLoaded(tools) => self.work.loaded_tools(tools),
            Event::Reported { text, sender } => self.reported(text, &sender),
            Event::JobEnded { id } => self.agenda.end_job(&id),
            Event::JobsReported { text } => {
                self.agenda.end_jobs_named_in(&text);
                self.tell(Kind::Report, "the host".into(), &text);
            }
            Event::PullRequest(address) => self.work.opened_pull_request(&address),
            Event::Summary { text } => self.summarised(text, self.is_empty()),
            Event::Abridgement { text } => {
                let is_early = self.turns.count <= 2 && self.agent_messages <= 3 && self.inherited.is_none();
                self.summarised(text, is_early);
            }
            Event::Compacted => {
                self.unanswered.clear();
                self.turns.compacted();
            }
            Event::Interrupted => self.stance = Stance::Stopped,
            Event::Undone { .. } => {
                self.unanswered.clear();
                self.stance = Stance::Finished;
            }
            Event::RowsLost => _ = self.losses.insert(Loss::Transcript),
            Event::Rewound { .. } | Event::Context { .. } => {}
            Event::Row { .. } | Event::Time(_) | Event::Usage(_) | Event::Queued(_) | Event::Unqueued(_) => {}
        }
    }

    fn tell(&mut self, kind: Kind, label: String, body: &str) {
        self.story.add(Item::new(self.turns.current, self.intake.now_ms, kind, label, body));
    }

    fn edited(&mut self, path: String) {
        if self.work.folder.is_none() || self.work.inside(&path).is_some() {
            self.checks.outdate();
        }
        self.work.edited(path);
    }

    fn reported(&mut self, text: String, sender: &Sender) {
        let mut label = sender_label(sender);
        if let Sender::Job(id) = sender
            && let Some(call) = self.agenda.job_label(id)
        {
            label = format!("{label}{CALL_MARK}{})", one_line(call, 100));
        }
        // In a teammate's own session nobody types, and the lead's messages are the requests.
        if matches!(sender, Sender::Agent(_)) && self.words.is_empty() {
            self.agenda.assign(&label, &text);
            self.stance = Stance::Working;
        }
        self.tell(Kind::Report, label, &text);
    }

    fn summarised(&mut self, text: String, is_only_source: bool) {
        if is_only_source && !text.is_empty() {
            self.inherited = Some(clip(&text, MAX_INHERITED_CHARS).into());
        }
    }
}

fn sender_label(sender: &Sender) -> String {
    let label = match sender {
        Sender::Job(id) => format!("job {}", one_line(id, 60)),
        Sender::Agent(name) => format!("agent {}", one_line(name, 60)),
        Sender::Shell => "a command that the user ran".into(),
    };
    label.trim_end().into()
}

/// A host may wrap a brief in its own words for a summary.
pub fn is_own_brief(text: &str) -> bool {
    text.split_once(BRIEF_OPEN).is_some_and(|(_, rest)| rest.contains(BRIEF_CLOSE))
        || text.starts_with(BRIEF_OPEN)
}

fn keep_last<T>(list: &mut Vec<T>, limit: usize) {
    list.drain(..list.len().saturating_sub(limit));
}

/// Adds `item` to the end of a list that holds nothing twice.
fn move_last(list: &mut Vec<String>, item: String, limit: usize) {
    list.retain(|earlier| *earlier != item);
    list.push(item);
    keep_last(list, limit);
}
