//! `${name}` and `${count*text}` in a case's strings.

use anyhow::{Context, Result};
use std::collections::BTreeMap;

/// What patterns have captured, and `n`, the round of the innermost `repeat`.
pub type Variables = BTreeMap<String, String>;

pub fn expand(template: &str, variables: &Variables) -> Result<String> {
    let mut pieces = template.split("${");
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (inside, rest) = piece.split_once('}').context("a `${` is not closed")?;
        match inside.split_once('*') {
            Some((count, unit)) => text += &unit.repeat(count.parse()?),
            None => {
                text += variables.get(inside).with_context(|| format!("`{inside}` has not been captured"))?
            }
        }
        text += rest;
    }
    Ok(text)
}
