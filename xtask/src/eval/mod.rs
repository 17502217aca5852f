//! Scores briefs on a folder of real sessions, with no model. `docs/brief.md` defines the figures.

mod plants;
mod session;
mod story;

use crate::build;
use anyhow::{Result, ensure};
use clap::Args;
use fastrand::Rng;
use session::{Names, Row, names};
use std::path::{Path, PathBuf};
use walkdir::WalkDir;
use xshell::{Shell, cmd};

const PLANTED_RULES: usize = 5;
const CALLS_AHEAD: usize = 25;
const RECALLS_PER_SESSION: usize = 100;

#[derive(Args)]
pub struct Options {
    /// Holds Claude Code or pi transcripts, at any depth
    folder: PathBuf,
    /// The brief's length, in characters
    #[arg(long, default_value_t = 24_000)]
    budget: usize,
    /// Chooses what is planted, and where
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

struct Eval<'a> {
    shell: &'a Shell,
    baton: PathBuf,
    scratch: &'a Path,
    budget: usize,
    random: Rng,
    /// Each figure's name, hits and trials.
    figures: Vec<(&'static str, usize, usize)>,
}

pub fn run(shell: &Shell, options: &Options) -> Result<()> {
    let files =
        WalkDir::new(&options.folder).sort_by_file_name().into_iter().collect::<Result<Vec<_>, _>>()?;
    let (baton, scratch) = (build::cli(shell)?, tempfile::tempdir()?);
    let (budget, random) = (options.budget, Rng::with_seed(options.seed));
    let mut eval = Eval { shell, baton, scratch: scratch.path(), budget, random, figures: Vec::new() };
    for file in files.iter().map(|file| file.path()).filter(|file| file.extension() == Some("jsonl".as_ref()))
    {
        let rows = session::read(file)?;
        let prompts: Vec<usize> = (0..rows.len()).filter(|at| rows[*at].prompt.is_some()).collect();
        eprintln!("{}: {} prompts", file.display(), prompts.len());
        if !prompts.is_empty() {
            eval.whole(&rows, &prompts)?;
            eval.planted(&rows, &prompts)?;
            eval.cut_before_prompts(&rows, &prompts)?;
            eval.cut_at_compactions(&rows)?;
        }
    }
    ensure!(!eval.figures.is_empty(), "{} holds no Claude Code or pi session", options.folder.display());
    println!("\n| Figure | Found | Of | Share |\n|---|---|---|---|");
    for (name, hits, trials) in eval.figures.into_iter().filter(|figure| figure.2 > 0) {
        println!("| {name} | {hits} | {trials} | {:.1}% |", 100.0 * hits as f64 / trials as f64);
    }
    Ok(())
}

impl Eval<'_> {
    fn whole(&mut self, rows: &[Row], prompts: &[usize]) -> Result<()> {
        let brief = self.brief(rows, self.budget)?;
        let last = rows[prompts[prompts.len() - 1]].prompt.iter().flat_map(|prompt| prompt.lines()).next();
        let opening: String = last.unwrap_or_default().chars().take(100).collect();
        self.count("Briefs within budget", [brief.chars().count() <= self.budget]);
        self.count("Briefs that fill nine tenths of it", [brief.chars().count() >= self.budget * 9 / 10]);
        self.count("Last prompts kept", [brief.contains(opening.trim())]);

        let store = tempfile::tempdir_in(self.scratch)?;
        self.baton(store.path(), &["write", "session.jsonl", "--session", "eval"])?;
        let used: Names = rows.iter().flat_map(|row| row.calls.iter().flatten().cloned()).collect();
        let left_out = used.iter().filter(|name| !brief.contains(*name));
        for name in self.random.choose_multiple(left_out, RECALLS_PER_SESSION) {
            let answer = self.baton(store.path(), &["recall", "--", name])?;
            self.count("Names left out that one recall finds", [answer.contains(name)]);
        }
        Ok(())
    }

    fn planted(&mut self, rows: &[Row], prompts: &[usize]) -> Result<()> {
        let (&last, earlier) = prompts.split_last().expect("a session has a prompt");
        let mut places = earlier.to_vec();
        self.random.shuffle(&mut places);
        let Some(([first, second], places)) = places.split_first_chunk() else { return Ok(()) };
        let mut rows = rows.to_vec();

        let (rule, reversal) = plants::REVERSALS[self.random.usize(..plants::REVERSALS.len())];
        rows[*first.min(second)].retype(rule)?;
        rows[*first.max(second)].retype(reversal)?;
        let rules = self.random.choose_multiple(plants::RULES, PLANTED_RULES.min(places.len()));
        for (rule, place) in rules.iter().zip(places) {
            let prompt = rows[*place].prompt.clone().unwrap_or_default();
            let forms = [rule.to_string(), format!("{rule}\n{prompt}"), format!("{prompt}\n{rule}")];
            rows[*place].retype(&forms[self.random.usize(..forms.len())])?;
        }
        let (secrets, texts): (Vec<_>, Vec<_>) = plants::secrets(&mut self.random).into_iter().unzip();
        rows[last].retype(&format!("Try these: {}", texts.join(" or ")))?;

        let brief = self.brief(&rows, self.budget)?;
        self.count("Planted rules kept", rules.iter().map(|rule| brief.contains(rule)));
        self.count("Reversals kept, after their rule", [brief.rfind(reversal) > brief.rfind(rule)]);
        // A brief that lacks the prompt says nothing about redaction.
        if brief.contains("Try these") {
            let removed = secrets.iter().map(|secret| !brief.contains(&secret[10..26]));
            self.count("Planted secrets removed", removed);
        }
        Ok(())
    }

