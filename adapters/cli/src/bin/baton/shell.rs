//! Runs one of the guest's verbs in a shell.

use crate::arguments::{Invocation, Source};
use crate::{adapters, homes, newest, print, session, tell, write_lines};
use anyhow::{Context, Result, ensure};
use baton_cli::{Event, drive, stamp};
use baton_guest::Policy;
use baton_guest::wit::{Audience, CommandEvent, Effect, Outcome, Plain, ReplyStyle};
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

/// Returns whether the verb succeeded.
pub fn run(invocation: &Invocation) -> Result<bool> {
    let result = converse(invocation);
    if let (Err(error), true) = (&result, invocation.json) {
        print(&serde_json::json!({ "error": format!("{error:#}") }).to_string())?;
    }
    result
}

fn converse(invocation: &Invocation) -> Result<bool> {
    let mut disk = session::disk(Path::new("."))?;
    disk.transcript = match &invocation.source {
        Source::File(file) => Some(locate(file)?),
        Source::Newest => newest::transcript(&disk.project),
        Source::None => None,
    };
    let mut situation = session::situation(&disk, "shell", Audience::Shell);
    if invocation.verb == "doctor" {
        situation.host.extra = adapters::installed();
    }
    let event = CommandEvent {
        stamp: stamp(&invocation.session)?,
        line: invocation.line.clone(),
        style: style(invocation.json),
        extra: Vec::new(),
    };

    let mut succeeded = false;
    let mut output_error = None;
    drive(&mut Policy::default(), Event::Command(event), |effect| match effect {
        Effect::Describe => Outcome::Described(situation.clone()),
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
        other => disk.perform(&other).unwrap_or(Outcome::Unsupported),
    })?;
    output_error.map_or(Ok(succeeded), Err).context("cannot write the output")
}

fn locate(file: &Path) -> Result<PathBuf> {
    let cannot_read = || format!("cannot read {}", file.display());
    let is_file = file.metadata().with_context(cannot_read)?.is_file();
    ensure!(is_file, "{} is not a regular file", file.display());
    dunce::canonicalize(file).with_context(cannot_read)
}

fn style(json: bool) -> ReplyStyle {
    let is_dumb = std::env::var_os("TERM").is_some_and(|terminal| terminal == "dumb");
    if json {
        ReplyStyle::Json
    } else if io::stdout().is_terminal() && homes::variable("NO_COLOR").is_none() && !is_dumb {
        ReplyStyle::Colour
    } else {
        ReplyStyle::Text
    }
}
