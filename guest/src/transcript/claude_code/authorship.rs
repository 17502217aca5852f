//! Who wrote a message that stands under the user's role.
//!
//! The host's fields decide where it writes them. Older versions have only fixed frames, which count at the
//! very start of a message, where no tool's output can stand.

use crate::text::between;
use crate::transcript::event::{Event, Sender};
use crate::transcript::json;
use crate::transcript::user_role::{opens_with_added_block, typed_part};
use serde_json::Value;

#[rustfmt::skip]
const HOST_FRAMES: &[&str] = &[
    "<local-command-", "<tick>", "<additional_instructions>", "Caveat: The messages below",
    "Base directory for this skill", "Stop hook feedback:", "[Image: source: ", "[Image: original ",
    "[Image source: ", "Unknown skill: ", "Unknown slash command: ",
];
/// The host writes this beside the result of a search for tools.
const TOOL_LOADED: &str = "Tool loaded.";
/// Each with the attribute that names the sender.
const AGENT_TAGS: [(&str, &str); 4] = [
    ("teammate-message", "teammate_id"),
    ("cross-session-message", "from"),
    ("agent-message", "from"),
    ("channel", "source"),
];
const AGENT_BANNER: &str = "Another Claude session sent a message";
/// Each with the element that names the job. Early 2.1 versions have the second for subagents.
const JOB_REPORTS: [(&str, &str); 2] =
    [("<task-notification>", "task-id"), ("<agent-notification>", "agent-id")];
const PLAN_FEEDBACK: &str = "\n\nUser feedback on this plan: ";

/// What a row's fields say of who wrote it.
#[derive(Clone, Copy, PartialEq)]
pub enum StatedAuthor {
    Keyboard,
    Unstated,
    NotTheUser,
}

impl StatedAuthor {
    pub fn of(origin: &Value) -> Self {
        match origin["kind"].as_str() {
            None | Some("human" | "sdk" | "composer") => Self::Unstated,
            Some(_) => Self::NotTheUser,
        }
    }
}

#[derive(PartialEq)]
pub enum Author<'a> {
    User,
    /// The user, through a slash command. Unless `is_prompt`, the host may answer it without the agent.
    Command {
        name: &'a str,
        arguments: &'a str,
        is_prompt: bool,
    },
    /// The host, as it starts a skill that the agent called.
    Skill {
        name: &'a str,
    },
    /// The user runs this with `!`.
    ShellCommand(&'a str),
    ShellOutput,
    Interruption,
    Jobs,
    Agents,
    Host,
}

impl<'a> Author<'a> {
    pub fn of(text: &'a str, source: StatedAuthor) -> Self {
        let start = text.trim();
        let opens_with = |tag: &str| start.strip_prefix('<').and_then(|rest| rest.strip_prefix(tag));
        let is_from_agents =
            AGENT_TAGS.iter().any(|(tag, _)| opens_with(tag).is_some_and(|rest| rest.starts_with(' ')));
        if JOB_REPORTS.iter().any(|(tag, _)| start.starts_with(tag)) {
            Self::Jobs
        } else if is_from_agents || start.starts_with(AGENT_BANNER) {
            Self::Agents
        } else if start.starts_with("[Request interrupted by user") {
            Self::Interruption
        } else if source == StatedAuthor::NotTheUser {
            Self::Host
        } else if opens_with("command-name>").or(opens_with("command-message>")).is_some() {
            let name = between(start, "<command-name>", "</command-name>").unwrap_or_default();
            let arguments = between(start, "<command-args>", "</command-args>").unwrap_or_default().trim();
            match name {
                "/baton" => Self::Host,
                _ if between(start, "<command-message>The \"", "\" skill is ").is_some() => {
                    Self::Skill { name }
                }
                _ => Self::Command { name, arguments, is_prompt: opens_with("command-message>").is_some() },
            }
        } else if source == StatedAuthor::Keyboard {
            Self::User
        } else if let Some(command) = opens_with("bash-input>") {
            Self::ShellCommand(command.split("</bash-input>").next().unwrap_or_default())
        } else if opens_with("bash-stdout>").or(opens_with("bash-stderr>")).is_some() {
            Self::ShellOutput
        } else if is_framed_by_host(start) {
            Self::Host
        } else {
            Self::User
        }
    }
}

/// A reminder may stand before a frame, so it goes first. A report keeps whatever it quotes.
pub fn without_additions(text: &str, source: StatedAuthor, events: &mut Vec<Event>) -> Option<String> {
    match Author::of(text, source) {
        Author::Jobs | Author::Agents | Author::ShellCommand(_) | Author::ShellOutput => Some(text.into()),
        Author::Host if !opens_with_added_block(text) => Some(text.into()),
        _ => typed_part(text, events),
    }
}

