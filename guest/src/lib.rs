//! Baton's policy. `wit/baton.wit` states how a host drives it.

mod task;
pub mod wit;

use wit::{CommandEvent, Effect, Outcome, Step, TurnEvent, UsageEvent};

/// The texts that an adapter needs before the guest loads or after it traps, as JSON.
pub const ADAPTER_WORDING: &str = include_str!("wording/adapters.json");

/// One instance of the policy, for hosts that link it natively.
#[derive(Default)]
pub struct Policy {
    tasks: task::Tasks,
}

impl Policy {
    pub fn on_usage(&mut self, _: UsageEvent) -> Step {
        self.describe()
    }

    pub fn on_turn(&mut self, _: TurnEvent) -> Step {
        self.describe()
    }

    pub fn on_command(&mut self, _: CommandEvent) -> Step {
        self.describe()
    }

    pub fn resume(&mut self, task: u32, outcome: Outcome) -> Step {
        self.tasks.resume(task, outcome)
    }

    fn describe(&mut self) -> Step {
        self.tasks.start(|channel| async move {
            channel.perform(Effect::Describe).await;
        })
    }
}
