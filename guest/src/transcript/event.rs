//! What every reader turns its host's rows into.
//!
//! The log keeps events in their serialized form, so a name here never changes. It keeps an event's main
//! text in a field of its own, which is why that text is skipped here.

use super::tally::Tally;
use crate::text::{clean, clip, fingerprint};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;

/// The most that is kept of a text that only describes an event, such as a path or a question.
const MAX_DETAIL_CHARS: usize = 4_000;
/// A check or a commit may follow a long script in one command line.
const MAX_COMMAND_CHARS: usize = 20_000;
pub const MAX_PLAN_CHARS: usize = 100_000;
const MAX_LIST_LENGTH: usize = 400;

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Event {
    /// The events that follow belong to this row of a tree.
    #[serde(skip)]
    Row {
        id: u64,
        parent: Parent,
    },
    /// The events that follow happened then, in milliseconds since the epoch.
    #[serde(skip)]
    Time(u64),
    /// The provider's count of a request's whole context.
    #[serde(skip)]
    Usage(u32),
    #[serde(skip)]
    Tallied(Tally),
    /// A prompt of the user's began to wait for the agent.
    #[serde(skip)]
    Queued(String),
    #[serde(skip)]
    Unqueued(Departure),
    Folder(String),
    Branch(String),
    Title(String),
    /// After a rewind, the next turn follows this one.
    Rewound {
        to_turn: u32,
    },
    /// The user took back this many of their latest prompts, with all that followed.
    Undone {
        prompts: u32,
    },
    /// Earlier rows lay in a file that is gone.
    RowsLost,
    Typed {
        #[serde(skip)]
        text: String,
        manner: Manner,
        /// The question that it answers, as the agent put it through a tool.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        question: Option<String>,
    },
    /// The user attached an image or a file to the words before this event. Those may be empty.
    Attached {
        /// Its path, or nothing if the host keeps it in the message alone.
        #[serde(skip)]
        text: String,
        is_image: bool,
    },
    /// The agent's text and, if the host recorded it, whether the turn goes on.
    Said {
        #[serde(skip)]
        text: String,
        goes_on: Option<bool>,
    },
    Called(Call),
    Returned(Return),
    /// The turn went on after what looked like its end. The rows of the call that followed may be missing.
    ToolRan,
    /// A subagent changed these files.
    Edited(Vec<String>),
    Todos(Vec<Todo>),
    PlanApproved {
        #[serde(skip)]
        text: String,
        path: Option<String>,
    },
    /// While it is on, the agent may change nothing.
    PlanMode(bool),
    Instructed(Instruction),
    /// The agent loaded the definitions of these deferred tools.
    ToolsLoaded(Vec<String>),
    /// Another agent, a job that ended or the user's own command told the agent something.
    Reported {
        #[serde(skip)]
        text: String,
        sender: Sender,
    },
    JobEnded {
        id: String,
    },
    /// The host reported on finished jobs, and the text names them.
    JobsReported {
        #[serde(skip)]
        text: String,
    },
    PullRequest(String),
    /// Text in the context that neither the user nor the agent is known to have written.
    Context {
        #[serde(skip)]
        text: String,
    },
    /// A host's summary or an earlier brief.
    Summary {
        #[serde(skip)]
        text: String,
    },
    /// A summary in a transcript that may keep its first messages and lack the rest.
    Abridgement {
        #[serde(skip)]
        text: String,
    },
    Compacted,
    Interrupted,

    // No transcript holds the events below.
    /// The session took up other sessions' work. This opens a turn that has no prompt.
    Continued(Resumption),
    /// The brief that the session began with, where no log holds what it tells of.
    Inherited {
        #[serde(skip)]
        text: String,
    },
    /// The session began with the brief of one that is no longer in this repository's memory.
    SourceErased,
    /// Here something was said while recording was off.
    Unrecorded,
    /// The prompts that wait in the host's queue from here on.
    Waiting(Vec<String>),
    /// The user went back to an earlier turn, or forward again. This event belongs to that turn.
    Moved,
    /// Whether the turn had ended, as the live context showed before the transcript did.
    Concluded(bool),
    /// A brief was made. One that `is_due` waits for the host's own compaction.
    HandedOff {
        is_due: bool,
    },
    /// What a ledger of version 1 knew beyond the text of its record, as JSON.
    Restored(String),
}

/// What the agent was doing when the transcript ended.
#[derive(Debug, Default, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stance {
    #[default]
    Finished,
    Working,
    /// It put a question or a plan to the user.
    Asked,
    /// The user stopped it, or refused a call without a word.
    Stopped,
    /// Its session ended in the middle of a turn, and nothing says why. The user may have stopped it.
    BrokenOff,
}

/// How the work stood when another session took it up. It holds no text.
#[derive(Debug, Default, Clone, Serialize, Deserialize)]
pub struct Resumption {
    /// The request that was worked on last: the name of its session, and its turn there.
    pub request: Option<(String, u32)>,
    pub stance: Stance,
    pub is_in_plan_mode: bool,
    /// The highest number that a step of that work has.
    #[serde(default)]
    pub last_step: u32,
}

