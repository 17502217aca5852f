//! Claude Code's session files, from 1.x to 2.1.358.

use super::event::{Call, Departure, Event, Intent, Manner, Parent, Return, TodoState, Verdict};
use super::json::{self, Block, Content, field};
use super::user_role::{read_added, read_typed, typed_part};
use crate::order::sorted;
use crate::text::{between, fingerprint, time};
use baton_scan::fields;
use serde_json::Value;

/// How the host's own messages under the user's role begin, where no field marks them.
#[rustfmt::skip]
const HOST_TEXT: &[&str] = &[
    "<local-command-", "<bash-input>", "<bash-stdout>", "<bash-stderr>", "<teammate-message", "<tick>",
    "<additional_instructions>", "Caveat: The messages below", "Base directory for this skill", "Stop hook feedback:",
];
/// Commands that the host answers itself, and whose arguments say nothing about the work.
#[rustfmt::skip]
const HOST_COMMANDS: &[&str] = &[
    "/baton", "/clear", "/exit", "/quit", "/ide", "/context", "/model", "/effort", "/config", "/cost", "/status",
    "/usage", "/help", "/login", "/logout", "/mcp", "/memory", "/permissions", "/plugin", "/resume", "/rename",
    "/skills", "/theme", "/agents", "/hooks", "/doctor", "/export", "/fast", "/tasks", "/rewind", "/copy",
];

#[derive(Default)]
pub struct Row {
    kind: String,
    subtype: Option<String>,
    uuid: Option<String>,
    parent_uuid: Option<Option<String>>,
    copy_of: Option<String>,
    timestamp: Option<String>,
    cwd: Option<String>,
    git_branch: Option<String>,
    is_sidechain: bool,
    is_meta: bool,
    is_compact_summary: bool,
    is_api_error_message: bool,
    row_source: Option<String>,
    origin: Value,
    plan_content: Option<String>,
    message: Message,
    tool_use_result: Details,
    attachment: Attachment,
    operation: Option<String>,
    reason: Option<String>,
    content: Content,
    custom_title: Option<String>,
    pr_url: Option<String>,
    data: Progress,
}

fields!(Row {
    b"type" => kind,
    b"subtype" => subtype,
    b"uuid" => uuid,
    b"parentUuid" => parent_uuid,
    b"copyOf" => copy_of,
    b"timestamp" => timestamp,
    b"cwd" => cwd,
    b"gitBranch" => git_branch,
    b"isSidechain" => is_sidechain,
    b"isMeta" => is_meta,
    b"isCompactSummary" => is_compact_summary,
    b"isApiErrorMessage" => is_api_error_message,
    b"rowSource" => row_source,
    b"origin" => origin,
    b"planContent" => plan_content,
    b"message" => message,
    b"toolUseResult" => tool_use_result,
    b"attachment" => attachment,
    b"operation" => operation,
    b"reason" => reason,
    b"content" => content,
    b"customTitle" | b"aiTitle" => custom_title,
    b"prUrl" => pr_url,
    b"data" => data,
});

#[derive(Default)]
struct Message {
    content: Content,
    model: Option<String>,
    stop_reason: Option<String>,
    usage: Option<Usage>,
}

fields!(Message {
    b"content" => content,
    b"model" => model,
    b"stop_reason" => stop_reason,
    b"usage" => usage,
});

#[derive(Default)]
struct Usage {
    input_tokens: Option<f64>,
    cache_read_input_tokens: Option<f64>,
    cache_creation_input_tokens: Option<f64>,
}

fields!(Usage {
    b"input_tokens" => input_tokens,
    b"cache_read_input_tokens" => cache_read_input_tokens,
    b"cache_creation_input_tokens" => cache_creation_input_tokens,
});

#[derive(Default)]
struct Details {
    background_task_id: Value,
    agent_id: Value,
    is_async: Value,
    task: Value,
    answers: Value,
}

fields!(Details {
    b"backgroundTaskId" => background_task_id,
    b"agentId" => agent_id,
    b"isAsync" => is_async,
    b"task" => task,
    b"answers" => answers,
});

#[derive(Default)]
struct Progress {
    hook_event: String,
}

fields!(Progress { b"hookEvent" => hook_event });

#[derive(Default)]
struct Attachment {
    kind: String,
    prompt: Content,
    origin: Value,
    content: Value,
}

fields!(Attachment { b"type" => kind, b"prompt" => prompt, b"origin" => origin, b"content" => content });

