//! Calls and their results. A result's frames and details count only if the tool is one of the host's own,
//! since an MCP server can write anything there.

use super::rows::{Details, Row};
use crate::text::{clean, fingerprint};
use crate::transcript::event::{Call, Event, Intent, Manner, Return, Sender, TodoState, Verdict};
use crate::transcript::json::{self, Block, Content, field, items};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::VecDeque;

const MAX_CALLS: usize = 64;
const SHELLS: [&str; 2] = ["Bash", "PowerShell"];
const REFUSALS: [&str; 2] = ["The user doesn't want to", "Permission for this tool use was denied"];
/// The user, a hook or a rule of permission kept the call from a result.
#[rustfmt::skip]
const NOT_RUN: [&str; 5] = [
    "[Request interrupted by user", "Hook PreToolUse:", "PreToolUse:", "Permission for this action", "Permission to use ",
];
/// Where a program asks for an answer in a schema, the agent ends its turn by calling this.
const FINAL_ANSWER: &str = "StructuredOutput";
/// The host adds the first after the user's words, and writes the second in their place.
const AFTER_WORDS: &str = "\n\nNote: The user's next message may contain";
const NO_WORDS: &str = "The user wants to clarify these questions.";

/// The latest calls to the host's own tools.
#[derive(Default, Clone, Serialize, Deserialize)]
pub struct Calls {
    agents: VecDeque<BuiltIn>,
    /// Edits that subagents have asked for, by the id of the call.
    subagents: VecDeque<(u64, String)>,
    #[serde(default)]
    teammates: VecDeque<String>,
}

#[derive(Clone, Serialize, Deserialize)]
struct BuiltIn {
    id: u64,
    tool: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    skill: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    has_begun: bool,
}

impl Calls {
    pub fn read_calls(&mut self, content: Content, events: &mut Vec<Event>) {
        for block in content.0.into_iter().filter(|block| block.kind == "tool_use") {
            let (id, tool) = (block.id.unwrap_or_default(), block.name.unwrap_or_default());
            if is_built_in(&tool) {
                let skill = field(&block.input, &["skill", "command"]).filter(|_| tool == "Skill");
                let skill = skill.map(|name| clean(&name).into());
                remember(
                    &mut self.agents,
                    BuiltIn { id: fingerprint(&id), tool: tool.clone(), skill, has_begun: false },
                );
            }
            if tool == FINAL_ANSWER {
                events.push(Event::Said { text: json::flatten(block.input), goes_on: Some(false) });
                continue;
            }
            let intent = intent(&tool, &block.input);
            events.push(Event::Called(Call::new(&id, &tool, &json::flatten(block.input), intent)));
        }
    }

    /// The skill that a call asked for.
    pub fn skill(&self, id: &str) -> Option<String> {
        self.find(id)?.skill.clone()
    }

    /// Notes that a call was seen to run, so that nobody can have refused it.
    pub fn began(&mut self, id: &str) {
        let id = fingerprint(id);
        self.agents.iter_mut().filter(|call| call.id == id).for_each(|call| call.has_begun = true);
    }

    fn find(&self, id: &str) -> Option<&BuiltIn> {
        let id = fingerprint(id);
        self.agents.iter().rfind(|call| call.id == id)
    }

    pub fn read_result(&mut self, mut block: Block, row: &Row, events: &mut Vec<Event>) {
        let id = block.tool_use_id.unwrap_or_default();
        let mut result = Return::new(&id, block.content.take_text(), Verdict::from_failure(block.is_error));
        let mut consequences = Vec::new();
        let (call, details) = (self.find(&id), &row.tool_use_result);
        let has_begun = call.is_some_and(|call| call.has_begun)
            || row.tool_call_ended.as_deref() == Some("stopped_during_run");
        // Newer versions say in a field why a call did not run, which holds for a server's tools too.
        let is_refused = match row.tool_denial_kind.as_deref() {
            Some(kind) => kind == "user-rejected",
            None => {
                call.is_some()
                    && block.is_error
                    && REFUSALS.iter().any(|start| result.text.starts_with(start))
            }
        };
        match call {
            _ if is_refused => read_refusal(has_begun, &mut result, &mut consequences),
            _ if row.tool_denial_kind.is_some() => result.verdict = Verdict::Cancelled,
            None => {}
            Some(call) if block.is_error => read_error(&call.tool, &mut result, &mut consequences),
            // The host deletes a team only once all its members have ended, which they do not always say.
            Some(call) if call.tool == "TeamDelete" && details.success => {
                consequences.extend(self.teammates.drain(..).map(|id| Event::JobEnded { id }))
            }
            Some(call) => {
                read_success(&call.tool, details, &mut result, &mut consequences);
                if let Some(name) = result.handle.as_deref().filter(|_| is_teammate(details)) {
                    remember(&mut self.teammates, clean(name).into());
                }
            }
        }
        events.push(Event::Returned(result));
        events.append(&mut consequences);
    }

