//! `now`, `write` and `take`: handing work on, and picking it up.

use super::line::Line;
use super::{Reply, status};
use crate::handoff::{self, Ending, Occasion, delivery};
use crate::history::{self, Thread};
use crate::json;
use crate::problem::{Problem, Result};
use crate::scene::Scene;
use crate::session::{Cause, Order, Phase};
use crate::store::parking::Parked;
use crate::watch;
use crate::wit::{Ability, NoticeKind, ReplyStyle};
use crate::wording::notices;
use serde_json::Value;

/// Git's length for a short hash. A shorter start of an id could pick the wrong one by chance.
const MIN_PREFIX: usize = 7;

pub async fn now(scene: &mut Scene, goal: &str) -> Result<Reply> {
    // A host that is asked to compact an empty session reports only its own error.
    if Thread::find(scene).await?.head.is_none() && history::opening(scene).await?.is_empty() {
        return Err(Problem::new(notices::NOTHING_YET));
    }
    let ending =
        handoff::hand_off(scene, Order { cause: Cause::Command, goal: handoff::goal(goal) }, Occasion::Free)
            .await?;
    watch::show_status(scene).await;
    report(scene, ending)
}

pub async fn write(scene: &mut Scene) -> Result<Reply> {
    let ending =
        handoff::hand_off(scene, Order { cause: Cause::Command, goal: None }, Occasion::Parking).await?;
    report(scene, ending)
}

fn report(scene: &Scene, ending: Ending) -> Result<Reply> {
    let is_awaited = matches!(scene.session.borrow().phase, Phase::Requested { .. });
    let (state, id, text) = match ending {
        Ending::HandedOff(id, text) => ("handed-off", Some(id), text),
        Ending::Parked(id, text) => ("parked", Some(id), text),
        Ending::Requested | Ending::Owed if is_awaited => {
            ("requested", None, "Baton will hand off as soon as the host lets it.".into())
        }
        // The compaction has run, and has told the user how it went.
        Ending::Requested | Ending::Owed => ("requested", None, String::new()),
        Ending::Deferred => return Err(Problem::new("a handoff is under way already")),
        Ending::HeldBack(reason) => return Err(Problem::new(reason)),
    };
    Ok(Reply::new(text, json::object([("state", state.into()), ("id", id.map(|id| id.to_string()).into())])))
}

pub async fn take(scene: &Scene, line: &Line<'_>, style: ReplyStyle) -> Result<Reply> {
    let mut waiting = delivery::on_offer(scene).await?;
    narrow(&mut waiting, line.option("--from"), scene.stamp.now_ms);
    let [parked] = &waiting[..] else {
        let cause = match (waiting.len(), line.option("--from")) {
            (0, None) => "No handoff is waiting for this session.".into(),
            (0, Some(_)) => {
                "No handoff with that id, or from that session, is waiting for this session.".into()
            }
            _ => notices::waiting(&waiting, scene.stamp.now_ms),
        };
        return Ok(nothing_taken(scene, cause, &waiting).await);
    };
    let fields = |text: &str| {
        json::object([
            ("id", parked.id.to_string().into()),
            ("brief", text.into()),
            ("waiting", Value::Array(Vec::new())),
        ])
    };
    if line.option("--peek").is_some() {
        let brief = delivery::brief_of(scene, &parked.id, false).await?;
        return Ok(Reply::new(brief.text.clone(), fields(&brief.text)));
    }
    // A script that wants one JSON object gets the brief inside it.
    let injects = !(scene.is_shell() && style == ReplyStyle::Json);
    if injects && !scene.can(Ability::Inject) {
        return Err(Problem::new("the host cannot take a brief now: try again when the agent is idle"));
    }
    let Some(brief) = delivery::take(scene, &parked.id, false, injects).await? else {
        return Ok(nothing_taken(scene, "Another session has just taken that handoff.".into(), &[]).await);
    };
    let text = if scene.is_shell() { String::new() } else { notices::arrived(parked, scene.stamp.now_ms) };
    Ok(Reply::new(text + &delivery::carry_on(scene, &brief).await, fields(&brief.text)))
}

/// Keeps those that `from` names or, without it, the fresh ones if there are any.
fn narrow(waiting: &mut Vec<Parked>, from: Option<&str>, now_ms: u64) {
    let names = |parked: &Parked| [parked.id.to_string(), parked.session.clone()];
    let is_best = |parked: &Parked| {
        from.map_or(parked.is_fresh(now_ms), |from| names(parked).iter().any(|name| name == from))
    };
    if waiting.iter().any(is_best) {
        waiting.retain(is_best);
    } else if let Some(from) = from {
        waiting.retain(|parked| {
            from.len() >= MIN_PREFIX && names(parked).iter().any(|name| name.starts_with(from))
        });
    }
}

/// A shell's stdout holds a brief or nothing.
async fn nothing_taken(scene: &Scene, mut cause: String, waiting: &[Parked]) -> Reply {
    if scene.is_shell() {
        scene.host.notify(NoticeKind::Info, std::mem::take(&mut cause)).await;
    }
    Reply::new(
        cause,
        json::object([
            ("id", Value::Null),
            ("brief", Value::Null),
            ("waiting", waiting.iter().map(status::parked_fields).collect()),
        ]),
    )
}
