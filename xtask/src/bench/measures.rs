//! What the benchmark measures. Each measure gives one or more rows of its table.

use super::session::Session;
use super::timing::{Run, in_turns, measure, median};
use crate::{build, reference, tools};
use anyhow::{Context, Result, ensure};
use serde_json::json;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use walkdir::WalkDir;
use xshell::{Shell, cmd};

const MB: u64 = 1_000_000;
const PEER: &str = "claude-handoff==0.20.0";
const PARSE_EACH_LINE: &str = "import json, sys\nfor line in open(sys.argv[1], 'rb'): json.loads(line)";
const CHAIN_LENGTH: usize = 50;
const FACT: &str = "The heron mirror listens on port 48213.";
const QUESTION: &str = "Which port did the test of the heron mirror use?";

/// What is measured, Baton's figure, the figure beside it, and how the two compare.
pub type Row = [String; 4];

macro_rules! row {
    ($($cell:literal),+) => {
        [$(format!($cell)),+]
    };
}

pub struct Bench<'a> {
    shell: &'a Shell,
    scratch: &'a Path,
    baton: PathBuf,
    session: Session,
    small: PathBuf,
}

impl<'a> Bench<'a> {
    /// Without a `file`, it repeats the bundled sample.
    pub fn new(shell: &'a Shell, scratch: &'a Path, baton: PathBuf, file: Option<&Path>) -> Result<Self> {
        let sample = tools::repository().join("host-test/sample/session.jsonl");
        let session = Session::read(file.unwrap_or(&sample))?;
        let small = match file {
            Some(file) => std::path::absolute(file)?,
            None => session.grow_to(scratch.join("small.jsonl"), 3_500_000)?,
        };
        Ok(Self { shell, scratch, baton, session, small })
    }

    pub fn brief(&self) -> Result<Row> {
        let python = tools::virtual_environment(self.shell, "bench-venv", &[PEER])?;
        let mut peer = self.command(&python.with_file_name("claude-handoff"), "peer");
        peer.arg(&self.small).args(["--output", "-"]);
        let [ours, theirs] = in_turns(21, [self.brief_of(&self.small)?, peer])?;
        let ratio = theirs.seconds / ours.seconds;
        let size = fs::metadata(&self.small)?.len() as f64 / MB as f64;
        Ok(row!("Brief of {size:.1} MB", "{ours}", "claude-handoff: {theirs}", "{ratio:.1} times as fast"))
    }

