//! The hooks that need a process of their own, since only those may add text of any length or stop Codex.

use super::config::Config;
use super::opening;
use super::rows::WindowState;
use super::task::Output;
use super::thread::Thread;
use super::variables;
use crate::wording::WORDING;
use crate::{or_tell, print};
use anyhow::{Context, Result, ensure};
use baton_guest::Policy;
use baton_guest::wit::{Ability, Moment};
use serde::Deserialize;
use serde_json::{Value, json};
use std::io;
use std::path::PathBuf;

#[derive(Deserialize)]
struct Input {
    hook_event_name: String,
    session_id: String,
    cwd: PathBuf,
    transcript_path: Option<PathBuf>,
    #[serde(default)]
    prompt: String,
    agent_id: Option<String>,
}

pub fn serve() -> Result<()> {
    let input: Input = serde_json::from_reader(io::stdin().lock()).context("unreadable hook input")?;
    let output = match (input.hook_event_name.as_str(), input.command()) {
        ("PreCompact", _) => guard(&input),
        ("SessionStart", _) => input.present(add_missing_brief(&input)),
        ("UserPromptSubmit", Some(line)) => run_command(&input, &line),
        ("UserPromptSubmit", None) => input.present(prompted(&input)),
        _ => json!({}),
    };
    Ok(print(&output.to_string())?)
}

impl Input {
    fn thread(&self) -> Result<Thread> {
        match &self.transcript_path {
            Some(path) => Thread::at(path.clone()),
            None => Thread::unsaved(
                self.agent_id.as_ref().unwrap_or(&self.session_id),
                &self.cwd,
                self.agent_id.is_some(),
            ),
        }
    }

    fn prompted_thread(&self) -> Result<Thread> {
        // A subagent's prompt comes from no terminal.
        if self.agent_id.is_none() {
            variables::save_for_turn(&self.session_id, &self.cwd)?;
        }
        self.thread()
    }

    /// What follows `$baton`. A subagent's prompt is another agent's, who may not run commands.
    fn command(&self) -> Option<String> {
        if self.agent_id.is_some() {
            return None;
        }
        match self.prompt.trim_start().strip_prefix("$baton") {
            Some(line) => (line.is_empty() || line.starts_with(char::is_whitespace)).then(|| line.into()),
            None => opening::command_in(&self.prompt),
        }
    }

    fn present(&self, result: Result<Output>) -> Value {
        let stopped = |error| WORDING.stopped.replace("{cause}", &format!("{error:#}"));
        let Output { for_model, for_user, .. } =
            result.unwrap_or_else(|error| Output { for_user: vec![stopped(error)], ..Output::default() });
        let mut output = json!({});
        if !for_model.is_empty() {
            output["hookSpecificOutput"] =
                json!({ "hookEventName": self.hook_event_name, "additionalContext": for_model.join("\n") });
        }
        if !for_user.is_empty() {
            output["systemMessage"] = for_user.join("\n").into();
        }
        output
    }
}

fn prompted(input: &Input) -> Result<Output> {
    input
        .prompted_thread()?
        .task()
        .able_to(&[Ability::Inject])
        .send_moment(&mut Policy::default(), Moment::Prompted)
}

/// Codex neither sends nor saves a prompt that a hook blocks, but it keeps the context that comes with it.
fn run_command(input: &Input, line: &str) -> Value {
    let result = input.prompted_thread().and_then(|thread| {
        thread.task().able_to(&[Ability::Inject, Ability::Submit]).command(&mut Policy::default(), line)
    });
    let result = result.map(Output::with_reply_for_user);
    let goes_on = result.as_ref().is_ok_and(|output| output.starts_turn);
    let mut output = input.present(result);
    if !goes_on {
        let reason = output.as_object_mut().and_then(|fields| fields.remove("systemMessage"));
        (output["decision"], output["reason"]) = ("block".into(), reason.unwrap_or("$baton".into()));
    }
    output
}

/// It also runs on a resume, since the hook for a compaction is lost if the user quits before their next prompt.
fn add_missing_brief(input: &Input) -> Result<Output> {
    let (thread, policy) = (input.thread()?, &mut Policy::default());
    if input.transcript_path.is_none() {
        return Ok(Output::default());
    }
    match thread.rows()?.window_state()? {
        WindowState::Emptied => thread.task().refill(policy),
        WindowState::JustSummarised => {
            thread.task().able_to(&[Ability::Inject]).send_moment(policy, Moment::Compacted)
        }
        WindowState::Informed => Ok(Output::default()),
    }
}

/// Ends the turn with the history whole, if Codex is about to drop it and no brief could follow. Where the user has
/// turned the feature on, the turn would go on without Baton, and so it must with it.
fn guard(input: &Input) -> Value {
    // A loaded thread keeps the feature when the setting goes.
    let has_feature = || input.thread()?.rows()?.has_fresh_window();
    let empties = or_tell(Config::read()).is_some_and(|config| config.has_fresh_window())
        || (input.transcript_path.is_some() && or_tell(has_feature()) == Some(true));
    match if empties { try_brief(input) } else { Ok(()) } {
        Ok(()) => json!({}),
        Err(error) => {
            let reason = WORDING.history_kept.replace("{cause}", format!("{error:#}").trim_end_matches('.'));
            json!({ "continue": false, "stopReason": reason })
        }
    }
}

/// `review` starts from the last handoff, and so is quick. `brief` needs no store.
fn try_brief(input: &Input) -> Result<()> {
    ensure!(input.transcript_path.is_some(), "Codex does not save this thread");
    let run =
        |verb| Ok::<_, anyhow::Error>(input.thread()?.task().command(&mut Policy::default(), verb)?.answer());
    if run("review")?.failed {
        let answer = run("brief")?;
        ensure!(!answer.failed, answer.text);
    }
    Ok(())
}
