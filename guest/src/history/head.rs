//! `log.jsonl`, the one file of a log that is written again: its card, its place in the transcript, and its open piece.
//!
//! They share a file so that no kill and no second writer can leave them apart. The card is its first line, and the
//! place its second.

use super::Card;
use crate::host::json;
use crate::host::problem::Result;
use crate::ledger::intake::Intake;
use crate::ledger::load::Load;
use crate::ledger::turns::Turns;
use crate::log::{Steps, Writer};
use crate::store::parking::ParkedFilter;
use crate::store::session::{Access, Link, SessionFolder, SessionName, TurnStart};
use crate::transcript::cursor::Cursor;
use serde::{Deserialize, Serialize};

const FILE: &str = "log.jsonl";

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
    folder.repository.unpark_all(ParkedFilter::WrittenBy(&folder.name)).await?;
    for name in store.list(&folder.root()).await? {
        if !["pins", "proposed", "session.json"].contains(&name.as_str()) {
            store.remove(&folder.key(&name)).await?;
        }
    }
    Ok(())
}
