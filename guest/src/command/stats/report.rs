//! The totals as tables with bars, and as JSON.

use super::LeftOut;
use super::totals::{Totals, Trial};
use crate::command::colour::{Colour, painted};
use crate::text::short_number;
use crate::transcript::tally::Tokens;
use crate::watch::simulation::prices::{self, cost};
use crate::wording::stats::{self as words, Assumptions, Coverage};
use serde_json::{Value, json};

const COLUMNS: usize = 79;
/// A small saving must not fill the line because it is the largest.
const LEAST_FULL_BAR_PERCENT: f64 = 25.0;
const EIGHTHS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];

pub struct Report<'a> {
    pub totals: &'a Totals,
    pub coverage: Coverage,
    /// What the user types before a verb.
    pub prefix: &'static str,
    pub left_out: &'a [LeftOut],
}

impl Report<'_> {
    pub fn fields(&self) -> Value {
        let Self { totals, .. } = self;
        let policy = |trial: &Trial| {
            json!({
                "setting": trial.policy.lines().join(", "),
                "command": self.command(trial),
                "handoffs": trial.handoffs,
                "saved_percent": totals.saved_percent(trial),
            })
        };
        let left_out = |file: &LeftOut| json!({ "file": file.name, "cause": file.cause.to_string() });
        json!({
            "sessions": totals.sessions,
            "requests": totals.requests,
            "tokens": {
                "input": totals.tokens.input,
                "cache_write": totals.tokens.cache_write(),
                "cache_read": totals.tokens.cache_read,
                "output": totals.tokens.output,
            },
            "handoffs_made": totals.handoffs_made(),
            "summaries_avoided": totals.summaries_avoided(),
            "policies": self.single_settings().map(policy).collect::<Value>(),
            "combination": self.combination().map(policy),
            "left_out": self.left_out.iter().map(left_out).collect::<Value>(),
        })
    }

    pub fn text(&self, has_colour: bool) -> String {
        let Self { totals, coverage, .. } = *self;
        let mut parts = vec![wrap(&words::heading(coverage, totals.sessions, totals.requests))];
        if totals.requests > 0 {
            parts.push(self.token_table(has_colour));
        }
        if totals.sessions > 0 {
            parts.push(wrap(&words::handoffs(totals.handoffs_made(), totals.summaries_avoided())));
        }
        if totals.requests > 0 {
            parts.extend([self.policy_table(has_colour), wrap(&words::assumptions(&assumptions()))]);
        }
        let notes = totals.gaps.sentences().into_iter().chain(coverage.sentences(self.left_out.len()));
        parts.push(notes.map(|note| wrap(&note)).collect::<Vec<_>>().join("\n"));
        parts.join("\n\n").trim_end().into()
    }

    fn single_settings(&self) -> impl Iterator<Item = &Trial> {
        self.totals.trials.iter().filter(|trial| trial.fits_a_window && !trial.policy.is_combination())
    }

    /// The best threshold with `idle on`, if that saves more than any one setting.
    fn combination(&self) -> Option<&Trial> {
        let saved = |trial: &Trial| self.totals.saved_percent(trial);
        let best_alone = self.single_settings().map(saved).fold(0.0, f64::max);
        let combinations = self.totals.trials.iter().filter(|trial| trial.policy.is_combination());
        combinations
            .filter(|trial| saved(trial) > best_alone)
            .max_by(|one, other| saved(one).total_cmp(&saved(other)))
    }

    fn command(&self, trial: &Trial) -> String {
        let commands: Vec<String> =
            trial.policy.lines().iter().map(|line| format!("{} {line}", self.prefix)).collect();
        commands.join(if self.prefix.starts_with('/') { " and " } else { " && " })
    }

    fn token_table(&self, has_colour: bool) -> String {
        let (all, none) = (self.totals.tokens, Tokens::default());
        let Tokens { input, short_cache_write, hour_cache_write, cache_read, output } = all;
        let kinds = [
            Tokens { input, ..none },
            Tokens { short_cache_write, hour_cache_write, ..none },
            Tokens { cache_read, ..none },
            Tokens { output, ..none },
        ];
        let [kind, tokens, share] = words::TOKEN_COLUMNS;
        let mut table = format!("{kind:<11}  {tokens:>7}  {share}");
        for (name, tokens) in words::TOKEN_KINDS.into_iter().zip(kinds) {
            let share = cost(tokens) as f64 / cost(all).max(1) as f64;
            let percent = (share * 100.0).round() as u32;
            let start = format!("\n{name:<11}  {:>7}  {percent:>3}% ", short(tokens.sent() + tokens.output));
            table += (start.clone() + &painted(bar(share, COLUMNS - start.len()), Colour::Cyan, has_colour))
                .trim_end();
        }
        table
    }

    fn policy_table(&self, has_colour: bool) -> String {
        let trials = self.single_settings().chain(self.combination());
        let rows: Vec<_> = trials
            .map(|trial| (self.command(trial), trial.handoffs, self.totals.saved_percent(trial)))
            .collect();
        let [setting, handoffs, saved] = words::POLICY_COLUMNS;
        let width = rows.iter().map(|(command, ..)| command.len()).fold(setting.len(), usize::max);
        let full_percent =
            rows.iter().map(|(.., percent)| percent.abs()).fold(LEAST_FULL_BAR_PERCENT, f64::max);
        let mut table = format!("{setting:<width$}  {handoffs:>8}  {saved:>7}");
        for (command, handoffs, percent) in rows {
            let start = format!("\n{command:<width$}  {handoffs:>8}  {percent:>6.1}% ");
            let (share, room) = (percent.abs() / full_percent, COLUMNS.saturating_sub(start.len()));
            let drawn = match percent < 0.0 {
                true => painted("░".repeat((share * room as f64).ceil() as usize), Colour::Red, has_colour),
                false => painted(bar(share, room), Colour::Green, has_colour),
            };
            table += (start + &drawn).trim_end();
        }
        table
    }
}

fn assumptions() -> Assumptions {
    let weight = |price: u64| decimal(price, prices::INPUT);
    Assumptions {
        cache_read: weight(prices::CACHE_READ),
        short_cache_write: weight(prices::SHORT_CACHE_WRITE),
        hour_cache_write: weight(prices::HOUR_CACHE_WRITE),
        output: weight(prices::OUTPUT),
        reread_tokens: short_number(prices::REREAD_TOKENS),
    }
}

/// With at most two places.
fn decimal(numerator: u64, denominator: u64) -> String {
    ((numerator * 100 / denominator) as f64 / 100.0).to_string()
}

fn short(tokens: u64) -> String {
    u32::try_from(tokens).map_or_else(|_| format!("{}m", tokens / 1_000_000), short_number)
}

fn bar(share: f64, room: usize) -> String {
    let eighths = (share.min(1.0) * (room * 8) as f64).round() as usize;
    "█".repeat(eighths / 8) + EIGHTHS[eighths % 8]
}

/// Breaks a paragraph of Baton's own words into lines.
fn wrap(paragraph: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in paragraph.split(' ') {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < COLUMNS => line.extend([" ", word]),
            _ => lines.push(word.into()),
        }
    }
    lines.join("\n")
}
