//! Cuts a step or a turn into pages. Every page is counted, and only the one that was asked for is kept.

use super::{Findings, MAX_NAME_CHARS, Passage};
use crate::brief::disarm;
use crate::text::{printable, width};
use std::rc::Rc;

const QUOTE_MARK: &str = "> ";
/// A terminal or a model may start a new line at any of these, so each is followed by a mark.
const LINE_BREAKS: [char; 3] = ['\n', '\u{2028}', '\u{2029}'];
/// What a label takes at most, beside its heading, its host and its session.
const LABEL_FRAME_CHARS: usize = 40;

/// One page of a step or a turn. If the record lacks that step or turn, its findings have no matches.
pub struct Page {
    pub findings: Findings,
    /// From 1, as it was asked for. It may be past the end.
    pub number: u32,
    pub count: u32,
    pub form: PageForm,
}

#[derive(Clone, Copy, PartialEq)]
pub enum PageForm {
    WholeLines,
    /// Its last line is longer than a page, and goes on in the next.
    EndsInMidLine,
    /// It shortens a turn that the later pages hold whole.
    Outline,
}

pub struct Pager {
    /// The characters that one page has for its passages, with their labels and their marks of quotation.
    room: usize,
    /// What is left of that on the last page so far.
    left: usize,
    /// The end of the latest text, which fits the last page but may yet go on.
    open: Option<Passage>,
    page: Page,
}

impl Pager {
    pub fn new(number: u32, room: usize) -> Self {
        let page = Page { findings: Findings::default(), number, count: 1, form: PageForm::WholeLines };
        Self { room, left: room, open: None, page }
    }

    /// A passage that `is_continued` goes on with the text of the one before.
    pub fn add(&mut self, mut passage: Passage, is_continued: bool) {
        match self.open.take() {
            Some(open) if is_continued && has_same_source(&open, &passage) => {
                passage.text.insert_str(0, &open.text)
            }
            earlier => {
                self.page.findings.matches += 1;
                if let Some(earlier) = earlier {
                    self.place(&earlier, &earlier.text);
                }
            }
        }
        let placed_bytes = self.fill_pages(&passage);
        passage.text.drain(..placed_bytes);
        self.open = Some(passage);
    }

    /// How many it has been given, on any page.
    pub fn passages(&self) -> usize {
        self.page.findings.matches
    }

    pub fn finish(mut self) -> Page {
        if let Some(last) = self.open.take() {
            self.place(&last, &last.text);
        }
        self.page
    }

    /// Turns pages until the rest of the passage fits one. Returns how many bytes went to the earlier pages.
    fn fill_pages(&mut self, passage: &Passage) -> usize {
        let (label, mut rest) = (label_width(passage), passage.text.as_str());
        loop {
            let fitting = fitting_start(rest, self.left.saturating_sub(label));
            if fitting.len() == rest.len() {
                return passage.text.len() - rest.len();
            }
            let part = match fitting.rfind('\n') {
                Some(end) => &fitting[..=end],
                None if first_line_fits(rest, self.room - label) => "",
                None => fitting,
            };
            self.place(passage, part);
            if self.page.count == self.page.number && !part.is_empty() && !part.ends_with('\n') {
                self.page.form = PageForm::EndsInMidLine;
            }
            rest = &rest[part.len()..];
            (self.page.count, self.left) = (self.page.count + 1, self.room);
        }
    }

    /// Puts a part of the passage's text on the last page.
    fn place(&mut self, passage: &Passage, part: &str) {
        if part.is_empty() {
            return;
        }
        let marks = part.split_inclusive(LINE_BREAKS).count() * QUOTE_MARK.len();
        self.left = self.left.saturating_sub(label_width(passage) + width(part) + marks);
        if self.page.count == self.page.number {
            let (origin, text) = (passage.origin.clone(), part.into());
            self.page.findings.passages.push(Passage { origin, text, ..*passage });
        }
    }
}

/// The start of a text may have been forgotten or lost, and its rest must not pass for another speaker's.
fn has_same_source(one: &Passage, other: &Passage) -> bool {
    Rc::ptr_eq(&one.origin, &other.origin) && (one.speaker, one.step) == (other.speaker, other.step)
}

/// The widest that a passage's label can be. A page so holds the same text whoever asks for it.
pub fn label_width(passage: &Passage) -> usize {
    let origin = &passage.origin;
    LABEL_FRAME_CHARS
        + width(&passage.heading())
        + width(&origin.host).min(MAX_NAME_CHARS)
        + width(&origin.session).min(MAX_NAME_CHARS)
}

/// Quotes every line, and keeps blank lines and the spaces at a line's end.
pub fn quote_exactly(text: &str) -> String {
    let text = printable(text);
    let quoted: String = text.split_inclusive(LINE_BREAKS).flat_map(|line| [QUOTE_MARK, line]).collect();
    disarm(quoted.strip_suffix('\n').unwrap_or(&quoted))
}

/// The longest start of `text` that takes no more than `room` once each line is quoted.
fn fitting_start(text: &str, room: usize) -> &str {
    let (mut used, mut is_line_start) = (0, true);
    for (at, character) in text.char_indices() {
        used += character.len_utf16() + if is_line_start { QUOTE_MARK.len() } else { 0 };
        if used > room {
            return &text[..at];
        }
        is_line_start = LINE_BREAKS.contains(&character);
    }
    text
}

fn first_line_fits(text: &str, room: usize) -> bool {
    let fitting = fitting_start(text, room);
    fitting.len() == text.len() || fitting.contains('\n')
}
