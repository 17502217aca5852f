//! Follows a rewind that the transcript does not show.
//!
//! Most hosts write nothing at a rewind until the next prompt names an earlier parent. So a host says at which row its
//! live conversation ends. A mark keeps that for later readings of the transcript, to which no host says it.

use super::log::{Log, LogUpdate};
use crate::host::problem::Result;
use crate::store::marks::{Mark, Rewind};
use crate::transcript::event::{Event, Tip};

impl Log {
    /// Goes to where the user went after the latest row that has been read.
    pub(super) fn follow_marked_rewind(&mut self, update: &LogUpdate) {
        let after_ms = self.ledger.intake.latest_ms.unwrap_or(0);
        if let Some(rewind) = Rewind::after(&update.rewinds, after_ms) {
            self.go_to(rewind.tip, update.changed_ms);
        }
    }

    /// At the transcript's end. The mark comes before the log, so that no kill can leave the log alone to know.
    pub(super) async fn follow_live_tip(&mut self, update: &LogUpdate<'_>) -> Result<()> {
        let Some(tip) = self.cursor.live_tip else {
            self.follow_marked_rewind(update);
            return Ok(());
        };
        let has_moved = self.go_to(tip, update.changed_ms);
        if self.access.is_none() {
            return Ok(());
        }
        let (own, after_ms) = (update.source.own, self.ledger.intake.latest_ms.unwrap_or(0));
        // Only whole turns are rewound. OpenCode also undoes words typed in the middle of one, so those are forgotten.
        let steers = tip.map(|row| self.ledger.take_steers_after(row)).unwrap_or_default();
        for sentence in &steers {
            own.add_mark(Mark::Forgotten(*sentence)).await?;
        }
        if !steers.is_empty() {
            self.add_aside(Event::Moved);
        }
        if !has_moved {
            return Ok(());
        }
        let earlier = Rewind::after(&own.rewinds().await?, after_ms);
        own.replace_mark(earlier.map(Mark::Rewound), Mark::Rewound(Rewind { after_ms, tip })).await
    }

    /// Returns whether that lies in another turn than the current one.
    fn go_to(&mut self, tip: Tip, now_ms: u64) -> bool {
        let (offset, has_moved) = (self.writer.end(), self.ledger.turns.go_to(tip));
        if has_moved {
            self.add_aside(Event::Moved);
            self.note_turn(offset, now_ms, false);
        }
        has_moved
    }
}
