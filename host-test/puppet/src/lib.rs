//! A component that misbehaves as each command tells it to, and ignores other events.

#![cfg(target_arch = "wasm32")]

wit_bindgen::generate!({ path: "../../wit", world: "baton" });

use exports::baton::handoff::policy::*;

/// The task's number says what `resume` does next.
const OVER: u32 = 0;
const REPLYING: u32 = 1;
const FLOODING: u32 = 2;

const PAGES_IN_A_MEBIBYTE: usize = 16;

struct Puppet;

impl Guest for Puppet {
    fn on_usage(_: UsageEvent) -> Step {
        Self::resume(OVER, Outcome::Done)
    }

    fn on_turn(_: TurnEvent) -> Step {
        Self::resume(OVER, Outcome::Done)
    }

    fn on_command(event: CommandEvent) -> Step {
        let (verb, key) = event.line.split_once(' ').unwrap_or((&event.line, ""));
        let place = || Place { key: key.into() };
        let entry = |text| Entry { key: key.into(), text };
        let effect = match verb {
            "read-key" => Effect::ReadKey(place()),
            "list-keys" => Effect::ListKeys(place()),
            "remove-key" => Effect::RemoveKey(place()),
            "write-key" => Effect::WriteKey(entry("written".into())),
            "create-key" => Effect::CreateKey(entry("created".into())),
            // Past 4 MiB in UTF-8, but not in characters or UTF-16 units.
            "oversize" => Effect::WriteKey(entry("€".repeat(1_400_000))),
            "flood" => return Self::resume(FLOODING, Outcome::Done),
            "trap" => core::arch::wasm32::unreachable(),
            "loop" => loop {
                std::hint::black_box(());
            },
            "hoard" => {
                let pages = key.parse::<usize>().unwrap() * PAGES_IN_A_MEBIBYTE;
                assert_ne!(core::arch::wasm32::memory_grow::<0>(pages), usize::MAX);
                Effect::Describe
            }
            _ => Effect::Describe,
        };
        Step { task: REPLYING, effect: Some(effect) }
    }

    fn resume(task: u32, _: Outcome) -> Step {
        match task {
            REPLYING => Step {
                task: OVER,
                effect: Some(Effect::Reply(Answer { text: "Done.".into(), failed: false })),
            },
            FLOODING => Step { task, effect: Some(Effect::ReadProjectSettings) },
            _ => Step { task, effect: None },
        }
    }
}

export!(Puppet);
