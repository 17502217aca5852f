//! Sound stores for the fuzzer to damage. The policy wrote each, in sessions named `a` and `b`.

use crate::{MemoryHost, SAMPLE_SESSION};
use baton_guest::wit::ReplyStyle;
use serde_json::json;
use std::collections::BTreeMap;
use std::sync::LazyLock;

const PROJECT: &str = "/projects/app";
const FORMAT_1: &str = include_str!("../../host-test/stores/format-1.json");
/// A little after the last event in the sample session and in the store of format 1.
const START_MS: u64 = 1_773_060_000_000;

const SHORT_SESSION: &str = r#"{"baton":1,"cwd":"/projects/app"}
{"kind":"user","text":"Fix the importer. Never push to main. Keep the queue as it is."}
{"kind":"call","id":"1","tool":"bash","command":"cargo test"}
{"kind":"result","id":"1","text":"row 812 rejected","failed":true}
{"kind":"agent","text":"The importer is fixed."}
"#;
pub const SECOND_SESSION: &str = r#"{"baton":1,"cwd":"/projects/app"}
{"kind":"user","text":"Translate the menu. 不要修改数据库"}
{"kind":"agent","text":"菜单已翻译。"}
"#;

pub struct SoundStore {
    pub files: BTreeMap<String, String>,
    /// That of the session `a`.
    pub transcript: String,
}

pub static SOUND_STORES: LazyLock<[SoundStore; 3]> = LazyLock::new(|| {
    let files = serde_json::from_str(FORMAT_1).unwrap();
    [
        after_some_work(SHORT_SESSION.into()),
        after_some_work(long_session()),
        SoundStore { files, transcript: SHORT_SESSION.into() },
    ]
});

impl SoundStore {
    /// A host with a copy of this store, an hour after the work in it began.
    pub fn host(&self) -> MemoryHost {
        let mut host = host_at(START_MS + 3_600_000);
        host.store = self.files.clone();
        host
    }
}

fn host_at(now_ms: u64) -> MemoryHost {
    let mut host = MemoryHost::new("", usize::MAX);
    host.now_ms = now_ms;
    host.situation.project = PROJECT.into();
    host.git.insert(PROJECT.into(), "0123456789abcdef0123456789abcdef".into());
    host
}

/// Only a log of over 2 MB gets a ledger beside it.
fn long_session() -> String {
    let call = json!({ "type": "tool_use", "id": "poll", "name": "Bash", "input": { "command": "./poll" } });
    let result =
        json!({ "type": "tool_result", "tool_use_id": "poll", "content": "waiting\n".repeat(6_000) });
    let row = |role, block| json!({ "type": role, "message": { "role": role, "content": [block] } });
    SAMPLE_SESSION.to_owned() + &format!("{}\n{}\n", row("assistant", call), row("user", result)).repeat(50)
}

fn after_some_work(transcript: String) -> SoundStore {
    let mut host = host_at(START_MS);
    let mut work = |session, transcript, lines: &[&str]| {
        host.open(session, transcript).record();
        for line in lines {
            let answer = host.command(line, ReplyStyle::Text);
            assert!(!answer.failed, "{line}: {}", answer.text);
        }
        host.record();
    };
    work("a", &transcript, &["threshold 100k", "pin Use tabs.", "pin --project Ask first.", "now", "write"]);
    work("b", SECOND_SESSION, &["take --from a", "forget Translate the menu", "write"]);
    work("c", SECOND_SESSION, &["remember off", "now", "remember on", "prune c"]);
    SoundStore { files: host.store, transcript }
}
