//! A host that lives in memory, so that a run costs no system call. The fuzz targets use it too.

use baton_guest::Policy;
use baton_guest::extensions::OtherEffect;
use baton_guest::wit::*;
use serde_json::json;
use std::collections::{BTreeMap, BTreeSet};

pub struct MemoryHost {
    pub transcript: Vec<u8>,
    /// What the host says of the row at which its live conversation ends.
    pub live_row: Option<String>,
    pub store: BTreeMap<String, String>,
    /// The folders that are repositories, each with its id, which is empty until it is written.
    pub git: BTreeMap<String, String>,
    /// The user's files, by their paths as typed. None in a host that cannot reach any.
    pub files: Option<BTreeMap<String, Vec<u8>>>,
    pub session: String,
    pub now_ms: u64,
    pub situation: Situation,
    /// The effects of the last task.
    pub effects: Vec<Effect>,
    /// After this many more changes to the store, each one fails.
    pub changes_left: Option<usize>,
    /// Which effects fail.
    pub refuses: fn(&Effect) -> bool,
    policy: Policy,
    /// The parts of the file that the present task is writing.
    file_parts: String,
    chunk_bytes: usize,
    commands: u64,
}

impl MemoryHost {
    pub fn new(transcript: impl Into<Vec<u8>>, chunk_bytes: usize) -> Self {
        Self {
            transcript: transcript.into(),
            live_row: None,
            store: BTreeMap::new(),
            git: BTreeMap::new(),
            files: Some(BTreeMap::new()),
            file_parts: String::new(),
            session: "s".into(),
            now_ms: 1 << 41,
            situation: situation(),
            effects: Vec::new(),
            changes_left: None,
            refuses: |_| false,
            policy: Policy::default(),
            chunk_bytes,
            commands: 0,
        }
    }

    /// Panics unless the command is answered exactly once.
    pub fn command(&mut self, line: &str, style: ReplyStyle) -> Answer {
        let step = self.begin_command(line, style);
        self.finish(step);
        let replies: Vec<_> = self
            .effects
            .iter()
            .filter_map(|effect| if let Effect::Reply(answer) = effect { Some(answer) } else { None })
            .collect();
        assert_eq!(replies.len(), 1);
        replies[0].clone()
    }

    pub fn mark(&mut self, moment: Moment) {
        let step = self.begin_moment(moment);
        self.finish(step);
    }

    pub fn begin_command(&mut self, line: &str, style: ReplyStyle) -> Step {
        let stamp = self.stamp();
        self.effects.clear();
        self.policy.on_command(CommandEvent { stamp, line: line.into(), style, extra: Vec::new() })
    }

    pub fn begin_moment(&mut self, moment: Moment) -> Step {
        let stamp = self.stamp();
        self.effects.clear();
        self.policy.on_turn(TurnEvent { stamp, moment, extra: Vec::new() })
    }

    /// Performs one effect of a task. Returns false if it has ended.
    pub fn advance(&mut self, step: &mut Step) -> bool {
        let Some(effect) = step.effect.take() else { return false };
        self.effects.push(effect.clone());
        let outcome = self.perform(effect);
        *step = self.policy.resume(step.task, outcome);
        true
    }

    /// As if the process had been killed and started again.
    pub fn restart(&mut self) {
        self.policy = Policy::default();
    }

    fn stamp(&mut self) -> Stamp {
        self.commands += 1;
        self.file_parts.clear();
        let nonce = format!("{:016x}", self.commands.reverse_bits());
        Stamp { session: self.session.clone(), now_ms: self.now_ms, nonce }
    }

    fn finish(&mut self, mut step: Step) {
        while self.advance(&mut step) {}
    }

    fn describe(&self) -> Situation {
        let mut situation = self.situation.clone();
        if let Some(id) = self.git.get(&situation.project) {
            let main = situation.project.clone();
            let pairs =
                [("git-folder", format!("{main}/.git")), ("repository", main), ("repository-id", id.clone())];
            let pairs = pairs.into_iter().filter(|(_, value)| !value.is_empty());
            situation.extra.extend(pairs.map(|(name, value)| Pair { name: name.into(), value }));
        }
        situation
    }

