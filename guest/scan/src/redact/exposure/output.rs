//! Matches the lines of a result with the commands that printed them.

use super::lines::OutputLines;
use super::listing::{Listing, number_length};
use super::values::is_message;
use super::{Printed, SecretForm};
use crate::redact::Span;

/// In order, and apart from one another.
pub fn secrets(text: &str, parts: &[Printed]) -> Vec<Span> {
    let lines = filled_lines(text);
    let (mut secrets, mut rest, mut printers) = (Vec::new(), &lines[..], Vec::new());
    for part in parts {
        let Printed::Literal(literal) = part else {
            printers.push(part);
            continue;
        };
        if let Some(at) = rest.iter().position(|line| text[line.clone()].trim_start() == literal) {
            add_stretch(&mut secrets, text, &rest[..at], &std::mem::take(&mut printers));
            rest = &rest[at + 1..];
        }
    }
    add_stretch(&mut secrets, text, rest, &printers);
    secrets
}

fn filled_lines(text: &str) -> Vec<Span> {
    let (mut lines, mut start) = (Vec::new(), 0);
    for line in text.split('\n') {
        let length = line.trim_end().len();
        if length > 0 {
            lines.push(start..start + length);
        }
        start += line.len() + 1;
    }
    lines
}

/// For `lines` that `parts` printed in turn, with nothing to show where one's output ends.
fn add_stretch(secrets: &mut Vec<Span>, text: &str, lines: &[Span], parts: &[&Printed]) {
    let is_script = lines.first().is_some_and(|first| without_number(text, first).starts_with("#!/"));
    if is_script && parts == [&Printed::Secrets(SecretForm::Value)] {
        return;
    }
    let contents: Vec<_> = parts.iter().filter_map(|part| part.content()).collect();
    let has_values = contents.iter().any(|content| content.has_values());
    let is_mixed = parts.iter().any(|part| matches!(part, Printed::Unknown | Printed::Listing));
    // A line of a password file starts with a host's name, which passes for another file's path.
    let in_other_files: Vec<_> =
        contents.iter().copied().filter(|content| *content != SecretForm::Settings).collect();
    let places = if has_values { places_of_values(text, lines, parts, is_mixed) } else { [0..0, 0..0] };

    let mut listing = parts.contains(&&Printed::Listing).then(Listing::default);
    let mut reader = OutputLines::new(secrets, &contents, is_mixed);
    for (place, line) in lines.iter().enumerate() {
        let (text, given) = (&text[..line.end], &text[line.clone()]);
        let has_own_part =
            lines.len() == parts.len() && parts[place].content().is_some_and(SecretForm::has_values);
        let is_placed = has_own_part || places.iter().any(|places| places.contains(&place));
        let origin = listing.as_mut().map(|listing| listing.origin(given));
        let (gutter, file) = origin.unwrap_or((number_length(given), None));
        if reader.add_framed(text, line.start, parts) {
            continue;
        }
        match file {
            Some(Some(content)) => reader.add(text, line.start + gutter, &[content], false),
            Some(None) => reader.add(text, line.start, &in_other_files, is_placed),
            None if is_placed && listing.is_some() => reader.add(text, line.start, &contents, true),
            None => reader.add(text, line.start + gutter, &contents, is_placed),
        }
    }
}

/// A command that prints one value takes one line, so the first and the last such commands have known places.
fn places_of_values(text: &str, lines: &[Span], parts: &[&Printed], is_mixed: bool) -> [Span; 2] {
    let takes_one_line = |part: &&&Printed| {
        matches!(part, Printed::Framed { .. }) || part.content().is_some_and(SecretForm::has_values)
    };
    let leading = parts.iter().take_while(takes_one_line).count();
    let trailing = if is_mixed { parts.iter().rev().take_while(takes_one_line).count() } else { 0 };
    // Among other commands, a message in the first place shows that there was no value.
    let is_before_output = |line: &&Span| {
        let line = without_number(text, line);
        line.starts_with("Exit code") || (!is_mixed && is_message(line))
    };
    let first = lines.iter().take_while(is_before_output).count();
    let is_only_line = lines.len() == 1;
    [first..first + leading.max(is_only_line.into()), lines.len().saturating_sub(trailing)..lines.len()]
}

fn without_number<'a>(text: &'a str, line: &Span) -> &'a str {
    let line = &text[line.clone()];
    &line[number_length(line)..]
}
