//! What `baton install` and `baton import` add to the moments that they send.

use crate::host::extensions::pair;
use crate::host::situation::{is_set, value_of};
use crate::wit::Pair;

const PURPOSE: &str = "purpose";
const EARLIER_CLONE: &str = "from-repository";
const RAN_ELSEWHERE: &str = "ran-elsewhere";

/// Why the command sends the moment `upkeep`.
#[derive(Clone, Copy)]
pub enum UpkeepPurpose<'a> {
    Install,
    /// An import is about to begin. `earlier_clone` is the id of a repository whose memory it brings here.
    Import {
        earlier_clone: Option<&'a str>,
    },
}

impl<'a> UpkeepPurpose<'a> {
    const INSTALL: &'static str = "install";
    const IMPORT: &'static str = "import";

    pub fn fields(self) -> Vec<Pair> {
        match self {
            Self::Install => vec![pair(PURPOSE, Self::INSTALL)],
            Self::Import { earlier_clone } => {
                vec![pair(PURPOSE, Self::IMPORT), pair(EARLIER_CLONE, earlier_clone.unwrap_or_default())]
            }
        }
    }

    pub(crate) fn read(fields: &'a [Pair]) -> Option<Self> {
        match value_of(fields, PURPOSE)? {
            Self::INSTALL => Some(Self::Install),
            Self::IMPORT => Some(Self::Import { earlier_clone: value_of(fields, EARLIER_CLONE) }),
            _ => None,
        }
    }
}

/// What `baton import` adds to the moment `record` of a session from before Baton.
#[derive(Clone, Copy, Default)]
pub struct PastSession<'a> {
    /// Its folder is not in this repository.
    pub ran_elsewhere: bool,
    /// As in [`UpkeepPurpose::Import`].
    pub earlier_clone: Option<&'a str>,
}

impl<'a> PastSession<'a> {
    pub fn fields(self) -> Vec<Pair> {
        vec![
            pair(RAN_ELSEWHERE, self.ran_elsewhere),
            pair(EARLIER_CLONE, self.earlier_clone.unwrap_or_default()),
        ]
    }

    pub(crate) fn read(fields: &'a [Pair]) -> Self {
        Self { ran_elsewhere: is_set(fields, RAN_ELSEWHERE), earlier_clone: value_of(fields, EARLIER_CLONE) }
    }
}
