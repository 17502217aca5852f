//! The options that `baton-conformance` and `baton-drivers` share.

use super::{Driver, Matrix, Suite, random_case};
use anyhow::{Result, ensure};
use clap::Args;
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(Args)]
pub struct Selection {
    /// A folder of case files [default: the built-in cases]
    #[arg(long, value_name = "FOLDER")]
    cases: Option<PathBuf>,
    /// Take only the cases whose `topic: name` holds this text
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    filter: String,
    /// How many random sequences to add
    #[arg(long, value_name = "COUNT", default_value_t = 20)]
    seeds: u64,
}

impl Selection {
    /// The topic `rules` tests what a driver does outside the component.
    pub fn suite(&self, with_rules: bool) -> Result<Suite> {
        let mut suite = match &self.cases {
            Some(folder) => Suite::read(folder)?,
            None => Suite::built_in(),
        };
        suite.topics.entry("random".into()).or_default().extend((0..self.seeds).map(random_case));
        if !with_rules {
            suite.topics.remove("rules");
        }
        for (topic, cases) in &mut suite.topics {
            cases.retain(|case| format!("{topic}: {}", case.name).contains(&self.filter));
        }
        ensure!(suite.topics.values().any(|cases| !cases.is_empty()), "no case matches `{}`", self.filter);
        Ok(suite)
    }
}

#[derive(Args)]
pub struct RunOptions {
    #[command(flatten)]
    pub selection: Selection,
    /// Make a new instance after every event
    #[arg(long)]
    restart: bool,
}

impl RunOptions {
    /// Prints the failures and the matrix.
    pub fn run(&self, suite: &Suite, mut drivers: Vec<Driver>) -> ExitCode {
        if self.restart {
            drivers = drivers.into_iter().map(Driver::restarting).collect();
        }
        let matrix = Matrix::run(suite, &mut drivers);
        print!("{matrix}");
        if matrix.failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
    }
}
