//! The first prompt of a thread that `take --in` starts.
//!
//! A hook cannot reword a prompt, and only a prompt starts a turn. So `$baton take` would reach the model as the user's
//! words, while this one is marked as Baton's.

use crate::wording::WORDING;

pub fn prompt_to_take(id: &str) -> String {
    WORDING.take_prompt.replace("{id}", id)
}

/// The command that such a prompt stands for.
pub fn command_in(prompt: &str) -> Option<String> {
    let (before, after) = WORDING.take_prompt.split_once("{id}")?;
    let id = prompt.trim().strip_prefix(before)?.strip_suffix(after)?;
    (!id.contains(char::is_whitespace)).then(|| format!("take --from {id}"))
}