fn is_framed_by_host(text: &str) -> bool {
    text == TOOL_LOADED
        || HOST_FRAMES.iter().any(|frame| text.starts_with(frame))
        || is_one_element(text)
        || is_job_record(text)
}

/// Each kind of message that the host has added so far is one element with a hyphen in its name.
fn is_one_element(text: &str) -> bool {
    let name = text.strip_prefix('<').and_then(|rest| rest.split([' ', '>']).next());
    name.is_some_and(|name| name.contains('-') && text.ends_with(&format!("</{name}>")))
}

fn is_job_record(text: &str) -> bool {
    let record = text.starts_with('{').then(|| json::parse::<Value>(text.as_bytes())).flatten();
    record.is_some_and(|record| record["task_id"].is_string())
}

/// What the user typed as they approved `plan`. The agent wrote the plan, so nothing inside it counts.
pub fn plan_feedback<'a>(message: &'a str, plan: &str) -> Option<&'a str> {
    Some(message.split_once(plan)?.1.split_once(PLAN_FEEDBACK)?.1)
}

/// Versions before `isCompactSummary` mark a summary only so.
pub fn is_summary(text: &str) -> bool {
    text.trim_start().starts_with("This session is being continued from a previous")
}

/// The host's notes on a command or on its images stand between the command and its body.
pub fn may_be_body(text: &str) -> bool {
    let frames =
        ["<local-command-", "Caveat: The messages below", "[Image: ", "<command-", "Stop hook feedback:"];
    !frames.iter().any(|frame| text.starts_with(frame))
}

pub fn skill_file(body: &str) -> Option<String> {
    Some(format!("{}/SKILL.md", body.strip_prefix("Base directory for this skill: ")?.lines().next()?))
}

/// A slash command in the queue, which gets a row of its own when its turn comes.
pub fn is_command_line(text: &str) -> bool {
    let name = text.split_whitespace().next().and_then(|word| word.strip_prefix('/'));
    name.is_some_and(|name| name.chars().all(|c| c.is_alphanumeric() || ":-_".contains(c)))
}

pub fn shell_output(text: &str) -> String {
    let frames = ["<bash-stdout>", "</bash-stdout>", "<bash-stderr>", "</bash-stderr>"];
    frames.iter().fold(text.into(), |output: String, frame| output.replace(frame, "\n"))
}

pub fn read_job_reports(text: &str, events: &mut Vec<Event>) {
    let Some((tag, id_tag)) = JOB_REPORTS.iter().find(|(tag, _)| text.trim_start().starts_with(tag)) else {
        return;
    };
    for report in text.split(tag).skip(1) {
        let part = |tag: &str| between(report, &format!("<{tag}>"), &format!("</{tag}>"));
        let id = part(id_tag).unwrap_or_default();
        if part("status") != Some("running") {
            events.push(Event::JobEnded { id: id.into() });
        }
        let parts: Vec<&str> = ["summary", "event", "result"].into_iter().filter_map(part).collect();
        let text = if parts.is_empty() { part("status").unwrap_or(report).into() } else { parts.join("\n") };
        events.push(Event::Reported { text, sender: Sender::Job(id.into()) });
    }
}

pub fn read_agent_messages(text: &str, events: &mut Vec<Event>) {
    let Some((tag, attribute)) = AGENT_TAGS.iter().find(|(tag, _)| text.contains(&format!("<{tag} "))) else {
        return events.push(Event::Reported { text: text.into(), sender: Sender::Agent(String::new()) });
    };
    for message in text.split(&format!("<{tag} ")).skip(1) {
        let (attributes, body) = message.split_once('>').unwrap_or(("", message));
        let name = between(attributes, &format!("{attribute}=\""), "\"").unwrap_or_default();
        let body = body.split(&format!("</{tag}>")).next().unwrap_or_default().trim();
        let signal: Value = json::parse(body.as_bytes()).unwrap_or_default();
        let ended = match signal["type"].as_str() {
            Some("shutdown_approved") => Some(name),
            Some("teammate_terminated") => signal["message"].as_str().and_then(|text| text.split(' ').next()),
            Some("idle_notification") => None,
            _ => {
                events.push(Event::Reported { text: body.into(), sender: Sender::Agent(name.into()) });
                continue;
            }
        };
        events.extend(ended.map(|id| Event::JobEnded { id: id.into() }));
        events.push(Event::context(body));
    }
}
