//! Every case on every driver, and whether the drivers agree.

use super::case::{Case, Suite};
use super::driver::Driver;
use super::expect::UnmetExpectation;
use super::pattern::EFFECTS;
use super::trace::{Exchange, difference};
use super::world::World;
use anyhow::{Result, bail};
use std::collections::BTreeSet;
use std::{fmt, thread};

pub struct Matrix {
    /// One readable paragraph for each.
    pub failures: Vec<String>,
    drivers: Vec<String>,
    rows: Vec<Row>,
    effects: usize,
    effects_seen: BTreeSet<String>,
}

struct Row {
    topic: String,
    cases: usize,
    /// For each driver.
    passed: Vec<usize>,
    /// Cases that every driver passed with the same trace.
    identical: usize,
}

impl Matrix {
    pub fn run(suite: &Suite, drivers: &mut [Driver]) -> Self {
        let mut matrix = Self {
            failures: Vec::new(),
            drivers: drivers.iter().map(|driver| driver.name.clone()).collect(),
            rows: Vec::new(),
            effects: 0,
            effects_seen: BTreeSet::new(),
        };
        for (topic, cases) in suite.topics.iter().filter(|(_, cases)| !cases.is_empty()) {
            let mut row = Row {
                topic: topic.clone(),
                cases: cases.len(),
                passed: vec![0; drivers.len()],
                identical: 0,
            };
            for case in cases {
                matrix.judge(&mut row, case, &play_on_each(suite, drivers, case));
            }
            matrix.rows.push(row);
        }
        matrix
    }

    /// The effects of the WIT that no passing case asked for.
    pub fn effects_not_seen(&self) -> Vec<&'static str> {
        EFFECTS.iter().copied().filter(|tag| !self.effects_seen.contains(*tag)).collect()
    }

    fn judge(&mut self, row: &mut Row, case: &Case, results: &[Result<Vec<Exchange>>]) {
        let mut traces = Vec::new();
        // Drivers that fail alike share a paragraph.
        let mut errors: Vec<(String, String)> = Vec::new();
        for ((name, result), passed) in self.drivers.iter().zip(results).zip(&mut row.passed) {
            match result.as_ref().map_err(|error| format!("{error:#}")) {
                Ok(trace) => {
                    *passed += 1;
                    traces.push((name.as_str(), trace.as_slice()));
                }
                Err(error) => match errors.iter_mut().find(|(_, known)| *known == error) {
                    Some((names, _)) => *names += &format!(", {name}"),
                    None => errors.push((name.clone(), error)),
                },
            }
        }
        let title = format!("{}: {}", row.topic, case.name);
        let before = self.failures.len();
        self.failures.extend(errors.iter().map(|(names, error)| format!("{title}\n  on {names}: {error}")));
        if let [first, others @ ..] = &traces[..] {
            let differences = others.iter().filter_map(|other| difference([*first, *other]));
            self.failures.extend(differences.map(|difference| format!("{title}\n  {difference}")));
            self.effects += first.1.len();
            self.effects_seen.extend(first.1.iter().map(|exchange| exchange.tag().into()));
        }
        row.identical += usize::from(self.failures.len() == before);
    }
}

fn play_on_each(suite: &Suite, drivers: &mut [Driver], case: &Case) -> Vec<Result<Vec<Exchange>>> {
    thread::scope(|scope| {
        let runs: Vec<_> =
            drivers.iter_mut().map(|driver| scope.spawn(|| play(suite, driver, case))).collect();
        runs.into_iter().map(|run| run.join().expect("the world does not panic")).collect()
    })
}

/// A failure that the case foretells counts as a pass, with no trace to compare.
fn play(suite: &Suite, driver: &mut Driver, case: &Case) -> Result<Vec<Exchange>> {
    let result = World::play(suite, driver, case);
    match &case.needs_one_process {
        Some(reason) if driver.restarts_after_events => match result {
            Ok(_) => bail!("it passes with restarts, so remove `needs-one-process: {reason}`"),
            Err(error) if error.is::<UnmetExpectation>() => Ok(Vec::new()),
            Err(error) => Err(error),
        },
        _ => result,
    }
}

impl fmt::Display for Matrix {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for failure in &self.failures {
            writeln!(out, "FAILED {failure}\n")?;
        }
        let heading: String = self.drivers.iter().map(|name| format!(" {name:>9}")).collect();
        writeln!(out, "{:12}{heading} identical", "")?;
        for row in &self.rows {
            let counts = row.passed.iter().chain([&row.identical]);
            let cells: String =
                counts.map(|count| format!(" {:>9}", format!("{count}/{}", row.cases))).collect();
            writeln!(out, "{:12}{cells}", row.topic)?;
        }
        let cases: usize = self.rows.iter().map(|row| row.cases).sum();
        writeln!(out, "{cases} cases, {} effects, {} failures", self.effects, self.failures.len())
    }
}
