//! One line of typed text, with the usual keys of a shell.

use super::text::harmless;
use ratatui::Frame;
use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::layout::Rect;
use ratatui::style::Stylize;
use ratatui::text::Line;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

/// No path is longer, and a stray paste of a whole file would slow every key.
const MAX_BYTES: usize = 4_096;

#[derive(Default)]
pub struct Field {
    text: String,
    cursor: usize,
}

impl Field {
    pub fn holding(text: String) -> Self {
        Self { cursor: text.len(), text }
    }

    pub fn text(&self) -> &str {
        self.text.trim()
    }

    pub fn insert(&mut self, text: &str) {
        let text = harmless(text).replace('\n', " ");
        let text = &text[..text.floor_char_boundary(MAX_BYTES.saturating_sub(self.text.len()))];
        self.text.insert_str(self.cursor, text);
        self.cursor += text.len();
    }

    pub fn on_key(&mut self, key: KeyEvent) {
        let (before, after) = self.text.split_at(self.cursor);
        let previous = before.grapheme_indices(true).next_back().map_or(0, |(at, _)| at);
        let next = self.cursor + after.graphemes(true).next().map_or(0, str::len);
        let word_start = before.trim_end().rfind(' ').map_or(0, |space| space + 1);
        // Windows gives AltGr as Control with Alt.
        let held = key.modifiers & (KeyModifiers::CONTROL | KeyModifiers::ALT);
        match (key.code, held) {
            (KeyCode::Backspace, KeyModifiers::ALT) | (KeyCode::Char('w'), KeyModifiers::CONTROL) => {
                self.remove(word_start, self.cursor)
            }
            (KeyCode::Backspace, _) | (KeyCode::Char('h'), KeyModifiers::CONTROL) => {
                self.remove(previous, self.cursor)
            }
            (KeyCode::Char('u'), KeyModifiers::CONTROL) => self.remove(0, self.cursor),
            (KeyCode::Delete, _) => self.remove(self.cursor, next),
            (KeyCode::Left, _) => self.cursor = previous,
            (KeyCode::Right, _) => self.cursor = next,
            (KeyCode::Home, _) | (KeyCode::Char('a'), KeyModifiers::CONTROL) => self.cursor = 0,
            (KeyCode::End, _) | (KeyCode::Char('e'), KeyModifiers::CONTROL) => self.cursor = self.text.len(),
            (_, KeyModifiers::CONTROL | KeyModifiers::ALT) => {}
            (KeyCode::Char(typed), _) => self.insert(&typed.to_string()),
            _ => {}
        }
    }

    fn remove(&mut self, start: usize, end: usize) {
        self.text.replace_range(start..end, "");
        self.cursor = start;
    }

    /// Puts the terminal's cursor in it, which is also where an input method shows what is being composed.
    pub fn draw(&self, frame: &mut Frame, area: Rect, label: &str, hint: &str) {
        let room = usize::from(area.width).saturating_sub(label.width() + 1);
        let (before, mut used) = (self.text[..self.cursor].grapheme_indices(true).rev(), 0);
        let shown = before.take_while(|(_, grapheme)| {
            used += grapheme.width();
            used <= room
        });
        let start = shown.last().map_or(self.cursor, |(at, _)| at);
        let text = if self.text.is_empty() { hint.dim() } else { self.text[start..].into() };
        frame.render_widget(Line::from(vec![label.bold(), text]), area);
        let column = (label.width() + self.text[start..self.cursor].width()) as u16;
        frame.set_cursor_position((area.x + column.min(area.width.saturating_sub(1)), area.y));
    }
}
