//! What the recording of a session keeps from one step to the next. All of it can be had from the store again.

use super::phase;
use crate::history::Log;
use std::cell::{Cell, RefCell};

#[derive(Default)]
pub struct Recorder {
    /// It is boxed, since a gateway has thousands of sessions that record nothing.
    log: RefCell<Option<Box<Log>>>,
    writing_since_ms: Cell<Option<u64>>,
    /// The log has filled a piece that the index may lack.
    has_closed_piece: Cell<bool>,
    upkeep_steps: Cell<Option<u32>>,
}

impl Recorder {
    /// The log that this process wrote last. It may be out of date.
    pub fn take_log(&self) -> Option<Log> {
        self.log.take().map(|log| *log)
    }

    pub fn keep_log(&self, log: Log) {
        self.log.replace(Some(log.into()));
    }

    pub fn has_log(&self) -> bool {
        self.log.borrow().is_some()
    }

    /// Returns false while another task writes the log.
    pub fn begin_writing(&self, now_ms: u64) -> bool {
        let is_busy = self.writing_since_ms.get().is_some_and(|since_ms| phase::is_recent(since_ms, now_ms));
        if !is_busy {
            self.writing_since_ms.set(Some(now_ms));
        }
        !is_busy
    }

    pub fn end_writing(&self) {
        self.writing_since_ms.set(None);
    }

    pub fn note_closed_piece(&self) {
        self.has_closed_piece.set(true);
    }

    /// Whether a piece has been noted since the last call.
    pub fn take_closed_piece(&self) -> bool {
        self.has_closed_piece.take()
    }

    /// How many steps of upkeep have followed the last turn. None until the host first sends `record`.
    pub fn upkeep_steps(&self) -> Option<u32> {
        self.upkeep_steps.get()
    }

    pub fn set_upkeep_steps(&self, steps: u32) {
        self.upkeep_steps.set(Some(steps));
    }
}
