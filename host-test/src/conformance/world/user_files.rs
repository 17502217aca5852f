//! The files outside the store that users name in commands. All sessions share them.

use baton_guest::extensions::OtherEffect;
use baton_guest::wit::{Bulk, Chunk, Effect, Encoded, Outcome};
use std::collections::BTreeMap;

/// By full path.
#[derive(Default)]
pub struct UserFiles(BTreeMap<String, String>);

impl UserFiles {
    /// Performs `effect` if it is `read-file` or `write-file`. `draft` holds the parts that its task has written so far.
    pub fn perform(&mut self, folder: &str, draft: &mut String, effect: &Effect) -> Option<Outcome> {
        let Effect::Other(extension) = effect else { return None };
        let full =
            |path: String| if path.starts_with(['/', '~']) { path } else { format!("{folder}/{path}") };
        match OtherEffect::read(extension)? {
            OtherEffect::ReadFile { path, position, max_bytes } => {
                let text = self.0.get(&full(path));
                Some(text.map_or(Outcome::Missing, |text| chunk(text.as_bytes(), position, max_bytes)))
            }
            OtherEffect::WriteFile { path, text, has_more } => {
                *draft += &text;
                if !has_more {
                    self.0.insert(full(path), std::mem::take(draft));
                }
                Some(Outcome::Done)
            }
            _ => None,
        }
    }
}

fn chunk(file: &[u8], position: u64, max_bytes: u32) -> Outcome {
    let rest = file.get(position as usize..).unwrap_or_default();
    let bytes = rest[..rest.len().min(max_bytes as usize)].to_vec();
    let (next, last) = (position + bytes.len() as u64, bytes.len() == rest.len());
    Outcome::Chunk(Chunk { data: Bulk::Bytes(Encoded { bytes }), next, last, extra: Vec::new() })
}
