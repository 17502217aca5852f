//! `fill` reads what serde_json reads, and keeps a row whose fields have other types than expected.

use baton_scan::fields;
use baton_scan::fill::fill;
use serde_json::{Value, json};

#[derive(Default)]
struct Row {
    text: String,
    count: Option<f64>,
}

fields!(Row { b"text" | b"message" => text, b"count" => count });

fn row(json: &[u8]) -> Option<(Row, bool)> {
    let mut row = Row::default();
    let fits = fill(&mut row, json)?;
    Some((row, fits))
}

#[test]
fn escapes_are_read_at_every_place_in_a_block() {
    let escapes =
        [r#"\""#, r"\\", r#"\\\""#, r"\\\\", r"\n\t\r\b\f\/", r"\u00e9", r"\ud83d\ude00", r"\u0000", "é→"];
    for escape in escapes {
        for (before, after) in (0..34).flat_map(|before| [0, 1, 15, 16].map(|after| (before, after))) {
            let string = format!("\"{}{escape}{}\"", "a".repeat(before), "z".repeat(after));
            let json = format!(r#"{{"other":[{string}],{string}:1,"text":{string}}}"#);
            let expected: Value = serde_json::from_str(&json).unwrap();

            let mut value = Value::Null;
            assert_eq!(fill(&mut value, json.as_bytes()), Some(true), "{json}");
            assert_eq!(value, expected);
            assert_eq!(row(json.as_bytes()).unwrap().0.text, expected["text"]);
        }
    }
}

#[test]
fn every_kind_of_value_is_read_with_or_without_white_space() {
    let expected = json!({ "a": [1, -2, 3.5e-7, u64::MAX, true, false, null, [], {}], "": { "b": "" } });
    for json in [expected.to_string(), format!(" {expected:#}\r\n")] {
        let mut value = Value::Null;

        assert_eq!(fill(&mut value, json.as_bytes()), Some(true));
        assert_eq!(value, expected);
        assert!(row(json.as_bytes()).is_some());
    }
}

#[test]
fn field_of_another_type_or_under_two_names_does_not_cost_the_row() {
    let (row, fits) = row(br#"{"count":{"text":[1]},"text":"first","message":"second"}"#).unwrap();

    assert_eq!((row.text.as_str(), row.count, fits), ("second", None, false));
}

#[test]
fn broken_characters_are_replaced() {
    let (row, _) = row(b"{\"text\":\"a\\ud83db\\ude00\\ud83d\\u0041\xff\"}").unwrap();

    assert_eq!(row.text, "a\u{fffd}b\u{fffd}\u{fffd}A\u{fffd}");
}

#[test]
fn row_that_was_cut_short_is_refused_even_if_another_follows() {
    let whole = r#"{"other":{"list":[12,true,"a \"}\" b"],"more":{}},"text":"c\n}","count":3}"#;
    for length in 1..whole.len() {
        let start = &whole[..length];

        assert!(row(start.as_bytes()).is_none(), "{start}");
        assert!(row(format!("{start}{whole}").as_bytes()).is_none(), "{start}");
    }
}

#[test]
fn what_is_not_json_is_refused() {
    let rows = [
        "",
        r#"{"text":"a",}"#,
        r#"{"text" "a"}"#,
        r#"{"text":"\x"}"#,
        r#"{"text":"\u12"}"#,
        r#"{"count":1x}"#,
        r#"{"other":nil}"#,
        r#"{"other":}"#,
        "{\"other\":\"\0\"}",
        "{} {}",
    ];
    for json in rows {
        assert!(row(json.as_bytes()).is_none(), "{json}");
    }
}

#[test]
fn deep_nesting_is_passed_over_where_it_is_not_read_and_refused_where_it_is() {
    let json = format!(r#"{{"other":{}{}}}"#, "[".repeat(100_000), "]".repeat(100_000));

    assert!(row(json.as_bytes()).is_some());
    assert_eq!(fill(&mut Value::Null, json.as_bytes()), None);
}
