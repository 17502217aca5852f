//! The items that Codex writes as a command, an edit or a call of a server ends.

use super::{Calls, add_call, shell};
use crate::text::fingerprint;
use crate::transcript::codex::rows::Payload;
use crate::transcript::event::{Event, Intent, Return, Verdict};
use crate::transcript::json::{self, field, items};
use serde_json::Value;

/// What a script may print around each result that it passes on.
const SCRIPT_WRAPPING_BYTES: usize = 200;

impl Calls {
    /// A command may end after its turn has, and then it must not look as if the agent worked on.
    pub fn read_item(&mut self, mut item: Payload, is_in_turn: bool, events: &mut Vec<Event>) {
        let id = fingerprint(item.call_id.as_ref().unwrap_or(&item.id));
        let verdict = match item.status.as_str() {
            "declined" => Verdict::Refused,
            status => Verdict::from_failure(status == "failed" || item.success == Some(false)),
        };
        let direct = self.direct.iter_mut().rfind(|call| call.id == id);
        let (tool, arguments, intent, text) = match (item.kind.as_str(), direct) {
            ("SubAgentActivity" | "sub_agent_activity", _) if item.detail == "completed" => {
                return events.push(Event::JobEnded { id: item.agent_path });
            }
            ("CommandExecution" | "exec_command_end", direct) if item.source != "user_shell" => {
                self.has_command_items |= direct.is_none();
                if direct.is_some() && self.end_process(&item.process_id, events).is_none() {
                    return;
                }
                let line = shell::command_line(&item.command);
                let intent = shell::intent(&line, &shell::path_in(&item.cwd), &self.folder);
                ("exec_command".into(), line, intent, item.output.take_text())
            }
            ("FileChange" | "patch_apply_end", None) if is_in_turn => {
                let intent = Intent::Edit { paths: changed_paths(&mut item.changes) };
                ("apply_patch".into(), json::flatten(item.changes), intent, item.text + &item.stderr)
            }
            // A patch that was given to the shell, or that a script applied after its turn.
            ("FileChange" | "patch_apply_end", call)
                if call.as_ref().is_none_or(|call| call.tool != "apply_patch") =>
            {
                return events.extend(
                    (verdict == Verdict::Succeeded).then(|| Event::Edited(changed_paths(&mut item.changes))),
                );
            }
            ("McpToolCall", None) => {
                let texts = items(&item.detail["content"]).iter().filter_map(|part| part["text"].as_str());
                let tool = format!("mcp__{}__{}", item.namespace, item.name);
                (tool, json::flatten(item.input), Intent::Other, texts.collect::<Vec<_>>().join("\n"))
            }
            ("McpToolCall", Some(call)) => return call.has_failed = verdict != Verdict::Succeeded,
            _ => return,
        };
        if is_in_turn {
            // As JSON, a text is a little longer.
            self.passed_on_bytes += text.len() + text.len() / 4 + SCRIPT_WRAPPING_BYTES;
            let result = Return {
                exit_code: item.exit_code.map(|code| code as i64),
                ..Return::new("", text, verdict)
            };
            add_call(&tool, &arguments, intent, result, events);
        }
    }
}

fn changed_paths(changes: &mut Value) -> Vec<String> {
    changes.sort_all_objects();
    let changes = changes.as_object().into_iter().flatten();
    let paths = changes.flat_map(|(path, change)| [Some(path.clone()), field(change, &["move_path"])]);
    paths.flatten().collect()
}
