//! The effects by which `take --in` finds and starts another host.

use super::Inspection;
use crate::host::extensions::pair;
use crate::host::situation::{is_set, value_of};
use crate::wit::{Effect, Extension, Outcome, Pair};

const FIND_HOST: &str = "find-host";
const LIST_HOSTS: &str = "list-hosts";
const START_HOST: &str = "start-host";
const HOST: &str = "host";
const ID: &str = "id";
const LACKS_TERMINAL: &str = "lacks-terminal";
const IS_JSON_EXPECTED: &str = "is-json-expected";

/// An `other` effect of `take --in`. `host` is as in `host.name`.
#[derive(Clone, Copy)]
pub enum LaunchEffect<'a> {
    /// Answered with a [`FoundHost`], or with `missing` if it is not on the PATH.
    Find { host: &'a str },
    /// Answered with `listed`: the hosts that are on the PATH.
    ListHosts,
    /// Once the task is over, the host is to start and run `take --from` with this id.
    Start { host: &'a str, id: &'a str },
}

impl<'a> LaunchEffect<'a> {
    pub fn read(Extension { name, fields }: &'a Extension) -> Option<Self> {
        match name.as_str() {
            FIND_HOST => Some(Self::Find { host: value_of(fields, HOST)? }),
            LIST_HOSTS => Some(Self::ListHosts),
            START_HOST => Some(Self::Start { host: value_of(fields, HOST)?, id: value_of(fields, ID)? }),
            _ => None,
        }
    }
}

impl From<LaunchEffect<'_>> for Effect {
    fn from(effect: LaunchEffect) -> Self {
        let (name, fields) = match effect {
            LaunchEffect::Find { host } => (FIND_HOST, vec![pair(HOST, host)]),
            LaunchEffect::ListHosts => (LIST_HOSTS, Vec::new()),
            LaunchEffect::Start { host, id } => (START_HOST, vec![pair(HOST, host), pair(ID, id)]),
        };
        Self::Other(Extension { name: name.into(), fields })
    }
}

/// A host that is on the PATH, and how it would be started.
pub struct FoundHost {
    pub inspection: Inspection,
    /// It takes a first command only in a terminal, and there is none.
    pub lacks_terminal: bool,
    /// Whoever ran the command has asked for one JSON object.
    pub is_json_expected: bool,
}

impl FoundHost {
    pub fn outcome(self, host: &str) -> Outcome {
        let mut fields = self.inspection.pairs(host);
        fields.extend([
            pair(LACKS_TERMINAL, self.lacks_terminal),
            pair(IS_JSON_EXPECTED, self.is_json_expected),
        ]);
        Outcome::Other(Extension { name: FIND_HOST.into(), fields })
    }

    pub(crate) fn read(host: &str, fields: &[Pair]) -> Self {
        Self {
            inspection: Inspection::read(host, fields),
            lacks_terminal: is_set(fields, LACKS_TERMINAL),
            is_json_expected: is_set(fields, IS_JSON_EXPECTED),
        }
    }
}
