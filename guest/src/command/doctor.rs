//! `doctor`: what is wrong with the set-up, each with its fix.

use super::{Reply, sentence};
use crate::json;
use crate::scene::Scene;
use crate::settings::{Fault, Setting, Source, Threshold};
use crate::text::{one_line, short_number};

pub async fn doctor(scene: &Scene) -> Reply {
    let mut faults = scene.settings.faults.clone();
    let mut add = |what: String, fix: &str| faults.push(Fault { what, fix: fix.into() });
    let settings = &scene.settings;
    match settings.source(Setting::Enabled) {
        _ if settings.is_enabled => {}
        Source::Environment => add("Baton is off, by BATON_ENABLED.".into(), "Unset that variable."),
        _ => add("Baton is off.".into(), "Run `/baton on`."),
    }
    let gauge = scene.session.borrow().gauge.clone();
    if gauge.lines(settings).is_some_and(|lines| lines.is_capped) {
        let (value, wall) = (settings.value(Setting::Threshold), short_number(gauge.wall().unwrap_or(0)));
        add(
            format!("The threshold {value} lies at or past the wall of {wall}, so it is capped."),
            "Run `/baton threshold auto`, or give a lower one.",
        );
    }
    if gauge.wall().is_none()
        && !scene.is_shell()
        && !matches!(settings.threshold, Some(Threshold::Tokens(_)))
    {
        add(
            "The size of this model's context window is not known.".into(),
            "Give a line in tokens, such as `/baton threshold 150k`.",
        );
    }
    for fact in &scene.situation.host.extra {
        let value = one_line(&fact.value, 60);
        match fact.name.strip_prefix("adapter:") {
            Some(host) if value == "disabled" => {
                add(format!("Baton is installed for {host}, but is not enabled there."), &enabling(host))
            }
            None if fact.name == "context-engine" => add(
                format!(
                    "The context engine is {value}, so Baton can only add its brief after that engine's compaction."
                ),
                "Run `hermes config set context.engine baton`.",
            ),
            _ => {}
        }
    }
    if let Err(problem) = scene.store.probe(&scene.salt(12)).await {
        add(sentence(&problem.to_string()), "Mend the store's folder, or point BATON_HOME at another.");
    }

    let entries: Vec<String> =
        faults.iter().map(|fault| format!("{}\n  {}", fault.what, fault.fix)).collect();
    let fields = faults.iter().map(|fault| {
        json::object([("problem", fault.what.clone().into()), ("fix", fault.fix.clone().into())])
    });
    let text = if faults.is_empty() { "Nothing is wrong.".into() } else { entries.join("\n") };
    Reply { text, fields: json::object([("problems", fields.collect())]), failed: !faults.is_empty() }
}

fn enabling(host: &str) -> String {
    match host {
        "hermes" => "Run `hermes plugins enable baton`.".into(),
        "claude-code" => "Run `claude plugin enable baton`.".into(),
        _ => format!("Enable it in {host}'s own settings."),
    }
}