    fn extension(&mut self, Extension { name, mut fields }: Extension) -> Outcome {
        match (name.as_str(), fields.pop()) {
            ("write-repository-id", Some(id)) => {
                self.git.insert(self.situation.project.clone(), id.value);
                Outcome::Done
            }
            ("read-repository-id", Some(folder)) => self
                .git
                .get(&folder.value)
                .filter(|id| !id.is_empty())
                .map_or(Outcome::Missing, |id| content(id)),
            _ => Outcome::Unsupported,
        }
    }

    fn use_file(&mut self, extension: &Extension) -> Option<Outcome> {
        let files = self.files.as_mut()?;
        match OtherEffect::read(extension)? {
            OtherEffect::ReadFile { path, position, max_bytes } => {
                Some(files.get(&path).map_or(Outcome::Missing, |file| {
                    let rest = file.get(position as usize..).unwrap_or_default();
                    let length = rest.len().min(max_bytes as usize);
                    let data = Bulk::Bytes(Encoded { bytes: rest[..length].into() });
                    Outcome::Chunk(Chunk {
                        data,
                        next: position + length as u64,
                        last: length == rest.len(),
                        extra: Vec::new(),
                    })
                }))
            }
            OtherEffect::WriteFile { path, text, has_more } => {
                self.file_parts += &text;
                if !has_more {
                    files.insert(path, std::mem::take(&mut self.file_parts).into());
                }
                Some(Outcome::Done)
            }
            _ => None,
        }
    }

    fn perform(&mut self, effect: Effect) -> Outcome {
        if (self.refuses)(&effect) {
            return Outcome::Failed(Plain { text: "it is out of order".into() });
        }
        if let (Effect::WriteKey(_) | Effect::CreateKey(_) | Effect::RemoveKey(_), Some(left)) =
            (&effect, &mut self.changes_left)
        {
            match left.checked_sub(1) {
                Some(rest) => *left = rest,
                None => return Outcome::Failed(Plain { text: "No space left on device".into() }),
            }
        }
        match effect {
            Effect::Describe => Outcome::Described(self.describe()),
            Effect::Other(extension) => {
                self.use_file(&extension).unwrap_or_else(|| self.extension(extension))
            }
            Effect::ReadProjectSettings => Outcome::Missing,
            Effect::ReadTail => Outcome::Tail(Tail { messages: Vec::new() }),
            Effect::ReadTranscript(span) => {
                let rest = self.transcript.get(span.position as usize..).unwrap_or_default();
                let length = rest.len().min(self.chunk_bytes).min(span.max_bytes as usize);
                let data = Bulk::Bytes(Encoded { bytes: rest[..length].into() });
                let (next, last) = (span.position + length as u64, length == rest.len());
                let extra = self.live_row.clone().map(|value| Pair { name: "live-row".into(), value });
                Outcome::Chunk(Chunk { data, next, last, extra: Vec::from_iter(extra) })
            }
            Effect::ReadKey(Place { key }) => match self.store.get(checked(&key)) {
                Some(text) => content(text),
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

fn content(text: &str) -> Outcome {
    Outcome::Content(Content { data: Bulk::Text(Plain { text: text.into() }) })
}

/// No input may lead the guest to a key that a driver would refuse.
fn checked(key: &str) -> &str {
    assert!(is_key(key), "{key:?}");
    key
}

pub fn is_key(key: &str) -> bool {
    let is_allowed = |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'.' | b'_' | b'-');
    let is_segment = |name: &str| {
        (1..=100).contains(&name.len()) && !name.starts_with('.') && name.bytes().all(is_allowed)
    };
    key.split('/').count() <= 8 && key.split('/').all(is_segment)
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
