//! Patterns, which state what matters about a value and leave the rest free.

use super::template::{Variables, expand};
use anyhow::{Context, Result, bail, ensure};
use regex_lite::{Regex, RegexBuilder};
use serde_json::Value;
use std::sync::LazyLock;

/// The names of the effects, as the WIT lists them.
pub static EFFECTS: LazyLock<Vec<&str>> = LazyLock::new(|| {
    let lines = include_str!("../../../wit/baton.wit").lines().map(str::trim);
    let cases = lines.skip_while(|line| *line != "variant effect {").skip(1).take_while(|line| *line != "}");
    cases.filter(|line| !line.starts_with("//")).filter_map(|line| line.split(['(', ',']).next()).collect()
});

/// Says what `value` fails to be, if anything. An error is a fault in the pattern.
pub fn mismatch(pattern: &Value, value: &Value, variables: &mut Variables) -> Result<Option<String>> {
    match pattern {
        Value::Array(all) => {
            all.iter().find_map(|pattern| mismatch(pattern, value, variables).transpose()).transpose()
        }
        Value::Object(fields) => fields
            .iter()
            .find_map(|(name, pattern)| field_mismatch(name, pattern, value, variables).transpose())
            .transpose(),
        Value::String(source) => {
            let regex = regex(&expand(source, variables)?)?;
            let Some(found) = text_of(value).and_then(|text| regex.captures(text)) else {
                return Ok(Some(format!("does not match /{:.200}/", regex.as_str())));
            };
            let captured = regex.capture_names().flatten().filter_map(|name| Some((name, found.name(name)?)));
            variables.extend(captured.map(|(name, text)| (name.into(), text.as_str().into())));
            Ok(None)
        }
        literal => Ok((literal != value).then(|| format!("is not {literal}"))),
    }
}

pub enum EffectMatch {
    OtherEffect,
    Yes,
    /// With what it fails to be.
    No(String),
}

/// `matcher` is `"tags"` or `{"tags": pattern}`.
pub fn match_effect(matcher: &Value, effect: &Value, variables: &mut Variables) -> Result<EffectMatch> {
    let (tags, pattern) = match matcher {
        Value::String(tags) => (tags, None),
        Value::Object(fields) => {
            match fields.iter().filter(|(name, _)| *name != "times").collect::<Vec<_>>()[..] {
                [(tags, pattern)] => (tags, Some(pattern).filter(|pattern| !pattern.is_null())),
                _ => bail!("{matcher} must name one effect"),
            }
        }
        _ => bail!("{matcher} names no effect"),
    };
    let mut is_named = false;
    for tag in tags.split('|') {
        // A misspelt name under `never` would be a check that cannot fail.
        ensure!(EFFECTS.contains(&tag), "there is no effect `{tag}`");
        is_named |= effect["tag"] == tag;
    }
    if !is_named {
        return Ok(EffectMatch::OtherEffect);
    }
    let Some(pattern) = pattern else { return Ok(EffectMatch::Yes) };
    // Of several effects, some may lack a field that the others have.
    if !tags.contains('|') {
        check_field_names(pattern, &effect["val"]).with_context(|| format!("in {matcher}"))?;
    }
    Ok(mismatch(pattern, &effect["val"], variables)?.map_or(EffectMatch::Yes, EffectMatch::No))
}

/// A misspelt field never matches, so under `never` or `not` it would be a check that cannot fail.
fn check_field_names(pattern: &Value, payload: &Value) -> Result<()> {
    match pattern {
        Value::Array(all) => all.iter().try_for_each(|pattern| check_field_names(pattern, payload)),
        Value::Object(fields) => fields.iter().try_for_each(|(name, inner)| match name.as_str() {
            "not" => check_field_names(inner, payload),
            "min" | "max" | "json" => Ok(()),
            _ if payload.get(name).is_some() => Ok(()),
            _ => bail!("the effect has no field `{name}`"),
        }),
        _ => Ok(()),
    }
}

pub fn effect_matches(matcher: &Value, effect: &Value, variables: &mut Variables) -> Result<bool> {
    Ok(matches!(match_effect(matcher, effect, variables)?, EffectMatch::Yes))
}

pub fn regex(source: &str) -> Result<Regex> {
    Ok(RegexBuilder::new(source).case_insensitive(true).dot_matches_new_line(true).build()?)
}

fn field_mismatch(
    name: &str,
    pattern: &Value,
    value: &Value,
    variables: &mut Variables,
) -> Result<Option<String>> {
    let size = || value.as_u64().or_else(|| Some(text_of(value)?.encode_utf16().count() as u64));
    Ok(match name {
        "not" => mismatch(pattern, value, variables)?.is_none().then(|| format!("matches {pattern}")),
        "min" | "max" => {
            let (Some(size), Some(bound)) = (size(), pattern.as_u64()) else {
                bail!("`{name}` compares sizes")
            };
            let is_past = if name == "min" { size < bound } else { size > bound };
            is_past.then(|| format!("is {size}, and the {name} is {bound}"))
        }
        "json" => match text_of(value).map(serde_json::from_str) {
            Some(Ok(parsed)) => mismatch(pattern, &parsed, variables)?,
            _ => Some("is not JSON".into()),
        },
        _ => match name.parse::<usize>().map_or(value.get(name), |index| value.get(index)) {
            Some(field) => mismatch(pattern, field, variables)?.map(|reason| format!("`{name}` {reason}")),
            None => Some(format!("has no `{name}`")),
        },
    })
}

/// A record stands for its main text.
fn text_of(value: &Value) -> Option<&str> {
    value.as_str().or_else(|| ["text", "brief", "prompt"].iter().find_map(|name| value[name].as_str()))
}
