//! What a run did, and where two runs part.

use serde_json::Value;
use std::fmt;

const EXCERPT_CHARS: usize = 400;
const LEAD_IN_CHARS: usize = 60;

/// An effect with its outcome, as [`crate::wire`] spells them.
#[derive(Clone, Debug, PartialEq)]
pub struct Exchange {
    pub session: String,
    pub effect: Value,
    pub outcome: Value,
}

impl Exchange {
    pub fn tag(&self) -> &str {
        self.effect["tag"].as_str().unwrap_or_default()
    }

    fn in_full(&self) -> String {
        format!("{}: {} {} -> {}", self.session, self.tag(), self.effect["val"], self.outcome)
    }
}

impl fmt::Display for Exchange {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let payload = self.effect.get("val").map(|payload| excerpt(&format!(" {payload}"), 0));
        let outcome = self.outcome["tag"].as_str().unwrap_or_default();
        write!(formatter, "{}: {}{} -> {outcome}", self.session, self.tag(), payload.unwrap_or_default())
    }
}

/// Shows the first exchange in which two named traces differ, from just before the difference.
pub fn difference(traces: [(&str, &[Exchange]); 2]) -> Option<String> {
    let [(_, left), (_, right)] = traces;
    let index = (0..left.len().max(right.len())).find(|&index| left.get(index) != right.get(index))?;
    let texts = traces.map(|(_, trace)| trace.get(index).map_or("nothing more".into(), Exchange::in_full));
    let alike = texts[0].chars().zip(texts[1].chars()).take_while(|(left, right)| left == right).count();
    let start = if alike < EXCERPT_CHARS / 2 { 0 } else { alike - LEAD_IN_CHARS };
    let lines = traces
        .iter()
        .zip(&texts)
        .map(|((name, _), text)| format!("\n  {name:>10}: {}", excerpt(text, start)));
    Some(format!("effect {} differs:{}", index + 1, lines.collect::<String>()))
}

pub fn excerpt(text: &str, start: usize) -> String {
    let mut rest = text.chars().skip(start);
    let shown: String = rest.by_ref().take(EXCERPT_CHARS).collect();
    format!("{}{shown}{}", if start > 0 { "…" } else { "" }, if rest.next().is_some() { "…" } else { "" })
}
