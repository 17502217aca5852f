//! The ids that the simulated git folders hold.

use crate::conformance::host::Host;
use crate::conformance::template::{Variables, expand};
use anyhow::{Context, Result};
use baton_guest::wit::{Bulk, Content, Effect, Outcome, Pair, Plain};
use std::collections::BTreeMap;

const MAX_ID_CHARS: usize = 64;

/// By git folder.
#[derive(Default)]
pub struct RepositoryIds(BTreeMap<String, String>);

impl RepositoryIds {
    /// Moves a `repository-id` that a case has set into the host's git folder. An empty one removes the id there.
    pub fn take_from(&mut self, host: &mut Host, variables: &Variables) -> Result<()> {
        let Some(id) = host.extra.remove("repository-id") else { return Ok(()) };
        let git_folder = host.git_folder().context("a `repository-id` needs a `git-folder`")?;
        if id.is_empty() {
            self.0.remove(&git_folder);
        } else {
            self.0.insert(git_folder, expand(&id, variables)?);
        }
        Ok(())
    }

    pub fn pair(&self, git_folder: &str) -> Option<Pair> {
        Some(Pair { name: "repository-id".into(), value: self.0.get(git_folder)?.clone() })
    }

    /// Performs `effect` if it concerns an id, for a session with this git folder.
    pub fn perform(&mut self, git_folder: &str, effect: &Effect) -> Option<Outcome> {
        let Effect::Other(extension) = effect else { return None };
        let field = |name: &str| {
            let pair = extension.fields.iter().find(|pair| pair.name == name);
            pair.map_or("", |pair| pair.value.as_str())
        };
        match extension.name.as_str() {
            "read-repository-id" => Some(self.read(field("folder"))),
            "write-repository-id" => Some(self.write(git_folder, field("id"))),
            _ => None,
        }
    }

    fn read(&self, folder: &str) -> Outcome {
        match self.0.get(folder).or(self.0.get(&format!("{folder}/.git"))) {
            Some(id) => Outcome::Content(Content { data: Bulk::Text(Plain { text: id.clone() }) }),
            None => Outcome::Missing,
        }
    }

    fn write(&mut self, git_folder: &str, id: &str) -> Outcome {
        let is_hexadecimal = id.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
        if !is_hexadecimal || !(1..=MAX_ID_CHARS).contains(&id.len()) {
            return Outcome::Failed(Plain { text: "not a repository's id".into() });
        }
        self.0.insert(git_folder.into(), id.into());
        Outcome::Done
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn written_id_is_found_by_its_git_folder_and_by_its_main_folder() {
        let mut ids = RepositoryIds::default();
        assert!(matches!(ids.write("/app/.git", "no id"), Outcome::Failed(_)));
        assert!(ids.pair("/app/.git").is_none());

        assert!(matches!(ids.write("/app/.git", "09af"), Outcome::Done));

        assert_eq!(ids.pair("/app/.git").unwrap().value, "09af");
        assert!(matches!(ids.read("/app"), Outcome::Content(_)));
        assert!(matches!(ids.read("/app/.git"), Outcome::Content(_)));
        assert!(matches!(ids.read("/other"), Outcome::Missing));
    }

    #[test]
    fn case_can_copy_an_id_and_remove_it() {
        let mut ids = RepositoryIds::default();
        let mut set = |id: &str| {
            let extra =
                [("git-folder".into(), "/copy/.git".into()), ("repository-id".into(), id.into())].into();
            let captured = Variables::from([("id".into(), "09af".into())]);
            ids.take_from(&mut Host { extra, ..Host::default() }, &captured).unwrap();
            ids.pair("/copy/.git").map(|pair| pair.value)
        };

        assert_eq!(set("${id}").as_deref(), Some("09af"));
        assert_eq!(set(""), None);
    }
}
