//! A transcript as it is really saved gives the brief of a clean one.

use crate::formats::stories;
use crate::memory_host::MemoryHost;
use crate::session::{asked, lines};
use crate::{brief, has};
use baton_guest::wit::ReplyStyle;
use serde_json::{Value, json};

#[track_caller]
fn assert_reads_as_clean(save: impl Fn(&[Value]) -> String) {
    for (format, rows) in stories() {
        assert_eq!(brief(save(&rows), 24_000), brief(lines(&rows), 24_000), "{format}");
    }
}

#[test]
fn line_ends_blank_lines_and_a_byte_order_mark_change_nothing() {
    assert_reads_as_clean(|rows| lines(rows).replace('\n', "\r\n"));
    assert_reads_as_clean(|rows| format!("\n{}", lines(rows).replace('\n', "\n \t\n\n")));
    assert_reads_as_clean(|rows| format!("\u{feff}{}", lines(rows)));
    assert_reads_as_clean(|rows| lines(rows).trim_end().into());
}

#[test]
fn key_order_spacing_and_escaping_change_nothing() {
    fn escaped(text: &str) -> String {
        format!("\"{}\"", text.encode_utf16().map(|unit| format!("\\u{unit:04X}")).collect::<String>())
    }
    fn respelt(value: &Value) -> String {
        match value {
            Value::String(text) => escaped(text),
            Value::Array(items) => {
                format!("[ {} ]", items.iter().map(respelt).collect::<Vec<_>>().join(" , "))
            }
            Value::Object(fields) => {
                let fields =
                    fields.iter().rev().map(|(name, value)| escaped(name) + " :\t" + &respelt(value));
                format!("{{ {} }}", fields.collect::<Vec<_>>().join(" , "))
            }
            _ => value.to_string(),
        }
    }

    assert_reads_as_clean(|rows| rows.iter().map(|row| format!("  {} \n", respelt(row))).collect());
}

#[test]
fn unknown_rows_and_fields_change_nothing() {
    let unknown = json!({ "type": "later-type", "kind": "later-kind", "message": 7, "content": { "a": [] } });

    assert_reads_as_clean(|rows| {
        let mut rows = rows.to_vec();
        rows.iter_mut().for_each(|row| row["laterField"] = json!({ "text": ["x"] }));
        rows.insert(1, unknown.clone());
        lines(&rows)
    });
}

#[test]
fn time_with_an_offset_is_the_same_moment() {
    for time in ["2026-03-09T09:53:00.120Z", "2026-03-09T15:23:00+05:30", "2026-03-09T06:23:00.5-0330"] {
        has(&asked("Hello.").with("timestamp", json!(time)).brief(), &["2026-03-09 09:53 UTC"]);
    }
}

#[test]
fn broken_lines_are_skipped_and_counted() {
    for (_, rows) in stories() {
        let (start, rest) = rows.split_at(1);
        let transcript = lines(start) + "{\"type\":\"us\n" + &lines(rest) + "{\"type\":\"user\",\"mess";

        let (damaged, clean) = (brief(transcript, 24_000), brief(lines(&rows), 24_000));

        let (body, left_out) = damaged.split_once("## Left out").unwrap();
        assert!(clean.starts_with(body), "{damaged}");
        has(left_out, &["2 lines"]);
    }
}

#[test]
fn lone_surrogate_or_broken_byte_costs_one_character() {
    let transcript = asked("Keep ? this rule.").text();
    let (before, after) = transcript.split_once('?').unwrap();

    for damage in [&b"\\ud83d"[..], b"\\uDE00", b"\xFF"] {
        let transcript = [before.as_bytes(), damage, after.as_bytes()].concat();

        has(&brief(transcript, 24_000), &["Keep \u{fffd} this rule."]);
    }
}

#[test]
fn file_that_cannot_be_a_transcript_is_refused_with_the_cause() {
    let utf16 = "\u{feff}{\"baton\":1}\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let files: [(Vec<u8>, _); 6] = [
        (utf16, "UTF-16"),
        (b"\x1f\x8b\x08\n".into(), "compressed"),
        (b"{\"baton\":2}\n".into(), "upgrade"),
        (b"[\n  {\"baton\":1}\n]".into(), "JSON list"),
        (b"{\"baton\":1}\r{}\r".into(), "carriage returns"),
        (b"[1, 2]\n".into(), "not a transcript"),
    ];

    for (file, cause) in files {
        let answer = MemoryHost::new(file, usize::MAX).command("brief", ReplyStyle::Text);

        assert!(answer.failed);
        has(&answer.text, &[cause]);
    }
}
