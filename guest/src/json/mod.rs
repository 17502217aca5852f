//! JSON that Baton writes, and reads back.

mod tree;

use baton_scan::fill::fill;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub fn parse(json: &[u8]) -> serde_json::Result<Value> {
    let mut value = Value::Null;
    fill(&mut value, json).map(|_| value)
}

/// None if it is damaged.
pub fn read<T: DeserializeOwned>(json: &[u8]) -> Option<T> {
    T::deserialize(tree::Tree(&parse(json).ok()?)).ok()
}

pub fn write(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("Baton's types hold no map with keys that JSON lacks")
}

/// An object with its keys in order, even where another crate has turned on `preserve_order`.
pub fn write_sorted(mut value: Value) -> String {
    value.sort_all_objects();
    write(&value)
}

pub fn object<const N: usize>(fields: [(&str, Value); N]) -> Value {
    // One copy of the loop, for the component's size.
    fn collect(fields: &mut dyn Iterator<Item = (&str, Value)>) -> Value {
        Value::Object(fields.map(|(name, value)| (name.into(), value)).collect())
    }
    collect(&mut fields.into_iter())
}
