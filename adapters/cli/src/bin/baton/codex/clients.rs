//! The terminals that use Codex's daemon, with the `BATON_` variables that the user started each with.
//!
//! The daemon runs the hooks and servers of all terminals, in the environment of the one that started it. Codex 0.177
//! passes on nothing of a later one's, so the system's list of processes is the only source.

use super::variables::Variables;
use crate::files;
use crate::hosts::Host;
use crate::hosts::codex::Codex;
use std::iter::successors;
use std::path::{Path, PathBuf};
use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

/// With one of these arguments, Codex runs its threads itself.
const WITHOUT_DAEMON: [&str; 6] = ["app-server", "exec", "e", "review", "exec-server", "--no-daemon"];
/// An argument that starts with one of these may open a thread of another folder.
const LEAVING_FOLDER: [&str; 6] = ["-C", "--cd", "--worktree", "resume", "fork", "agents"];
const MAX_ANCESTORS: usize = 32;

pub struct Client {
    pub variables: Variables,
    /// None if its thread may be in any folder.
    folder: Option<PathBuf>,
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
        clients
    }

    fn clients(mut self) -> Vec<Client> {
        let names_only = ProcessRefreshKind::nothing().without_tasks();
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
    ProcessRefreshKind::nothing().without_tasks().with_cmd(UpdateKind::Always)
}

/// A download from Codex's releases has the system's name after this.
fn is_codex(process: &Process) -> bool {
    process.name().to_string_lossy().starts_with("codex")
}

fn arguments(process: &Process) -> impl Iterator<Item = &str> {
    process.cmd().iter().skip(1).filter_map(|argument| argument.to_str())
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
    if !files::is_same(&home, &Codex.home()?) || arguments(process).any(|word| WITHOUT_DAEMON.contains(&word))
    {
        return None;
    }
    let may_leave = arguments(process).any(|word| LEAVING_FOLDER.iter().any(|start| word.starts_with(start)));
    let variables = environment().filter(|(name, _)| name.starts_with("BATON_"));
    Some(Client {
        variables: variables.map(|(name, value)| (name.into(), value.into())).collect(),
        folder: process.cwd().filter(|_| !may_leave).map(Into::into),
    })
}
