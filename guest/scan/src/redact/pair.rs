//! Finds the name of a value that is written as a field of its own: `{"name": "DB_PASSWORD", "value": "…"}`.

use super::label::{has_word, parts};
use super::line::without_gutter;
use super::{Span, is_word_byte, near, near_before, run_end};

const REACH_BYTES: usize = 160;

/// What the `name` or `key` field holds in the object of the field `value`.
pub fn name_of<'a>(text: &'a str, value: &Span) -> Option<&'a str> {
    let before = near_before(text, value.start, REACH_BYTES);
    let before = before.rsplit(['{', '}', '<']).next()?;
    let starts_item =
        |line: &str| line.trim_start().starts_with("- ") || without_gutter(line).starts_with("- ");
    for line in before.rsplit('\n') {
        if let Some(name) = name_in(line) {
            return Some(name);
        }
        if starts_item(line) {
            break;
        }
    }
    let after = near(text, value.end, REACH_BYTES).split(['{', '}', '<']).next()?;
    after.split('\n').take(2).take_while(|line| !starts_item(line)).find_map(name_in)
}

fn name_in(line: &str) -> Option<&str> {
    memchr::memrchr2_iter(b':', b'=', line.as_bytes()).find_map(|sign| {
        let field = line[..sign].trim_end_matches(['"', '\'', '\\', ' ']);
        let field =
            &field[field.len() - field.bytes().rev().take_while(|byte| is_word_byte(*byte)).count()..];
        parts(field).next().filter(|last| has_word("name key", last))?;
        let start = run_end(line, sign + 1, |byte| b" \"'\\".contains(&byte));
        Some(&line[start..run_end(line, start, |byte| is_word_byte(byte) || b"./:".contains(&byte))])
    })
}
