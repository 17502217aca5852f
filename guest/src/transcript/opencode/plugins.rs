//! What oh-my-opencode and its forks put under the user's role without marking it as synthetic.

/// Opens a prompt of the plugin's own. Early versions have no closing mark.
const DIRECTIVE: &str = "[SYSTEM DIRECTIVE: OH-MY-OPENCODE";
/// Where the user's words hold a keyword, the plugin puts one of these texts and a rule before them.
const MODES: [&str; 3] = ["[search-mode]\n", "[analyze-mode]\n", "<ultrawork-mode>"];
const RULE: &str = "\n\n---\n\n";
/// That text has rules inside it too.
const ULTRAWORK_END: &str = "</ultrawork-mode>";

/// Splits a text part into what a plugin wrote and what the user typed. Either may be empty.
pub fn split(text: &str) -> (&str, &str) {
    let rest = after_modes(text);
    // A user who asks about a directive pastes it, with its mark, below words of their own.
    let is_pasted = !rest.starts_with(['<', '[']) && rest.contains(&format!("\n{DIRECTIVE}"));
    if rest.starts_with(DIRECTIVE) || (without_marks(rest).len() < rest.len() && !is_pasted) {
        return (text, "");
    }
    text.split_at(text.len() - rest.len())
}

/// `text` without the lines by which a plugin knows its own prompts, such as `<!-- OMO_INTERNAL_INITIATOR -->`.
pub fn without_marks(mut text: &str) -> &str {
    let is_mark = |line: &str| {
        let comment = line.strip_prefix("<!-- ").and_then(|rest| rest.strip_suffix(" -->"));
        comment.is_some_and(|name| name.contains("_INTERNAL_") && !name.contains(' '))
            || line == "[OMO_INTERNAL]"
    };
    while let Some((before, _)) = text.trim_end().rsplit_once('\n').filter(|(_, line)| is_mark(line)) {
        text = before;
    }
    text
}

fn after_modes(mut text: &str) -> &str {
    while MODES.iter().any(|mode| text.starts_with(mode)) {
        let inside =
            text.split_once(ULTRAWORK_END).filter(|_| text.starts_with('<')).map_or(text, |(_, rest)| rest);
        let Some((_, rest)) = inside.split_once(RULE) else { break };
        text = rest.trim_start();
        text = text.strip_prefix(RULE.trim_start()).unwrap_or(text);
    }
    text
}