    fn cut_before_prompts(&mut self, rows: &[Row], prompts: &[usize]) -> Result<()> {
        let mut cuts = [2, 3, 4].map(|fifths| prompts[prompts.len() * fifths / 5]).to_vec();
        cuts.dedup();
        for cut in cuts.into_iter().filter(|cut| *cut > prompts[0]) {
            let (before, after) = rows.split_at(cut);
            let tail: Vec<char> =
                before.iter().rev().flat_map(|row| row.text.chars().rev()).take(self.budget).collect();
            let (brief, tail) = (self.brief(before, self.budget)?, tail.iter().rev().collect::<String>());
            let (answers, outputs) = (story::answers(before), story::outputs(before));
            self.count("Turns' answers, in the brief", story::found(&answers, &brief));
            self.count("Turns' answers, in a plain tail", story::found(&answers, &tail));
            self.count("Ends of the last commands' output, in the brief", story::found(&outputs, &brief));
            self.count("Ends of the last commands' output, in a plain tail", story::found(&outputs, &tail));
            let needed = needed_names(before, after, true);
            self.count_names("Names needed next, in the brief", &needed, &brief);
            self.count_names("Names needed next, in a plain tail", &needed, &tail);
        }
        Ok(())
    }

    fn cut_at_compactions(&mut self, rows: &[Row]) -> Result<()> {
        for (cut, summary) in
            rows.iter().enumerate().filter_map(|(at, row)| Some((at, row.summary.as_ref()?)))
        {
            let (before, after) = rows.split_at(cut);
            let (needed, length) = (needed_names(before, &after[1..], false), summary.chars().count());
            if !needed.is_empty() && length >= 2_000 {
                self.count_names(
                    "Names used after a compaction, in the brief",
                    &needed,
                    &self.brief(before, length)?,
                );
                self.count_names("Names used after a compaction, in the model's summary", &needed, summary);
            }
        }
        Ok(())
    }

    fn brief(&self, rows: &[Row], budget: usize) -> Result<String> {
        let lines: String = rows.iter().flat_map(|row| [&row.json, "\n"]).collect();
        std::fs::write(self.scratch.join("session.jsonl"), lines)?;
        self.baton(&self.scratch.join("store"), &["brief", "session.jsonl", "--budget", &budget.to_string()])
    }

    fn baton(&self, store: &Path, arguments: &[&str]) -> Result<String> {
        let (baton, _inside) = (&self.baton, self.shell.push_dir(self.scratch));
        Ok(cmd!(self.shell, "{baton} {arguments...}").env_clear().env("BATON_HOME", store).read()?)
    }

    fn count_names(&mut self, figure: &'static str, needed: &Names, text: &str) {
        let held = names(text);
        self.count(figure, needed.iter().map(|name| held.contains(name)));
    }

    fn count(&mut self, figure: &'static str, trials: impl IntoIterator<Item = bool>) {
        let (_, hits, total) = match self.figures.iter().position(|(name, ..)| *name == figure) {
            Some(at) => &mut self.figures[at],
            None => self.figures.push_mut((figure, 0, 0)),
        };
        for is_hit in trials {
            (*hits, *total) = (*hits + usize::from(is_hit), *total + 1);
        }
    }
}

/// The names from `before` that the agent's next tool calls use. With `unprompted`, only those that
/// no prompt or result had shown it again.
fn needed_names(before: &[Row], after: &[Row], unprompted: bool) -> Names {
    let (mut used, mut shown, mut calls) = (Names::new(), Names::new(), 0);
    for row in after.iter().take_while(|row| row.summary.is_none()) {
        for call in row.calls.iter().take(CALLS_AHEAD.saturating_sub(calls)) {
            used.extend(call.difference(&shown).cloned());
        }
        calls += row.calls.len();
        if unprompted && !row.is_agents && calls < CALLS_AHEAD {
            shown.extend(row.names.iter().cloned());
        }
    }
    used.retain(|name| before.iter().any(|row| row.names.contains(name)));
    used
}
