//! The foot of every screen: what a verb last said, and the keys.

use super::text::wrapped;
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span, Text};
use unicode_width::UnicodeWidthStr;

/// A key, and what it does.
pub type Key = (&'static str, &'static str);

/// It stays until the next key.
pub enum Remark {
    Plain(String),
    Failure(String),
}

impl Remark {
    pub fn failure(error: &anyhow::Error) -> Self {
        Self::Failure(format!("Failed: {error:#}"))
    }
}

/// Returns the area above it.
pub fn draw(frame: &mut Frame, remark: Option<&Remark>, keys: &[Key]) -> Rect {
    let columns = usize::from(frame.area().width);
    let keys = rows_of_keys(keys, columns);
    let remark = match remark {
        Some(Remark::Plain(text)) => rows(text, columns, Style::new().green()),
        Some(Remark::Failure(text)) => rows(text, columns, Style::new().red().bold()),
        None => Vec::new(),
    };
    let rest = draw_at_foot(frame, frame.area(), keys);
    let rest = draw_at_foot(frame, rest, remark);
    draw_at_foot(frame, rest, vec![rule(columns)])
}

/// Returns the area above the rows.
pub fn draw_at_foot(frame: &mut Frame, area: Rect, rows: Vec<Line>) -> Rect {
    let height = rows.len().min(area.height.into()) as u16;
    let [rest, foot] = Layout::vertical([Constraint::Fill(1), Constraint::Length(height)]).areas(area);
    frame.render_widget(Text::from(rows), foot);
    rest
}

pub fn rows(text: &str, columns: usize, style: Style) -> Vec<Line<'static>> {
    wrapped(text, columns).into_iter().map(|row| Line::styled(row, style)).collect()
}

pub fn rule(columns: usize) -> Line<'static> {
    Line::from("─".repeat(columns)).dim()
}

/// As many as a narrow terminal needs to show every key.
fn rows_of_keys(keys: &[Key], columns: usize) -> Vec<Line<'static>> {
    let mut rows: Vec<Line> = Vec::new();
    for &(key, action) in keys {
        let spans = [key.bold(), Span::raw(" "), action.dim(), Span::raw("  ")];
        match rows.last_mut().filter(|row| row.width() + key.width() + action.width() < columns) {
            Some(row) => row.extend(spans),
            None => rows.push(Line::from_iter(spans)),
        }
    }
    rows
}
