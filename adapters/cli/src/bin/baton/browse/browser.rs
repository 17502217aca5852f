//! Which screen is shown, what a key does there, and what is asked of the verbs.

use super::field::Field;
use super::footer::{self, Remark};
use super::list::List;
use super::question::{Decision, Question};
use super::reader::Reader;
use super::text::Words;
use super::verbs::{Answer, Query, Sessions};
use anyhow::Result;
use ratatui::Frame;
use ratatui::crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};

#[derive(Debug, PartialEq)]
pub enum Exit {
    Quit,
    Continue { session: String, host: &'static str },
}

#[derive(Default)]
pub struct Browser {
    /// Those that are on this machine.
    hosts: Vec<&'static str>,
    list: List,
    /// The session that is open, and what the user is being asked about it.
    reader: Option<Reader>,
    question: Option<Question>,
    remark: Option<Remark>,
    requests: Vec<Query>,
    /// One search runs at a time, so those of a word that is still being typed are never made.
    is_searching: bool,
    /// How many exports and erasures are under way.
    changes: usize,
    exit: Option<Exit>,
}

impl Browser {
    pub fn new(hosts: Vec<&'static str>, latest: Sessions) -> Self {
        let mut browser = Self { hosts, ..Self::default() };
        browser.on_answer(Answer::Latest(Ok(latest)));
        browser
    }

    pub fn take_requests(&mut self) -> Vec<Query> {
        if self.list.awaits_search() && !self.is_searching {
            self.is_searching = true;
            self.requests.push(Query::Search { query: self.list.query().into() });
        }
        std::mem::take(&mut self.requests)
    }

    /// It waits for an export or an erasure, which would otherwise be left half done.
    pub fn exit(&mut self) -> Option<Exit> {
        self.exit.take_if(|_| self.changes == 0)
    }

    pub fn refresh(&mut self) {
        self.requests.push(Query::Latest);
    }

    pub fn on_event(&mut self, event: Event) {
        match (event, &mut self.question) {
            // Windows also reports a key's release.
            (Event::Key(key), _) if key.kind != KeyEventKind::Release => self.on_key(key),
            (Event::Paste(text), Some(Question::File(file))) => file.insert(&text),
            (Event::Paste(text), _) if self.reader.is_none() => {
                self.list.edit_search(|search| search.insert(&text))
            }
            _ => {}
        }
    }

    fn on_key(&mut self, key: KeyEvent) {
        self.remark = None;
        if (key.code, key.modifiers) == (KeyCode::Char('c'), KeyModifiers::CONTROL) {
            self.exit = Some(Exit::Quit);
        } else if let Some(question) = &mut self.question {
            if let Some(decision) = question.on_key(key) {
                self.question = None;
                self.act(decision);
            }
        } else if self.reader.is_some() {
            self.on_key_in_reader(key);
        } else {
            self.on_key_in_list(key);
        }
    }

    fn on_key_in_list(&mut self, key: KeyEvent) {
        match (key.code, self.list.selection()) {
            (KeyCode::Esc, _) if self.list.query().is_empty() => self.exit = Some(Exit::Quit),
            (KeyCode::Esc, _) => self.list.edit_search(|search| *search = Field::default()),
            (KeyCode::Enter, Some((session, passage))) => {
                self.requests.push(Query::Conversation { session: session.id.clone() });
                let turn = passage.map(|passage| passage.turn);
                self.reader = Some(Reader::new(session.clone(), Words::of(self.list.query()), turn));
            }
            _ => self.list.on_key(key),
        }
    }

