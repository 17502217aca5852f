//! JSON that Baton writes, for its store and for scripts.

use serde::Serialize;
use serde_json::Value;

pub fn write(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("Baton's types hold no map with keys that JSON lacks")
}

/// Sorts the keys, which another crate could leave unsorted by turning on `preserve_order`.
pub fn write_sorted(mut value: Value) -> String {
    value.sort_all_objects();
    write(&value)
}
