//! Runs policy as straight-line code, in which each effect is an `await`.

use crate::wit::{Effect, Outcome, Step};
use std::cell::Cell;
use std::collections::BTreeMap;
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
    channel: Channel,
    work: Pin<Box<dyn Future<Output = ()>>>,
}

#[derive(Default)]
pub struct Tasks {
    last_id: u32,
    suspended: BTreeMap<u32, Task>,
}

impl Tasks {
    pub fn start<F: Future<Output = ()> + 'static>(&mut self, work: impl FnOnce(Channel) -> F) -> Step {
        if self.suspended.len() >= MAX_SUSPENDED_TASKS {
            self.suspended.pop_first();
        }
        self.last_id = self.last_id.wrapping_add(1);
        let channel = Channel::default();
        let work = Box::pin(work(channel.clone()));
        self.advance(self.last_id, Task { channel, work })
    }

    pub fn resume(&mut self, id: u32, outcome: Outcome) -> Step {
        let Some(task) = self.suspended.remove(&id) else {
            return Step { task: id, effect: None };
        };
        task.channel.answered.set(Some(outcome));
        self.advance(id, task)
    }

    fn advance(&mut self, id: u32, mut task: Task) -> Step {
        let is_over = task.work.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_ready();
        let effect = task.channel.asked.take();
        if !is_over {
            self.suspended.insert(id, task);
        }
        Step { task: id, effect }
    }
}
