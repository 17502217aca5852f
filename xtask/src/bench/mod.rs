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
const FACT: &str = "The heron mirror listens on port 48213.";
const QUESTION: &str = "Which port did the test of the heron mirror use?";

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

struct Bench<'a> {
    shell: &'a Shell,
    scratch: &'a Path,
    baton: PathBuf,
    session: Session,
    small: PathBuf,
    large: PathBuf,
}

pub fn run(shell: &Shell, options: &Options) -> Result<()> {
    // This part needs neither the command nor the large transcripts, which take minutes to make.
    if options.only == [Part::Library] {
        return library(shell);
    }
    let baton = build::cli(shell)?;
    let scratch = tempfile::tempdir_in(tools::target())?;
    let scratch = scratch.path();
    let sample = tools::repository().join("host-test/sample/session.jsonl");
    let session = Session::read(options.file.as_ref().unwrap_or(&sample))?;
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

/// What is measured, Baton's figure, the figure beside it, and how the two compare.
type Row = [String; 4];

macro_rules! row {
    ($($cell:literal),+) => {
        [$(format!($cell)),+]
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
        Ok(row!("Brief of {size:.1} MB", "{ours}", "claude-handoff: {theirs}", "{ratio:.1} times as fast"))
    }

    fn large(&self) -> Result<[Row; 3]> {
        let peer = self.parse_each_line(&self.large)?;
        let huge = self.session.grow_to(self.scratch.join("huge.jsonl"), 1000 * MB)?;
        let [ours, theirs, tenfold] = in_turns(5, [self.brief_of(&self.large), peer, self.brief_of(&huge)])?;
        fs::remove_file(huge)?;
        let (speed, growth) = (theirs.seconds / ours.seconds, tenfold.seconds / ours.seconds);
        let (memory, most_memory) = (ours.peak_bytes / MB, tenfold.peak_bytes / MB);
        Ok([
            row!(
                "Brief of 100 MB",
                "{ours}",
                "`json.loads` of each line: {theirs}",
                "{speed:.1} times as fast"
            ),
            row!("Brief of 1 GB", "{tenfold}", "100 MB: {ours}", "{growth:.1} times as long"),
            row!("Peak memory", "1 GB: {most_memory} MB", "100 MB: {memory} MB", ""),
        ])
    }

    /// Records and indexes, each time into an empty store.
    fn record(&self) -> Result<Row> {
        let huge = self.session.grow_to(self.scratch.join("huge.jsonl"), 1000 * MB)?;
        let (mut ours, mut theirs) = (Vec::new(), Vec::new());
        for _ in 0..3 {
            ours.push(measure(self.command(&self.baton, "record").arg("write").arg(&huge))?);
            theirs.push(measure(&mut self.parse_each_line(&huge)?)?);
            fs::remove_dir_all(self.scratch.join("record"))?;
        }
        fs::remove_file(huge)?;
        let (ours, theirs) = (median(ours), median(theirs));
        let speed = theirs.seconds / ours.seconds;
        Ok(row!(
            "Recording 1 GB",
            "{ours}",
            "`json.loads` of each line: {theirs}",
            "{speed:.1} times as fast"
        ))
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
        Ok(row!(
            "Brief of 100 MB under wasmtime",
            "{sandboxed}",
            "native: {native}",
            "{percent:.0}% of the speed"
        ))
    }

    /// Each session is as long as the small transcript, and the first one alone holds the answer.
    fn recall(&self) -> Result<[Row; 2]> {
        let oldest = self.scratch.join("oldest.jsonl");
        fs::write(
            &oldest,
            format!("{}\n{}\n", json!({ "baton": 1 }), json!({ "kind": "user", "text": FACT })),
        )?;
        let recall_in = |home: &str, bytes: u64| -> Result<Command> {
            let (store, write) =
                (self.scratch.join(home).join("store/repositories"), |file: &Path, number: u64| {
                    measure(
                        self.command(&self.baton, home)
                            .arg("write")
                            .arg(file)
                            .args(["--session", &format!("s{number}")]),
                    )
                });
            write(&oldest, 0)?;
            write(&self.small, 1)?;
            for number in 2..=bytes.div_ceil(log_size(&store)?) {
                write(&self.small, number)?;
            }
            let mut recall = self.command(&self.baton, home);
            let answer = String::from_utf8(recall.args(["recall", QUESTION]).output()?.stdout)?;
            ensure!(answer.contains(FACT), "recall missed the oldest session: {answer}");
            Ok(recall)
        };
        let [ours, tenfold] =
            in_turns(9, [recall_in("recall", 100 * MB)?, recall_in("recall-tenfold", 1000 * MB)?])?;
        let growth = tenfold.seconds / ours.seconds;
        Ok([
            row!("Recall over 100 MB of records", "{ours}", "", ""),
            row!("Recall over 1 GB", "{tenfold}", "100 MB: {ours}", "{growth:.1} times as long"),
        ])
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
        Ok(row!(
            "Handoff {CHAIN_LENGTH} of a chain",
            "{last}",
            "the first: {first}",
            "{ratio:.1} times as long"
        ))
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

    fn in_real_hosts(&self, script: &str, arguments: &[&str]) -> Result<()> {
        crate::dist::run(self.shell)?;
        let python = tools::python(self.shell)?;
        Ok(cmd!(self.shell, "{python} host-test/real-hosts/{script} {arguments...}").run()?)
    }

    fn parse_each_line(&self, transcript: &Path) -> Result<Command> {
        let mut python = self.command(&tools::python(self.shell)?, "peer");
        python.args(["-c", PARSE_EACH_LINE]).arg(transcript);
        Ok(python)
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

fn log_size(folder: &Path) -> Result<u64> {
    let files = WalkDir::new(folder).into_iter().collect::<Result<Vec<_>, _>>()?;
    let pieces = files.iter().filter(|file| file.file_name().to_string_lossy().starts_with("log"));
    pieces.map(|piece| Ok(piece.metadata()?.len())).sum()
}