impl Row {
    pub fn read(mut self, events: &mut Vec<Event>) {
        if self.is_sidechain {
            return;
        }
        let is_boundary = self.subtype.as_deref() == Some("compact_boundary");
        if let Some(uuid) = &self.uuid {
            // Parents across a compaction dangle or skip it, so file order stands in for them.
            let by_order = is_boundary || self.is_compact_summary;
            let parent = match (&self.copy_of, &self.parent_uuid) {
                (Some(original), _) => Parent::CopyOf(fingerprint(original)),
                (_, Some(parent)) if !by_order => Parent::named(parent.as_deref()),
                _ => Parent::Previous,
            };
            events.push(Event::Row { id: fingerprint(uuid), parent });
        }
        if matches!(self.kind.as_str(), "user" | "assistant") {
            events.extend(self.timestamp.as_deref().and_then(time::parse).map(Event::Time));
            events.extend(self.cwd.take().map(Event::Folder));
            events.extend(self.git_branch.take().map(Event::Branch));
        }
        match self.kind.as_str() {
            "user" => self.read_user(events),
            "assistant" => self.read_assistant(events),
            "attachment" => self.attachment.read(events),
            "queue-operation" => self.read_queue_operation(events),
            "system" if is_boundary => events.push(Event::Compacted),
            "custom-title" | "ai-title" => events.extend(self.custom_title.map(Event::Title)),
            "progress" if self.data.hook_event == "PostToolUse" => events.push(Event::ToolRan),
            "pr-link" => events.extend(self.pr_url.map(Event::PullRequest)),
            _ => {}
        }
    }

    fn read_user(mut self, events: &mut Vec<Event>) {
        let text = self.message.content.take_text();
        let mut manner = Manner::Prompt;
        for block in self.message.content.0.into_iter().filter(|block| block.kind == "tool_result") {
            events.push(Event::Returned(tool_return(block, &self.tool_use_result)));
            manner = Manner::MidTurn;
        }
        let start = text.trim_start();
        let is_hosts = self.is_meta || matches!(self.row_source.as_deref(), Some("hook" | "harness"));
        if self.is_compact_summary || start.starts_with("This session is being continued from") {
            events.push(Event::Summary(text));
        } else if start.starts_with("[Request interrupted by user") {
            events.push(Event::Interrupted);
        } else if let Some(plan) = self.plan_content {
            // The user approved the plan, but the agent wrote it.
            let text = start.lines().next().unwrap_or_default().into();
            events.extend([Event::Typed { text, manner }, Event::PlanAdopted(plan)]);
        } else if !text.is_empty() {
            read_prompt(&text, !is_hosts && is_human(&self.origin), manner, events);
        }
    }

    fn read_assistant(mut self, events: &mut Vec<Event>) {
        if self.is_api_error_message || self.message.model.as_deref() == Some("<synthetic>") {
            return;
        }
        if let Some(usage) = self.message.usage {
            let counts =
                [usage.input_tokens, usage.cache_read_input_tokens, usage.cache_creation_input_tokens];
            events.push(Event::Usage(json::tokens(&counts)));
        }
        let goes_on = self.message.stop_reason.as_ref().map(|reason| reason == "tool_use");
        events.push(Event::Said { text: self.message.content.take_text(), goes_on });
        for block in self.message.content.0.into_iter().filter(|block| block.kind == "tool_use") {
            let tool = block.name.unwrap_or_default();
            let intent = intent(&tool, &block.input).unwrap_or(Intent::Other);
            let arguments = json::flatten(block.input);
            events.push(Event::Called(Call { id: block.id.unwrap_or_default(), tool, arguments, intent }));
        }
    }

    fn read_queue_operation(mut self, events: &mut Vec<Event>) {
        let text = self.content.take_text();
        read_job_reports(&text, events);
        let is_prompt = !text.trim_start().starts_with("<task-notification>")
            && !is_host_text(&text)
            && !is_host_command(&text);
        let typed = typed_part(&text, &mut Vec::new()).filter(|_| is_prompt);
        let was_absorbed = self.reason.is_none_or(|reason| reason.starts_with("absorbed"));
        events.push(match self.operation.as_deref() {
            Some("enqueue") => Event::Queued(typed),
            Some("dequeue") => Event::Unqueued(Departure::Submitted),
            Some("remove") if was_absorbed => Event::Unqueued(Departure::Absorbed(typed)),
            Some("remove" | "popOne") => Event::Unqueued(Departure::Withdrawn(Some(text.trim().into()))),
            Some("popAll") => Event::Unqueued(Departure::Withdrawn(None)),
            _ => return,
        });
    }
}

impl Attachment {
    fn read(mut self, events: &mut Vec<Event>) {
        match self.kind.as_str() {
            "queued_command" => {
                read_prompt(&self.prompt.take_text(), is_human(&self.origin), Manner::MidTurn, events)
            }
            "plugin_note" | "hook_additional_context" => read_added(&json::flatten(self.content), events),
            _ => {}
        }
    }
}

