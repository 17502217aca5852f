//! One simulated session: its transcript, its live context, and the effects on them.

use super::host::Host;
use super::template::{Variables, expand};
use crate::wire;
use anyhow::{Context, Result, ensure};
use baton_guest::wit::{
    self, Bulk, Chunk, Content, Effect, Encoded, Message, Outcome, Pair, Plain, Profile, Reading,
    Replacement, Role, Situation, Span, Tail, Transcript, Trigger,
};
use serde_json::{Value, json};
use std::collections::BTreeMap;

const MAX_SETTINGS_BYTES: usize = 65_537;

pub struct Session {
    pub name: String,
    pub host: Host,
    /// Which of the driver's processes serves it.
    pub process: usize,
    pub is_compacting: bool,
    pub counted: Option<u32>,
    pub estimated: Option<u32>,
    moved_trigger: Option<u32>,
    /// In the neutral format, or an application's messages.
    transcript: String,
    context: Vec<Message>,
}

impl Session {
    pub fn new(name: &str, host: Host) -> Self {
        Self {
            name: name.into(),
            host,
            process: 0,
            is_compacting: false,
            counted: None,
            estimated: None,
            moved_trigger: None,
            transcript: String::new(),
            context: Vec::new(),
        }
    }

    pub fn id(&self) -> &str {
        self.host.id.as_ref().unwrap_or(&self.name)
    }

    pub fn context_text(&self) -> String {
        self.context.iter().map(|message| message.text.as_str()).collect::<Vec<_>>().join("\n")
    }

    /// Adds a row to both the context and the transcript.
    pub fn add(&mut self, row: Value, now_ms: u64) {
        self.add_to_context(&row);
        self.add_to_transcript(row, now_ms);
    }

    pub fn add_to_context(&mut self, row: &Value) {
        let text = row["text"].as_str().or(row["command"].as_str()).unwrap_or_default().into();
        let (role, calls, results) = match row["kind"].as_str() {
            Some("user") => (Role::User, 0, 0),
            Some("agent") => (Role::Agent, 0, 0),
            Some("call") => (Role::Agent, 1, 0),
            Some("result") => (Role::Tool, 0, 1),
            Some("context") => (Role::Other, 0, 0),
            Some("compaction") => {
                self.keep_last(0);
                (Role::Other, 0, 0)
            }
            _ => return,
        };
        self.context.push(Message { role, text, calls, results });
    }

    /// An application's transcript is its history, a message to a line.
    pub fn add_message(&mut self, message: &str) {
        self.transcript += &format!("{message}\n");
    }

    pub fn keep_messages(&mut self, count: usize) {
        self.transcript = self.transcript.split_inclusive('\n').take(count).collect();
    }

    pub fn add_to_transcript(&mut self, mut row: Value, now_ms: u64) {
        if self.transcript.is_empty() {
            self.transcript = format!("{}\n", json!({ "baton": 1, "cwd": self.host.project }));
        }
        row["at"] = now_ms.into();
        self.transcript += &format!("{row}\n");
    }

    pub fn reading(&self) -> Reading {
        let wall = self.moved_trigger.or(self.host.wall);
        Reading { counted: self.counted, estimated: self.estimated, window: self.host.window, wall }
    }

    pub fn profile(&self) -> Profile {
        Profile {
            model: Some(self.host.model.clone()),
            provider: Some("simulated-provider".into()),
            endpoint: Some("simulated-endpoint".into()),
            thinking: Some("high".into()),
            iteration_budget: Some(90),
            extra: Vec::new(),
        }
    }

    /// A host that compacts on request, or at a trigger, lets its hook replace the context.
    pub fn can(&self, ability: &str) -> bool {
        let has_hook = self.host.lists("request-compaction") || self.host.lists("move-trigger");
        self.host.lists(ability) || (ability == "replace-context" && self.is_compacting && has_hook)
    }

