//! What tool calls have done to the project.

use super::move_last;
use crate::text::one_line;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;

const MAX_FILES: usize = 400;
const MAX_READ_FILES: usize = 12;
pub(super) const MAX_COMMITS: usize = 30;
const MAX_TOOLS: usize = 30;

/// Each list has the latest last.
#[derive(Default, Clone, Serialize, Deserialize)]
pub struct Work {
    /// The folder that the work started in. Paths are given from there.
    pub folder: Option<String>,
    /// The folder that the agent's shell is in, if that is another.
    #[serde(default)]
    pub shell_folder: Option<String>,
    pub branch: Option<String>,
    pub changed: Vec<String>,
    pub read: Vec<String>,
    pub commits: Vec<String>,
    /// How many of `changed` were edited after the last commit.
    pub changed_since_commit: usize,
    pub pull_requests: Vec<String>,
    #[serde(default)]
    pub loaded_tools: Vec<String>,
    /// The latest turn that changed a file of the project.
    #[serde(default)]
    pub last_edit_turn: Option<u32>,
}

impl Work {
    pub fn is_in(&self, folder: &str) -> bool {
        self.shell_folder
            .as_deref()
            .or(self.folder.as_deref())
            .is_some_and(|own| spelt_alike(own) == spelt_alike(folder))
    }

    pub fn entered(&mut self, folder: String) {
        self.shell_folder = None;
        match &self.folder {
            _ if folder.is_empty() || self.is_in(&folder) => {}
            None => self.folder = Some(folder),
            Some(_) => self.shell_folder = Some(folder),
        }
    }

    /// `path`, relative to the project if it is inside.
    pub fn relative(&self, path: &str) -> String {
        let folder = self.folder.as_deref().unwrap_or_default();
        let path = if is_on_windows(folder) { path.replace('\\', "/") } else { path.into() };
        let folder = spelt_alike(folder);
        let parts = path.split_at_checked(folder.len()).filter(|_| !folder.is_empty());
        let inside = parts
            .filter(|(start, _)| spelt_alike(start) == folder)
            .and_then(|(_, rest)| rest.strip_prefix('/'));
        one_line(inside.or(path.strip_prefix("./")).unwrap_or(&path), 400)
    }

    /// A command that was given to a shell in `shell_folder`, as it would be given in the project's folder.
    pub fn as_run_from_project(&self, command: String, shell_folder: Option<&str>) -> String {
        match shell_folder.filter(|_| !command.starts_with("cd /")).map(|folder| self.relative(folder)) {
            Some(folder) if folder.contains(|c: char| !c.is_alphanumeric() && !"/._-".contains(c)) => {
                format!("cd \"{folder}\" && {command}")
            }
            Some(folder) => format!("cd {folder} && {command}"),
            None => command,
        }
    }

    /// `path`, relative to the project, unless it is outside.
    pub fn inside(&self, path: &str) -> Option<String> {
        let path = self.relative(path).replace("/./", "/");
        (!path.starts_with('/') && !is_on_windows(&path) && !path.split('/').any(|part| part == ".."))
            .then_some(path)
    }

    /// `command` with the paths inside the project made relative.
    pub fn without_folder(&self, command: &str) -> String {
        let Some(folder) =
            self.folder.as_deref().filter(|folder| folder.len() > 1 && command.contains(folder))
        else {
            return command.into();
        };
        let entered = command.strip_prefix("cd ").and_then(|rest| rest.strip_prefix(folder));
        let command =
            entered.and_then(|rest| rest.strip_prefix(" && ").or(rest.strip_prefix("; "))).unwrap_or(command);
        let words = command
            .split_inclusive(|c: char| c.is_whitespace() || matches!(c, '"' | '\'' | '=' | '(' | '<' | '>'));
        words.map(|word| path_below(folder, word).unwrap_or(word)).collect()
    }

    pub fn edited(&mut self, path: String) {
        let uncommitted = &self.changed[self.changed.len().saturating_sub(self.changed_since_commit)..];
        self.changed_since_commit += usize::from(!uncommitted.contains(&path));
        move_last(&mut self.changed, path, MAX_FILES);
    }

    pub fn looked_at(&mut self, path: String) {
        move_last(&mut self.read, path, MAX_READ_FILES);
    }

    pub fn loaded_tools(&mut self, tools: Vec<String>) {
        tools.into_iter().for_each(|tool| move_last(&mut self.loaded_tools, one_line(&tool, 100), MAX_TOOLS));
    }

    pub fn opened_pull_request(&mut self, address: &str) {
        move_last(&mut self.pull_requests, one_line(address, 200), 3);
    }

    /// Adds what an earlier history did, as if it had come first.
    pub(super) fn add_earlier(&mut self, earlier: Self) {
        let join = |mut earlier: Vec<String>, later: &mut Vec<String>, limit: usize| {
            later.drain(..).for_each(|item| move_last(&mut earlier, item, limit));
            *later = earlier;
        };
        if self.commits.is_empty() {
            let uncommitted =
                &earlier.changed[earlier.changed.len().saturating_sub(earlier.changed_since_commit)..];
            self.changed_since_commit +=
                uncommitted.iter().filter(|path| !self.changed.contains(path)).count();
        }
        join(earlier.changed, &mut self.changed, MAX_FILES);
        join(earlier.read, &mut self.read, MAX_READ_FILES);
        join(earlier.commits, &mut self.commits, MAX_COMMITS);
        join(earlier.pull_requests, &mut self.pull_requests, 3);
        join(earlier.loaded_tools, &mut self.loaded_tools, MAX_TOOLS);
        self.folder = self.folder.take().or(earlier.folder);
        self.branch = self.branch.take().or(earlier.branch);
    }
}

/// The rest of a word that starts with a path below `folder`.
fn path_below<'a>(folder: &str, word: &'a str) -> Option<&'a str> {
    let rest = word.strip_prefix(folder)?.strip_prefix('/')?;
    rest.starts_with(|c: char| c.is_alphanumeric() || "._*".contains(c)).then_some(rest)
}

pub fn is_on_windows(path: &str) -> bool {
    matches!(path.as_bytes(), [b'a'..=b'z' | b'A'..=b'Z', b':', b'/' | b'\\', ..] | [b'\\', b'\\', ..] | [b'/', b'/', ..])
}

/// Windows takes either slash, and either case.
fn spelt_alike(folder: &str) -> Cow<'_, str> {
    match is_on_windows(folder) {
        true => folder.replace('\\', "/").trim_end_matches('/').to_ascii_lowercase().into(),
        false => folder.trim_end_matches('/').into(),
    }
}
