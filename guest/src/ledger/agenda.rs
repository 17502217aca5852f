//! What is still to do: todos, the plan, jobs that are running, and what another agent has asked for.

use crate::text::{clip, clip_middle, one_line};
use crate::transcript::event::{Intent, MAX_PLAN_CHARS, Todo, TodoState};
use serde::{Deserialize, Serialize};

use super::branches::LiveTurns;

const MAX_TODOS: usize = 200;
const MAX_TODO_LISTS: usize = 4;
const MAX_JOBS: usize = 40;
const MAX_ASSIGNMENT_CHARS: usize = 12_000;

#[derive(Default, Clone, Serialize, Deserialize)]
pub struct Agenda {
    /// The list as each of the latest turns left it, so that a rewind finds its own.
    todo_lists: Vec<(u32, Vec<Todo>)>,
    pub plan: Option<Plan>,
    /// An approved plan stays in force while a later one is only proposed, or was turned down.
    #[serde(default)]
    earlier_plan: Option<Plan>,
    /// Where the agent last wrote a plan.
    #[serde(default)]
    pub plan_file: Option<String>,
    pub jobs: Vec<Job>,
    /// A job's report can come after its end, and gives only its id.
    #[serde(default)]
    ended_jobs: Vec<Job>,
    #[serde(default)]
    pub is_in_plan_mode: bool,
    /// In a session that no user types in: the first and the latest message of other agents, each with its sender.
    #[serde(default)]
    pub assignments: Vec<(String, String)>,
    /// The latest request that opened a turn and that the user did not type.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trigger: Option<Trigger>,
    /// While the list in use is another session's: each change that this one has made to it.
    #[serde(default)]
    borrowed_list_changes: Option<Vec<TodoChange>>,
    /// The ids of jobs that ended here, and that another session had started.
    #[serde(default)]
    ended_elsewhere: Vec<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct TodoChange {
    pub turn: u32,
    pub intent: Intent,
    /// The id that the host gave to a new todo.
    pub new_id: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Plan {
    pub turn: u32,
    pub text: String,
    pub state: PlanState,
    #[serde(default)]
    pub path: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PlanState {
    Proposed,
    Approved,
    Rejected,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Trigger {
    pub turn: u32,
    pub sender: String,
    pub text: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Job {
    pub turn: u32,
    pub id: String,
    pub label: String,
    #[serde(default)]
    pub output_file: Option<String>,
}

impl Agenda {
    pub(super) fn drop_todos(&mut self, is_void: impl Fn(&str) -> bool) {
        self.todo_lists.iter_mut().for_each(|(_, todos)| todos.retain(|todo| !is_void(&todo.text)));
    }

    /// The plans and the todos.
    pub(super) fn texts_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let plans = self.plan.iter_mut().chain(&mut self.earlier_plan).map(|plan| &mut plan.text);
        plans.chain(self.todo_lists.iter_mut().flat_map(|(_, todos)| todos).map(|todo| &mut todo.text))
    }

    /// The list on the live branch, with the turn that last changed it.
    pub fn todos(&self, live: &LiveTurns) -> Option<(u32, &[Todo])> {
        self.todo_lists
            .iter()
            .rfind(|(turn, _)| live.contains(*turn))
            .map(|(turn, todos)| (*turn, todos.as_slice()))
    }

    /// The session goes on with other sessions' work, whose list and jobs only a merge can see.
    pub(super) fn take_over(&mut self, is_in_plan_mode: bool) {
        self.is_in_plan_mode = is_in_plan_mode;
        self.borrowed_list_changes.get_or_insert_default();
    }

    pub fn change_todos(&mut self, change: TodoChange, live: &LiveTurns) {
        if matches!(change.intent, Intent::SetTodos { .. }) {
            self.borrowed_list_changes = None;
        }
        if let Some(changes) = &mut self.borrowed_list_changes {
            changes.push(change);
            return super::keep_last(changes, 2 * MAX_TODOS);
        }
        let TodoChange { turn, intent, new_id } = change;
        let mut todos = self.todos(live).map(|(_, todos)| todos.to_vec()).unwrap_or_default();
        apply(&mut todos, intent, new_id);
        if todos.len() > MAX_TODOS {
            todos.retain(|todo| todo.state != TodoState::Closed);
            todos.truncate(MAX_TODOS);
        }
        for todo in &mut todos {
            (todo.id, todo.text) = (one_line(&todo.id, 60), one_line(&todo.text, 300));
        }
        self.todo_lists.retain(|(earlier, _)| *earlier != turn);
        self.todo_lists.push((turn, todos));
        super::keep_last(&mut self.todo_lists, MAX_TODO_LISTS);
    }

    pub fn approved_plan(&self) -> Option<&Plan> {
        self.plan.iter().chain(&self.earlier_plan).find(|plan| plan.state == PlanState::Approved)
    }

    pub fn propose_plan(&mut self, turn: u32, text: &str) {
        self.earlier_plan =
            self.plan.take_if(|plan| plan.state == PlanState::Approved).or(self.earlier_plan.take());
        let text = clip(text.trim(), MAX_PLAN_CHARS).into();
        self.plan = Some(Plan { turn, text, state: PlanState::Proposed, path: None });
    }

    pub fn approve_plan(&mut self, turn: u32, text: &str, path: Option<String>) {
        let (text, path) = (clip(text.trim(), MAX_PLAN_CHARS).into(), path.map(|path| one_line(&path, 400)));
        self.plan = Some(Plan { turn, text, state: PlanState::Approved, path });
    }

    pub fn decide_plan(&mut self, state: PlanState) {
        if let Some(plan) = &mut self.plan {
            plan.state = state;
        }
    }

    pub fn assign(&mut self, sender: &str, text: &str) {
        self.assignments.truncate(1);
        self.assignments.push((sender.into(), clip_middle(text.trim(), MAX_ASSIGNMENT_CHARS).into()));
    }

    pub fn triggered(&mut self, turn: u32, sender: &str, text: &str) {
        let text = clip_middle(text.trim(), MAX_ASSIGNMENT_CHARS).into();
        self.trigger = Some(Trigger { turn, sender: sender.into(), text });
    }

    pub fn is_triggered(&self, turn: u32) -> bool {
        self.trigger.as_ref().is_some_and(|trigger| trigger.turn == turn)
    }

    pub fn start_job(&mut self, job: Job) {
        self.jobs.retain(|earlier| earlier.id != job.id);
        self.jobs.push(job);
        super::keep_last(&mut self.jobs, MAX_JOBS);
    }

    pub fn end_job(&mut self, id: &str) {
        if self.job_label(id).is_none() {
            super::move_last(&mut self.ended_elsewhere, one_line(id, 80), MAX_JOBS);
        }
        self.ended_jobs.extend(self.jobs.extract_if(.., |job| job.id == id));
        super::keep_last(&mut self.ended_jobs, MAX_JOBS);
    }

    /// The call that started the job, in a line.
    pub fn job_label(&self, id: &str) -> Option<&str> {
        self.ended_jobs.iter().chain(&self.jobs).rfind(|job| job.id == id).map(|job| job.label.as_str())
    }

    pub fn end_jobs_named_in(&mut self, report: &str) {
        let words = || report.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c));
        self.jobs.retain(|job| !words().any(|word| word == job.id));
    }

    /// `renumber` changes a turn's number, and returns whether the turn is live.
    pub(super) fn renumber(&mut self, renumber: &dyn Fn(&mut u32) -> bool) {
        self.todo_lists.retain_mut(|(turn, _)| renumber(turn));
        self.plan.take_if(|plan| !renumber(&mut plan.turn));
        self.earlier_plan.take_if(|plan| !renumber(&mut plan.turn));
        self.trigger.take_if(|trigger| !renumber(&mut trigger.turn));
        // A rewind stops no job.
        for job in &mut self.jobs {
            renumber(&mut job.turn);
        }
        if let Some(changes) = &mut self.borrowed_list_changes {
            changes.retain_mut(|change| renumber(&mut change.turn));
        }
    }

    /// Joins the agendas of several sessions, whose turns are numbered alike. The one that goes on stands last.
    pub(super) fn merge(agendas: Vec<Self>, live: &LiveTurns) -> Self {
        let (mut merged, mut plans, mut changes) = (Self::default(), Vec::new(), Vec::new());
        for agenda in agendas {
            merged.todo_lists.extend(agenda.todo_lists);
            changes.extend(agenda.borrowed_list_changes.into_iter().flatten());
            plans.extend(agenda.earlier_plan.into_iter().chain(agenda.plan));
            agenda.jobs.into_iter().for_each(|job| merged.start_job(job));
            merged.ended_elsewhere.extend(agenda.ended_elsewhere);
            merged.plan_file = agenda.plan_file.or(merged.plan_file);
            merged.trigger = agenda.trigger.or(merged.trigger);
            merged.is_in_plan_mode = agenda.is_in_plan_mode;
            merged.assignments.extend(agenda.assignments);
        }
        merged.jobs.retain(|job| !merged.ended_elsewhere.contains(&job.id));
        if merged.assignments.len() > 2 {
            merged.assignments.drain(1..merged.assignments.len() - 1);
        }

        plans.sort_by_key(|plan| plan.turn);
        merged.plan = plans.pop();
        merged.earlier_plan = plans.into_iter().rfind(|plan| plan.state == PlanState::Approved);

        merged.todo_lists.sort_by_key(|(turn, _)| *turn);
        let listed_in_turn = merged.todo_lists.last().map_or(0, |(turn, _)| *turn);
        changes.sort_by_key(|change| change.turn);
        for change in changes.into_iter().filter(|change| change.turn >= listed_in_turn) {
            merged.change_todos(change, live);
        }
        merged
    }

    /// Ends the job if the answer to a poll gives a status that is final.
    pub fn polled_job(&mut self, id: &str, answer: &str) {
        let status = answer
            .split_once("<status>")
            .or_else(|| answer.rsplit_once("status: "))
            .map_or("", |(_, rest)| rest);
        if ["completed", "failed", "killed", "exited", "not_found"].iter().any(|end| status.starts_with(end))
        {
            self.end_job(id);
        }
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
