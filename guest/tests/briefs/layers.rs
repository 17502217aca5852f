//! The guest's modules import one way.

use std::fs;
use std::path::Path;

fn source_of(folder: &Path) -> String {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths
        .map(|path| if path.is_dir() { source_of(&path) } else { fs::read_to_string(path).unwrap() })
        .collect()
}

#[test]
fn no_module_imports_one_that_is_declared_after_it() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let lib = fs::read_to_string(root.join("lib.rs")).unwrap();
    let layers: Vec<&str> =
        lib.lines().filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';')).collect();

    assert!(layers.len() > 10);
    for (at, layer) in layers.iter().enumerate() {
        let source = source_of(&root.join(layer));
        for later in &layers[at + 1..] {
            let imports = |end: &&str| source.contains(&format!("crate::{later}{end}"));
            assert!(![";", "::"].iter().any(imports), "{layer} imports {later}");
        }
    }
}
