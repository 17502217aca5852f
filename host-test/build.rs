//! Lists the case files, so that `baton-conformance` carries them all.

use std::path::PathBuf;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=cases");
    let mut entries = Vec::new();
    for entry in fs::read_dir("cases")? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        if name.ends_with(".yaml") {
            let path = format!(r#"concat!(env!("CARGO_MANIFEST_DIR"), "/cases/{name}")"#);
            entries.push(format!("({name:?}, include_str!({path}))"));
        }
    }
    entries.sort();
    let output = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(output.join("cases.rs"), format!("[{}]", entries.join(",\n")))
}
