//! What `stats` says.

use crate::host::problem::Problem;
use crate::text::count;

pub const TOKEN_COLUMNS: [&str; 3] = ["Kind", "Tokens", "Share of the cost"];
pub const TOKEN_KINDS: [&str; 4] = ["input", "cache write", "cache read", "output"];
pub const POLICY_COLUMNS: [&str; 3] = ["Estimates, had you set", "Handoffs", "Saved"];

pub const NO_MESSAGE: &str = "the transcript is empty: it holds no message that can be read";
pub const APPLICATION_NAMES_FILES: &str = "an application's session sees only itself: name its transcript";

/// Which transcripts were read.
#[derive(Clone, Copy)]
pub enum Coverage {
    Session { names_shell_command: bool },
    Files,
    Repository,
}

impl Coverage {
    /// What is in no figure, where `left_out` transcripts could not be used.
    pub fn sentences(self, left_out: usize) -> Vec<String> {
        let mut sentences = Vec::new();
        if left_out > 0 {
            sentences.push(format!("Left out as unreadable: {}.", count(left_out, "file")));
        }
        match self {
            Self::Session { names_shell_command: true } => {
                sentences.push("For all of this repository's sessions, run `baton stats` in a shell.".into())
            }
            Self::Repository => sentences.push(
                "Not covered: Hermes' database, applications' sessions, and transcripts that a host has deleted. \
                 `baton stats FILE` takes an export of Hermes'."
                    .into(),
            ),
            Self::Session { .. } | Self::Files => {}
        }
        sentences
    }
}

pub fn heading(coverage: Coverage, sessions: usize, requests: usize) -> String {
    let subject = match coverage {
        Coverage::Repository if sessions == 0 => {
            return "No session of this repository was found in the hosts' own folders.".into();
        }
        Coverage::Repository => format!("{} of this repository", count(sessions, "session")),
        Coverage::Files => count(sessions, "session"),
        Coverage::Session { .. } => "This session".into(),
    };
    format!("{subject}: {} counted, without those of subagents.", count(requests, "request"))
}

pub fn handoffs(made: usize, summaries_avoided: usize) -> String {
    format!(
        "Baton made {}, and avoided {} that compacting at the same points would have cost.",
        count(made, "handoff"),
        count(summaries_avoided, "summary request")
    )
}

/// The figures, as they are shown.
pub struct Assumptions {
    pub cache_read: String,
    pub short_cache_write: String,
    pub hour_cache_write: String,
    pub output: String,
    pub reread_tokens: String,
}

pub fn assumptions(figures: &Assumptions) -> String {
    let Assumptions { cache_read, short_cache_write, hour_cache_write, output, reread_tokens } = figures;
    format!(
        "The savings are estimates, against what really happened. They assume that a cache read costs {cache_read} of \
         an input token, a write {short_cache_write} ({hour_cache_write} for an hour's cache) and output {output}. Each \
         handoff pays for a new context, and for {reread_tokens} tokens of files that are read again. The work is \
         assumed to go on as it did, although a handoff loses detail."
    )
}

/// How many sessions lack something that an estimate needs.
#[derive(Default)]
pub struct Shortfalls {
    pub of_subagents: usize,
    pub without_counts: usize,
    pub with_totals_only: usize,
    pub with_fixed_trigger: usize,
    pub without_caching: usize,
    pub without_times: usize,
}

impl Shortfalls {
    pub fn sentences(&self) -> Vec<String> {
        let gaps = [
            (self.of_subagents, "Left out as a subagent's"),
            (self.without_counts, "No token counts, so in no estimate"),
            (self.with_totals_only, "Only a total of tokens, so no saving is claimed"),
            (self.with_fixed_trigger, "In Codex, where no setting starts a handoff"),
            (self.without_caching, "No caching reported, so all is priced as input"),
            (self.without_times, "No times, so no pause is known"),
        ];
        let present = gaps.into_iter().filter(|(sessions, _)| *sessions > 0);
        present.map(|(sessions, gap)| format!("{gap}: {}.", count(sessions, "session"))).collect()
    }
}

pub fn unusable(name: &str, cause: &Problem) -> String {
    format!("cannot use {name}: {cause}")
}

pub fn left_out(name: &str, cause: &Problem) -> String {
    format!("Left out {name}: {cause}.")
}

pub fn lines_skipped(name: &str, skipped: &str) -> String {
    format!("In {name}, Baton {skipped}.")
}
