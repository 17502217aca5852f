//! A successor's title: its parent's or its goal, numbered in the title's own language.

use crate::text::one_line;

/// With its number, a title stays under the 100 characters that Hermes allows.
const MAX_SUBJECT_CHARS: usize = 70;

/// How a language says which part of the work a session is.
struct PartLabel {
    before: &'static str,
    after: &'static str,
    /// The digit zero of its script.
    zero: char,
}

const ENGLISH: PartLabel = PartLabel { before: " (part ", after: ")", zero: '0' };
const CHINESE: PartLabel = PartLabel { before: "（第", after: "部分）", zero: '0' };
const JAPANESE: PartLabel = PartLabel { before: "（その", after: "）", zero: '0' };
const KOREAN: PartLabel = PartLabel { before: " (제", after: "부)", zero: '0' };
const ARABIC: PartLabel = PartLabel { before: " (الجزء ", after: ")", zero: '\u{660}' };
const PERSIAN: PartLabel = PartLabel { before: " (بخش ", after: ")", zero: '\u{6f0}' };
/// For a language that its script does not give away.
const WORDLESS: PartLabel = PartLabel { before: " (#", after: ")", zero: '0' };

pub fn successor_title(parent: &str, goal: Option<&str>) -> String {
    let labels = [ENGLISH, CHINESE, JAPANESE, KOREAN, ARABIC, PERSIAN, WORDLESS];
    let (subject, number) = labels.iter().find_map(|label| label.split(parent.trim())).unwrap_or((parent, 1));
    let subject = one_line(goal.unwrap_or(subject), MAX_SUBJECT_CHARS);
    let PartLabel { before, after, zero } = PartLabel::of(&subject);
    let digits = (number + 1).to_string();
    let digits: String = digits
        .bytes()
        .filter_map(|digit| char::from_u32(u32::from(zero) + u32::from(digit - b'0')))
        .collect();
    format!("{subject}{before}{digits}{after}")
}

impl PartLabel {
    fn of(title: &str) -> Self {
        let has = |first: char, last: char| title.chars().any(|c| (first..=last).contains(&c));
        let is_arabic_script = has('\u{600}', '\u{6FF}');
        if has('\u{3040}', '\u{30FF}') {
            JAPANESE
        } else if has('\u{AC00}', '\u{D7AF}') {
            KOREAN
        } else if has('\u{3400}', '\u{9FFF}') {
            CHINESE
        } else if is_arabic_script && title.contains(['پ', 'چ', 'ژ', 'گ', 'ک', 'ی', '\u{200c}']) {
            PERSIAN
        } else if is_arabic_script {
            ARABIC
        } else if title.chars().any(|c| c.is_alphabetic() && !c.is_ascii()) {
            WORDLESS
        } else {
            ENGLISH
        }
    }

    fn split<'a>(&self, title: &'a str) -> Option<(&'a str, u32)> {
        let (subject, digits) = title.strip_suffix(self.after)?.rsplit_once(self.before)?;
        let add_digit = |number: u32, c: char| {
            let digit =
                u32::from(c).checked_sub(self.zero.into()).filter(|digit| *digit < 10 && number < 100_000)?;
            Some(number * 10 + digit)
        };
        Some((subject, digits.chars().try_fold(0, add_digit).filter(|number| *number > 0)?))
    }
}
