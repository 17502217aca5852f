//! Edits a file of settings in JSON, and keeps the user's comments.

use crate::files::{self, BYTE_ORDER_MARK};
use anyhow::{Context, Result};
use jsonc_parser::cst::{CstInputValue, CstLeafNode, CstNode, CstObject, CstRootNode};
use serde_json::Value;
use std::path::{Path, PathBuf};

const NO_SETTINGS: &str = "{}\n";

pub struct Settings {
    pub file: PathBuf,
    /// The file's byte order mark, if it has one.
    mark: String,
    saved: String,
    root: CstRootNode,
}

impl Settings {
    /// A file that is missing, empty or all comments counts as an empty object.
    pub fn read(file: &Path) -> Result<Self> {
        let whole = files::read(file)?.unwrap_or_default();
        let (mark, text) = whole.split_at(whole.len() - whole.trim_start_matches(BYTE_ORDER_MARK).len());
        let text = if text.trim().is_empty() { NO_SETTINGS } else { text };
        let root = parse(text).with_context(|| left_alone(file))?;
        Ok(Self { file: file.into(), mark: mark.into(), saved: root.to_string(), root })
    }

    pub fn object(&self) -> CstObject {
        self.root.object_value_or_set()
    }

    pub fn text(&self) -> String {
        self.root.to_string()
    }

    pub fn has_changed(&self) -> bool {
        self.text() != self.saved
    }

    /// It has neither a setting nor a comment.
    pub fn is_blank(&self) -> bool {
        self.text().split_whitespace().collect::<String>() == NO_SETTINGS.trim()
    }

    /// Adds `item` to the list `key`, inside the nested objects `sections`. What is missing of those is created.
    pub fn append(&mut self, sections: &[&str], key: &str, item: Value) -> Result<()> {
        let is_not = |key: &str, kind: &str| format!("{}: `{key}` is not {kind}", left_alone(&self.file));
        let mut object = self.object();
        for section in sections {
            object = object.object_value_or_create(section).with_context(|| is_not(section, "an object"))?;
        }
        object.array_value_or_create(key).with_context(|| is_not(key, "a list"))?.append(input(item));
        Ok(())
    }

    /// Removes what `find` gives until it gives nothing, with each list or object that held nothing else.
    pub fn remove_all(&mut self, find: impl Fn(&CstObject) -> Option<CstNode>) -> Result<()> {
        let next = |settings: &Self| find(&settings.object()).map(with_emptied_containers);
        while let Some(node) = next(self) {
            let (before, comments) = (parse(&self.text())?, count_comments(&self.whole()));
            node.remove();
            // The editor takes the comments on the same lines along.
            if count_comments(&self.whole()) < comments {
                self.root = before;
                if let Some(node) = next(self) {
                    remove_around_comments(node);
                }
            }
            self.root = parse(&self.text()).with_context(|| left_alone(&self.file))?;
        }
        Ok(())
    }

    pub fn save(&self) -> Result<()> {
        files::replace(&self.file, &self.text_to_save())
    }

    pub fn text_to_save(&self) -> String {
        format!("{}{}", self.mark, self.root)
    }

    fn whole(&self) -> CstNode {
        self.root.clone().into()
    }
}

/// The elements of the list `key`, if there is one.
pub fn elements(object: &CstObject, key: &str) -> Vec<CstNode> {
    object.array_value(key).map(|list| list.elements()).unwrap_or_default()
}

fn left_alone(file: &Path) -> String {
    format!("{} was left alone", file.display())
}

fn parse(text: &str) -> Result<CstRootNode> {
    let root = CstRootNode::parse(text, &Default::default())?;
    root.object_value_or_create().context("it is not an object")?;
    Ok(root)
}

fn input(value: Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(value) => value.into(),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => text.into(),
        Value::Array(items) => CstInputValue::Array(items.into_iter().map(input).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.into_iter().map(|(key, value)| (key, input(value))).collect())
        }
    }
}

/// The outermost property that holds nothing but `node`, or else `node` itself.
fn with_emptied_containers(node: CstNode) -> CstNode {
    let is_all_in = |container: &CstNode| {
        container.children_exclude_trivia_and_tokens().len() == 1
            && !container.children().iter().any(CstNode::is_comment)
    };
    let container = node.parent().map(CstNode::from).filter(is_all_in);
    match container.and_then(|container| container.parent()?.as_object_prop()) {
        Some(property) => with_emptied_containers(property.into()),
        None => node,
    }
}

fn count_comments(node: &CstNode) -> usize {
    usize::from(node.is_comment()) + node.children().iter().map(count_comments).sum::<usize>()
}

/// Erases a member and its comma, and leaves all space and comments where they are.
fn remove_around_comments(member: CstNode) {
    let comma = member.trailing_comma().map(CstNode::from);
    if let Some(comma) = comma.or_else(|| member.previous_siblings().find(CstNode::is_comma)) {
        comma.remove();
    }
    erase(member);
}

fn erase(node: CstNode) {
    match node {
        CstNode::Container(container) => container.children().into_iter().for_each(erase),
        CstNode::Leaf(leaf) => match leaf {
            CstLeafNode::Token(token) => token.remove(),
            CstLeafNode::StringLit(text) => text.set_raw_value(String::new()),
            CstLeafNode::WordLit(word) => word.set_raw_value(String::new()),
            CstLeafNode::NumberLit(number) => number.set_raw_value(String::new()),
            // Only a string can be given an empty spelling.
            CstLeafNode::BooleanLit(value) => value.replace_with("".into()).into_iter().for_each(erase),
            CstLeafNode::NullKeyword(null) => null.replace_with("".into()).into_iter().for_each(erase),
            CstLeafNode::Comment(_) | CstLeafNode::Newline(_) | CstLeafNode::Whitespace(_) => {}
        },
    }
}
