//! The verbs that show and change settings.

use super::Reply;
use crate::brief::Mode;
use crate::handoff::idle::LEAST_TOKENS;
use crate::host::problem::{Problem, Result};
use crate::host::situation::value_of;
use crate::session::{PhaseChange, Workspace};
use crate::settings::{Layer, Pause, Setting, Settings, SetupFault};
use crate::text::short_number;
use crate::watch;
use serde_json::{Value, json};

pub async fn turn_on(workspace: &mut Workspace, threshold: &str) -> Result<Reply> {
    let mut overrides = String::new();
    if !threshold.is_empty() {
        overrides += &save(workspace, Setting::Threshold, threshold).await?;
    }
    overrides += &save(workspace, Setting::Enabled, "on").await?;
    watch::apply_settings(workspace).await;
    let threshold = describe(workspace, Setting::Threshold);
    Ok(reply(workspace, Setting::Enabled, &format!(" {threshold}{}{overrides}", reach(workspace))))
}

pub async fn turn_off(workspace: &mut Workspace) -> Result<Reply> {
    let reply = show_or_set(workspace, Setting::Enabled, "off").await?;
    workspace.session.borrow_mut().change(PhaseChange::RequestEnded);
    Ok(reply)
}

pub async fn show_or_set(workspace: &mut Workspace, setting: Setting, given: &str) -> Result<Reply> {
    let mut remark = String::new();
    if !given.is_empty() {
        remark = reach(workspace) + &save(workspace, setting, given).await?;
        watch::apply_settings(workspace).await;
    }
    Ok(reply(workspace, setting, &remark))
}

/// It names what is wrong with the set-up, since a value may be the default only because of that.
fn reply(workspace: &Workspace, setting: Setting, remark: &str) -> Reply {
    let problems: Vec<String> = workspace.settings.faults.iter().map(SetupFault::line).collect();
    let text =
        problems.iter().fold(describe(workspace, setting) + remark, |text, problem| text + "\n" + problem);
    Reply::new(
        text,
        json!({ setting.name(): fields(&workspace.settings, setting, workspace.wall()), "problems": problems }),
    )
}

/// A setting is saved in the store, so it holds wherever that store is used.
fn reach(Workspace { situation, .. }: &Workspace) -> String {
    match value_of(&situation.environment, "BATON_HOME").filter(|home| !home.is_empty()) {
        Some(_) => format!("\nSaved for every host and repository that uses {}.", situation.host.store_path),
        None => "\nSaved for every host and repository on this machine.".into(),
    }
}

/// Returns a remark if something outranks what was saved.
async fn save(workspace: &mut Workspace, setting: Setting, given: &str) -> Result<String> {
    let situation = &workspace.situation;
    if !situation.runs_for_owner() || (situation.is_application() && !situation.is_shell()) {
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
    Ok(if source > Layer::Saved {
        format!(" But here {} overrides the saved `{value}`.", source.place(setting))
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
        _ => {
            let value = with_source(settings, setting, workspace.wall());
            format!("The setting `{}` is {value}. {}", setting.name(), effect(workspace, setting))
        }
    }
}

/// What the setting's present value does.
fn effect(workspace: &Workspace, setting: Setting) -> String {
    let settings = &workspace.settings;
    let sentence = match setting {
        Setting::Enabled | Setting::Threshold => "",
        Setting::Idle => return idle_effect(workspace),
        Setting::Target if settings.wants_new_session => "A handoff moves the work to a new session.",
        Setting::Target => "A handoff gives the same session a fresh context.",
        Setting::Mode if settings.mode == Mode::Seed => {
            "A brief holds your words, the open work and what was done."
        }
        Setting::Mode => "A brief holds only your standing words, the open work and how to search the rest.",
        Setting::Budget => "A brief has at most that many characters.",
        Setting::Keep => "A handoff keeps up to that many tokens of the latest steps unchanged.",
        Setting::Note if settings.wants_note => "The model adds a note to each brief, which costs a request.",
        Setting::Note => "The model adds no note to a brief.",
        Setting::Receipt if settings.wants_receipt => {
            "After a handoff, the agent must confirm that it has read the earlier messages."
        }
        Setting::Receipt => "After a handoff, the agent confirms nothing.",
        Setting::Remember if settings.remembers => "Sessions are recorded as they go.",
        Setting::Remember => {
            "A session is stored only when it is handed off. What is on record stays, until it expires or `prune` erases it."
        }
        Setting::Retain if settings.retained_days.is_some() => {
            "A session is erased that many days after its last use."
        }
        Setting::Retain => "A session stays until `prune` erases it.",
    };
    sentence.into()
}

fn idle_effect(workspace: &Workspace) -> String {
    let pause = match workspace.settings.idle {
        _ if workspace.situation.compaction().has_fixed_trigger => {
            return "It has no effect in this host, where Baton hands off only when the host would compact."
                .into();
        }
        None => return "A prompt after a pause goes out with the whole context.".into(),
        Some(Pause::ON) => "an hour".into(),
        Some(pause) => pause.to_string(),
    };
    format!(
        "After a pause of {pause}, a prompt goes out with a brief if that halves a context of {} tokens or more.",
        short_number(LEAST_TOKENS)
    )
}

/// "off (default)", or "40080 (default, auto)" for a size that follows the wall.
pub fn with_source(settings: &Settings, setting: Setting, wall: Option<u32>) -> String {
    let remark = match setting {
        Setting::Mode if settings.mode == Mode::Seed => ", the full brief",
        Setting::Mode => ", a minimal brief",
        _ if settings.is_auto(setting) == Some(true) => ", auto",
        _ => "",
    };
    format!("{} ({}{remark})", settings.value(setting, wall), settings.source(setting).place(setting))
}

/// "90% (saved), capped at 152k".
pub fn threshold(workspace: &Workspace) -> String {
    let settings = &workspace.settings;
    let (value, place) = (
        settings.value(Setting::Threshold, None),
        settings.source(Setting::Threshold).place(Setting::Threshold),
    );
    let effect = match workspace.session.borrow().gauge.thresholds(settings) {
        _ if workspace.situation.compaction().has_fixed_trigger => {
            ", but here Baton hands off only when the host would compact".into()
        }
        Some(lines) if lines.is_capped => {
            format!(", capped at {} to stay short of the host's limit", short_number(lines.handoff))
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
