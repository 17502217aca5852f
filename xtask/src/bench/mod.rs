//! Measures Baton beside its peers, in one run, and prints a Markdown table.

mod measures;
mod session;
mod timing;

use crate::{build, tools};
use anyhow::Result;
use clap::{Args, ValueEnum};
use measures::{Bench, Row};
use std::path::PathBuf;
use xshell::{Shell, cmd};

#[derive(Args)]
pub struct Options {
    /// A Claude Code transcript [default: the bundled sample, repeated to 3.5 MB]
    file: Option<PathBuf>,
    /// Measure this part alone; may be repeated
    #[arg(long, value_name = "PART")]
    only: Vec<Part>,
    /// How many sessions the parts `browse` and `store` import
    #[arg(long, value_name = "COUNT", default_value_t = 3000)]
    sessions: u32,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    Brief,
    Large,
    Record,
    Wasmtime,
    Recall,
    Chain,
    Browse,
    Library,
    Hosts,
    Store,
}

pub fn run(shell: &Shell, options: &Options) -> Result<()> {
    // This part does not need the command, which takes minutes to build.
    if options.only == [Part::Library] {
        return library(shell);
    }
    let baton = build::cli(shell)?;
    let scratch = tempfile::tempdir_in(tools::target())?;
    let bench = Bench::new(shell, scratch.path(), baton, options.file.as_deref())?;

    let wants = |part| options.only.is_empty() || options.only.contains(&part);
    let mut rows = Vec::new();
    for &part in Part::value_variants().iter().filter(|part| wants(**part)) {
        eprintln!("\n== Measuring: {}", part.to_possible_value().expect("no part is hidden").get_name());
        match part {
            Part::Brief => rows.push(bench.brief()?),
            Part::Large => rows.extend(bench.large()?),
            Part::Record => rows.push(bench.record()?),
            Part::Wasmtime => rows.push(bench.wasmtime()?),
            Part::Recall => rows.extend(bench.recall()?),
            Part::Chain => rows.push(bench.chain()?),
            Part::Browse => {
                print_table(std::mem::take(&mut rows));
                let (python, sessions) = (tools::python(shell)?, options.sessions.to_string());
                cmd!(shell, "{python} host-test/real-hosts/bench_browse.py --sessions {sessions}").run()?
            }
            Part::Library => {
                print_table(std::mem::take(&mut rows));
                library(shell)?
            }
            Part::Hosts => {
                // The hosts take long and print a table of their own. Their failure must not cost this one.
                print_table(std::mem::take(&mut rows));
                bench.in_real_hosts("bench.py", &[])?
            }
            Part::Store => {
                print_table(std::mem::take(&mut rows));
                bench.in_real_hosts("bench_store.py", &["--sessions", &options.sessions.to_string()])?
            }
        }
    }
    print_table(rows);
    Ok(())
}

/// Prints a table of its own.
fn library(shell: &Shell) -> Result<()> {
    let python = tools::virtual_environment(shell, "venv", &["--requirement", "xtask/requirements.txt"])?;
    Ok(cmd!(shell, "{python} host-test/library/bench_langchain.py")
        .env("BATON_COMPONENT", build::component(shell)?)
        .env("PYTHONPATH", "library/python/src")
        .env("XDG_CACHE_HOME", tools::target().join("library-cache"))
        .run()?)
}

fn print_table(rows: Vec<Row>) {
    if !rows.is_empty() {
        println!("\n| Measure | Baton | Beside | Result |\n|---|---|---|---|");
    }
    for cells in rows {
        println!("| {} |", cells.join(" | "));
    }
}