fn is_human(origin: &Value) -> bool {
    origin["kind"].as_str().is_none_or(|kind| matches!(kind, "human" | "sdk" | "composer"))
}

fn is_host_text(text: &str) -> bool {
    HOST_TEXT.iter().any(|start| text.trim_start().starts_with(start))
}

fn is_host_command(text: &str) -> bool {
    text.split_whitespace().next().is_some_and(|name| HOST_COMMANDS.contains(&name) || name == "/compact")
}

fn read_prompt(text: &str, is_human: bool, manner: Manner, events: &mut Vec<Event>) {
    let start = text.trim_start();
    if start.starts_with("<task-notification>") {
        read_job_reports(text, events);
        events.push(Event::Context(text.into()));
    } else if !is_human || is_host_text(text) {
        read_added(text, events);
    } else if start.starts_with("<command-name>") || start.starts_with("<command-message>") {
        let name = between(text, "<command-name>", "</command-name>").unwrap_or_default();
        let arguments = between(text, "<command-args>", "</command-args>").unwrap_or_default().trim();
        if name == "/compact" {
            read_typed(arguments, Manner::Aside, events);
        } else if !is_host_command(name) {
            read_typed(&format!("{name} {arguments}"), manner, events);
        }
    } else {
        read_typed(text, manner, events);
    }
}

fn read_job_reports(text: &str, events: &mut Vec<Event>) {
    let reports = text.split("<task-notification>").skip(1);
    let ended = reports.filter(|report| between(report, "<status>", "</status>") != Some("running"));
    events.extend(
        ended
            .filter_map(|report| between(report, "<task-id>", "</task-id>"))
            .map(|id| Event::JobEnded { id: id.into() }),
    );
}

fn intent(tool: &str, input: &Value) -> Option<Intent> {
    Some(match tool {
        "Edit" | "MultiEdit" | "Write" | "NotebookEdit" => {
            let path = field(input, &["file_path", "notebook_path"])?;
            (!path.replace('\\', "/").contains("/.claude/plans/"))
                .then(|| Intent::Edit { paths: vec![path] })?
        }
        "Read" => Intent::Read { path: field(input, &["file_path"])? },
        "Bash" | "PowerShell" | "Monitor" => Intent::Run { command: field(input, &["command"])? },
        "Task" | "Agent" => Intent::Delegate { task: field(input, &["description", "prompt"])? },
        "KillShell" | "KillBash" | "TaskStop" => {
            Intent::StopJob { id: field(input, &["task_id", "shell_id"])? }
        }
        "ExitPlanMode" | "exit_plan_mode" => {
            Intent::ProposePlan { text: field(input, &["plan"]).unwrap_or_default() }
        }
        "AskUserQuestion" => Intent::Ask { question: field(&input["questions"][0], &["question"])? },
        "TodoWrite" => Intent::SetTodos { todos: json::todos(&input["todos"]) },
        "TaskCreate" => Intent::AddTodo { text: field(input, &["subject"])? },
        "TaskUpdate" => Intent::UpdateTodo {
            id: field(input, &["taskId"])?,
            text: field(input, &["subject"]),
            state: input["status"].as_str().map(TodoState::named),
        },
        "BashOutput" | "TaskOutput" => Intent::PollJob { id: field(input, &["task_id", "bash_id"])? },
        _ => return None,
    })
}

fn tool_return(mut block: Block, details: &Details) -> Return {
    let text = block.content.take_text();
    let failed = block.is_error;
    let verdict = if failed && text.starts_with("The user doesn't want to") {
        Verdict::Refused(text.split_once("the user said:").map(|(_, words)| words.trim().into()))
    } else if let Some(answers) = details.answers.as_object() {
        let answers = answers.iter().map(|(asked, said)| (asked.clone(), json::flatten(said.clone())));
        Verdict::Answered(sorted(answers.collect()))
    } else {
        Verdict::from_failure(failed)
    };
    let id_after = |start: &str, label: &str| {
        let rest = text.strip_prefix(start)?.split_once(label)?.1;
        rest.split(|c: char| !c.is_alphanumeric() && c != '_').next().map(String::from)
    };
    let agent = details.agent_id.as_str().filter(|_| details.is_async == true);
    let handle = (details.background_task_id.as_str().or(agent).map(String::from))
        .or_else(|| field(&details.task, &["id"]))
        .or_else(|| id_after("Command running in background", "ID: "))
        .or_else(|| id_after("Async agent launched", "agentId: "))
        .or_else(|| id_after("Task ", "#"));
    Return { call: block.tool_use_id.unwrap_or_default(), text, verdict, handle }
}
