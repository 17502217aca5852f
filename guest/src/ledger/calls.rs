//! Folds tool calls into the ledger, each once its result tells how it went.

use super::agenda::{Job, PlanState, TodoChange};
use super::results::{kind_of_result, without_line_numbers};
use super::story::{Item, ItemKind, OUTCOME_MARK};
use super::{Ledger, Stance, keep_last};
use crate::text::{between, one_line};
use crate::transcript::event::{Call, Instruction, Intent, Return, Verdict};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;

const MAX_UNANSWERED: usize = 64;
pub(super) const MAX_LABEL_CHARS: usize = 240;

#[derive(Clone, Serialize, Deserialize)]
pub struct Unanswered {
    id: u64,
    pub(super) label: String,
    pub(super) intent: Intent,
    /// Where the shell stood before the call, if not in the project's folder. Its result may find it elsewhere.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    shell_folder: Option<String>,
}

impl Unanswered {
    /// Whether the story would tell nothing of its result.
    pub(super) fn is_told_without_result(&self) -> bool {
        matches!(self.intent, Intent::Read { .. } | Intent::Edit { .. })
            && kind_of_result("", &self.intent).0 == ItemKind::Call
    }
}

impl Ledger {
    /// The calls that have no result yet.
    pub fn unanswered_calls(&self) -> impl Iterator<Item = &str> {
        self.unanswered.iter().map(|call| call.label.as_str())
    }

    pub(super) fn unanswered_call(&self, id: u64) -> Option<&Unanswered> {
        self.unanswered.iter().find(|unanswered| unanswered.id == id)
    }

    pub(super) fn called(&mut self, call: Call) {
        self.agent_messages = self.agent_messages.saturating_add(1);
        self.set_concluded(false);
        let (tool, arguments) = call.tool_and_arguments();
        match &call.intent {
            Intent::Edit { paths } if paths.iter().any(|path| path.ends_with("HANDOFF.md")) => {
                self.found_note(arguments)
            }
            Intent::ProposePlan { text } => {
                self.agenda.propose_plan(self.turns.current, text);
                self.stance = Stance::Asked;
            }
            Intent::Ask { .. } => self.stance = Stance::Asked,
            _ => {}
        }
        let subject = match &call.intent {
            Intent::Edit { paths } => {
                paths.iter().map(|path| self.work.relative(path)).collect::<Vec<_>>().join(", ")
            }
            Intent::Read { path } | Intent::ReadSkill { path } | Intent::DraftPlan { path } => {
                self.work.relative(path)
            }
            Intent::Delegate { task: subject }
            | Intent::Ask { question: subject }
            | Intent::PollJob { id: subject }
            | Intent::StopJob { id: subject } => subject.clone(),
            Intent::Run { command } => self.shown_command(command),
            Intent::Script | Intent::Other => {
                self.work.without_folder(&one_line(arguments, 2 * MAX_LABEL_CHARS))
            }
            _ => String::new(),
        };
        let label = one_line(&format!("{tool} {subject}"), MAX_LABEL_CHARS);
        self.names.mention(self.turns.current, arguments.into(), matches!(call.intent, Intent::Edit { .. }));
        let shell_folder = self.work.shell_folder.clone();
        self.unanswered.push(Unanswered { id: call.id, label, intent: call.intent, shell_folder });
        keep_last(&mut self.unanswered, MAX_UNANSWERED);
    }

