//! The first screen: the sessions, and the search over them.

use super::field::Field;
use super::footer::{self, Key};
use super::row::{self, Columns};
use super::text::Words;
use super::verbs::{Findings, Passage, Session, Sessions};
use baton_scan::text::count;
use ratatui::Frame;
use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Text};
use std::collections::HashSet;

const NO_SESSIONS: &str = "No session of this repository is on record.\n\n\
    `baton import` records the ones that you have had here, and `baton install` has new ones recorded as they go. \
    `baton sessions --all` lists other repositories' sessions.";

/// A session that the search leaves in the list.
struct Match {
    session: usize,
    passage: Option<Passage>,
}

#[derive(Default)]
pub struct List {
    sessions: Vec<Session>,
    /// How many the repository has. Not all may have been read yet.
    total: usize,
    search: Field,
    /// What `recall` last answered, and to which query. It has no findings if it failed.
    searched: Option<(String, Option<Findings>)>,
    matches: Vec<Match>,
    selected: usize,
    /// The first match on the screen, and how many are there.
    top: usize,
    shown: usize,
}

impl List {
    pub fn query(&self) -> &str {
        self.search.text()
    }

    /// Whether `recall` has yet to answer the query.
    pub fn awaits_search(&self) -> bool {
        !self.query().is_empty() && self.searched.as_ref().is_none_or(|(query, _)| query != self.query())
    }

    fn findings(&self) -> Option<&Findings> {
        self.searched.as_ref().filter(|(query, _)| query == self.query())?.1.as_ref()
    }

    pub fn selection(&self) -> Option<(&Session, Option<&Passage>)> {
        self.matches.get(self.selected).map(|found| (&self.sessions[found.session], found.passage.as_ref()))
    }

    /// Returns whether the earlier ones have to be read too.
    pub fn set_latest(&mut self, Sessions { mut sessions, total }: Sessions) -> bool {
        let has_earlier = sessions.len() < total;
        if let Some(last_ms) = sessions.last().filter(|_| has_earlier).map(|last| last.active_ms) {
            sessions.extend(self.sessions.iter().filter(|known| known.active_ms <= last_ms).cloned());
        }
        let has_changed = total != self.total;
        self.set_all(Sessions { sessions, total });
        has_earlier && has_changed
    }

    pub fn set_all(&mut self, Sessions { mut sessions, total }: Sessions) {
        let mut seen = HashSet::new();
        sessions.retain(|session| seen.insert(session.id.clone()));
        self.keeping_selection(|list| (list.sessions, list.total) = (sessions, total));
    }

    pub fn remove(&mut self, id: &str) {
        self.keeping_selection(|list| list.sessions.retain(|session| session.id != id));
    }

    pub fn set_findings(&mut self, query: String, findings: Option<Findings>) {
        self.keeping_selection(|list| list.searched = Some((query, findings)));
    }

    /// So that Enter opens what the user was looking at, whatever has arrived meanwhile.
    fn keeping_selection(&mut self, change: impl FnOnce(&mut Self)) {
        let selected = self.selection().map(|(session, _)| session.id.clone());
        change(self);
        self.find_matches();
        let is_selected = |found: &Match| Some(&self.sessions[found.session].id) == selected.as_ref();
        self.select(self.matches.iter().position(is_selected).unwrap_or(self.selected));
    }

    /// First those whose row holds every word, the latest first. Then those in which `recall` found it, the best first.
    fn find_matches(&mut self) {
        let (words, mut matches) = (Words::of(self.query()), Vec::new());
        for (at, session) in self.sessions.iter().enumerate() {
            if words.are_all_in(&row::searched_text(session)) {
                matches.push(Match { session: at, passage: None });
            }
        }
        for passage in self.findings().iter().flat_map(|findings| &findings.passages) {
            if let Some(at) = self.sessions.iter().position(|session| session.id == passage.session)
                && matches.iter().all(|found| found.session != at)
            {
                matches.push(Match { session: at, passage: Some(passage.clone()) });
            }
        }
        self.matches = matches;
    }

    fn select(&mut self, at: usize) {
        self.selected = at.min(self.matches.len().saturating_sub(1));
    }

    pub fn edit_search(&mut self, edit: impl FnOnce(&mut Field)) {
        let before = self.query().to_owned();
        edit(&mut self.search);
        if self.query() != before {
            self.find_matches();
            (self.selected, self.top) = (0, 0);
        }
    }

