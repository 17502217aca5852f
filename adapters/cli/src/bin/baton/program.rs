//! Runs a host's own program, always with a limit on its time.

use crate::or_tell;
use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};
use std::cell::OnceCell;
use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Output, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};
use wait_timeout::ChildExt;

/// Hermes compiles the component at its first start, and OpenCode 1 may wait 70 s for a registry.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Program {
    pub file: PathBuf,
    /// Some hosts take seconds to print it.
    version: OnceCell<Option<String>>,
}

impl Program {
    pub fn at(file: PathBuf) -> Self {
        Self { file, version: OnceCell::new() }
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(&self.file);
        command.args(arguments);
        command
    }

    /// Fails if it cannot be started, or does not end in time.
    pub fn run(&self, arguments: &[&str]) -> Result<Output> {
        run(&mut self.command(arguments))
    }

    /// As `run`, but in an empty folder, so that the host runs no code of the project at hand. A host migrates its data as
    /// it starts, so each of the variables `moved` names a scratch path, as does that of Baton's store.
    pub fn run_apart(command: &mut Command, moved: &[&str]) -> Result<Output> {
        let (folder, scratch) = (tempfile::tempdir()?, tempfile::tempdir()?);
        command.envs(moved.iter().chain(&["BATON_HOME"]).map(|name| (name, scratch.path().join(name))));
        run(command.current_dir(folder.path()).env("PWD", folder.path()))
    }

    /// Makes JSON-RPC calls over its input and output, and returns the result of the last.
    pub fn call(&self, arguments: &[&str], calls: &[(&str, Value)]) -> Result<Value> {
        let request =
            |(method, params): &(&str, Value)| json!({ "id": method, "method": method, "params": params });
        let requests: Vec<Value> = calls.iter().map(request).collect();
        let mut command = self.command(arguments);
        let response = Self::exchange(&mut command, &requests)?;
        response.get("result").cloned().with_context(|| format!("{} answers {response}", quoted(&command)))
    }

    /// Writes each request as a line of JSON, and waits for the line that has its `id`. Returns the last of those.
    pub fn exchange(command: &mut Command, requests: &[Value]) -> Result<Value> {
        let mut child = start(command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()))?;
        let (mut input, output) = child.stdin.take().zip(child.stdout.take()).context("it has no pipes")?;
        let (sender, messages) = mpsc::channel::<Value>();
        thread::spawn(move || {
            let lines = BufReader::new(output).lines().map_while(Result::ok);
            lines
                .filter_map(|line| serde_json::from_str(&line).ok())
                .try_for_each(|message| sender.send(message))
        });
        let response = requests.iter().try_fold(Value::Null, |_, request| -> Result<Value> {
            writeln!(input, "{request}")?;
            let deadline = Instant::now() + PATIENCE;
            loop {
                let message = messages.recv_timeout(deadline.saturating_duration_since(Instant::now()))?;
                if message["id"] == request["id"] {
                    return Ok(message);
                }
            }
        });
        // The end of its input ends it, along with any program that it has started.
        drop(input);
        or_tell(wait_or_kill(&mut child, command, PATIENCE));
        response.with_context(|| format!("{} gives no answer", quoted(command)))
    }

    pub fn version(&self) -> Option<String> {
        self.version.get_or_init(|| self.printed_version()).clone()
    }

    /// Hosts print it as `2.1.358 (Claude Code)`, `Hermes Agent v0.19.0` or `omp/18.2.3`. Older pi uses stderr.
    fn printed_version(&self) -> Option<String> {
        let output = or_tell(self.run(&["--version"])).filter(|output| output.status.success())?;
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).ok()?;
        let mut words = printed.split([' ', '/', '\r', '\n']).map(|word| word.trim_start_matches('v'));
        let is_version = |word: &&str| word.starts_with(|c: char| c.is_ascii_digit()) && word.contains('.');
        words.find(is_version).map(Into::into)
    }
}

/// Fails if it cannot be started, or does not end in time.
pub fn run(command: &mut Command) -> Result<Output> {
    run_within(command, PATIENCE)
}

/// Its input is closed, so that no host waits for an answer.
pub fn run_within(command: &mut Command, limit: Duration) -> Result<Output> {
    // A pipe would fill up while nobody reads it, and a child of the host could hold it open.
    let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
    let mut child =
        start(command.stdin(Stdio::null()).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?))?;
    let status = wait_or_kill(&mut child, command, limit)?;
    Ok(Output { status, stdout: read_from_start(stdout)?, stderr: read_from_start(stderr)? })
}

/// What a program that succeeded has printed. For any other, the error has all that it wrote.
pub fn printed_by(output: &Output) -> Result<String> {
    let [printed, complaint] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    ensure!(output.status.success(), "{}\n{}", output.status, format!("{printed}{complaint}").trim());
    Ok(printed.trim().into())
}

/// As the user would type it, in backticks.
pub fn quoted(command: &Command) -> String {
    let program = Path::new(command.get_program());
    let words = program.file_stem().into_iter().chain(command.get_args()).map(OsStr::to_string_lossy);
    format!("`{}`", words.collect::<Vec<_>>().join(" "))
}

fn start(command: &mut Command) -> Result<Child> {
    command.spawn().with_context(|| format!("cannot start {}", command.get_program().display()))
}

fn wait_or_kill(child: &mut Child, command: &Command, limit: Duration) -> Result<ExitStatus> {
    if let Some(status) = child.wait_timeout(limit)? {
        return Ok(status);
    }
    child.kill()?;
    child.wait()?;
    bail!("{} did not end within {}", quoted(command), humantime::format_duration(limit))
}

fn read_from_start(mut file: File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

#[cfg(unix)]
#[test]
fn program_that_hangs_is_ended_and_named() {
    let error = run_within(Command::new("sleep").arg("3600"), Duration::from_millis(1)).unwrap_err();
    assert_eq!(error.to_string(), "`sleep 3600` did not end within 1ms");
}
