//! Everything that a brief could say, folded from a transcript's events.
//!
//! A ledger is bounded and holds only clean text. It is a cache of one session's log. A brief is made from the
//! ledgers of a session and of those that it continues, so it never summarises a summary.

pub mod agenda;
pub mod branches;
mod calls;
pub mod checks;
pub mod cues;
pub mod cutter;
mod git;
pub mod instructions;
pub mod intake;
pub mod load;
pub mod merge;
pub mod names;
pub mod novelty;
pub mod own_output;
pub mod places;
mod question;
pub mod queue;
mod repeats;
pub mod restored;
pub mod results;
mod runs;
pub mod secrets;
pub mod selection;
pub mod sentences;
mod shell;
mod speech;
pub mod story;
pub mod turns;
pub mod withdrawn;
pub mod words;
pub mod work;

use crate::log::Steps;
use crate::text::{clip, one_line};
pub use crate::transcript::event::Stance;
use crate::transcript::event::{Event, Intent, Resumption, Sender};
use crate::wording::{BRIEF_CLOSE, BRIEF_OPEN};
use agenda::{Agenda, TodoChange};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use story::{CALL_MARK, Item, ItemKind};
use words::Utterance;

const MAX_INHERITED_CHARS: usize = 30_000;
/// Who a report on several jobs is from.
const JOBS_SENDER: &str = "the host";

#[derive(Default, Clone, Serialize, Deserialize)]
pub struct Ledger {
    pub title: Option<String>,
    pub turns: turns::Turns,
    pub steps: Steps,
    pub words: Vec<Utterance>,
    /// How many utterances were dropped whole to keep `words` bounded.
    pub shed_words: usize,
    /// How many rewound utterances a merge has dropped.
    #[serde(skip)]
    pub rewound_words: usize,
    #[serde(skip)]
    pub forgotten_sentences: usize,
    /// Those of them that were also cut from a command's body, a plan or a todo.
    #[serde(skip)]
    pub repeated_sentences: Vec<String>,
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
    /// The host has compacted since a brief was last made to follow its compaction.
    pub has_compacted_since_due: bool,
    /// Each time that the session took up other sessions' work.
    pub continuations: Vec<Continuation>,
    unanswered: Vec<calls::Unanswered>,
    pub queue: queue::Queue,
    /// The width of what was added to `words` since it was last bounded.
    #[serde(skip)]
    unbounded_width: usize,
    #[serde(skip)]
    pub intake: intake::Intake,
}

/// A turn with no prompt, in which the agent goes on with another session's request.
#[derive(Clone, Serialize, Deserialize)]
pub struct Continuation {
    pub turn: u32,
    /// The name of that session, and the request's turn there.
    pub request: Option<(String, u32)>,
    /// The agent has ended this turn with an answer.
    pub is_concluded: bool,
}

/// Why a ledger may lack something. Every later brief says so.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Loss {
    /// A transcript was deleted or rewritten, perhaps with rows that had not been read.
    Transcript,
    /// Part of a log is damaged.
    Log,
    /// A ledger of version 1 was damaged, and its record held only text.
    State,
    /// Something was said while recording was off.
    Unrecorded,
    /// A session that this one continues was pruned.
    Erased,
}

impl Ledger {
    pub fn is_empty(&self) -> bool {
        self.agent_messages == 0 && !self.has_request()
    }

    /// Whether anything says what the work is.
    pub fn has_request(&self) -> bool {
        !self.words.is_empty() || self.inherited.is_some() || !self.agenda.assignments.is_empty()
    }

    /// Drops what belonged to the context that is being given up.
    fn handed_off(&mut self) {
        (self.note, self.receipt) = (None, None);
        self.agent_messages_handed_off = self.agent_messages;
    }

    /// Whether the agent has said or called anything since the last handoff.
    pub fn has_agent_replied(&self) -> bool {
        self.agent_messages > self.agent_messages_handed_off
    }

    /// Ranks and bounds what was added, so that the ledger can be rendered or saved.
    pub fn settle(&mut self) {
        self.names.rank(&self.turns.live());
        self.turns.trim();
        self.story.bound();
        self.bound_words();
    }

