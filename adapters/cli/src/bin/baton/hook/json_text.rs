//! Edits JSON as text. The parser's own editor would lay out afresh each list and object that it touches.

use anyhow::{Context, Result};
use jsonc_parser::ast::Value as Node;
use jsonc_parser::common::{Range, Ranged};
use serde::Serialize;
use serde_json::ser::{PrettyFormatter, Serializer};
use serde_json::{Value, json};

pub fn parse(text: &str) -> Result<Node<'_>> {
    jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default())?.value.context("it is empty")
}

/// Adds `item` to the list at `path`, and creates what is missing of that path.
pub fn append(text: &str, path: &[&str], item: Value) -> Result<String> {
    let root = parse(text)?;
    let (mut node, mut name) = (&root, "it".to_owned());
    for (depth, key) in path.iter().enumerate() {
        let object = node.as_object().with_context(|| format!("{name} is not an object"))?;
        let Some(property) = object.get(key) else {
            let value = path[depth + 1..].iter().rfold(json!([item]), |inner, key| json!({ *key: inner }));
            return insert(text, node, &format!("\"{key}\": "), &value);
        };
        (node, name) = (&property.value, format!("`{key}`"));
    }
    node.as_array().with_context(|| format!("{name} is not a list"))?;
    insert(text, node, "", &item)
}

/// Removes a member of a list or an object, with the comma and the space that `append` gave it.
pub fn remove(text: &str, container: &Node, index: usize) -> String {
    let members = members(container);
    let (start, end) = match (index.checked_sub(1), members.get(1)) {
        (Some(previous), _) => (members[previous].end, members[index].end),
        (None, Some(next)) => (members[0].start, next.start),
        (None, None) => (container.start() + 1, container.end() - 1),
    };
    [&text[..start], &text[end..]].concat()
}

pub fn members(container: &Node) -> Vec<Range> {
    match container {
        Node::Object(object) => object.properties.iter().map(Ranged::range).collect(),
        Node::Array(array) => array.elements.iter().map(Ranged::range).collect(),
        _ => Vec::new(),
    }
}

/// The new member gets lines of its own only if its neighbour has.
fn insert(text: &str, container: &Node, label: &str, value: &Value) -> Result<String> {
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let step = text.lines().map(indentation).find(|step| !step.is_empty()).unwrap_or("  ");
    let line_before = |at: usize| text[..at].rsplit('\n').next().unwrap_or_default();
    let on_own_lines = |margin: &str| -> Result<String> {
        let mut serializer =
            Serializer::with_formatter(Vec::new(), PrettyFormatter::with_indent(step.as_bytes()));
        value.serialize(&mut serializer)?;
        let lines = format!("\n{label}{}", String::from_utf8(serializer.into_inner())?);
        Ok(lines.replace('\n', &format!("{newline}{margin}")))
    };
    let (at, addition) = match members(container).last() {
        Some(last) if line_before(last.start).trim().is_empty() => {
            (last.end, format!(",{}", on_own_lines(line_before(last.start))?))
        }
        Some(last) => (last.end, format!(", {label}{value}")),
        None => {
            let margin = indentation(line_before(container.start()));
            (container.start() + 1, format!("{}{newline}{margin}", on_own_lines(&format!("{margin}{step}"))?))
        }
    };
    Ok([&text[..at], &addition, &text[at..]].concat())
}

fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}
