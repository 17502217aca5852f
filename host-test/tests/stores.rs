//! A store of each format version, recorded by the guest that wrote it, must keep opening.

use baton_host_test::conformance::shipped::{native, repository};
use baton_host_test::conformance::{Step, Suite, World};
use serde::Deserialize;
use std::collections::BTreeMap;
use std::fs;

#[derive(Deserialize)]
struct Story {
    recorded: Vec<Step>,
    afterwards: Vec<Step>,
}

/// The text of each file, by key.
type Files = BTreeMap<String, String>;

/// Plays the story, with `fixture` in place of the store that its first part leaves. Returns that store.
fn play(fixture: Option<&Files>) -> Files {
    let suite = Suite::built_in();
    let story: Story = serde_saphyr::from_str(include_str!("../stores/story.yaml")).unwrap();
    let mut driver = native();
    let mut world = World::new(&suite, &mut driver, &Default::default()).unwrap();
    world.run(&story.recorded).unwrap();
    let written = world.stored().unwrap();

    fs::remove_dir_all(world.store()).unwrap();
    for (key, text) in fixture.unwrap_or(&written) {
        let path = world.store().join(key);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    world.run(&story.afterwards).unwrap();
    written
}

#[test]
fn store_of_every_format_still_opens() {
    let written = play(None);
    let fixture = |format| repository().join(format!("host-test/stores/format-{format}.json"));
    let newest: u32 = written["format"].trim().parse().unwrap();
    if !fixture(newest).exists() {
        fs::write(fixture(newest), serde_json::to_string_pretty(&written).unwrap() + "\n").unwrap();
        panic!("format {newest} had no fixture: commit {}", fixture(newest).display());
    }
    for format in 1..=newest {
        play(Some(&serde_json::from_slice(&fs::read(fixture(format)).unwrap()).unwrap()));
    }
}
