//! JSON that Baton writes.

use serde::Serialize;
use serde_json::Value;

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
