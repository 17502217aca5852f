//! The changes that an install makes. Each is shown first, and a dry run stops there.

use crate::dist;
use anyhow::Result;
use std::fs;
use std::path::Path;
use xshell::{Cmd, Shell};

pub struct Steps {
    pub dry_run: bool,
}

impl Steps {
    pub fn run(&self, command: Cmd) -> Result<()> {
        self.take(&format!("run `{command}`"), || Ok(command.quiet().run()?))
    }

    /// Goes on after a failure: hosts refuse to remove what the user has removed already.
    pub fn run_remover(&self, command: Cmd) -> Result<()> {
        self.run(command.ignore_status())
    }

    pub fn replace_folder(&self, source: &Path, destination: &Path) -> Result<()> {
        self.take(&format!("copy {} to {}", source.display(), destination.display()), || {
            Shell::new()?.remove_path(destination)?;
            dist::copy(source, destination)
        })
    }

    pub fn remove(&self, path: &Path) -> Result<()> {
        self.take(&format!("remove {}", path.display()), || Ok(Shell::new()?.remove_path(path)?))
    }

    pub fn restore(&self, file: &Path, text: Option<&str>) -> Result<()> {
        let Some(text) = text else { return self.remove(file) };
        self.take(&format!("restore {}", file.display()), || Ok(fs::write(file, text)?))
    }

    pub fn finish(&self, message: &str) {
        println!("{}", if self.dry_run { "Nothing was changed." } else { message });
    }

    pub fn take(&self, description: &str, change: impl FnOnce() -> Result<()>) -> Result<()> {
        if self.dry_run {
            println!("Would {description}");
            return Ok(());
        }
        println!("- {description}");
        change()
    }
}
