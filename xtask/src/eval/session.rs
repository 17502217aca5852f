//! Reads Claude Code and pi sessions with none of the guest's code, so that it cannot mark itself.

use anyhow::{Context, Result};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::path::Path;

pub type Names = BTreeSet<String>;

const NOT_TYPED: [&str; 5] = ["<", "/", "[Request interrupted", "Caveat:", "This session is being continued"];

#[derive(Clone, Default)]
pub struct Row {
    pub json: String,
    /// What the user typed, unless a rewind abandoned it.
    pub prompt: Option<String>,
    /// What the host's model wrote at a compaction.
    pub summary: Option<String>,
    /// What the agent said.
    pub reply: Option<String>,
    /// What a shell command printed.
    pub output: Option<String>,
    /// All that the model saw or wrote.
    pub text: String,
    pub names: Names,
    /// The names in the arguments of each tool call.
    pub calls: Vec<Names>,
    pub is_agents: bool,
    parent: Value,
}

pub fn read(file: &Path) -> Result<Vec<Row>> {
    let text = std::fs::read_to_string(file).with_context(|| format!("cannot read {}", file.display()))?;
    let mut rows: Vec<Row> = Vec::new();
    for row in text.trim_start_matches('\u{feff}').lines().map(Row::new) {
        let is_sibling = |other: &Row| other.prompt.is_some() && other.parent == row.parent;
        if let Some(fork) =
            rows.iter().position(is_sibling).filter(|_| row.prompt.is_some() && row.parent.is_string())
        {
            rows[fork..].iter_mut().for_each(|abandoned| abandoned.prompt = None);
        }
        rows.push(row);
    }
    Ok(rows)
}

impl Row {
    fn new(line: &str) -> Self {
        let value: Value = serde_json::from_str(line).unwrap_or_default();
        let mut row = Self { json: line.into(), ..Self::default() };
        if value["isSidechain"] == true {
            return row;
        }
        let (role, content) = (&value["message"]["role"], &value["message"]["content"]);
        let blocks = content.as_array().map_or(&[][..], Vec::as_slice);
        let said = text_of(content);
        if value["isCompactSummary"] == true || value["type"] == "compaction" {
            row.summary = Some(value["summary"].as_str().map_or(said, String::from));
            return row;
        }
        let results: Vec<_> = blocks.iter().filter_map(|block| block.get("content").map(text_of)).collect();
        let arguments = blocks.iter().filter_map(|block| block.get("input").or(block.get("arguments")));
        let arguments: Vec<_> = arguments.map(every_string).collect();
        let is_typed = role == "user"
            && results.is_empty()
            && value["isMeta"] != true
            && value["planContent"].is_null()
            && !NOT_TYPED.iter().any(|start| said.trim_start().starts_with(start));
        row.prompt = Some(said.trim().to_owned()).filter(|prompt| is_typed && !prompt.is_empty());
        row.reply = Some(said.clone()).filter(|said| role == "assistant" && !said.trim().is_empty());
        row.output = match value["message"]["toolName"].as_str() {
            Some(tool) => (tool == "bash").then(|| said.clone()),
            None => results.first().filter(|_| value["toolUseResult"]["stdout"].is_string()).cloned(),
        };
        row.calls = arguments.iter().map(|arguments| names(arguments)).collect();
        row.text = [vec![said], results, arguments].concat().join("\n");
        row.names = names(&row.text);
        row.is_agents = role == "assistant";
        row.parent = value.get("parentUuid").unwrap_or(&value["parentId"]).clone();
        row
    }

    pub fn retype(&mut self, prompt: &str) -> Result<()> {
        let mut value: Value = serde_json::from_str(&self.json)?;
        value["message"]["content"] = json!([{ "type": "text", "text": prompt }]);
        self.json = value.to_string();
        Ok(())
    }
}

fn text_of(content: &Value) -> String {
    match content {
        Value::Array(blocks) => {
            blocks.iter().filter_map(|block| block["text"].as_str()).collect::<Vec<_>>().join("\n")
        }
        _ => content.as_str().unwrap_or_default().into(),
    }
}

fn every_string(value: &Value) -> String {
    match value {
        Value::Array(items) => items.iter().map(|item| every_string(item) + "\n").collect(),
        Value::Object(fields) => fields.values().map(|field| every_string(field) + "\n").collect(),
        _ => value.as_str().unwrap_or_default().into(),
    }
}

/// File names, and identifiers of several words.
pub fn names(text: &str) -> Names {
    let mut found = Names::new();
    for run in text.split(|c: char| !c.is_ascii_alphanumeric() && !"_-.(".contains(c)) {
        let file = run.rsplit('(').next().unwrap_or_default().trim_matches(['.', '-']);
        let is_extension =
            |end: &str| (1..=5).contains(&end.len()) && end.bytes().all(|byte| byte.is_ascii_lowercase());
        if file.split_once('.').is_some_and(|(stem, end)| stem.len() > 1 && is_extension(end)) {
            found.insert(file.into());
            continue;
        }
        let is_compound = |word: &&str| {
            let mut pairs = word.as_bytes().windows(2).skip(1);
            word.starts_with(|c: char| c.is_ascii_alphabetic())
                && pairs.any(|pair| {
                    pair[0] == b'_' || (pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase())
                })
        };
        found.extend(run.split(['-', '.', '(']).filter(is_compound).map(String::from));
    }
    found
}
