//! Scrolls through blocks of text. A block is wrapped only once it is shown, so a huge session opens and resizes at once.

use super::text::{Words, clipped, wrapped};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span, Text};
use std::cell::OnceCell;
use unicode_width::UnicodeWidthStr;

pub struct Block {
    /// It starts each row.
    margin: Span<'static>,
    text: String,
    style: Style,
    is_clipped: bool,
    rows: OnceCell<Vec<String>>,
}

impl Block {
    pub fn new(margin: impl Into<Span<'static>>, text: impl Into<String>, style: Style) -> Self {
        Self { margin: margin.into(), text: text.into(), style, is_clipped: false, rows: OnceCell::new() }
    }

    pub fn single_row(margin: Span<'static>, text: &str, style: Style) -> Self {
        Self { is_clipped: true, ..Self::new(margin, text, style) }
    }

    pub fn blank() -> Self {
        Self::new("", "", Style::new())
    }
}

/// A block, and one of its rows.
type Place = (usize, usize);

pub struct Pager {
    blocks: Vec<Block>,
    top: Place,
    /// As it was last drawn.
    area: Rect,
}

impl Pager {
    pub fn new(blocks: Vec<Block>) -> Self {
        Self { blocks, top: (0, 0), area: Rect::ZERO }
    }

    pub fn top_block(&self) -> usize {
        self.top.0
    }

    pub fn go_to_block(&mut self, block: usize) {
        self.top = (block.min(self.blocks.len().saturating_sub(1)), 0);
    }

    pub fn go_to_end(&mut self) {
        self.top = self.last_top();
    }

    pub fn scroll(&mut self, rows: isize) {
        let last_top = self.last_top();
        for _ in 0..rows.unsigned_abs() {
            let next = if rows < 0 {
                self.before(self.top)
            } else {
                self.after(self.top).filter(|next| *next <= last_top)
            };
            self.top = next.unwrap_or(self.top);
        }
    }

    /// One row stays on the screen, to read on from.
    pub fn page_rows(&self) -> isize {
        (self.area.height as isize - 1).max(1)
    }

    fn rows(&self, block: usize) -> &[String] {
        let Some(Block { margin, text, is_clipped, rows, .. }) = self.blocks.get(block) else { return &[] };
        let columns = usize::from(self.area.width).saturating_sub(margin.content.width());
        rows.get_or_init(|| if *is_clipped { vec![clipped(text, columns)] } else { wrapped(text, columns) })
    }

    fn after(&self, (block, row): Place) -> Option<Place> {
        match row + 1 < self.rows(block).len() {
            true => Some((block, row + 1)),
            false => (block + 1 < self.blocks.len()).then_some((block + 1, 0)),
        }
    }

    fn before(&self, (block, row): Place) -> Option<Place> {
        match row {
            0 => block.checked_sub(1).map(|earlier| (earlier, self.rows(earlier).len() - 1)),
            _ => Some((block, row - 1)),
        }
    }

    /// The top of the screen that ends with the last row.
    fn last_top(&self) -> Place {
        let earlier = std::iter::successors(Some((self.blocks.len(), 0)), |place| self.before(*place));
        earlier.take(usize::from(self.area.height.max(1)) + 1).last().unwrap_or_default()
    }

    /// "top", "end", "all" or a percent.
    pub fn progress(&self) -> String {
        match (self.top == (0, 0), self.top >= self.last_top()) {
            (true, true) => "all".into(),
            (true, false) => "top".into(),
            (false, true) => "end".into(),
            (false, false) => {
                let bytes = |blocks: &[Block]| blocks.iter().map(|block| block.text.len()).sum::<usize>();
                let within: usize = self.rows(self.top.0)[..self.top.1].iter().map(String::len).sum();
                let percent = 100 * (bytes(&self.blocks[..self.top.0]) + within) / bytes(&self.blocks).max(1);
                format!("{}%", percent.min(99))
            }
        }
    }

    pub fn draw(&mut self, frame: &mut Frame, area: Rect, words: &Words) {
        if std::mem::replace(&mut self.area, area).width != area.width {
            for block in &mut self.blocks {
                block.rows.take();
            }
            self.top.1 = self.top.1.min(self.rows(self.top.0).len().saturating_sub(1));
        }
        self.top = self.top.min(self.last_top());
        let places = std::iter::successors(Some(self.top), |place| self.after(*place));
        let lines = places.take(area.height.into()).filter_map(|(block, row)| {
            let Block { margin, style, .. } = self.blocks.get(block)?;
            let spans = words.marked(&self.rows(block)[row]).into_iter().map(|span| span.patch_style(*style));
            Some(Line::from_iter([margin.clone()].into_iter().chain(spans)))
        });
        frame.render_widget(Text::from_iter(lines), area);
    }
}
