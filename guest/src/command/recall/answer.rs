//! The text of recall's answer: each passage under its label, and a closing line.

use super::request::Address;
use crate::brief::{disarm, quote};
use crate::index::Index;
use crate::memory::sessions;
use crate::recall::{Findings, MAX_NAME_CHARS, Page, PageForm, Passage, quote_exactly};
use crate::session::Workspace;
use crate::store::session::{SessionName, is_from_file};
use crate::text::{one_line, time, width};
use crate::wording;
use std::collections::BTreeMap;

pub const MAX_ANSWER_CHARS: usize = 8_000;
/// What the line after the passages can take, without its caveats.
const FRAME_CHARS: usize = 300;

/// A page leaves room for every caveat, so that it ends at the same place whichever of them apply.
pub fn page_room(answer_chars: usize) -> usize {
    answer_chars - 2 * FRAME_CHARS
}

/// How an answer names the sessions that its passages are from.
pub struct Labels {
    own: Option<SessionName>,
    short_ids: BTreeMap<SessionName, String>,
    /// An application's agent has no `baton` command, and its own messages have no times.
    is_in_application: bool,
    answer_chars: usize,
}

impl Labels {
    pub fn new(workspace: &Workspace, passages: &[Passage], index: Option<&Index>) -> Self {
        let ids: Vec<&str> = passages.iter().map(|passage| passage.origin.session.as_str()).collect();
        let short_ids = match index {
            Some(index) => sessions::short_ids(&ids, &[index]),
            None => ids,
        };
        let names = passages.iter().map(|passage| passage.origin.name.clone());
        Self {
            own: (!workspace.session_id.is_empty()).then(|| workspace.own.name.clone()),
            short_ids: names.zip(short_ids.iter().map(|id| one_line(id, MAX_NAME_CHARS))).collect(),
            is_in_application: false,
            answer_chars: MAX_ANSWER_CHARS,
        }
    }

    pub fn in_application(own: &SessionName, passages: &[Passage], answer_chars: usize) -> Self {
        let id = |Passage { origin, .. }: &Passage| {
            (origin.name.clone(), one_line(&origin.session, MAX_NAME_CHARS))
        };
        Self {
            own: Some(own.clone()),
            short_ids: passages.iter().map(id).collect(),
            is_in_application: true,
            answer_chars,
        }
    }

    fn label(&self, passage: &Passage) -> String {
        let origin = &passage.origin;
        if self.is_in_application && origin.is_own {
            return format!("{} this session", passage.heading());
        }
        let (id, host) = (&self.short_ids[&origin.name], one_line(&origin.host, MAX_NAME_CHARS));
        if self.is_in_application {
            // Its turn and its step would be taken for this session's, and the tool opens no other.
            return format!(
                "[{}] other work, session {id}, {}",
                passage.speaker.name(),
                time::day(passage.at_ms)
            );
        }
        let place = match &self.own {
            Some(own) if origin.name == *own => "this session".into(),
            _ if origin.is_own => format!("session {id}"),
            None => format!("{host} session {id}"),
            Some(_) => format!("other work, {host} session {id}"),
        };
        let from = if is_from_file(&origin.session) { ", from a file" } else { "" };
        format!("{} {place}{from}, {}", passage.heading(), time::day(passage.at_ms))
    }

    fn entry(&self, passage: &Passage) -> String {
        quoted(&self.label(passage), &passage.text)
    }

    /// The own work's passages then stand first.
    pub fn keep_what_fits(&self, findings: &mut Findings) {
        let mut left = self.answer_chars - FRAME_CHARS - width(&self.caveats(findings));
        let mut fits = |entry: String| left.checked_sub(width(&entry)).map(|rest| left = rest).is_some();
        findings.pins.retain(|pin| fits(pin_entry(pin)));
        findings.passages.retain(|passage| fits(self.entry(passage)));
        findings.passages.sort_by_key(|passage| !passage.origin.is_own);
    }

    pub fn search_answer(&self, findings: &Findings, miss: &str) -> String {
        let passages = findings.passages.iter().map(|passage| self.entry(passage));
        let mut text: String = findings.pins.iter().map(|pin| pin_entry(pin)).chain(passages).collect();
        text += &match findings.pins.len() + findings.passages.len() {
            0 => miss.into(),
            shown => {
                format!("{shown} of {}{}", findings.matches.max(shown), closing(findings))
            }
        };
        text + &self.caveats(findings)
    }

    /// An outline loses the passages that do not fit.
    pub fn page_answer(&self, page: &mut Page, address: Address) -> String {
        if page.form == PageForm::Outline {
            self.keep_what_fits(&mut page.findings);
        }
        let Page { findings, number, count, form } = &*page;
        if findings.passages.is_empty() {
            return format!("This session's record has no {address}.") + &self.caveats(findings);
        }
        let entry = |passage: &Passage| match form {
            PageForm::Outline => self.entry(passage),
            _ => format!("{}\n{}\n\n", self.label(passage), quote_exactly(&passage.text)),
        };
        let mut text: String = findings.passages.iter().map(entry).collect();
        text += &format!("Page {number} of {count}{}", closing(findings));
        match form {
            PageForm::WholeLines => {}
            PageForm::EndsInMidLine => text += &format!(" {}", wording::LINE_GOES_ON),
            PageForm::Outline => text += &format!(" {}", wording::outline_of_turn(*count)),
        }
        if findings.sessions > 1 {
            text += &format!(" {}", wording::step_of_several(findings.sessions));
        }
        if number < count {
            text += &format!(" {}", wording::next_page(number + 1, !self.is_in_application));
        }
        text + &self.caveats(findings)
    }

    fn caveats(&self, findings: &Findings) -> String {
        let mut text = String::new();
        if findings.damaged_pieces > 0 {
            text += &format!(" {}", wording::missing_parts(findings.damaged_pieces));
        }
        if findings.has_withdrawn {
            text += &format!(" {}", wording::WITHOUT_WITHDRAWN);
        }
        if findings.is_partial {
            text += &format!(" {}", wording::not_all_read(!self.is_in_application));
        }
        text
    }
}

/// Says whose words count. By this, too, a log knows an answer of recall's and leaves it out.
fn closing(findings: &Findings) -> String {
    let is_all_own = findings.passages.iter().all(|passage| passage.origin.is_own);
    let authority = if is_all_own { wording::RECALLED } else { wording::RECALLED_FROM_OTHERS };
    [wording::RECALL_CLOSING, authority].concat()
}

fn pin_entry(pin: &str) -> String {
    quoted("[pinned by the user]", pin)
}

/// Every line of a passage is quoted, so that no text can pass for a label.
fn quoted(label: &str, text: &str) -> String {
    format!("{label}\n{}\n\n", disarm(&quote("> ", text)))
}
