//! The host's side of a task: it answers each effect, and holds the guest to the WIT's rules.

use super::World;
use crate::conformance::driver::Process;
use crate::conformance::host::Host;
use crate::conformance::pattern::effect_matches;
use crate::conformance::protocol::{Report, Request};
use crate::conformance::session::Session;
use crate::conformance::trace::Exchange;
use crate::wire;
use anyhow::{Context, Result, bail, ensure};
use baton_guest::wit::{Ability, Bulk, Content, Effect, Opening, Outcome, Pair, Plain, Successor};
use serde_json::{Map, Value, json};

const STORE_EFFECTS: [&str; 5] = ["read-key", "write-key", "create-key", "list-keys", "remove-key"];

pub enum Call {
    Usage,
    Turn { moment: Value, extra: Vec<Pair> },
    Command { line: String, style: String, extra: Vec<Pair> },
    Library { name: String, fields: Vec<Pair> },
}

struct Task {
    session: String,
    successor: Option<String>,
    replies: Vec<String>,
    injected_units: usize,
    file_draft: String,
}

impl World<'_> {
    /// Starts the task in each session, then gives each one effect at a time until all have ended.
    pub(super) fn call(&mut self, sessions: &[String], call: &Call) -> Result<()> {
        let is_compacting = matches!(call, Call::Turn { moment, .. } if moment["tag"] == "compacting");
        let mut running = Vec::new();
        for session in sessions {
            self.session(session).is_compacting |= is_compacting;
            let request = self.request(session, call);
            self.process(session)?.send(&request)?;
            running.push(Task {
                session: session.clone(),
                successor: None,
                replies: Vec::new(),
                injected_units: 0,
                file_draft: String::new(),
            });
        }
        while !running.is_empty() {
            for mut task in std::mem::take(&mut running) {
                match self.process(&task.session)?.receive()? {
                    Report::Effect(effect) => {
                        self.answer(&mut task, effect)?;
                        running.push(task);
                    }
                    Report::Ended(true) => {
                        self.session(&task.session).is_compacting &= !is_compacting;
                        self.check_ended(&task, call)?;
                    }
                    Report::Ended(false) => bail!("the driver stopped a task, as after a trap"),
                    Report::Performed(_) | Report::Applied(_) => {
                        bail!("the driver reported a result unasked")
                    }
                }
            }
        }
        self.driver.end_event();
        Ok(())
    }

    fn request(&mut self, session: &str, call: &Call) -> Request {
        let (now_ms, nonce) = (self.tick(), format!("{:016x}", self.entropy.u64(..)));
        let session = self.session(session);
        let (entry, mut event) = match call {
            Call::Usage => {
                ("on-usage", json!({ "reading": wire::encode("reading", &session.reading()), "extra": [] }))
            }
            Call::Turn { moment, extra } => {
                ("on-turn", json!({ "moment": moment, "extra": wire::encode("extra", extra) }))
            }
            Call::Command { line, style, extra } => {
                ("on-command", json!({ "line": line, "style": style, "extra": wire::encode("extra", extra) }))
            }
            Call::Library { name, fields } => {
                let extension = json!({ "name": name, "fields": wire::encode("fields", fields) });
                ("on-turn", json!({ "moment": { "tag": "other", "val": extension }, "extra": [] }))
            }
        };
        event["stamp"] = json!({ "session": session.id(), "now-ms": now_ms, "nonce": nonce });
        Request::Call { entry: entry.into(), event }
    }

    pub(super) fn process(&mut self, session: &str) -> Result<&mut Process> {
        let (index, store) = (self.session(session).process, self.store());
        self.driver.process(index, &store)
    }

    fn is_killed(&self) -> bool {
        self.killed_at.is_some_and(|length| self.trace.len() >= length)
    }

    fn answer(&mut self, task: &mut Task, effect: Value) -> Result<()> {
        // Seen from outside, a process whose every effect comes to nothing is dead.
        if self.is_killed() {
            return self.process(&task.session)?.send(&Request::Outcome(json!({ "tag": "unsupported" })));
        }
        let typed: Effect =
            wire::decode("effect", effect.clone()).with_context(|| format!("the effect {effect}"))?;
        if let Effect::Reply(answer) = &typed {
            task.replies.push(answer.text.clone());
        }
        let (index, effect) = (self.trace.len(), wire::encode("effect", &typed));
        self.trace.push(Exchange { session: task.session.clone(), effect, outcome: Value::Null });

        let outcome = match self.scripted(&task.session, index)? {
            None if STORE_EFFECTS.contains(&self.trace[index].tag()) => self.have_performed(&task.session)?,
            scripted => {
                let outcome = match scripted {
                    Some(outcome) => outcome,
                    None => wire::encode("outcome", &self.perform(task, index, typed)?),
                };
                self.process(&task.session)?.send(&Request::Outcome(outcome.clone()))?;
                outcome
            }
        };
        self.trace[index].outcome = outcome;
        Ok(())
    }

    fn scripted(&mut self, session: &str, index: usize) -> Result<Option<Value>> {
        for position in (0..self.scripts.len()).rev() {
            let (scripted, matched) = &mut self.scripts[position];
            if let Some(when) = &scripted.when
                && !effect_matches(when, &self.trace[index].effect, &mut self.variables)?
            {
                continue;
            }
            *matched += 1;
            if *matched > scripted.skip
                && scripted.times.is_none_or(|times| *matched <= scripted.skip + times)
            {
                let scripted = scripted.clone();
                self.run_in(session, &scripted.meanwhile).context("meanwhile")?;
                return Ok(scripted.outcome.map(wire::variant));
            }
        }
        Ok(None)
    }

    /// Has the driver use its own store. The outcome is rid of what the WIT leaves to the driver.
    fn have_performed(&mut self, session: &str) -> Result<Value> {
        let process = self.process(session)?;
        process.send(&Request::Perform {})?;
        let Report::Performed(outcome) = process.receive()? else {
            bail!("the driver did not report `performed`")
        };
        let mut outcome = wire::decode("outcome", outcome)?;
        match &mut outcome {
            Outcome::Listed(listing) => listing.names.sort(),
            Outcome::Content(Content { data }) => {
                if let Bulk::Bytes(encoded) = data {
                    *data = Bulk::Text(Plain { text: String::from_utf8_lossy(&encoded.bytes).into() });
                }
            }
            _ => {}
        }
        Ok(wire::encode("outcome", &outcome))
    }

    fn perform(&mut self, task: &mut Task, index: usize, effect: Effect) -> Result<Outcome> {
        let tag = self.trace[index].tag().to_owned();
        let is_optional = tag != "other" && wire::decode::<Ability>("abilities", tag.as_str().into()).is_ok();
        if is_optional && !self.session(&task.session).can(&tag) {
            return Ok(Outcome::Unsupported);
        }
        let folder = self.session(&task.session).host.project.clone();
        if let Some(outcome) = self.user_files.perform(&folder, &mut task.file_draft, &effect) {
            return Ok(outcome);
        }
        match effect {
            Effect::OpenSession(successor) => Ok(self.open_session(task, successor)),
            Effect::Submit(Plain { text }) => {
                self.add(
                    task.successor.as_ref().unwrap_or(&task.session),
                    json!({ "kind": "user", "text": text }),
                );
                Ok(Outcome::Done)
            }
            Effect::RequestCompaction => {
                let compacting = wire::variant(json!({ "compacting": { "cause": "requested" } }));
                self.call(
                    std::slice::from_ref(&task.session),
                    &Call::Turn { moment: compacting, extra: Vec::new() },
                )?;
                Ok(Outcome::Done)
            }
            effect => {
                if let Effect::Inject(Plain { text }) = &effect {
                    task.injected_units += text.encode_utf16().count();
                }
                let (now_ms, git_folder) = (self.now_ms, self.session(&task.session).host.git_folder());
                let Some(git_folder) = git_folder else {
                    return self.session(&task.session).perform(effect, now_ms);
                };
                if let Some(outcome) = self.repository_ids.perform(&git_folder, &effect) {
                    return Ok(outcome);
                }
                let mut outcome = self.session(&task.session).perform(effect, now_ms)?;
                if let Outcome::Described(situation) = &mut outcome {
                    situation.extra.extend(self.repository_ids.pair(&git_folder));
                }
                Ok(outcome)
            }
        }
    }

    /// The successor of `a` is named `a+`.
    fn open_session(&mut self, task: &mut Task, successor: Successor) -> Outcome {
        let mut name = format!("{}+", task.session);
        while self.sessions.contains_key(&name) {
            name.push('+');
        }
        let parent = self.session(&task.session);
        let model = successor.profile.model.filter(|_| !parent.host.ignores_profile);
        let model = model.unwrap_or_else(|| Host::default().model);
        let mut session = Session::new(
            &name,
            Host { id: None, title: Some(successor.title), model, ..parent.host.clone() },
        );
        session.process = parent.process;
        session.add(json!({ "kind": "context", "text": successor.brief }), self.now_ms);
        let opening = Opening {
            session: Some(name.clone()),
            profile: session.profile(),
            prompted: false,
            extra: Vec::new(),
        };
        self.sessions.insert(name.clone(), session);
        task.successor = Some(name);
        Outcome::Opened(opening)
    }

    fn check_ended(&mut self, task: &Task, call: &Call) -> Result<()> {
        if let Some(limit) = self.session(&task.session).host.inject_limit {
            let units = task.injected_units;
            ensure!(
                units <= limit as usize,
                "a task injected {units} UTF-16 units, and the limit is {limit}"
            );
        }
        match (call, &task.replies[..]) {
            _ if self.is_killed() => {}
            (Call::Command { line, style, .. }, [reply]) if style == "json" => {
                let object = serde_json::from_str::<Map<_, _>>(reply);
                object
                    .with_context(|| format!("the reply to `{line:.80}` is no JSON object: {reply:.200}"))?;
            }
            (Call::Command { .. } | Call::Library { .. }, [_]) | (Call::Usage | Call::Turn { .. }, []) => {}
            (Call::Command { line, .. } | Call::Library { name: line, .. }, replies) => {
                bail!("`{line:.80}` got {} replies", replies.len())
            }
            (_, [reply, ..]) => bail!("a task that is no command replied: {reply:.200}"),
        }
        Ok(())
    }
}
