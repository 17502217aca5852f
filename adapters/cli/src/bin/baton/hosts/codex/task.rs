//! Runs one event through the guest, and gathers what a hook or a server must answer with.

use super::config;
use super::thread::Thread;
use crate::moment::send_until_done;
use crate::situation;
use anyhow::Result;
use baton_cli::{Event, drive, stamp};
use baton_guest::Policy;
use baton_guest::extensions::{HostFlag, OtherEffect, TOOL_ARGUMENTS, pair};
use baton_guest::internal::CommandEffect;
use baton_guest::wit::{
    Ability, Answer, CommandEvent, Compaction, CompactionCause, Effect, Extension, Moment, Outcome, Pair,
    Plain, ReplyStyle, Situation, Tail,
};

pub struct Task {
    thread: Thread,
    situation: Situation,
    output: Output,
}

#[derive(Default)]
pub struct Output {
    pub for_model: Vec<String>,
    pub for_user: Vec<String>,
    pub reply: Option<Answer>,
    pub starts_turn: bool,
}

impl Output {
    pub fn answer(self) -> Answer {
        self.reply.unwrap_or(Answer { text: String::new(), failed: true })
    }

    pub fn with_reply_for_user(mut self) -> Self {
        self.for_user.splice(..0, self.reply.take().map(|reply| as_typed_in_codex(&reply.text)));
        self
    }
}

impl Task {
    pub fn new(thread: Thread, situation: Situation) -> Self {
        Self { thread, situation, output: Output::default() }
    }

    pub fn able_to(mut self, abilities: &[Ability]) -> Self {
        self.situation.host.abilities = abilities.into();
        self
    }

    pub fn send_moment(mut self, policy: &mut Policy, moment: Moment) -> Result<Output> {
        let thread = self.thread.id.clone();
        send_until_done(policy, &thread, &moment, |effect| self.perform(effect))?;
        Ok(self.output)
    }

    /// Gives all that an emptied window is to open with.
    pub fn refill(mut self, policy: &mut Policy) -> Result<Output> {
        self.situation.host.extra.push(HostFlag::EmptiesContext.pair());
        let compaction = Compaction { cause: CompactionCause::Other, goal: None };
        self.able_to(&[Ability::ReplaceContext]).send_moment(policy, Moment::Compacting(compaction))
    }

    pub fn command(self, policy: &mut Policy, line: &str) -> Result<Output> {
        self.run_command(policy, line, Vec::new())
    }

    /// Answers a call of the recall tool.
    pub fn recall(self, policy: &mut Policy, arguments: &serde_json::Value) -> Result<Output> {
        self.run_command(policy, "recall", vec![pair(TOOL_ARGUMENTS, arguments)])
    }

    fn run_command(mut self, policy: &mut Policy, line: &str, extra: Vec<Pair>) -> Result<Output> {
        let (stamp, style) = (stamp(&self.thread.id)?, ReplyStyle::Text);
        let event = CommandEvent { stamp, line: line.into(), style, extra };
        drive(policy, Event::Command(event), |effect| self.perform(effect))?;
        Ok(self.output)
    }

    fn perform(&mut self, effect: Effect) -> Outcome {
        let can = |ability| self.situation.host.abilities.contains(&ability);
        match effect {
            Effect::ReadTail => return self.latest_steps(0),
            Effect::Other(extension) => return self.perform_extension(extension),
            Effect::Inject(plain) if can(Ability::Inject) => self.output.for_model.push(plain.text),
            Effect::ReplaceContext(replacement) => self.output.for_model.push(replacement.brief),
            Effect::Submit(plain) if can(Ability::Submit) => {
                self.output.for_model.push(plain.text);
                self.output.starts_turn = true;
            }
            Effect::Notify(notice) => self.output.for_user.push(as_typed_in_codex(&notice.text)),
            Effect::Reply(answer) => self.output.reply = Some(answer),
            other => return situation::perform(&self.situation, &self.thread.disk, &other),
        }
        Outcome::Done
    }

    fn perform_extension(&mut self, extension: Extension) -> Outcome {
        match OtherEffect::read(&extension) {
            Some(OtherEffect::ReadRecent { max_bytes }) => self.latest_steps(max_bytes as usize),
            _ if CommandEffect::RestoreSummaries.is(&extension) => config::restore_summaries(),
            _ => situation::perform(&self.situation, &self.thread.disk, &Effect::Other(extension)),
        }
    }

    fn latest_steps(&self, max_bytes: usize) -> Outcome {
        match self.thread.rows().and_then(|rows| rows.latest_steps(max_bytes)) {
            Ok(messages) => Outcome::Tail(Tail { messages }),
            Err(error) => Outcome::Failed(Plain { text: format!("{error:#}") }),
        }
    }
}

/// Codex's terminal refuses a command of a plugin's that starts with a slash.
fn as_typed_in_codex(text: &str) -> String {
    let text = text.replace("`/baton ", "`$baton ");
    text.strip_prefix("/baton ").map(|rest| format!("$baton {rest}")).unwrap_or(text)
}