impl Event {
    pub fn typed(text: impl Into<String>, manner: Manner) -> Self {
        Self::Typed { text: text.into(), manner, question: None }
    }

    pub fn image(path: impl Into<String>) -> Self {
        Self::Attached { text: path.into(), is_image: true }
    }

    pub fn context(text: impl Into<String>) -> Self {
        Self::Context { text: text.into() }
    }

    /// The user ran a command themselves, and the agent was shown it.
    pub fn users_command(command: &str, output: &str) -> Self {
        Self::Reported { text: format!("$ {}\n{}", command.trim(), output.trim()), sender: Sender::Shell }
    }

    pub fn is_prompt(&self) -> bool {
        matches!(self, Self::Typed { manner: Manner::Prompt, .. })
    }

    /// Whether somebody said or did something, as opposed to the host keeping its books.
    pub fn is_conversation(&self) -> bool {
        match self {
            Self::Typed { manner, .. } => *manner != Manner::Aside,
            Self::Said { .. } | Self::Called(_) | Self::Returned(_) => true,
            _ => false,
        }
    }

    /// What the event put into the context.
    pub fn text_mut(&mut self) -> Option<&mut String> {
        match self {
            Self::Typed { text, .. }
            | Self::Attached { text, .. }
            | Self::Said { text, .. }
            | Self::Called(Call { text, .. })
            | Self::Returned(Return { text, .. })
            | Self::PlanApproved { text, .. }
            | Self::Instructed(Instruction { text, .. })
            | Self::Reported { text, .. }
            | Self::JobsReported { text }
            | Self::Context { text }
            | Self::Summary { text }
            | Self::Inherited { text }
            | Self::Abridgement { text } => Some(text),
            _ => None,
        }
    }

    /// Removes escape codes and secrets. This is the one place where a transcript's text is cleaned.
    pub fn clean(&mut self) {
        if let Some(text) = self.text_mut() {
            clean_whole(text);
        }
        match self {
            Self::Queued(text)
            | Self::Unqueued(Departure::Absorbed(Some(text)) | Departure::Withdrawn(Some(text))) => {
                clean_whole(text)
            }
            Self::Folder(text)
            | Self::Branch(text)
            | Self::Title(text)
            | Self::PullRequest(text)
            | Self::JobEnded { id: text }
            | Self::Typed { question: Some(text), .. }
            | Self::PlanApproved { path: Some(text), .. }
            | Self::Reported { sender: Sender::Agent(text) | Sender::Job(text), .. } => clean_detail(text),
            Self::Edited(names) | Self::ToolsLoaded(names) => clean_names(names),
            Self::Todos(todos) => clean_todos(todos),
            Self::Called(call) => call.intent.clean(),
            Self::Returned(result) => {
                result.handle.iter_mut().chain(&mut result.output_file).for_each(clean_detail)
            }
            Self::Instructed(instruction) => {
                instruction.path.iter_mut().chain([&mut instruction.name]).for_each(clean_detail)
            }
            _ => {}
        }
    }
}

fn clean_whole(text: &mut String) {
    if let Cow::Owned(cleaned) = clean(text) {
        *text = cleaned;
    }
}

fn clean_within(text: &mut String, limit: usize) {
    clean_whole(text);
    if let Cow::Owned(clipped) = clip(text, limit) {
        *text = clipped;
    }
}

fn clean_detail(text: &mut String) {
    clean_within(text, MAX_DETAIL_CHARS);
}

fn clean_names(names: &mut Vec<String>) {
    names.truncate(MAX_LIST_LENGTH);
    names.iter_mut().for_each(|name| clean_within(name, 400));
}

fn clean_todos(todos: &mut Vec<Todo>) {
    if todos.len() > MAX_LIST_LENGTH {
        todos.retain(|todo| todo.state != TodoState::Closed);
        todos.truncate(MAX_LIST_LENGTH);
    }
    for todo in todos {
        clean_within(&mut todo.id, 60);
        clean_within(&mut todo.text, 300);
    }
}

#[derive(Debug, Clone, Copy)]
pub enum Parent {
    Row(u64),
    /// The row starts the conversation.
    Root,
    /// The row follows the one before it in the file.
    Previous,
    /// As `Previous`, and the row repeats this one.
    CopyOf(u64),
    /// As `Previous`, for a brief that the host takes for a prompt. Undoing it goes back to this row, and stands for
    /// undoing a turn.
    BriefAfter(u64),
}

/// Where a host's live conversation ends: at the row with this id, or else before the first.
pub type Tip = Option<u64>;

