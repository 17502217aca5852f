//! What is asked before a session is continued, exported or erased.

use super::field::Field;
use super::footer::{self, Key};
use super::verbs::Session;
use ratatui::Frame;
use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::layout::Rect;
use ratatui::style::{Style, Stylize};
use ratatui::text::Line;

const ERASE: &str = "Erase this session from Baton, with its handoffs and pins? Baton will never record it again. \
    The host's own transcript stays. [y/N]";

pub enum Question {
    Host { hosts: Vec<&'static str>, selected: usize },
    File(Field),
    Erase,
}

pub enum Decision {
    Continue { host: &'static str },
    Export { file: String },
    Erase,
    Cancel,
}

impl Question {
    /// The session's own host is offered first.
    pub fn host(session: &Session, hosts: &[&'static str]) -> Self {
        let selected = hosts.iter().position(|host| *host == session.host).unwrap_or(0);
        Self::Host { hosts: hosts.into(), selected }
    }

    pub fn file(session: &Session) -> Self {
        // An id may be a path.
        let name = session.short_id.rsplit(['/', '\\']).next().unwrap_or_default();
        let name = name.replace(|c: char| !c.is_alphanumeric() && c != '_', "-");
        Self::File(Field::holding(format!("session-{name}.baton")))
    }

    pub fn on_key(&mut self, key: KeyEvent) -> Option<Decision> {
        match (self, key.code) {
            (_, KeyCode::Esc) => return Some(Decision::Cancel),
            (Self::Erase, KeyCode::Char('y' | 'Y')) if !key.modifiers.contains(KeyModifiers::CONTROL) => {
                return Some(Decision::Erase);
            }
            (Self::Erase, _) => return Some(Decision::Cancel),
            (Self::Host { hosts, selected }, KeyCode::Enter) => {
                return Some(Decision::Continue { host: hosts[*selected] });
            }
            (Self::Host { hosts, selected }, KeyCode::Up | KeyCode::BackTab | KeyCode::Char('k')) => {
                *selected = (*selected + hosts.len() - 1) % hosts.len()
            }
            (Self::Host { hosts, selected }, KeyCode::Down | KeyCode::Tab | KeyCode::Char('j')) => {
                *selected = (*selected + 1) % hosts.len()
            }
            (Self::Host { .. }, _) => {}
            (Self::File(file), KeyCode::Enter) if !file.text().is_empty() => {
                return Some(Decision::Export { file: file.text().into() });
            }
            (Self::File(file), _) => file.on_key(key),
        }
        None
    }

    pub fn keys(&self) -> Vec<Key> {
        match self {
            Self::Host { .. } => vec![("↑↓", "choose"), ("enter", "start it"), ("esc", "cancel")],
            Self::File(_) => vec![("enter", "export"), ("ctrl+u", "clear"), ("esc", "cancel")],
            Self::Erase => vec![("y", "erase it"), ("any other key", "keep it")],
        }
    }

    /// Returns the area above it.
    pub fn draw(&self, frame: &mut Frame, area: Rect) -> Rect {
        let columns = usize::from(area.width);
        let rows = match self {
            Self::Host { hosts, selected } => {
                let row = |(at, host): (usize, &&str)| match at == *selected {
                    true => Line::from(format!("> {host} ").reversed()),
                    false => Line::from(format!("  {host}")),
                };
                let room = usize::from(area.height).saturating_sub(1).max(1);
                let choices = hosts.iter().enumerate().map(row).skip((selected + 1).saturating_sub(room));
                [Line::from("Continue this session in:").bold()].into_iter().chain(choices).collect()
            }
            Self::File(_) => vec![Line::default()],
            Self::Erase => footer::rows(ERASE, columns, Style::new().red().bold()),
        };
        let rest = footer::draw_at_foot(frame, area, rows);
        if let Self::File(file) = self {
            file.draw(
                frame,
                Rect { y: rest.bottom(), height: area.height.min(1), ..area },
                "Export to: ",
                "a file",
            );
        }
        footer::draw_at_foot(frame, rest, vec![footer::rule(columns)])
    }
}
