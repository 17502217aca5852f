use anyhow::{Result, ensure};
use baton_host_test::conformance::shipped::{Runtime, built_component, repository};
use baton_host_test::conformance::{Driver, Matrix, Suite, random_case};
use clap::Parser;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

/// Runs the conformance cases on Baton's drivers, and requires them to agree byte for byte.
#[derive(Parser)]
struct Arguments {
    /// The component to test [default: build this repository's]
    #[arg(long, value_name = "FILE")]
    component: Option<PathBuf>,
    /// Which of the shipped drivers to run
    #[arg(long, value_delimiter = ',', default_value = "native,wasmtime,python,node,bun")]
    on: Vec<Runtime>,
    /// A folder of case files [default: host-test/cases]
    #[arg(long, value_name = "FOLDER")]
    cases: Option<PathBuf>,
    /// Run only the cases whose `topic: name` holds this text
    #[arg(long, value_name = "TEXT", default_value = "")]
    filter: String,
    /// How many random sequences to run
    #[arg(long, value_name = "COUNT", default_value_t = 20)]
    seeds: u64,
    /// Make a new instance after every event
    #[arg(long)]
    restart: bool,
    /// Hold your own driver to the shared rules too. It must then answer `apply`
    #[arg(long)]
    rules: bool,
    /// One more driver: a command, which gets the component's path as its last argument
    #[arg(last = true)]
    driver: Vec<String>,
}

fn main() -> Result<ExitCode> {
    let arguments = Arguments::parse();
    let mut suite = Suite::read(&arguments.cases.unwrap_or_else(|| repository().join("host-test/cases")))?;
    suite.topics.entry("random".into()).or_default().extend((0..arguments.seeds).map(random_case));
    if !(arguments.driver.is_empty() || arguments.rules) {
        suite.topics.remove("rules");
    }
    for (topic, cases) in &mut suite.topics {
        cases.retain(|case| format!("{topic}: {}", case.name).contains(&arguments.filter));
    }
    ensure!(suite.topics.values().any(|cases| !cases.is_empty()), "no case matches `{}`", arguments.filter);

    let component = arguments.component.map_or_else(built_component, Ok)?;
    let mut drivers =
        arguments.on.iter().map(|runtime| runtime.driver(&component)).collect::<Result<Vec<_>>>()?;
    if !arguments.driver.is_empty() {
        drivers.push(Driver::from_command("yours", move || {
            let mut command = Command::new(&arguments.driver[0]);
            command.args(&arguments.driver[1..]).arg(&component);
            command
        }));
    }
    if arguments.restart {
        drivers = drivers.into_iter().map(Driver::restarting).collect();
    }

    let matrix = Matrix::run(&suite, &mut drivers);
    print!("{matrix}");
    Ok(if matrix.failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
