//! Finds the transcripts that hosts keep as files.

use crate::hosts::Host;
use crate::{homes, opencode};
use baton_cli::{Rollout, StoredSession};
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// A long first prompt, or rows that name no folder, can come before the one that does.
const HEAD_SIZES: [u64; 2] = [16 << 10, 4 << 20];

/// Hosts name a project's folder in lossy ways (`a-b` and `a/b` are one), so the rows decide.
pub fn newest(project: &Path) -> Option<PathBuf> {
    all().into_iter().rev().map(|(_, file)| file).find(|file| ran_in(file, project))
}

/// The transcript of the session with this id, if that ran in `project`.
pub fn of_session(project: &Path, id: &str) -> Option<PathBuf> {
    if id.is_empty() {
        return None;
    }
    let mut files = all().into_iter().rev().map(|(_, file)| file);
    files.find(|file| session_id(file).as_deref() == Some(id) && ran_in(file, project))
}

fn ran_in(transcript: &Path, project: &Path) -> bool {
    working_folder(transcript).and_then(|folder| dunce::canonicalize(folder).ok()).as_deref() == Some(project)
}

/// Each with the time at which it last changed, the oldest first.
pub fn all() -> Vec<(SystemTime, PathBuf)> {
    let mut all = by_age(Host::ALL.iter().flat_map(|host| files_of(*host)));
    all.extend(opencode::sessions().iter().map(|session| (session.changed, session.path())));
    all.sort_unstable();
    all
}

/// As `all`, for one host.
pub fn of(host: Host) -> Vec<(SystemTime, PathBuf)> {
    by_age(files_of(host))
}

fn files_of(host: Host) -> impl Iterator<Item = PathBuf> {
    let threads = homes::codex().filter(|_| host == Host::Codex).map(|home| Rollout::latest_in(&home));
    folders_of(host)
        .flat_map(entries)
        .filter(|file| file.extension().is_some_and(|extension| extension == "jsonl") && file.is_file())
        .chain(threads.into_iter().flatten().map(|rollout| rollout.path))
}

fn folders_of(host: Host) -> impl Iterator<Item = PathBuf> {
    let root = match host {
        Host::ClaudeCode => homes::claude_code().map(|home| home.join("projects")),
        Host::Pi => homes::pi().map(|home| home.join("sessions")),
        Host::OhMyPi => homes::oh_my_pi().map(|home| home.join("agent/sessions")),
        Host::Arcane => homes::arcane().map(|home| home.join("agent/sessions")),
        _ => None,
    };
    root.into_iter().flat_map(entries).chain(chosen_for_pi().filter(|_| host == Host::Pi))
}

fn by_age(files: impl Iterator<Item = PathBuf>) -> Vec<(SystemTime, PathBuf)> {
    let mut files: Vec<_> =
        files.filter_map(|file| Some((file.metadata().ok()?.modified().ok()?, file))).collect();
    files.sort_unstable();
    files.dedup();
    files
}

pub fn size(transcript: &Path) -> Option<u64> {
    StoredSession::at(transcript)
        .map(|session| session.size())
        .or(transcript.metadata().ok().map(|file| file.len()))
}

/// pi puts every project's sessions directly into a folder that the user chose, and expands a leading `~` itself.
fn chosen_for_pi() -> Option<PathBuf> {
    let folder = homes::variable("PI_CODING_AGENT_SESSION_DIR")?;
    match folder.strip_prefix("~") {
        Ok(inside_home) => Some(std::env::home_dir()?.join(inside_home)),
        Err(_) => Some(folder),
    }
}

fn entries(folder: PathBuf) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// Returns None for a subagent of Codex's, whose file lies among those of the user's own sessions.
pub fn working_folder(transcript: &Path) -> Option<PathBuf> {
    if let Some(session) = StoredSession::at(transcript) {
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
    if let Some(session) = StoredSession::at(transcript) {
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
