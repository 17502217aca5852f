//! The `/baton` verbs. Each answers with text for a person and an object for a script.

mod colour;
mod doctor;
mod elsewhere;
mod export;
mod export_file;
mod file_contents;
mod forget;
pub mod grammar;
mod handing;
pub mod help;
mod holding;
mod ids;
mod left_out;
mod log;
mod omissions;
mod pins;
mod preview;
mod prune;
pub mod recall;
mod replay;
mod sessions;
mod setting;
mod show;
mod stats;
mod status;
mod take;
mod take_file;
mod verb_line;
mod whose_session;

use crate::history::forks;
use crate::host::extensions::TOOL_ARGUMENTS;
use crate::host::json;
use crate::host::problem::Result;
use crate::host::situation::value_of;
use crate::memory::upkeep;
use crate::session::{Caller, Workspace};
use crate::settings::SetupFault;
use crate::wit::{Answer, CommandEvent, Effect, NoticeKind, ReplyStyle};
use crate::wording::notices;
use grammar::Action;
use serde_json::{Value, json};
use verb_line::VerbLine;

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

pub async fn on_command(caller: &Caller, event: &CommandEvent) {
    let reply = answer(caller, event).await.unwrap_or_else(|problem| Reply {
        text: problem.as_sentence(),
        fields: json!({ "error": problem.to_string() }),
        failed: true,
    });
    let text = if event.style == ReplyStyle::Json { json::write_sorted(reply.fields) } else { reply.text };
    // A host that cannot show the reply could not show that failure either.
    _ = caller.host.act(Effect::Reply(Answer { text, failed: reply.failed })).await;
}

async fn answer(caller: &Caller, event: &CommandEvent) -> Result<Reply> {
    let line = VerbLine::parse(&event.line)?;
    let action = line.verb.action;
    let workspace = &mut match action {
        // It must answer also where nothing else works.
        Action::Help => return help::help(&line),
        Action::Brief | Action::Replay | Action::Stats => Workspace::open_without_history(caller).await?,
        _ => Workspace::open(caller).await?,
    };
    if workspace.facts().is_unfit() && action != Action::Doctor {
        let lines: Vec<_> = workspace.facts().shortcomings().iter().map(SetupFault::line).collect();
        let text = lines.concat();
        return Ok(Reply { fields: json!({ "error": text }), text, failed: true });
    }
    let is_upgrading = action.reads_other_sessions(workspace.situation.is_shell())
        && workspace.settings.store_problem.is_none()
        && upkeep::migrate_for_command(workspace).await?;
    prepare(workspace, &line).await?;
    // The agent reads recall's reply, and sees no notice.
    if is_upgrading && action != Action::Recall {
        caller.host.notify(NoticeKind::Warning, notices::STILL_UPGRADING.into()).await;
    }
    let mut reply = dispatch(workspace, &line, event, is_upgrading).await?;
    if is_upgrading && action == Action::Recall {
        reply.text += &format!(" {}", notices::STILL_UPGRADING);
    }
    Ok(reply)
}

async fn prepare(workspace: &mut Workspace, line: &VerbLine<'_>) -> Result<()> {
    whose_session::settle(workspace, line).await?;
    match line.verb.action {
        // Both tell of the wall, which a trigger that an earlier instance moved would hide.
        Action::Status | Action::Doctor => crate::watch::apply_settings(workspace).await,
        Action::Pin | Action::Unpin | Action::Forget | Action::Review if workspace.is_active() => {
            workspace.journal_failure(forks::adopt_if_new(workspace.source()).await).await
        }
        _ => {}
    }
    Ok(())
}

async fn dispatch(
    workspace: &mut Workspace,
    line: &VerbLine<'_>,
    event: &CommandEvent,
    is_upgrading: bool,
) -> Result<Reply> {
    let style = event.style;
    match line.verb.action {
        Action::Status => status::status(workspace).await,
        Action::Now => handing::now(workspace, line.text).await,
        Action::On => setting::turn_on(workspace, line.text).await,
        Action::Off => setting::turn_off(workspace).await,
        Action::Set(setting) => setting::show_or_set(workspace, setting, line.text).await,
        Action::Review => preview::review(workspace).await,
        Action::Write => handing::write(workspace).await,
        Action::Take => take::take(workspace, line, style).await,
        Action::Sessions => sessions::sessions(workspace, line, style).await,
        Action::Show => show::show(workspace, line.text).await,
        Action::Pin => pins::pin(workspace, line).await,
        Action::Unpin => pins::unpin(workspace, line).await,
        Action::Forget => forget::forget(workspace, line).await,
        Action::Recall => {
            recall::recall(workspace, line, value_of(&event.extra, TOOL_ARGUMENTS), style).await
        }
        Action::Export => export::export(workspace, line).await,
        Action::Log => log::log(workspace).await,
        Action::Prune => prune::prune(workspace, line, style, is_upgrading).await,
        Action::Doctor => Ok(doctor::doctor(workspace).await),
        Action::Brief => preview::brief(workspace, line).await,
        Action::Replay => replay::replay(workspace, line, style == ReplyStyle::Colour).await,
        Action::Stats => stats::stats(workspace, style).await,
        Action::Help => help::help(line),
    }
}
