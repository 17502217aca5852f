//! Runs one of the guest's verbs in a shell.

use crate::arguments::{Invocation, TranscriptChoice};
use crate::hosts::codex::config::{self, Config};
use crate::launch::Launch;
use crate::named_transcripts::{Listed, locate};
use crate::progress::ReadingBar;
use crate::wording::WORDING;
use crate::{folders, inspect, print, situation, tell, transcripts, write_lines};
use anyhow::{Context, Result};
use baton_cli::{Event, Repositories, drive, stamp};
use baton_guest::Policy;
use baton_guest::extensions::{Checkout, HostFlag, OtherEffect};
use baton_guest::internal::{CommandEffect, CommandFlag, OpenTranscript, TranscriptChange};
use baton_guest::wit::{Audience, CommandEvent, Effect, Outcome, Pair, Plain, ReplyStyle};
use std::io::{self, IsTerminal, Write};
use std::path::Path;

/// Returns whether the verb succeeded.
pub fn run(invocation: &Invocation) -> Result<bool> {
    reporting_errors(invocation.json, converse(invocation))
}

/// A script that asked for JSON gets an object also when the command fails.
pub fn reporting_errors(json: bool, result: Result<bool>) -> Result<bool> {
    if let (Err(error), true) = (&result, json) {
        print(&serde_json::json!({ "error": format!("{error:#}") }).to_string())?;
    }
    result
}

/// A named transcript may come from another folder, whose `.baton.json` forbids its recording.
fn settings_around_session(transcript: &Path) -> Vec<Pair> {
    let Some(folder) = transcripts::real_working_folder(transcript) else { return Vec::new() };
    let enclosing_settings = Repositories::from_environment().settings_at_and_around(&folder);
    Checkout { enclosing_settings, ..Checkout::default() }.pairs()
}

fn converse(invocation: &Invocation) -> Result<bool> {
    let mut disk = situation::disk(Path::new("."))?;
    let (mut guess, mut listed) = (Vec::new(), None);
    match &invocation.transcript {
        TranscriptChoice::File(file) => disk.transcript = Some(locate(file)?),
        TranscriptChoice::Newest => {
            disk.transcript = transcripts::of_session(&disk.project, &invocation.session);
            if disk.transcript.is_none() {
                guess.push(CommandFlag::IsNewestTranscript.pair());
                if let Some(newest) = transcripts::newest(&disk.project) {
                    guess.push(TranscriptChange { at_ms: newest.changed_ms() }.pair());
                    disk.transcript = Some(newest.path);
                }
            }
        }
        TranscriptChoice::Files(files) => listed = Some(Listed::new(files, &disk.project)?),
        TranscriptChoice::None => {}
    }
    let settings_where_it_ran = match (&invocation.transcript, &disk.transcript) {
        (TranscriptChoice::File(_), Some(file)) => settings_around_session(file),
        _ => Vec::new(),
    };
    let mut situation = situation::of(&disk, "shell", Audience::Shell);
    situation.host.extra.extend(listed.iter().flat_map(Listed::facts));
    if invocation.verb == "doctor" {
        situation.host.extra = inspect::facts();
    }
    situation.host.extra.extend(guess);
    if WORDING.agents_shell_variables.split(' ').any(|name| folders::variable(name).is_some()) {
        situation.host.extra.push(HostFlag::IsAgentsShell.pair());
    }
    if invocation.verb == "off" {
        match Config::read() {
            Ok(config) => situation.host.extra.extend(config.summaries_fact()),
            Err(error) => tell(&format!("baton: Codex's settings are left as they are: {error:#}")),
        }
    }
    let event = CommandEvent {
        stamp: stamp(&invocation.session)?,
        line: invocation.line.clone(),
        style: style(invocation.json),
        extra: Vec::new(),
    };

    let mut succeeded = false;
    let mut launch = Launch::default();
    let mut output_error = None;
    let size = disk.transcript.as_ref().and_then(|file| file.metadata().ok()).map_or(0, |file| file.len());
    let mut bar = ReadingBar::new(listed.as_ref().map_or(vec![size], Listed::sizes));
    drive(&mut Policy::default(), Event::Command(event), |effect| match bar.follow(effect) {
        Effect::Describe => situation::described(&situation, &disk, &settings_where_it_ran),
        // Here a closed pipe is a failure, so that the guest gives its claim back.
        Effect::Inject(plain) => match write_lines(io::stdout(), &plain.text) {
            Ok(()) => Outcome::Done,
            Err(error) => Outcome::Failed(Plain { text: format!("cannot print the brief: {error}") }),
        },
        Effect::Reply(answer) if answer.failed && !invocation.json => {
            tell(&answer.text);
            Outcome::Done
        }
        Effect::Reply(answer) => {
            succeeded = !answer.failed;
            output_error = print(&answer.text).err();
            Outcome::Done
        }
        Effect::Notify(notice) => {
            tell(&notice.text);
            Outcome::Done
        }
        Effect::Other(extension) if CommandEffect::RestoreSummaries.is(&extension) => {
            config::restore_summaries()
        }
        Effect::Other(extension) => match OtherEffect::read(&extension) {
            Some(OtherEffect::Confirm { question }) => confirm(&question),
            _ => launch
                .perform(&extension)
                .or_else(|| Some(listed.as_ref()?.open(OpenTranscript::read(&extension)?, &mut disk)))
                .unwrap_or_else(|| situation::perform(&situation, &disk, &Effect::Other(extension))),
        },
        other => situation::perform(&situation, &disk, &other),
    })?;
    output_error.map_or(Ok(()), Err).context("cannot write the output")?;
    Ok(succeeded && launch.run()?)
}

/// The end of the input is a no, and so is a question that cannot be shown.
fn confirm(question: &str) -> Outcome {
    if write!(io::stderr(), "{question} [y/N] ").is_err() {
        return Outcome::Missing;
    }
    let mut answer = String::new();
    if let Err(error) = io::stdin().read_line(&mut answer) {
        tell(&format!("\nbaton: cannot read the answer: {error}"));
        return Outcome::Missing;
    }
    // Only a terminal's echo of Enter ends the question's line.
    if !(io::stdin().is_terminal() && answer.ends_with('\n')) {
        tell("\n");
    }
    match answer.trim().to_lowercase().as_str() {
        "y" | "yes" => Outcome::Done,
        _ => Outcome::Missing,
    }
}

/// Whether somebody can both type and read.
pub fn has_terminal() -> bool {
    io::stdin().is_terminal() && io::stdout().is_terminal()
}

pub fn is_terminal_dumb() -> bool {
    std::env::var_os("TERM").is_some_and(|terminal| terminal == "dumb")
}

fn style(json: bool) -> ReplyStyle {
    if json {
        ReplyStyle::Json
    } else if io::stdout().is_terminal() && folders::variable("NO_COLOR").is_none() && !is_terminal_dumb() {
        ReplyStyle::Colour
    } else {
        ReplyStyle::Text
    }
}
