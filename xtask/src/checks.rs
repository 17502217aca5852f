//! Runs lints and tests. It goes on after a failure, so that one run shows them all.

use anyhow::{Result, ensure};
use std::io::{self, Seek};
use std::process::Command;
use std::thread;
use std::time::Instant;
use xshell::Cmd;

pub struct Check {
    name: &'static str,
    command: Command,
}

pub struct Verdict {
    name: &'static str,
    has_passed: bool,
    seconds: u64,
}

impl Check {
    pub fn new(name: &'static str, command: Cmd) -> Self {
        Self { name, command: command.into() }
    }

    /// Shows the output as it comes.
    pub fn run_alone(self) -> Verdict {
        eprintln!("\n== {}", self.name);
        self.judge(|command| Ok(command.status()?.success()))
    }

    /// Shows the output at the end, so that it does not mix with that of another check.
    fn run_beside_another(self) -> Verdict {
        let name = self.name;
        eprintln!("Started: {name}");
        self.judge(|command| {
            let mut output = tempfile::tempfile()?;
            let status = command.stdout(output.try_clone()?).stderr(output.try_clone()?).status()?;
            let mut screen = io::stdout().lock();
            println!("\n== {name}");
            output.rewind()?;
            io::copy(&mut output, &mut screen)?;
            Ok(status.success())
        })
    }

    fn judge(mut self, run: impl FnOnce(&mut Command) -> io::Result<bool>) -> Verdict {
        let start = Instant::now();
        let has_passed = run(&mut self.command).unwrap_or_else(|error| {
            eprintln!("error: {}: {error}", self.name);
            false
        });
        Verdict { name: self.name, has_passed, seconds: start.elapsed().as_secs() }
    }
}

/// Runs each list in its order, and both at once, so that one has the cores while the other waits.
pub fn run_side_by_side(first: Vec<Check>, second: Vec<Check>) -> Vec<Verdict> {
    let run = |checks: Vec<Check>| checks.into_iter().map(Check::run_beside_another).collect::<Vec<_>>();
    thread::scope(|scope| {
        let second = scope.spawn(|| run(second));
        let mut verdicts = run(first);
        verdicts.extend(second.join().expect("running a check does not panic"));
        verdicts
    })
}

pub fn summarise(verdicts: &[Verdict]) -> Result<()> {
    eprintln!();
    for Verdict { name, has_passed, seconds } in verdicts {
        eprintln!("{}  {name} ({seconds} s)", if *has_passed { "passed" } else { "FAILED" });
    }
    let failed: Vec<_> = verdicts.iter().filter(|each| !each.has_passed).map(|each| each.name).collect();
    ensure!(failed.is_empty(), "failed: {}", failed.join(", "));
    Ok(())
}
