//! The format that any other host can emit. `docs/embedding.md` defines it.

use super::event::{Call, Event, Intent, Manner, Return, Verdict};
use super::json;
use super::user_role::{read_added, read_typed};
use baton_scan::fields;
use serde_json::Value;

#[derive(Default)]
pub struct Row {
    cwd: Option<String>,
    title: Option<String>,
    kind: String,
    at: Option<f64>,
    text: String,
    id: String,
    tool: String,
    input: Value,
    edits: Vec<String>,
    command: Option<String>,
    failed: bool,
    items: Value,
    tokens: f64,
}

fields!(Row {
    b"cwd" => cwd,
    b"title" => title,
    b"kind" => kind,
    b"at" => at,
    b"text" => text,
    b"id" => id,
    b"tool" => tool,
    b"input" => input,
    b"edits" => edits,
    b"command" => command,
    b"failed" => failed,
    b"items" => items,
    b"tokens" => tokens,
});

const KINDS: [&str; 8] = ["user", "agent", "call", "result", "todos", "usage", "compaction", "context"];

impl Row {
    /// A field of the wrong type is a mistake to report, except in a kind that a later version adds.
    pub fn parse(line: &[u8]) -> Option<Self> {
        let (row, fits) = json::parse_checked::<Self>(line)?;
        (fits || !KINDS.contains(&row.kind.as_str())).then_some(row)
    }

    pub fn read(self, events: &mut Vec<Event>) {
        events.extend(self.cwd.map(Event::Folder));
        events.extend(self.title.map(Event::Title));
        events.extend(self.at.map(|at| Event::Time(at as u64)));
        match self.kind.as_str() {
            "user" => read_typed(&self.text, Manner::Prompt, events),
            "agent" => events.push(Event::Said { text: self.text, goes_on: None }),
            "call" => {
                let mut arguments = json::flatten(self.input);
                if arguments.is_empty() {
                    arguments = self.command.clone().unwrap_or_else(|| self.edits.join("\n"));
                }
                let intent = match self.command {
                    _ if !self.edits.is_empty() => Intent::Edit { paths: self.edits },
                    Some(command) => Intent::Run { command },
                    None => Intent::Other,
                };
                events.push(Event::Called(Call { id: self.id, tool: self.tool, arguments, intent }));
            }
            "result" => {
                let verdict = Verdict::from_failure(self.failed);
                events.push(Event::Returned(Return {
                    call: self.id,
                    text: self.text,
                    verdict,
                    handle: None,
                }));
            }
            "todos" => events.push(Event::Todos(json::todos(&self.items))),
            "usage" => events.push(Event::Usage(self.tokens as u32)),
            "compaction" => events.extend([Event::Compacted, Event::Summary(self.text)]),
            "context" => read_added(&self.text, events),
            _ => {}
        }
    }
}
