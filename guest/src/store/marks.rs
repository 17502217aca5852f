//! Facts about a session that hold no text. Each is an empty file, so one listing reads them all and no two writers clash.
//!
//! They lie outside the repositories, since a session can be resumed anywhere, and since most must outlive its erasure.

use super::repository::{Repository, RepositoryName};
use super::session::{SessionFolder, SessionName};
use crate::host::problem::Result;
use crate::ledger::withdrawn::Forgotten;
use crate::transcript::event::Tip;

/// A stretch of a transcript that was said while recording was off.
#[derive(Clone, Copy, PartialEq)]
pub struct Gap {
    /// The fingerprint of the transcript's name.
    pub transcript: u64,
    pub from_position: u64,
    pub to_position: u64,
    /// The times find the same rows in a transcript of another name.
    pub from_ms: u64,
    pub to_ms: u64,
}

impl Gap {
    /// The `to_ms` of a gap whose turn has not ended, so that all which follows is in it.
    pub const OPEN: u64 = u64::MAX;

    pub fn is_open(&self) -> bool {
        self.to_ms == Self::OPEN
    }
}

/// A repository held the session's rows between these times, until they expired.
#[derive(Clone, Copy, PartialEq)]
pub struct Tenure {
    /// The `fingerprint` of the repository's name, since this outlives a `prune` of the repository.
    pub repository: u64,
    pub from_ms: u64,
    pub to_ms: u64,
}

/// The user went to another point of the conversation, and the host wrote nothing of it.
#[derive(Clone, Copy, PartialEq)]
pub struct Rewind {
    /// The time of the transcript's latest row then.
    pub after_ms: u64,
    pub tip: Tip,
}

impl Rewind {
    /// The one that came after the row of this time.
    pub fn after(rewinds: &[Self], row_ms: u64) -> Option<Self> {
        rewinds.iter().copied().find(|rewind| rewind.after_ms == row_ms)
    }
}

#[derive(Clone, PartialEq)]
pub enum Mark {
    /// The user has erased it. With the fingerprint of its first prompt, or 0.
    Pruned(u64),
    Gap(Gap),
    Expired(Tenure),
    Forgotten(Forgotten),
    Rewound(Rewind),
    /// It has had pins of its own.
    Pinned,
    /// It is the same conversation as this one, under a new id.
    SameAs(SessionName),
    /// This repository holds it, and it was last used there on this day.
    Used(RepositoryName, u64),
    ContinuedBy(SessionName),
    /// The one file that is not empty: what the session has been told, and what it has been asked for.
    Reminders,
}

impl Mark {
    fn name(&self) -> String {
        match self {
            Self::Pruned(opening) => format!("pruned.{opening:x}"),
            Self::Gap(Gap { transcript, from_position, to_position, from_ms, to_ms }) => {
                format!("off.{transcript:x}.{from_position:x}.{to_position:x}.{from_ms:x}.{to_ms:x}")
            }
            Self::Expired(Tenure { repository, from_ms, to_ms }) => {
                format!("expired.{repository:x}.{from_ms:x}.{to_ms:x}")
            }
            Self::Forgotten(Forgotten { sentence, until }) => format!("forgotten.{sentence:x}.{until:x}"),
            Self::Rewound(Rewind { after_ms, tip: Some(row) }) => format!("rewound.{after_ms:x}.{row:x}"),
            Self::Rewound(Rewind { after_ms, tip: None }) => format!("rewound.{after_ms:x}.start"),
            Self::Pinned => "pinned".into(),
            Self::SameAs(session) => format!("same-as.{session}"),
            Self::Used(repository, day) => format!("used.{repository}.{day:x}"),
            Self::ContinuedBy(session) => format!("continued-by.{session}"),
            Self::Reminders => "reminders".into(),
        }
    }

    fn parse(name: &str) -> Option<Self> {
        let number = |digits: &str| u64::from_str_radix(digits, 16).ok();
        Some(match name.split('.').collect::<Vec<_>>()[..] {
            ["pruned", opening] => Self::Pruned(number(opening)?),
            ["off", transcript, from_position, to_position, from_ms, to_ms] => Self::Gap(Gap {
                transcript: number(transcript)?,
                from_position: number(from_position)?,
                to_position: number(to_position)?,
                from_ms: number(from_ms)?,
                to_ms: number(to_ms)?,
            }),
            ["expired", repository, from_ms, to_ms] => Self::Expired(Tenure {
                repository: number(repository)?,
                from_ms: number(from_ms)?,
                to_ms: number(to_ms)?,
            }),
            ["forgotten", sentence, until] => {
                Self::Forgotten(Forgotten { sentence: number(sentence)?, until: number(until)? })
            }
            ["rewound", after_ms, row] => {
                Self::Rewound(Rewind { after_ms: number(after_ms)?, tip: number(row) })
            }
            ["pinned"] => Self::Pinned,
            ["same-as", session] => Self::SameAs(SessionName::parse(session)?),
            ["used", repository, day] => Self::Used(RepositoryName::parse(repository)?, number(day)?),
            ["continued-by", session] => Self::ContinuedBy(SessionName::parse(session)?),
            ["reminders"] => Self::Reminders,
            _ => return None,
        })
    }

