//! A simulated world of sessions, on a virtual clock, around one driver and one store.

mod files;
mod repositories;
mod rules;
mod tasks;
mod user_files;

use super::case::{Case, HostChanges, Scripted, Step, Steps, Suite, Usage};
use super::driver::Driver;
use super::expect::{UnmetExpectation, check_effects, check_text};
use super::host::Host;
use super::pattern::regex;
use super::session::{Session, pairs};
use super::template::{Variables, expand};
use super::trace::Exchange;
use crate::wire;
use anyhow::{Context, Result, bail, ensure};
use repositories::RepositoryIds;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::path::PathBuf;
use tasks::Call;
use tempfile::TempDir;
use user_files::UserFiles;

/// 9 March 2026, 09:00 UTC.
const START_MS: u64 = 1_773_046_800_000;
const FIRST_SESSION: &str = "a";
const EFFECTS_SHOWN: usize = 25;

pub struct World<'a> {
    pub trace: Vec<Exchange>,
    suite: &'a Suite,
    driver: &'a mut Driver,
    scratch: TempDir,
    host: Host,
    sessions: BTreeMap<String, Session>,
    repository_ids: RepositoryIds,
    user_files: UserFiles,
    now_ms: u64,
    entropy: fastrand::Rng,
    variables: Variables,
    /// Those of every step now running, each with the number of effects that it has matched.
    scripts: Vec<(Scripted, usize)>,
    /// The length of the trace at which the driver's processes die.
    killed_at: Option<usize>,
    is_judging: bool,
}

impl<'a> World<'a> {
    pub fn new(suite: &'a Suite, driver: &'a mut Driver, host: &HostChanges) -> Result<Self> {
        driver.restart();
        let (mut host, mut repository_ids) = (Host::default().with(host)?, RepositoryIds::default());
        repository_ids.take_from(&mut host, &Variables::new())?;
        Ok(Self {
            trace: Vec::new(),
            suite,
            driver,
            scratch: tempfile::tempdir()?,
            host,
            repository_ids,
            user_files: UserFiles::default(),
            sessions: BTreeMap::new(),
            now_ms: START_MS,
            entropy: fastrand::Rng::with_seed(0),
            variables: Variables::new(),
            scripts: Vec::new(),
            killed_at: None,
            is_judging: true,
        })
    }

    /// Plays a case in a world of its own, and returns its trace if it passes.
    pub fn play(suite: &Suite, driver: &mut Driver, case: &Case) -> Result<Vec<Exchange>> {
        let mut world = World::new(suite, driver, &case.host)?;
        world.run(&case.steps)?;
        world.check_keys()?;
        Ok(world.trace)
    }

