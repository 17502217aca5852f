//! Runs the guest's verbs in this process, and reads their JSON.

use crate::arguments::quoted_path;
use crate::situation;
use anyhow::{Context, Result, anyhow, bail, ensure};
use baton_cli::{Event, drive, stamp};
use baton_guest::Policy;
use baton_guest::internal::Portion;
use baton_guest::wit::{Audience, CommandEvent, Effect, Outcome, Plain, ReplyStyle};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use std::path::Path;

/// Enough to fill a tall screen, and few enough to be read before the first frame.
const LATEST_SESSIONS: usize = 80;
/// A reply must fit one effect.
const SESSIONS_AT_ONCE: usize = 1_000;
/// The dozen that fit an answer to an agent may all be from one session.
const PASSAGES: usize = 100;

#[derive(Clone, Deserialize)]
pub struct Session {
    #[serde(rename = "session")]
    pub id: String,
    pub short_id: String,
    pub host: String,
    pub branch: Option<String>,
    pub first_prompt: Option<String>,
    /// For a session that took work and has no prompt of its own.
    pub inherited_title: Option<String>,
    pub folder: String,
    pub is_from_file: bool,
    pub active_ms: u64,
    pub bytes: u64,
    pub ending: Option<String>,
}

#[derive(Deserialize)]
pub struct Sessions {
    /// The latest stands first.
    pub sessions: Vec<Session>,
    /// How many the repository has.
    #[serde(default)]
    pub total: usize,
}

#[derive(Clone, Deserialize)]
pub struct Passage {
    pub session: String,
    pub turn: u32,
    pub text: String,
}

#[derive(Deserialize)]
pub struct Findings {
    /// The best stands first.
    pub passages: Vec<Passage>,
    pub matches: usize,
    pub is_complete: bool,
}

#[derive(Deserialize)]
pub struct Message {
    pub turn: u32,
    pub at_ms: Option<u64>,
    pub speaker: String,
    pub text: String,
}

#[derive(Deserialize)]
pub struct Handoff {
    pub at_ms: u64,
    pub reason: String,
    pub messages_before: usize,
}

#[derive(Default, Deserialize)]
pub struct Conversation {
    pub messages: Vec<Message>,
    pub handoffs: Vec<Handoff>,
    pub left_out: Vec<String>,
    pub is_whole: bool,
}

#[derive(Debug, PartialEq)]
pub enum Query {
    Latest,
    All,
    Search { query: String },
    Conversation { session: String },
    Brief { session: String },
    Export { session: String, file: String },
    Erase { session: String },
}

pub enum Answer {
    Latest(Result<Sessions>),
    All(Result<Sessions>),
    Search {
        query: String,
        findings: Result<Findings>,
    },
    Conversation {
        session: String,
        conversation: Result<Conversation>,
    },
    Brief {
        session: String,
        brief: Result<String>,
    },
    /// With what the verb has to say.
    Exported(Result<String>),
    Erased {
        session: String,
        report: Result<String>,
    },
}

impl Query {
    pub fn answer(self) -> Answer {
        match self {
            Self::Latest => Answer::Latest(latest_sessions()),
            Self::All => Answer::All(all_sessions()),
            Self::Search { query } => {
                let search = Call {
                    is_read_only: true,
                    portion: Portion { start: 0, length: Some(PASSAGES) },
                    ..Call::of(format!("recall -- {query}"))
                };
                Answer::Search { findings: search.json(), query }
            }
            Self::Conversation { session } => {
                Answer::Conversation { conversation: conversation(&session), session }
            }
            Self::Brief { session } => Answer::Brief { brief: brief(&session), session },
            Self::Export { session, file } => Answer::Exported(export(session, &file)),
            Self::Erase { session } => {
                Answer::Erased { report: Call::of(format!("prune -- {session}")).text(), session }
            }
        }
    }
}

pub fn take_line(session: &str, flags: &str) -> Result<String> {
    ensure!(
        !session.contains(char::is_whitespace),
        "`take --from` cannot name this session, since its id has a space"
    );
    Ok(format!("take --from {session} {flags}"))
}

fn export(session: String, file: &str) -> Result<String> {
    let file = quoted_path(file).map_err(anyhow::Error::msg)?;
    Call { session, ..Call::of(format!("export --to {file}")) }.text()
}