    pub fn on_key(&mut self, key: KeyEvent) {
        let page = self.shown.max(1);
        match (key.code, key.modifiers) {
            (KeyCode::Up, _) | (KeyCode::Char('p'), KeyModifiers::CONTROL) => {
                self.select(self.selected.saturating_sub(1))
            }
            (KeyCode::Down, _) | (KeyCode::Char('n'), KeyModifiers::CONTROL) => {
                self.select(self.selected + 1)
            }
            (KeyCode::PageUp, _) => self.select(self.selected.saturating_sub(page)),
            (KeyCode::PageDown, _) => self.select(self.selected + page),
            (KeyCode::Home, _) => self.select(0),
            (KeyCode::End, _) => self.select(usize::MAX),
            _ => self.edit_search(|search| search.on_key(key)),
        }
    }

    pub fn keys(&self) -> Vec<Key> {
        let leave = if self.query().is_empty() { ("esc", "quit") } else { ("esc", "clear") };
        match self.matches.is_empty() {
            true => vec![leave],
            false => vec![("↑↓", "move"), ("enter", "open"), leave],
        }
    }

    pub fn draw(&mut self, frame: &mut Frame, area: Rect, now_ms: u64) {
        let [head, rule, body] =
            Layout::vertical([Constraint::Length(1), Constraint::Length(1), Constraint::Fill(1)]).areas(area);
        let tally = self.tally();
        let [search, tally_area] =
            Layout::horizontal([Constraint::Fill(1), Constraint::Length(tally.len() as u16 + 1)]).areas(head);
        self.search.draw(frame, search, "Search: ", "type any words");
        frame.render_widget(Line::from(tally).dim().right_aligned(), tally_area);
        frame.render_widget(footer::rule(area.width.into()), rule);
        let note = self.note().map(|note| footer::rows(&note, area.width.into(), Style::new().dim()));
        match note {
            Some(note) if self.matches.is_empty() => frame.render_widget(Text::from(note), body),
            note => {
                let body = footer::draw_at_foot(frame, body, note.unwrap_or_default());
                self.draw_matches(frame, body, now_ms);
            }
        }
    }

    fn tally(&self) -> String {
        match self.query() {
            "" => count(self.total, "session"),
            _ => format!("{} of {}", self.matches.len(), self.total),
        }
    }

    /// What the list lacks, or why it is empty.
    fn note(&self) -> Option<String> {
        match self.findings() {
            _ if self.total == 0 => Some(NO_SESSIONS.into()),
            _ if self.awaits_search() => Some("Searching what was said…".into()),
            Some(findings) if !findings.is_complete => {
                Some("Not all that was said could be searched.".into())
            }
            _ if self.matches.is_empty() => Some("No session matches.".into()),
            Some(Findings { passages, matches, .. }) if *matches > passages.len() => Some(format!(
                "Only the best {} of {matches} passages count. More words narrow it down.",
                passages.len()
            )),
            _ => None,
        }
    }

    fn draw_matches(&mut self, frame: &mut Frame, area: Rect, now_ms: u64) {
        let (columns, words) = (Columns::fitting(&self.sessions, area.width.into()), Words::of(self.query()));
        let lines_of = |at: usize| {
            let Match { session, passage } = &self.matches[at];
            let view =
                row::View { columns: &columns, words: &words, now_ms, is_selected: at == self.selected };
            view.lines(&self.sessions[*session], passage.as_ref())
        };
        let height = usize::from(area.height);
        // The earliest match that can be on one screen with this one.
        let top_for = |last: usize| {
            let mut used = 0;
            let fitting = (0..self.matches.len().min(last + 1)).rev().take_while(|at| {
                used += lines_of(*at).len();
                used <= height
            });
            fitting.last().unwrap_or(last)
        };
        let last_top = top_for(self.matches.len().saturating_sub(1));
        let top = self.top.min(last_top).clamp(top_for(self.selected), self.selected);
        let (mut lines, mut shown) = (Vec::new(), 0);
        for more in (top..self.matches.len()).map(lines_of) {
            if shown > 0 && lines.len() + more.len() > height {
                break;
            }
            lines.extend(more);
            shown += 1;
        }
        frame.render_widget(Text::from(lines), area);
        (self.top, self.shown) = (top, shown);
    }
}
