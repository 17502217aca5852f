//! What `cargo xtask conformance` runs. It needs the checkout, where the drivers' sources are.

use anyhow::Result;
use baton_host_test::conformance::RunOptions;
use baton_host_test::conformance::shipped::{Runtime, built_component, own_driver};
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
    /// Starts a driver of your own, to run beside those
    #[arg(last = true)]
    command: Vec<String>,
}

fn main() -> Result<ExitCode> {
    let Arguments { component, on, options, command } = Arguments::parse();
    let suite = options.selection.suite(command.is_empty())?;
    let component = component.map_or_else(built_component, Ok)?;
    let mut drivers = on.iter().map(|runtime| runtime.driver(&component)).collect::<Result<Vec<_>>>()?;
    if !command.is_empty() {
        drivers.push(own_driver(command, &component)?);
    }
    Ok(options.run(&suite, drivers))
}
