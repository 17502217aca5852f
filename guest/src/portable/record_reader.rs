//! Reads a record as one line of turns, without what the user has rewound, forgotten or taken out of the queue.

use super::format::{TimedEvent, can_travel};
use crate::history::reader::part_of;
use crate::history::record::{Record, Run};
use crate::host::problem::Result;
use crate::ledger::words::Utterance;
use crate::log::{self, Joiner, Line};
use crate::transcript::event::{Event, Manner};
use std::collections::VecDeque;

pub struct RecordReader<'a> {
    record: &'a Record,
    runs: VecDeque<Run<'a>>,
    /// The piece that was read last, with its number. Most runs lie in the one that the run before ended in.
    piece: Option<(Run<'a>, u32, Vec<u8>)>,
    /// The next piece of the first of the `runs`, if that is not its first.
    next_piece: Option<u32>,
    joiner: Joiner,
    ready: VecDeque<TimedEvent>,
    /// For each stretch, the prompts in its host's queue.
    queues: Vec<Vec<String>>,
    /// Those that still waited when their session ended.
    left_waiting: Vec<String>,
    is_request_withdrawn: bool,
    has_noted_gap: bool,
    /// The sentences that were taken out of the user's words so far.
    pub forgotten: Vec<String>,
}

impl<'a> RecordReader<'a> {
    pub fn new(record: &'a Record) -> Self {
        Self {
            record,
            runs: record.runs().into(),
            piece: None,
            next_piece: None,
            joiner: Joiner::default(),
            ready: VecDeque::new(),
            queues: vec![Vec::new(); record.stretches.len()],
            left_waiting: Vec::new(),
            is_request_withdrawn: false,
            has_noted_gap: false,
            forgotten: Vec::new(),
        }
    }

    pub async fn next(&mut self) -> Result<Option<TimedEvent>> {
        while self.ready.is_empty()
            && let Some(&run) = self.runs.front()
        {
            let number = self.next_piece.take().unwrap_or(run.from.piece);
            self.read_piece(run, number).await?;
            if number < run.to.piece {
                self.next_piece = Some(number + 1);
            } else {
                self.finish_run(run);
            }
        }
        Ok(self.ready.pop_front())
    }

    /// Whether part of a log could not be read.
    pub fn is_damaged(&self) -> bool {
        self.joiner.is_damaged
    }

    async fn read_piece(&mut self, run: Run<'a>, number: u32) -> Result<()> {
        let piece = match self.piece.take() {
            Some((held, held_number, piece)) if is_same_log(held, run) && held_number == number => {
                Some(piece)
            }
            _ => run.stretch.reader.piece(number).await?,
        };
        let Some(piece) = piece else {
            self.joiner.note_loss();
            return Ok(());
        };
        for line in log::lines(part_of(&piece, number, run.from, run.to)) {
            if let Some(whole) = self.joiner.add(line) {
                self.select(run, whole);
            }
        }
        self.piece = Some((run, number, piece));
        Ok(())
    }

    fn select(&mut self, run: Run, Line { turn, step, text, at, event, .. }: Line) {
        let Some(event) = event else { return };
        let mut entry = TimedEvent::new(event, text, step, at);
        let is_rewound = run.stretch.withdrawn.turns.contains(turn);
        match &mut entry.event {
            Event::Waiting(prompts) => {
                *self.queue_of(run) = std::mem::take(prompts);
                return;
            }
            // These are logged only as they change, and a rewind does not change them back.
            Event::Folder(_) | Event::Branch(_) | Event::PlanMode(_) => {}
            Event::Typed { manner: Manner::Prompt, .. } if is_rewound => {
                self.is_request_withdrawn = true;
                return;
            }
            _ if is_rewound => return,
            // A host makes its title of the first prompts, in other words.
            Event::Title(_) if self.record.has_withdrawn() => return,
            Event::Typed { text, manner, .. } => {
                let is_gone = self.forget(text, turn, at);
                if *manner == Manner::Prompt {
                    self.is_request_withdrawn = is_gone;
                    // As in a merged ledger, a prompt that another session has passed over counts as said.
                    let passed_over =
                        self.left_waiting.drain(..).map(|text| Event::typed(text, Manner::MidTurn));
                    self.ready.extend(passed_over.map(TimedEvent::aside));
                } else if is_gone {
                    return;
                } else {
                    self.is_request_withdrawn = false;
                }
            }
            Event::Undone { .. } => entry.event = Event::Moved,
            Event::Continued(resumption) => entry.event = Event::PlanMode(resumption.is_in_plan_mode),
            Event::Unrecorded => self.has_noted_gap = true,
            event if !can_travel(event) => return,
            _ => {}
        }
        self.ready.push_back(entry);
    }

    /// Returns whether that has left nothing of `text`.
    fn forget(&mut self, text: &mut String, turn: u32, at_ms: Option<u64>) -> bool {
        if self.record.forgotten.is_empty() {
            return false;
        }
        let mut words = Utterance::whole(turn, at_ms, text);
        let removed = words.forget(&self.record.forgotten);
        if removed.is_empty() {
            return false;
        }
        self.forgotten.extend(removed.into_iter().map(|(_, sentence)| sentence));
        *text = if words.is_gone() { String::new() } else { words.text() };
        words.is_gone()
    }

    fn queue_of(&mut self, run: Run) -> &mut Vec<String> {
        let at = self.record.stretches.iter().position(|stretch| std::ptr::eq(stretch, run.stretch));
        &mut self.queues[at.expect("a run is of one of the record's stretches")]
    }

    fn finish_run(&mut self, run: Run) {
        if let Some(whole) = self.joiner.finish() {
            self.select(run, whole);
        }
        self.runs.pop_front();
        if !self.runs.iter().any(|later| is_same_log(*later, run)) {
            let waiting = std::mem::take(self.queue_of(run));
            self.left_waiting.extend(waiting);
        }
        if self.runs.is_empty() {
            self.add_closing_events();
        }
    }

    fn add_closing_events(&mut self) {
        let mut add = |event| self.ready.push_back(TimedEvent::aside(event));
        if !self.left_waiting.is_empty() {
            add(Event::Waiting(std::mem::take(&mut self.left_waiting)));
        }
        if self.is_request_withdrawn {
            add(Event::Moved);
        }
        if self.record.has_gaps && !self.has_noted_gap {
            add(Event::Unrecorded);
        }
        if self.record.erased_sessions > 0 {
            add(Event::SourceErased);
        }
        if self.joiner.is_damaged {
            add(Event::RowsLost);
        }
    }
}

fn is_same_log(one: Run, other: Run) -> bool {
    std::ptr::eq(one.stretch, other.stretch)
}
