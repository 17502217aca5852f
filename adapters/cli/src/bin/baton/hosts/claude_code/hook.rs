//! Claude Code's classic hooks: one process for each, with JSON in and out.

use crate::moment::send_until_done;
use crate::wording::WORDING;
use crate::{folders, or_tell, print, situation};
use anyhow::{Context, Result};
use baton_guest::extensions::{Recording, pair};
use baton_guest::wit::{Audience, Compaction, CompactionCause, Effect, Moment, Outcome};
use baton_guest::{AGENT_SDK_ENTRYPOINTS, Policy};
use serde::Deserialize;
use serde_json::{Value, json};
use std::io;
use std::path::PathBuf;

/// Claude Code 2.1.358 replaces anything longer with a file's path and a preview.
const INJECT_LIMIT: u32 = 10_000;

#[derive(Deserialize)]
struct Input {
    hook_event_name: String,
    session_id: String,
    cwd: PathBuf,
    transcript_path: Option<PathBuf>,
    agent_id: Option<String>,
    source: Option<String>,
    trigger: Option<String>,
    custom_instructions: Option<String>,
}

/// Never fails, so that the turn goes on. The user is told of an error.
pub fn serve() {
    // A release build aborts on a panic, so there would be nothing to catch.
    std::panic::set_hook(Box::new(|panic| {
        or_tell(print(&stopped(panic.payload_as_str().unwrap_or("panic")).to_string()));
        std::process::exit(0);
    }));
    let output = answer().unwrap_or_else(|error| stopped(&format!("{error:#}")));
    or_tell(print(&output.to_string()));
}

fn answer() -> Result<Value> {
    let input: Input = serde_json::from_reader(io::stdin().lock()).context("unreadable hook input")?;
    let mut output = json!({});
    let Some(moment) = input.moment() else { return Ok(output) };

    // `cwd` follows the agent's `cd`.
    let mut disk = situation::disk(&folders::variable("CLAUDE_PROJECT_DIR").unwrap_or(input.cwd.clone()))?;
    disk.transcript = input.transcript_path.clone();
    let mut situation = situation::of(&disk, "claude-code", input.audience());
    situation.host.inject_limit = Some(INJECT_LIMIT);
    if is_sdk_application() {
        situation.environment.insert(0, pair("BATON_AUDIENCE", "application"));
    }
    let can_inject = matches!(moment, Moment::Compacted | Moment::Prompted);
    if !can_inject {
        situation.host.abilities.clear();
    }

    let (mut for_model, mut for_user) = (Vec::new(), Vec::new());
    send_until_done(&mut Policy::default(), &input.session_id, &moment, |effect| match effect {
        Effect::Inject(plain) if can_inject => {
            for_model.push(plain.text);
            Outcome::Done
        }
        Effect::Notify(notice) => {
            for_user.push(notice.text);
            Outcome::Done
        }
        other => situation::perform(&situation, &disk, &other),
    })?;

    if !for_model.is_empty() {
        // A separator could take the whole past the limit that the guest kept to.
        output["hookSpecificOutput"] =
            json!({ "hookEventName": input.hook_event_name, "additionalContext": for_model.concat() });
    }
    if !for_user.is_empty() {
        output["systemMessage"] = for_user.join("\n").into();
    }
    Ok(output)
}

impl Input {
    fn moment(&self) -> Option<Moment> {
        match self.hook_event_name.as_str() {
            "PreCompact" => Some(Moment::Compacting(Compaction {
                cause: match self.trigger.as_deref() {
                    Some("manual") => CompactionCause::Requested,
                    _ => CompactionCause::Threshold,
                },
                goal: self.custom_instructions.clone().filter(|goal| !goal.is_empty()),
            })),
            "SessionStart" if self.source.as_deref() == Some("compact") => Some(Moment::Compacted),
            "UserPromptSubmit" => Some(Moment::Prompted),
            "Stop" => Some(Recording::default().into()),
            _ => None,
        }
    }

    fn audience(&self) -> Audience {
        match std::env::var("CLAUDE_CODE_ENTRYPOINT").as_deref() {
            _ if self.agent_id.is_some() => Audience::Subagent,
            Ok("cli" | "claude-vscode" | "claude-desktop") => Audience::Interactive,
            _ => Audience::Script,
        }
    }
}

/// As the mod's `agent-sdk.ts` tells one. The TypeScript SDK keeps an entry point that it inherits from a shell.
fn is_sdk_application() -> bool {
    let variable = |name: &str| std::env::var(name).unwrap_or_default();
    let is_set = |name: &str| !variable(name).is_empty();
    let is_application = match variable("CLAUDE_CODE_ENTRYPOINT").as_str() {
        entrypoint if AGENT_SDK_ENTRYPOINTS.contains(&entrypoint) => true,
        "cli" | "sdk-cli" => is_set("CLAUDE_AGENT_SDK_VERSION"),
        // The desktop app and the IDE extensions use the SDK themselves, but do not descend from an agent's shell.
        _ => is_set("CLAUDE_CODE_CHILD_SESSION") && is_set("CLAUDE_CODE_SDK_READS_SESSION_STATE"),
    };
    is_application && variable("BATON_AUDIENCE") != "owner"
}

fn stopped(cause: &str) -> Value {
    json!({ "systemMessage": WORDING.stopped.replace("{cause}", cause) })
}
