//! The store's five effects on files that lie in memory.

use crate::wit::{Bulk, Content, Effect, Entry, Listing, Outcome, Place, Plain};
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Default)]
pub struct Files(RefCell<BTreeMap<String, String>>);

impl Files {
    pub fn perform(&self, effect: Effect) -> Outcome {
        let mut files = self.0.borrow_mut();
        match effect {
            Effect::ReadKey(Place { key }) => match files.get(&key) {
                Some(text) => Outcome::Content(Content { data: Bulk::Text(Plain { text: text.clone() }) }),
                None => Outcome::Missing,
            },
            Effect::CreateKey(Entry { key, .. }) if files.contains_key(&key) => Outcome::Exists,
            Effect::WriteKey(Entry { key, text }) | Effect::CreateKey(Entry { key, text }) => {
                files.insert(key, text);
                Outcome::Done
            }
            Effect::ListKeys(Place { key }) => {
                let names = files.keys().filter_map(|file| inside(&key, file)?.split('/').next());
                let names = BTreeSet::from_iter(names).into_iter().map(String::from).collect();
                Outcome::Listed(Listing { names })
            }
            Effect::RemoveKey(Place { key }) => {
                files.retain(|file, _| *file != key && inside(&key, file).is_none());
                Outcome::Done
            }
            _ => Outcome::Unsupported,
        }
    }
}

/// The rest of the key of a file that lies below `folder`.
fn inside<'a>(folder: &str, file: &'a str) -> Option<&'a str> {
    file.strip_prefix(folder)?.strip_prefix('/')
}
