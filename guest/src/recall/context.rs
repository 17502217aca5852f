//! Finds the terms that stand around an entry, since an answer seldom repeats the words of its question.

use super::query::Terms;
use crate::log::{Entry, Speaker};

/// A longer prompt is mostly a paste, and is weighed as a tool's text.
const LONGEST_TYPED_BYTES: usize = 3_000;
/// A result comes at most this many entries after its call, when calls are made in parallel.
const MAX_CALL_DISTANCE: usize = 20;
/// A longer call that says more than its result does, as an edit does, is no title for it.
const LONGEST_TITLE_BYTES: usize = 1_500;

pub fn is_speech(entry: &Entry) -> bool {
    entry.speaker.is_speech() && !(entry.speaker == Speaker::User && entry.text.len() > LONGEST_TYPED_BYTES)
}

/// For each entry, the terms around it, given those in each. For speech they are those of the whole message and of
/// what was said just before and after, and for the user's words also those of their last message. For a result they
/// are those of its call.
pub fn terms_around(entries: &[Entry], terms: &[Terms]) -> Vec<Terms> {
    let mut around = vec![0; entries.len()];
    let (mut last_speech, mut last_prompt): (Option<usize>, Option<usize>) = (None, None);
    for (at, entry) in entries.iter().enumerate() {
        if is_speech(entry) {
            around[at] = terms[at];
            if let Some(before) = last_speech.replace(at) {
                around[at] |= terms[before];
                around[before] |= terms[at];
            }
            // The user may take a rule back with their next words, and name nothing of it.
            if entry.speaker == Speaker::User
                && let Some(before) = last_prompt.replace(at)
            {
                around[at] |= terms[before];
            }
        } else if entry.step.is_some() {
            let is_its_call =
                |call: &usize| entries[*call].speaker == Speaker::Call && entries[*call].step == entry.step;
            let is_title =
                |call: &usize| entries[*call].text.len() <= LONGEST_TITLE_BYTES.max(entry.text.len());
            let call = (at.saturating_sub(MAX_CALL_DISTANCE)..at).rev().find(is_its_call);
            around[at] = call.filter(is_title).map_or(0, |call| terms[call]);
        }
    }
    around
}
