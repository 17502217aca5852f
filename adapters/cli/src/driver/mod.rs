//! The effect loop, with the limits that `wit/baton.wit` sets for a driver.

pub mod atomic;
pub mod disk;
pub mod repository;
pub mod rollout;
pub mod rules;
mod session_queries;
pub mod store;
pub mod stored_session;
pub mod transcript;
pub mod user_files;

use anyhow::{Result, bail, ensure};
use baton_guest::Policy;
use baton_guest::wit::{CommandEvent, Effect, Outcome, Pair, Profile, Stamp, Step, TurnEvent, UsageEvent};
use std::time::{SystemTime, UNIX_EPOCH};

/// The most text that one effect may carry.
pub const MAX_EFFECT_BYTES: usize = 4 << 20;
/// The most effects that one task may ask for.
pub const MAX_EFFECTS: usize = 100_000;

/// The policy's entry points. An error is a trap, after which the instance must be dropped.
pub trait Guest {
    fn on_usage(&mut self, event: UsageEvent) -> Result<Step>;
    fn on_turn(&mut self, event: TurnEvent) -> Result<Step>;
    fn on_command(&mut self, event: CommandEvent) -> Result<Step>;
    fn resume(&mut self, task: u32, outcome: Outcome) -> Result<Step>;
}

impl Guest for Policy {
    fn on_usage(&mut self, event: UsageEvent) -> Result<Step> {
        Ok(Policy::on_usage(self, event))
    }

    fn on_turn(&mut self, event: TurnEvent) -> Result<Step> {
        Ok(Policy::on_turn(self, event))
    }

    fn on_command(&mut self, event: CommandEvent) -> Result<Step> {
        Ok(Policy::on_command(self, event))
    }

    fn resume(&mut self, task: u32, outcome: Outcome) -> Result<Step> {
        Ok(Policy::resume(self, task, outcome))
    }
}

/// What starts a task.
#[derive(Clone, Debug)]
pub enum Event {
    Usage(UsageEvent),
    Turn(TurnEvent),
    Command(CommandEvent),
}

/// Runs the task that `event` starts to its end. Fails if the guest traps or passes a limit.
///
/// The parts of a `write-file` reach `perform` as one effect, with the whole text.
pub fn drive<G: Guest + ?Sized>(
    guest: &mut G,
    event: Event,
    mut perform: impl FnMut(Effect) -> Outcome,
) -> Result<()> {
    transcript::TranscriptFile::begin_task();
    let mut step = match event {
        Event::Usage(event) => guest.on_usage(event),
        Event::Turn(event) => guest.on_turn(event),
        Event::Command(event) => guest.on_command(event),
    }?;
    let mut parts = user_files::FileParts::default();
    for _ in 1..MAX_EFFECTS {
        let Some(effect) = step.effect else { return Ok(()) };
        ensure!(size(&effect) <= MAX_EFFECT_BYTES, "an effect is larger than {MAX_EFFECT_BYTES} bytes");
        step = guest.resume(step.task, parts.join(effect)?.map_or(Outcome::Done, &mut perform))?;
    }
    if step.effect.is_some() {
        bail!("a task asked for {MAX_EFFECTS} effects");
    }
    Ok(())
}

/// The present time and fresh randomness, for an event of `session`.
pub fn stamp(session: &str) -> Result<Stamp> {
    let since_epoch = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
    Ok(Stamp {
        session: session.into(),
        now_ms: since_epoch.as_millis().try_into()?,
        nonce: format!("{:016x}", getrandom::u64()?),
    })
}

/// This process's `BATON_` variables.
pub fn environment() -> Vec<Pair> {
    std::env::vars_os()
        .map(|(name, value)| Pair {
            name: name.to_string_lossy().into(),
            value: value.to_string_lossy().into(),
        })
        .filter(|pair| pair.name.starts_with("BATON_"))
        .collect()
}

fn size(effect: &Effect) -> usize {
    match effect {
        Effect::Describe
        | Effect::ReadProjectSettings
        | Effect::ReadTranscript(_)
        | Effect::ReadTail
        | Effect::RequestCompaction
        | Effect::MoveTrigger(_) => 0,
        Effect::ReadKey(place) | Effect::ListKeys(place) | Effect::RemoveKey(place) => place.key.len(),
        Effect::WriteKey(entry) | Effect::CreateKey(entry) => entry.key.len() + entry.text.len(),
        Effect::ShowStatus(plain) | Effect::Inject(plain) | Effect::Submit(plain) | Effect::Draft(plain) => {
            plain.text.len()
        }
        Effect::Notify(notice) => notice.text.len(),
        Effect::Reply(answer) => answer.text.len(),
        Effect::AskModel(question) => question.prompt.len(),
        Effect::ReplaceContext(replacement) => replacement.brief.len() + optional_size(&replacement.carry_on),
        Effect::OpenSession(successor) => {
            successor.title.len()
                + successor.brief.len()
                + optional_size(&successor.prompt)
                + profile_size(&successor.profile)
        }
        Effect::Other(extension) => extension.name.len() + pairs_size(&extension.fields),
    }
}

fn profile_size(profile: &Profile) -> usize {
    let texts = [&profile.model, &profile.provider, &profile.endpoint, &profile.thinking];
    texts.into_iter().map(optional_size).sum::<usize>() + pairs_size(&profile.extra)
}

fn optional_size(text: &Option<String>) -> usize {
    text.as_ref().map_or(0, String::len)
}

fn pairs_size(pairs: &[Pair]) -> usize {
    pairs.iter().map(|pair| pair.name.len() + pair.value.len()).sum()
}
