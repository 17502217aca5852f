//! What a folder's git repository is, found without running git. `host-test/cases/rules.yaml` states the rule.

use super::atomic::write_atomically;
use super::disk::{PROJECT_SETTINGS_BYTES, content, read_head};
use baton_guest::extensions::{Checkout, OtherEffect};
use baton_guest::wit::{Outcome, Plain};
use std::io;
use std::path::{Path, PathBuf};

const ID_FILE: &str = "baton-id";
const MAX_ID_CHARS: usize = 64;
const LINE_BYTES: u64 = 4096;
const CONFIG_BYTES: u64 = 65_536;

/// Finds repositories for one user. A working folder is given by its real path.
#[derive(Clone, Debug)]
pub struct Repositories {
    home: Option<PathBuf>,
}

struct Repository {
    main_folder: PathBuf,
    /// The folder with this checkout's `HEAD`.
    own_folder: Option<PathBuf>,
    /// Git's common folder, unless it may be another repository's.
    git_folder: Option<PathBuf>,
}

impl Repositories {
    pub fn with_home(home: Option<&Path>) -> Self {
        Self { home: home.and_then(real_path) }
    }

    pub fn from_environment() -> Self {
        Self::with_home(std::env::home_dir().as_deref())
    }

    /// The pair `repository`: the main folder, also from a worktree or a subfolder. None outside git.
    pub fn main_folder(&self, folder: &Path) -> Option<PathBuf> {
        Some(self.find(folder)?.main_folder)
    }

    pub fn describe(&self, folder: &Path) -> Checkout<String> {
        let mut checkout = Checkout::default();
        let repository = self.find(folder);
        if let Some(Repository { main_folder, own_folder, git_folder }) = &repository {
            let head = own_folder.as_ref().and_then(|own| read_line(&own.join("HEAD"))).unwrap_or_default();
            // With reftable, `HEAD` always names `.invalid`, and the branch is in git's own tables.
            let branch = head.strip_prefix("ref: refs/heads/").filter(|branch| *branch != ".invalid");
            checkout.main_folder = Some(main_folder.to_string_lossy().into());
            checkout.branch = Some(branch.unwrap_or_default().into());
            checkout.git_folder = git_folder.as_ref().map(|folder| folder.to_string_lossy().into());
            checkout.repository_id = git_folder.as_deref().and_then(read_id);
        }
        checkout.enclosing_settings = settings_in(folders_around(folder, repository.as_ref()).skip(1));
        checkout
    }

    /// The text of each `.baton.json` that has a say in `folder`, with its own first.
    pub fn settings_at_and_around(&self, folder: &Path) -> Vec<String> {
        settings_in(folders_around(folder, self.find(folder).as_ref()))
    }

    /// Performs `read-repository-id` or `write-repository-id` for a session that works in `project`.
    pub fn perform(&self, project: &Path, effect: OtherEffect) -> Option<Outcome> {
        match effect {
            OtherEffect::ReadRepositoryId { folder } => Some(match self.id_of(Path::new(&folder)) {
                Some(id) => content(id.into_bytes()),
                None => Outcome::Missing,
            }),
            OtherEffect::WriteRepositoryId { id } => Some(match self.write_id(project, &id) {
                Ok(()) => Outcome::Done,
                Err(error) => Outcome::Failed(Plain { text: error.to_string() }),
            }),
            _ => None,
        }
    }

    /// A folder that is gone has no id, whatever repository lies around its place, or a link there leads to.
    fn id_of(&self, folder: &Path) -> Option<String> {
        let folder = real_path(folder).filter(|real| real == folder)?;
        if holds_head(&folder) && !folder.join(".git").exists() {
            return read_id(&folder);
        }
        read_id(&self.find(&folder)?.git_folder?)
    }

    fn write_id(&self, project: &Path, id: &str) -> io::Result<()> {
        let is_hexadecimal = id.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
        if !is_hexadecimal || !(1..=MAX_ID_CHARS).contains(&id.len()) {
            return Err(io::Error::other("not a repository's id"));
        }
        let git_folder = self.find(project).and_then(|repository| repository.git_folder);
        let git_folder = git_folder.ok_or_else(|| io::Error::other("this session has no git folder"))?;
        write_atomically(&git_folder.join(ID_FILE), format!("{id}\n").as_bytes(), None)
    }

