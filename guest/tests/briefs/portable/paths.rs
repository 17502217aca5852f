//! Paths in the file, and the path of the file.

use super::at_work;
use crate::world::World;
use crate::{has, lacks};
use serde_json::json;

/// A session that ran in `folder` of the repository at `main`, and in which a command printed `output`.
fn worked_in(folder: &str, main: &str, edited: &str, output: &str) -> World {
    let mut world = World::new();
    world.enter(folder, main);
    let session = world.session("a");
    session.user("Fix the tax.").call("Edit", json!({ "file_path": edited })).gives("Edited.");
    session.bash("make").gives(output).agent("Fixed.");
    session.rows.iter_mut().for_each(|row| row["cwd"] = json!(folder));
    world
}

#[test]
fn paths_follow_the_taker_and_the_exporters_home_and_store_are_not_named() {
    let cases = [
        ("/home/ana/app/src/tax.py:3", "/srv/store/src/tax.py:3"),
        ("in /home/ana/app.", "in /srv/store."),
        ("cc -I/home/ana/app/include", "cc -I/srv/store/include"),
        ("file:///home/ana/app/a.html", "file:///srv/store/a.html"),
        ("cd ~/app/web", "cd /srv/store/web"),
        ("/home/ana/app2/x", "~/app2/x"),
        ("/home/ana/app.old", "~/app.old"),
        ("/home/anabel/x", "/home/anabel/x"),
        ("/var/baton/format", "$BATON_HOME/format"),
    ];
    let output = cases.map(|(printed, _)| printed).join("\n");
    let mut world = worked_in("/home/ana/app", "/home/ana/app", "/home/ana/app/src/tax.py", &output);
    world.host.situation.host.store_path = "/var/baton".into();
    world.run("a", "pin Leave /home/ana/app/vendor alone.");

    let file = world.export("a");

    lacks(&file, &["/home/ana/", "/var/baton"]);
    let mut taker = World::with_file(file);
    has(
        &taker.take_file("b").1,
        &["in /srv/store,", "Leave /srv/store/vendor alone.", "latest first: src/tax.py"],
    );
    has(&taker.run("b", "recall --step 2"), &cases.map(|(_, taken)| taken));
}

#[test]
fn users_name_is_hidden_however_the_home_is_written() {
    let cases = [
        ("~/.claude/projects/-Users-ana-b-app/a.jsonl", "~/.claude/projects/~-app/a.jsonl"),
        ("/tmp/claude-501/-Users-ana-b/x", "/tmp/claude-501/~/x"),
        ("sessions/--Users-ana.b-app--", "sessions/-~-app--"),
        ("/@fs/Users/ana.b/app/x.js", "/@fs/srv/store/x.js"),
        ("vscode://file/Users/ana.b/y", "vscode://file/~/y"),
        ("--- a/Users/ana.b/z", "--- a/~/z"),
        ("../../Users/ana.b/w", "../../~/w"),
        (r"\/Users\/ana.b\/v", r"~\/v"),
        ("?at=%2FUsers%2Fana.b%2Fu", "?at=~%2Fu"),
    ];
    let output = cases.map(|(printed, _)| printed).join("\n");

    let file = worked_in("/Users/ana.b/app", "/Users/ana.b/app", "x", &output).export("a");

    lacks(&file, &["ana.b", "ana-b"]);
    let mut taker = World::with_file(file);
    taker.take_file("b");
    has(&taker.run("b", "recall --step 2"), &cases.map(|(_, taken)| taken));
}

