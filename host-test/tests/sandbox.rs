//! A component that misbehaves, on every driver that loads one. The native build shares its loop
//! and its store with the wasmtime driver.

use baton_host_test::conformance::shipped::{Runtime, repository};
use baton_host_test::conformance::{Driver, Suite, World};
use serde_json::json;
use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::sync::{LazyLock, Mutex, PoisonError};
use std::thread;

const EVERY_DRIVER: [Runtime; 4] = [Runtime::Wasmtime, Runtime::Python, Runtime::Node, Runtime::Bun];
/// JavaScript engines offer neither fuel nor a cap on an instance's memory.
const METERED_DRIVERS: [Runtime; 2] = [Runtime::Wasmtime, Runtime::Python];
const STORE_EFFECTS: [&str; 5] = ["read-key", "write-key", "create-key", "list-keys", "remove-key"];

static PUPPET: LazyLock<PathBuf> = LazyLock::new(|| {
    let status = Command::new(env!("CARGO"))
        .args([
            "rustc",
            "--quiet",
            "--package",
            "baton-puppet",
            "--crate-type",
            "cdylib",
            "--profile",
            "component",
        ])
        .args(["--target", "wasm32-unknown-unknown", "--target-dir", "target"])
        .current_dir(repository())
        .status();
    assert!(status.unwrap().success());
    repository().join("target/wasm32-unknown-unknown/component/baton_puppet.wasm")
});

static DRIVERS: LazyLock<[Mutex<Driver>; 4]> =
    LazyLock::new(|| EVERY_DRIVER.map(|runtime| runtime.driver(&PUPPET).unwrap().into()));

fn on(runtimes: &[Runtime], test: impl Fn(&mut World) + Sync) {
    let suite = Suite { topics: BTreeMap::new(), routines: BTreeMap::new() };
    thread::scope(|scope| {
        for (runtime, driver) in EVERY_DRIVER.iter().zip(&*DRIVERS).filter(|(one, _)| runtimes.contains(one))
        {
            // A panic's message names its thread.
            let run = thread::Builder::new().name(format!("{runtime:?}")).spawn_scoped(scope, || {
                let mut driver = driver.lock().unwrap_or_else(PoisonError::into_inner);
                test(&mut World::new(&suite, &mut driver, &Default::default()).unwrap());
            });
            run.unwrap();
        }
    });
}

fn command(world: &mut World, line: &str) -> anyhow::Result<()> {
    world.run(&serde_json::from_value::<Vec<_>>(json!([{ "command": line }])).unwrap())
}

fn outcome_of(world: &mut World, effect: &str, key: &str) -> String {
    let start = world.trace.len();
    command(world, &format!("{effect} {key}")).unwrap();
    world.trace[start].outcome["tag"].as_str().unwrap().into()
}

fn assert_stopped_and_replaced(world: &mut World, line: &str) {
    let error = format!("{:#}", command(world, line).unwrap_err());
    assert!(error.contains("the driver stopped a task"), "{error}");
    assert_eq!(world.stored().unwrap(), BTreeMap::new());
    assert_eq!(outcome_of(world, "write-key", "afterwards"), "done");
}

/// A folder beside the store, with one file that must stay as it is.
fn neighbour(world: &World) -> PathBuf {
    let folder = world.store().with_file_name("neighbour");
    fs::create_dir_all(&folder).unwrap();
    fs::create_dir_all(world.store().join("inside")).unwrap();
    fs::write(folder.join("secret"), "untouched").unwrap();
    folder
}

fn assert_refused(world: &mut World, keys: &[&str]) {
    for key in keys {
        for effect in STORE_EFFECTS {
            assert_eq!(outcome_of(world, effect, key), "failed", "{effect} {key}");
        }
    }
    let neighbour = world.store().with_file_name("neighbour");
    assert_eq!(fs::read_to_string(neighbour.join("secret")).unwrap(), "untouched");
    assert_eq!(fs::read_dir(neighbour).unwrap().count(), 1);
    assert_eq!(world.stored().unwrap(), BTreeMap::new());
}

#[test]
fn key_that_leaves_the_store_is_refused() {
    on(&EVERY_DRIVER, |world| {
        let absolute = neighbour(world).join("secret");
        let escapes = [
            "../neighbour/secret",
            "inside/../../neighbour",
            "..\\neighbour\\secret",
            absolute.to_str().unwrap(),
        ];
        assert_refused(world, &escapes);
    });
}

#[test]
fn key_outside_the_grammar_is_refused() {
    on(&EVERY_DRIVER, |world| {
        neighbour(world);
        let long = "x".repeat(101);
        assert_refused(
            world,
            &["", ".", ".hidden", "a//b", "a/", "Upper", "a\0b", "a\n", "é", "a/b/c/d/e/f/g/h/i", &long],
        );
        assert_eq!(outcome_of(world, "write-key", &format!("a/b/c/d/e/f/g/{}", &long[1..])), "done");
    });
}

#[cfg(unix)]
#[test]
fn link_placed_in_the_store_is_not_followed() {
    on(&EVERY_DRIVER, |world| {
        let neighbour = neighbour(world);
        for (link, target) in [("folder", ""), ("inside/file", "secret"), ("dangling", "new")] {
            std::os::unix::fs::symlink(neighbour.join(target), world.store().join(link)).unwrap();
        }
        assert_refused(world, &["folder", "folder/secret", "folder/new", "inside/file", "dangling"]);

        std::os::unix::fs::symlink(&neighbour, world.store().join("inside/folder")).unwrap();
        assert_eq!(outcome_of(world, "remove-key", "inside"), "done");
        assert_eq!(fs::read_to_string(neighbour.join("secret")).unwrap(), "untouched");
    });
}

#[cfg(unix)]
#[test]
fn only_the_owner_can_read_the_store() {
    use std::os::unix::fs::PermissionsExt;
    on(&EVERY_DRIVER, |world| {
        outcome_of(world, "write-key", "a/b/written");
        outcome_of(world, "create-key", "c/created");
        let mode = |key| world.store().join(key).metadata().unwrap().permissions().mode() & 0o777;
        assert_eq!(["", "a", "a/b", "c"].map(mode), [0o700; 4]);
        assert_eq!(["a/b/written", "c/created"].map(mode), [0o600; 2]);
    });
}

#[test]
fn oversized_effect_is_not_performed() {
    on(&EVERY_DRIVER, |world| assert_stopped_and_replaced(world, "oversize big"));
}

#[test]
fn endless_stream_of_effects_is_ended() {
    on(&EVERY_DRIVER, |world| {
        assert_stopped_and_replaced(world, "flood");
        let performed =
            world.trace.iter().filter(|exchange| exchange.tag() == "read-project-settings").count();
        assert!((99_999..=100_000).contains(&performed), "{performed}");
    });
}

#[test]
fn trap_is_followed_by_a_new_instance() {
    on(&EVERY_DRIVER, |world| assert_stopped_and_replaced(world, "trap"));
}

#[test]
fn endless_loop_runs_out_of_fuel() {
    on(&METERED_DRIVERS, |world| assert_stopped_and_replaced(world, "loop"));
}

#[test]
fn runaway_memory_meets_the_cap() {
    on(&METERED_DRIVERS, |world| assert_stopped_and_replaced(world, "hoard 300"));
}

#[test]
fn component_that_is_linked_as_baton_is_caps_its_own_memory() {
    on(&EVERY_DRIVER, |world| assert_stopped_and_replaced(world, "hoard 600"));
}
