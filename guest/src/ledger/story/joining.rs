//! Joins the passages of a text that are kept, and marks each gap.

use super::kind::ItemKind;
use super::passages::is_decoration;
use std::ops::Range;

/// In what a program printed, a gap of so many lines is counted on a line of its own. The lines on either side of it
/// may belong to different records.
const COUNTED_LINES: usize = 3;
/// A shorter gap, such as a line `2 fail`, is filled, since its mark would save next to nothing.
const SHORTEST_GAP_BYTES: usize = 16;

/// The `kept` parts of a text in order, with … for each gap.
pub fn join(kind: ItemKind, text: &str, kept: impl Iterator<Item = Range<usize>>) -> String {
    let (mut joined, mut end) = (String::new(), 0);
    for range in kept {
        let skipped = &text[end..range.start];
        let line_break = if skipped.contains('\n') { "\n" } else { " " };
        match (joined.is_empty(), has_content(skipped)) {
            (true, true) => joined += "… ",
            (true, false) => {}
            (false, true) if !kind.is_prose() && skipped.trim().len() < SHORTEST_GAP_BYTES => {
                joined += skipped
            }
            (false, true) => {
                mark_gap(&mut joined, kind, skipped);
                joined += line_break;
            }
            (false, false) => joined += if skipped.contains('\n') { line_break } else { skipped },
        }
        joined += &text[range.clone()];
        end = range.end;
    }
    if !joined.is_empty() && has_content(&text[end..]) && !joined.ends_with('…') {
        joined += " …";
    }
    joined
}

fn has_content(skipped: &str) -> bool {
    !skipped.lines().all(is_decoration)
}

fn mark_gap(joined: &mut String, kind: ItemKind, skipped: &str) {
    // The gap starts with the rest of a line that is kept, and ends with the start of another.
    let (rest_of_line, later) = skipped.split_once('\n').unwrap_or((skipped, ""));
    let whole_lines = later.rsplit_once('\n').map_or("", |(lines, _)| lines).lines();
    let count: usize =
        whole_lines.filter(|line| !line.trim().is_empty()).map(|line| counted_lines(line).unwrap_or(1)).sum();
    let is_counted = !kind.is_prose() && count >= COUNTED_LINES && skipped.ends_with('\n');
    if (!is_counted || has_content(rest_of_line)) && !joined.ends_with('…') {
        *joined += " …";
    }
    if is_counted {
        *joined += &format!("\n… {count} lines");
    }
}

/// How many lines this one stands for, if it is the mark of a gap. An excerpt may be shortened again.
pub fn counted_lines(line: &str) -> Option<usize> {
    line.strip_prefix("… ")?.strip_suffix(" lines")?.parse::<u32>().ok().map(|count| count as usize)
}