    /// Whether it stays when its session has expired.
    pub fn is_lasting(&self) -> bool {
        !matches!(self, Self::Used(..) | Self::ContinuedBy(_) | Self::Pinned | Self::Reminders)
    }
}

impl Repository {
    /// The folder of the session that has this id, which may be named after an id that it had before.
    pub async fn session_with_id(&self, id: &str) -> Result<SessionFolder> {
        let folder = self.session(&SessionName::of(id));
        Ok(folder.same_as().await?.map_or(folder, |earlier| self.session(&earlier)))
    }
}

impl SessionFolder {
    pub fn marks_folder(&self) -> String {
        format!("marks/{}", self.name)
    }

    pub fn mark_key(&self, mark: &Mark) -> String {
        format!("{}/{}", self.marks_folder(), mark.name())
    }

    /// They are listed once in a task.
    pub async fn marks(&self) -> Result<Vec<Mark>> {
        let known = self.marks.borrow().clone();
        match known {
            Some(marks) => Ok(marks),
            None => self.marks_now().await,
        }
    }

    /// Lists them again, to see what another process has done meanwhile.
    pub async fn marks_now(&self) -> Result<Vec<Mark>> {
        let names = self.store().list(&self.marks_folder()).await?;
        let marks: Vec<Mark> = names.iter().filter_map(|name| Mark::parse(name)).collect();
        self.marks.replace(Some(marks.clone()));
        Ok(marks)
    }

    pub async fn add_mark(&self, mark: Mark) -> Result<()> {
        if !self.marks().await?.contains(&mark) {
            self.store().create_empty(&self.mark_key(&mark)).await?;
            self.marks.borrow_mut().get_or_insert_default().push(mark);
        }
        Ok(())
    }

    pub async fn remove_mark(&self, mark: &Mark) -> Result<()> {
        self.store().remove(&self.mark_key(mark)).await?;
        if let Some(marks) = self.marks.borrow_mut().as_mut() {
            marks.retain(|other| other != mark);
        }
        Ok(())
    }

    async fn marked<T>(&self, value: impl Fn(Mark) -> Option<T>) -> Result<Vec<T>> {
        Ok(self.marks().await?.into_iter().filter_map(value).collect())
    }

    /// The first prompts of the conversations that were pruned under this name.
    pub async fn pruned_openings(&self) -> Result<Vec<u64>> {
        self.marked(|mark| if let Mark::Pruned(opening) = mark { Some(opening) } else { None }).await
    }

    pub async fn gaps(&self) -> Result<Vec<Gap>> {
        self.marked(|mark| if let Mark::Gap(gap) = mark { Some(gap) } else { None }).await
    }

    pub async fn tenures(&self) -> Result<Vec<Tenure>> {
        self.marked(|mark| if let Mark::Expired(tenure) = mark { Some(tenure) } else { None }).await
    }

    /// The new mark comes first, so that a kill leaves at least one of the two.
    pub async fn replace_mark(&self, earlier: Option<Mark>, mark: Mark) -> Result<()> {
        let earlier = earlier.filter(|earlier| *earlier != mark);
        self.add_mark(mark).await?;
        match earlier {
            Some(earlier) => self.remove_mark(&earlier).await,
            None => Ok(()),
        }
    }

    pub async fn forgotten(&self) -> Result<Vec<Forgotten>> {
        self.marked(|mark| if let Mark::Forgotten(sentence) = mark { Some(sentence) } else { None }).await
    }

    pub async fn rewinds(&self) -> Result<Vec<Rewind>> {
        self.marked(|mark| if let Mark::Rewound(rewind) = mark { Some(rewind) } else { None }).await
    }

    /// Whether a fork of it would have anything to inherit, short of a `prune`.
    pub async fn matters_to_forks(&self) -> Result<bool> {
        Ok(self
            .marks()
            .await?
            .iter()
            .any(|mark| matches!(mark, Mark::Gap(_) | Mark::Forgotten(_) | Mark::Pinned)))
    }

    pub async fn same_as(&self) -> Result<Option<SessionName>> {
        Ok(self.marked(|mark| if let Mark::SameAs(name) = mark { Some(name) } else { None }).await?.pop())
    }

    pub async fn continued_by(&self) -> Result<Vec<SessionName>> {
        self.marked(|mark| if let Mark::ContinuedBy(name) = mark { Some(name) } else { None }).await
    }

    /// What the sessions that continue this one have forgotten. That may have been said here.
    pub async fn forgotten_by_takers(&self) -> Result<Vec<Forgotten>> {
        let mut sentences = Vec::new();
        for taker in self.continued_by().await? {
            sentences.extend(self.repository.session(&taker).forgotten().await?);
        }
        Ok(sentences)
    }

    /// Each repository that holds this session, with a day on which it was used there.
    pub async fn uses(&self) -> Result<Vec<(RepositoryName, u64)>> {
        self.marked(|mark| if let Mark::Used(name, day) = mark { Some((name, day)) } else { None }).await
    }
}
