//! The second screen: one session's conversation, and the brief that it would give.

use super::conversation::{self, ConversationView};
use super::footer::{self, Key};
use super::pager::{Block, Pager};
use super::row;
use super::text::{Words, clipped};
use super::verbs::{Conversation, Session};
use anyhow::Result;
use baton_scan::text::count;
use ratatui::Frame;
use ratatui::crossterm::event::{KeyCode, KeyEvent};
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Text};

pub struct Reader {
    pub session: Session,
    /// What was searched for, and the turn in which `recall` found it.
    words: Words,
    found_turn: Option<u32>,
    conversation: ConversationView,
    /// None until it is first wanted.
    brief: Option<Pager>,
    shows_brief: bool,
}

impl Reader {
    pub fn new(session: Session, words: Words, found_turn: Option<u32>) -> Self {
        let conversation = ConversationView::of(saying("Reading…", Style::new().dim()));
        Self { session, words, found_turn, conversation, brief: None, shows_brief: false }
    }

    pub fn set_conversation(&mut self, conversation: Result<Conversation>) {
        self.conversation = match conversation {
            Ok(read) => conversation::pages(
                read,
                &self.session.folder,
                self.found_turn.map(|turn| (turn, &self.words)),
            ),
            Err(error) => ConversationView::of(failure(&error)),
        };
    }

    pub fn set_brief(&mut self, brief: Result<String>) {
        self.brief = Some(brief.map_or_else(|error| failure(&error), |text| conversation::brief(&text)));
    }

    /// Returns whether the brief has to be asked for.
    pub fn switch_tab(&mut self) -> bool {
        self.shows_brief = !self.shows_brief;
        let is_missing = self.brief.is_none();
        self.brief.get_or_insert_with(|| saying("Writing the brief…", Style::new().dim()));
        is_missing
    }

    fn pager(&mut self) -> &mut Pager {
        self.brief.as_mut().filter(|_| self.shows_brief).unwrap_or(&mut self.conversation.pager)
    }

    pub fn on_key(&mut self, key: KeyEvent) {
        let (top, stops) = (self.conversation.pager.top_block(), &self.conversation.stops);
        let next = stops.iter().find(|stop| **stop > top).copied().filter(|_| !self.shows_brief);
        let previous = stops.iter().rfind(|stop| **stop < top).copied().filter(|_| !self.shows_brief);
        let pager = self.pager();
        match (key.code, previous, next) {
            (KeyCode::Up | KeyCode::Char('k'), ..) => pager.scroll(-1),
            (KeyCode::Down | KeyCode::Char('j'), ..) => pager.scroll(1),
            (KeyCode::PageUp | KeyCode::Char('b'), ..) => pager.scroll(-pager.page_rows()),
            (KeyCode::PageDown | KeyCode::Char(' '), ..) => pager.scroll(pager.page_rows()),
            (KeyCode::Home | KeyCode::Char('g'), ..) => pager.go_to_block(0),
            (KeyCode::End | KeyCode::Char('G'), ..) => pager.go_to_end(),
            (KeyCode::Left, Some(stop), _) | (KeyCode::Right, _, Some(stop)) => pager.go_to_block(stop),
            _ => {}
        }
    }

    pub fn keys(&self) -> Vec<Key> {
        let moves: &[Key] = match self.shows_brief {
            true => &[("↑↓", "scroll"), ("tab", "conversation")],
            false => &[("↑↓", "scroll"), ("←→", "turn"), ("tab", "brief")],
        };
        [moves, &[("c", "continue"), ("e", "export"), ("d", "erase"), ("esc", "back")]].concat()
    }

    pub fn draw(&mut self, frame: &mut Frame, area: Rect, now_ms: u64) {
        let [title, tabs, body] =
            Layout::vertical([Constraint::Length(2), Constraint::Length(1), Constraint::Fill(1)]).areas(area);
        let columns = usize::from(area.width);
        let facts = format!("{} · {}", self.session.short_id, row::facts(&self.session, now_ms));
        let prompt = clipped(&row::title(&self.session), columns);
        frame.render_widget(Text::from_iter([prompt.bold(), clipped(&facts, columns).dim()]), title);
        let words = self.words.clone();
        self.pager().draw(frame, body, &words);
        frame.render_widget(footer::rule(columns), tabs);
        frame.render_widget(
            Line::from(format!(" {} ", self.pager().progress()).not_dim()).right_aligned(),
            tabs,
        );
        frame.render_widget(self.tabs(), tabs);
    }

    fn tabs(&self) -> Line<'static> {
        let conversation = match self.conversation.handoffs {
            0 => "Conversation".into(),
            number => format!("Conversation, {}", count(number, "handoff")),
        };
        let tab = |name: &str, is_shown: bool| match is_shown {
            true => format!("[{name}]").not_dim().bold().reversed(),
            false => format!(" {name} ").not_dim(),
        };
        Line::from(vec![tab(&conversation, !self.shows_brief), tab("Brief", self.shows_brief)])
    }
}

fn saying(text: &str, style: Style) -> Pager {
    Pager::new(vec![Block::new("", text, style)])
}

fn failure(error: &anyhow::Error) -> Pager {
    saying(&format!("Failed: {error:#}"), Style::new().red().bold())
}
