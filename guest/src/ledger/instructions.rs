//! The skills and rules files that are in force.

use super::branches::LiveTurns;
use crate::text::{one_line, width};
use crate::transcript::event::{self, InstructionKind};
use serde::{Deserialize, Serialize};

const MAX_INSTRUCTIONS: usize = 60;
/// About what a third of the largest common threshold holds. Past it, the oldest keep only their names.
const MAX_WIDTH: usize = 200_000;

/// The one that was loaded last stands last.
#[derive(Default, Clone, Serialize, Deserialize)]
pub struct Instructions(pub Vec<Instruction>);

#[derive(Clone, Serialize, Deserialize)]
pub struct Instruction {
    pub turn: u32,
    pub kind: InstructionKind,
    pub name: String,
    pub path: Option<String>,
    /// Empty once the ledger has no room for it.
    pub text: String,
}

impl Instructions {
    pub fn add(&mut self, turn: u32, event::Instruction { kind, name, path, text }: event::Instruction) {
        let path = path.map(|path| one_line(&path, 400));
        self.push(Instruction { turn, kind, name: one_line(&name, 400), path, text });
    }

    /// A host loads an instruction again after each compaction. Returns whether it is held already, unchanged.
    pub fn holds(&self, loaded: &event::Instruction, live: &LiveTurns) -> bool {
        self.0
            .iter()
            .any(|held| held.name == loaded.name && held.text == loaded.text && live.contains(held.turn))
    }

    pub(super) fn push(&mut self, instruction: Instruction) {
        self.0.retain(|held| (held.kind, &held.name) != (instruction.kind, &instruction.name));
        self.0.push(instruction);
        super::keep_last(&mut self.0, MAX_INSTRUCTIONS);
        let mut left = MAX_WIDTH;
        for held in self.0.iter_mut().rev() {
            match left.checked_sub(width(&held.text)) {
                Some(rest) => left = rest,
                None => held.text.clear(),
            }
        }
    }
}
