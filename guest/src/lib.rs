//! Baton's policy. `wit/baton.wit` states how a host drives it.
//!
//! Data flows from `transcript` through `ledger` to `brief`. `watch` decides when to hand off,
//! `handoff` does it, `store` keeps it, and `command` answers the user.

mod brief;
mod command;
mod export;
mod gauge;
mod handoff;
mod history;
mod host;
mod json;
mod ledger;
mod problem;
mod recall;
mod record;
mod scene;
mod session;
mod settings;
mod store;
mod task;
mod transcript;
mod watch;
pub mod wit;
mod wording;

pub use command::{VERBS, Verb};
pub use redact::redact;
pub use transcript::working_folder;
pub use wording::ADAPTER_WORDING;

use baton_scan::{order, redact, text};
use scene::Visit;
use session::Sessions;
use std::cell::RefCell;
use std::rc::Rc;
use wit::{CommandEvent, Outcome, Stamp, Step, TurnEvent, UsageEvent};

/// One instance of the policy, for hosts that link it natively.
#[derive(Default)]
pub struct Policy {
    tasks: task::Tasks,
    sessions: Rc<RefCell<Sessions>>,
}

impl Policy {
    pub fn on_usage(&mut self, event: UsageEvent) -> Step {
        self.start(event.stamp, async move |visit| _ = watch::on_usage(&visit, event.reading).await)
    }

    pub fn on_turn(&mut self, event: TurnEvent) -> Step {
        self.start(event.stamp, async move |visit| _ = watch::on_turn(&visit, event.moment).await)
    }

    pub fn on_command(&mut self, event: CommandEvent) -> Step {
        self.start(event.stamp, async move |visit| {
            command::on_command(&visit, &event.line, event.style).await
        })
    }

    pub fn resume(&mut self, task: u32, outcome: Outcome) -> Step {
        self.tasks.resume(task, outcome)
    }

    fn start(&mut self, stamp: Stamp, work: impl AsyncFnOnce(Visit) + 'static) -> Step {
        let (session, sessions) = (self.sessions.borrow_mut().get(&stamp.session), self.sessions.clone());
        self.tasks.start(|channel| work(Visit { host: host::Host(channel), stamp, session, sessions }))
    }
}
