//! Fits text to a terminal's columns. Whatever a session holds passes through here before it is drawn.

use baton_scan::text::{is_directional, printable};
use ratatui::style::Stylize;
use ratatui::text::Span;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

const TAB: &str = "    ";
/// In CJK text no row ends with one of the first, or starts with one of the second.
const OPENING_MARKS: [char; 3] = ['（', '「', '『'];
const CLOSING_MARKS: [char; 10] = ['、', '。', '，', '：', '；', '！', '？', '）', '」', '』'];

/// Without escape codes, control characters, and the marks that would turn the rest of a row around.
pub fn harmless(text: &str) -> String {
    printable(text).replace(is_directional, "").replace('\t', TAB).replace(['\u{2028}', '\u{2029}'], "\n")
}

pub fn on_one_line(text: &str) -> String {
    harmless(text).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// On one line of at most `columns`, which ends in "…" if it was cut.
pub fn clipped(text: &str, columns: usize) -> String {
    let line = on_one_line(text);
    if line.width() <= columns {
        return line;
    }
    let mut used = 1;
    let fits = |grapheme: &&str| {
        used += grapheme.width();
        used <= columns
    };
    line.graphemes(true).take_while(fits).chain((columns > 0).then_some("…")).collect()
}

/// On one line of exactly `columns`.
pub fn padded(text: &str, columns: usize) -> String {
    let line = clipped(text, columns);
    let padding = " ".repeat(columns.saturating_sub(line.width()));
    line + &padding
}

/// In rows of at most `columns`. The rows of one line keep its indent.
pub fn wrapped(text: &str, columns: usize) -> Vec<String> {
    let mut rows = Vec::new();
    for line in harmless(text).split('\n') {
        let indent = (line.len() - line.trim_start_matches(' ').len()).min(columns / 2);
        let (mut rest, margin) = (line[indent..].trim_end(), " ".repeat(indent));
        loop {
            let (row, after) = rest.split_at(end_of_row(rest, columns - indent));
            rows.push(format!("{margin}{}", row.trim_end()));
            rest = after.trim_start();
            if rest.is_empty() {
                break;
            }
        }
    }
    rows
}

/// A row may end at a space or, since CJK text has none, beside a wide character. It holds at least one character.
fn end_of_row(text: &str, columns: usize) -> usize {
    let (mut used, mut last_break, mut follows_break) = (0, None, false);
    for (at, grapheme) in text.grapheme_indices(true) {
        let is_break = grapheme == " " || grapheme.width() > 1;
        if at > 0
            && (is_break || follows_break)
            && !grapheme.starts_with(CLOSING_MARKS)
            && !text[..at].ends_with(OPENING_MARKS)
        {
            last_break = Some(at);
        }
        used += grapheme.width();
        if used > columns && at > 0 {
            return last_break.unwrap_or(at);
        }
        follows_break = is_break;
    }
    text.len()
}

/// What the user searches for.
#[derive(Default, Clone)]
pub struct Words(Vec<String>);

impl Words {
    pub fn of(query: &str) -> Self {
        Self(query.split_whitespace().map(folded).collect())
    }

    pub fn are_all_in(&self, text: &str) -> bool {
        self.0.is_empty() || self.count_in(text) == self.0.len()
    }

    pub fn count_in(&self, text: &str) -> usize {
        let text = folded(text);
        self.0.iter().filter(|word| text.contains(*word)).count()
    }

    /// `text` on one line, from just before the first of the words if the `columns` would not reach that.
    pub fn excerpt(&self, text: &str, columns: usize) -> String {
        let line = on_one_line(text);
        let folded_line = folded(&line);
        let found = self.0.iter().find_map(|word| Some((folded_line.find(word)?, word.width())));
        let Some((at, _)) = found.filter(|(at, width)| line[..*at].width() + width >= columns) else {
            return clipped(&line, columns);
        };
        let lead = line[..at].grapheme_indices(true).rev().take(columns / 6).last();
        let start = lead.map_or(at, |(start, _)| start);
        let start = line[start..at].find(' ').map_or(start, |space| start + space + 1);
        clipped(&format!("…{}", &line[start..]), columns)
    }

    /// `row` in spans, of which those that hold a word stand out.
    pub fn marked(&self, row: &str) -> Vec<Span<'static>> {
        let (folded_row, mut spans, mut done) = (folded(row), Vec::new(), 0);
        let next = |from: usize| {
            let found = self.0.iter().filter_map(|word| Some((folded_row[from..].find(word)?, word.len())));
            found.min().map(|(at, length)| (from + at, from + at + length))
        };
        while let Some((start, end)) = next(done) {
            spans.push(Span::raw(row[done..start].to_owned()));
            spans.push(row[start..end].to_owned().bold().underlined());
            done = end;
        }
        spans.push(Span::raw(row[done..].to_owned()));
        spans
    }
}

/// In lower case, with each character at the byte where it was.
fn folded(text: &str) -> String {
    let lower =
        |c: char| c.to_lowercase().next().filter(|lower| lower.len_utf8() == c.len_utf8()).unwrap_or(c);
    text.chars().map(lower).collect()
}
