//! The passages of a session that its story should tell.

use super::session::Row;

const QUOTED_LETTERS: usize = 60;
const LAST_COMMANDS: usize = 5;

/// The start of what the agent said last before each prompt.
pub fn answers(rows: &[Row]) -> Vec<String> {
    let turns = rows.split(|row| row.prompt.is_some());
    let answers = turns.filter_map(|turn| turn.iter().rev().find_map(|row| row.reply.as_deref()));
    let answers = answers.map(letters).filter(|answer| !answer.is_empty());
    answers.map(|answer| answer.chars().take(QUOTED_LETTERS).collect()).collect()
}

/// The end of what each of the last commands printed.
pub fn outputs(rows: &[Row]) -> Vec<String> {
    let outputs = rows.iter().rev().filter_map(|row| row.output.as_deref()).map(letters);
    let end =
        |output: String| output.chars().skip(output.chars().count().saturating_sub(QUOTED_LETTERS)).collect();
    outputs.filter(|output| !output.is_empty()).take(LAST_COMMANDS).map(end).collect()
}

pub fn found(passages: &[String], text: &str) -> Vec<bool> {
    let text = letters(text);
    passages.iter().map(|passage| text.contains(passage)).collect()
}

/// Quoting and white space make no difference.
fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).collect()
}
