//! The verbs that show and change settings.

use super::Reply;
use crate::handoff::idle::LEAST_TOKENS;
use crate::host::problem::{Problem, Result};
use crate::session::{Change, Workspace};
use crate::settings::{Fault, Pause, Setting, Settings, Source};
use crate::text::short_number;
use crate::watch;
use serde_json::{Value, json};

pub async fn turn_on(workspace: &mut Workspace, threshold: &str) -> Result<Reply> {
    let remark = if threshold.is_empty() {
        String::new()
    } else {
        save(workspace, Setting::Threshold, threshold).await?
    };
    let switch_remark = save(workspace, Setting::Enabled, "on").await?;
    watch::apply_settings(workspace).await;
    let threshold = describe(workspace, Setting::Threshold);
    Ok(reply(workspace, Setting::Enabled, &format!("{switch_remark} {threshold}{remark}")))
}

pub async fn turn_off(workspace: &mut Workspace) -> Result<Reply> {
    let reply = show_or_set(workspace, Setting::Enabled, "off").await?;
    workspace.session.borrow_mut().change(Change::RequestEnded);
    Ok(reply)
}

pub async fn show_or_set(workspace: &mut Workspace, setting: Setting, given: &str) -> Result<Reply> {
    let mut remark = String::new();
    if !given.is_empty() {
        remark = save(workspace, setting, given).await?;
        watch::apply_settings(workspace).await;
    }
    Ok(reply(workspace, setting, &remark))
}

/// It names what is wrong with the set-up, since a value may be the default only because of that.
fn reply(workspace: &Workspace, setting: Setting, remark: &str) -> Reply {
    let problems: Vec<String> = workspace.settings.faults.iter().map(Fault::line).collect();
    let text =
        problems.iter().fold(describe(workspace, setting) + remark, |text, problem| text + "\n" + problem);
    Reply::new(
        text,
        json!({ setting.name(): fields(&workspace.settings, setting, workspace.wall()), "problems": problems }),
    )
}

/// Returns a remark if something outranks what was saved.
async fn save(workspace: &mut Workspace, setting: Setting, given: &str) -> Result<String> {
    let situation = &workspace.situation;
    if !situation.is_owners() || (situation.is_application() && !situation.is_shell()) {
        return Err(Problem::new(
            "settings are shared with other people's chats, so only the machine's owner can change them",
        ));
    }
    let mut wanted = Settings::default();
    wanted.set(setting, given)?;
    let is_auto = wanted.is_auto(setting) == Some(true);
    let value = if is_auto { "auto".into() } else { wanted.value(setting, None) };
    let store = workspace.store().clone();
    store.write(&setting.key(), format!("{value}\n")).await?;
    workspace.reload_settings().await;
    if matches!(setting, Setting::Enabled | Setting::Remember) && workspace.settings.store_problem.is_none() {
        workspace.settings.note_switch(&store, store.now_ms).await?;
    }
    let source = workspace.settings.source(setting);
    Ok(if source > Source::Saved {
        format!(" `{value}` is saved, but {} overrides it here.", source.place(setting))
    } else {
        String::new()
    })
}

fn describe(workspace: &Workspace, setting: Setting) -> String {
    let settings = &workspace.settings;
    match setting {
        Setting::Enabled if settings.is_enabled => "Baton is on.".into(),
        Setting::Enabled => "Baton is off, and the host compacts in its own way.".into(),
        Setting::Threshold => format!("The threshold is {}.", threshold(workspace)),
        Setting::Idle => {
            format!(
                "The setting `idle` is {}. {}",
                with_source(settings, setting, None),
                idle_effect(workspace)
            )
        }
        _ => format!(
            "The setting `{}` is {}.",
            setting.name(),
            with_source(settings, setting, workspace.wall())
        ),
    }
}

fn idle_effect(workspace: &Workspace) -> String {
    let pause = match workspace.settings.idle {
        _ if workspace.situation.compaction().has_fixed_trigger => {
            return "It has no effect in this host, which hands off only at its own wall.".into();
        }
        None => return "A prompt after a pause goes out with the whole context.".into(),
        Some(Pause::ON) => "an hour".into(),
        Some(pause) => pause.to_string(),
    };
    format!(
        "After a pause of {pause}, a prompt goes out with a brief if that halves a context of {} or more.",
        short_number(LEAST_TOKENS)
    )
}

/// "seed (default)", or "40080 (default, auto)" for a size that follows the wall.
pub fn with_source(settings: &Settings, setting: Setting, wall: Option<u32>) -> String {
    let auto = if settings.is_auto(setting) == Some(true) { ", auto" } else { "" };
    format!("{} ({}{auto})", settings.value(setting, wall), settings.source(setting).place(setting))
}

/// "90% (saved), capped at 152k".
pub fn threshold(workspace: &Workspace) -> String {
    let settings = &workspace.settings;
    let (value, place) = (
        settings.value(Setting::Threshold, None),
        settings.source(Setting::Threshold).place(Setting::Threshold),
    );
    let effect = match workspace.session.borrow().gauge.lines(settings) {
        _ if workspace.situation.compaction().has_fixed_trigger => {
            ", but this host hands off only at its own wall".into()
        }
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

pub fn fields(settings: &Settings, setting: Setting, wall: Option<u32>) -> Value {
    let mut fields =
        json!({ "value": settings.value(setting, wall), "source": settings.source(setting).name() });
    if let Some(is_auto) = settings.is_auto(setting) {
        fields["is_auto"] = is_auto.into();
    }
    fields
}
