//! The program that ships. It carries the cases, their manual and Baton's policy, and reads nothing of the checkout.

use anyhow::{Context, Result};
use baton_host_test::conformance::{BUILT_IN_FILES, RunOptions, Selection, shipped};
use clap::Parser;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

const MANUAL: &str = include_str!("../../../docs/conformance.md");
const WIT: &str = include_str!("../../../wit/baton.wit");
/// A failed case gives 1.
const COULD_NOT_RUN: u8 = 2;

/// Tests a driver or a component against Baton's conformance cases.
#[derive(Parser)]
#[command(name = "baton-conformance", version)]
enum Action {
    /// Test a driver: it must pass each case, and ask for the same effects as the built-in one
    #[command(after_help = "The driver speaks JSON lines. `baton-conformance manual` gives the protocol.")]
    Driver {
        /// baton.wasm or baton.core.wasm, of this program's version
        component: PathBuf,
        /// Test the shared rules too. The driver must then answer `apply`
        #[arg(long)]
        rules: bool,
        #[command(flatten)]
        options: RunOptions,
        /// Starts the driver, which gets the component's path as its last argument
        #[arg(last = true, required = true)]
        command: Vec<String>,
    },
    /// Test a component, on wasmtime
    Component {
        file: PathBuf,
        /// Require it to agree with Baton's own policy word for word
        #[arg(long)]
        exact: bool,
        #[command(flatten)]
        options: RunOptions,
    },
    /// Print each case's topic and name
    List(Selection),
    /// Print the driver protocol and the format of a case
    Manual,
    /// Write the case files, the manual and the WIT into a new folder
    Unpack { folder: PathBuf },
}

fn main() -> ExitCode {
    match run(Action::parse()) {
        Ok(code) => code,
        Err(error) if error.downcast_ref().map(io::Error::kind) == Some(io::ErrorKind::BrokenPipe) => {
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(COULD_NOT_RUN)
        }
    }
}

fn run(action: Action) -> Result<ExitCode> {
    match action {
        Action::Driver { component, rules, options, command } => {
            let suite = options.selection.suite(rules)?;
            return Ok(
                options.run(&suite, vec![shipped::native(), shipped::own_driver(command, &component)?])
            );
        }
        Action::Component { file, exact, options } => {
            let suite = options.selection.suite(false)?;
            eprintln!("Compiling {}, which can take a minute.", file.display());
            let mut drivers = vec![shipped::wasmtime(&file)?];
            if exact {
                drivers.insert(0, shipped::native());
            }
            return Ok(options.run(&suite, drivers));
        }
        Action::List(selection) => list(&selection)?,
        Action::Manual => write!(io::stdout(), "{MANUAL}")?,
        Action::Unpack { folder } => {
            unpack(&folder).with_context(|| format!("cannot make {}", folder.display()))?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn list(selection: &Selection) -> Result<()> {
    for (topic, cases) in selection.suite(true)?.topics {
        for case in cases {
            writeln!(io::stdout(), "{topic}: {}", case.name)?;
        }
    }
    Ok(())
}

fn unpack(folder: &Path) -> io::Result<()> {
    let cases = folder.join("cases");
    fs::create_dir(folder)?;
    fs::create_dir(&cases)?;
    for (name, text) in BUILT_IN_FILES {
        fs::write(cases.join(name), text)?;
    }
    fs::write(folder.join("conformance.md"), MANUAL)?;
    fs::write(folder.join("baton.wit"), WIT)
}
