//! `doctor`: what is wrong with the set-up, each with its fix.

use super::{Reply, sentence};
use crate::history::head::{Found, Head};
use crate::history::reader::Reader;
use crate::host::problem::Result;
use crate::index::Index;
use crate::index::upkeep::{self, Effort};
use crate::session::Workspace;
use crate::settings::{self, Fault, Setting, Threshold};
use crate::setup::{self, internal::Inspection};
use crate::store::session::{Access, SessionFolder};
use crate::text::{one_line, short_number};
use serde_json::{Value, json};

/// Each costs the reading of a log, in a host and in a shell.
const MAX_SESSIONS_CHECKED: (usize, usize) = (5, 200);

pub async fn doctor(workspace: &Workspace) -> Reply {
    let host = &workspace.situation.host;
    let mut faults = setup::check_hosts(workspace.store(), host).await;
    // A host that Baton cannot work in would have the blame fall on the store or the model too.
    if !workspace.facts().is_unfit() {
        faults.extend(other_faults(workspace).await);
    }

    let entries: Vec<String> =
        faults.iter().map(|fault| format!("{}\n  {}", fault.what, fault.fix)).collect();
    let problems = faults.iter().map(|fault| json!({ "problem": fault.what, "fix": fault.fix }));
    let facts = Value::from_iter(host.extra.iter().map(|fact| (fact.name.as_str(), fact.value.as_str())));
    let fields =
        json!({ "problems": problems.collect::<Value>(), "facts": facts, "version": setup::VERSION });
    let text = if faults.is_empty() { "Nothing is wrong.".into() } else { entries.join("\n") };
    Reply { text, fields, failed: !faults.is_empty() }
}

async fn other_faults(workspace: &Workspace) -> Vec<Fault> {
    let mut faults = workspace.settings.faults.clone();
    let mut add = |what: String, fix: &str| faults.push(Fault { what, fix: fix.into() });
    let settings = &workspace.settings;
    match settings.source(Setting::Enabled) {
        _ if settings.is_enabled => {}
        settings::Source::Environment => {
            add("Baton is off, by BATON_ENABLED.".into(), "Unset that variable.")
        }
        _ => add("Baton is off.".into(), "Run `/baton on`."),
    }
    let gauge = workspace.session.borrow().gauge.clone();
    if gauge.lines(settings).is_some_and(|lines| lines.is_capped) {
        let (value, wall) =
            (settings.value(Setting::Threshold, None), short_number(gauge.wall().unwrap_or(0)));
        add(
            format!(
                "The threshold {value} leaves too little room below the host's limit of {wall}, so it is capped."
            ),
            "Run `/baton threshold auto`, or give a lower one.",
        );
    }
    if gauge.wall().is_none()
        && !workspace.situation.is_shell()
        && !matches!(settings.threshold, Some(Threshold::Tokens(_)))
    {
        add(
            "The size of this model's context window is not known.".into(),
            "Give a threshold in tokens, such as `/baton threshold 150k`.",
        );
    }
    let host = &workspace.situation.host;
    if let Some(engine) = Inspection::read(&host.name, &host.extra).context_engine {
        add(
            format!(
                "The context engine is {}, so Baton can only add its brief after that engine's compaction.",
                one_line(&engine, 60)
            ),
            "Run `hermes config set context.engine baton`.",
        );
    }
    if let Err(problem) = workspace.store().probe(&workspace.salt(12)).await {
        add(sentence(&problem.to_string()), "Fix the store's folder, or point BATON_HOME at another.");
    }

    if settings.store_problem.is_none() {
        match store_faults(workspace).await {
            Ok(found) => faults.extend(found),
            Err(problem) => {
                add(sentence(&problem.to_string()), "Fix the store's folder, or point BATON_HOME at another.")
            }
        }
    }
    faults
}

async fn store_faults(workspace: &Workspace) -> Result<Vec<Fault>> {
    let (repository, mut faults) = (workspace.repository(), Vec::new());
    let mut sessions = vec![(workspace.own.clone(), workspace.session_id.clone())];
    if workspace.situation.sees_project() {
        if !Index::is_sound(repository).await? {
            let effort = if workspace.situation.is_shell() { Effort::LARGE } else { Effort::SMALL };
            upkeep::rebuild(repository, effort, &workspace.salt(8)).await?;
            faults.push(Fault {
                what: "This repository's index was damaged, and is being built again from its sessions."
                    .into(),
                fix: "Run `baton import` in a shell to finish that now.".into(),
            });
        }
        let index = crate::memory::sessions::index(workspace.source(), repository).await?;
        let limit =
            if workspace.situation.is_shell() { MAX_SESSIONS_CHECKED.1 } else { MAX_SESSIONS_CHECKED.0 };
        let others = index.sessions().into_iter().filter(|row| row.name() != workspace.own.name).take(limit);
        sessions.extend(others.map(|row| (repository.session(&row.name()), row.id().to_owned())));
    }
    for (folder, id) in sessions {
        if !is_sound(&folder).await? {
            let id = one_line(&id, 120);
            faults.push(Fault {
                what: format!("The stored files of session {id} are damaged."),
                fix: format!("Its next turn records it anew, if it still has its transcript. `/baton prune {id}` erases it."),
            });
        }
    }
    Ok(faults)
}

async fn is_sound(folder: &SessionFolder) -> Result<bool> {
    /// Each is a read, so a long log is checked at its end.
    const MAX_PIECES: usize = 16;
    let head = match Head::find(folder, Access::Shared).await? {
        Found::Nothing => return Ok(true),
        Found::Damaged => return Ok(false),
        Found::Sound(head) => *head,
    };
    let reader = Reader { folder: folder.clone(), access: Access::Shared, head };
    for number in (0..reader.head.card.end.piece).rev().take(MAX_PIECES) {
        if reader.piece(number).await?.is_none() {
            return Ok(false);
        }
    }
    Ok(true)
}
