//! The terminals that use Codex's daemon, with the `BATON_` variables that the user started each with.
//!
//! The daemon runs the hooks and servers of all terminals, in the environment of the one that started it. Codex 0.177
//! passes on nothing of a later one's, so the system's list of processes is the only source.

use super::Codex;
use super::variables::{self, Variables};
use crate::files;
use crate::hosts::Host;
use std::iter::successors;
use std::path::{Path, PathBuf};
use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

/// With one of these subcommands, Codex runs its threads itself.
const WITHOUT_DAEMON: [&str; 5] = ["app-server", "exec", "e", "review", "exec-server"];
/// Each of these options takes exactly one value.
const WITH_VALUE: [&str; 12] = [
    "-C",
    "--cd",
    "-c",
    "--config",
    "-m",
    "--model",
    "-p",
    "--profile",
    "-s",
    "--sandbox",
    "--enable",
    "--disable",
];
/// An argument that starts with one of these may open a thread of another folder.
const LEAVING_FOLDER: [&str; 6] = ["-C", "--cd", "--worktree", "resume", "fork", "agents"];
const MAX_ANCESTORS: usize = 32;

pub struct Client {
    pub variables: Variables,
    /// None if its thread may be in any folder.
    folder: Option<PathBuf>,
    kind: ProcessKind,
}

/// What its arguments show a process of Codex's to be.
#[derive(Clone, Copy, Debug, PartialEq)]
enum ProcessKind {
    Terminal,
    Standalone,
    Unclear,
}

pub struct Daemon {
    id: Pid,
    processes: System,
}

impl Daemon {
    /// Returns None if the Codex that has started this program is no daemon.
    pub fn above_this_process() -> Option<Self> {
        let (mut processes, mut id) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
        for _ in 0..MAX_ANCESTORS {
            processes.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), false, with_arguments());
            let process = processes.process(id)?;
            if is_codex(process) {
                return listens_for_clients(process).then_some(Self { id, processes });
            }
            id = process.parent()?;
        }
        None
    }

    /// Those that may be the one in which a thread of `folder` is open. Codex does not say which it is.
    pub fn clients_for(self, folder: &Path) -> Vec<Client> {
        let mut clients = self.clients();
        // A terminal can also move to another folder after it has started.
        if clients.iter().any(|client| client.folder.as_ref().is_some_and(|own| files::is_same(own, folder)))
        {
            clients.retain(|client| client.folder.as_ref().is_none_or(|own| files::is_same(own, folder)));
        }
        // If none of them is a terminal after all, the daemon's own variables hold.
        if !clients.is_empty() && clients.iter().all(|client| client.kind == ProcessKind::Unclear) {
            clients.push(Client {
                variables: variables::of_this_process(),
                folder: None,
                kind: ProcessKind::Unclear,
            });
        }
        clients
    }

    fn clients(mut self) -> Vec<Client> {
        let names_only = ProcessRefreshKind::nothing().without_tasks().with_exe(UpdateKind::Always);
        self.processes.refresh_processes_specifics(ProcessesToUpdate::All, true, names_only);
        let all = self.processes.processes().values();
        let mut ids: Vec<Pid> =
            all.filter(|process| is_codex(process) && !self.has_started(process)).map(Process::pid).collect();
        ids.sort_unstable();
        // No other program's environment is read.
        let details = with_arguments().with_environ(UpdateKind::Always).with_cwd(UpdateKind::Always);
        self.processes.refresh_processes_specifics(ProcessesToUpdate::Some(&ids), true, details);
        ids.iter().filter_map(|id| client(self.processes.process(*id)?)).collect()
    }

    fn has_started(&self, process: &Process) -> bool {
        let lineage = successors(Some(process), |process| self.processes.process(process.parent()?));
        lineage.take(MAX_ANCESTORS).any(|process| process.pid() == self.id)
    }
}

fn with_arguments() -> ProcessRefreshKind {
    ProcessRefreshKind::nothing().without_tasks().with_exe(UpdateKind::Always).with_cmd(UpdateKind::Always)
}

