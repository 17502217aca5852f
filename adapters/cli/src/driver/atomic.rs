//! Replaces a file so that no reader, and no crash, finds it half written.

use std::fs::Permissions;
use std::io::{self, Write};
use std::path::Path;
use tempfile::NamedTempFile;

/// The file's folder must exist. Without `permissions`, only the owner can read the file. A link at `path` is replaced.
pub fn write_atomically(path: &Path, bytes: &[u8], permissions: Option<Permissions>) -> io::Result<()> {
    let folder = path.parent().ok_or_else(|| io::Error::other("it has no folder"))?;
    // The library's error would name the draft, of which the user knows nothing.
    let mut draft = NamedTempFile::with_prefix_in(".", folder)
        .map_err(|error| io::Error::new(error.kind(), format!("{} in {}", error.kind(), folder.display())))?;
    draft.as_file_mut().write_all(bytes)?;
    if let Some(permissions) = permissions {
        draft.as_file().set_permissions(permissions)?;
    }
    draft.as_file().sync_data()?;
    draft.persist(path)?;
    Ok(())
}
