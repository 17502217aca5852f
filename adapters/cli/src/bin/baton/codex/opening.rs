//! The first prompt of a thread that `take --in` starts.
//!
//! A hook cannot reword a prompt, and only a prompt starts a turn. So `$baton take` would reach the model as the user's
//! words, while this one is marked as Baton's.

const BEFORE_ID: &str = "[Baton] Continue the work of ";
const AFTER_ID: &str = " from its brief.";

pub fn prompt_to_take(id: &str) -> String {
    format!("{BEFORE_ID}{id}{AFTER_ID}")
}

/// The command that such a prompt stands for.
pub fn command_in(prompt: &str) -> Option<String> {
    let id = prompt.trim().strip_prefix(BEFORE_ID)?.strip_suffix(AFTER_ID)?;
    (!id.contains(char::is_whitespace)).then(|| format!("take --from {id}"))
}
