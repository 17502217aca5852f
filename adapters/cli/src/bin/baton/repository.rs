//! The library's repository rule, for the user who runs the command.

use baton_cli::Repositories;
use std::path::{Path, PathBuf};

/// The repository's main folder, also from a worktree or a subfolder. Returns None outside git.
pub fn main_folder(folder: &Path) -> Option<PathBuf> {
    Repositories::from_environment().main_folder(folder)
}
