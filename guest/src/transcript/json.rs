//! The JSON shapes that hosts' rows have in common.

use super::event::{Todo, TodoState};
use serde::Deserialize;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{DeserializeOwned, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use std::marker::PhantomData;

/// Reads one row, with U+FFFD for broken UTF-8 and for half of a surrogate pair.
pub fn parse<T: DeserializeOwned>(line: &[u8]) -> Option<T> {
    if line.first() != Some(&b'{') {
        return None;
    }
    let read = |bytes: &[u8]| serde_json::from_slice(bytes).ok();
    read(line).or_else(|| read(&without_lone_surrogates(String::from_utf8_lossy(line).as_bytes())))
}

/// JavaScript hosts write such an escape when they cut a string inside a character.
fn without_lone_surrogates(json: &[u8]) -> Vec<u8> {
    let unit = |at: usize| {
        let digits = json.get(at..at + 6)?.strip_prefix(b"\\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    let mut mended = json.to_vec();
    let mut at = 0;
    while let Some(found) = json.get(at..).and_then(|rest| memchr::memchr(b'\\', rest)) {
        at += found;
        match (unit(at), unit(at + 6)) {
            (Some(0xD800..0xDC00), Some(0xDC00..0xE000)) => at += 6,
            (Some(0xD800..0xE000), _) => mended[at + 2..at + 6].copy_from_slice(b"fffd"),
            _ => {}
        }
        at += 2;
    }
    mended
}

/// One part of a message, with the fields that any host gives it.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Block {
    #[serde(rename = "type")]
    pub kind: String,
    pub text: Option<String>,
    pub id: Option<String>,
    pub name: Option<String>,
    #[serde(alias = "arguments")]
    pub input: Value,
    pub tool_use_id: Option<String>,
    pub content: Content,
    pub is_error: Option<bool>,
}

/// A message's content, which is a string or a list of blocks.
#[derive(Default)]
pub struct Content(pub Vec<Block>);

impl Content {
    /// Takes the text blocks out, joined.
    pub fn take_text(&mut self) -> String {
        let texts = self.0.iter_mut().filter_map(|block| block.text.take());
        texts.reduce(|all, text| all + "\n" + &text).unwrap_or_default()
    }
}

impl<'de> Deserialize<'de> for Content {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ContentVisitor)
    }
}

struct ContentVisitor;

impl<'de> Visitor<'de> for ContentVisitor {
    type Value = Content;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("a string or a list of blocks")
    }

    fn visit_unit<E>(self) -> Result<Content, E> {
        Ok(Content::default())
    }

    fn visit_str<E>(self, text: &str) -> Result<Content, E> {
        Ok(Content(vec![Block { text: Some(text.into()), ..Block::default() }]))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, blocks: A) -> Result<Content, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(blocks)).map(Content)
    }

    /// The result of a tool that the provider ran itself.
    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<Content, A::Error> {
        IgnoredAny.visit_map(fields).map(|_| Content::default())
    }
}

/// For a field that is a `T` for some tools, and a string or a list for others.
pub fn if_object<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    deserializer: D,
) -> Result<T, D::Error> {
    deserializer.deserialize_any(ObjectVisitor(PhantomData))
}

struct ObjectVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de> + Default> Visitor<'de> for ObjectVisitor<T> {
    type Value = T;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("an object, a list or a string")
    }

    fn visit_unit<E>(self) -> Result<T, E> {
        Ok(T::default())
    }

    fn visit_str<E>(self, _: &str) -> Result<T, E> {
        Ok(T::default())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<T, A::Error> {
        IgnoredAny.visit_seq(items).map(|_| T::default())
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<T, A::Error> {
        T::deserialize(MapAccessDeserializer::new(fields))
    }
}

/// Tells a field that is null from one that is absent.
pub fn present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Option<String>>, D::Error> {
    Option::deserialize(deserializer).map(Some)
}

/// The first of these fields that is a string or a number.
pub fn field(object: &Value, names: &[&str]) -> Option<String> {
    names.iter().find_map(|name| match object.get(name)? {
        Value::String(text) => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    })
}

pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// Every value in `object`, a line each, after its name: redaction goes by the name.
pub fn flatten(mut object: Value) -> String {
    fn add(text: &mut String, name: &str, value: &Value) {
        let mut line =
            |value: &str| text.extend([name, if name.is_empty() { "" } else { ": " }, value, "\n"]);
        match value {
            Value::Null | Value::Bool(_) => {}
            Value::Number(number) => line(&number.to_string()),
            Value::String(string) => line(string),
            Value::Array(items) => items.iter().for_each(|item| add(text, name, item)),
            Value::Object(fields) => fields.iter().for_each(|(name, value)| add(text, name, value)),
        }
    }
    object.sort_all_objects();
    let mut text = String::new();
    add(&mut text, "", &object);
    text.pop();
    text
}

/// A list of `{content, status}`, as most hosts' todo tools have it.
pub fn todos(list: &Value) -> Vec<Todo> {
    let todo = |item: &Value| {
        let is_done = item["done"] == true;
        Some(Todo {
            id: field(item, &["id"]).unwrap_or_default(),
            text: field(item, &["content", "text"])?,
            state: TodoState::named(if is_done { "done" } else { item["status"].as_str().unwrap_or("") }),
        })
    };
    items(list).iter().filter_map(todo).collect()
}

/// A count of tokens, which no odd value makes a row unreadable for.
pub fn tokens(counts: &[Option<f64>]) -> u32 {
    counts.iter().flatten().sum::<f64>() as u32
}