    /// Of a subagent's rows, only its edits matter to the session.
    pub fn read_subagent(&mut self, content: Content, events: &mut Vec<Event>) {
        for block in content.0 {
            if let Some(Intent::Edit { paths }) = block.name.and_then(|tool| intent(&tool, &block.input)) {
                let id = fingerprint(block.id.unwrap_or_default());
                remember(&mut self.subagents, (id, clean(&paths.concat()).into()));
            } else if let Some(id) = block.tool_use_id.map(fingerprint) {
                let at = self.subagents.iter().position(|(call, _)| *call == id);
                let edit = at.and_then(|at| self.subagents.remove(at)).filter(|_| !block.is_error);
                events.extend(edit.map(|(_, path)| Event::Edited(vec![path])));
            }
        }
    }
}

/// The host's own tools have names such as `WebFetch`. Those with `Mcp` in the name pass on a server's words.
fn is_built_in(tool: &str) -> bool {
    let is_word = tool.len() < 40 && tool.bytes().all(|byte| byte.is_ascii_alphabetic());
    (is_word && !tool.contains("Mcp")) || tool == "exit_plan_mode"
}

fn is_teammate(details: &Details) -> bool {
    details.status.as_deref() == Some("teammate_spawned")
}

fn remember<T>(calls: &mut VecDeque<T>, call: T) {
    calls.push_back(call);
    calls.drain(..calls.len().saturating_sub(MAX_CALLS));
}

/// The host writes the same text for a call that the user stopped as it ran.
fn read_refusal(has_begun: bool, result: &mut Return, consequences: &mut Vec<Event>) {
    let words = result.text.split_once("the user said:").and_then(|(_, rest)| rest.split(AFTER_WORDS).next());
    let words = words.map(str::trim).filter(|words| !words.is_empty() && !words.starts_with(NO_WORDS));
    consequences.extend(words.map(|words| Event::typed(words, Manner::Refusal)));
    result.verdict = Verdict::Refused;
    if has_begun {
        (result.verdict, result.text) = (Verdict::Cancelled, String::new());
    }
}

fn read_error(tool: &str, result: &mut Return, consequences: &mut Vec<Event>) {
    let text = &result.text;
    let exit_line = text.strip_prefix("Exit code ").map(|rest| rest.split_once('\n').unwrap_or((rest, "")));
    if tool == FINAL_ANSWER {
        consequences.push(Event::ToolRan);
    } else if NOT_RUN.iter().any(|start| text.starts_with(start)) {
        result.verdict = Verdict::Cancelled;
    } else if let Some(reason) = text.strip_prefix("<tool_use_error>") {
        // The host wraps only its own reasons for not running a call so.
        let was_cancelled = ["Sibling tool call", "Cancelled"].iter().any(|start| reason.starts_with(start));
        result.verdict =
            if was_cancelled || SHELLS.contains(&tool) { Verdict::Cancelled } else { Verdict::Failed };
        result.text = reason.replace("</tool_use_error>", "");
    } else if let Some((code, output)) = exit_line.filter(|_| SHELLS.contains(&tool))
        && let Ok(code) = code.trim().parse()
    {
        if output.starts_with("[Request interrupted by user") {
            result.verdict = Verdict::Cancelled;
        }
        (result.exit_code, result.text) = (Some(code), output.into());
    }
}

