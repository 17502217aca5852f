//! Folds tool calls into the ledger, each once its result tells how it went.

use super::agenda::PlanState;
use super::names::Source;
use super::{Ledger, Stance, keep_last};
use crate::record::Speaker;
use crate::redact::redact;
use crate::text::{clip, fingerprint, one_line};
use crate::transcript::event::{Call, Intent, Manner, Return, Todo, TodoState, Verdict};
use serde::{Deserialize, Serialize};

const MAX_UNANSWERED: usize = 64;
const MAX_COMMAND_CHARS: usize = 4_000;

#[derive(Serialize, Deserialize)]
pub struct Unanswered {
    id: u64,
    label: String,
    intent: Intent,
}

impl Ledger {
    /// The calls that have no result yet.
    pub fn unanswered_calls(&self) -> impl Iterator<Item = &str> {
        self.unanswered.iter().map(|call| call.label.as_str())
    }

    pub(super) fn called(&mut self, Call { id, tool, arguments, intent }: Call) {
        self.turns.follow_row();
        self.agent_messages += 1;
        self.set_concluded(false);
        self.load.add_message(&arguments);
        if let Some(record) = &mut self.record {
            record.add(self.turns.current, Speaker::Call, &format!("{tool}\n{arguments}"));
        }
        let intent = self.redacted(intent);
        match &intent {
            Intent::Edit { paths } if paths.iter().any(|path| path.ends_with("HANDOFF.md")) => {
                self.found_note(&redact(&arguments))
            }
            Intent::ProposePlan { text } => {
                self.agenda.set_plan(self.turns.current, text, PlanState::Proposed);
                self.stance = Stance::Asked;
            }
            Intent::Ask { .. } => self.stance = Stance::Asked,
            _ => {}
        }
        let subject = match &intent {
            Intent::Edit { paths } => paths.join(", "),
            Intent::Read { path: subject }
            | Intent::Delegate { task: subject }
            | Intent::Ask { question: subject } => subject.clone(),
            Intent::Run { command } => self.work.short_command(command),
            Intent::Other if arguments.len() < 1_000 => self.work.short_command(&arguments),
            _ => String::new(),
        };
        let label = one_line(&format!("{} {subject}", redact(&tool)), 240);
        self.unanswered.push(Unanswered { id: fingerprint(id), label, intent });
        keep_last(&mut self.unanswered, MAX_UNANSWERED);
        self.names.mention(arguments, Source::Arguments);
    }

    /// A call may be saved before its result arrives.
    fn redacted(&self, intent: Intent) -> Intent {
        let clean = |text: String| clip(&redact(&text), MAX_COMMAND_CHARS).into_owned();
        match intent {
            Intent::Edit { paths } => {
                Intent::Edit { paths: paths.iter().take(200).map(|path| self.work.relative(path)).collect() }
            }
            Intent::Read { path } => Intent::Read { path: self.work.relative(&path) },
            Intent::Run { command } => Intent::Run { command: clean(command) },
            Intent::Delegate { task } => Intent::Delegate { task: clean(task) },
            Intent::ProposePlan { text } => Intent::ProposePlan { text: redact(&text).into() },
            Intent::Ask { question } => Intent::Ask { question: clean(question) },
            Intent::AddTodo { text } => Intent::AddTodo { text: clean(text) },
            Intent::UpdateTodo { id, text, state } => Intent::UpdateTodo { id, text: text.map(clean), state },
            Intent::SetTodos { todos } => Intent::SetTodos {
                todos: todos.into_iter().map(|todo| Todo { text: clean(todo.text), ..todo }).collect(),
            },
            Intent::PollJob { .. } | Intent::StopJob { .. } | Intent::Other => intent,
        }
    }

    pub(super) fn returned(&mut self, Return { call, text, verdict, handle }: Return) {
        self.note_down(Speaker::Tool, &text);
        let id = fingerprint(call);
        if let Some(at) = self.unanswered.iter().position(|call| call.id == id) {
            let call = self.unanswered.remove(at);
            self.stance = Stance::Working;
            match verdict {
                Verdict::Refused(words) => self.refused(call, words),
                Verdict::Answered(answers) => {
                    for (question, answer) in answers {
                        self.typed(&answer, Manner::Answer, Some(one_line(&redact(&question), 160)));
                    }
                }
                _ => self.completed(call, &text, verdict == Verdict::Failed, handle),
            }
        }
        self.names.mention(text, Source::Output);
    }

    fn refused(&mut self, call: Unanswered, words: Option<String>) {
        if matches!(call.intent, Intent::ProposePlan { .. }) {
            self.agenda.decide_plan(PlanState::Rejected);
        }
        self.work.stepped(self.turns.current, format!("{} (refused by the user)", call.label), false, None);
        match words {
            Some(words) => self.typed(&words, Manner::Refusal, Some(one_line(&call.label, 80))),
            None => self.stance = Stance::Stopped,
        }
    }

    fn completed(
        &mut self,
        Unanswered { label, intent, .. }: Unanswered,
        output: &str,
        failed: bool,
        handle: Option<String>,
    ) {
        let turn = self.turns.current;
        let mut is_check = false;
        match (intent, handle) {
            (Intent::Run { .. } | Intent::Delegate { .. }, Some(id)) if !failed => {
                self.agenda.start_job(turn, &id, label.clone())
            }
            (Intent::Run { command }, _) => is_check = self.work.ran(turn, &command, output, failed),
            (Intent::ProposePlan { .. }, _) => {
                self.agenda.decide_plan(if failed { PlanState::Rejected } else { PlanState::Approved })
            }
            (Intent::PollJob { id }, _) => self.agenda.polled_job(&id, output),
            _ if failed => {}
            (Intent::Edit { paths }, _) => paths.into_iter().for_each(|path| self.work.edited(path)),
            (Intent::Read { path }, _) => self.work.looked_at(path),
            (Intent::StopJob { id }, _) => self.agenda.end_job(&id),
            (Intent::Delegate { .. } | Intent::Ask { .. } | Intent::Other, _) => {}
            (change, handle) => {
                return self
                    .agenda
                    .change_todos(turn, &self.turns.live(), |todos| apply(todos, change, handle));
            }
        }
        self.work.stepped(turn, label, failed, (failed && !is_check).then_some(output));
    }
}

fn apply(todos: &mut Vec<Todo>, change: Intent, new_id: Option<String>) {
    match change {
        Intent::SetTodos { todos: list } => *todos = list,
        Intent::AddTodo { text } => {
            let id = new_id.unwrap_or_else(|| (todos.len() + 1).to_string());
            // A successor numbers its list afresh, and may enter an inherited todo again.
            todos.retain(|todo| todo.text != text);
            todos.push(Todo { id, text, state: TodoState::Pending });
        }
        Intent::UpdateTodo { id, text, state } => {
            if let Some(todo) = todos.iter_mut().rfind(|todo| todo.id == id) {
                todo.state = state.unwrap_or(todo.state);
                todo.text = text.unwrap_or(std::mem::take(&mut todo.text));
            }
        }
        _ => {}
    }
}
