//! What is still to do: todos, the plan, jobs that are running, and what another agent has asked for.

use crate::text::{clip, clip_middle, one_line};
use crate::transcript::event::{MAX_PLAN_CHARS, Todo, TodoState};
use serde::{Deserialize, Serialize};

use super::turns::LiveTurns;

const MAX_TODOS: usize = 200;
const MAX_TODO_LISTS: usize = 4;
const MAX_JOBS: usize = 40;
const MAX_ASSIGNMENT_CHARS: usize = 12_000;

#[derive(Default, Serialize, Deserialize)]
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
}

#[derive(Serialize, Deserialize)]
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

#[derive(Serialize, Deserialize)]
pub struct Job {
    pub turn: u32,
    pub id: String,
    pub label: String,
    #[serde(default)]
    pub output_file: Option<String>,
}

impl Agenda {
    /// The list on the live branch, with the turn that last changed it.
    pub fn todos(&self, live: &LiveTurns) -> Option<(u32, &[Todo])> {
        self.todo_lists
            .iter()
            .rfind(|(turn, _)| live.contains(*turn))
            .map(|(turn, todos)| (*turn, todos.as_slice()))
    }

    pub fn change_todos(&mut self, turn: u32, live: &LiveTurns, change: impl FnOnce(&mut Vec<Todo>)) {
        let mut todos = self.todos(live).map(|(_, todos)| todos.to_vec()).unwrap_or_default();
        change(&mut todos);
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

    pub fn start_job(&mut self, job: Job) {
        self.end_job(&job.id);
        self.jobs.push(job);
        super::keep_last(&mut self.jobs, MAX_JOBS);
    }

    pub fn end_job(&mut self, id: &str) {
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
        self.jobs.iter_mut().for_each(|job| _ = renumber(&mut job.turn));
    }

    /// Adds what the session's own history has open, where the taken one has nothing in its place.
    pub(super) fn add_earlier(&mut self, own: Self) {
        if self.todo_lists.is_empty() {
            self.todo_lists = own.todo_lists;
        }
        if self.assignments.is_empty() {
            self.assignments = own.assignments;
        }
        self.plan = self.plan.take().or(own.plan);
        own.jobs.into_iter().for_each(|job| self.start_job(job));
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
