//! How the list shows one session.

use super::text::{Words, clipped, padded};
use super::verbs::{Passage, Session};
use baton_scan::text::{size, time};
use ratatui::style::{Color, Style, Stylize};
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

const GAP: &str = "  ";
/// For "59 minutes ago", "broken off" and "999 bytes".
const AGE_COLUMNS: usize = 14;
const ENDING_COLUMNS: usize = 10;
const SIZE_COLUMNS: usize = 9;
const MAX_HOST_COLUMNS: usize = 12;
const MAX_BRANCH_COLUMNS: usize = 20;
/// With less room for the branch, the facts are not lined up.
const LEAST_BRANCH_COLUMNS: usize = 10;
/// With less room beside the facts, the first prompt gets a line of its own.
const LEAST_PROMPT_COLUMNS: usize = 50;

/// What typing searches at once.
pub fn searched_text(session: &Session) -> String {
    [&session.short_id, &session.host, ending(session), branch(session), &title(session)].join("\n")
}

/// Replies say that a handoff waits, where the released JSON says "parked".
fn ending(session: &Session) -> &str {
    match session.ending.as_deref() {
        Some("parked") => "waiting",
        other => other.unwrap_or_default(),
    }
}

/// A host writes "HEAD" where no branch is checked out.
fn branch(session: &Session) -> &str {
    session.branch.as_deref().filter(|branch| *branch != "HEAD").unwrap_or_default()
}

/// The first prompt, with a mark if that may be a stranger's.
pub fn title(session: &Session) -> String {
    let mark = if session.is_from_file { "(from a file) " } else { "" };
    let title = session.first_prompt.as_deref().or(session.inherited_title.as_deref());
    mark.to_owned() + title.unwrap_or("(no prompt is on record)")
}

/// All but the first prompt, as a phrase.
pub fn facts(session: &Session, now_ms: u64) -> String {
    let (age, size) = (time::ago(session.active_ms, now_ms), size(session.bytes));
    let facts = [&session.host, &age, ending(session), &size, branch(session)];
    facts.into_iter().filter(|fact| !fact.is_empty()).collect::<Vec<_>>().join(" · ")
}

/// The widths that every row shares.
pub struct Columns {
    /// Without the mark of the selection.
    all: usize,
    host: usize,
    branch: usize,
}

impl Columns {
    pub fn fitting(sessions: &[Session], columns: usize) -> Self {
        let widest =
            |text: fn(&Session) -> &str| sessions.iter().map(|each| text(each).width()).max().unwrap_or(0);
        let host = widest(|session| &session.host).min(MAX_HOST_COLUMNS);
        Self { all: columns.saturating_sub(GAP.len()), host, branch: widest(branch).min(MAX_BRANCH_COLUMNS) }
    }

    fn before_branch(&self) -> usize {
        self.host + AGE_COLUMNS + ENDING_COLUMNS + SIZE_COLUMNS + 4 * GAP.len()
    }

    fn before_prompt(&self) -> usize {
        self.before_branch() + self.branch + GAP.len()
    }
}

pub struct View<'a> {
    pub columns: &'a Columns,
    pub words: &'a Words,
    pub now_ms: u64,
    pub is_selected: bool,
}

impl View<'_> {
    pub fn lines(&self, session: &Session, passage: Option<&Passage>) -> Vec<Line<'static>> {
        let Columns { all, .. } = *self.columns;
        let beside = all.saturating_sub(self.columns.before_prompt());
        let (mut lines, indent) = if beside >= LEAST_PROMPT_COLUMNS {
            let (facts, prompt) =
                (self.facts(session, self.columns.branch), self.excerpt(&title(session), beside));
            (vec![[facts, vec![GAP.into()], prompt].concat()], all - beside)
        } else {
            let room = all.saturating_sub(GAP.len() + self.columns.before_branch());
            let facts = match room < LEAST_BRANCH_COLUMNS {
                true => vec![clipped(&facts(session, self.now_ms), all.saturating_sub(GAP.len())).dim()],
                false => self.facts(session, room),
            };
            (vec![self.excerpt(&title(session), all), [vec![GAP.into()], facts].concat()], GAP.len())
        };
        if let Some(Passage { turn, text, .. }) = passage {
            let label = format!("{:indent$}turn {turn}: ", "");
            let excerpt = self.excerpt(text, all.saturating_sub(label.len()));
            let quiet = |span: Span<'static>| if span.style == Style::new() { span.dim() } else { span };
            lines.push([Span::raw(label)].into_iter().chain(excerpt).map(quiet).collect());
        }
        lines.into_iter().enumerate().map(|(at, spans)| self.line(spans, at == 0)).collect()
    }

    /// The selection shows without colour, and the mark shows even without reverse video.
    fn line(&self, mut spans: Vec<Span<'static>>, is_first: bool) -> Line<'static> {
        spans.insert(0, Span::raw(if self.is_selected && is_first { "> " } else { GAP }));
        if !self.is_selected {
            return spans.into();
        }
        let used: usize = spans.iter().map(Span::width).sum();
        spans.push(Span::raw(" ".repeat((GAP.len() + self.columns.all).saturating_sub(used))));
        let plain = |span: Span<'static>| span.not_dim().fg(Color::Reset);
        Line::from_iter(spans.into_iter().map(plain)).reversed()
    }

    fn excerpt(&self, text: &str, columns: usize) -> Vec<Span<'static>> {
        self.words.marked(&self.words.excerpt(text, columns))
    }

    fn facts(&self, session: &Session, branch_columns: usize) -> Vec<Span<'static>> {
        let (ending, dim) = (ending(session), Style::new().dim());
        let cells = [
            (padded(&session.host, self.columns.host), Style::new().cyan()),
            (padded(&time::ago(session.active_ms, self.now_ms), AGE_COLUMNS), dim),
            (padded(ending, ENDING_COLUMNS), style_of_ending(ending)),
            (format!("{:>SIZE_COLUMNS$}", size(session.bytes)), dim),
            (padded(branch(session), branch_columns), dim),
        ];
        let cells = cells.map(|(text, style)| {
            self.words.marked(&text).into_iter().map(|span| span.patch_style(style)).collect::<Vec<_>>()
        });
        cells.join(&Span::raw(GAP))
    }
}

/// Work that is under way or was left open stands out.
fn style_of_ending(ending: &str) -> Style {
    match ending {
        "running" => Style::new().green(),
        "finished" | "handed on" => Style::new().dim(),
        _ => Style::new().yellow(),
    }
}
