//! Times whole processes.

use anyhow::{Result, bail};
use std::fmt;
use std::io::{self, Seek};
use std::process::{Command, Stdio};
use std::time::Instant;
use wait4::Wait4;

#[derive(Clone, Copy)]
pub struct Run {
    pub seconds: f64,
    pub peak_bytes: u64,
}

impl fmt::Display for Run {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.seconds {
            ..0.1 => write!(formatter, "{:.1} ms", self.seconds * 1000.0),
            _ => write!(formatter, "{:.2} s", self.seconds),
        }
    }
}

pub fn measure(command: &mut Command) -> Result<Run> {
    let mut errors = tempfile::tempfile()?;
    command.stdout(Stdio::null()).stderr(errors.try_clone()?);
    let start = Instant::now();
    let end = command.spawn()?.wait4()?;
    let seconds = start.elapsed().as_secs_f64();
    if !end.status.success() {
        errors.rewind()?;
        bail!("{command:?} failed: {}", io::read_to_string(errors)?);
    }
    Ok(Run { seconds, peak_bytes: end.rusage.maxrss })
}

/// Each command's median. They take turns, so that a busy spell slows all of them.
pub fn in_turns<const N: usize>(rounds: usize, mut commands: [Command; N]) -> Result<[Run; N]> {
    let mut runs = [const { Vec::new() }; N];
    for _ in 0..rounds {
        for (command, runs) in commands.iter_mut().zip(&mut runs) {
            runs.push(measure(command)?);
        }
    }
    Ok(runs.map(median))
}

pub fn median(mut runs: Vec<Run>) -> Run {
    runs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
    runs[runs.len() / 2]
}
