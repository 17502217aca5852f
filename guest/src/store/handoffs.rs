//! A handoff: how far the logs reached when it was made, and its brief.

use super::is_hexadecimal;
use super::pins::Pin;
use super::repository::Repository;
use super::session::{Link, NAME_DIGITS, SessionFolder, SessionName};
use crate::host::json;
use crate::host::problem::Result;
use crate::log::Offset;
use serde::{Deserialize, Serialize};
use std::fmt;

const OFFSET_DIGITS: usize = 12;

/// `SESSION-NUMBER-SALT`, where the number counts the handoffs of the work so far.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct HandoffId(String);

impl TryFrom<String> for HandoffId {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let [session, number, salt] = text.split('-').collect::<Vec<_>>()[..] else {
            return Err("not the id of a handoff");
        };
        let is_id = SessionName::parse(session).is_some()
            && (number.len() <= 9 && is_hexadecimal(number))
            && (salt.len() <= 16 && is_hexadecimal(salt));
        is_id.then_some(Self(text)).ok_or("not the id of a handoff")
    }
}

impl fmt::Display for HandoffId {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl HandoffId {
    pub fn new(session: &SessionName, number: u32, salt: &str) -> Self {
        Self(format!("{session}-{number}-{salt}"))
    }

    /// Names a place in a session's log at which no handoff was made, so that nothing need be stored for it.
    pub fn at(session: &SessionName, number: u32, offset: Offset) -> Self {
        Self::new(session, number, &format!("{:06x}{:06x}", offset.piece, offset.byte))
    }

    pub fn parse(text: &str) -> Option<Self> {
        text.to_owned().try_into().ok()
    }

    /// The session that made it or, in an id from store format 1, one that its maker continues.
    pub fn session(&self) -> SessionName {
        SessionName::parse(&self.0[..NAME_DIGITS]).expect("an id starts with a session's name")
    }

    pub fn number(&self) -> u32 {
        self.0.split('-').nth(1).and_then(|number| number.parse().ok()).unwrap_or(0)
    }

    /// The offset that `at` put into it.
    pub fn offset(&self) -> Option<Offset> {
        let digits = self.0.rsplit('-').next().filter(|digits| digits.len() == OFFSET_DIGITS)?;
        let (piece, byte) = digits.split_at(OFFSET_DIGITS / 2);
        Some(Offset {
            piece: u32::from_str_radix(piece, 16).ok()?,
            byte: u32::from_str_radix(byte, 16).ok()?,
        })
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Handoff {
    pub id: HandoffId,
    /// The handoff that its session had made or taken last.
    pub previous: Option<HandoffId>,
    pub at_ms: u64,
    /// The writer's session id.
    pub session: String,
    pub host: String,
    /// The `folder_name` of its working folder.
    pub folder: String,
    /// The session in which this work began.
    #[serde(rename = "chain")]
    pub first_session: SessionName,
    pub own: Link,
    /// The sessions that the writer continued then.
    pub links: Vec<Link>,
    /// How many lines of the writer's transcript could not be read.
    pub skipped_lines: usize,
    /// None where a session is taken as it stands, with no brief of its own.
    pub details: Option<Details>,
}

/// What went into a brief beside the ledger.
#[derive(Default, Clone, Serialize, Deserialize)]
pub struct Details {
    /// Why it was made, worded to follow "because".
    pub reason: String,
    /// What followed `now`, or the host's own command to compact.
    pub goal: Option<String>,
    /// It followed `now`, so the successor starts on it. Otherwise it only ranks what the brief keeps.
    pub pursues_goal: bool,
    /// The host compacted an idle session, so open work waits for the user.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub was_idle: bool,
    pub note: Option<String>,
    /// How many messages of the user's and of the agent's the successor should report.
    pub receipt: Option<(u32, u32)>,
}

impl Handoff {
    /// Every log that it is made of, the writer's own last.
    pub fn all_links(&self) -> Vec<Link> {
        self.links.iter().chain([&self.own]).cloned().collect()
    }

    /// A pin that was made while recording was off goes only with a handoff that its own session has made.
    pub fn carries(&self, pin: &Pin) -> bool {
        self.details.is_some() || pin.is_recorded()
    }
}

impl SessionFolder {
    /// `name` is `brief.md`, `title` or a file of the receipt.
    pub fn quoted_key(&self, id: &HandoffId, name: &str) -> String {
        format!("{}/{id}/{name}", self.quoted())
    }

    pub async fn handoff(&self, id: &HandoffId) -> Result<Option<Handoff>> {
        let handoff: Option<Handoff> = self.store().read_json(&self.key(&format!("handoffs/{id}"))).await?;
        Ok(handoff.filter(|handoff| handoff.id == *id && handoff.own.session == self.name))
    }

    /// The earliest stands first.
    pub async fn handoffs(&self) -> Result<Vec<Handoff>> {
        let mut handoffs = Vec::new();
        for name in self.store().list(&self.key("handoffs")).await? {
            if let Some(id) = HandoffId::parse(&name) {
                handoffs.extend(self.handoff(&id).await?);
            }
        }
        handoffs.sort_by_key(|handoff| (handoff.id.number(), handoff.at_ms));
        Ok(handoffs)
    }

    /// With this write, the handoff exists.
    pub async fn save_handoff(&self, handoff: &Handoff) -> Result<()> {
        self.store().write_new(&self.key(&format!("handoffs/{}", handoff.id)), json::write(handoff)).await
    }
}

impl Repository {
    pub async fn handoff(&self, id: &HandoffId) -> Result<Option<Handoff>> {
        let named = self.session(&id.session());
        if id.offset().is_some() {
            return Ok(None);
        }
        if let Some(handoff) = named.handoff(id).await? {
            return Ok(Some(handoff));
        }
        for later in named.continued_by().await? {
            if let Some(handoff) = self.session(&later).handoff(id).await? {
                return Ok(Some(handoff));
            }
        }
        Ok(None)
    }

    /// `last` and the handoffs before it that have a brief, the latest first, and no more than `limit`.
    pub async fn handoffs_up_to(&self, last: Option<HandoffId>, limit: usize) -> Result<Vec<Handoff>> {
        let (mut next, mut handoffs) = (last, Vec::new());
        while handoffs.len() < limit
            && let Some(id) = next.take()
        {
            let Some(handoff) = self.handoff(&id).await? else { break };
            next = handoff.previous.clone().filter(|previous| previous.number() < id.number());
            if handoff.details.is_some() {
                handoffs.push(handoff);
            }
        }
        Ok(handoffs)
    }
}
