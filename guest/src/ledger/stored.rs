//! A ledger as the store holds it.
//!
//! Version 2 has every field of version 1 too, since a host that still runs the first release shares the store.

use super::calls::Unanswered;
use super::checks::{Check, Checks, Status};
use super::instructions::Instructions;
use super::story::{Item, Kind, OUTCOME_MARK, Story};
use super::words::{State, Utterance};
use super::{Ledger, Loss, Stance, agenda, load, names, queue, turns, work};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

const VERSION: u32 = 2;
/// How many of the agent's latest messages are repeated for the first release.
const REPEATED_REMARKS: usize = 4;

#[derive(Serialize, Deserialize)]
pub struct Stored {
    /// None in version 1.
    version: Option<u32>,
    title: Option<String>,
    turns: turns::Turns,
    words: Vec<Utterance>,
    shed_words: usize,
    agenda: agenda::Agenda,
    work: Work,
    names: names::Names,
    load: load::Load,
    stance: Stance,
    inherited: Option<String>,
    note: Option<String>,
    receipt: Option<(u32, u32)>,
    agent_messages: u32,
    agent_messages_handed_off: u32,

    #[serde(default)]
    story: Story,
    #[serde(default)]
    instructions: Instructions,
    #[serde(default)]
    checks: Checks,
    #[serde(default)]
    calls: Vec<Unanswered>,
    #[serde(default)]
    queued: Vec<String>,
    #[serde(default)]
    losses: BTreeSet<Loss>,

    // Only version 1 is read from the fields below.
    remarks: Vec<Remark>,
    unanswered: Vec<Unanswered>,
    queue: Vec<Option<u64>>,
}

#[derive(Serialize, Deserialize)]
struct Work {
    #[serde(flatten)]
    shared: work::Work,
    checks: Vec<FirstCheck>,
    steps: Vec<Step>,
}

#[derive(Serialize, Deserialize)]
struct Remark {
    turn: u32,
    text: String,
    concludes: bool,
}

#[derive(Serialize, Deserialize)]
struct FirstCheck {
    turn: u32,
    command: String,
    /// Version 1 guessed this from the output.
    failed: bool,
    gist: String,
    edited_since: bool,
}

#[derive(Serialize, Deserialize)]
struct Step {
    turn: u32,
    label: String,
    error: Option<String>,
    failed: bool,
}

impl From<Ledger> for Stored {
    fn from(ledger: Ledger) -> Self {
        let said = ledger.story.items.iter().filter(|item| matches!(item.kind, Kind::Answer | Kind::Remark));
        let remark = |item: &Item| Remark {
            turn: item.turn,
            text: item.body_within(3_000).into(),
            concludes: item.kind == Kind::Answer,
        };
        let mut remarks: Vec<Remark> = said.rev().take(REPEATED_REMARKS).map(remark).collect();
        remarks.reverse();
        // The first release would show a run as passed, which only the reader of its output can tell.
        let failed = ledger
            .checks
            .0
            .iter()
            .filter(|check| !matches!(check.status, Status::Exit(0) | Status::NoError | Status::Unknown));
        let first_check = |check: &Check| FirstCheck {
            turn: check.turn,
            command: check.command.clone(),
            failed: true,
            gist: check.ending.lines().next_back().unwrap_or_default().into(),
            edited_since: check.edited_since,
        };
        Self {
            version: Some(VERSION),
            title: ledger.title,
            turns: ledger.turns,
            words: ledger.words,
            shed_words: ledger.shed_words,
            agenda: ledger.agenda,
            work: Work { shared: ledger.work, checks: failed.map(first_check).collect(), steps: Vec::new() },
            names: ledger.names,
            load: ledger.load,
            stance: ledger.stance,
            inherited: ledger.inherited,
            note: ledger.note,
            receipt: ledger.receipt,
            agent_messages: ledger.agent_messages,
            agent_messages_handed_off: ledger.agent_messages_handed_off,
            story: ledger.story,
            instructions: ledger.instructions,
            checks: ledger.checks,
            calls: ledger.unanswered,
            queued: ledger.queue.prompts.into_iter().map(|prompt| prompt.text).collect(),
            losses: ledger.losses,
            remarks,
            unanswered: Vec::new(),
            queue: Vec::new(),
        }
    }
}

impl Stored {
    /// None if a later Baton wrote it in a version that this one does not know.
    pub fn open(mut self) -> Option<Ledger> {
        match self.version {
            None => self.migrate(),
            Some(VERSION) => {}
            Some(_) => return None,
        }
        Some(Ledger {
            title: self.title,
            turns: self.turns,
            words: self.words,
            shed_words: self.shed_words,
            story: self.story,
            agenda: self.agenda,
            instructions: self.instructions,
            work: self.work.shared,
            checks: self.checks,
            names: self.names,
            load: self.load,
            stance: self.stance,
            inherited: self.inherited,
            note: self.note,
            receipt: self.receipt,
            losses: self.losses,
            agent_messages: self.agent_messages,
            agent_messages_handed_off: self.agent_messages_handed_off,
            unanswered: self.calls,
            queue: queue::Queue::of(self.queued),
            ..Ledger::default()
        })
    }

    fn migrate(&mut self) {
        self.calls = std::mem::take(&mut self.unanswered);
        let queued = self.words.extract_if(.., |utterance| utterance.state == State::Queued);
        self.queued = queued.map(|utterance| utterance.text()).collect();

        let calls = self.work.steps.drain(..).map(|step| match step.failed {
            true => Item::new(
                step.turn,
                None,
                Kind::FailedCall,
                format!("{}{OUTCOME_MARK}error", step.label),
                &step.error.unwrap_or_default(),
            ),
            false => Item::new(step.turn, None, Kind::Call, step.label, ""),
        });
        let remarks = self.remarks.drain(..).map(|remark| {
            Item::new(
                remark.turn,
                None,
                if remark.concludes { Kind::Answer } else { Kind::Remark },
                String::new(),
                &remark.text,
            )
        });
        self.story.items = remarks.chain(calls).collect();
        tiny_sort::stable::sort_by_key(&mut self.story.items, |item| (item.turn, item.kind == Kind::Answer));

        let check = |first: FirstCheck| Check {
            turn: first.turn,
            identity: first.command.clone(),
            command: first.command,
            status: Status::Unknown,
            ending: first.gist,
            edited_since: first.edited_since,
        };
        self.checks = Checks(self.work.checks.drain(..).map(check).collect());
    }
}
