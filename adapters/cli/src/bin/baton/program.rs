//! Asks a host's own program.

use serde_json::{Value, json};
use std::cell::OnceCell;
use std::io::{BufRead, BufReader, Read, Seek, Write};
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;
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

    /// Returns None if it cannot be started, or does not end in time.
    pub fn run(&self, arguments: &[&str]) -> Option<Output> {
        Self::wait_for(&mut self.command(arguments))
    }

    /// As `run`, but in an empty folder, so that the host runs no code of the project at hand. A host migrates its data as
    /// it starts, so each of the variables `moved` names a scratch path, as does that of Baton's store.
    pub fn run_apart(command: &mut Command, moved: &[&str]) -> Option<Output> {
        let (folder, scratch) = (tempfile::tempdir().ok()?, tempfile::tempdir().ok()?);
        command.envs(moved.iter().chain(&["BATON_HOME"]).map(|name| (name, scratch.path().join(name))));
        Self::wait_for(command.current_dir(folder.path()).env("PWD", folder.path()))
    }

    fn wait_for(command: &mut Command) -> Option<Output> {
        // A pipe would fill up while nobody reads it, and a child of the host could hold it open.
        let (stdout, stderr) = (tempfile::tempfile().ok()?, tempfile::tempfile().ok()?);
        command.stdin(Stdio::null()).stdout(stdout.try_clone().ok()?);
        let mut child = command.stderr(stderr.try_clone().ok()?).spawn().ok()?;
        let Ok(Some(status)) = child.wait_timeout(PATIENCE) else {
            _ = child.kill().and_then(|()| child.wait());
            return None;
        };
        let [stdout, stderr] = [stdout, stderr].map(|mut file| {
            let mut bytes = Vec::new();
            _ = file.rewind().and_then(|()| file.read_to_end(&mut bytes));
            bytes
        });
        Some(Output { status, stdout, stderr })
    }

    /// Makes JSON-RPC calls over its input and output, and returns the result of the last.
    pub fn call(&self, arguments: &[&str], calls: &[(&str, Value)]) -> Option<Value> {
        let request =
            |(method, params): &(&str, Value)| json!({ "id": method, "method": method, "params": params });
        let requests: Vec<Value> = calls.iter().map(request).collect();
        Self::exchange(&mut self.command(arguments), &requests)?.get("result").cloned()
    }

    /// Writes each request as a line of JSON, and waits for the line that has its `id`. Returns the last of those.
    pub fn exchange(command: &mut Command, requests: &[Value]) -> Option<Value> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().ok()?;
        let (mut input, output) = (child.stdin.take()?, BufReader::new(child.stdout.take()?));
        let (sender, messages) = mpsc::channel::<Value>();
        thread::spawn(move || {
            let mut messages =
                output.lines().map_while(Result::ok).filter_map(|line| serde_json::from_str(&line).ok());
            messages.try_for_each(|message| sender.send(message))
        });
        let response = requests.iter().try_fold(Value::Null, |_, request| {
            writeln!(input, "{request}").ok()?;
            std::iter::from_fn(|| messages.recv_timeout(PATIENCE).ok())
                .find(|message| message["id"] == request["id"])
        });
        // The end of its input ends it, along with any program that it has started.
        drop(input);
        if !matches!(child.wait_timeout(PATIENCE), Ok(Some(_))) {
            _ = child.kill().and_then(|()| child.wait());
        }
        response
    }

    pub fn version(&self) -> Option<String> {
        self.version.get_or_init(|| self.printed_version()).clone()
    }

    /// Hosts print it as `2.1.358 (Claude Code)`, `Hermes Agent v0.19.0` or `omp/18.2.3`. Older pi uses stderr.
    fn printed_version(&self) -> Option<String> {
        let output = self.run(&["--version"]).filter(|output| output.status.success())?;
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).ok()?;
        let mut words = printed.split([' ', '/', '\r', '\n']).map(|word| word.trim_start_matches('v'));
        let is_version = |word: &&str| word.starts_with(|c: char| c.is_ascii_digit()) && word.contains('.');
        words.find(is_version).map(Into::into)
    }
}
