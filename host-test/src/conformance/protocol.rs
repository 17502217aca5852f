//! The lines that pass between the runner and a driver, one JSON value to a line.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::io::{self, Write};
use std::path::PathBuf;

#[derive(Debug, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Request {
    /// Start afresh, with the store in this folder. It has no report.
    Open(PathBuf),
    /// Start a task. If another waits for an outcome, this one ends first.
    Call { entry: String, event: Value },
    /// Resume the waiting task with this.
    Outcome(Value),
    /// Perform the waiting task's effect on the store, report it, and resume.
    Perform {},
    /// Apply one of the rules that all drivers share.
    Apply(Rule),
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub enum Rule {
    StoreFolder {
        chosen: Option<PathBuf>,
        home: PathBuf,
    },
    #[serde(rename_all = "kebab-case")]
    CountTokens {
        input: u32,
        cache_read: u32,
        cache_write: u32,
        output: u32,
    },
    /// Perform `read-project-settings` in this folder.
    ProjectSettings(PathBuf),
    /// Describe the repository of a working folder, or perform one of the two effects there.
    #[serde(rename_all = "kebab-case")]
    Repository {
        folder: PathBuf,
        home: PathBuf,
        /// The field `folder` of a `read-repository-id`.
        read_id: Option<PathBuf>,
        /// The field `id` of a `write-repository-id`.
        write_id: Option<String>,
    },
    /// Perform these effects, each a `read-file` or a `write-file`, as one task of a session in this working folder.
    UserFiles {
        folder: PathBuf,
        home: PathBuf,
        effects: Vec<Value>,
    },
}

#[derive(Debug, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Report {
    Effect(Value),
    Performed(Value),
    /// False if the driver stopped the task.
    Ended(bool),
    /// What a rule gives.
    Applied(Value),
}

pub fn write_line(output: &mut impl Write, line: &impl Serialize) -> io::Result<()> {
    // JavaScript's `readline` would end the line at either of these.
    let text = serde_json::to_string(line)?.replace('\u{2028}', "\\u2028").replace('\u{2029}', "\\u2029");
    output.write_all((text + "\n").as_bytes())
}
