//! `log.jsonl`, the one file of a log that is written again: its card, its place in the transcript, and its open piece.
//!
//! They share a file so that no kill and no second writer can leave them apart. The card is its first line, and the
//! place its second.

use crate::host::json;
use crate::host::problem::Result;
use crate::ledger::branches::RewoundTurns;
use crate::ledger::intake::Intake;
use crate::ledger::load::Load;
use crate::ledger::turns::Turns;
use crate::log::{Offset, Steps, Writer};
use crate::store::parking::Selection;
use crate::store::session::{Access, Link, SessionFolder, SessionName, TurnStart};
use crate::transcript::cursor::Cursor;
use serde::{Deserialize, Serialize};

const FILE: &str = "log.jsonl";

/// What a list says of a session, and how far its log reaches.
#[derive(Default, Clone, PartialEq, Serialize, Deserialize)]
pub struct Card {
    /// The host's id for the session.
    pub session: String,
    pub host: String,
    /// The path of its working folder.
    pub folder: String,
    /// The `folder_name` of that folder, or of the one that `BATON_PROJECT` named.
    pub folder_name: String,
    pub branch: Option<String>,
    pub first_prompt: Option<String>,
    /// The session in which the work that it took began.
    pub chain: Option<SessionName>,
    pub started_ms: u64,
    pub active_ms: u64,
    pub is_interactive: bool,
    /// It is a gateway's, so only the machine's owner sees it in a list, and only with `--all`.
    pub is_gateway: bool,
    /// It was in the middle of a turn.
    pub is_working: bool,
    /// The host's id for the process that ran it.
    pub process: Option<String>,

    /// Somebody has said something in this log.
    pub has_text: bool,
    /// Rows of its transcript were withheld from this log.
    pub has_gaps: bool,
    #[serde(default, skip_serializing_if = "RewoundTurns::is_empty")]
    pub rewound: RewoundTurns,
    /// It has marks of forgotten sentences.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_forgotten: bool,
    /// Prompts from this time on were typed in this session, while earlier ones may be a fork's copies.
    #[serde(default)]
    pub own_since_ms: u64,
    /// How many lines of its transcript could not be read.
    pub skipped_lines: usize,
    /// The fingerprint of its first prompt, or 0.
    pub opening: u64,
    /// Tells this log from an earlier one of the same session, which has expired.
    pub born: u32,
    pub saved_ms: u64,
    pub end: Offset,
    /// The size of the closed pieces.
    pub closed_bytes: u64,
    /// The size of the session's private log.
    pub private_bytes: u64,
    /// How far the file `ledger` reaches.
    pub cached: Option<Offset>,
    /// A private log is the shared one up to here.
    pub forked_at: Option<Offset>,
    /// In an application's log, the digest of the messages that it holds, by which an edit is noticed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub history_digest: Option<u64>,
}

impl Card {
    /// The size of the session's logs.
    pub fn bytes(&self) -> u64 {
        self.closed_bytes + u64::from(self.end.byte) + self.private_bytes
    }
}

/// All that the next reading of the transcript needs, and that a replay of the log does not give.
#[derive(Default, Serialize, Deserialize)]
pub struct Place {
    pub cursor: Cursor,
    pub intake: Intake,
    pub rows: Turns,
    pub load: Load,
    /// In a log from store format 1, where the rows begin that were read and are not in `rows`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unlisted_from: Option<Cursor>,
    pub aside_bytes: usize,
    pub turns: Vec<TurnStart>,
    #[serde(default)]
    pub steps: Steps,
    /// The highest step up to the end of each piece, by which recall finds one.
    #[serde(default)]
    pub last_steps: Vec<u32>,
    /// The times of the transcript's compactions. A fork may start at any of them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub compactions: Vec<u64>,
}

impl Place {
    /// A writer that goes on with the open piece.
    pub fn writer(&self, number: u32, piece: String) -> Writer {
        Writer::resume(number, piece, self.aside_bytes, self.last_steps.clone())
    }
}

