//! Finds the transcripts that hosts keep.

use crate::files::entries;
use crate::hosts::{self, Host};
use crate::{or_tell, tell};
use baton_cli::{Repositories, Rollout, StoredSession};
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

/// A long first prompt, or rows that name no folder, can come before the one that does.
const HEAD_SIZES: [u64; 2] = [16 << 10, 4 << 20];

/// They sort by age, the oldest first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Transcript {
    pub changed: SystemTime,
    pub path: PathBuf,
    /// When its session began, if that is known without reading it.
    pub began: Option<SystemTime>,
}

impl Transcript {
    pub fn in_file(path: PathBuf) -> Option<Self> {
        let file = path.metadata().ok().filter(|file| file.is_file())?;
        Some(Self { changed: file.modified().ok()?, path, began: None })
    }

    fn in_database(session: &StoredSession) -> Self {
        Self { changed: session.changed, path: session.path(), began: Some(session.began) }
    }

    pub fn changed_ms(&self) -> u64 {
        self.changed.duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as u64
    }
}

/// The `.jsonl` files in a folder.
pub fn in_folder(folder: PathBuf) -> impl Iterator<Item = Transcript> {
    let is_jsonl = |file: &PathBuf| file.extension().is_some_and(|extension| extension == "jsonl");
    entries(folder).filter(is_jsonl).filter_map(Transcript::in_file)
}

/// Those of a host that keeps a folder for each project inside `root`.
pub fn by_project(root: Option<PathBuf>) -> Vec<Transcript> {
    root.into_iter().flat_map(entries).flat_map(in_folder).collect()
}

/// Hosts name a project's folder in lossy ways (`a-b` and `a/b` are one), so the rows decide.
pub fn newest(project: &Path) -> Option<Transcript> {
    all().into_iter().rev().find(|transcript| ran_in(&transcript.path, project))
}

/// The transcript of the session with this id, if that ran in `project`.
pub fn of_session(project: &Path, id: &str) -> Option<PathBuf> {
    if id.is_empty() {
        return None;
    }
    let mut files = all().into_iter().rev().map(|transcript| transcript.path);
    files.find(|file| session_id(file).as_deref() == Some(id) && ran_in(file, project))
}

/// Those that ran anywhere in the repository of `project`, such as a worktree or a subfolder. The oldest comes first.
pub fn of_repository(project: &Path) -> Vec<PathBuf> {
    let repository = repository_of(project);
    let ran_here =
        |file: &PathBuf| real_working_folder(file).is_some_and(|folder| repository_of(&folder) == repository);
    all().into_iter().map(|transcript| transcript.path).filter(ran_here).collect()
}

/// The main folder of its repository, or else the folder itself.
pub fn repository_of(folder: &Path) -> PathBuf {
    Repositories::from_environment().main_folder(folder).unwrap_or(folder.into())
}

/// With its links followed, unless it is gone.
pub fn real_working_folder(transcript: &Path) -> Option<PathBuf> {
    working_folder(transcript).map(|folder| dunce::canonicalize(&folder).unwrap_or(folder))
}

fn ran_in(transcript: &Path, project: &Path) -> bool {
    working_folder(transcript).and_then(|folder| dunce::canonicalize(folder).ok()).as_deref() == Some(project)
}

/// The oldest first. The user is told of each database that cannot be read.
pub fn all() -> Vec<Transcript> {
    let Search { found, failures } = Search::in_hosts(hosts::ALL);
    for failure in failures {
        tell(&format!("baton: {failure}. Its sessions are left out."));
    }
    found
}

pub struct Search {
    /// The oldest first.
    pub found: Vec<Transcript>,
    /// One for each database that cannot be read.
    pub failures: Vec<io::Error>,
}

impl Search {
    pub fn in_hosts(hosts: &[&dyn Host]) -> Self {
        let (mut sessions, mut failures) = (Vec::new(), Vec::new());
        for database in hosts.iter().flat_map(|host| host.databases()) {
            match StoredSession::all_in(&database) {
                Ok(stored) => sessions.extend(stored),
                Err(error) => failures.push(error),
            }
        }
        StoredSession::remove_older_copies(&mut sessions);
        let in_files = hosts.iter().flat_map(|host| host.transcripts());
        let mut found: Vec<_> = in_files.chain(sessions.iter().map(Transcript::in_database)).collect();
        found.sort_unstable();
        found.dedup();
        Self { found, failures }
    }
}

/// The user names a session that has no file by its id.
pub fn with_id(id: &Path) -> Option<PathBuf> {
    let databases = hosts::ALL.iter().flat_map(|host| host.databases());
    let copies = databases.filter_map(|database| stored_session(&database.join(id)));
    Some(copies.max_by_key(|session| session.changed)?.path())
}

fn stored_session(path: &Path) -> Option<StoredSession> {
    or_tell(StoredSession::at(path))?
}

pub fn size(transcript: &Path) -> Option<u64> {
    stored_session(transcript)
        .map(|session| session.size())
        .or(transcript.metadata().ok().map(|file| file.len()))
}

/// Returns None for a subagent of Codex's, whose file lies among those of the user's own sessions.
pub fn working_folder(transcript: &Path) -> Option<PathBuf> {
    if let Some(session) = stored_session(transcript) {
        return Some(session.folder);
    }
    let Some(rollout) = Rollout::at(transcript) else {
        return find_in_head(transcript, baton_guest::working_folder).map(Into::into);
    };
    let header = rollout.header().ok().filter(|header| header["source"]["subagent"].is_null())?;
    header["cwd"].as_str().map(Into::into)
}

/// A forked session's rows may keep its parent's id. Claude Code and Codex name each file for its own, and pi adds a time.
pub fn session_id(transcript: &Path) -> Option<String> {
    if let Some(session) = stored_session(transcript) {
        return Some(session.id);
    }
    let named = baton_guest::session_in_name(transcript.file_name()?.to_str()?)?;
    if named.contains('_') { find_in_head(transcript, baton_guest::session_id) } else { Some(named.into()) }
}

fn find_in_head(transcript: &Path, find: fn(&[u8]) -> Option<String>) -> Option<String> {
    HEAD_SIZES.into_iter().find_map(|size| {
        let mut head = Vec::new();
        File::open(transcript).ok()?.take(size).read_to_end(&mut head).ok()?;
        find(&head)
    })
}
