//! The boundary with the host: its types, and effects as calls that return a value or the cause of failure.

pub mod compaction;
pub mod extensions;
pub mod json;
pub mod problem;
pub mod situation;
pub mod task;
pub mod wit;

use crate::text::{clean, one_line};
use extensions::OtherEffect;
use problem::{Problem, Result};
use task::Channel;
use wit::{Bulk, Effect, Message, Notice, NoticeKind, Outcome, Plain, Situation};

#[derive(Clone)]
pub struct HostLink(pub Channel);

impl HostLink {
    pub async fn perform(&self, effect: Effect) -> Result<Outcome> {
        match self.0.perform(effect).await {
            Outcome::Failed(cause) => Err(Problem::new(one_line(&clean(&cause.text), 300))),
            Outcome::Unsupported => Err(Problem::new("the host cannot do that here")),
            outcome => Ok(outcome),
        }
    }

    /// Performs an effect whose only success is `done`.
    pub async fn act(&self, effect: Effect) -> Result<()> {
        match self.perform(effect).await? {
            Outcome::Done => Ok(()),
            _ => Err(unexpected()),
        }
    }

    /// For an effect that a host need not know, and after which Baton goes on alike whatever the answer.
    pub async fn suggest(&self, effect: Effect) {
        self.0.perform(effect).await;
    }

    pub async fn describe(&self) -> Result<Situation> {
        match self.perform(Effect::Describe).await? {
            Outcome::Described(situation) => Ok(situation.with_applications_audience()),
            _ => Err(unexpected()),
        }
    }

    pub async fn tail(&self) -> Result<Vec<Message>> {
        self.messages(Effect::ReadTail).await
    }

    /// The latest whole entries of the live context, up to about `max_bytes`.
    pub async fn recent(&self, max_bytes: u32) -> Result<Vec<Message>> {
        self.messages(OtherEffect::ReadRecent { max_bytes }.into()).await
    }

    async fn messages(&self, effect: Effect) -> Result<Vec<Message>> {
        match self.perform(effect).await? {
            Outcome::Tail(tail) => Ok(tail.messages),
            _ => Err(unexpected()),
        }
    }

    pub async fn inject(&self, text: String) -> Result<()> {
        self.act(Effect::Inject(Plain { text })).await
    }

    /// A notice that cannot be shown has no other way to the user.
    pub async fn notify(&self, kind: NoticeKind, text: String) {
        self.0.perform(Effect::Notify(Notice { kind, text })).await;
    }
}

pub fn bytes(bulk: Bulk) -> Result<Vec<u8>> {
    match bulk {
        Bulk::Text(plain) => Ok(plain.text.into_bytes()),
        Bulk::Bytes(encoded) => Ok(encoded.bytes),
        Bulk::Other(_) => Err(unexpected()),
    }
}

pub fn unexpected() -> Problem {
    Problem::new("the host's answer does not fit the request")
}