pub struct Head {
    pub card: Card,
    /// As JSON, since few readers need it. It is empty if the log has not begun.
    place: String,
    pub open_piece: String,
}

/// What a look at a log's head finds.
pub enum Found {
    Nothing,
    Damaged,
    Sound(Box<Head>),
}

impl Head {
    pub fn new(card: Card, place: Option<&Place>, open_piece: String) -> Self {
        Self { card, place: place.map(json::write).unwrap_or_default(), open_piece }
    }

    pub async fn find(folder: &SessionFolder, access: Access) -> Result<Found> {
        let Some(text) = folder.store().read_text(&folder.in_log(access, FILE)).await? else {
            return Ok(Found::Nothing);
        };
        Ok(Self::parse(text).map_or(Found::Damaged, |head| Found::Sound(head.into())))
    }

    /// A damaged one reads as none.
    pub async fn read(folder: &SessionFolder, access: Access) -> Result<Option<Self>> {
        Ok(folder.store().read_text(&folder.in_log(access, FILE)).await?.and_then(Self::parse))
    }

    fn parse(mut text: String) -> Option<Self> {
        let card_end = memchr::memchr(b'\n', text.as_bytes())?;
        let place_end = card_end + 1 + memchr::memchr(b'\n', &text.as_bytes()[card_end + 1..])?;
        let card: Card = serde_json::from_str(&text[..card_end]).ok()?;
        let place = text[card_end + 1..place_end].to_owned();
        text.drain(..=place_end);
        (text.len() == card.end.byte as usize).then_some(Self { card, place, open_piece: text })
    }

    /// None if the log has not begun.
    pub fn place(&self) -> Option<Place> {
        serde_json::from_str(&self.place).ok()
    }

    /// A link to the end of this log.
    pub fn link(&self, session: &SessionName, access: Access) -> Link {
        /// Spares the parsing of the rest of the place.
        #[derive(Default, Deserialize)]
        struct OnlyTurns {
            turns: Vec<TurnStart>,
        }
        let OnlyTurns { turns } = serde_json::from_str(&self.place).unwrap_or_default();
        let Card { end, rewound, .. } = &self.card;
        Link {
            session: session.clone(),
            access,
            end: *end,
            turns,
            rewound: rewound.clone(),
            is_searchable: true,
        }
    }

    /// A link to this shared log, as far as the turn that a link to the `private` one reaches.
    pub fn link_as_far_as(&self, private: &Link) -> Link {
        let mut link = self.link(&private.session, Access::Shared);
        if let Some(later) = link.turns.iter().position(|start| start.turn > private.last_turn()) {
            link.end = link.turns[later].offset;
            link.turns.truncate(later);
        }
        link
    }

    pub async fn write(&self, folder: &SessionFolder, access: Access) -> Result<()> {
        folder.store().write(&folder.in_log(access, FILE), self.text()).await
    }

    /// Leaves one that is there already.
    pub async fn create(&self, folder: &SessionFolder, access: Access) -> Result<()> {
        folder.store().create(&folder.in_log(access, FILE), self.text()).await.map(drop)
    }

    fn text(&self) -> String {
        [&json::write(&self.card), "\n", &self.place, "\n", &self.open_piece].concat()
    }
}

pub fn closed_piece_key(folder: &SessionFolder, access: Access, number: u32) -> String {
    folder.in_log(access, &format!("log-{number}.jsonl"))
}

/// Removes all of a session's text but its pins. The head goes first, so that nothing points at half a log.
pub async fn remove_logs(folder: &SessionFolder) -> Result<()> {
    let store = folder.store();
    store.remove(&folder.in_log(Access::Shared, FILE)).await?;
    folder.repository.unpark_all(Selection::WrittenBy(&folder.name)).await?;
    for name in store.list(&folder.root()).await? {
        if !["pins", "proposed", "session.json"].contains(&name.as_str()) {
            store.remove(&folder.key(&name)).await?;
        }
    }
    Ok(())
}
