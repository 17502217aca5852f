//! The lines of the file, and its limits. Released files must stay readable, so a name here never changes.

use crate::log::Speaker;
use crate::text::clip;
use crate::transcript::event::Event;
use crate::wording;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub const VERSION: u64 = 1;
/// How every version's file begins.
pub const OPENING: &[u8] = b"{\"baton_export\":";

pub const MAX_FILE_BYTES: u64 = 256 << 20;
pub const MAX_LINE_BYTES: usize = 32 << 20;
const MAX_ENTRIES: usize = 1_000_000;
/// A log's head lists every turn, and must fit one effect.
const MAX_TURNS: usize = 20_000;
/// A higher number of a step is replaced by the next that is free.
pub const MAX_STEP: u32 = 10_000_000;
const MAX_WAITING_PROMPTS: usize = 100;
const MAX_WAITING_CHARS: usize = 4_000;
const MAX_HOST_CHARS: usize = 24;

#[derive(Serialize, Deserialize)]
pub struct Header {
    pub baton_export: u64,
    pub host: String,
    /// When the session was last active.
    pub active_ms: u64,
}

/// Any line after the header. It has one of `pin`, `event`, `brief` and `sha256`.
#[derive(Default, Serialize, Deserialize)]
pub struct FileLine {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pin: Option<String>,
    /// Only for people who read the file, as is `speaker`.
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    pub turn: Option<usize>,
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    pub speaker: Option<Speaker>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<u32>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub event: Option<Event>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub brief: Option<String>,
    /// Of all earlier lines, each with a line feed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sha256: Option<String>,
}

/// An event with its text, and with its place in the session.
pub struct TimedEvent {
    pub event: Event,
    pub step: Option<u32>,
    pub at_ms: Option<u64>,
}

impl TimedEvent {
    pub fn new(mut event: Event, text: String, step: Option<u32>, at_ms: Option<u64>) -> Self {
        if let Some(place) = event.text_mut() {
            *place = text;
        }
        Self { event, step, at_ms }
    }

    /// An event that belongs to no step, and has the time of the one before it.
    pub fn aside(event: Event) -> Self {
        Self { event, step: None, at_ms: None }
    }

    /// Passes the event's text, and each text in its fields, to `change`, which returns None to leave one as it is.
    pub fn change_texts(&mut self, change: impl Fn(&str) -> Option<String>) {
        let text = self.event.text_mut().map(std::mem::take).unwrap_or_default();
        // Going by the serialized form reaches every field that a file can hold, also one that is added later.
        if let Ok(mut fields) = serde_json::to_value(&self.event)
            && change_strings(&mut fields, &change)
        {
            // The names of a field's cases are strings too. If one was changed, the brief tells of a loss.
            self.event = serde_json::from_value(fields).unwrap_or(Event::RowsLost);
        }
        if let Some(place) = self.event.text_mut() {
            *place = change(&text).unwrap_or(text);
        }
    }

    /// A log's queue is clean as it is written, so `Event::clean` passes over it.
    pub fn clean_queue(&mut self) {
        if let Event::Waiting(prompts) = &mut self.event {
            prompts.truncate(MAX_WAITING_PROMPTS);
            for prompt in prompts {
                *prompt = clip(&crate::text::clean(prompt), MAX_WAITING_CHARS).into();
            }
        }
    }
}

/// What a file holds so far. The writer and the reader keep to the same limits.
#[derive(Default)]
pub struct Counts {
    entries: usize,
    pub turns: usize,
}

impl Counts {
    /// An error states the limit that has been passed.
    pub fn add(&mut self, event: &Event) -> Result<(), String> {
        self.entries += 1;
        self.turns += usize::from(event.is_prompt());
        if self.entries > MAX_ENTRIES || self.turns > MAX_TURNS {
            return Err(wording::portable::count_limit(MAX_TURNS, MAX_ENTRIES));
        }
        Ok(())
    }
}

/// Returns whether any was changed.
fn change_strings(value: &mut Value, change: &impl Fn(&str) -> Option<String>) -> bool {
    let change_each = |has_changed: bool, inner: &mut Value| change_strings(inner, change) | has_changed;
    match value {
        Value::String(text) => change(text).map(|changed| *text = changed).is_some(),
        Value::Array(items) => items.iter_mut().fold(false, change_each),
        Value::Object(fields) => fields.values_mut().fold(false, change_each),
        _ => false,
    }
}

pub fn opens_export(start: &[u8]) -> bool {
    start.trim_ascii_start().starts_with(OPENING)
}

/// The others speak of other sessions or other branches, or hold a ledger that no cleaning reaches.
pub fn can_travel(event: &Event) -> bool {
    !matches!(
        event,
        Event::Rewound { .. }
            | Event::Undone { .. }
            | Event::Continued(_)
            | Event::HandedOff { .. }
            | Event::Restored(_)
    )
}

/// A brief gives an application's words another standing than a user's, so no file may claim to be from one.
pub fn host_name(stated: &str) -> &str {
    let is_plain =
        stated.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-');
    let is_name = is_plain && (1..=MAX_HOST_CHARS).contains(&stated.len()) && stated != wording::APPLICATION;
    if is_name { stated } else { "unknown" }
}
