//! A scratch home and project, in which `baton` runs with a bare environment.

use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use tempfile::TempDir;

pub const BATON: &str = env!("CARGO_BIN_EXE_baton");
pub const SAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../host-test/sample/session.jsonl");
/// Words of the user's in the sample.
pub const RULE: &str = "Never edit a migration";

pub struct Machine {
    pub home: PathBuf,
    pub project: PathBuf,
    _root: TempDir,
}

impl Machine {
    /// Every test meets spaces and accents in its paths.
    pub fn new() -> Self {
        let root = tempfile::tempdir().unwrap();
        let home = dunce::canonicalize(root.path()).unwrap().join("chez Zoé");
        let project = home.join("café menu");
        fs::create_dir_all(&project).unwrap();
        Self { home, project, _root: root }
    }

    pub fn store(&self) -> PathBuf {
        self.home.join(".baton")
    }

    /// Every file of the store.
    pub fn stored(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        files(&self.store())
    }

    pub fn has_stored(&self, words: &str) -> bool {
        self.stored().values().any(|bytes| String::from_utf8_lossy(bytes).contains(words))
    }

    /// The id under which `sessions --all` lists the project. Only one repository may be listed at its path.
    #[track_caller]
    pub fn repository_id(&self) -> String {
        let listed = self.json(&["sessions", "--all"]);
        let all = listed["repositories"].as_array().unwrap().iter();
        let here: Vec<_> = all.filter(|repository| repository["path"] == json!(self.project)).collect();
        assert_eq!(here.len(), 1, "{listed}");
        here[0]["repository"].as_str().unwrap().into()
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.project).env_clear().env("HOME", &self.home).env("USERPROFILE", &self.home);
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn baton(&self, arguments: &[&str]) -> Command {
        let mut command = self.command(BATON);
        command.args(arguments);
        command
    }

    /// Returns stdout.
    #[track_caller]
    pub fn ok(&self, arguments: &[&str]) -> String {
        succeeded(self.baton(arguments).output().unwrap())
    }

    /// Returns stderr.
    #[track_caller]
    pub fn fails(&self, arguments: &[&str]) -> String {
        failed(self.baton(arguments).output().unwrap())
    }

    #[track_caller]
    pub fn json(&self, arguments: &[&str]) -> Value {
        parse(&self.ok(&[&["--json"], arguments].concat()))
    }

    /// Writes a file, by its path from the project.
    pub fn file(&self, path: impl AsRef<Path>, text: &str) -> PathBuf {
        let path = self.project.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        path
    }

    /// Parks a conversation that began with `prompt`, and returns the handoff's id.
    pub fn park(&self, session: &str, prompt: &str) -> String {
        let file = format!("{session}.jsonl");
        self.file(&file, &neutral(prompt));
        self.json(&["write", &file, "--session", session])["id"].as_str().unwrap().into()
    }

    /// `baton hook`, as Claude Code's terminal runs it.
    pub fn hook(&self, event: &str, session: &str, transcript: &str) -> Command {
        let fields = json!({
            "hook_event_name": event, "session_id": session, "transcript_path": transcript,
            "cwd": self.project, "trigger": "manual", "source": "compact",
        });
        let mut command = self.baton(&["hook"]);
        command.env("CLAUDE_CODE_ENTRYPOINT", "cli").stdin(input(&fields.to_string()));
        command
    }
}

fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let inside = |path: PathBuf| match path.is_dir() {
        true => files(&path),
        false => [(path.clone(), fs::read(path).unwrap())].into(),
    };
    paths.flat_map(inside).collect()
}

/// For a command's stdin.
pub fn input(text: &str) -> File {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(text.as_bytes()).unwrap();
    file.rewind().unwrap();
    file
}

pub fn neutral(prompt: &str) -> String {
    lines(&[
        json!({ "baton": 1 }),
        json!({ "kind": "user", "text": prompt }),
        json!({ "kind": "agent", "text": "That is done." }),
    ])
}

pub fn lines(rows: &[Value]) -> String {
    rows.iter().map(|row| format!("{row}\n")).collect()
}

#[track_caller]
pub fn parse(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

/// Returns stdout.
#[track_caller]
pub fn succeeded(output: Output) -> String {
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

/// Returns stderr.
#[track_caller]
pub fn failed(output: Output) -> String {
    assert!(output.status.code() == Some(1) && output.stdout.is_empty(), "{output:?}");
    String::from_utf8(output.stderr).unwrap()
}

/// Starts them all before it waits for any. Returns each one's stdout.
pub fn at_once(commands: impl IntoIterator<Item = Command>) -> Vec<String> {
    let mut commands: Vec<_> = commands.into_iter().collect();
    let children: Vec<_> = commands.iter_mut().map(|command| command.spawn().unwrap()).collect();
    children.into_iter().map(|child| succeeded(child.wait_with_output().unwrap())).collect()
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "`{part}` is not in:\n{text}");
}
