//! Baton inside an application, which hands over its whole history with each call.
//!
//! That history is the record. So a brief and a recall follow it however it was edited, and neither needs the store.
//! The store holds each session's cut, so that every process sends the same request, the logs that a scope shares, and
//! the time of a large session's last request.

mod answered;
mod call;
mod count;
mod cut;
mod handoff;
mod history;
mod idle;
mod logs;
mod memory;
mod prepare;
mod recall;
mod retention;
mod steps;
mod tail;

pub use memory::Memory;

use crate::host::extensions::LibraryMoment;
use crate::host::problem::Result;
use crate::host::{HostLink, json};
use crate::wit::{Answer, Effect, Pair, Stamp};
use call::LibraryCall;
use std::cell::RefCell;
use std::rc::Rc;

pub async fn serve(
    host: HostLink,
    stamp: Stamp,
    memory: Rc<RefCell<Memory>>,
    moment: LibraryMoment,
    fields: Vec<Pair>,
) {
    let answer = async { answer(&LibraryCall::new(&host, stamp, memory, fields)?, moment).await };
    let answer = match answer.await {
        Ok(text) => Answer { text, failed: false },
        Err(problem) => Answer { text: problem.as_sentence(), failed: true },
    };
    // A host that takes no reply cannot be told so either.
    _ = host.act(Effect::Reply(answer)).await;
}

async fn answer(call: &LibraryCall, moment: LibraryMoment) -> Result<String> {
    let fields = match moment {
        LibraryMoment::Recall => return Box::pin(recall::recall(call)).await,
        LibraryMoment::Prepare => Box::pin(prepare::prepare(call)).await?,
        LibraryMoment::Answered => Box::pin(answered::answered(call)).await?,
        LibraryMoment::Erase => Box::pin(retention::erase(call)).await?,
        LibraryMoment::Expire => Box::pin(retention::expire(call)).await?,
    };
    Ok(json::write_sorted(fields))
}
