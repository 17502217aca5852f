//! What a story's items can be, and what each kind is worth. Worth follows how hard a thing is to get again.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ItemKind {
    /// What the agent ended a turn with.
    Answer,
    /// What it said along the way.
    Remark,
    /// What a subagent, another agent, a job or the user's own command told it.
    Report,
    /// What came from outside the project: an issue, a web page, a query's result or an MCP tool's answer.
    Record,
    /// A file of prose that was read.
    Document,
    /// What a program printed that can be run again.
    Output,
    /// What a call that failed printed.
    Failure,
    /// What a search of the project found, or a diff.
    Listing,
    /// A call whose result is not told, such as an edit or the reading of a source file.
    Call,
}

pub struct Profile {
    /// The worth of its best passage while it is new.
    pub worth: f32,
    /// It is worth half of that after this many later items.
    pub half_life: f32,
    pub start: Edge,
    pub end: Edge,
    /// The weight of its first line that tells of an error, wherever that stands.
    pub trouble: f32,
    /// The most characters of it that a story holds.
    pub longest: usize,
}

/// The weight of the passage at one end of a text.
pub struct Edge {
    pub weight: f32,
    /// A passage this many bytes from that end has half the weight.
    pub reach: f32,
}

impl ItemKind {
    #[rustfmt::skip]
    pub fn profile(self) -> Profile {
        let (worth, half_life, start, end, trouble, longest) = match self {
            Self::Answer   => (90.0,  60.0, (1.0, 200.0),   (0.3, 200.0), 0.0, 12_000),
            Self::Remark   => (75.0,  60.0, (1.0, 500.0),   (0.6, 200.0), 0.0, 12_000),
            Self::Report   => (55.0, 120.0, (1.0, 1_000.0), (0.6, 400.0), 0.0, 12_000),
            Self::Record   => (30.0, 200.0, (1.0, 600.0),   (0.2, 200.0), 0.5, 12_000),
            Self::Document => (17.0, 300.0, (1.0, 600.0),   (0.0, 1.0),   0.0, 4_000),
            Self::Output   => (28.0,  20.0, (1.0, 100.0),   (1.0, 150.0), 2.0, 2_400),
            Self::Failure  => (33.0,  80.0, (1.0, 150.0),   (1.0, 150.0), 1.5, 3_000),
            Self::Listing  => (25.0,  15.0, (1.0, 300.0),   (0.2, 100.0), 0.0, 1_200),
            Self::Call     => (24.0,   6.0, (1.0, 100.0),   (1.0, 100.0), 0.0, 1_200),
        };
        let edge = |(weight, reach)| Edge { weight, reach };
        Profile { worth, half_life, start: edge(start), end: edge(end), trouble, longest }
    }

    pub fn is_call(self) -> bool {
        !matches!(self, Self::Answer | Self::Remark | Self::Report)
    }

    /// Whether it is likely to be written in Markdown.
    pub fn is_prose(self) -> bool {
        matches!(self, Self::Answer | Self::Remark | Self::Report | Self::Document)
    }
}

/// What is left of a weight of 1 at `distance`, if half is left at `half`.
pub fn fading(distance: usize, half: f32) -> f32 {
    half / (half + distance as f32)
}