    pub fn large(&self) -> Result<[Row; 3]> {
        let (large, huge) = (self.transcript_of(100)?, self.transcript_of(1000)?);
        let [ours, theirs, tenfold] =
            in_turns(5, [self.brief_of(&large)?, self.parse_each_line(&large)?, self.brief_of(&huge)?])?;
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
    pub fn record(&self) -> Result<Row> {
        let huge = self.transcript_of(1000)?;
        let (mut ours, mut theirs) = (Vec::new(), Vec::new());
        for _ in 0..3 {
            ours.push(measure(self.command(&self.baton, "record").arg("write").arg(&huge))?);
            theirs.push(measure(&mut self.parse_each_line(&huge)?)?);
            fs::remove_dir_all(self.scratch.join("record"))?;
        }
        let (ours, theirs) = (median(ours), median(theirs));
        let speed = theirs.seconds / ours.seconds;
        Ok(row!(
            "Recording 1 GB",
            "{ours}",
            "`json.loads` of each line: {theirs}",
            "{speed:.1} times as fast"
        ))
    }

    pub fn wasmtime(&self) -> Result<Row> {
        let component = build::component(self.shell)?;
        let (host, large) = (reference::program(self.shell, "baton-reference")?, &self.transcript_of(100)?);
        let (mut sandboxed, mut native) = (Vec::new(), Vec::new());
        for _ in 0..3 {
            let seconds =
                cmd!(self.shell, "{host} --time {component} {large} brief").ignore_stdout().read_stderr()?;
            let seconds =
                seconds.lines().last().unwrap_or_default().parse().context("the host gave no time")?;
            sandboxed.push(Run { seconds, peak_bytes: 0 });
            native.push(measure(&mut self.brief_of(large)?)?);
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

    pub fn recall(&self) -> Result<[Row; 2]> {
        let [ours, tenfold] = in_turns(
            9,
            [self.recall_over("recall", 100 * MB)?, self.recall_over("recall-tenfold", 1000 * MB)?],
        )?;
        let growth = tenfold.seconds / ours.seconds;
        Ok([
            row!("Recall over 100 MB of records", "{ours}", "", ""),
            row!("Recall over 1 GB", "{tenfold}", "100 MB: {ours}", "{growth:.1} times as long"),
        ])
    }

    /// Fills a store with `bytes` of records. Each session is as long as the small transcript, but for the oldest, which
    /// alone holds the answer.
    fn recall_over(&self, home: &str, bytes: u64) -> Result<Command> {
        let oldest = self.scratch.join("oldest.jsonl");
        fs::write(
            &oldest,
            format!("{}\n{}\n", json!({ "baton": 1 }), json!({ "kind": "user", "text": FACT })),
        )?;
        self.write_session(home, &oldest, 0)?;
        self.write_session(home, &self.small, 1)?;
        let session_bytes = log_size(&self.scratch.join(home).join("store/repositories"))?;
        for number in 2..=bytes.div_ceil(session_bytes) {
            self.write_session(home, &self.small, number)?;
        }
        let mut recall = self.command(&self.baton, home);
        let answer = String::from_utf8(recall.args(["recall", QUESTION]).output()?.stdout)?;
        ensure!(answer.contains(FACT), "recall missed the oldest session: {answer}");
        Ok(recall)
    }

    fn write_session(&self, home: &str, file: &Path, number: u64) -> Result<Run> {
        measure(
            self.command(&self.baton, home).arg("write").arg(file).args(["--session", &format!("s{number}")]),
        )
    }

    pub fn chain(&self) -> Result<Row> {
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

    pub fn in_real_hosts(&self, script: &str, arguments: &[&str]) -> Result<()> {
        crate::dist::run(self.shell)?;
        let python = tools::python(self.shell)?;
        Ok(cmd!(self.shell, "{python} host-test/real-hosts/{script} {arguments...}").run()?)
    }

    fn parse_each_line(&self, transcript: &Path) -> Result<Command> {
        let mut python = self.command(&tools::python(self.shell)?, "peer");
        python.args(["-c", PARSE_EACH_LINE]).arg(transcript);
        Ok(python)
    }

    /// It is run once here, so that an empty brief cannot pass for a quick one.
    fn brief_of(&self, transcript: &Path) -> Result<Command> {
        let mut brief = self.command(&self.baton, "brief");
        let output = brief.arg("brief").arg(transcript).output()?;
        ensure!(
            output.stdout.starts_with(b"<baton-brief"),
            "{brief:?} gave no brief: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        Ok(brief)
    }

    /// The session, repeated to this size. The file is made when it is first needed.
    fn transcript_of(&self, megabytes: u64) -> Result<PathBuf> {
        let file = self.scratch.join(format!("{megabytes}-mb.jsonl"));
        if file.exists() { Ok(file) } else { self.session.grow_to(file, megabytes * MB) }
    }

    /// With a home and a store of its own, and none of the developer's settings.
    fn command(&self, program: &Path, home: &str) -> Command {
        let home = self.scratch.join(home);
        let mut command = Command::new(program);
        command.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        command.current_dir(self.scratch).env("BATON_HOME", home.join("store")).env("HOME", home);
        command
    }
}

fn log_size(folder: &Path) -> Result<u64> {
    let files = WalkDir::new(folder).into_iter().collect::<Result<Vec<_>, _>>()?;
    let pieces = files.iter().filter(|file| file.file_name().to_string_lossy().starts_with("log"));
    pieces.map(|piece| Ok(piece.metadata()?.len())).sum()
}