pub fn latest_sessions() -> Result<Sessions> {
    sessions(0, LATEST_SESSIONS)
}

fn sessions(start: usize, length: usize) -> Result<Sessions> {
    Call { portion: Portion { start, length: Some(length) }, ..Call::of("sessions".into()) }.json()
}

/// A session that is used meanwhile moves the others down, so some may be given twice.
fn all_sessions() -> Result<Sessions> {
    let mut all = sessions(0, SESSIONS_AT_ONCE)?;
    for start in (SESSIONS_AT_ONCE..all.total).step_by(SESSIONS_AT_ONCE) {
        all.sessions.extend(sessions(start, SESSIONS_AT_ONCE)?.sessions);
    }
    Ok(all)
}

/// `show` cuts the last message of a reply that is not whole, so the next reply starts with that one.
fn conversation(session: &str) -> Result<Conversation> {
    let mut messages = Vec::new();
    loop {
        let show = Call {
            portion: Portion { start: messages.len(), length: None },
            ..Call::of(format!("show -- {session}"))
        };
        let mut part: Conversation = show.json()?;
        match part.messages.as_mut_slice() {
            _ if part.is_whole => {
                messages.append(&mut part.messages);
                return Ok(Conversation { messages, ..part });
            }
            [] => bail!("`show` gave no more of this session"),
            [only] => {
                only.text +=
                    &format!("\n… `baton recall --from {session} --turn {}` has the rest.", only.turn)
            }
            _ => _ = part.messages.pop(),
        }
        messages.append(&mut part.messages);
    }
}

fn brief(session: &str) -> Result<String> {
    #[derive(Deserialize)]
    struct Taken {
        brief: Option<String>,
    }
    let reply = Call::of(take_line(session, "--peek")?).run(ReplyStyle::Json)?;
    // With nothing to give, `take` succeeds and says why in a notice.
    serde_json::from_str::<Taken>(&reply.text)?.brief.with_context(|| reply.notices.join("\n"))
}

/// One verb, as a shell gives it.
struct Call {
    line: String,
    session: String,
    portion: Portion,
    /// A search also updates the index if it can. Here it must not, since the user may quit in the middle of one.
    is_read_only: bool,
}

struct Reply {
    text: String,
    notices: Vec<String>,
}

impl Call {
    fn of(line: String) -> Self {
        Self { line, session: String::new(), portion: Portion::default(), is_read_only: false }
    }

    fn json<T: DeserializeOwned>(self) -> Result<T> {
        Ok(serde_json::from_str(&self.run(ReplyStyle::Json)?.text)?)
    }

    /// For a verb that changes something, since only its text tells the user all that they should know.
    fn text(self) -> Result<String> {
        let Reply { text, notices } = self.run(ReplyStyle::Text)?;
        Ok([vec![text], notices].concat().join("\n"))
    }

    fn run(self, style: ReplyStyle) -> Result<Reply> {
        let disk = situation::disk(Path::new("."))?;
        let mut situation = situation::of(&disk, "shell", Audience::Shell);
        situation.host.extra = self.portion.pairs();
        let event = CommandEvent { stamp: stamp(&self.session)?, line: self.line, style, extra: Vec::new() };
        let (mut answer, mut notices) = (None, Vec::new());
        drive(&mut Policy::default(), Event::Command(event), |effect| match effect {
            Effect::Reply(given) => {
                answer = Some(given);
                Outcome::Done
            }
            Effect::Notify(notice) => {
                notices.push(notice.text);
                Outcome::Done
            }
            Effect::WriteKey(_) | Effect::CreateKey(_) | Effect::RemoveKey(_) if self.is_read_only => {
                Outcome::Failed(Plain { text: "a search in `browse` only reads".into() })
            }
            other => situation::perform(&situation, &disk, &other),
        })?;
        match answer.context("the verb gave no reply")? {
            answer if answer.failed => Err(anyhow!(cause(answer.text))),
            answer => Ok(Reply { text: answer.text, notices }),
        }
    }
}

/// Of a failure, in either style.
fn cause(reply: String) -> String {
    #[derive(Deserialize)]
    struct Failure {
        error: String,
    }
    serde_json::from_str(&reply).map_or(reply, |Failure { error }| error)
}
