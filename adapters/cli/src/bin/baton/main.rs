//! The `baton` command. It translates arguments into events, and effects into output.

mod arguments;
mod browse;
mod files;
mod folders;
mod hosts;
mod import;
mod inspect;
mod install;
mod jsonc;
mod launch;
mod moment;
mod named_transcripts;
mod program;
mod progress;
mod shell;
mod situation;
mod transcripts;
mod upkeep;
mod wording;

use anyhow::{Result, anyhow};
use arguments::CommandLine;
use hosts::claude_code::{hook, hook_settings};
use hosts::codex;
use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

/// A tenth of a long read went to the system's allocator, and the static builds' is slower still.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let result = match arguments::parse() {
        Ok(command_line) => serve(command_line),
        // clap's own status for bad usage is 2, with which a hook would block the user's prompt.
        Err(usage) if usage.use_stderr() && arguments::asks_for_json() => {
            shell::reporting_errors(true, Err(anyhow!(arguments::cause(&usage))))
        }
        Err(usage) => {
            // Only a reader that has left makes this fail, and the status still tells.
            _ = usage.print();
            Ok(!usage.use_stderr())
        }
    };
    match result {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            tell(&format!("baton: {error:#}"));
            ExitCode::FAILURE
        }
    }
}

/// Returns whether the command succeeded.
fn serve(command_line: CommandLine) -> Result<bool> {
    match command_line {
        CommandLine::Verb(invocation) => return shell::run(&invocation),
        CommandLine::Browse { json } => return shell::reporting_errors(json, browse::run(json)),
        CommandLine::Import { json, repository } => {
            return shell::reporting_errors(json, import::run(json, repository.as_deref()));
        }
        CommandLine::Install(options) => {
            return shell::reporting_errors(options.json, install::install(&options));
        }
        CommandLine::Uninstall(options) => {
            return shell::reporting_errors(options.json, install::uninstall(&options));
        }
        CommandLine::Help(text) => print(&text)?,
        CommandLine::Codex(entry) => codex::entry::serve(entry)?,
        CommandLine::Hook => hook::serve(),
        CommandLine::InstallHooks { dry_run, json } => return report(json, hook_settings::install(dry_run)),
        CommandLine::UninstallHooks { dry_run, json } => {
            return report(json, hook_settings::uninstall(dry_run));
        }
        CommandLine::Completions(shell) => print(&arguments::completions(shell))?,
    }
    Ok(true)
}

fn report(json: bool, message: Result<String>) -> Result<bool> {
    let printed = message.and_then(|message| {
        print(&if json { serde_json::json!({ "message": message }).to_string() } else { message })?;
        Ok(true)
    });
    shell::reporting_errors(json, printed)
}

/// Prints whole lines. A reader that has left, as `head` does, is no error.
fn print(text: &str) -> io::Result<()> {
    match write_lines(io::stdout(), text) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        other => other,
    }
}

/// A failure to write to stderr has nowhere to go.
fn tell(text: &str) {
    _ = write_lines(io::stderr(), text);
}

/// For a failure that the work goes on after. A hook's or a server's stderr goes to its host's log.
fn or_tell<T>(result: Result<T, impl Into<anyhow::Error>>) -> Option<T> {
    result.map_err(|error| tell(&format!("baton: {:#}", error.into()))).ok()
}

fn write_lines(mut output: impl Write, text: &str) -> io::Result<()> {
    output.write_all(text.as_bytes())?;
    if !text.is_empty() && !text.ends_with('\n') {
        output.write_all(b"\n")?;
    }
    output.flush()
}
