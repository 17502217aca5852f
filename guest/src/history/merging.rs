//! Merges the handoffs that a session has taken into its own history, as the reading reaches their time.
//!
//! A take only notes what was taken. So it is as quick in a long session as in a new one, and needs no transcript.

use super::load;
use super::saved::join_bookmarks;
use crate::host::problem::Result;
use crate::ledger::merge::SavedAt;
use crate::ledger::{Ledger, Loss, Stance};
use crate::record::Writer;
use crate::store::Store;
use crate::store::chain::{Manifest, MergeStep, Merged};
use crate::store::head::Unmerged;
use crate::transcript::cursor::Bookmark;
use crate::transcript::event::Event;
use std::collections::VecDeque;

struct Taken {
    manifest: Manifest,
    ledger: Ledger,
    taken_at_ms: u64,
}

/// The taken work goes on from the time of the take, whatever the session did just before.
struct Resumption {
    at_ms: u64,
    open_request: u32,
    stance: Stance,
}

#[derive(Default)]
pub struct Merging {
    pending: VecDeque<Taken>,
    resumption: Option<Resumption>,
    own_saved_ms: u64,
    last_taken: Option<Manifest>,
    has_lost_one: bool,
    /// What the next manifest says of it.
    pub merged: Option<Merged>,
}

impl Merging {
    /// Adds the bookmarks of what was taken to `bookmarks`.
    pub async fn load(
        store: &Store,
        own: Option<&Manifest>,
        unmerged: Option<&Unmerged>,
        bookmarks: &mut Vec<Bookmark>,
    ) -> Result<Self> {
        let mut merging = Self { own_saved_ms: own.map_or(0, |own| own.at_ms), ..Self::default() };
        for (id, taken_at_ms) in unmerged.iter().flat_map(|unmerged| &unmerged.taken) {
            let Some((manifest, saved)) = load(store, Some(id)).await? else {
                merging.has_lost_one = true;
                continue;
            };
            join_bookmarks(bookmarks, saved.bookmarks);
            merging.pending.push_back(Taken { manifest, ledger: saved.ledger, taken_at_ms: *taken_at_ms });
            merging.merged = Some(Merged { own: own.map(|own| own.id.clone()), steps: Vec::new() });
        }
        Ok(merging)
    }

    pub fn is_done(&self) -> bool {
        self.pending.is_empty()
    }

    /// Merges each taken history that is older than this row. A row with no time counts as the newer.
    pub fn before_row(&mut self, events: &[Event], ledger: &mut Ledger, mut record: Option<&mut Writer>) {
        if self.is_done() && self.resumption.is_none() {
            return;
        }
        let at_ms =
            events.iter().find_map(|event| if let Event::Time(at_ms) = event { Some(*at_ms) } else { None });
        let is_undated = at_ms.is_none()
            && !ledger.intake.has_times()
            && events
                .iter()
                .any(|event| matches!(event, Event::Typed { .. } | Event::Said { .. } | Event::Called(_)));
        let is_older = |taken: &mut Taken| {
            let last_ms =
                taken.ledger.load.last_active_ms.unwrap_or(taken.manifest.at_ms).min(taken.taken_at_ms);
            is_undated || at_ms > Some(last_ms)
        };
        while let Some(taken) = self.pending.pop_front_if(is_older) {
            self.step(taken, ledger, record.as_deref_mut());
        }
        if let Some(resumption) = self.resumption.take_if(|resumption| at_ms >= Some(resumption.at_ms)) {
            ledger.turns.resume(resumption.open_request);
            ledger.stance = resumption.stance;
        }
    }

    /// Merges what is left. Returns the handoff that was taken last.
    pub fn finish(&mut self, ledger: &mut Ledger, mut record: Option<&mut Writer>) -> Option<Manifest> {
        while let Some(taken) = self.pending.pop_front() {
            self.step(taken, ledger, record.as_deref_mut());
        }
        ledger.losses.extend(self.has_lost_one.then_some(Loss::Record));
        self.last_taken.take()
    }

    fn step(&mut self, taken: Taken, ledger: &mut Ledger, record: Option<&mut Writer>) {
        let (own_turns, taken_turns) = ledger
            .merge(taken.ledger, &SavedAt { own_ms: self.own_saved_ms, taken_ms: taken.manifest.at_ms });
        let (open_request, stance) = (ledger.turns.open_request(), ledger.stance);
        self.resumption = Some(Resumption { at_ms: taken.taken_at_ms, open_request, stance });
        let at_piece = record.map_or(0, Writer::close_piece);
        if let Some(merged) = &mut self.merged {
            merged.steps.push(MergeStep {
                taken: taken.manifest.id.clone(),
                at_piece,
                own_turns,
                taken_turns,
            });
        }
        self.last_taken = Some(taken.manifest);
    }
}
