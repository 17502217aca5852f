//! How an install or an uninstall went. The fields are those of `--json`.

use crate::{print, tell};
use anyhow::Result;
use serde::Serialize;

#[derive(Serialize)]
pub struct HostReport {
    pub name: &'static str,
    pub steps: Vec<String>,
    #[serde(flatten)]
    pub ending: Ending,
}

impl HostReport {
    pub fn has_failed(&self) -> bool {
        matches!(self.ending, Ending::Error(_))
    }
}

/// Of the work in one host, or in the store.
#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Ending {
    Message(String),
    Error(String),
}

impl Ending {
    pub fn of(result: Result<String>) -> Self {
        match result {
            Ok(message) => Self::Message(message),
            Err(error) => Self::Error(format!("{error:#}")),
        }
    }

    /// An error opens with `place`.
    pub fn show(&self, place: &str) -> Result<()> {
        match self {
            Self::Message(message) => print(message)?,
            Self::Error(cause) => tell(&format!("baton: {place}: {cause}")),
        }
        Ok(())
    }
}
