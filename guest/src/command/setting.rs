//! The verbs that show and change settings.

use super::Reply;
use crate::json;
use crate::problem::{Problem, Result};
use crate::scene::Scene;
use crate::settings::{Setting, Settings, Source};
use crate::text::short_number;
use crate::watch;
use serde_json::Value;

pub async fn turn_on(scene: &mut Scene, threshold: &str) -> Result<Reply> {
    let remark =
        if threshold.is_empty() { String::new() } else { save(scene, Setting::Threshold, threshold).await? };
    let reply = show_or_set(scene, Setting::Enabled, "on").await?;
    Ok(Reply { text: format!("{} {}{remark}", reply.text, describe(scene, Setting::Threshold)), ..reply })
}

pub async fn show_or_set(scene: &mut Scene, setting: Setting, given: &str) -> Result<Reply> {
    let mut remark = String::new();
    if !given.is_empty() {
        remark = save(scene, setting, given).await?;
        watch::apply_settings(scene).await;
    }
    Ok(Reply::new(
        describe(scene, setting) + &remark,
        json::object([(setting.name(), fields(&scene.settings, setting))]),
    ))
}

/// Returns a remark if something outranks what was saved.
async fn save(scene: &mut Scene, setting: Setting, given: &str) -> Result<String> {
    if !scene.is_owners() {
        return Err(Problem::new(
            "settings are shared with other people's chats, so only the machine's owner can change them",
        ));
    }
    let mut wanted = Settings::default();
    wanted.set(setting, given)?;
    let value = wanted.value(setting);
    scene.store.write(&setting.key(), format!("{value}\n")).await?;
    scene.load_settings().await;
    let source = scene.settings.source(setting);
    Ok(if source > Source::Saved {
        format!(" `{value}` is saved, but {} overrides it here.", source.place(setting))
    } else {
        String::new()
    })
}

fn describe(scene: &Scene, setting: Setting) -> String {
    let settings = &scene.settings;
    let (value, place) = (settings.value(setting), settings.source(setting).place(setting));
    match setting {
        Setting::Enabled if settings.is_enabled => "Baton is on.".into(),
        Setting::Enabled => "Baton is off, and the host compacts in its own way.".into(),
        Setting::Threshold => format!("The threshold is {}.", threshold(scene)),
        _ => format!("The {} is {value} ({place}).", setting.name()),
    }
}

/// "90% (saved), capped at 152k".
pub fn threshold(scene: &Scene) -> String {
    let settings = &scene.settings;
    let (value, place) =
        (settings.value(Setting::Threshold), settings.source(Setting::Threshold).place(Setting::Threshold));
    let effect = match scene.session.borrow().gauge.lines(settings) {
        Some(lines) if lines.is_capped => {
            format!(", capped at {} to stay short of the wall", short_number(lines.handoff))
        }
        Some(lines) if short_number(lines.handoff) != value => {
            format!(", which is {} here", short_number(lines.handoff))
        }
        _ => String::new(),
    };
    format!("{value} ({place}){effect}")
}

pub fn fields(settings: &Settings, setting: Setting) -> Value {
    json::object([
        ("value", settings.value(setting).into()),
        ("source", settings.source(setting).name().into()),
    ])
}
