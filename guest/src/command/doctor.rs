//! `doctor`: what is wrong with the set-up, each with its fix.

use super::{Reply, sentence};
use crate::history::{self, Source};
use crate::host::problem::Result;
use crate::host::situation::value_of;
use crate::session::Workspace;
use crate::settings::{self, Fault, Setting, Threshold};
use crate::setup;
use crate::store::chain::HandoffId;
use crate::text::{one_line, short_number};
use serde_json::{Value, json};

/// Each costs the reading of a ledger.
const MAX_SESSIONS_CHECKED: usize = 100;

pub async fn doctor(workspace: &Workspace) -> Reply {
    let host = &workspace.situation.host;
    let mut faults = setup::check_hosts(&workspace.store, host).await;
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
                "The threshold {value} leaves too little room below the wall of {wall}, so it is capped."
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
            "Give a line in tokens, such as `/baton threshold 150k`.",
        );
    }
    if let Some(engine) = value_of(&workspace.situation.host.extra, "context-engine") {
        add(
            format!(
                "The context engine is {}, so Baton can only add its brief after that engine's compaction.",
                one_line(engine, 60)
            ),
            "Run `hermes config set context.engine baton`.",
        );
    }
    if let Err(problem) = workspace.store.probe(&workspace.salt(12)).await {
        add(sentence(&problem.to_string()), "Mend the store's folder, or point BATON_HOME at another.");
    }

    for id in damaged_handoffs(workspace.source()).await.unwrap_or_default() {
        add(
            format!(
                "The ledger of handoff {id} is damaged, or from a newer Baton, so it is rebuilt from the record."
            ),
            &format!(
                "The session's next handoff or `export` saves a sound one. `/baton prune {id}` erases the chain."
            ),
        );
    }
    faults
}

/// Those that this session goes on from and, for the owner, that the project's other sessions do.
async fn damaged_handoffs(source: Source<'_>) -> Result<Vec<HandoffId>> {
    let mut heads: Vec<_> = source.store.head(source.session).await?.into_iter().collect();
    if source.situation.sees_project() {
        heads.extend(source.store.heads(MAX_SESSIONS_CHECKED).await?);
    }
    let mut damaged = Vec::new();
    let mut ids = std::collections::BTreeSet::new();
    ids.extend(heads.iter().flat_map(|head| head.sources()));
    for id in ids {
        if !history::is_intact(source.store, &id).await?
            && source.store.manifest_or_remains(&id).await?.is_some()
        {
            damaged.push(id);
        }
    }
    Ok(damaged)
}
