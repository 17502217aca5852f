//! Transcripts in, briefs out, through the same entry point that a host calls.

mod attachments;
mod authorship;
mod belonging;
mod codex;
mod codex_app;
mod codex_scripts;
mod codex_turns;
mod continuing;
mod findings;
mod forgetting;
mod forks;
mod formats;
mod histories;
mod input;
mod instructions;
mod layers;
mod limits;
mod losses;
mod memory;
mod memory_host;
mod neutral;
mod opencode;
mod opencode_2;
mod opening;
mod pi_scripts;
mod pins;
mod plain_words;
mod portable;
mod properties;
mod recall;
mod released;
mod results;
mod rollout;
mod secrets;
mod session;
mod shell;
mod stats;
mod story;
mod upkeep;
mod verbs;
mod withdrawal;
mod words;
mod work;
mod world;

use baton_guest::wit::ReplyStyle;
use memory_host::MemoryHost;

impl MemoryHost {
    #[track_caller]
    fn ok(&mut self, line: &str) -> String {
        let answer = self.command(line, ReplyStyle::Text);
        assert!(!answer.failed, "{line}: {}", answer.text);
        answer.text
    }

    /// Hands off in place, and returns the brief.
    #[track_caller]
    fn hand_off(&mut self) -> String {
        self.ok("now");
        self.ok("show")
    }
}

#[track_caller]
fn brief(transcript: impl Into<Vec<u8>>, budget: usize) -> String {
    MemoryHost::new(transcript, usize::MAX).ok(&format!("brief --budget {budget}"))
}

/// Checks that `text` holds the parts, in this order.
#[track_caller]
fn has(text: &str, parts: &[&str]) {
    let mut rest = text;
    for part in parts {
        rest = rest.split_once(part).unwrap_or_else(|| panic!("`{part}` is missing or early in:\n{text}")).1;
    }
}

#[track_caller]
fn lacks(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(!text.contains(part), "`{part}` is in:\n{text}");
    }
}

/// What stands under a heading, or nothing.
fn section<'a>(brief: &'a str, heading: &str) -> &'a str {
    brief.split("\n## ").find(|section| section.starts_with(heading)).unwrap_or_default()
}
