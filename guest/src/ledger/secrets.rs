//! Withholds from a result the secrets that its call gives away. Redaction sees one text at a time, and cannot.

use super::Ledger;
use crate::text::clean;
use crate::transcript::event::{Event, Intent, Sender};
use crate::wit::{Message, Role};
use baton_scan::redact::Exposure;
use serde_json::Value;
use std::collections::VecDeque;

/// Codex starts a result with a few lines of its own, which end so.
const CODEX_FRAME_END: &str = "\nOutput:\n";
const MAX_FRAME_BYTES: usize = 300;

impl Ledger {
    /// It needs the whole text, since a line's place or a heading far above it can make it a secret.
    pub(super) fn withhold_secrets(&self, event: &mut Event) {
        match event {
            Event::Returned(result) => withhold(&self.exposure_of_call(result.call), &mut result.text, 0),
            Event::Reported { text, sender: Sender::Shell } => {
                // Only a backslash shows where a command of several lines goes on.
                let ends_command = |at: &usize| !text[..*at].ends_with('\\');
                let Some(end) = text.match_indices('\n').map(|(at, _)| at).find(ends_command) else { return };
                withhold(&Exposure::of_command(text[..end].trim_start_matches("$ ")), text, end + 1)
            }
            Event::Reported { text, sender: Sender::Job(id) } => withhold(&self.exposure_of_job(id), text, 0),
            _ => {}
        }
    }

    fn exposure_of_call(&self, id: u64) -> Exposure {
        let Some(call) = self.unanswered_call(id) else { return Exposure::default() };
        match &call.intent {
            Intent::Run { command } => Exposure::of_command(command),
            Intent::Read { path } => Exposure::of_file(path),
            // The result of an edit may quote the lines around it.
            Intent::Edit { paths } => {
                Exposure::of_all(paths.iter().map(|path| Exposure::of_file(path))).among_other_text()
            }
            Intent::PollJob { id } => self.exposure_of_job(id),
            Intent::Script | Intent::Other => Exposure::of_call(&call.label),
            _ => Exposure::default(),
        }
    }

    fn exposure_of_job(&self, id: &str) -> Exposure {
        let tool_and_command = self.agenda.job_label(id).and_then(|label| label.split_once(' '));
        Exposure::of_command(tool_and_command.map_or("", |(_, command)| command)).among_other_text()
    }
}

/// The live context's messages, with no secret that a log would lack.
pub fn without_secrets(messages: &[Message]) -> Vec<Message> {
    let mut messages = messages.to_vec();
    let (mut unanswered, mut reply) = (VecDeque::new(), Vec::new());
    for message in &mut messages {
        if message.role == Role::Agent && message.calls > 0 {
            if unanswered.is_empty() {
                reply.clear();
            }
            let calls = calls_in(message);
            reply.extend(calls.iter().cloned());
            unanswered.extend(calls);
        } else if message.results > 0 {
            let answered = unanswered.drain(..unanswered.len().min(message.results as usize));
            withhold_in_frame(&Exposure::of_all(answered), &mut message.text);
            // Results may come in another order than their calls.
            if reply.len() > 1 {
                withhold_in_frame(&Exposure::of_all(reply.clone()).among_other_text(), &mut message.text);
            }
        }
        message.text = clean(&message.text).into();
    }
    messages
}

/// Adapters end a message with a line for each call: its tool's name, and its arguments as JSON.
fn calls_in(message: &Message) -> Vec<Exposure> {
    let is_call =
        |line: &&str| line.split_once(' ').is_some_and(|(_, arguments)| arguments.starts_with("{\""));
    let lines = message.text.lines().rev().take(message.calls as usize);
    let mut calls: Vec<_> = lines.filter(is_call).map(Exposure::of_call).collect();
    calls.reverse();
    match calls.len() == message.calls as usize {
        true => calls,
        false => vec![Exposure::of_call(&message.text).among_other_text()],
    }
}

/// In the live context, a result is still as its host has wrapped it.
fn withhold_in_frame(exposure: &Exposure, text: &mut String) {
    // Hermes gives one JSON object.
    if let Ok(Value::Object(mut fields)) = serde_json::from_str(text)
        && let Some(name) = ["output", "content"].into_iter().find(|name| fields.contains_key(*name))
        && let Some(Value::String(output)) = fields.get_mut(name)
    {
        if let Some(withheld) = exposure.withhold(output) {
            *output = withheld;
            *text = Value::Object(fields).to_string();
        }
        return;
    }
    let frame_end = text.find(CODEX_FRAME_END).filter(|at| *at < MAX_FRAME_BYTES);
    withhold(exposure, text, frame_end.map_or(0, |at| at + CODEX_FRAME_END.len()));
}

/// The output starts at `start`.
fn withhold(exposure: &Exposure, text: &mut String, start: usize) {
    if let Some(withheld) = exposure.withhold(&text[start..]) {
        text.replace_range(start.., &withheld);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What is left of the `results` of one message that makes `calls`.
    fn carried(calls: &[&str], results: &[&str]) -> Vec<String> {
        let text = format!("I will look.\n{}", calls.join("\n"));
        let mut messages = vec![Message { role: Role::Agent, text, calls: calls.len() as u32, results: 0 }];
        let result = |text: &&str| Message { role: Role::Tool, text: (*text).into(), calls: 0, results: 1 };
        messages.extend(results.iter().map(result));
        without_secrets(&messages).into_iter().skip(1).map(|message| message.text).collect()
    }

    #[test]
    fn carried_results_lose_their_secrets_in_any_order() {
        let calls = [r#"Bash {"command":"echo $DB_PASSWORD"}"#, r#"Bash {"command":"npm test"}"#];

        assert_eq!(carried(&calls, &["marmalade", "4 passed"]), ["[redacted]", "4 passed"]);
        assert_eq!(carried(&calls, &["4 passed", "marmalade"]), ["4 passed", "[redacted]"]);
    }

    #[test]
    fn carried_result_keeps_its_hosts_frame() {
        let codex = carried(&[r#"exec_command {"cmd":"gh auth token"}"#], &["Wall time: 1\nOutput:\ndamson"]);
        let hermes = carried(&[r#"read_file {"path": ".env"}"#], &[r#"{"content": "1|PEPPER=damson"}"#]);

        assert_eq!(codex, ["Wall time: 1\nOutput:\n[redacted]"]);
        assert_eq!(hermes, [r#"{"content":"1|PEPPER=[redacted]"}"#]);
    }
}
