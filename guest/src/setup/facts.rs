//! What `host.extra` says of one host, in pairs named `FACT:HOST`.

use super::KnownHost;
use crate::host::extensions::fitness;
use crate::text::{clean, one_line};
use crate::wit::{Host, Pair};

const MAX_VALUE_CHARS: usize = 240;

#[derive(Clone, Copy)]
pub struct Facts<'a> {
    pub(super) name: &'a str,
    pub(super) pairs: &'a [Pair],
}

impl<'a> Facts<'a> {
    /// What an adapter says of the host that it runs in.
    pub fn own(host: &'a Host) -> Self {
        Self { name: &host.name, pairs: &host.extra }
    }

    /// Each fact's name without the host's, and its value.
    pub(super) fn all(self) -> impl Iterator<Item = (&'a str, String)> {
        self.pairs.iter().filter_map(move |pair| {
            let fact = pair.name.strip_suffix(self.name)?.strip_suffix(':')?;
            Some((fact, one_line(&clean(&pair.value), MAX_VALUE_CHARS)))
        })
    }

    pub(super) fn get(self, wanted: &str) -> Option<String> {
        self.all().find(|(fact, value)| *fact == wanted && !value.is_empty()).map(|(_, value)| value)
    }

    pub(super) fn version(self) -> Option<String> {
        self.get(fitness::VERSION)
    }

    pub(super) fn known(self) -> Option<&'static KnownHost> {
        KnownHost::named(self.name)
    }

    pub(super) fn title(self) -> &'a str {
        self.known().map_or(self.name, |host| host.title)
    }
}
