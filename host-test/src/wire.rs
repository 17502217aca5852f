//! WIT values as JSON, under the WIT's own names.
//!
//! A record is an object, an enum is a string, and a variant is `{"tag": …, "val": …}`. Serde
//! spells the generated types in Rust's way, so this module respells what it reads and writes.

use anyhow::Result;
use heck::{ToKebabCase, ToSnakeCase, ToUpperCamelCase};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

/// JSON cannot tell a case's name from text, but the field that holds it can.
const VARIANT_FIELDS: [&str; 4] = ["effect", "outcome", "moment", "data"];
const ENUM_FIELDS: [&str; 6] = ["cause", "style", "abilities", "audience", "role", "kind"];

/// Spells `value` as the content of the field named `field`.
pub fn encode(field: &str, value: &impl Serialize) -> Value {
    to_wire(field, serde_json::to_value(value).expect("WIT types have no maps"))
}

pub fn decode<T: DeserializeOwned>(field: &str, value: Value) -> Result<T> {
    Ok(serde_json::from_value(from_wire(field, value))?)
}

/// A variant from its short form, which is `"name"` or `{"name": payload}`.
pub fn variant(short: Value) -> Value {
    match short {
        Value::Object(cases) => match cases.into_iter().next() {
            Some((tag, payload)) => json!({ "tag": tag, "val": payload }),
            None => Value::Null,
        },
        tag => json!({ "tag": tag }),
    }
}

fn to_wire(field: &str, value: Value) -> Value {
    let is_variant = VARIANT_FIELDS.contains(&field);
    let respelt = match value {
        Value::String(name) if is_variant || ENUM_FIELDS.contains(&field) => name.to_kebab_case().into(),
        Value::Array(items) => items.into_iter().map(|item| to_wire(field, item)).collect(),
        Value::Object(fields) => {
            fields.into_iter().map(|(name, value)| (name.to_kebab_case(), to_wire(&name, value))).collect()
        }
        other => return other,
    };
    if is_variant { variant(respelt) } else { respelt }
}

fn from_wire(field: &str, mut value: Value) -> Value {
    if let Some(tag) = value["tag"].as_str().map(str::to_upper_camel_case) {
        return match value["val"].take() {
            Value::Null => tag.into(),
            payload => Value::from_iter([(tag, from_wire("", payload))]),
        };
    }
    match value {
        Value::String(name) if ENUM_FIELDS.contains(&field) => name.to_upper_camel_case().into(),
        Value::Array(items) => items.into_iter().map(|item| from_wire(field, item)).collect(),
        Value::Object(fields) => {
            fields.into_iter().map(|(name, value)| (name.to_snake_case(), from_wire(&name, value))).collect()
        }
        other => other,
    }
}