fn read_success(tool: &str, details: &Details, result: &mut Return, consequences: &mut Vec<Event>) {
    // Older versions give an id only in the text.
    let id_after = |start: &str, label: &str| {
        let rest = result.text.strip_prefix(start)?.split_once(label)?.1;
        rest.split(|c: char| !c.is_alphanumeric() && c != '_').next().map(String::from)
    };
    match tool {
        "Bash" | "PowerShell" | "Monitor" => {
            let handle = details.background_task_id.clone();
            result.handle = handle.or_else(|| id_after("Command running in background", "ID: "));
            let named_file = || result.text.split_once(" written to: ")?.1.split_whitespace().next();
            let file = details.output_file.as_deref().or_else(named_file).filter(|_| result.handle.is_some());
            result.output_file = file.map(|file| file.trim_end_matches('.').into());
            // The host takes some other statuses for success, as it does grep's for no match.
            let has_status = result.handle.is_none() && details.return_code_interpretation.is_none();
            match details.interrupted {
                true => result.verdict = Verdict::Cancelled,
                false => result.exit_code = (has_status && tool != "Monitor").then_some(0),
            }
        }
        "Task" | "Agent" => {
            let teammate = details.name.clone().filter(|_| is_teammate(details));
            let subagent = details.agent_id.clone().filter(|_| details.is_async);
            result.handle = teammate.or(subagent).or_else(|| id_after("Async agent launched", "agentId: "));
            result.output_file.clone_from(&details.output_file);
        }
        "TaskOutput"
            if details.task["task_type"] == "local_agent" && details.task["status"] == "completed" =>
        {
            read_polled_report(details, result, consequences)
        }
        "TaskCreate" => result.handle = field(&details.task, &["id"]).or_else(|| id_after("Task ", "#")),
        "TaskList" if details.tasks.is_array() => {
            consequences.push(Event::Todos(json::todos(&details.tasks)))
        }
        "ToolSearch" => consequences.push(Event::ToolsLoaded(details.matches.clone())),
        "EnterPlanMode" => consequences.push(Event::PlanMode(true)),
        "ExitPlanMode" | "exit_plan_mode" => {
            let plan = details
                .plan
                .clone()
                .map(|text| Event::PlanApproved { text, path: details.file_path.clone() });
            consequences.extend(plan.into_iter().chain([Event::PlanMode(false)]));
        }
        "AskUserQuestion" => read_answers(details, consequences),
        _ => {}
    }
}

/// Parts a subagent's report from the answer to the poll that fetched it.
fn read_polled_report(details: &Details, result: &mut Return, consequences: &mut Vec<Event>) {
    let (Some(id), Some((status, output))) =
        (field(&details.task, &["task_id"]), result.text.split_once("<output>"))
    else {
        return;
    };
    // Early 2.1 versions put a log of the subagent's calls first.
    let report = output.rsplit("--- RESULT ---").next().unwrap_or_default().trim_end();
    let text = report.trim_end_matches("</output>").trim().into();
    consequences.push(Event::Reported { text, sender: Sender::Job(id) });
    result.text.truncate(status.len());
}

fn read_answers(details: &Details, events: &mut Vec<Event>) {
    let by_question = [&details.answers, &details.annotations].into_iter().filter_map(Value::as_object);
    let mut questions: Vec<&String> = by_question.flat_map(|object| object.keys()).collect();
    let asked = items(&details.questions);
    let place = |question: &str| asked.iter().position(|each| each["question"] == question);
    questions.sort_by_key(|question| (place(question), *question));
    questions.dedup();
    for question in questions {
        let choice = json::flatten(details.answers[question].clone());
        let notes = details.annotations[question]["notes"].as_str().unwrap_or_default();
        let options = place(question).map_or(&[][..], |at| items(&asked[at]["options"]));
        let meaning = options
            .iter()
            .find(|option| option["label"] == choice)
            .and_then(|option| option["description"].as_str());
        let question =
            meaning.map_or(question.clone(), |meaning| format!("{question} ({choice}: {meaning})"));
        let text = if notes == choice { choice } else { format!("{choice}\n{notes}").trim().into() };
        if !text.is_empty() {
            events.push(Event::Typed { text, manner: Manner::Answer, question: Some(question) });
        }
    }
}

fn intent(tool: &str, input: &Value) -> Option<Intent> {
    Some(match tool {
        "Edit" | "MultiEdit" | "Write" | "NotebookEdit" => {
            let path = field(input, &["file_path", "notebook_path"])?;
            match path.replace('\\', "/").contains("/.claude/plans/") {
                true => Intent::DraftPlan { path },
                false => Intent::Edit { paths: vec![path] },
            }
        }
        "Read" => Intent::Read { path: field(input, &["file_path"])? },
        "Bash" | "PowerShell" | "Monitor" => Intent::Run { command: field(input, &["command"])? },
        "Task" | "Agent" => Intent::Delegate { task: field(input, &["description", "prompt"])? },
        "KillShell" | "KillBash" | "TaskStop" => {
            // A teammate's id is its name, and then its team's.
            Intent::StopJob { id: field(input, &["task_id", "shell_id"])?.split('@').next()?.into() }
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
