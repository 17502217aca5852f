//! A host that lives in memory, so that a run costs no system call. The fuzz targets use it too.

use baton_guest::Policy;
use baton_guest::wit::*;
use serde_json::json;
use std::collections::{BTreeMap, BTreeSet};

pub struct MemoryHost {
    pub transcript: Vec<u8>,
    pub store: BTreeMap<String, String>,
    policy: Policy,
    chunk_bytes: usize,
    commands: u64,
}

impl MemoryHost {
    pub fn new(transcript: impl Into<Vec<u8>>, chunk_bytes: usize) -> Self {
        let transcript = transcript.into();
        Self { policy: Policy::default(), transcript, chunk_bytes, store: BTreeMap::new(), commands: 0 }
    }

    /// Panics unless the command is answered exactly once.
    pub fn command(&mut self, line: &str, style: ReplyStyle) -> Answer {
        self.commands += 1;
        let stamp = Stamp {
            session: "s".into(),
            now_ms: 1 << 41,
            nonce: format!("{:016x}", self.commands.reverse_bits()),
        };
        let mut step =
            self.policy.on_command(CommandEvent { stamp, line: line.into(), style, extra: Vec::new() });
        let mut replies = Vec::new();
        while let Some(effect) = step.effect {
            if let Effect::Reply(answer) = &effect {
                replies.push(answer.clone());
            }
            let outcome = self.perform(effect);
            step = self.policy.resume(step.task, outcome);
        }
        assert_eq!(replies.len(), 1);
        replies.remove(0)
    }

    fn perform(&mut self, effect: Effect) -> Outcome {
        match effect {
            Effect::Describe => Outcome::Described(situation()),
            Effect::ReadProjectSettings => Outcome::Missing,
            Effect::ReadTail => Outcome::Tail(Tail { messages: Vec::new() }),
            Effect::ReadTranscript(span) => {
                let rest = self.transcript.get(span.position as usize..).unwrap_or_default();
                let length = rest.len().min(self.chunk_bytes).min(span.max_bytes as usize);
                let data = Bulk::Bytes(Encoded { bytes: rest[..length].into() });
                let (next, last) = (span.position + length as u64, length == rest.len());
                Outcome::Chunk(Chunk { data, next, last, extra: Vec::new() })
            }
            Effect::ReadKey(Place { key }) => match self.store.get(checked(&key)) {
                Some(text) => Outcome::Content(Content { data: Bulk::Text(Plain { text: text.clone() }) }),
                None => Outcome::Missing,
            },
            Effect::CreateKey(entry) if self.store.contains_key(&entry.key) => Outcome::Exists,
            Effect::CreateKey(Entry { key, text }) | Effect::WriteKey(Entry { key, text }) => {
                self.store.insert(checked(&key).into(), text);
                Outcome::Done
            }
            Effect::ListKeys(Place { key }) => {
                let folder = format!("{}/", checked(&key));
                let inside = self.store.keys().filter_map(|key| key.strip_prefix(&folder)?.split('/').next());
                let names: BTreeSet<_> = inside.map(String::from).collect();
                Outcome::Listed(Listing { names: names.into_iter().collect() })
            }
            Effect::RemoveKey(Place { key }) => {
                let folder = format!("{}/", checked(&key));
                self.store.retain(|stored, _| *stored != key && !stored.starts_with(&folder));
                Outcome::Done
            }
            _ => Outcome::Done,
        }
    }
}

/// No input may lead the guest to a key that a driver would refuse.
fn checked(key: &str) -> &str {
    let is_allowed = |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'.' | b'_' | b'-');
    let is_segment = |name: &str| {
        (1..=100).contains(&name.len()) && !name.starts_with('.') && name.bytes().all(is_allowed)
    };
    assert!(key.split('/').count() <= 8 && key.split('/').all(is_segment), "{key:?}");
    key
}

fn situation() -> Situation {
    let situation = json!({
        "host": { "name": "memory", "abilities": [Ability::ReplaceContext, Ability::OpenSession, Ability::Inject], "store_path": "/store", "extra": [] },
        "audience": Audience::Interactive,
        "project": "/project",
        "transcript": { "name": "transcript", "by_row": false },
        "profile": { "extra": [] },
        "reading": { "window": 200_000 },
        "environment": [],
        "extra": [],
    });
    serde_json::from_value(situation).expect("a situation, with the optional fields left out")
}