    fn find(&self, folder: &Path) -> Option<Repository> {
        let top = folder.ancestors().find(|ancestor| ancestor.join(".git").exists())?;
        // A repository of dotfiles would otherwise give all the user's other folders one memory.
        if top != folder && self.home.as_deref() == Some(top) {
            return None;
        }
        let entry = top.join(".git");
        let own_folder = if entry.is_symlink() {
            real_path(&entry)
        } else if entry.is_dir() {
            let (own_folder, git_folder) = (Some(entry.clone()), Some(entry));
            return Some(Repository { main_folder: top.into(), own_folder, git_folder });
        } else {
            follow(top, ".git", "gitdir: ")
        };
        if let Some(common) = own_folder.as_deref().and_then(|own| common_folder_of_worktree(top, own)) {
            let main_folder = if common.ends_with(".git") { common.parent()? } else { &common }.into();
            return Some(Repository { main_folder, own_folder, git_folder: Some(common) });
        }
        let git_folder = own_folder.clone().filter(|own| may_belong_to(top, own));
        Some(Repository { main_folder: top.into(), own_folder, git_folder })
    }
}

/// `folder` and its ancestors, and then those of the repository's main folder.
fn folders_around<'a>(
    folder: &'a Path,
    repository: Option<&'a Repository>,
) -> impl Iterator<Item = &'a Path> {
    let around_main = repository.into_iter().flat_map(|repository| repository.main_folder.ancestors());
    folder.ancestors().chain(around_main.filter(move |other| !folder.starts_with(other)))
}

fn settings_in<'a>(folders: impl Iterator<Item = &'a Path>) -> Vec<String> {
    folders.filter_map(|folder| read_text(&folder.join(".baton.json"), PROJECT_SETTINGS_BYTES)).collect()
}

/// A downloaded folder could name any repository, but only a real worktree is named by it in turn.
fn common_folder_of_worktree(top: &Path, own: &Path) -> Option<PathBuf> {
    let common = follow(own, "commondir", "")?;
    let is_named_in_turn = follow(own, "gitdir", "")? == top.join(".git");
    (is_named_in_turn && own.parent()? == common.join("worktrees")).then_some(common)
}

/// Git keeps no pointer back from a separate git folder, so this only rules out what is plainly another's.
fn may_belong_to(top: &Path, git_folder: &Path) -> bool {
    let is_of_a_worktree = git_folder
        .ancestors()
        .skip(1)
        .any(|above| above.ends_with("worktrees") && above.parent().is_some_and(holds_head));
    holds_head(git_folder) && !is_of_a_worktree && (git_folder.starts_with(top) || !is_bare(git_folder))
}

fn holds_head(folder: &Path) -> bool {
    folder.join("HEAD").is_file()
}

fn is_bare(git_folder: &Path) -> bool {
    let config = read_text(&git_folder.join("config"), CONFIG_BYTES).unwrap_or_default();
    config.replace([' ', '\t'], "").to_ascii_lowercase().lines().any(|line| line.starts_with("bare=true"))
}

/// The real path of what a file in `folder` names after `prefix`.
fn follow(folder: &Path, file: &str, prefix: &str) -> Option<PathBuf> {
    real_path(&folder.join(read_line(&folder.join(file))?.strip_prefix(prefix)?))
}

/// A link could put the start of any of the user's files into the store.
fn read_id(git_folder: &Path) -> Option<String> {
    let path = git_folder.join(ID_FILE);
    if path.is_symlink() { None } else { read_line(&path) }
}

/// Trimmed, and None if nothing is left.
fn read_line(path: &Path) -> Option<String> {
    let text = read_text(path, LINE_BYTES)?;
    let line = text.trim_ascii();
    (!line.is_empty()).then(|| line.into())
}

fn read_text(path: &Path, max_bytes: u64) -> Option<String> {
    Some(String::from_utf8_lossy(&read_head(path, max_bytes).ok()?).into())
}

fn real_path(path: &Path) -> Option<PathBuf> {
    dunce::canonicalize(path).ok()
}
