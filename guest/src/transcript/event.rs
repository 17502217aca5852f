//! What every reader turns its host's rows into.

use serde::{Deserialize, Serialize};

#[derive(Debug)]
pub enum Event {
    /// The events that follow belong to this row of a tree.
    Row {
        id: u64,
        parent: Parent,
    },
    /// The events that follow happened then, in milliseconds since the epoch.
    Time(u64),
    Folder(String),
    Branch(String),
    Title(String),
    Typed {
        text: String,
        manner: Manner,
    },
    /// A prompt began to wait for the agent. None stands for a message of the host's.
    Queued(Option<String>),
    Unqueued(Departure),
    /// The agent's text and, if the host recorded it, whether tool calls follow.
    Said {
        text: String,
        goes_on: Option<bool>,
    },
    Called(Call),
    Returned(Return),
    /// The host saw a tool run, though the rows of its call may be missing.
    ToolRan,
    Todos(Vec<Todo>),
    /// The user started the session from a plan that they had approved.
    PlanAdopted(String),
    JobEnded {
        id: String,
    },
    /// The host reported on finished jobs, and the text names them.
    JobsReported(String),
    PullRequest(String),
    /// The provider's count of a request's whole context.
    Usage(u32),
    /// Text in the context that neither the user nor the agent wrote.
    Context(String),
    /// A host's summary or an earlier brief.
    Summary(String),
    /// A summary in a transcript that may keep its first messages and lack the rest.
    Abridgement(String),
    Compacted,
    Interrupted,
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
}

impl Parent {
    pub fn named(id: Option<&str>) -> Self {
        id.map_or(Self::Root, |id| Self::Row(crate::text::fingerprint(id)))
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
    /// The oldest, or the one given, was shown to the agent inside its turn.
    Absorbed(Option<String>),
    /// The oldest became a prompt, which has its own row.
    Submitted,
    /// The user took back the one given, or all.
    Withdrawn(Option<String>),
}

#[derive(Debug)]
pub struct Call {
    pub id: String,
    pub tool: String,
    /// All its arguments, as text.
    pub arguments: String,
    pub intent: Intent,
}

/// What a tool call means for the work, if it succeeds.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Intent {
    Edit { paths: Vec<String> },
    Read { path: String },
    Run { command: String },
    Delegate { task: String },
    PollJob { id: String },
    StopJob { id: String },
    ProposePlan { text: String },
    Ask { question: String },
    SetTodos { todos: Vec<Todo> },
    AddTodo { text: String },
    UpdateTodo { id: String, text: Option<String>, state: Option<TodoState> },
    Other,
}

#[derive(Debug)]
pub struct Return {
    pub call: String,
    pub text: String,
    pub verdict: Verdict,
    /// The id of the job that the call left running, or of the todo that it made.
    pub handle: Option<String>,
}

#[derive(Debug, PartialEq)]
pub enum Verdict {
    Succeeded,
    Failed,
    /// The user refused the call, perhaps with words.
    Refused(Option<String>),
    /// The user answered these questions.
    Answered(Vec<(String, String)>),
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
