//! What the fuzz targets share with the program that writes their seeds.

#[path = "../../guest/tests/briefs/memory_host.rs"]
mod memory_host;
pub mod stores;

pub use memory_host::{MemoryHost, is_key};

use baton_guest::wit::{Extension, Moment, Transcript};

pub const SAMPLE_SESSION: &str = include_str!("../../host-test/sample/session.jsonl");

impl MemoryHost {
    /// Goes on a minute later, in a new process of that session.
    pub fn open(&mut self, session: &str, transcript: &str) -> &mut Self {
        self.restart();
        self.now_ms += 60_000;
        self.session = session.into();
        self.transcript = transcript.into();
        self.situation.transcript = Some(Transcript { name: format!("/logs/{session}"), by_row: false });
        self
    }

    /// Has the session recorded, as an adapter does at the end of a turn. That does some upkeep too.
    pub fn record(&mut self) {
        self.mark(Moment::Other(Extension { name: "record".into(), fields: Vec::new() }));
    }
}
