//! A successor's title: its parent's or its goal, numbered in the title's own language.

use crate::text::one_line;

/// With its number, a title stays under the 100 characters that Hermes allows.
const MAX_SUBJECT_CHARS: usize = 70;

/// What stands around the number, and the digit zero.
struct Numbering(&'static str, &'static str, char);

const ENGLISH: Numbering = Numbering(" (part ", ")", '0');
const CHINESE: Numbering = Numbering("（第", "部分）", '0');
const JAPANESE: Numbering = Numbering("（その", "）", '0');
const KOREAN: Numbering = Numbering(" (제", "부)", '0');
const ARABIC: Numbering = Numbering(" (الجزء ", ")", '\u{660}');
const PERSIAN: Numbering = Numbering(" (بخش ", ")", '\u{6f0}');
/// For a language that its script does not give away.
const WORDLESS: Numbering = Numbering(" (#", ")", '0');

pub fn successor_title(parent: &str, goal: Option<&str>) -> String {
    let numberings = [ENGLISH, CHINESE, JAPANESE, KOREAN, ARABIC, PERSIAN, WORDLESS];
    let (subject, number) =
        numberings.iter().find_map(|numbering| numbering.split(parent.trim())).unwrap_or((parent, 1));
    let subject = one_line(goal.unwrap_or(subject), MAX_SUBJECT_CHARS);
    let Numbering(before, after, zero) = Numbering::of(&subject);
    let digits = (number + 1).to_string();
    let digits: String = digits
        .bytes()
        .filter_map(|digit| char::from_u32(u32::from(zero) + u32::from(digit - b'0')))
        .collect();
    format!("{subject}{before}{digits}{after}")
}

impl Numbering {
    fn of(title: &str) -> Self {
        let has = |first: char, last: char| title.chars().any(|c| (first..=last).contains(&c));
        match () {
            () if has('\u{3040}', '\u{30FF}') => JAPANESE,
            () if has('\u{AC00}', '\u{D7AF}') => KOREAN,
            () if has('\u{3400}', '\u{9FFF}') => CHINESE,
            () if title.contains(['پ', 'چ', 'ژ', 'گ', 'ک', 'ی', '\u{200c}']) && has('\u{600}', '\u{6FF}') => {
                PERSIAN
            }
            () if has('\u{600}', '\u{6FF}') => ARABIC,
            () if title.chars().any(|c| c.is_alphabetic() && !c.is_ascii()) => WORDLESS,
            () => ENGLISH,
        }
    }

    fn split<'a>(&self, title: &'a str) -> Option<(&'a str, u32)> {
        let (subject, digits) = title.strip_suffix(self.1)?.rsplit_once(self.0)?;
        let add_digit = |number: u32, c: char| {
            let digit =
                u32::from(c).checked_sub(self.2.into()).filter(|digit| *digit < 10 && number < 100_000)?;
            Some(number * 10 + digit)
        };
        Some((subject, digits.chars().try_fold(0, add_digit).filter(|number| *number > 0)?))
    }
}
