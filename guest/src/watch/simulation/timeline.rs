//! A transcript as the requests that were made, each once, and what happened between them.

use crate::host::HostLink;
use crate::host::problem::Result;
use crate::ledger::{Ledger, is_own_brief};
use crate::session::gauge::Gauge;
use crate::text::{between, fingerprint};
use crate::transcript::cursor::{CHUNK_BYTES, Cursor, Fate};
use crate::transcript::event::{Event, Manner};
use crate::transcript::tally::{Bill, Tally, Tokens};
use crate::wit::Transcript;
use crate::wording::BRIEF_OPEN;
use std::collections::BTreeMap;

/// Where a transcript gives no window, it is taken for the first of these that holds its largest request.
const COMMON_WINDOWS: [u32; 2] = [200_000, 1_000_000];

pub struct Timeline {
    /// As the provider counted them. Those that the user rewound are among them.
    pub requests: Vec<Request>,
    /// One for each reply, with the size that Baton estimates.
    pub estimates: Vec<Request>,
    pub handoffs: Vec<PastHandoff>,
    /// As it stands at the end.
    pub ledger: Ledger,
    pub cursor: Cursor,
}

#[derive(Clone, Copy)]
pub struct Request {
    pub bill: Bill,
    pub turn: u32,
    pub at_ms: Option<u64>,
    /// If a prompt came before it, the time from the model's last reply to that prompt.
    pub pause_ms: Option<u64>,
    /// The context was replaced after it.
    pub replaced_by: Option<Replacer>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Replacer {
    Host,
    Baton,
}

/// One that was really made.
pub struct PastHandoff {
    /// Equal for every copy of its brief.
    pub identity: u64,
    /// The brief replaced this session's context, and no model wrote a summary for that.
    pub avoided_summary: bool,
}

impl Request {
    /// Whether it sent the conversation, unlike a summary's request or a session's total.
    pub fn is_step(&self) -> bool {
        self.bill.context_tokens > 0
    }

    /// Equal for its copies in other files. None if nothing tells a copy from another request of the same size.
    pub fn identity(&self) -> Option<u64> {
        let Bill { id, tokens, context_tokens, .. } = self.bill;
        // Some proxies draw their ids from a few hundred, so the size must agree too.
        let text = match id {
            Some(id) => format!("{id} {context_tokens}"),
            None => format!("at {} {} {}", self.at_ms?, tokens.sent(), tokens.output),
        };
        Some(fingerprint(text))
    }
}

impl Timeline {
    pub async fn read(host: &HostLink, transcript: &Transcript) -> Result<Self> {
        let (mut ledger, mut cursor) = (Ledger::default(), Cursor::at_start(transcript));
        ledger.turns.start_transcript();
        let mut builder = Builder::default();
        let mut add_row = |_, events: &mut Vec<Event>| {
            for mut message in messages_in(std::mem::take(events)) {
                builder.add_row(&message, &ledger);
                ledger.add_row(&mut message, None);
            }
            Fate::Kept
        };
        while cursor.advance(host, CHUNK_BYTES, &mut add_row).await? {}
        builder.apply_overlays();
        let Builder { requests, estimates, handoffs, .. } = builder;
        Ok(Self { requests, estimates, handoffs, ledger, cursor })
    }

    /// The limits of its host in this window.
    pub fn gauge(&self, window: u32) -> Gauge {
        let mut gauge = Gauge::default();
        gauge.window = Some(window);
        gauge.trigger = self.cursor.format().and_then(|format| format.trigger(window));
        gauge
    }

