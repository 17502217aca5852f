//! The hosts that Baton has an adapter for.

pub struct KnownHost {
    /// As in `host.name`.
    pub name: &'static str,
    pub title: &'static str,
    /// The oldest version that the adapter works on.
    pub least_version: &'static str,
    /// The host's own commands, where it has them.
    pub upgrade: Option<&'static str>,
    pub enable: Option<&'static str>,
}

pub const HOSTS: &[KnownHost] = &[
    KnownHost {
        name: "claude-code",
        title: "Claude Code",
        least_version: "2.1.333",
        upgrade: Some("claude update"),
        enable: Some("claude plugin enable baton"),
    },
    KnownHost {
        name: "codex",
        title: "Codex",
        least_version: "0.177.3",
        upgrade: Some("codex update"),
        enable: Some("baton install codex"),
    },
    KnownHost {
        name: "hermes",
        title: "Hermes",
        least_version: "0.19.0",
        upgrade: Some("hermes update"),
        enable: Some("hermes plugins enable baton"),
    },
    KnownHost {
        name: "opencode",
        title: "OpenCode",
        least_version: "1.18.3",
        upgrade: Some("opencode upgrade"),
        enable: None,
    },
    KnownHost {
        name: "pi",
        title: "pi",
        least_version: "0.99.1",
        upgrade: Some("pi update"),
        enable: Some("pi config"),
    },
    KnownHost {
        name: "oh-my-pi",
        title: "oh-my-pi",
        least_version: "18.2.3",
        upgrade: Some("omp update"),
        enable: Some("omp plugin enable baton-handoff"),
    },
    KnownHost { name: "arcane", title: "Arcane", least_version: "0.1.30", upgrade: None, enable: None },
];

pub fn known_host(name: &str) -> Option<&'static KnownHost> {
    HOSTS.iter().find(|host| host.name == name)
}

/// Whether the first version comes before the second. What follows the three numbers does not count.
pub fn is_older(version: &str, other: &str) -> bool {
    numbers(version).zip(numbers(other)).is_some_and(|(version, other)| version < other)
}

/// A build from source may call itself 0.0.0, which says nothing of its age.
fn numbers(version: &str) -> Option<[u32; 3]> {
    let mut parts = version.split(|c: char| !c.is_ascii_digit()).map(|part| part.parse().ok());
    Some([parts.next()??, parts.next()??, parts.next()??]).filter(|numbers| *numbers != [0; 3])
}
