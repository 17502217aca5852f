//! `show`, `export` and `prune`: what the store holds of earlier work.

use super::grammar::ALL;
use super::line::Line;
use super::{Reply, status};
use crate::handoff::compose;
use crate::history::{Position, Source};
use crate::host::problem::{Problem, Result};
use crate::memory::sessions;
use crate::recall::export::{File, Messages};
use crate::recall::index;
use crate::session::Workspace;
use crate::store::Store;
use crate::store::card::Erasure;
use crate::store::chain::{HandoffId, Manifest, is_chain, session_name};
use crate::store::retention::{Erased, RETENTION_DAYS};
use crate::text::count;
use serde_json::json;

/// A handoff that this session may see. Another's is refused as one that does not exist.
pub async fn named(source: Source<'_>, id: &str) -> Result<Manifest> {
    let unknown = || Problem::new("no handoff here has that id: `/baton log` lists them");
    let id = HandoffId::parse(&id.to_ascii_lowercase()).ok_or_else(unknown)?;
    if !source.situation.sees_project() && Position::find(source).await?.chain != id.chain() {
        return Err(unknown());
    }
    source.store.manifest(&id).await?.ok_or_else(unknown)
}

pub async fn show(source: Source<'_>, id: &str, now_ms: u64) -> Result<Reply> {
    let mut manifest =
        if id.is_empty() { status::last_handoff(source).await? } else { Some(named(source, id).await?) };
    if manifest.is_none() && source.situation.sees_project() {
        manifest = source.store.latest_handoff().await?;
    }
    let manifest = manifest.ok_or_else(|| Problem::new("there is no handoff to show yet"))?;
    let brief = source.store.read_text(&source.store.in_handoff(&manifest.id, "brief.md")).await?;
    let brief = brief.ok_or_else(|| Problem::new(format!("handoff {} has no brief", manifest.id)))?;
    let mut fields = status::handoff_fields(&manifest);
    let text = format!("Handoff {}\n\n{brief}", status::handoff_entry(&manifest, now_ms));
    fields["brief"] = brief.into();
    Ok(Reply::new(text, fields))
}

pub async fn export(workspace: &Workspace) -> Result<Reply> {
    let store = &workspace.store;
    let manifest = compose::record(workspace).await?.commit(store, None).await?;
    let folder = store.in_chain(manifest.id.chain(), "export");
    store.remove(&folder).await?;

    let lineage = store.lineage_of(vec![manifest], usize::MAX).await?;
    let file = |name: &str, title: &str| File::new(format!("{folder}/{name}"), title);
    let mut transcript = file("transcript", "The whole conversation");
    let messages = Messages::read(store, &lineage, Some(&mut transcript)).await?;
    let parts = [
        (
            file("user", "The user's messages"),
            &messages.user[..],
            messages.user.len(),
            "the user's messages, each once",
        ),
        (
            file("agent", "The agent's substantial messages"),
            &messages.agent,
            messages.agent.len(),
            "the agent's substantial messages",
        ),
        (transcript, &[], messages.entries, "messages, tool calls and results"),
        (
            file("recovered", "Context from earlier compactions"),
            &messages.summaries,
            messages.summaries.len(),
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
    if messages.missing_pieces > 0 {
        index +=
            &format!("\n\n{} of the record could not be found.", count(messages.missing_pieces, "piece"));
    }
    let key = format!("{folder}/index.md");
    store.write(&key, format!("# Index\n{index}\n")).await?;
    paths.push(workspace.situation.path_of(&key));
    let fields = json!({
        "folder": workspace.situation.path_of(&folder),
        "files": paths,
        "user_messages": messages.user.len(),
        "agent_messages": messages.agent.len(),
        "entries": messages.entries,
        "summaries": messages.summaries.len(),
    });
    Ok(Reply::new(
        format!("Exported to {}, with an index.md:{index}", workspace.situation.path_of(&folder)),
        fields,
    ))
}

pub async fn prune(source: Source<'_>, line: &Line<'_>, salt: &str) -> Result<Reply> {
    let erases_all = line.value(&ALL).is_some();
    if erases_all && !line.text.is_empty() {
        return Err(Problem::new("give either an id or `--all`"));
    }
    if line.text.is_empty() && !source.situation.sees_project() {
        return Err(Problem::new(
            "this session can erase only its own chain: give the id of one of its handoffs",
        ));
    }
    let (erased, which) = if line.text.is_empty() && !erases_all {
        (source.store.sweep(usize::MAX).await?, format!(" unused for {RETENTION_DAYS} days"))
    } else {
        let chains = match erases_all {
            true => in_this_folder(source.store).await?,
            false => chains_named(source, line.text).await?,
        };
        let mut erased = Erased::default();
        for (home, chain) in &chains {
            match home.erase(chain, Erasure::Asked).await {
                Ok(()) => erased.chains += 1,
                Err(problem) => erased.problem = Some(problem),
            }
        }
        (erased, String::new())
    };
    let problem = erased.problem.or(index::purge(source.store, salt).await.err());
    let text = format!("Erased {}{which}", count(erased.chains, "chain"));
    match problem {
        Some(problem) => Err(Problem::new(format!("{text}, but not all: {problem}"))),
        None => Ok(Reply::new(text + ".", json!({ "erased_chains": erased.chains }))),
    }
}

async fn in_this_folder(store: &Store) -> Result<Vec<(Store, String)>> {
    Ok(store.chains().await?.into_iter().map(|chain| (store.clone(), chain)).collect())
}

/// The chain of a handoff or a session, in each folder of the repository that holds a part of it.
async fn chains_named(source: Source<'_>, name: &str) -> Result<Vec<(Store, String)>> {
    let Source { store, situation, .. } = source;
    let mut chains = in_this_folder(store).await?;
    if situation.sees_project() {
        let others = store.repository_chains().await?.into_iter();
        let others = others.map(|other| (store.in_folder(&other.project), other.chain));
        chains.extend(others.filter(|(home, _)| !home.is_in_same_folder_as(store)));
    } else {
        let own = Position::find(source).await?.chain;
        chains.retain(|(_, chain)| *chain == own);
    }
    // By the id alone, so that a chain with a damaged manifest can be erased too.
    let of_handoff = name.split('-').next().filter(|chain| is_chain(chain));
    let mut wanted: Vec<String> = of_handoff.map(String::from).into_iter().collect();
    wanted.push(store.head(name).await?.map_or(session_name(name), |head| head.id.chain().into()));
    let recorded = sessions::list(source).await?.into_iter().filter(|session| session.card.session == name);
    wanted.extend(recorded.map(|session| session.chain));
    chains.retain(|(_, chain)| wanted.contains(chain));
    match chains.is_empty() {
        true => Err(Problem::new(
            "no handoff or session has that id: `/baton log` and `/baton sessions` list them",
        )),
        false => Ok(chains),
    }
}
