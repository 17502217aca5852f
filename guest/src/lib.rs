//! Baton's policy. `wit/baton.wit` states how a host drives it.
//!
//! The modules stand in the order of their layers: each imports only those above it.

mod host;

mod wording;

mod transcript;

mod log;

mod ledger;

mod brief;

mod store;

mod settings;

mod setup;

mod history;

mod index;

mod recall;

mod removal;

mod migration;

mod portable;

mod session;

mod memory;

mod handoff;

mod watch;

mod command;

mod library;

pub use baton_scan::redact::{Exposure, redact};
pub use command::grammar::{Flag, FreeText, Reads, VERBS, Verb};
pub use command::help::help_overview;
pub use host::{extensions, wit};
#[doc(hidden)]
pub use setup::{KnownHost, internal, is_older, major};
pub use transcript::{AGENT_SDK_ENTRYPOINTS, session_id, session_in_name, working_folder};
pub use wording::ADAPTER_WORDING;

use baton_scan::text;
use host::extensions::{LibraryMoment, TurnExtra};
use session::{Caller, Sessions};
use std::cell::RefCell;
use std::rc::Rc;
use wit::{CommandEvent, Moment, Outcome, Stamp, Step, TurnEvent, UsageEvent};

/// One instance of the policy, for hosts that link it natively.
#[derive(Default)]
pub struct Policy {
    tasks: host::task::Tasks,
    sessions: Rc<RefCell<Sessions>>,
    library: Rc<RefCell<library::Memory>>,
}

impl Policy {
    pub fn on_usage(&mut self, event: UsageEvent) -> Step {
        self.start(event.stamp, async move |caller| watch::on_usage(&caller, event.reading).await)
    }

    pub fn on_turn(&mut self, event: TurnEvent) -> Step {
        if let Moment::Other(extension) = &event.moment
            && let Some(moment) = LibraryMoment::named(&extension.name)
        {
            let (memory, fields) = (self.library.clone(), extension.fields.clone());
            return self.tasks.start(|channel| {
                library::serve(host::HostLink(channel), event.stamp, memory, moment, fields)
            });
        }
        self.start(event.stamp, async move |caller| {
            watch::on_turn(&caller, event.moment, TurnExtra::read(&event.extra)).await
        })
    }

    pub fn on_command(&mut self, event: CommandEvent) -> Step {
        self.start(event.stamp.clone(), async move |caller| command::on_command(&caller, &event).await)
    }

    pub fn resume(&mut self, task: u32, outcome: Outcome) -> Step {
        self.tasks.resume(task, outcome)
    }

    fn start(&mut self, stamp: Stamp, work: impl AsyncFnOnce(Caller) + 'static) -> Step {
        let (session, sessions) = (self.sessions.borrow_mut().get(&stamp.session), self.sessions.clone());
        self.tasks.start(|channel| async {
            let caller = Caller::new(host::HostLink(channel), stamp, session, sessions);
            work(caller.clone()).await;
            session::reminders::save(&caller).await;
        })
    }
}

#[cfg(target_arch = "wasm32")]
mod component {
    use super::Policy;
    use super::wit::{CommandEvent, Guest, Outcome, Step, TurnEvent, UsageEvent, bindings};
    use std::cell::RefCell;

    thread_local! {
        static POLICY: RefCell<Policy> = RefCell::default();
    }

    struct Component;

    impl Guest for Component {
        fn on_usage(event: UsageEvent) -> Step {
            POLICY.with_borrow_mut(|policy| policy.on_usage(event))
        }

        fn on_turn(event: TurnEvent) -> Step {
            POLICY.with_borrow_mut(|policy| policy.on_turn(event))
        }

        fn on_command(event: CommandEvent) -> Step {
            POLICY.with_borrow_mut(|policy| policy.on_command(event))
        }

        fn resume(task: u32, outcome: Outcome) -> Step {
            POLICY.with_borrow_mut(|policy| policy.resume(task, outcome))
        }
    }

    bindings::export!(Component with_types_in bindings);
}
