//! What `cargo xtask conformance` runs. It needs the checkout, where the drivers' sources are.

use anyhow::Result;
use baton_host_test::conformance::RunOptions;
use baton_host_test::conformance::shipped::{Runtime, built_component};
use clap::Parser;
use std::path::PathBuf;
use std::process::ExitCode;

/// Runs the conformance cases on Baton's drivers, and requires them to agree byte for byte.
#[derive(Parser)]
#[command(bin_name = "cargo xtask conformance")]
struct Arguments {
    /// The component to test [default: build this repository's]
    #[arg(long, value_name = "FILE")]
    component: Option<PathBuf>,
    /// Which of the drivers to run
    #[arg(long, value_delimiter = ',', default_value = "native,wasmtime,python,node,bun")]
    on: Vec<Runtime>,
    #[command(flatten)]
    options: RunOptions,
}

fn main() -> Result<ExitCode> {
    let Arguments { component, on, options } = Arguments::parse();
    let suite = options.selection.suite(true)?;
    let component = component.map_or_else(built_component, Ok)?;
    let drivers = on.iter().map(|runtime| runtime.driver(&component)).collect::<Result<_>>()?;
    Ok(options.run(&suite, drivers))
}
