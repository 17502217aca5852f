//! Processes that share a disk and a clock, one for each session. A task can be killed, or run beside others.

use crate::memory_host::MemoryHost;
use crate::session::Session;
use baton_guest::wit::{Effect, Extension, Moment, ReplyStyle, Step, Transcript};
use std::collections::BTreeMap;
use std::mem::swap;

#[derive(Default)]
pub struct Machine {
    pub store: BTreeMap<String, String>,
    pub git: BTreeMap<String, String>,
    pub now_ms: u64,
    processes: BTreeMap<String, (MemoryHost, Session)>,
}

/// What a session's process is asked to do.
#[derive(Clone)]
pub enum Work {
    Record,
    Command(String),
}

struct Task<'a> {
    name: &'a str,
    work: Work,
    step: Option<Step>,
}

impl Machine {
    /// A session exists from its first mention. Each mention takes a little time.
    pub fn session(&mut self, name: &str) -> &mut Session {
        self.now_ms += 1_001;
        let new = || (MemoryHost::new("", usize::MAX), Session::default());
        let (_, session) = self.processes.entry(name.into()).or_insert_with(new);
        (session.name, session.now_ms) = (name.into(), Some(self.now_ms));
        session
    }

    pub fn host(&mut self, name: &str) -> &mut MemoryHost {
        self.session(name);
        &mut self.processes.get_mut(name).unwrap().0
    }

    pub fn holds(&self, word: &str) -> bool {
        self.store.values().any(|text| text.contains(word))
    }

    pub fn record(&mut self, name: &str) {
        self.together(&[(name, Work::Record)], &[1]);
    }

    /// Returns the reply, with any brief that it delivered.
    pub fn run(&mut self, name: &str, line: &str) -> String {
        self.together(&[(name, Work::Command(line.into()))], &[1]);
        let text = |effect: &Effect| match effect {
            Effect::Reply(answer) => Some(answer.text.clone()),
            other => delivered(other).map(Into::into),
        };
        self.host(name).effects.iter().filter_map(text).collect()
    }

    /// The tasks take turns, each for as many effects as the next of `strides` says.
    pub fn together(&mut self, works: &[(&str, Work)], strides: &[usize]) {
        let mut tasks: Vec<_> = works.iter().map(|(name, work)| self.begin(name, work.clone())).collect();
        for (turn, stride) in strides.iter().cycle().enumerate().take(1_000_000) {
            if tasks.is_empty() {
                return;
            }
            let at = turn % tasks.len();
            if !(0..*stride).all(|_| self.advance(&mut tasks[at])) {
                tasks.remove(at);
            }
        }
        panic!("a task does not end");
    }

    pub fn kill_after(&mut self, name: &str, work: Work, effects: usize) {
        let mut task = self.begin(name, work);
        (0..effects).all(|_| self.advance(&mut task));
        self.host(name).restart();
    }

    fn begin<'a>(&mut self, name: &'a str, work: Work) -> Task<'a> {
        let transcript = self.session(name).text();
        let (host, session) = self.processes.get_mut(name).unwrap();
        host.live_row = Some(session.leaf.clone().unwrap_or_default());
        (host.transcript, host.session, host.now_ms) = (transcript.into(), name.into(), self.now_ms);
        host.situation.transcript = Some(Transcript { name: format!("/logs/{name}.jsonl"), by_row: false });
        Task { name, work, step: None }
    }

    /// Returns false if the task has ended, and the guest has not asked for another.
    fn advance(&mut self, task: &mut Task) -> bool {
        let (host, session) = self.processes.get_mut(task.name).unwrap();
        let step = task.step.get_or_insert_with(|| match &task.work {
            Work::Record => {
                host.begin_moment(Moment::Other(Extension { name: "record".into(), fields: Vec::new() }))
            }
            Work::Command(line) => host.begin_command(line, ReplyStyle::Text),
        });
        if let Some(brief) = step.effect.as_ref().and_then(delivered) {
            session.user(brief);
        }
        swap(&mut host.store, &mut self.store);
        swap(&mut host.git, &mut self.git);
        let goes_on = host.advance(step);
        swap(&mut host.store, &mut self.store);
        swap(&mut host.git, &mut self.git);
        let is_again =
            |effect: &Effect| matches!(effect, Effect::Other(other) if other.name == "record-again");
        if !goes_on && host.effects.iter().any(is_again) {
            task.step = None;
            return true;
        }
        goes_on
    }
}

fn delivered(effect: &Effect) -> Option<&str> {
    match effect {
        Effect::Inject(plain) => Some(&plain.text),
        Effect::ReplaceContext(replacement) => Some(&replacement.brief),
        _ => None,
    }
}
