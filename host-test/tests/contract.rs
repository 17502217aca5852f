//! The names that extend the WIT's types: the WIT lists each, the guest types it in one module, and a case uses it.

use baton_guest::extensions::OtherEffect;
use baton_guest::wit::Effect;
use baton_host_test::conformance::shipped::repository;
use regex_lite::Regex;
use std::collections::BTreeSet;
use std::fs;

fn read(path: &str) -> String {
    fs::read_to_string(repository().join(path)).unwrap()
}

fn captures(pattern: &str, text: &str) -> BTreeSet<String> {
    let found: BTreeSet<String> =
        Regex::new(pattern).unwrap().captures_iter(text).map(|each| each[1].into()).collect();
    assert!(found.len() > 20, "{pattern} finds only {found:?}");
    found
}

/// Of a name with a variable part, such as `version:HOST`, the fixed start.
fn typed_names() -> BTreeSet<String> {
    captures(r#""([a-z][a-z-]*)""#, &read("guest/src/host/extensions.rs"))
}

#[test]
fn wit_and_guest_have_the_same_names() {
    let (wit, typed) = (read("wit/baton.wit"), typed_names());
    let listed = captures(r"/// +- `([a-z-]+)", &wit);
    let mentioned = captures(r"`([a-z-]+)[A-Z:]*`", &wit);

    assert_eq!(listed.difference(&typed).collect::<Vec<_>>(), [""; 0], "the guest lacks these");
    assert_eq!(typed.difference(&mentioned).collect::<Vec<_>>(), [""; 0], "the WIT lacks these");
}

#[test]
fn every_name_has_a_case() {
    let files = fs::read_dir(repository().join("host-test/cases")).unwrap();
    let cases: String = files.map(|file| fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    let is_used = |name: &String| {
        let rest = if name.ends_with('-') { "[a-z-]+:[a-z]+" } else { "(:[a-z]+)?" };
        Regex::new(&format!(r#"(name|library): \^?{name}\$?[, ]|[{{,] "?{name}{rest}"?: "#))
            .unwrap()
            .is_match(&cases)
    };

    let unused: Vec<String> = typed_names().into_iter().filter(|name| !is_used(name)).collect();

    assert_eq!(unused, [""; 0]);
}

#[test]
fn each_effect_is_read_as_it_was_written() {
    use OtherEffect::*;
    for effect in [
        ReadRecent { max_bytes: 4_000 },
        CarryImages { count: 2, label: "Your images".into(), opens_session: true },
        ClaimCompaction { is_claimed: true },
        RecordAgain,
        UpkeepAgain,
        Confirm { question: "Erase?".into() },
        FindProcess { id: "4711".into() },
        ReadRepositoryId { folder: "/shop".into() },
        WriteRepositoryId { id: "abc".into() },
        ReadFile { path: "~/work.baton".into(), position: 1 << 33, max_bytes: 4_000 },
        WriteFile { path: "work.baton".into(), text: "A part".into(), has_more: true },
    ] {
        let Effect::Other(extension) = effect.clone().into() else { panic!("{effect:?} is no extension") };

        assert_eq!(OtherEffect::read(&extension), Some(effect));
    }
}
