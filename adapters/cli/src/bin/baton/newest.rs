//! Finds a project's newest transcript.

use crate::homes;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

/// A long first prompt, or rows that name no folder, can come before the one that does.
const HEAD_SIZES: [u64; 2] = [16 << 10, 4 << 20];

/// Hosts name a project's folder in lossy ways (`a-b` and `a/b` are one), so the rows decide.
pub fn transcript(project: &Path) -> Option<PathBuf> {
    let roots = [
        homes::claude_code().map(|home| home.join("projects")),
        homes::pi().map(|home| home.join("sessions")),
        homes::oh_my_pi().map(|home| home.join("agent/sessions")),
        homes::arcane().map(|home| home.join("agent/sessions")),
    ];
    let mut files: Vec<_> = (roots.into_iter().flatten())
        .flat_map(entries)
        .flat_map(entries)
        .filter(|file| file.extension().is_some_and(|extension| extension == "jsonl") && file.is_file())
        .filter_map(|file| Some((file.metadata().ok()?.modified().ok()?, file)))
        .collect();
    files.sort_unstable();
    files
        .into_iter()
        .rev()
        .map(|(_, file)| file)
        .find(|file| working_folder(file).as_deref() == Some(project))
}

fn entries(folder: PathBuf) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

fn working_folder(transcript: &Path) -> Option<PathBuf> {
    let folder = HEAD_SIZES.into_iter().find_map(|size| {
        let mut head = Vec::new();
        File::open(transcript).ok()?.take(size).read_to_end(&mut head).ok()?;
        baton_guest::working_folder(&head)
    })?;
    dunce::canonicalize(folder).ok()
}
