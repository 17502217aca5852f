//! Runs policy as straight-line code, in which each effect is an `await`.

use crate::wit::{Effect, Outcome, Step};
use std::cell::Cell;
use std::collections::VecDeque;
use std::future::poll_fn;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

/// Beyond this, the oldest is taken for one that its host abandoned.
const MAX_SUSPENDED_TASKS: usize = 1024;

/// A task's line to its host.
#[derive(Clone, Default)]
pub struct Channel {
    asked: Rc<Cell<Option<Effect>>>,
    answered: Rc<Cell<Option<Outcome>>>,
}

impl Channel {
    pub async fn perform(&self, effect: Effect) -> Outcome {
        self.asked.set(Some(effect));
        poll_fn(|_| self.answered.take().map_or(Poll::Pending, Poll::Ready)).await
    }
}

struct Task {
    id: u32,
    channel: Channel,
    work: Pin<Box<dyn Future<Output = ()>>>,
}

#[derive(Default)]
pub struct Tasks {
    last_id: u32,
    /// The one that has waited longest comes first.
    suspended: VecDeque<Task>,
}

impl Tasks {
    pub fn start<F: Future<Output = ()> + 'static>(&mut self, work: impl FnOnce(Channel) -> F) -> Step {
        if self.suspended.len() >= MAX_SUSPENDED_TASKS {
            self.suspended.pop_front();
        }
        self.last_id = self.last_id.wrapping_add(1);
        let channel = Channel::default();
        let work = Box::pin(work(channel.clone()));
        self.advance(Task { id: self.last_id, channel, work })
    }

    pub fn resume(&mut self, id: u32, outcome: Outcome) -> Step {
        let at = self.suspended.iter().rposition(|task| task.id == id);
        let Some(task) = at.and_then(|at| self.suspended.remove(at)) else {
            return Step { task: id, effect: None };
        };
        task.channel.answered.set(Some(outcome));
        self.advance(task)
    }

    fn advance(&mut self, mut task: Task) -> Step {
        let is_over = task.work.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_ready();
        let step = Step { task: task.id, effect: task.channel.asked.take() };
        if !is_over {
            self.suspended.push_back(task);
        }
        step
    }
}
