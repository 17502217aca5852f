//! The JSON shapes that hosts' rows have in common.

use super::event::{Event, Todo, TodoState};
use baton_scan::fields;
use baton_scan::fill::{Slot, Token, fill};
use serde_json::Value;

/// Reads JSON, and also tells whether every field had the expected type.
pub fn parse_checked<T: Slot + Default>(json: &[u8]) -> Option<(T, bool)> {
    let mut value = T::default();
    let fits = fill(&mut value, json)?;
    Some((value, fits))
}

pub fn parse<T: Slot + Default>(json: &[u8]) -> Option<T> {
    let mut value = T::default();
    fill(&mut value, json)?;
    Some(value)
}

/// One part of a message, with the fields that any host gives it.
#[derive(Default)]
pub struct Block {
    pub kind: String,
    pub text: Option<String>,
    pub id: Option<String>,
    pub name: Option<String>,
    pub input: Value,
    pub tool_use_id: Option<String>,
    pub content: Content,
    pub is_error: bool,
}

fields!(Block {
    b"type" => kind,
    b"text" => text,
    b"id" => id,
    b"name" => name,
    b"input" | b"arguments" => input,
    b"tool_use_id" => tool_use_id,
    b"content" => content,
    b"is_error" => is_error,
});

/// A message's content, which is a string or a list of blocks.
#[derive(Default)]
pub struct Content(pub Vec<Block>);

impl Content {
    /// Takes the text blocks out, joined.
    pub fn take_text(&mut self) -> String {
        let texts = self.0.iter_mut().filter_map(|block| block.text.take());
        texts.reduce(|all, text| all + "\n" + &text).unwrap_or_default()
    }

    /// The images and documents among the blocks. No block has a slot for their data, so that is never copied.
    pub fn attachments(&self) -> Vec<Event> {
        let attachment = |block: &Block| match block.kind.as_str() {
            "image" | "image_url" | "input_image" => Some(Event::image("")),
            "document" => Some(Event::Attached { text: String::new(), is_image: false }),
            _ => None,
        };
        self.0.iter().filter_map(attachment).collect()
    }
}

impl Slot for Content {
    fn set(&mut self, token: &Token) -> bool {
        let Token::Text(text) = token else { return self.0.set(token) };
        self.0 = vec![Block { text: Some((*text).into()), ..Block::default() }];
        true
    }

    fn item(&mut self) -> Option<&mut dyn Slot> {
        self.0.item()
    }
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
            Value::Null => {}
            Value::Bool(flag) => line(if *flag { "true" } else { "false" }),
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
            text: field(item, &["content", "text", "subject"])?,
            state: TodoState::named(if is_done { "done" } else { item["status"].as_str().unwrap_or("") }),
        })
    };
    items(list).iter().filter_map(todo).collect()
}

/// A count of tokens, which no odd value makes a row unreadable for.
pub fn tokens(counts: &[Option<f64>]) -> u32 {
    counts.iter().flatten().sum::<f64>() as u32
}
