//! How one task goes through several transcripts. The command lists them, and the guest opens each in turn.

use crate::host::extensions::pair;
use crate::host::situation::{is_set, value_of};
use crate::wit::{Effect, Extension, Host, Pair};

const LISTED: &str = "listed-transcripts";
const ARE_NAMED: &str = "are-transcripts-named";
const OPEN: &str = "open-transcript";

/// In `host.extra`.
#[derive(Clone, Copy)]
pub struct TranscriptList {
    pub length: usize,
    /// The user named them. Otherwise they are all that the hosts keep of the repository.
    pub are_named: bool,
}

impl TranscriptList {
    pub fn pairs(self) -> [Pair; 2] {
        [pair(LISTED, self.length), pair(ARE_NAMED, self.are_named)]
    }

    pub(crate) fn of(host: &Host) -> Option<Self> {
        let length = value_of(&host.extra, LISTED)?.parse().ok()?;
        Some(Self { length, are_named: is_set(&host.extra, ARE_NAMED) })
    }
}

/// An `other` effect, after which `read-transcript` reads this one of the list. Its `content` is the transcript's name.
pub struct OpenTranscript {
    pub index: usize,
}

impl OpenTranscript {
    pub fn read(extension: &Extension) -> Option<Self> {
        let index = value_of(&extension.fields, "index").filter(|_| extension.name == OPEN)?;
        Some(Self { index: index.parse().ok()? })
    }
}

impl From<OpenTranscript> for Effect {
    fn from(effect: OpenTranscript) -> Self {
        Self::Other(Extension { name: OPEN.into(), fields: vec![pair("index", effect.index)] })
    }
}
