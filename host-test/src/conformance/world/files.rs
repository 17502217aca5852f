//! Looks into a store from outside the driver.

use anyhow::Result;
use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use walkdir::WalkDir;

pub fn read_all(store: &Path) -> Result<BTreeMap<String, String>> {
    let mut files = BTreeMap::new();
    for entry in WalkDir::new(store).into_iter().flatten().filter(|entry| entry.file_type().is_file()) {
        let key = entry.path().strip_prefix(store)?.to_string_lossy().replace('\\', "/");
        files.insert(key, fs::read_to_string(entry.path())?);
    }
    Ok(files)
}