impl Parent {
    pub fn named(id: Option<&str>) -> Self {
        id.map_or(Self::Root, |id| Self::Row(fingerprint(id)))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Manner {
    /// It opened a turn.
    Prompt,
    MidTurn,
    /// The arguments of a command that the host answered itself.
    Aside,
    /// The answer to a question that the agent put through a tool.
    Answer,
    /// Said while refusing a tool call.
    Refusal,
}

/// How a prompt left the queue.
#[derive(Debug)]
pub enum Departure {
    /// The one given, or else the oldest, was shown to the agent inside its turn.
    Absorbed(Option<String>),
    /// Something in the queue is about to get a row of its own.
    Submitted,
    /// The user took back the one given, or else all.
    Withdrawn(Option<String>),
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Sender {
    /// A teammate or another session, by its name.
    Agent(String),
    /// A subagent or a command in the background, by its id.
    Job(String),
    /// A command that the user ran.
    Shell,
    /// What opened the turn in the user's place, such as a schedule. An empty prompt comes before its report.
    Trigger(String),
}

/// Text that tells the agent how to work for as long as the session lasts, and that the user did not type.
#[derive(Debug, Serialize, Deserialize)]
pub struct Instruction {
    pub kind: InstructionKind,
    pub name: String,
    pub path: Option<String>,
    #[serde(skip)]
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum InstructionKind {
    /// The body of a skill or of a command.
    Skill,
    /// A rules file that the host loaded for a subfolder or a path.
    Rules,
}

impl Instruction {
    pub fn skill(name: &str, path: Option<String>, text: &str) -> Event {
        let (name, text) = (name.trim_start_matches('/').into(), text.trim().into());
        Event::Instructed(Self { kind: InstructionKind::Skill, name, path, text })
    }

    pub fn rules(path: &str, text: &str) -> Event {
        let (name, text) = (path.into(), text.trim().into());
        Event::Instructed(Self { kind: InstructionKind::Rules, name, path: Some(path.into()), text })
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Call {
    /// The fingerprint of the host's id.
    pub id: u64,
    /// The tool's name on a line of its own, and then all its arguments.
    #[serde(skip)]
    pub text: String,
    pub intent: Intent,
}

impl Call {
    pub fn new(id: &str, tool: &str, arguments: &str, intent: Option<Intent>) -> Self {
        Self {
            id: fingerprint(id),
            text: format!("{tool}\n{arguments}"),
            intent: intent.unwrap_or(Intent::Other),
        }
    }

    pub fn tool_and_arguments(&self) -> (&str, &str) {
        self.text.split_once('\n').unwrap_or((&self.text, ""))
    }
}

/// What a tool call means for the work, if it succeeds.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Intent {
    Edit {
        paths: Vec<String>,
    },
    Read {
        path: String,
    },
    /// The result is the body of a skill.
    ReadSkill {
        path: String,
    },
    Run {
        command: String,
    },
    Delegate {
        task: String,
    },
    PollJob {
        id: String,
    },
    StopJob {
        id: String,
    },
    /// It writes to the file in which the host keeps a plan.
    DraftPlan {
        path: String,
    },
    ProposePlan {
        text: String,
    },
    Ask {
        question: String,
    },
    SetTodos {
        todos: Vec<Todo>,
    },
    AddTodo {
        text: String,
    },
    UpdateTodo {
        id: String,
        text: Option<String>,
        state: Option<TodoState>,
    },
    /// It makes other calls, which have events of their own.
    Script,
    Other,
}

impl Intent {
    fn clean(&mut self) {
        match self {
            Self::Edit { paths } => clean_names(paths),
            Self::Read { path: text }
            | Self::ReadSkill { path: text }
            | Self::DraftPlan { path: text }
            | Self::Delegate { task: text }
            | Self::PollJob { id: text }
            | Self::StopJob { id: text }
            | Self::Ask { question: text }
            | Self::AddTodo { text } => clean_detail(text),
            Self::Run { command } => clean_within(command, MAX_COMMAND_CHARS),
            Self::ProposePlan { text } => clean_within(text, MAX_PLAN_CHARS),
            Self::SetTodos { todos } => clean_todos(todos),
            Self::UpdateTodo { id, text, .. } => text.iter_mut().chain([id]).for_each(clean_detail),
            Self::Script | Self::Other => {}
        }
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Return {
    /// The `id` of its call.
    pub call: u64,
    #[serde(skip)]
    pub text: String,
    pub verdict: Verdict,
    /// A command's exit status, where the host recorded one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub exit_code: Option<i64>,
    /// The id of the job that the call left running, or of the todo that it made.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub handle: Option<String>,
    /// Where that job writes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub output_file: Option<String>,
}

impl Return {
    pub fn new(call: &str, text: String, verdict: Verdict) -> Self {
        Self { call: fingerprint(call), text, verdict, exit_code: None, handle: None, output_file: None }
    }
}

/// How the host says that a call ended. Nothing is concluded from what the tool printed.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Succeeded,
    Failed,
    /// It never ran, or was stopped before it had a result.
    Cancelled,
    /// The user refused it. Their words, if any, follow as an event of their own.
    Refused,
}

impl Verdict {
    pub fn from_failure(failed: bool) -> Self {
        if failed { Self::Failed } else { Self::Succeeded }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Todo {
    pub id: String,
    pub text: String,
    pub state: TodoState,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TodoState {
    Pending,
    Started,
    Closed,
}

impl TodoState {
    pub fn named(status: &str) -> Self {
        match status {
            "completed" | "done" | "cancelled" | "abandoned" | "deleted" => Self::Closed,
            "in_progress" | "in-progress" => Self::Started,
            _ => Self::Pending,
        }
    }
}
