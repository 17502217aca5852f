//! The versions of each host that Baton's adapter is known to work on. A running adapter needs these without the command.

use crate::settings::SetupFault;

pub(super) const LEFT_TO_HOST: &str = "Baton does nothing there, and the host compacts in its usual way";

pub struct KnownHost {
    /// As in `host.name`.
    pub name: &'static str,
    pub title: &'static str,
    /// What the user types to start it.
    pub command: &'static str,
    least_version: &'static str,
    /// A later major version may load plugins in another way, or not at all.
    newest_major: u32,
    /// The host's own command, where it has one.
    upgrade: Option<&'static str>,
}

pub(super) const HOSTS: &[KnownHost] = &[
    KnownHost {
        name: "claude-code",
        title: "Claude Code",
        command: "claude",
        least_version: "2.1.333",
        newest_major: 2,
        upgrade: Some("claude update"),
    },
    KnownHost {
        name: "codex",
        title: "Codex",
        command: "codex",
        least_version: "0.177.3",
        newest_major: 0,
        upgrade: Some("codex update"),
    },
    KnownHost {
        name: "hermes",
        title: "Hermes",
        command: "hermes",
        least_version: "0.19.0",
        newest_major: 0,
        upgrade: Some("hermes update"),
    },
    KnownHost {
        name: "opencode",
        title: "OpenCode",
        command: "opencode",
        least_version: "1.18.3",
        newest_major: 2,
        upgrade: Some("opencode upgrade"),
    },
    KnownHost {
        name: "kilo",
        title: "Kilo Code",
        command: "kilo",
        least_version: "7.7.9",
        newest_major: 7,
        upgrade: Some("kilo upgrade"),
    },
    KnownHost {
        name: "pi",
        title: "pi",
        command: "pi",
        least_version: "0.99.1",
        newest_major: 1,
        upgrade: Some("pi update"),
    },
    KnownHost {
        name: "oh-my-pi",
        title: "oh-my-pi",
        command: "omp",
        least_version: "18.2.3",
        newest_major: 18,
        upgrade: Some("omp update"),
    },
    KnownHost {
        name: "arcane",
        title: "Arcane",
        command: "arcane",
        least_version: "0.1.30",
        newest_major: 0,
        upgrade: None,
    },
];

impl KnownHost {
    pub fn named(name: &str) -> Option<&'static Self> {
        HOSTS.iter().find(|host| host.name == name)
    }

    /// By its name or its command.
    pub fn called(word: &str) -> Option<&'static Self> {
        HOSTS.iter().find(|host| host.name == word || host.command == word)
    }

    pub(crate) fn commands() -> Vec<&'static str> {
        HOSTS.iter().map(|host| host.command).collect()
    }

    pub fn is_too_old(&self, version: &str) -> bool {
        is_older(version, self.least_version)
    }

    /// What to tell the user of a version that is too old or too new.
    pub fn warning(&self, version: &str) -> Option<String> {
        self.too_old(version).or_else(|| self.too_new(version)).map(|fault| fault.line())
    }

    pub(super) fn too_old(&self, version: &str) -> Option<SetupFault> {
        self.is_too_old(version).then(|| SetupFault {
            what: format!("{} {version} is too old, so {LEFT_TO_HOST}.", self.title),
            fix: self.upgrading(),
        })
    }

    pub(super) fn too_new(&self, version: &str) -> Option<SetupFault> {
        let Self { name, title, newest_major, .. } = self;
        (major(version)? > *newest_major).then(|| SetupFault {
            what: format!(
                "{title} {version} is a major version that Baton does not know, so Baton may not work there. \
                 The newest that it knows is {newest_major}.x."
            ),
            fix: format!("Get the newest Baton, and run `baton install {name}`."),
        })
    }

    pub(super) fn upgrading(&self) -> String {
        let how = self.upgrade.map_or(String::new(), |command| format!(", with `{command}`"));
        format!("Upgrade it to {} or later{how}.", self.least_version)
    }
}

/// Whether the first version comes before the second. What follows the three numbers does not count.
pub fn is_older(version: &str, other: &str) -> bool {
    numbers(version).zip(numbers(other)).is_some_and(|(version, other)| version < other)
}

pub fn major(version: &str) -> Option<u32> {
    version.split_once('.')?.0.parse().ok()
}

/// A build from source may call itself 0.0.0, which says nothing of its age.
fn numbers(version: &str) -> Option<[u32; 3]> {
    let mut parts = version.split(|c: char| !c.is_ascii_digit()).map(|part| part.parse().ok());
    Some([parts.next()??, parts.next()??, parts.next()??]).filter(|numbers| *numbers != [0; 3])
}
