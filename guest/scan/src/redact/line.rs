//! Moves between lines, past the numbers and signs that tools print before them.

use super::{is_word_byte, near, near_before, run_end};

pub fn after_spaces(text: &str, at: usize) -> usize {
    run_end(text, at, |byte| byte == b' ' || byte == b'\t')
}

/// The line without its number, as Read, `cat -n` or `grep -n` prints it, its diff's sign and its indent.
pub fn without_gutter(line: &str) -> &str {
    let indented = line.trim_start_matches(' ');
    let after_number = indented.trim_start_matches(|c: char| c.is_ascii_digit());
    let numbered = ["→", "\t", ": ", "- ", " |"].iter().find_map(|mark| after_number.strip_prefix(mark));
    let line = numbered.filter(|_| after_number.len() < indented.len()).unwrap_or(line);
    line.strip_prefix(['+', '-', '>']).unwrap_or(line).trim_start_matches([' ', '\t'])
}

/// Where the next line's own text starts, if this line has no more after `at`.
pub fn next_line(text: &str, at: usize) -> Option<usize> {
    let rest = &text[after_spaces(text, at)..];
    let below = ["\n", "\r\n", "\\\n", "\\n"].iter().find_map(|end| rest.strip_prefix(end))?;
    let start = text.len() - below.len();
    let reach = near(text, start, 96);
    Some(start + reach.len() - without_gutter(reach).len())
}

/// Whether only closing punctuation follows `at` on its line.
pub fn ends_line(text: &str, at: usize) -> bool {
    let end = run_end(text, at, |byte| b"\"'`,;.) \t".contains(&byte));
    end == text.len() || next_line(text, end).is_some()
}

pub fn last_word(text: &str) -> &str {
    let is_word = |c: char| u8::try_from(c).is_ok_and(is_word_byte);
    let mut words = text.rsplit(|c| !is_word(c));
    words.find(|word| word.bytes().any(|byte| byte.is_ascii_alphabetic())).unwrap_or_default()
}

/// The word that ends shortly before `at`, on any line. A line's number or sign is no word.
pub fn word_before(text: &str, at: usize) -> &str {
    last_word(near_before(text, at, 96))
}
