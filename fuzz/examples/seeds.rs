//! Writes the first inputs of `readers` and `portable` into fuzz/corpus/, from the project's own samples.

use baton_fuzz::SAMPLE_SESSION;
use baton_fuzz::stores::SECOND_SESSION;
use std::path::Path;
use std::{fs, io};

const SAMPLE_EXPORT: &str = include_str!("../../guest/tests/briefs/exports/version-1.jsonl");
/// The fuzzer's inputs grow as long as its longest seed, and long ones are slow.
const LINES_IN_AN_EXCERPT: usize = 6;

fn main() -> io::Result<()> {
    write("readers", excerpts(SAMPLE_SESSION).chain([SECOND_SESSION.into()]))?;
    write("portable", excerpts(SAMPLE_EXPORT))
}

/// Each is the first line, which names the format, and a few of the others.
fn excerpts(sample: &str) -> impl Iterator<Item = String> {
    let lines: Vec<_> = sample.split_inclusive('\n').collect();
    let excerpt = |part: &[&str]| lines[0].to_owned() + &part.concat();
    lines[1..].chunks(LINES_IN_AN_EXCERPT).map(excerpt).collect::<Vec<_>>().into_iter()
}

fn write(target: &str, seeds: impl Iterator<Item = String>) -> io::Result<()> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(target);
    fs::create_dir_all(&folder)?;
    for (number, seed) in seeds.enumerate() {
        fs::write(folder.join(format!("seed-{number}")), seed)?;
    }
    Ok(())
}
