//! What is asked before a session is continued, exported or erased.

use super::field::Field;
use super::footer::{self, Key};
use super::verbs::Session;
use ratatui::Frame;
use ratatui::crossterm::event::{KeyCode, KeyEvent};
use ratatui::layout::Rect;
use ratatui::style::{Style, Stylize};
use ratatui::text::Line;

const ERASE: &str = "Erase this session from Baton, with its handoffs and pins? Baton will never record it again. \
    The host's own transcript stays.";

pub enum Question {
    Host {
        hosts: Vec<&'static str>,
        selected: usize,
    },
    File(Field),
    /// It takes a whole word and Enter, which somebody who types as though to search will not give by chance.
    Erase(Field),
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
            (Self::Erase(answer), KeyCode::Enter) => {
                let is_yes = answer.text().eq_ignore_ascii_case("yes");
                return Some(if is_yes { Decision::Erase } else { Decision::Cancel });
            }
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
            (Self::File(field) | Self::Erase(field), _) => field.on_key(key),
        }
        None
    }

    pub fn keys(&self) -> Vec<Key> {
        match self {
            Self::Host { .. } => vec![("↑↓", "choose"), ("enter", "start it"), ("esc", "cancel")],
            Self::File(_) => vec![("enter", "export"), ("ctrl+u", "clear"), ("esc", "cancel")],
            Self::Erase(_) => vec![("yes, enter", "erase it"), ("esc", "keep it")],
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
            Self::Erase(_) => {
                [footer::rows(ERASE, columns, Style::new().red().bold()), vec![Line::default()]].concat()
            }
        };
        let rest = footer::draw_at_foot(frame, area, rows);
        let height = area.height.min(1);
        let last_row = Rect { y: area.bottom() - height, height, ..area };
        match self {
            Self::Host { .. } => {}
            Self::File(file) => file.draw(frame, last_row, "Export to: ", "a file"),
            Self::Erase(answer) => answer.draw(frame, last_row, "Type yes to erase it: ", ""),
        }
        footer::draw_at_foot(frame, rest, vec![footer::rule(columns)])
    }
}
