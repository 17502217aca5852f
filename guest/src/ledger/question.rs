//! What a short reply such as "yes" or "B" responds to, since it means nothing alone.

use crate::text::{clip, one_line};

pub const MAX_CHARS: usize = 700;
const SHORT_REPLY_BYTES: usize = 40;
const MAX_QUESTION_CHARS: usize = 110;
const QUESTION_MARKS: [char; 3] = ['?', '？', '؟'];
const ORDINALS: [&str; 8] = ["first", "second", "third", "fourth", "last", "former", "latter", "both"];

pub fn ends_with_question(message: &str) -> bool {
    let last_line = message.trim_end().lines().next_back().unwrap_or_default();
    last_line.trim_end_matches(['*', '_', ' ', ')']).ends_with(QUESTION_MARKS)
}

/// The question near the end of the agent's `message`, with its options if `reply` picks among them.
pub fn answered_by(reply: &str, message: &str) -> Option<String> {
    if reply.len() > SHORT_REPLY_BYTES {
        return None;
    }
    let lines: Vec<&str> = message.lines().collect();
    // Options, or a polite close, may follow the question.
    let asking =
        (lines.len().saturating_sub(8)..lines.len()).rev().find_map(|at| Some((at, question_in(lines[at])?)));
    let options = options_picked_from(&reply.to_lowercase(), &lines);
    let share = (MAX_CHARS - MAX_QUESTION_CHARS) / options.len().max(1);
    let mut parts: Vec<(usize, String)> =
        options.iter().map(|(at, text)| (*at, one_line(text, share))).collect();
    if let Some((at, question)) = asking.filter(|(at, _)| !parts.iter().any(|(line, _)| line == at)) {
        parts.push((at, one_line(question.rsplit(". ").next()?, MAX_QUESTION_CHARS)));
    }
    parts.sort_unstable();
    let text = parts.into_iter().map(|(_, text)| text).reduce(|all, part| all + " " + &part)?;
    Some(clip(&text, MAX_CHARS).into())
}

/// The line as far as its last question mark that ends a sentence, and so is no part of code or an address.
fn question_in(line: &str) -> Option<&str> {
    line.rmatch_indices(QUESTION_MARKS).find_map(|(at, mark)| {
        let (question, after) = line.split_at(at + mark.len());
        let is_in_code = question.matches('`').count() % 2 == 1;
        let ends_sentence =
            mark != "?" || after.chars().next().is_none_or(|c| c.is_whitespace() || "*_".contains(c));
        (ends_sentence && !is_in_code).then_some(question)
    })
}

/// The last list of options in a message, each with the number of its line, if `reply` names one of them.
fn options_picked_from(reply: &str, lines: &[&str]) -> Vec<(usize, String)> {
    let words: Vec<&str> = reply.split(|c: char| !c.is_ascii_alphanumeric()).collect();
    let is_by_place = words.iter().any(|word| ORDINALS.contains(word));
    let mut lists: Vec<Vec<(usize, String)>> = Vec::new();
    for (at, line) in lines.iter().enumerate() {
        match markers(line).first().map(String::as_str) {
            Some("a" | "1") => lists.push(vec![(at, (*line).into())]),
            Some(marker) => {
                let is_number = |marker: &str| marker.starts_with(|c: char| c.is_ascii_digit());
                let is_alike = |list: &&mut Vec<(usize, String)>| {
                    is_number(&markers(&list[0].1)[0]) == is_number(marker)
                };
                lists.iter_mut().rfind(is_alike).into_iter().for_each(|list| list.push((at, (*line).into())));
            }
            None => {}
        }
    }
    let is_picked_from = |list: &Vec<(usize, String)>| {
        let markers: Vec<String> = list.iter().flat_map(|(_, line)| markers(line)).collect();
        markers.len() > 1 && (is_by_place || markers.iter().any(|marker| words.contains(&marker.as_str())))
    };
    let mut list = lists.into_iter().rfind(is_picked_from).unwrap_or_default();
    // An option that is only a heading is explained by the line below it.
    for (at, text) in list.iter_mut().filter(|(_, text)| text.len() < 60) {
        let below = lines[*at + 1..].iter().find(|line| !line.trim().is_empty());
        text.extend(
            below
                .filter(|line| markers(line).is_empty() && question_in(line).is_none())
                .map(|line| format!(" {line}")),
        );
    }
    list
}

/// The letters or numbers of the options in a line, as in `2. Redis`, `**Option B:**` or `(a) here or (b) there`.
fn markers(line: &str) -> Vec<String> {
    let line = line.to_lowercase();
    let is_marker =
        |text: &&str| text.len() == 1 && text.bytes().all(|byte| matches!(byte, b'a'..=b'h' | b'1'..=b'9'));
    let start = line.trim_start_matches([' ', '#', '*', '-', '|']);
    let named = ["option ", "approach ", "方案"].iter().find_map(|word| start.strip_prefix(word));
    let leading = match named {
        Some(rest) => rest.trim_start().split(|c: char| !c.is_ascii_alphanumeric()).next(),
        None => start.split_once(['.', ')', ':', '*', '|', '、', '：']).map(|(marker, _)| marker.trim_end()),
    };
    let inline = line.split('(').skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
    leading.into_iter().chain(inline).filter(is_marker).map(Into::into).collect()
}
