//! Each line of any text, as a command, gets one reply: one JSON object, if that was asked for.

#![no_main]

use baton_fuzz::MemoryHost;
use baton_guest::wit::ReplyStyle;
use serde_json::{Map, Value};

const TRANSCRIPT: &str = r#"{"baton":1,"cwd":"/project"}
{"kind":"user","text":"Fix the importer. Never push to main. 不要修改数据库"}
{"kind":"agent","text":"The importer is fixed."}
{"kind":"usage","tokens":30000}
"#;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut host = MemoryHost::new(TRANSCRIPT.as_bytes(), usize::MAX);
    for line in text.split('\n').take(8) {
        if line.len() % 2 == 0 {
            host.command(line, ReplyStyle::Colour);
        } else {
            serde_json::from_str::<Map<String, Value>>(&host.command(line, ReplyStyle::Json).text).unwrap();
        }
    }
});
