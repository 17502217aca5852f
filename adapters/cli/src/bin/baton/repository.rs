//! Finds the git repository that a folder is in, without running git.

use std::fs;
use std::path::{Path, PathBuf};

/// The repository's main folder, also from a worktree or a subfolder. Returns None outside git.
pub fn main_folder(folder: &Path) -> Option<PathBuf> {
    let top = folder.ancestors().find(|ancestor| ancestor.join(".git").exists())?;
    Some(main_of_worktree(top).unwrap_or(top.into()))
}

fn main_of_worktree(top: &Path) -> Option<PathBuf> {
    let follow = |base: &Path, file: PathBuf| {
        let text = fs::read_to_string(file).ok()?;
        dunce::canonicalize(base.join(text.trim().trim_start_matches("gitdir: "))).ok()
    };
    let own = follow(top, top.join(".git"))?;
    // A downloaded folder could name any repository, but only a real worktree is named by it in turn.
    let common = follow(&own, own.join("commondir"))
        .filter(|_| follow(&own, own.join("gitdir")) == Some(top.join(".git")))?;
    let common = Some(common).filter(|common| own.parent() == Some(&common.join("worktrees")))?;
    Some(if common.ends_with(".git") { common.parent()?.into() } else { common })
}
