//! `export`: a session's record as Markdown files in the store.

use super::grammar::TO;
use super::verb_line::VerbLine;
use super::{Reply, export_file, left_out};
use crate::history::record::Record;
use crate::history::{LogUpdate, Purpose, pruned};
use crate::host::problem::{Problem, Result};
use crate::recall::export::{MarkdownFile, Messages};
use crate::session::Workspace;
use crate::store::session::SessionName;
use crate::wording::notices;
use serde_json::json;

pub async fn export(workspace: &Workspace, line: &VerbLine<'_>) -> Result<Reply> {
    if let Some(path) = line.value(&TO) {
        return export_file::export(workspace, path).await;
    }
    let (own, store) = (&workspace.own, workspace.store());
    let pruned_before = own.pruned_openings().await?;
    let record = read_record(workspace).await?;
    let folder = format!("{}/export", own.quoted());
    own.touch().await?;
    store.remove(&folder).await?;

    let file = |name: &str, title: &str| MarkdownFile::new(format!("{folder}/{name}"), title);
    let mut transcript = file("transcript", "The whole conversation");
    let messages = Messages::read(store, &record, Some(&mut transcript)).await?;
    let Messages { user, agent, summaries, .. } = &messages;
    let parts = [
        (file("user", "The user's messages"), &user[..], user.len(), "the user's messages, each once"),
        (
            file("agent", "The agent's substantial messages"),
            agent,
            agent.len(),
            "the agent's substantial messages",
        ),
        (transcript, &[], messages.entries, "messages, tool calls and results"),
        (
            file("recovered", "Context from earlier compactions"),
            summaries,
            summaries.len(),
            "the host's summaries",
        ),
    ];
    let (mut index, mut paths) = (String::new(), Vec::new());
    for (mut file, sections, number, subject) in parts {
        for section in sections {
            file.add(store, section).await?;
        }
        let keys = file.finish(store).await?;
        let names: Vec<&str> = keys.iter().map(|key| &key[folder.len() + 1..]).collect();
        index += &format!("\n- {}: {number} ({subject})", names.join(", "));
        paths.extend(keys.iter().map(|key| workspace.situation.path_of(key)));
    }
    let omissions = omissions(workspace, &record);
    index.extend(omissions.iter().map(|omission| format!("\n\n{omission}")));
    let key = format!("{folder}/index.md");
    store.write(&key, format!("# Index\n{index}\n")).await?;
    paths.push(workspace.situation.path_of(&key));
    let quoted: Vec<SessionName> =
        record.stretches.iter().map(|stretch| stretch.link.session.clone()).collect();
    pruned::unquote_pruned(own, &pruned_before, &quoted).await?;

    let fields = json!({
        "folder": workspace.situation.path_of(&folder),
        "files": paths,
        "user_messages": user.len(),
        "agent_messages": agent.len(),
        "entries": messages.entries,
        "summaries": summaries.len(),
        "left_out": omissions,
    });
    Ok(Reply::new(
        format!("Exported to {}, with an index.md:{index}", workspace.situation.path_of(&folder)),
        fields,
    ))
}

/// Brings the log up to date first, unless recording is off.
async fn read_record(workspace: &Workspace) -> Result<Record> {
    let (source, records) = (workspace.source(), workspace.settings.records());
    if pruned::is_pruned(source).await? {
        return Err(Problem::new(notices::PRUNED_IS_NOT_STORED));
    }
    if records {
        bring_log_up_to_date(workspace).await?;
    }
    let record = Record::of_session(source.own, source.own).await?;
    match record.stretches.iter().any(|stretch| stretch.reader.head.card.has_text) {
        true => Ok(record),
        false if records && !record.has_gaps => Err(Problem::new(notices::NOTHING_YET)),
        false => Err(Problem::new(
            "nothing of this session is on record, since recording was off. `write` stores it all the same",
        )),
    }
}

pub async fn bring_log_up_to_date(workspace: &Workspace) -> Result<()> {
    let source = workspace.source();
    let mut update = LogUpdate::new(source, workspace.stamp.now_ms).await?;
    let mut log = match source.situation.runs_for_owner() {
        true => update.shared_log(workspace.recorder().take_log(), Purpose::Handoff).await?,
        false => update.private_log(None, Purpose::Handoff).await?,
    };
    log.read_to_end(&update).await?;
    if !log.ledger.is_empty() || log.has_gaps() {
        if log.has_new_rewind() && log.access.is_some() {
            crate::memory::pins::note_rewound(&update, &log).await?;
        }
        log.save_whole(&update).await?;
    }
    Ok(())
}

fn omissions(workspace: &Workspace, record: &Record) -> Vec<String> {
    let mut omissions = Vec::new();
    if record.has_gaps || !workspace.settings.records() {
        omissions
            .push("What was said while recording was off is left out, unless a handoff stored it.".into());
    }
    omissions.extend(left_out::of_record(record));
    omissions
}
