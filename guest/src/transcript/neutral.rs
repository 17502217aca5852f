//! The format that any other host can emit. `docs/embedding.md` defines it.

use super::event::{Call, Event, Intent, Manner, Return, Verdict};
use super::json;
use super::user_role::{read_added, read_typed};
use serde::Deserialize;
use serde_json::Value;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Row {
    cwd: Option<String>,
    title: Option<String>,
    kind: String,
    at: Option<u64>,
    text: String,
    id: String,
    tool: String,
    input: Value,
    edits: Vec<String>,
    command: Option<String>,
    failed: bool,
    items: Value,
    tokens: u32,
}

pub const ROW_KINDS: [&str; 8] =
    ["user", "agent", "call", "result", "todos", "usage", "compaction", "context"];

impl Row {
    pub fn read(self, events: &mut Vec<Event>) {
        events.extend(self.cwd.map(Event::Folder));
        events.extend(self.title.map(Event::Title));
        events.extend(self.at.map(Event::Time));
        match self.kind.as_str() {
            "user" => read_typed(&self.text, Manner::Prompt, events),
            "agent" => events.push(Event::Said { text: self.text, goes_on: false }),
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
            "usage" => events.push(Event::Usage(self.tokens)),
            "compaction" => events.extend([Event::Compacted, Event::Summary(self.text)]),
            "context" => read_added(&self.text, events),
            _ => {}
        }
    }
}
