//! Several sessions that share one store and one clock.

use crate::memory_host::MemoryHost;
use crate::session::Session;
use baton_guest::wit::{Effect, Extension, Moment, Pair, Transcript};
use std::collections::BTreeMap;

pub struct World {
    pub host: MemoryHost,
    pub sessions: BTreeMap<String, Session>,
}

impl World {
    pub fn new() -> Self {
        Self { host: MemoryHost::new("", usize::MAX), sessions: BTreeMap::new() }
    }

    /// A session exists from its first mention. Each mention takes a minute.
    pub fn session(&mut self, name: &str) -> &mut Session {
        self.host.now_ms += 60_000;
        let session = self.sessions.entry(name.into()).or_default();
        (session.name, session.now_ms) = (name.into(), Some(self.host.now_ms));
        session
    }

    /// One whole turn.
    pub fn tell(&mut self, name: &str, prompt: &str) {
        self.session(name).user(prompt).agent("Understood.");
    }

    /// The host, as that session sees it.
    pub fn host_of(&mut self, name: &str) -> &mut MemoryHost {
        self.host.transcript = self.session(name).text().into();
        self.host.live_row = Some(self.sessions[name].leaf.clone().unwrap_or_default());
        self.host.session = name.into();
        self.host.situation.transcript =
            Some(Transcript { name: format!("/logs/{name}.jsonl"), by_row: false });
        &mut self.host
    }

    /// Runs a command, and writes each brief that it delivers into the session as a host would.
    #[track_caller]
    pub fn run(&mut self, name: &str, line: &str) -> String {
        let reply = self.host_of(name).ok(line);
        for effect in self.host.effects.clone() {
            match effect {
                Effect::Inject(plain) => self.session(name).user(&plain.text),
                Effect::ReplaceContext(replacement) => self.session(name).user(&replacement.brief),
                _ => continue,
            };
        }
        reply
    }

    /// Has the session recorded, as an adapter does after a step, until nothing is left to read.
    pub fn record(&mut self, name: &str, is_working: bool) {
        let fields = vec![Pair { name: "is-working".into(), value: is_working.to_string() }];
        let moment = Moment::Other(Extension { name: "record".into(), fields });
        let host = self.host_of(name);
        host.mark(moment.clone());
        while host
            .effects
            .iter()
            .any(|effect| matches!(effect, Effect::Other(other) if other.name == "record-again"))
        {
            host.mark(moment.clone());
        }
    }

    pub fn fork(&mut self, original: &str, name: &str) {
        let fork = self.session(original).fork();
        self.sessions.insert(name.into(), fork);
    }

    /// One whole turn, on record.
    pub fn say(&mut self, name: &str, prompt: &str) {
        self.tell(name, prompt);
        self.record(name, false);
    }

    /// What the model is given with a prompt.
    pub fn given_with_a_prompt(&mut self, name: &str) -> String {
        self.host_of(name).mark(Moment::Prompted);
        let given = |effect: &Effect| {
            if let Effect::Inject(plain) = effect { Some(plain.text.clone()) } else { None }
        };
        self.host.effects.iter().filter_map(given).collect()
    }

    /// Moves every session to a folder of a repository.
    pub fn enter(&mut self, folder: &str, repository: &str) {
        self.host.situation.project = folder.into();
        self.host.situation.extra = vec![Pair { name: "repository".into(), value: repository.into() }];
    }

    /// Every key and file in the store.
    pub fn stored(&self) -> String {
        self.host.store.iter().map(|(key, text)| format!("{key}\n{text}\n")).collect()
    }

    /// Hands off in place, and returns the brief.
    #[track_caller]
    pub fn hand_off(&mut self, name: &str) -> String {
        self.run(name, "now");
        self.run(name, "show")
    }

    #[track_caller]
    pub fn pass(&mut self, from: &str, to: &str) {
        self.run(from, "write");
        self.run(to, &format!("take --from {from}"));
    }
}
