//! Finds the terms that stand around an entry, since an answer seldom repeats the words of its question.

use super::query::Terms;
use crate::log::{Entry, Speaker};

/// A longer prompt is mostly a paste, and is weighed as a tool's text.
const LONGEST_TYPED_BYTES: usize = 3_000;
/// A result comes at most this many entries after its call, when calls are made in parallel.
const MAX_CALL_DISTANCE: usize = 20;
/// A longer call, such as an edit, says more than its result does, and is no title for it.
const LONGEST_TITLE_BYTES: usize = 400;

pub fn is_speech(entry: &Entry) -> bool {
    entry.speaker.is_speech() && !(entry.speaker == Speaker::User && entry.text.len() > LONGEST_TYPED_BYTES)
}

/// For each entry, the terms around it, given those in each. For speech they are those of the whole message and of
/// what was said just before and after. For a result they are those of its call.
pub fn terms_around(entries: &[Entry], terms: &[Terms]) -> Vec<Terms> {
    let mut around = vec![0; entries.len()];
    let mut last_speech: Option<usize> = None;
    for (at, entry) in entries.iter().enumerate() {
        if is_speech(entry) {
            around[at] = terms[at];
            if let Some(before) = last_speech.replace(at) {
                around[at] |= terms[before];
                around[before] |= terms[at];
            }
        } else if entry.step.is_some() {
            let is_its_call =
                |call: &usize| entries[*call].speaker == Speaker::Call && entries[*call].step == entry.step;
            let call = (at.saturating_sub(MAX_CALL_DISTANCE)..at).rev().find(is_its_call);
            around[at] = call.filter(|call| entries[*call].text.len() <= LONGEST_TITLE_BYTES).map_or(0, |call| terms[call]);
        }
    }
    around
}
