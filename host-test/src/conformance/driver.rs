//! A driver under test, as the runner sees it: processes that speak [`super::protocol`].

use super::native::{Instantiate, Shim};
use super::protocol::{Report, Request, write_line};
use anyhow::{Context, Result, anyhow};
use std::io::{self, BufRead, BufReader, PipeWriter};
use std::path::Path;
use std::process::{Child, Command};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

/// Long enough to compile a component, or to burn its fuel, on a busy machine.
const PATIENCE: Duration = Duration::from_secs(180);
/// As a main thread has. The native guest needs over 2 MiB when it is not optimised.
const STACK_BYTES: usize = 8 << 20;

enum Launch {
    Thread(Instantiate),
    Command(Box<dyn Fn() -> Command + Send>),
}

pub struct Driver {
    pub name: String,
    launch: Launch,
    pub(super) restarts_after_events: bool,
    /// Kept from case to case, since some are slow to start.
    processes: Vec<Process>,
}

impl Driver {
    pub fn from_command(name: &str, command: impl Fn() -> Command + Send + 'static) -> Self {
        Self::new(name, Launch::Command(Box::new(command)))
    }

    /// The Rust driver. Its processes are threads, which share the compiled component.
    pub fn from_guest(name: &str, instantiate: Instantiate) -> Self {
        Self::new(name, Launch::Thread(instantiate))
    }

    fn new(name: &str, launch: Launch) -> Self {
        Self { name: name.into(), launch, restarts_after_events: false, processes: Vec::new() }
    }

    /// Has it make a new instance after every event, as a host does that starts a process for each.
    pub fn restarting(self) -> Self {
        Self { restarts_after_events: true, ..self }
    }

    /// Starts a process ahead of the first case, so that a command that cannot run is one error and not one a case.
    pub fn start(&mut self) -> Result<()> {
        self.processes.push(Process::start(&self.launch)?);
        Ok(())
    }

    /// An event that comes while a task waits must leave that task its instance.
    pub(super) fn end_event(&mut self) {
        if self.restarts_after_events && self.processes.iter().all(|process| process.open_tasks == 0) {
            self.restart();
        }
    }

    /// Makes every process forget its instance, and turn to `store` at its next task.
    pub(super) fn restart(&mut self) {
        self.processes.retain(|process| process.open_tasks == 0);
        for process in &mut self.processes {
            process.is_open = false;
        }
    }

    pub(super) fn process(&mut self, index: usize, store: &Path) -> Result<&mut Process> {
        while self.processes.len() <= index {
            self.processes.push(Process::start(&self.launch)?);
        }
        let process = &mut self.processes[index];
        if !process.is_open {
            process.send(&Request::Open(store.into()))?;
            process.is_open = true;
        }
        Ok(process)
    }
}

pub(super) struct Process {
    child: Option<Child>,
    requests: PipeWriter,
    reports: Receiver<String>,
    is_open: bool,
    /// Above zero after a case that was cut short, which leaves the process of no further use.
    open_tasks: usize,
}

impl Process {
    fn start(launch: &Launch) -> Result<Self> {
        let (input, requests) = io::pipe()?;
        let (lines, output) = io::pipe()?;
        let child = match launch {
            Launch::Thread(instantiate) => {
                let instantiate = instantiate.clone();
                thread::Builder::new()
                    .stack_size(STACK_BYTES)
                    .spawn(|| Shim::serve(input, output, instantiate))?;
                None
            }
            Launch::Command(command) => {
                let mut command = command();
                Some(
                    command
                        .stdin(input)
                        .stdout(output)
                        .spawn()
                        .with_context(|| format!("cannot run {command:?}"))?,
                )
            }
        };
        let (sender, reports) = mpsc::channel();
        thread::spawn(move || {
            BufReader::new(lines).lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Ok(Self { child, requests, reports, is_open: false, open_tasks: 0 })
    }

    pub fn send(&mut self, request: &Request) -> Result<()> {
        self.open_tasks += usize::from(matches!(request, Request::Call { .. }));
        write_line(&mut self.requests, request).context("the driver has exited")
    }

    pub fn receive(&mut self) -> Result<Report> {
        let line = self.reports.recv_timeout(PATIENCE).map_err(|error| match error {
            RecvTimeoutError::Timeout => anyhow!("the driver was silent for {PATIENCE:?}"),
            RecvTimeoutError::Disconnected => anyhow!("the driver has exited"),
        })?;
        let report =
            serde_json::from_str(&line).with_context(|| format!("the driver wrote `{line:.200}`"))?;
        self.open_tasks -= usize::from(matches!(report, Report::Ended(_)));
        Ok(report)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if let Some(child) = &mut self.child {
            drop(child.kill().and_then(|()| child.wait()));
        }
    }
}
