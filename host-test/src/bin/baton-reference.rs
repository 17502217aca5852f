use anyhow::{Context, Result};
use baton_cli::{Disk, Event, Store, drive, stamp};
use baton_guest::wit::{
    Audience, Bulk, Chunk, CommandEvent, Effect, Host, Outcome, Plain, Profile, Reading, ReplyStyle,
    Situation, Transcript,
};
use baton_host_test::component::{Component, Instance};
use clap::Parser;
use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

/// Runs Baton's verbs on a transcript through a component, on wasmtime and in a scratch store.
#[derive(Parser)]
struct Arguments {
    /// Print each command's seconds to stderr, without the time to compile
    #[arg(long)]
    time: bool,
    component: PathBuf,
    transcript: PathBuf,
    /// One argument for each, such as `replay` or `"brief --budget 4000"`
    #[arg(required = true)]
    commands: Vec<String>,
}

fn main() -> ExitCode {
    match run(&Arguments::parse()) {
        Err(error) if error.downcast_ref().map(io::Error::kind) != Some(io::ErrorKind::BrokenPipe) => {
            eprintln!("{error:#}");
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

fn run(arguments: &Arguments) -> Result<()> {
    let transcript = &arguments.transcript;
    let transcript =
        transcript.canonicalize().with_context(|| format!("cannot read {}", transcript.display()))?;
    let mut guest = Component::load(&arguments.component)?.instantiate()?;
    let scratch = tempfile::tempdir()?;
    let disk = Disk {
        store: Store::at(scratch.path()),
        project: std::env::current_dir()?,
        transcript: Some(transcript),
    };
    for (index, line) in arguments.commands.iter().enumerate() {
        let start = Instant::now();
        let reply = run_command(&mut guest, &disk, line)?;
        if arguments.time {
            eprintln!("{:.6}", start.elapsed().as_secs_f64());
        }
        writeln!(io::stdout(), "{}{}", if index > 0 { "\n" } else { "" }, reply.trim_end())?;
    }
    Ok(())
}

fn run_command(guest: &mut Instance, disk: &Disk, line: &str) -> Result<String> {
    let has_colour = io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    let style = if has_colour { ReplyStyle::Colour } else { ReplyStyle::Text };
    let event = CommandEvent { stamp: stamp("")?, line: line.into(), style, extra: Vec::new() };
    let mut reply = None;
    drive(guest, Event::Command(event), |effect| match effect {
        Effect::Describe => Outcome::Described(situation(disk)),
        Effect::Notify(notice) => {
            eprintln!("{}", notice.text);
            Outcome::Done
        }
        Effect::Reply(answer) => {
            reply = Some(answer);
            Outcome::Done
        }
        other => match disk.perform(&other) {
            Some(Outcome::Chunk(chunk)) => Outcome::Chunk(as_text(chunk)),
            outcome => outcome.unwrap_or(Outcome::Unsupported),
        },
    })?;
    let reply = reply.context("the component did not reply")?;
    anyhow::ensure!(!reply.failed, reply.text);
    Ok(reply.text)
}

/// A dynamic `list<u8>` crosses one value at a time, and a string in one copy.
fn as_text(mut chunk: Chunk) -> Chunk {
    let Bulk::Bytes(encoded) = &chunk.data else { return chunk };
    let whole = match str::from_utf8(&encoded.bytes) {
        Ok(text) => text,
        // The character that the chunk cuts is left to the next one.
        Err(error) if error.error_len().is_none() && error.valid_up_to() > 0 && !chunk.last => {
            str::from_utf8(&encoded.bytes[..error.valid_up_to()]).expect("valid so far")
        }
        Err(_) => return chunk,
    };
    chunk.next -= (encoded.bytes.len() - whole.len()) as u64;
    chunk.data = Bulk::Text(Plain { text: whole.into() });
    chunk
}

fn situation(disk: &Disk) -> Situation {
    Situation {
        host: Host {
            name: "shell".into(),
            abilities: Vec::new(),
            inject_limit: None,
            recall_tool: None,
            store_path: disk.store.root().display().to_string(),
            extra: Vec::new(),
        },
        audience: Audience::Shell,
        project: disk.project.display().to_string(),
        title: None,
        transcript: disk
            .transcript
            .as_ref()
            .map(|path| Transcript { name: path.display().to_string(), by_row: false }),
        profile: Profile {
            model: None,
            provider: None,
            endpoint: None,
            thinking: None,
            iteration_budget: None,
            extra: Vec::new(),
        },
        reading: Reading { counted: None, estimated: None, window: None, wall: None },
        environment: baton_cli::environment(),
        extra: Vec::new(),
    }
}
