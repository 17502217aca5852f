//! Effects as calls that return what they were asked for, or the cause of failure.

use crate::problem::{Problem, Result};
use crate::redact::redact;
use crate::task::Channel;
use crate::text::one_line;
use crate::wit::{Bulk, Effect, Message, Notice, NoticeKind, Outcome, Plain, Situation};

#[derive(Clone)]
pub struct Host(pub Channel);

impl Host {
    pub async fn perform(&self, effect: Effect) -> Result<Outcome> {
        match self.0.perform(effect).await {
            Outcome::Failed(cause) => Err(Problem::new(one_line(&redact(&cause.text), 300))),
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

    pub async fn describe(&self) -> Result<Situation> {
        match self.perform(Effect::Describe).await? {
            Outcome::Described(situation) => Ok(situation),
            _ => Err(unexpected()),
        }
    }

    pub async fn tail(&self) -> Result<Vec<Message>> {
        match self.perform(Effect::ReadTail).await? {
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
