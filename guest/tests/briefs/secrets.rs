//! Secrets reach no stored file. What counts as one is tested in `scan/tests/redaction/`.
//!
//! The keys here are made up, and are joined at run time so that no scanner takes them for real.

use crate::memory_host::MemoryHost;
use crate::session::asked;
use crate::{has, lacks};
use serde_json::json;

const BODY: &str = "q8Zr2LmX7vKp4TnB9wYc3HdF6sJa1GeU5oRi";
const COMMIT: &str = "9fceb02d0ae598e95dc970b74767f19372d61af8";
const UUID: &str = "3f2a9c1e-77b4-4d0a-9c55-0e1f2a3b4c5d";

#[test]
fn key_is_in_no_file_wherever_it_was_said() {
    let key = format!("ghp_{BODY}");
    let mut session = asked(&format!("<baton-brief from=\"pi\">\nThe key was {key}.\n</baton-brief>"));
    session.user(&format!("Deploy {COMMIT} for {UUID} with {key}"));
    session.bash(&format!("DEPLOY_TOKEN={BODY} make test")).fails(&format!("denied for {key}"));
    session.bash(&format!("git push https://bot:{BODY}@example.com/shop")).gives(&format!("used {key}"));
    let mut host = MemoryHost::new(session.agent(&format!("I used {key}.")).text(), usize::MAX);
    host.ok(&format!("pin Rotate {key}"));

    host.ok(&format!("now revoke {key}"));
    host.ok("export");

    has(&host.ok("show"), &[COMMIT, UUID]);
    assert!(host.store.keys().any(|key| key.contains("/export/")));
    for (key, text) in &host.store {
        lacks(&format!("{key}\n{text}"), &[&BODY[..12], &BODY[24..]]);
    }
}

#[test]
fn rule_about_passwords_is_stored_and_a_password_in_a_read_file_is_not() {
    let rule = "Store the password `hashed`, and keep SECRET_PROVIDER=keyvault.";
    let mut session = asked(rule);
    session.bash("cat -n db.yaml").gives("     1\t- name: DB_PASSWORD\n     2\t  value: Ott(er)77!pond");
    let mut host = MemoryHost::new(session.agent("Done.").text(), usize::MAX);

    host.ok("now");

    has(&host.ok("show"), &[rule]);
    has(&host.ok("recall --turn 1"), &[rule, "value: [redacted]"]);
    for text in host.store.values() {
        lacks(text, &["77!pond"]);
    }
}

#[test]
fn secret_that_only_its_call_gives_away_is_in_no_file() {
    let mut session = asked("Look at the settings.");
    session.bash("echo $DB_PASSWORD; npm test").gives("marmalade\n4 passed in 2s");
    session.call("Read", json!({ "file_path": "/shop/.env" })).gives("  1→PORT=8080\n  2→PEPPER=gooseberry");
    session
        .call("Grep", json!({ "pattern": "db", "path": "/home/ann/.pgpass" }))
        .gives("1:db:5432:*:ann:damson");
    session.user("<bash-input>gh auth token</bash-input>");
    session.user("<bash-stdout>greengage</bash-stdout><bash-stderr></bash-stderr>");
    let mut host = MemoryHost::new(session.agent("Done.").text(), usize::MAX);

    host.ok("now");

    has(&host.ok("recall --turn 1"), &["4 passed in 2s", "PORT=8080", "ann:[redacted]", "gh auth token"]);
    for text in host.store.values() {
        lacks(text, &["marmalade", "gooseberry", "damson", "greengage"]);
    }
}

/// With no log to write, the middle of a long result is dropped, and here it holds the heading.
#[test]
fn secret_is_withheld_from_a_result_that_is_cut() {
    let (notes, entries) = ("note: plain\n".repeat(300), "  port: 1\n".repeat(600));
    let mut session = asked("Look at the secret.");
    session.bash("kubectl get secret db -o yaml").gives(&format!("{notes}data:\n{entries}  last: damson"));

    let brief = session.brief();

    has(&brief, &["last: [redacted]"]);
    lacks(&brief, &["damson"]);
}