    fn on_key_in_reader(&mut self, key: KeyEvent) {
        let Some(reader) = &mut self.reader else { return };
        match key.code {
            // A pager's Ctrl+D or Ctrl+E must not be taken for its letter.
            KeyCode::Char(_) if key.modifiers.intersects(KeyModifiers::CONTROL | KeyModifiers::ALT) => {}
            KeyCode::Esc | KeyCode::Char('q') => self.reader = None,
            KeyCode::Tab | KeyCode::BackTab => {
                if reader.switch_tab() {
                    self.requests.push(Query::Brief { session: reader.session.id.clone() });
                }
            }
            KeyCode::Char('c') if self.hosts.is_empty() => {
                self.remark = Some(Remark::Failure("No host that Baton knows is on the PATH.".into()))
            }
            KeyCode::Char('c') => self.question = Some(Question::host(&reader.session, &self.hosts)),
            KeyCode::Char('e') => self.question = Some(Question::file(&reader.session)),
            KeyCode::Char('d') | KeyCode::Delete => self.question = Some(Question::Erase(Field::default())),
            _ => reader.on_key(key),
        }
    }

    fn act(&mut self, decision: Decision) {
        let Some(session) = self.reader.as_ref().map(|reader| reader.session.id.clone()) else { return };
        match decision {
            Decision::Continue { host } => self.exit = Some(Exit::Continue { session, host }),
            Decision::Export { file } => self.change(Query::Export { session, file }, "Exporting…"),
            Decision::Erase => self.change(Query::Erase { session }, "Erasing…"),
            Decision::Cancel => {}
        }
    }

    fn change(&mut self, request: Query, remark: &str) {
        self.requests.push(request);
        self.changes += 1;
        self.remark = Some(Remark::Plain(remark.into()));
    }

    pub fn on_answer(&mut self, answer: Answer) {
        match answer {
            Answer::Latest(latest) => {
                if self.shown_if_failed(latest).is_some_and(|latest| self.list.set_latest(latest)) {
                    self.requests.push(Query::All);
                }
            }
            Answer::All(all) => {
                if let Some(all) = self.shown_if_failed(all) {
                    self.list.set_all(all);
                }
            }
            Answer::Search { query, findings } => {
                self.is_searching = false;
                if query == self.list.query() {
                    let findings = self.shown_if_failed(findings);
                    self.list.set_findings(query, findings);
                }
            }
            Answer::Conversation { session, conversation } => {
                if let Some(reader) = self.reader_of(&session) {
                    reader.set_conversation(conversation);
                }
            }
            Answer::Brief { session, brief } => {
                if let Some(reader) = self.reader_of(&session) {
                    reader.set_brief(brief);
                }
            }
            Answer::Exported(report) => self.on_change_ended(report),
            Answer::Erased { session, report } => {
                if report.is_ok() {
                    self.list.remove(&session);
                    if self.reader_of(&session).is_some() {
                        (self.reader, self.question) = (None, None);
                    }
                }
                self.on_change_ended(report);
                self.refresh();
            }
        }
    }

    fn on_change_ended(&mut self, report: Result<String>) {
        self.changes -= 1;
        match self.shown_if_failed(report) {
            Some(report) => self.remark = Some(Remark::Plain(report)),
            // The user must not leave in the belief that it worked.
            None => self.exit = None,
        }
    }

    fn reader_of(&mut self, session: &str) -> Option<&mut Reader> {
        self.reader.as_mut().filter(|reader| reader.session.id == session)
    }

    fn shown_if_failed<T>(&mut self, result: Result<T>) -> Option<T> {
        result.inspect_err(|error| self.remark = Some(Remark::failure(error))).ok()
    }

    pub fn draw(&mut self, frame: &mut Frame, now_ms: u64) {
        let keys = match (&self.question, &self.reader) {
            (Some(question), _) => question.keys(),
            (None, Some(reader)) => reader.keys(),
            (None, None) => self.list.keys(),
        };
        let mut area = footer::draw(frame, self.remark.as_ref(), &keys);
        if let Some(question) = &self.question {
            area = question.draw(frame, area);
        }
        match &mut self.reader {
            Some(reader) => reader.draw(frame, area, now_ms),
            None => self.list.draw(frame, area, now_ms),
        }
    }
}
