//! What is still to do: todos, the plan, and jobs that are running.

use crate::redact::redact;
use crate::text::{clip, one_line};
use crate::transcript::event::{Todo, TodoState};
use serde::{Deserialize, Serialize};

use super::turns::LiveTurns;

const MAX_TODOS: usize = 200;
const MAX_TODO_LISTS: usize = 4;
const MAX_JOBS: usize = 40;
const MAX_PLAN_CHARS: usize = 12_000;

#[derive(Default, Serialize, Deserialize)]
pub struct Agenda {
    /// The list as each of the latest turns left it, so that a rewind finds its own.
    todo_lists: Vec<(u32, Vec<Todo>)>,
    pub plan: Option<Plan>,
    pub jobs: Vec<Job>,
}

#[derive(Serialize, Deserialize)]
pub struct Plan {
    pub turn: u32,
    pub text: String,
    pub state: PlanState,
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
            (todo.id, todo.text) = (one_line(&redact(&todo.id), 60), one_line(&redact(&todo.text), 300));
        }
        self.todo_lists.retain(|(earlier, _)| *earlier != turn);
        self.todo_lists.push((turn, todos));
        super::keep_last(&mut self.todo_lists, MAX_TODO_LISTS);
    }

    pub fn set_plan(&mut self, turn: u32, text: &str, state: PlanState) {
        self.plan = Some(Plan { turn, text: clip(&redact(text.trim()), MAX_PLAN_CHARS).into(), state });
    }

    pub fn decide_plan(&mut self, state: PlanState) {
        if let Some(plan) = &mut self.plan {
            plan.state = state;
        }
    }

    pub fn start_job(&mut self, turn: u32, id: &str, label: String) {
        self.jobs.push(Job { turn, id: one_line(&redact(id), 80), label });
        super::keep_last(&mut self.jobs, MAX_JOBS);
    }

    pub fn end_job(&mut self, id: &str) {
        self.jobs.retain(|job| job.id != id);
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