    /// Fails if the effect would corrupt a real host's context.
    pub fn perform(&mut self, effect: Effect, now_ms: u64) -> Result<Outcome> {
        Ok(match effect {
            Effect::Describe => Outcome::Described(self.situation()?),
            Effect::ReadProjectSettings => match &self.host.project_settings {
                Some(template) => {
                    let text = expand(template, &Variables::new())?;
                    Outcome::Content(Content {
                        data: self.bulk(&text.as_bytes()[..text.len().min(MAX_SETTINGS_BYTES)]),
                    })
                }
                None => Outcome::Missing,
            },
            Effect::ReadTranscript(_) if self.transcript.is_empty() => Outcome::Missing,
            Effect::ReadTranscript(span) => Outcome::Chunk(self.chunk(span)),
            Effect::ReadTail => Outcome::Tail(Tail { messages: self.tail().to_vec() }),
            Effect::Other(extension) if extension.name == "read-recent" && self.host.gives_recent => {
                Outcome::Tail(Tail { messages: self.context.clone() })
            }
            Effect::ShowStatus(_) | Effect::Notify(_) | Effect::Reply(_) | Effect::Draft(_) => Outcome::Done,
            Effect::Inject(Plain { text }) => {
                self.add(json!({ "kind": "context", "text": text }), now_ms);
                Outcome::Done
            }
            Effect::AskModel(_) => {
                Outcome::Answered(Plain { text: expand(&self.host.note, &Variables::new())? })
            }
            Effect::ReplaceContext(replacement) => {
                self.replace_context(replacement, now_ms)?;
                Outcome::Done
            }
            Effect::MoveTrigger(Trigger { tokens }) => {
                self.moved_trigger = tokens.map(|tokens| tokens.max(self.host.trigger_floor));
                Outcome::Moved(Trigger { tokens: self.moved_trigger })
            }
            _ => Outcome::Unsupported,
        })
    }

    fn situation(&self) -> Result<Situation> {
        let host = &self.host;
        let mut abilities = host.abilities.clone();
        if self.can("replace-context") && !host.lists("replace-context") {
            abilities.push("replace-context".into());
        }
        Ok(Situation {
            host: wit::Host {
                name: host.name.clone(),
                abilities: wire::decode("abilities", abilities.into())?,
                inject_limit: host.inject_limit,
                recall_tool: Some("baton_recall".into()),
                store_path: "/store".into(),
                extra: pairs(&host.facts),
            },
            audience: wire::decode("audience", host.audience.as_str().into())?,
            project: host.project.clone(),
            title: host.title.clone(),
            transcript: Some(Transcript { name: format!("{}.jsonl", self.name), by_row: host.by_row }),
            profile: self.profile(),
            reading: self.reading(),
            environment: pairs(&host.environment),
            extra: pairs(&host.extra),
        })
    }

    fn chunk(&self, span: Span) -> Chunk {
        let most = self.host.max_chunk.min(span.max_bytes as usize);
        let (bytes, next, last);
        if self.host.by_row {
            let mut rows = self.transcript.split_inclusive('\n').skip(span.position as usize).peekable();
            let (mut text, mut count) = (String::new(), 0);
            while let Some(row) = rows.next_if(|_| text.len() < most) {
                text += row;
                count += 1;
            }
            (bytes, next, last) = (text.into_bytes(), span.position + count, rows.peek().is_none());
        } else {
            let rest = self.transcript.as_bytes().get(span.position as usize..).unwrap_or_default();
            let length = rest.len().min(most);
            (bytes, next, last) =
                (rest[..length].to_vec(), span.position + length as u64, length == rest.len());
        }
        Chunk { data: self.bulk(&bytes), next, last, extra: Vec::new() }
    }

    fn bulk(&self, bytes: &[u8]) -> Bulk {
        match str::from_utf8(bytes) {
            Ok(text) if !self.host.bytes => Bulk::Text(Plain { text: text.into() }),
            _ => Bulk::Bytes(Encoded { bytes: bytes.into() }),
        }
    }

    fn tail(&self) -> &[Message] {
        &self.context[self.context.iter().rposition(|message| message.role == Role::Agent).unwrap_or(0)..]
    }

    fn replace_context(&mut self, replacement: Replacement, now_ms: u64) -> Result<()> {
        let count = replacement.keep_last as usize;
        let offered = if self.host.gives_recent { &self.context } else { self.tail() };
        let start = offered.len().checked_sub(count).context("`keep-last` is longer than the tail")?;
        let kept = &offered[start..];
        let calls: u32 = kept.iter().map(|message| message.calls).sum();
        let results: u32 = kept.iter().map(|message| message.results).sum();
        ensure!(results <= calls, "`keep-last` keeps a tool result without its call");

        self.keep_last(count);
        self.add(json!({ "kind": "context", "text": replacement.brief }), now_ms);
        self.context.rotate_right(1);
        Ok(())
    }

    fn keep_last(&mut self, count: usize) {
        self.context.drain(..self.context.len() - count);
        (self.counted, self.estimated) = (None, None);
    }
}

pub fn pairs(map: &BTreeMap<String, String>) -> Vec<Pair> {
    map.iter().map(|(name, value)| Pair { name: name.clone(), value: value.clone() }).collect()
}
