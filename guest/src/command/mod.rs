//! The `/baton` verbs. Each answers with text for a person and an object for a script.

mod doctor;
mod handing;
mod line;
mod pins;
mod preview;
mod records;
mod replay;
mod setting;
mod status;

pub use line::{VERBS, Verb};

use crate::json;
use crate::problem::{Problem, Result};
use crate::scene::{Scene, Visit};
use crate::settings::Setting;
use crate::wit::{Answer, Effect, ReplyStyle};
use line::Line;
use serde_json::Value;

pub struct Reply {
    text: String,
    fields: Value,
    failed: bool,
}

impl Reply {
    fn new(text: impl Into<String>, fields: Value) -> Self {
        Self { text: text.into(), fields, failed: false }
    }
}

pub async fn on_command(visit: &Visit, typed: &str, style: ReplyStyle) {
    let reply = answer(visit, typed, style).await.unwrap_or_else(|problem| {
        let cause = problem.to_string();
        Reply { text: sentence(&cause), fields: json::object([("error", cause.into())]), failed: true }
    });
    let text = if style == ReplyStyle::Json { json::write_sorted(reply.fields) } else { reply.text };
    _ = visit.host.act(Effect::Reply(Answer { text, failed: reply.failed })).await;
}

async fn answer(visit: &Visit, typed: &str, style: ReplyStyle) -> Result<Reply> {
    let line = Line::parse(typed)?;
    if line.verb == "help" {
        return Ok(help());
    }
    let scene = &mut Scene::open(visit).await?;
    if matches!(line.verb, "status" | "doctor") {
        // Both tell of the wall, which a trigger that an earlier instance moved would hide.
        crate::watch::apply_settings(scene).await;
    }
    match line.verb {
        "status" => status::status(scene).await,
        "now" => handing::now(scene, line.text).await,
        "on" => setting::turn_on(scene, line.text).await,
        "off" => setting::show_or_set(scene, Setting::Enabled, "off").await,
        "review" => preview::review(scene).await,
        "write" => handing::write(scene).await,
        "take" => handing::take(scene, &line, style).await,
        "show" => records::show(scene, line.text).await,
        "pin" => pins::pin(scene, line.text).await,
        "unpin" => pins::unpin(scene, line.text).await,
        "forget" => pins::forget(scene, line.text).await,
        "recall" => records::recall(scene, &line).await,
        "export" => records::export(scene).await,
        "log" => status::log(scene).await,
        "prune" => records::prune(scene, &line).await,
        "doctor" => Ok(doctor::doctor(scene).await),
        "brief" => preview::brief(scene, &line).await,
        "replay" => replay::replay(scene, &line, style == ReplyStyle::Colour).await,
        name => {
            let setting = Setting::ALL.into_iter().find(|setting| setting.name() == name);
            setting::show_or_set(
                scene,
                setting.ok_or_else(|| Problem::new("that verb is not known"))?,
                line.text,
            )
            .await
        }
    }
}

fn help() -> Reply {
    let text = VERBS.iter().map(|verb| format!("\n  {:<36} {}", verb.synopsis(), verb.summary));
    let describe = |verb: &Verb| {
        json::object([
            ("name", verb.name.into()),
            ("arguments", verb.arguments.into()),
            ("summary", verb.summary.into()),
        ])
    };
    Reply::new(
        format!("/baton VERB{}", text.collect::<String>()),
        json::object([("verbs", VERBS.iter().map(describe).collect())]),
    )
}

fn sentence(cause: &str) -> String {
    let mut text = cause.to_owned();
    if let Some(first) = text.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    if text.contains('\n') || text.ends_with('.') { text } else { text + "." }
}
