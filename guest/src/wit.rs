//! The types of `wit/baton.wit`, and the component's exports.

#[allow(missing_docs, clippy::all)]
mod bindings {
    wit_bindgen::generate!({
        path: "../wit",
        world: "baton",
        additional_derives: [PartialEq, serde::Serialize, serde::Deserialize],
    });
}

pub use bindings::exports::baton::handoff::policy::*;

#[cfg(target_arch = "wasm32")]
mod component {
    use super::{CommandEvent, Guest, Outcome, Step, TurnEvent, UsageEvent, bindings};
    use crate::Policy;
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
