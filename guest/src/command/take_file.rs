//! `take --file`: stores the session in a file, shows what it brings, and continues it.

use super::export_file::check_is_owner;
use super::grammar::{IN, PEEK};
use super::line::Line;
use super::{Reply, elsewhere};
use crate::handoff::delivery::{self, Arrival};
use crate::history::{History, links};
use crate::host::problem::{Problem, Result};
use crate::ledger::Ledger;
use crate::ledger::words::Kind;
use crate::portable::{Checked, UserFile};
use crate::session::Workspace;
use crate::text::time;
use crate::wit::NoticeKind;
use crate::wording::{notices, portable as wording};
use serde_json::{Value, json};
use std::collections::BTreeSet;

/// What the user is shown of a file.
struct Contents {
    text: String,
    fields: Value,
}

pub async fn take(workspace: &Workspace, line: &Line<'_>, path: &str, arrival: Arrival) -> Result<Reply> {
    let (source, is_peek) = (workspace.source(), line.value(&PEEK).is_some());
    check_is_owner(source.situation)?;
    // A file's pins and words would count as the user's.
    if source.situation.is_agents_shell() && !is_peek {
        return Err(Problem::new(notices::only_the_user_may("/baton take --file FILE")));
    }
    let file = UserFile { host: &workspace.host, path, shell_command: "baton take --file" };
    let checked = Checked::read(file, source).await?;
    if is_peek {
        let (ledger, brief) = checked.preview(source).await?;
        let contents = Contents::new(workspace, file, &checked, &ledger, &checked.pins);
        let shown = show(workspace, format!("{}\n{}", contents.text, wording::NOTHING_STORED)).await;
        let text = if shown.is_empty() { brief.text.clone() } else { format!("{shown}\n\n{}", brief.text) };
        return Ok(Reply::new(text, contents.with_brief(Value::Null, &brief.text)));
    }

    let (id, folder) = checked.session_in(workspace.repository()).await?;
    if links::as_handoff(&folder, None).await?.is_none() {
        checked.store(source, &id, &folder).await?;
    }
    folder.touch().await?;
    let handoff = links::as_handoff(&folder, None).await?;
    let handoff = handoff.ok_or_else(|| Problem::new(notices::PRUNED_CANNOT_PARK))?;
    // If the file was taken before, its session may have lost a pin or a sentence since.
    let ledger = History::of_handoff(source, &handoff, true).await?.ledger;
    let pins: Vec<String> = folder.pins().read().await?.into_iter().map(|pin| pin.text).collect();
    let mut contents = Contents::new(workspace, file, &checked, &ledger, &pins);
    contents.fields["session"] = id.as_str().into();
    let text = format!("{}\n{}", contents.text, wording::stored_as(&id, source.settings.records()));

    if let Some(host) = line.value(&IN) {
        workspace.host.notify(NoticeKind::Info, text).await;
        return elsewhere::start(workspace, host, &id).await;
    }
    let brief =
        delivery::take(workspace, &handoff, None, arrival).await?.expect("only a parked handoff is claimed");
    let next =
        if workspace.session_id.is_empty() { wording::how_to_go_on(&id) } else { wording::TAKEN.into() };
    Ok(Reply::new(
        show(workspace, format!("{text}\n{next}")).await,
        contents.with_brief(json!(handoff.id), &brief.text),
    ))
}

/// Returns what is left for the reply to say. A shell's stdout holds only the brief.
async fn show(workspace: &Workspace, mut text: String) -> String {
    if workspace.situation.is_shell() {
        workspace.host.notify(NoticeKind::Info, std::mem::take(&mut text)).await;
    }
    text
}

impl Contents {
    fn new(
        workspace: &Workspace,
        file: UserFile,
        checked: &Checked,
        ledger: &Ledger,
        pins: &[String],
    ) -> Self {
        let Checked { host, active_ms, .. } = checked;
        let (turns, rules, instructions) =
            (ledger.turns.count as usize, standing_rules(ledger), instructions(ledger));
        let origin = format!("work in {host}, last active {}", time::ago(*active_ms, workspace.stamp.now_ms));
        Self {
            text: wording::brings(&file.name(), &origin, turns, pins, &rules, &instructions),
            fields: json!({
                "session": null, "host": host, "active_ms": active_ms, "turns": turns, "pins": pins, "rules": rules,
                "instructions": instructions,
            }),
        }
    }

    fn with_brief(self, id: Value, brief: &str) -> Value {
        json!({ "id": id, "brief": brief, "waiting": [], "sessions": [], "file": self.fields })
    }
}

/// Each once, the oldest first.
fn standing_rules(ledger: &Ledger) -> Vec<String> {
    let pieces = ledger.live_words().into_iter().flat_map(|words| &words.pieces);
    let standing = pieces.filter(|piece| piece.0 == Kind::Standing).map(|piece| piece.1.trim());
    let mut seen = BTreeSet::new();
    standing.filter(|rule| seen.insert(*rule)).map(String::from).collect()
}

/// The names of what a brief gives the standing of the user's words, though nobody typed it.
fn instructions(ledger: &Ledger) -> Vec<String> {
    let plan = ledger.agenda.approved_plan().map(|_| wording::APPROVED_PLAN.to_owned());
    plan.into_iter().chain(ledger.instructions.0.iter().map(|each| each.name.clone())).collect()
}
