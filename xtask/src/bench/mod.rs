//! Measures Baton beside its peers, in one run, and prints a Markdown table.

mod session;
mod timing;

use crate::{build, reference, tools};
use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use serde_json::json;
use session::Session;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use timing::{Run, in_turns, measure, median};
use walkdir::WalkDir;
use xshell::{Shell, cmd};

const MB: u64 = 1_000_000;
const PEER: &str = "claude-handoff==0.20.0";
const PARSE_EACH_LINE: &str = "import json, sys\nfor line in open(sys.argv[1], 'rb'): json.loads(line)";
const CHAIN_LENGTH: usize = 50;

#[derive(Args)]
pub struct Options {
    /// A Claude Code transcript [default: the bundled sample, repeated to 3.5 MB]
    file: Option<PathBuf>,
    /// Measure this part alone; may be repeated
    #[arg(long, value_name = "PART")]
    only: Vec<Part>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    Brief,
    Large,
    Wasmtime,
    Recall,
    Chain,
    Hosts,
}

struct Bench<'a> {
    shell: &'a Shell,
    scratch: &'a Path,
    baton: PathBuf,
    session: Session,
    small: PathBuf,
    large: PathBuf,
}

pub fn run(shell: &Shell, options: &Options) -> Result<()> {
    let baton = build::cli(shell)?;
    let scratch = tempfile::tempdir_in(tools::target())?;
    let scratch = scratch.path();
    let session = Session::read(&options.file.clone().unwrap_or_else(reference::sample_session))?;
    let small = match &options.file {
        Some(file) => std::path::absolute(file)?,
        None => session.grow_to(scratch.join("small.jsonl"), 3_500_000)?,
    };
    let large = session.grow_to(scratch.join("large.jsonl"), 100 * MB)?;
    let bench = Bench { shell, scratch, baton, session, small, large };

    let wants = |part| options.only.is_empty() || options.only.contains(&part);
    let mut rows = Vec::new();
    for &part in Part::value_variants().iter().filter(|part| wants(**part)) {
        eprintln!("\n== Measuring: {}", part.to_possible_value().expect("no part is hidden").get_name());
        match part {
            Part::Brief => rows.push(bench.brief()?),
            Part::Large => rows.extend(bench.large()?),
            Part::Wasmtime => rows.push(bench.wasmtime()?),
            Part::Recall => rows.push(bench.recall()?),
            Part::Chain => rows.push(bench.chain()?),
            Part::Hosts => bench.hosts()?,
        }
    }
    if !rows.is_empty() {
        println!("\n| Measure | Baton | Beside | Result | Target | Met |\n|---|---|---|---|---|---|");
    }
    for Row { cells, is_met } in rows {
        println!("| {} | {} |", cells.join(" | "), if is_met { "yes" } else { "NO" });
    }
    Ok(())
}

struct Row {
    cells: [String; 5],
    is_met: bool,
}

macro_rules! row {
    ($is_met:expr; $($cell:literal),+) => {
        Row { cells: [$(format!($cell)),+], is_met: $is_met }
    };
}