/// A download from Codex's releases has the system's name after this. A process that was started through a link has the
/// link's name.
fn is_codex(process: &Process) -> bool {
    let names = [Some(process.name()), process.exe().and_then(Path::file_name)];
    names.into_iter().flatten().any(|name| name.to_string_lossy().starts_with("codex"))
}

/// One that is not text is empty here, so that the others keep their places.
fn arguments(process: &Process) -> impl Iterator<Item = &str> {
    process.cmd().iter().skip(1).map(|argument| argument.to_str().unwrap_or_default())
}

/// A subcommand's name may also be an option's value, a session's name or a prompt.
fn kind_of(arguments: &[&str]) -> ProcessKind {
    let before_prompt = arguments.split(|word| *word == "--").next().unwrap_or_default();
    match before_prompt {
        words if words.contains(&"--no-daemon") => ProcessKind::Standalone,
        [word, ..] if WITHOUT_DAEMON.contains(word) => ProcessKind::Standalone,
        [option, _, rest @ ..] if WITH_VALUE.contains(option) => kind_of(rest),
        // It is not known how many values this option takes.
        [option, rest @ ..]
            if option.starts_with('-') && rest.iter().any(|word| WITHOUT_DAEMON.contains(word)) =>
        {
            ProcessKind::Unclear
        }
        _ => ProcessKind::Terminal,
    }
}

fn listens_for_clients(process: &Process) -> bool {
    arguments(process).any(|argument| argument == "app-server")
        && arguments(process).any(|argument| argument.contains("unix://") || argument.contains("ws://"))
}

/// Returns None for a process that uses no daemon or another home's, and for another user's, which cannot be read.
fn client(process: &Process) -> Option<Client> {
    let environment = || process.environ().iter().filter_map(|entry| entry.to_str()?.split_once('='));
    let folder_in = |wanted: &str| {
        environment()
            .find(|(name, value)| *name == wanted && !value.is_empty())
            .map(|(_, value)| Path::new(value))
    };
    let own_home = folder_in(if cfg!(windows) { "USERPROFILE" } else { "HOME" });
    let home = folder_in("CODEX_HOME").map(PathBuf::from).or(own_home.map(|home| home.join(".codex")))?;
    let home = process.cwd().unwrap_or(Path::new("")).join(home);
    let kind = kind_of(&arguments(process).collect::<Vec<_>>());
    if !files::is_same(&home, &Codex.home()?) || kind == ProcessKind::Standalone {
        return None;
    }
    let may_leave = arguments(process).any(|word| LEAVING_FOLDER.iter().any(|start| word.starts_with(start)));
    let variables = environment().filter(|(name, _)| name.starts_with("BATON_"));
    Some(Client {
        variables: variables.map(|(name, value)| (name.into(), value.into())).collect(),
        // Only a sure terminal in a thread's folder may rule out those in other folders.
        folder: process.cwd().filter(|_| kind == ProcessKind::Terminal && !may_leave).map(Into::into),
        kind,
    })
}

#[test]
fn only_a_word_in_a_subcommands_place_rules_out_a_terminal() {
    for (line, expected) in [
        ("exec hello", ProcessKind::Standalone),
        ("-c a=b -C review review", ProcessKind::Standalone),
        ("--search --no-daemon", ProcessKind::Standalone),
        ("--search hello", ProcessKind::Terminal),
        ("-C review", ProcessKind::Terminal),
        ("-p e -m exec", ProcessKind::Terminal),
        ("resume review", ProcessKind::Terminal),
        ("-- review", ProcessKind::Terminal),
        ("-- --no-daemon", ProcessKind::Terminal),
        ("--add-dir review", ProcessKind::Unclear),
        ("--search resume review", ProcessKind::Unclear),
    ] {
        assert_eq!(kind_of(&line.split(' ').collect::<Vec<_>>()), expected, "{line}");
    }
}
