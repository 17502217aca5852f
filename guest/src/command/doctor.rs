//! `doctor`: what is wrong with the set-up, each with its fix.

use super::Reply;
use crate::history::head::{Found, Head};
use crate::history::reader::LogReader;
use crate::host::problem::Result;
use crate::index::Index;
use crate::index::update::{self, Effort};
use crate::session::Workspace;
use crate::settings::{self, Setting, SetupFault, Threshold};
use crate::setup::{self, internal::Inspection};
use crate::store::session::{Access, SessionFolder};
use crate::text::{count, one_line, short_number};
use serde_json::{Value, json};

/// Each costs the reading of a log.
const MAX_SESSIONS_CHECKED_IN_A_HOST: usize = 5;
const MAX_SESSIONS_CHECKED_IN_A_SHELL: usize = 200;

pub async fn doctor(workspace: &Workspace) -> Reply {
    let host = &workspace.situation.host;
    let mut faults = setup::check_hosts(workspace.store(), host).await;
    let mut unchecked_sessions = 0;
    // A host that Baton cannot work in would have the blame fall on the store or the model too.
    if !workspace.facts().is_unfit() {
        faults.extend(settings_faults(workspace));
        match check_store(workspace, &mut faults).await {
            Ok(unchecked) => unchecked_sessions = unchecked,
            Err(problem) => faults.push(SetupFault {
                what: problem.as_sentence(),
                fix: "Fix the store's folder, or point BATON_HOME at another.".into(),
            }),
        }
    }

    let entries: Vec<String> =
        faults.iter().map(|fault| format!("{}\n  {}", fault.what, fault.fix)).collect();
    let problems = faults.iter().map(|fault| json!({ "problem": fault.what, "fix": fault.fix }));
    let facts = Value::from_iter(host.extra.iter().map(|fact| (fact.name.as_str(), fact.value.as_str())));
    let fields =
        json!({ "problems": problems.collect::<Value>(), "facts": facts, "version": setup::VERSION });
    let mut text = if faults.is_empty() { "Nothing is wrong.".into() } else { entries.join("\n") };
    if unchecked_sessions > 0 {
        text += &format!("\nNot checked: the files of {}.", count(unchecked_sessions, "earlier session"));
    }
    Reply { text, fields, failed: !faults.is_empty() }
}

fn settings_faults(workspace: &Workspace) -> Vec<SetupFault> {
    let mut faults = workspace.settings.faults.clone();
    let mut add = |what: String, fix: &str| faults.push(SetupFault { what, fix: fix.into() });
    let settings = &workspace.settings;
    match settings.source(Setting::Enabled) {
        _ if settings.is_enabled => {}
        settings::Layer::Environment => add("Baton is off, by BATON_ENABLED.".into(), "Unset that variable."),
        _ => add("Baton is off.".into(), "Run `/baton on`."),
    }
    let gauge = workspace.session.borrow().gauge.clone();
    if gauge.thresholds(settings).is_some_and(|lines| lines.is_capped) {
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
    faults
}

/// Returns how many of the repository's sessions it has not looked at.
async fn check_store(workspace: &Workspace, faults: &mut Vec<SetupFault>) -> Result<usize> {
    workspace.store().probe(&workspace.salt(12)).await?;
    if let Some(problem) = &workspace.settings.store_problem {
        return Err(problem.clone());
    }
    let (repository, mut unchecked) = (workspace.repository(), 0);
    let mut sessions = vec![(workspace.own.clone(), workspace.session_id.clone())];
    if workspace.situation.is_owner_present() {
        if !Index::is_sound(repository).await? {
            let effort = Effort::of(&workspace.situation);
            update::rebuild(repository, effort, &workspace.salt(8)).await?;
            faults.push(SetupFault {
                what: "This repository's index was damaged, and is being built again from its sessions."
                    .into(),
                fix: "Run `baton import` in a shell to finish that now.".into(),
            });
        }
        let index = crate::memory::sessions::index(workspace.source(), repository).await?;
        let limit = if workspace.situation.is_shell() {
            MAX_SESSIONS_CHECKED_IN_A_SHELL
        } else {
            MAX_SESSIONS_CHECKED_IN_A_HOST
        };
        let mut others = index.sessions();
        others.retain(|row| row.name() != workspace.own.name);
        unchecked = others.len().saturating_sub(limit);
        sessions.extend(
            others.iter().take(limit).map(|row| (repository.session(&row.name()), row.id().to_owned())),
        );
    }
    for (folder, id) in sessions {
        if !is_sound(&folder).await? {
            let id = one_line(&id, 120);
            faults.push(SetupFault {
                what: format!("The stored files of session {id} are damaged."),
                fix: format!("Its next turn records it anew, if it still has its transcript. `/baton prune {id}` erases it."),
            });
        }
    }
    Ok(unchecked)
}

async fn is_sound(folder: &SessionFolder) -> Result<bool> {
    Ok(!folder.state().await?.was_damaged
        && is_log_sound(folder, Access::Shared).await?
        && is_log_sound(folder, Access::Private).await?)
}

async fn is_log_sound(folder: &SessionFolder, access: Access) -> Result<bool> {
    /// Each is a read, so a long log is checked at its end.
    const MAX_PIECES: usize = 16;
    let head = match Head::find(folder, access).await? {
        Found::Nothing => return Ok(true),
        Found::Damaged => return Ok(false),
        Found::Sound(head) => *head,
    };
    let reader = LogReader { folder: folder.clone(), access, head };
    for number in (0..=reader.head.card.end.piece).rev().take(MAX_PIECES) {
        if !reader.piece(number).await?.is_some_and(|piece| crate::log::is_sound(&piece)) {
            return Ok(false);
        }
    }
    Ok(true)
}