impl Bench<'_> {
    fn brief(&self) -> Result<Row> {
        let python = tools::virtual_environment(self.shell, "bench-venv", &[PEER])?;
        let mut peer = self.command(&python.with_file_name("claude-handoff"), "peer");
        peer.arg(&self.small).args(["--output", "-"]);
        let [ours, theirs] = in_turns(21, [self.brief_of(&self.small), peer])?;
        let ratio = theirs.seconds / ours.seconds;
        let size = fs::metadata(&self.small)?.len() as f64 / MB as f64;
        Ok(row!(ratio >= 10.0;
            "Brief of {size:.1} MB", "{ours}", "claude-handoff: {theirs}", "{ratio:.1} times as fast", "10 times"))
    }

    fn large(&self) -> Result<[Row; 3]> {
        let mut peer = self.command(&tools::virtual_environment(self.shell, "bench-venv", &[PEER])?, "peer");
        peer.args(["-c", PARSE_EACH_LINE]).arg(&self.large);
        let huge = self.session.grow_to(self.scratch.join("huge.jsonl"), 1000 * MB)?;
        let [ours, theirs, tenfold] = in_turns(5, [self.brief_of(&self.large), peer, self.brief_of(&huge)])?;
        fs::remove_file(huge)?;
        let (speed, growth) = (theirs.seconds / ours.seconds, tenfold.seconds / ours.seconds);
        let (memory, most_memory) = (ours.peak_bytes / MB, tenfold.peak_bytes / MB);
        Ok([
            row!(speed >= 2.0;
                "Brief of 100 MB", "{ours}", "`json.loads` of each line: {theirs}", "{speed:.1} times as fast", "2 times"),
            row!(growth <= 12.0; "Brief of 1 GB", "{tenfold}", "100 MB: {ours}", "{growth:.1} times as long", "12 times"),
            row!(memory.max(most_memory) <= 64;
                "Peak memory", "1 GB: {most_memory} MB", "100 MB: {memory} MB", "", "64 MB"),
        ])
    }

    fn wasmtime(&self) -> Result<Row> {
        let component = build::component(self.shell)?;
        let (host, large) = (reference::program(self.shell, "baton-reference")?, &self.large);
        let (mut sandboxed, mut native) = (Vec::new(), Vec::new());
        for _ in 0..3 {
            let seconds =
                cmd!(self.shell, "{host} --time {component} {large} brief").ignore_stdout().read_stderr()?;
            let seconds =
                seconds.lines().last().unwrap_or_default().parse().context("the host gave no time")?;
            sandboxed.push(Run { seconds, peak_bytes: 0 });
            native.push(measure(&mut self.brief_of(large))?);
        }
        let (sandboxed, native) = (median(sandboxed), median(native));
        let percent = 100.0 * native.seconds / sandboxed.seconds;
        Ok(row!(percent >= 60.0;
            "Brief of 100 MB under wasmtime", "{sandboxed}", "native: {native}", "{percent:.0}% of the speed", "60%"))
    }

    fn recall(&self) -> Result<Row> {
        let store = self.scratch.join("recall/store");
        for number in 0..100 {
            let mut write = self.command(&self.baton, "recall");
            measure(write.arg("write").arg(&self.large).args(["--session", &format!("session-{number}")]))?;
            if folder_size(&store)? >= 100 * MB {
                break;
            }
        }
        let mut recall = self.command(&self.baton, "recall");
        recall.args(["recall", "the", "test", "failed", "with", "an", "error"]);
        let [ours] = in_turns(5, [recall])?;
        let size = folder_size(&store)? / MB;
        Ok(row!(ours.seconds < 1.0; "Recall in a store of {size} MB", "{ours}", "", "", "1 s"))
    }

    fn chain(&self) -> Result<Row> {
        let (mut firsts, mut lasts) = (Vec::new(), Vec::new());
        for number in 0..3 {
            let runs = self.hand_off_in_a_row(&format!("chain-{number}"))?;
            firsts.push(runs[0]);
            lasts.push(runs[CHAIN_LENGTH - 1]);
        }
        let (first, last) = (median(firsts), median(lasts));
        let ratio = last.seconds / first.seconds;
        Ok(row!(ratio <= 2.0;
            "Handoff {CHAIN_LENGTH} of a chain", "{last}", "the first: {first}", "{ratio:.1} times as long", "2 times"))
    }

    /// Through the classic hooks, with about one context's worth of new rows before each.
    fn hand_off_in_a_row(&self, name: &str) -> Result<Vec<Run>> {
        let transcript = self.scratch.join(format!("{name}.jsonl"));
        let hook = |event: &str| -> Result<Command> {
            let input = self.scratch.join("hook.json");
            let fields = json!({
                "hook_event_name": event, "trigger": "manual", "source": "compact",
                "session_id": name, "transcript_path": transcript, "cwd": self.scratch,
            });
            fs::write(&input, fields.to_string())?;
            let mut hook = self.command(&self.baton, name);
            hook.arg("hook").stdin(fs::File::open(input)?);
            Ok(hook)
        };
        let mut copies = self.session.copies();
        let mut runs = Vec::new();
        for number in 1..=CHAIN_LENGTH {
            copies.append(&transcript, 2 * MB)?;
            runs.push(measure(&mut hook("PreCompact")?)?);
            let delivered = String::from_utf8(hook("SessionStart")?.output()?.stdout)?;
            ensure!(delivered.contains("<baton-brief"), "handoff {number} delivered no brief: {delivered}");
        }
        fs::remove_file(&transcript)?;
        Ok(runs)
    }

    fn hosts(&self) -> Result<()> {
        build::typescript_packages(self.shell)?;
        let python = tools::python(self.shell)?;
        Ok(cmd!(self.shell, "{python} host-test/real-hosts/bench.py").run()?)
    }

    fn brief_of(&self, transcript: &Path) -> Command {
        let mut brief = self.command(&self.baton, "brief");
        brief.arg("brief").arg(transcript);
        brief
    }

    /// With a home and a store of its own.
    fn command(&self, program: &Path, home: &str) -> Command {
        let home = self.scratch.join(home);
        let mut command = Command::new(program);
        command.current_dir(self.scratch).env("BATON_HOME", home.join("store")).env("HOME", home);
        command
    }
}

fn folder_size(folder: &Path) -> Result<u64> {
    WalkDir::new(folder).into_iter().map(|entry| Ok(entry?.metadata()?.len())).sum()
}
