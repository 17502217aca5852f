//! `help`: the everyday verbs, all of them, or one explained.

use super::Reply;
use super::grammar::{EVERY_VERB, GROUPS, Group, VERBS, Verb};
use super::verb_line::VerbLine;
use crate::host::problem::Result;
use crate::wording::help::INTRODUCTION;
use serde_json::{Value, json};

pub fn help(line: &VerbLine) -> Result<Reply> {
    if line.text.is_empty() {
        let overview = help_overview("/baton", line.has(&EVERY_VERB), &[]);
        return Ok(Reply::new(overview, fields(VERBS)));
    }
    let verb = Verb::named(line.text)?;
    Ok(Reply::new(explanation(verb), fields(std::slice::from_ref(verb))))
}

/// `program` is what stands before a verb. `shell_verbs` has the name and the summary of those that no host has.
pub fn help_overview(program: &str, lists_all: bool, shell_verbs: &[(&str, String)]) -> String {
    let mut text = format!("{program} VERB\n\n{INTRODUCTION}\n");
    for group in GROUPS.into_iter().filter(|group| lists_all || group.is_everyday()) {
        text += &format!("\n{}:\n", group.title());
        text.extend(group.verbs().map(|verb| row(verb.name, verb.summary)));
    }
    if !shell_verbs.is_empty() {
        text += "\nIn a shell only:\n";
        text.extend(shell_verbs.iter().map(|(name, summary)| row(name, summary)));
    }
    if !lists_all {
        let names: Vec<&str> = Group::Settings.verbs().map(|verb| verb.name).collect();
        text += &format!("\n{}:\n  {}\n", Group::Settings.title(), names.join(" "));
    }
    text += &format!("\n`{program} help VERB` explains one.");
    if !lists_all {
        text += &format!(" `{program} help --all` lists every verb.");
    }
    text
}

fn row(name: &str, summary: &str) -> String {
    format!("  {name:<11} {summary}\n")
}

fn explanation(verb: &Verb) -> String {
    let options = (!verb.flags.is_empty()).then(|| "[OPTIONS]".to_owned());
    let form = [Some(verb.name.to_owned()), options, verb.words.map(|words| words.form())];
    let form: Vec<String> = form.into_iter().flatten().collect();
    let mut text = format!("/baton {}\n\n{}.\n\n{}", form.join(" "), verb.summary, verb.explanation());
    if !verb.flags.is_empty() {
        text += "\n";
        text.extend(verb.flags.iter().map(|flag| format!("\n  {:<16} {}", flag.form(), flag.help)));
    }
    text
}

fn fields(verbs: &[Verb]) -> Value {
    let describe =
        |verb: &Verb| json!({ "name": verb.name, "arguments": verb.arguments(), "summary": verb.summary });
    json!({ "verbs": verbs.iter().map(describe).collect::<Value>() })
}