    pub fn has_fixed_trigger(&self) -> bool {
        self.cursor.format().is_some_and(|format| format.has_fixed_trigger())
    }
}

/// An export of Hermes' has a whole session in one row, which has no id. Each of its messages starts with a time.
fn messages_in(row: Vec<Event>) -> Vec<Vec<Event>> {
    if row.iter().any(|event| matches!(event, Event::Row { .. })) {
        return vec![row];
    }
    let mut messages: Vec<Vec<Event>> = Vec::new();
    for event in row {
        match messages.last_mut() {
            Some(message) if !matches!(event, Event::Time(_)) => message.push(event),
            _ => messages.push(vec![event]),
        }
    }
    messages
}

pub fn assumed_window(requests: &[Request]) -> u32 {
    let peak = peak_tokens(requests);
    COMMON_WINDOWS.into_iter().find(|window| peak <= *window).unwrap_or(peak)
}

pub fn peak_tokens(requests: &[Request]) -> u32 {
    requests.iter().map(|request| request.bill.context_tokens).max().unwrap_or(0)
}

#[derive(Default)]
struct Builder {
    requests: Vec<Request>,
    estimates: Vec<Request>,
    handoffs: Vec<PastHandoff>,
    /// The place in `requests` of each bill that has an id, by that and the size of its context.
    places: BTreeMap<(u64, u32), usize>,
    replied_ms: Option<u64>,
    /// The pause before the latest prompt, until a request has gone out for that prompt.
    pause_ms: Option<u64>,
    /// The same, until the model has said something.
    pause_before_estimate_ms: Option<u64>,
    /// One that the model has not replied since.
    compaction: Option<Compaction>,
    /// The times after which briefs that have been read come into force.
    overlays_ms: Vec<u64>,
}

#[derive(Default)]
struct Compaction {
    has_summary: bool,
}

impl Builder {
    /// `ledger` has not had the row yet.
    fn add_row(&mut self, events: &[Event], ledger: &Ledger) {
        let mut now_ms = None;
        for event in events {
            match event {
                Event::Time(at_ms) => now_ms = Some(*at_ms),
                Event::Typed { manner: Manner::Prompt, .. } => {
                    let pause_ms = now_ms.zip(self.replied_ms).map(|(now, then)| now.saturating_sub(then));
                    // An earlier prompt may have brought only an error.
                    self.pause_ms = self.pause_ms.max(pause_ms);
                    self.pause_before_estimate_ms = pause_ms;
                }
                Event::Said { .. } => {
                    let bill = Bill { context_tokens: ledger.load.estimate().max(1), ..Bill::default() };
                    let pause_ms = self.pause_before_estimate_ms.take();
                    self.estimates.push(Request { pause_ms, ..self.request(bill, now_ms, ledger) });
                    self.replied(now_ms);
                }
                Event::Called(_) => self.replied(now_ms),
                Event::Tallied(Tally::Bill(bill)) if !bill.tokens.is_empty() => {
                    self.add_bill(*bill, bill.began_ms.or(now_ms), ledger)
                }
                Event::Compacted => {
                    self.compaction.get_or_insert_default();
                    self.mark_replaced(Replacer::Host);
                }
                Event::Summary { text } if is_own_brief(text) => self.add_brief(text, now_ms),
                Event::Summary { text } | Event::Abridgement { text } if !text.trim().is_empty() => {
                    self.summarised()
                }
                Event::Tallied(Tally::SealedSummary) => self.summarised(),
                Event::Tallied(Tally::Overlay { brief, after_ms }) => {
                    self.handoffs
                        .push(PastHandoff { identity: identity(brief, now_ms), avoided_summary: true });
                    self.overlays_ms.push(*after_ms);
                }
                _ => {}
            }
        }
    }

    fn request(&self, bill: Bill, at_ms: Option<u64>, ledger: &Ledger) -> Request {
        Request { bill, turn: ledger.turns.current, at_ms, pause_ms: self.pause_ms, replaced_by: None }
    }

    /// A host may write an old reply again, with its old time.
    fn replied(&mut self, now_ms: Option<u64>) {
        self.replied_ms = now_ms.and(now_ms.max(self.replied_ms));
        self.compaction = None;
    }

    fn add_bill(&mut self, bill: Bill, at_ms: Option<u64>, ledger: &Ledger) {
        // Where the provider makes several passes, a reply's last row has a larger context than its first.
        let is_latest = self.requests.last().is_some_and(|latest| latest.bill.id == bill.id);
        let next_place = self.requests.len() - usize::from(is_latest);
        let place = bill.id.map(|id| *self.places.entry((id, bill.context_tokens)).or_insert(next_place));
        if let Some(known) = place.and_then(|place| self.requests.get_mut(place)) {
            // The counts grow as the reply is streamed.
            let size = |tokens: Tokens| (tokens.sent(), tokens.output);
            if size(bill.tokens) > size(known.bill.tokens) {
                known.bill = bill;
            }
            return;
        }
        let request = self.request(bill, at_ms, ledger);
        if request.is_step() {
            self.pause_ms = None;
            self.replied_ms = self.replied_ms.max(bill.ended_ms.or(at_ms));
        }
        self.requests.push(request);
    }

    /// Marks the last request that began before each overlay came into force.
    fn apply_overlays(&mut self) {
        for after_ms in std::mem::take(&mut self.overlays_ms) {
            let is_before = |request: &&mut Request| request.is_step() && request.at_ms <= Some(after_ms);
            if let Some(last) = self.requests.iter_mut().rfind(is_before) {
                last.replaced_by = Some(Replacer::Baton);
            }
        }
    }

    fn summarised(&mut self) {
        if let Some(compaction) = &mut self.compaction {
            compaction.has_summary = true;
        }
    }

    fn add_brief(&mut self, brief: &str, now_ms: Option<u64>) {
        let stands_alone = self.compaction.as_ref().is_some_and(|compaction| !compaction.has_summary);
        let has_worked = !self.estimates.is_empty() || self.requests.iter().any(Request::is_step);
        let avoided_summary = stands_alone && has_worked;
        if avoided_summary {
            self.mark_replaced(Replacer::Baton);
        }
        self.handoffs.push(PastHandoff { identity: identity(brief, now_ms), avoided_summary });
    }

    fn mark_replaced(&mut self, replacer: Replacer) {
        for requests in [&mut self.requests, &mut self.estimates] {
            if let Some(last) = requests.iter_mut().rfind(|request| request.is_step()) {
                last.replaced_by = Some(replacer);
            }
        }
    }
}

/// A brief that was not saved has no id in its tag.
fn identity(brief: &str, at_ms: Option<u64>) -> u64 {
    match between(brief, &format!("{BRIEF_OPEN} id=\""), "\"") {
        Some(id) => fingerprint(id),
        None => fingerprint(brief) ^ at_ms.unwrap_or(0),
    }
}
