//! Baton in Hermes. Only the plugin itself can show that it loads, and read the host's database.

use super::{Adapter, Program, describe, strings, yaml};
use crate::homes;
use crate::hosts::Host;
use crate::session::pair;
use baton_guest::ADAPTER_WORDING;
use baton_guest::wit::Pair;
use serde_json::Value;
use std::process::Output;

/// The one release whose `doctor` does not give its version.
const FIRST_RELEASE: &str = "0.1.0";

pub fn facts(program: Option<&Program>) -> Vec<Pair> {
    let output = program.and_then(|program| program.run(&["baton", "doctor", "--json"]));
    let printed = output.as_ref().map(|output| String::from_utf8_lossy(&output.stdout)).unwrap_or_default();
    // Other plugins may print as they load.
    let mut objects = printed.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    match objects.find(|object| object["problems"].is_array()) {
        Some(report) => as_reported(&report),
        None => as_set(program, output.as_ref().map(complaint)),
    }
}

fn as_reported(report: &Value) -> Vec<Pair> {
    let facts = report["facts"].as_object().into_iter().flatten();
    let version = pair("baton:hermes", report["version"].as_str().unwrap_or(FIRST_RELEASE));
    facts.filter_map(|(name, value)| Some(pair(name, value.as_str()?))).chain([version]).collect()
}

fn as_set(program: Option<&Program>, error: Option<String>) -> Vec<Pair> {
    let settings = homes::hermes().and_then(|home| yaml(&home.join("config.yaml"))).unwrap_or_default();
    let is_in = |list| strings(&settings["plugins"][list]).any(|name| name == "baton");
    let adapter = (is_in("enabled") || is_in("disabled")).then(|| Adapter {
        is_enabled: !is_in("disabled"),
        error,
        ..Adapter::default()
    });
    let engine = settings["context"]["engine"].as_str().unwrap_or("compressor");
    let other_engine = (adapter.is_some() && engine != "baton").then(|| pair("context-engine", engine));
    describe(Host::Hermes, program, adapter).into_iter().chain(other_engine).collect()
}

fn complaint(output: &Output) -> String {
    let printed = String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into_owned();
    match cause_of_stop(&printed) {
        Some(cause) => cause,
        // Hermes only logs why a plugin failed, and then refuses its command.
        None if printed.contains("'baton'") => "it is enabled, but Hermes has no command `baton`",
        None => printed.lines().last().unwrap_or("`hermes baton doctor` gives no answer"),
    }
    .into()
}

/// From the notice with which the plugin answers when it cannot run the component.
fn cause_of_stop(printed: &str) -> Option<&str> {
    let wording: Value = serde_json::from_str(ADAPTER_WORDING).ok()?;
    let (before, after) = wording["stopped"].as_str()?.split_once("{cause}")?;
    Some(printed.split_once(before)?.1.split_once(after)?.0)
}