#[test]
fn checkout_at_app_leaves_what_only_looks_like_it() {
    let others = [
        "import a from \"@/app/page\"",
        "${ROOT}/app/x.js",
        "\"$ROOT\"/app/x.js",
        "src/(shop)/app/x.js",
        "**/app/x.js",
        "http://app/x.js",
        "GET /app/main.js",
        "$BATON_CHECKOUT_DIR",
    ];
    let output = format!("{}\nat /app/src/tax.py:3\ncd /app/web", others.join("\n"));
    let mut world = worked_in("/app", "/app", "/app/src/tax.py", &output);
    let words = format!("Mend /app/login, in /app/src/login.py. See {}", others.join(" and "));
    world.session("a").user(&words).agent("Now /app/logout works too.");
    world.run("a", "pin Keep /app/admin behind the login.");

    let mut taker = World::with_file(world.export("a"));

    has(&taker.take_file("b").1, &["in /srv/store,", "Keep /app/admin behind", "latest first: src/tax.py"]);
    let (step, turn) = (taker.run("b", "recall --step 2"), taker.run("b", "recall --turn 2"));
    has(&step, &others);
    has(&step, &["at /srv/store/src/tax.py:3", "cd /srv/store/web"]);
    has(&turn, &others);
    has(&turn, &["Mend /app/login, in /srv/store/src/login.py.", "Now /app/logout works"]);
}

#[test]
fn paths_of_a_windows_exporter_get_the_takers_slashes() {
    let output = [
        r"c:\users\ana\App\src\tax.py failed",
        r#"{"at":"C:\\Users\\ana\\App\\b\\c.py"}"#,
        r"C:\Users\ana\x",
    ];
    let folder = r"C:\Users\ana\App";
    let mut world = worked_in(folder, folder, r"C:\Users\ana\App\my src\tax.py", &output.join("\n"));

    let file = world.export("a");

    lacks(&file, &["ana"]);
    let mut taker = World::with_file(file);
    has(&taker.take_file("b").1, &["latest first: my src/tax.py"]);
    has(
        &taker.run("b", "recall --step 2"),
        &["/srv/store/src/tax.py failed", "\"/srv/store/b/c.py\"", "~/x"],
    );
}

#[test]
fn subfolder_of_a_worktree_becomes_that_subfolder_of_the_takers_checkout() {
    let tree = "/a/app/.trees/fix";
    let mut world =
        worked_in(&format!("{tree}/web"), "/a/app", &format!("{tree}/web/tax.js"), "/a/app/lib/x.js");
    world.files().insert(format!("{tree}/.git"), "gitdir: /a/app/.git/worktrees/fix".into());
    let mut taker = World::with_file(world.export("a"));
    taker.enter("/b/tree/docs", "/b/main");
    taker.files().insert("/b/tree/.git".into(), "gitdir: /b/main/.git/worktrees/tree".into());

    has(&taker.take_file("b").1, &["in /b/tree/web,", "latest first: tax.js"]);
    has(&taker.run("b", "recall --step 2"), &["/b/tree/lib/x.js"]);
}

#[test]
fn file_is_named_as_it_is_typed_or_dragged() {
    let cases = [
        ("my work.baton", "my work.baton"),
        ("\"my --old work.baton\"", "my --old work.baton"),
        (r"'/tmp/it'\''s here.baton' ", "/tmp/it's here.baton"),
        ("'it's.baton'", "it's.baton"),
        (r"/tmp/my\ work\ \(2\).baton", "/tmp/my work (2).baton"),
        ("~/工作 记录.baton", "~/工作 记录.baton"),
        (r"C:\Users\Ana B\.work\(1).baton", r"C:\Users\Ana B\.work\(1).baton"),
        (r#""\\server\share\a b.baton""#, r"\\server\share\a b.baton"),
        ("a--b.baton", "a--b.baton"),
        ("@b.baton", "b.baton"),
        ("@\"my work.baton\"", "my work.baton"),
        ("'@b.baton'", "@b.baton"),
    ];
    for (typed, path) in cases {
        let mut world = at_work();

        world.run("a", &format!("export --to {typed}"));

        assert_eq!(Vec::from_iter(world.files().keys()), [path]);
        has(&world.run("b", &format!("take --file={typed} --peek")), &["Never round"]);
    }
    has(&at_work().refusal("a", "export --to \"my work"), &["lacks its closing quote"]);
    has(&at_work().refusal("a", "take --file --peek"), &["needs a value"]);
}
