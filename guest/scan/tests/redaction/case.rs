//! Reads the tables in `cases/`, which hold a case on each line.
//!
//! `«…»` encloses a secret, `⏎` is a line break and `⇥` a tab. `## ` starts a heading, and `✗ ` a case that is
//! known to come out wrong. Keys are made up at run time, so that no scanner takes them for real: `{hex:32}`,
//! `{upper:16}`, `{mixed:36}` and `{base64:40}` are so many random characters, and `{private}` is the label of a
//! private key. A result follows its call and ` ⇒ `. The call is `$ COMMAND`, `Read PATH`, or any other tool's
//! name with its arguments.

use baton_scan::redact::{Exposure, redact};

const BASE64: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789abcdefghijklmnopqrstuvwxyz+/";

pub struct Case {
    pub line: &'static str,
    pub exposure: Exposure,
    pub text: String,
    pub expected: String,
    pub is_known_fault: bool,
}

impl Case {
    pub fn outcome(&self) -> String {
        redact(self.exposure.withhold(&self.text).as_ref().unwrap_or(&self.text)).into()
    }
}

/// The same numbers on every run.
pub struct Dice(pub u64);

impl Dice {
    pub fn pick<'a, T>(&mut self, choices: &'a [T]) -> &'a T {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        &choices[(self.0 >> 33) as usize % choices.len()]
    }
}

/// Each `round` has other keys.
pub fn cases(table: &'static str, round: u64) -> impl Iterator<Item = Case> {
    table.lines().filter(|line| !line.is_empty() && !line.starts_with("## ")).map(move |line| {
        let written = line.trim_start_matches("✗ ");
        let marked = with_keys(written, round).replace('⏎', "\n").replace('⇥', "\t");
        let (call, marked) = marked.split_once(" ⇒ ").unwrap_or(("", &marked));
        let exposure = match call.split_once(' ') {
            Some(("$", command)) => Exposure::of_command(command),
            Some(("Read", path)) => Exposure::of_file(path),
            _ => Exposure::of_call(call),
        };
        let kept: Vec<_> = marked.split(['«', '»']).step_by(2).collect();
        Case {
            line,
            exposure,
            text: marked.replace(['«', '»'], ""),
            expected: kept.join("[redacted]"),
            is_known_fault: written != line,
        }
    })
}

fn with_keys(line: &str, round: u64) -> String {
    // A line seeds its own keys, so that adding a case changes no other.
    let mut dice = Dice(line.bytes().fold(round, |seed, byte| seed.wrapping_mul(31) ^ u64::from(byte)));
    let mut text = line.replace("{private}", "PRIVATE KEY");
    let alphabets = [
        ("{hex:", &BASE64[26..42]),
        ("{upper:", &BASE64[..36]),
        ("{mixed:", &BASE64[..62]),
        ("{base64:", BASE64),
    ];
    for (opening, alphabet) in alphabets {
        while let Some((before, rest)) = text.split_once(opening) {
            let (length, after) = rest.split_once('}').unwrap();
            let key: String =
                (0..length.parse().unwrap()).map(|_| char::from(*dice.pick(alphabet.as_bytes()))).collect();
            text = format!("{before}{key}{after}");
        }
    }
    text
}