    pub(super) fn returned(&mut self, result: Return, step: Option<u32>) {
        let Some(at) = self.unanswered.iter().position(|call| call.id == result.call) else { return };
        let Unanswered { label, intent, shell_folder, .. } = self.unanswered.remove(at);
        self.stance = if result.verdict == Verdict::Refused { Stance::Stopped } else { Stance::Working };
        self.tell_call(&label, &intent, &result, step);

        let (turn, succeeded) = (self.turns.current, result.verdict == Verdict::Succeeded);
        match (intent, result.handle.clone()) {
            (Intent::Run { .. } | Intent::Delegate { .. }, Some(id)) if succeeded => self
                .agenda
                .start_job(Job { turn, id: one_line(&id, 80), label, output_file: result.output_file }),
            (Intent::Run { command }, _) if succeeded || result.verdict == Verdict::Failed => {
                self.ran(&self.work.as_run_from_project(command, shell_folder.as_deref()), &result)
            }
            (Intent::ProposePlan { .. }, _) => {
                self.agenda.decide_plan(if succeeded { PlanState::Approved } else { PlanState::Rejected })
            }
            (Intent::PollJob { id }, _) => self.agenda.polled_job(&id, &result.text),
            _ if !succeeded => {}
            (Intent::Edit { paths }, _) => {
                paths.iter().for_each(|path| self.edited(self.work.relative(path)))
            }
            (Intent::Read { path }, _) => self.work.looked_at(self.work.relative(&path)),
            (Intent::ReadSkill { path }, _) => {
                let name = path.rsplit(['/', '\\']).find(|part| *part != "SKILL.md").unwrap_or_default();
                self.apply(Instruction::skill(name, Some(path.clone()), &result.text), None)
            }
            (Intent::DraftPlan { path }, _) => self.agenda.plan_file = Some(one_line(&path, 400)),
            (Intent::StopJob { id }, _) => self.agenda.end_job(&id),
            (
                Intent::Run { .. }
                | Intent::Delegate { .. }
                | Intent::Ask { .. }
                | Intent::Script
                | Intent::Other,
                _,
            ) => {}
            (intent, new_id) => {
                self.agenda.change_todos(TodoChange { turn, intent, new_id }, &self.turns.live())
            }
        }
    }

    fn tell_call(&mut self, label: &str, intent: &Intent, result: &Return, step: Option<u32>) {
        let outcome = match (result.verdict, result.exit_code, &result.handle) {
            (Verdict::Refused, ..) => "refused by the user".into(),
            (Verdict::Cancelled, ..) => "cancelled".into(),
            (Verdict::Succeeded, _, Some(id)) => format!("started as {}", one_line(id, 80)),
            (_, Some(code), _) if code != 0 => format!("exit {code}"),
            (Verdict::Failed, ..) => "error".into(),
            (Verdict::Succeeded, ..) => String::new(),
        };
        let (kind, path) = match intent {
            _ if result.verdict == Verdict::Failed => (ItemKind::Failure, None),
            _ if result.verdict == Verdict::Cancelled => (ItemKind::Output, None),
            // The open work shows the list as it stands.
            Intent::SetTodos { .. } | Intent::AddTodo { .. } | Intent::UpdateTodo { .. } => return,
            _ if result.verdict != Verdict::Succeeded || result.handle.is_some() => (ItemKind::Call, None),
            Intent::Script if result.text.is_empty() => return,
            _ => kind_of_result(label.split(' ').next().unwrap_or_default(), intent),
        };
        let text = without_reminders(&result.text);
        let text: Cow<str> = match (kind, intent) {
            (ItemKind::Report, _) => without_usage(text).into(),
            (ItemKind::Document | ItemKind::Output, Intent::Read { .. }) => without_line_numbers(text).into(),
            _ => text.into(),
        };
        let label = if outcome.is_empty() { label.into() } else { format!("{label}{OUTCOME_MARK}{outcome}") };
        let mut item = Item::new(self.turns.current, self.intake.now_ms, kind, label, &text);
        (item.step, item.path) = (step, path.map(|path| self.work.relative(&path)));
        // What an edit wrote is left out, whatever it returned.
        item.is_shortened |=
            matches!(intent, Intent::Read { .. } | Intent::Edit { .. }) && kind == ItemKind::Call;
        self.story.add(item);
    }
}

/// Claude Code ends a subagent's report with its id and its cost.
fn without_usage(report: &str) -> &str {
    let has_usage = between(report, "\nagentId: ", "</usage>").is_some();
    report.rsplit_once("\nagentId: ").filter(|_| has_usage).map_or(report, |(text, _)| text)
}

/// Claude Code adds its advice to the model below a result.
fn without_reminders(mut result: &str) -> &str {
    while result.trim_end().ends_with("</system-reminder>")
        && let Some((before, _)) = result.rsplit_once("\n<system-reminder>")
    {
        result = before;
    }
    result
}
