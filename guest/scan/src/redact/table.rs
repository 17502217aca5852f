//! Secrets in a column of a CSV file or a Markdown table, whose heading names them.

use super::assignment::label_in_context;
use super::label::{Label, ends_with_any};
use super::line::without_gutter;
use super::value::secret;
use super::verdict::Tie;
use super::{Span, near, near_before};

const HEADING_BYTES: usize = 160;

/// The secrets below `word`, down to the first row that has none.
#[inline]
pub fn column(text: &str, word: &Span) -> Vec<Span> {
    let ends_cell =
        matches!(text.as_bytes()[word.end..], [b',' | b'\n' | b'\r' | b'"', ..] | [b' ', b'|' | b' ', ..]);
    let is_label = ends_cell && ends_with_any(&text[word.clone()], &["password", "secret", "token", "key"]);
    is_label.then(|| below_heading(text, word)).flatten().unwrap_or_default()
}

fn below_heading(text: &str, word: &Span) -> Option<Vec<Span>> {
    let (right, _) = near(text, word.end, HEADING_BYTES).split_once('\n')?;
    let left = without_gutter(near_before(text, word.start, HEADING_BYTES).rsplit('\n').next()?);
    let separator = [',', '|'].into_iter().find(|sign| left.contains(*sign) || right.contains(*sign))?;
    let is_names = |part: &str| {
        part.chars().all(|c| c.is_alphabetic() || c == separator || " _-\"\r\u{feff}".contains(c))
    };
    let label = label_in_context(text, word)
        .filter(|label| *label != Label::Vague && is_names(left) && is_names(right))?;
    let place = left.matches(separator).count();
    let width = place + right.matches(separator).count();

    let mut secrets = Vec::new();
    let mut line_start = word.end + right.len() + 1;
    for line in text[line_start..].split_inclusive('\n') {
        line_start += line.len();
        let row = without_gutter(line);
        if row.contains("--") && row.chars().all(|c| "|-: \r\n".contains(c)) && secrets.is_empty() {
            continue;
        }
        let Some(cell) = cell(row, separator, place).filter(|_| row.matches(separator).count() == width)
        else {
            break;
        };
        let (start, end) = (line_start - row.len() + cell.start, line_start - row.len() + cell.end);
        let is_one_value = !text[start..end].contains(' ');
        let Some(found) = secret(&text[..end], start, label, Tie::Mention).filter(|_| is_one_value) else {
            break;
        };
        secrets.push(found);
    }
    Some(secrets)
}

/// The cell at `place`, without the spaces around it.
fn cell(row: &str, separator: char, place: usize) -> Option<Span> {
    let rest = row.splitn(place + 1, separator).nth(place)?.trim_start();
    let start = row.len() - rest.len();
    Some(start..start + rest.split(separator).next()?.trim_end().len())
}
