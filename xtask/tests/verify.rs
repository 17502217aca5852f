use std::process::Command;

const EXPORT: &str = r#"(instance $policy) (export "baton:handoff/policy@1.0.0" (instance $policy))"#;

/// Returns whether it passed, and all that it printed.
fn verify(bytes: &[u8]) -> (bool, String) {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_xtask")).arg("verify").arg(file.path()).output().unwrap();
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn component_whose_only_imports_are_internal_passes() {
    let inner = r#"(component (import "inner" (func))) (core module (import "a" "b" (func)))"#;
    let bytes = wat::parse_str(format!("(component {inner} {EXPORT})")).unwrap();
    let (passed, printed) = verify(&bytes);
    assert!(passed, "{printed}");
    assert!(printed.contains(&format!("{} bytes", bytes.len())), "{printed}");
    assert!(printed.contains("baton:handoff/policy@1.0.0"), "{printed}");
}

#[test]
fn import_is_named_and_fails() {
    let text = format!(r#"(component (core module) (import "wasi:io/poll@0.2.0" (instance)) {EXPORT})"#);
    let (passed, printed) = verify(&wat::parse_str(text).unwrap());
    assert!(!passed && printed.contains("wasi:io/poll@0.2.0"), "{printed}");
}

#[test]
fn other_files_fail_with_the_cause() {
    let whole = wat::parse_str(format!("(component {EXPORT})")).unwrap();
    for (bytes, cause) in [
        (b"text".to_vec(), "not a WebAssembly component"),
        (wat::parse_str("(module)").unwrap(), "not a WebAssembly component"),
        (wat::parse_str("(component)").unwrap(), "does not export"),
        (whole[..whole.len() - 3].to_vec(), "damaged"),
    ] {
        let (passed, printed) = verify(&bytes);
        assert!(!passed && printed.contains(cause), "{printed}");
    }
}