    /// Fails if the guest has named a key that the WIT tells a driver to refuse.
    pub fn check_keys(&self) -> Result<()> {
        let is_segment = |name: &str| {
            let is_allowed = |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'.' | b'_' | b'-');
            (1..=100).contains(&name.len()) && !name.starts_with('.') && name.bytes().all(is_allowed)
        };
        for exchange in &self.trace {
            if let Some(key) = exchange.effect["val"]["key"].as_str() {
                let is_key = key.split('/').count() <= 8 && key.split('/').all(is_segment);
                ensure!(is_key, "this names no key of the store: {exchange}");
            }
        }
        Ok(())
    }

    pub fn run(&mut self, steps: &[Step]) -> Result<()> {
        self.run_in(FIRST_SESSION, steps)
    }

    /// Plays a step without its expectations. The WIT's rules still hold.
    pub fn run_unjudged(&mut self, step: &Step) -> Result<()> {
        self.is_judging = false;
        let result = self.run(std::slice::from_ref(step));
        self.is_judging = true;
        result
    }

    pub fn store(&self) -> PathBuf {
        self.scratch.path().join("store")
    }

    /// The text of every file in the store, by key.
    pub fn stored(&self) -> Result<BTreeMap<String, String>> {
        files::read_all(&self.store())
    }

    /// The live context of every session, by name.
    pub fn contexts(&self) -> BTreeMap<String, String> {
        self.sessions.iter().map(|(name, session)| (name.clone(), session.context_text())).collect()
    }

    fn run_in(&mut self, session: &str, steps: &[Step]) -> Result<()> {
        for (index, step) in steps.iter().enumerate() {
            let session = step.session.as_deref().unwrap_or(session);
            self.step(session, step).with_context(|| format!("step {}", index + 1))?;
        }
        Ok(())
    }

    fn step(&mut self, session: &str, step: &Step) -> Result<()> {
        step.check_each_field_counts()?;
        let mut host = self.session(session).host.with(&step.set)?;
        self.repository_ids.take_from(&mut host, &self.variables)?;
        self.session(session).host = host;
        let (start, outer_scripts) = (self.trace.len(), self.scripts.len());
        self.scripts.extend(step.script.iter().map(|scripted| (scripted.clone(), 0)));
        self.killed_at = step.kill_after.map(|count| start + count).or(self.killed_at);

        for round in 1..=step.repeat.unwrap_or(1) {
            if step.repeat.is_some() {
                self.variables.insert("n".into(), round.to_string());
            }
            self.change_the_world(session, step)?;
            self.send_event(session, step)?;
            self.apply_rule(session, step)?;
            match &step.inner {
                Some(Steps::Listed(steps)) => self.run_in(session, steps)?,
                Some(Steps::Routine(name)) => {
                    let steps =
                        self.suite.routines.get(name).with_context(|| format!("no routine `{name}`"))?;
                    self.run_in(session, steps).with_context(|| name.clone())?;
                }
                None => {}
            }
        }

        let scripts = self.scripts.split_off(outer_scripts);
        if step.kill_after.is_some() {
            self.killed_at = None;
            self.driver.restart();
        }
        if !self.is_judging {
            return Ok(());
        }
        check_scripts_ran(&scripts).and_then(|()| self.check(session, step, start)).map_err(|error| {
            let seen = &self.trace[start.max(self.trace.len().saturating_sub(EFFECTS_SHOWN))..];
            let lines: String = seen.iter().map(|exchange| format!("\n    {exchange}")).collect();
            UnmetExpectation(format!("{error:#}\n  the step's last effects:{lines}")).into()
        })
    }

    fn change_the_world(&mut self, session: &str, step: &Step) -> Result<()> {
        if let Some(span) = &step.wait {
            self.now_ms = self.now_ms.saturating_add_signed(milliseconds(span)?);
        }
        if step.restart {
            self.driver.restart();
        }
        if let Some(overwrite) = &step.overwrite {
            let (keys, text) = (regex(&overwrite.keys)?, self.expand(&overwrite.text)?);
            let keys: Vec<_> = self.stored()?.into_keys().filter(|key| keys.is_match(key)).collect();
            ensure!(!keys.is_empty(), "no stored key matches /{}/", overwrite.keys);
            keys.iter().try_for_each(|key| std::fs::write(self.store().join(key), &text))?;
        }
        for (kind, text) in [("user", &step.user), ("agent", &step.agent)] {
            if let Some(text) = text {
                self.add(session, json!({ "kind": kind, "text": self.expand(text)? }));
            }
        }
        if let Some(tool) = &step.tool {
            let (id, command) = (format!("call-{}", self.entropy.u32(..)), self.expand(&tool.command)?);
            let input = json!({ "command": command });
            self.add(
                session,
                json!({ "kind": "call", "id": id, "tool": "bash", "input": input, "command": command }),
            );
            self.add(session, json!({ "kind": "result", "id": id, "text": self.expand(&tool.result)? }));
        }
        if let Some(row) = &step.row {
            self.add(session, serde_json::from_str(&self.expand(&row.to_string())?)?);
        }
        if let Some(count) = step.keep_messages {
            self.session(session).keep_messages(count);
        }
        for message in &step.messages {
            let message = self.expand(&message.to_string())?;
            self.session(session).add_message(&message);
        }
        Ok(())
    }

    fn send_event(&mut self, session: &str, step: &Step) -> Result<()> {
        let mut names = step.together.clone();
        for (process, name) in names.iter().enumerate() {
            self.session(name).process = process;
        }
        if names.is_empty() {
            names.push(session.into());
        }
        if let Some(prompt) = &step.prompt {
            // Hosts write a prompt to the transcript only after their hooks have seen it.
            let row = json!({ "kind": "user", "text": self.expand(prompt)? });
            names.iter().for_each(|name| self.session(name).add_to_context(&row));
            self.call(&names, &Call::Turn { moment: wire::variant("prompted".into()), extra: Vec::new() })?;
            let now_ms = self.now_ms;
            names.iter().for_each(|name| self.session(name).add_to_transcript(row.clone(), now_ms));
        }
        if let Some(usage) = step.usage {
            for name in &names {
                let session = self.session(name);
                (session.counted, session.estimated) = match usage {
                    Usage::Counted(tokens) => (Some(tokens), None),
                    Usage::Reading { counted, estimated } => (counted, estimated),
                };
            }
            self.call(&names, &Call::Usage)?;
        }
        if let Some(moment) = &step.turn {
            let moment = serde_json::from_str(&self.expand(&moment.to_string())?)?;
            self.call(&names, &Call::Turn { moment: wire::variant(moment), extra: pairs(&step.extra) })?;
        }
        if let Some(line) = &step.command {
            let style = step.style.as_deref().unwrap_or("text").into();
            self.call(&names, &Call::Command { line: self.expand(line)?, style, extra: pairs(&step.extra) })?;
        }
        if let Some(name) = &step.library {
            let mut fields = pairs(&step.extra);
            for field in &mut fields {
                field.value = self.expand(&field.value)?;
            }
            self.call(&names, &Call::Library { name: name.clone(), fields })?;
        }
        Ok(())
    }

    fn check(&mut self, session: &str, step: &Step, start: usize) -> Result<()> {
        check_effects(step, &self.trace[start..], &mut self.variables)?;
        if let Some(pattern) = &step.context {
            check_text("context", pattern, self.session(session).context_text(), &mut self.variables)?;
        }
        if let Some(pattern) = &step.store {
            let text = self.stored()?.iter().map(|(key, text)| format!("{key}\n{text}\n")).collect();
            check_text("store", pattern, text, &mut self.variables)?;
        }
        Ok(())
    }

    /// A session exists from its first mention.
    fn session(&mut self, name: &str) -> &mut Session {
        self.sessions.entry(name.into()).or_insert_with(|| Session::new(name, self.host.clone()))
    }

    fn add(&mut self, session: &str, row: Value) {
        let now_ms = self.tick();
        self.session(session).add(row, now_ms);
    }

    /// Each row and each event takes a second.
    fn tick(&mut self) -> u64 {
        self.now_ms += 1000;
        self.now_ms
    }

    fn expand(&self, template: &str) -> Result<String> {
        expand(template, &self.variables)
    }
}

/// Otherwise a case about a failure would pass with no failure, once its `when` has gone stale.
fn check_scripts_ran(scripts: &[(Scripted, usize)]) -> Result<()> {
    for (scripted, matched) in scripts {
        if let Some(when) = &scripted.when {
            ensure!(*matched > scripted.skip, "the script for {when} never ran");
        }
    }
    Ok(())
}

/// Reads `90s`, `5m`, `-2h` or `31d`.
fn milliseconds(span: &str) -> Result<i64> {
    for (unit, seconds) in [('s', 1), ('m', 60), ('h', 3600), ('d', 86_400)] {
        if let Some(count) = span.strip_suffix(unit) {
            return Ok(count.parse::<i64>()? * seconds * 1000);
        }
    }
    bail!("`{span}` has no unit of s, m, h or d")
}
