//! Keeps what Baton itself printed out of a ledger and its log. It quotes other sessions, and must go when they do.

use super::Ledger;
use super::calls::Unanswered;
use super::shell::CommandLine;
use crate::log::{Entry, Speaker};
use crate::transcript::event::{Event, Intent, Return, Sender};
use crate::wording::{BRIEF_CLOSE, BRIEF_OPEN, OWN_OUTPUT_LEFT_OUT, OWN_PROMPT, RECALL_CLOSING};

/// The verbs whose replies can quote a session.
const QUOTING_VERBS: [&str; 12] = [
    "recall", "show", "take", "sessions", "status", "brief", "review", "export", "pin", "unpin", "forget",
    "prune",
];

/// How the recall tool's name ends, in each host.
const RECALL_TOOLS: [&str; 2] = ["baton__recall", "baton_recall"];

/// Claude Code keeps a command and its reply in rows of their own.
const COMMAND_ROW: &str = "<command-name>/baton<";

impl Ledger {
    pub(super) fn drop_own_output(&mut self, event: &mut Event) {
        let follows_own_command = std::mem::take(&mut self.intake.follows_own_command);
        match event {
            Event::Returned(Return { call, text, .. })
                if let Some(call) = self.unanswered_call(*call).filter(|call| asks_baton(call)) =>
            {
                *text = printed_after_recall(&call.intent, text).unwrap_or_default().into();
                drop_known_forms(event)
            }
            Event::Context { text } if text.contains(COMMAND_ROW) => {
                self.intake.follows_own_command = true;
                text.clear()
            }
            Event::Context { text } if follows_own_command && text.starts_with("<local-command-") => {
                text.clear()
            }
            _ => drop_known_forms(event),
        }
    }
}

/// Drops what is Baton's by its text alone, however it got into the event.
pub fn drop_known_forms(event: &mut Event) {
    match event {
        Event::Context { text } if text.starts_with(OWN_PROMPT) || text.contains(COMMAND_ROW) => text.clear(),
        Event::Reported { text, sender: Sender::Shell }
            if text.strip_prefix("$ ").is_some_and(runs_baton) =>
        {
            text.truncate(text.find('\n').unwrap_or(text.len()))
        }
        Event::Returned(Return { text, .. }) | Event::Context { text } | Event::Reported { text, .. } => {
            if let Some(end) = end_of_last_recall(text) {
                text.replace_range(..end, OWN_OUTPUT_LEFT_OUT);
            }
            cut_briefs(text);
        }
        _ => {}
    }
}

/// Whether a call, given as its tool's name and its subject, gets its result from Baton or from its store.
pub fn is_call_of_batons(label: &str, intent: &Intent) -> bool {
    let tool = label.split_whitespace().next().unwrap_or_default();
    let is_in_store = |text: &str| text.contains("/sessions/") && text.contains("/quoted/");
    match intent {
        Intent::Run { command } => runs_baton(command) || is_in_store(command),
        Intent::Read { path } => is_in_store(path),
        _ => is_recall_tool(tool),
    }
}

/// Whether an entry is a call of recall. It holds its query word for word, and so would be that query's best answer.
pub fn is_call_of_recall(entry: &Entry) -> bool {
    if !matches!(entry.speaker, Speaker::Call | Speaker::Host) || !holds(&entry.text, "recall") {
        return false;
    }
    let runs_recall = |command: &str| CommandLine::parse(command).runs("baton", &["recall"]);
    match entry.event() {
        Some(Event::Called(call)) => match &call.intent {
            Intent::Run { command } => runs_recall(command),
            Intent::Script => RECALL_TOOLS.iter().any(|tool| holds(&entry.text, &format!("{tool}("))),
            _ => entry.text.split_whitespace().next().is_some_and(is_recall_tool),
        },
        Some(Event::Reported { sender: Sender::Shell, .. }) => {
            entry.text.lines().next().and_then(|line| line.strip_prefix("$ ")).is_some_and(runs_recall)
        }
        _ => false,
    }
}

/// What the rest of a command line printed, as in `baton recall retries; make test`. Recall's last line shows where it starts.
fn printed_after_recall<'a>(intent: &Intent, output: &'a str) -> Option<&'a str> {
    let Intent::Run { command } = intent else { return None };
    let is_only_use = command.matches("baton").count() == 1 && !command.contains("/quoted/");
    let (_, closing) = output.rsplit_once(RECALL_CLOSING).filter(|_| is_only_use)?;
    let is_recall = CommandLine::parse(command).runs("baton", &["recall"]);
    closing.split_once('\n').map(|(_, later)| later).filter(|_| is_recall)
}

fn is_recall_tool(tool: &str) -> bool {
    RECALL_TOOLS.iter().any(|name| tool.ends_with(name))
}

fn asks_baton(call: &Unanswered) -> bool {
    is_call_of_batons(&call.label, &call.intent)
}

fn runs_baton(command: &str) -> bool {
    holds(command, "baton") && CommandLine::parse(command).may_run("baton", &QUOTING_VERBS)
}

/// Where the line that closes an answer of recall's ends. Nothing shows where the answer starts.
fn end_of_last_recall(text: &str) -> Option<usize> {
    let follows_count = |at: &usize| text[..*at].ends_with(|c: char| c.is_ascii_digit());
    let closing = memchr::memmem::find_iter(text.as_bytes(), RECALL_CLOSING).filter(follows_count).last()?;
    Some(text[closing..].find('\n').map_or(text.len(), |length| closing + length))
}

/// The end of a brief may have been cut off with the rest of a long result.
fn cut_briefs(text: &mut String) {
    let opening = [BRIEF_OPEN, " id=\""].concat();
    while let Some(start) = memchr::memmem::find(text.as_bytes(), opening.as_bytes()) {
        let is_at_line_start = start == 0 || text[..start].ends_with('\n');
        match text[start..].find(BRIEF_CLOSE) {
            Some(length) => _ = text.drain(start..start + length + BRIEF_CLOSE.len()),
            None if is_at_line_start => text.truncate(start),
            None => return,
        }
    }
}

fn holds(text: &str, part: &str) -> bool {
    memchr::memmem::find(text.as_bytes(), part.as_bytes()).is_some()
}