    /// Folds in an event that is clean and belongs to the current turn, whether from a transcript or a log.
    fn apply(&mut self, event: Event, step: Option<u32>) {
        let turn = self.turns.current;
        match event {
            Event::Folder(folder) => self.work.entered(one_line(&folder, 400)),
            Event::Branch(branch) => {
                self.work.branch = Some(one_line(&branch, 400)).filter(|name| !name.is_empty())
            }
            Event::Title(title) => self.title = Some(one_line(&title, 400)).filter(|title| !title.is_empty()),
            Event::Typed { text, manner, question } => self.typed(&text, manner, question),
            Event::Attached { text, is_image } => self.attached(&text, is_image),
            Event::Said { text, goes_on } => self.said(text, goes_on),
            Event::Called(call) => self.called(call),
            Event::Returned(result) => self.returned(result, step),
            Event::ToolRan => self.set_concluded(false),
            Event::Edited(paths) => paths.iter().for_each(|path| self.edited(self.work.relative(path))),
            Event::Todos(todos) => {
                let change = TodoChange { turn, intent: Intent::SetTodos { todos }, new_id: None };
                self.agenda.change_todos(change, &self.turns.live())
            }
            Event::PlanApproved { text, path } => {
                self.agenda.approve_plan(turn, &text, path);
                self.names.mention(turn, text, false);
            }
            Event::PlanMode(is_on) => self.agenda.is_in_plan_mode = is_on,
            Event::Instructed(instruction) => self.instructions.add(turn, instruction),
            Event::ToolsLoaded(tools) => self.work.loaded_tools(tools),
            Event::Reported { text, sender } => self.reported(text, &sender, step),
            Event::JobEnded { id } => self.agenda.end_job(&id),
            Event::JobsReported { text } => {
                self.agenda.end_jobs_named_in(&text);
                self.tell(ItemKind::Report, JOBS_SENDER.into(), &text, step);
            }
            Event::PullRequest(address) => self.work.opened_pull_request(&address),
            Event::Summary { text } => self.summarised(text, self.is_empty() && !self.continues_others()),
            Event::Abridgement { text } => {
                let is_early = self.turns.count <= 2 && self.agent_messages <= 3 && self.inherited.is_none();
                self.summarised(text, is_early && !self.continues_others());
            }
            Event::Compacted => {
                self.unanswered.clear();
                self.turns.compacted();
                self.has_compacted_since_due = true;
            }
            Event::Interrupted => self.stance = Stance::Stopped,
            Event::Undone { .. } | Event::Moved => self.stand_down(),
            Event::RowsLost => _ = self.losses.insert(Loss::Transcript),
            Event::Continued(resumption) => self.continued(resumption),
            Event::Inherited { text } => self.summarised(text, true),
            Event::SourceErased => _ = self.losses.insert(Loss::Erased),
            Event::Unrecorded => {
                self.losses.insert(Loss::Unrecorded);
                self.stand_down();
            }
            Event::Waiting(prompts) => self.queue.replace(prompts),
            Event::Concluded(is_concluded) => self.set_concluded(is_concluded),
            Event::HandedOff { is_due } => {
                self.handed_off();
                self.has_compacted_since_due &= !is_due;
            }
            Event::Restored(json) => self.restore(&json),
            Event::Rewound { .. } | Event::Context { .. } => {}
            Event::Row { .. } | Event::Time(_) | Event::Usage(_) | Event::Tallied(_) => {}
            Event::Queued(_) | Event::Unqueued(_) => {}
        }
    }

    fn continues_others(&self) -> bool {
        !self.continuations.is_empty() || self.losses.contains(&Loss::Erased)
    }

    fn continued(&mut self, Resumption { request, stance, is_in_plan_mode, last_step }: Resumption) {
        self.steps.last = self.steps.last.max(last_step);
        self.continuations.push(Continuation { turn: self.turns.current, request, is_concluded: false });
        self.handed_off();
        self.unanswered.clear();
        self.stance = stance;
        self.agenda.take_over(is_in_plan_mode);
    }

    fn tell(&mut self, kind: ItemKind, label: String, body: &str, step: Option<u32>) {
        self.story.add(Item { step, ..Item::new(self.turns.current, self.intake.now_ms, kind, label, body) });
    }

    fn edited(&mut self, path: String) {
        if self.work.folder.is_none() || self.work.inside(&path).is_some() {
            self.checks.outdate();
            self.work.last_edit_turn = Some(self.turns.current);
        }
        self.work.edited(path);
    }

    fn reported(&mut self, text: String, sender: &Sender, step: Option<u32>) {
        let mut label = sender_label(sender);
        if let Sender::Job(id) = sender
            && let Some(call) = self.agenda.job_label(id)
        {
            label = format!("{label}{CALL_MARK}{})", one_line(call, 100));
        }
        // In a teammate's own session nobody types, and the lead's messages are the requests.
        let has_request =
            !self.words.is_empty() || self.continuations.iter().any(|each| each.request.is_some());
        if matches!(sender, Sender::Agent(_)) && !has_request {
            self.agenda.assign(&label, &text);
            self.stance = Stance::Working;
        }
        if matches!(sender, Sender::Trigger(_)) {
            self.agenda.triggered(self.turns.current, &label, &text);
        }
        self.tell(ItemKind::Report, label, &text, step);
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
        Sender::Trigger(name) => name.clone(),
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
