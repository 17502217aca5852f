//! What a brief reads out of a shell's command line, and what it does not guess.

use crate::session::asked;
use crate::{has, lacks, section};
use serde_json::json;

const SCRIPT: &str = "python3 - <<'EOF'\nrename('jar', 'pot')\nEOF\n";

fn state_after(command: &str, output: &str) -> String {
    section(&asked("Go on.").bash(command).gives(output).brief(), "Working state").into()
}

fn changed_by(command: &str, output: &str) -> String {
    let state = state_after(command, output);
    state
        .lines()
        .find_map(|line| line.strip_prefix("Files changed, latest first: "))
        .unwrap_or_default()
        .into()
}

#[track_caller]
fn change_nothing(commands: &[&str]) {
    for command in commands {
        assert_eq!(changed_by(command, ""), "", "{command}");
    }
}

#[test]
fn plain_commands_list_their_files() {
    for (command, files) in [
        ("echo x >> log.md", "log.md"),
        ("sed -i '' 's/a$/b/' a.py b.py", "b.py, a.py"),
        ("sed -E -i -e 1d -e 's/a/b/' a.py && git diff", "a.py"),
        ("git mv a.py b.py", "b.py, a.py"),
        ("cp a.py b.py lib", "lib/b.py, lib/a.py"),
        ("git rm -q a.py", "a.py"),
        ("cat > 'app/[id]/page.tsx' <<EOF\nx\nEOF", "app/[id]/page.tsx"),
        ("cat > a.py <<'EOF'\nx\nEOF\npython3 a.py\nfor n in 1 2; do echo; done", "a.py"),
        (
            "cd api && mkdir -p db && cat > db/a.py <<-EOF\n\tx\n\tEOF\ncat > b.py <<\\EOF\nEOF\nls",
            "api/b.py, api/db/a.py",
        ),
    ] {
        assert_eq!(changed_by(command, ""), files, "{command}");
    }
}

#[test]
fn comparison_or_quoted_sign_is_no_redirection() {
    change_nothing(&[
        "(( count > 5 )) && echo many",
        "[[ $a > zebra ]] && echo later",
        "[[ -n $a && $a > zebra ]]",
        "echo ${size:-a > b}",
        "echo $'it\\'s > here'",
        "echo \"$(echo \")\" \"a > b\")\"",
        "cat <<EOF\n  EOF\necho > inner.txt\nEOF",
        "cat <> device.txt",
    ]);
}

#[test]
fn loop_condition_or_substitution_lists_no_file() {
    change_nothing(&[
        "for name in $names; do echo $name > last.txt; done",
        "while read line; do :; done < list.txt | true && if false; then rm a.py; fi",
        "case $mode in fast) echo > fast.txt;; esac",
        "echo $(( size > 5 )) `false && echo > never.txt`",
        "diff <(sort a.txt) >(cat)",
    ]);
}

#[test]
fn file_is_not_listed_where_its_folder_is_in_doubt() {
    change_nothing(&[
        "(cd web && npm ci); touch notes.md",
        "pushd web && touch notes.md",
        "cd web; cd -; touch notes.md",
        "cd -P web && touch notes.md",
        "test -d web && cd web; touch notes.md",
        "cd web 2>/dev/null; touch notes.md",
        "if true; then cd web; fi; touch notes.md",
        "cd web | cat; touch notes.md",
        "source enter.sh && touch notes.md",
        "git -C web mv a.py b.py",
    ]);
    assert_eq!(changed_by("cd web; touch notes.md", "bash: cd: web: No such file or directory"), "");
}

#[test]
fn option_that_is_not_known_lists_no_file() {
    change_nothing(&[
        "perl -Ilib tools/report.pl data/input.csv",
        "touch -r model.txt copy.txt",
        "touch -d yesterday a.txt",
        "cp -t lib a.py b.py",
        "mv -n a.py b.py",
        "git mv -n a.py b.py",
        "git rm --dry-run a.py",
        "sed -i -f one.sed -f two.sed a.py",
        "sed -i .orig 's/a/b/' a.py",
        "rm --force maybe.txt",
        "rm $flags maybe.txt",
        "rm draft[12].txt",
    ]);
}

#[test]
fn folder_is_not_listed_as_a_file() {
    assert_eq!(changed_by("mv site.conf conf.d", ""), "site.conf");
    change_nothing(&["cp ci.yml .github", "mv docs manual"]);
}

#[test]
fn command_that_may_have_failed_or_not_run_changes_no_file() {
    change_nothing(&[
        "rm gone.txt; echo over",
        "sed -i 's/a/b/' gone.py || true",
        "rm gone.txt | cat",
        "rm gone.txt &",
        "rm gone.txt & # later",
        "grep -q x a.py && echo x > found.txt; echo over",
        "tidy() { echo > never.txt; }",
        "exit 0; echo > never.txt",
        "! true | tee /full/disk.txt a.txt",
    ]);
    for complaint in ["bash: line 1: db/a.py: No such file or directory", "zsh: permission denied: db/a.py"] {
        assert_eq!(changed_by("cat > db/a.py <<EOF\nx\nEOF\necho over", complaint), "");
    }
}

#[test]
fn subshells_folder_is_not_that_of_later_checks_and_commits() {
    let mut session = asked("Test both.");
    session.bash("cd web && npm test").fails("Exit code 1\n2 broken");
    session.bash("(cd web && npm ci); npm test").gives("all fine");
    session.bash("(cd web && tsc); npm test").gives("all fine");
    session.bash("(cd /tmp/scratch && ls); git commit -qm 'Round up'").gives("");

    has(section(&session.brief(), "Working state"), &["`cd web && npm test` exit 1", "- Round up"]);
}

#[test]
fn quiet_commit_in_a_subshell_that_may_be_skipped_or_after_pushd_is_not_listed() {
    for command in ["true || (ls; git commit -qm Round)", "pushd /tmp/scratch && git commit -qm Round"] {
        lacks(&state_after(command, ""), &["Commits"]);
    }
}

#[test]
fn shortened_check_keeps_the_brackets_that_end_a_cd() {
    let state = state_after(&format!("(cd web && npm ci)\n{SCRIPT}pytest 2>&1 | tail -1"), "9 passed");

    has(&state, &["`(cd web …) … python3 … pytest 2>&1 | tail -1`"]);
}

#[test]
fn here_document_never_stands_in_a_checks_line() {
    for (command, shown) in [
        ("cat > a.py <<EOF\nrename()\nEOF\npytest".into(), "`… pytest`"),
        (format!("pytest # all\n{SCRIPT}"), "`pytest; python3 - <<'EOF' …`"),
        ("mypy - <<EOF\nrename()\nEOF".into(), "`mypy - <<EOF …`"),
        ("make && git commit -m \"$(cat <<EOF\nrename\nEOF\n)\"".into(), "`make && git commit"),
    ] {
        let state = state_after(&command, "fine");

        has(&state, &[shown]);
        lacks(&state, &["rename"]);
    }
}

#[test]
fn check_is_quoted_with_its_own_output_where_the_line_tells_it() {
    for (rest, output) in [
        ("echo '== tests'; pytest", "patched\n== tests\n1 failed\n8 passed"),
        ("pytest 2>&1 | tail -2", "patched\n1 failed\n8 passed\n"),
        ("pytest 2>&1 | tail -n 2; echo ---; git status -s", "patched\n1 failed\n8 passed\n---\n M a.py"),
        ("echo ---; pytest 2>&1; echo ---; git status -s", "patched\n---\n1 failed\n8 passed\n---\n M a.py"),
    ] {
        let state = state_after(&format!("{SCRIPT}{rest}"), output);

        has(&state, &["… pytest", "(turn 1)\n> 1 failed\n> 8 passed\n"]);
        lacks(&state, &["EOF", "patched", "M a.py"]);
    }
}

#[test]
fn check_stands_alone_where_all_the_output_is_its_own() {
    has(&state_after(&format!("{SCRIPT}echo ---; tsc"), "patched\n---\nfine"), &["`… tsc`", ")\n> fine\n"]);
}

#[test]
fn output_that_may_be_another_commands_is_shown_with_that_command() {
    for (rest, output) in [
        ("tsc", "patched"),
        ("tsc 2>&1 | tail -5", "patched"),
        ("tsc 2>&1 | tail -n +2", "patched\none\ntwo"),
        ("tsc 2>&1 | tail -1; git status -s", "patched\n M a.py"),
        ("tsc; echo ---; git status -s", "patched\n---\n M a.py\nerror on the other stream"),
    ] {
        let quoted = format!("\n> {}\n", output.replace('\n', "\n> "));

        has(&state_after(&format!("{SCRIPT}{rest}"), output), &[&format!("`… python3 … {rest}`"), &quoted]);
    }
    let script_with_errors = "python3 - > out.txt <<EOF\nrename()\nEOF\ntsc";
    has(&state_after(script_with_errors, "NameError"), &["`… python3 … tsc`"]);
    let repeated_marker = format!("{SCRIPT}echo ---; tsc");
    has(&state_after(&repeated_marker, "---\npatched\n---\none"), &["`… echo … tsc`", "> patched"]);
}

#[test]
fn failure_of_a_script_is_not_shown_as_that_of_the_check_after_it() {
    let mut session = asked("Go on.");
    session
        .bash("python3 - <<EOF && pytest 2>&1 | tail -1\nrename()\nEOF")
        .fails("Exit code 1\nTraceback\nNameError");

    has(&session.brief(), &["`… python3 … pytest 2>&1 | tail -1 …` exit 1", "> Traceback"]);
}

#[test]
fn story_shows_what_follows_a_long_script() {
    let script = "rename(jar, pot)\n".repeat(30);
    let mut session = asked("Go on.");
    session.bash(&format!("python3 - <<'EOF'\n{script}EOF\ngit push")).gives("");
    session.bash(&format!("node -e '{script}' && grep -c 'pot' a.js")).gives("");
    session.bash(&format!("ruby -e '{script}'")).gives("");

    has(
        &session.brief(),
        &[
            "Bash python3 - <<'EOF' …; git push\n",
            "Bash node -e '…' && grep -c 'pot' a.js\n",
            "Bash ruby -e 'rename",
        ],
    );
}

#[test]
fn story_names_a_call_without_its_here_document() {
    let brief = asked("Go on.").bash(SCRIPT).gives("").brief();

    has(&brief, &["Bash python3 - <<'EOF' …\n"]);
    lacks(&brief, &["rename("]);
}

#[test]
fn secret_that_a_jobs_long_script_prints_is_withheld() {
    let mut session = asked("Go on.");
    session.bash(&format!("bash -c 'printenv DB_PASSWORD; {}' && date", "sleep 1; ".repeat(40)));
    session.gives("Command running in background with ID: b1");
    session.call("BashOutput", json!({ "bash_id": "b1" })).gives("marmalade");

    let brief = session.brief();

    has(&brief, &["[redacted]"]);
    lacks(&brief, &["marmalade"]);
}

#[test]
fn line_that_is_cut_off_anywhere_or_nested_without_end_still_gives_a_brief() {
    let line = "(cd é && cat <<-Ü <<B 2>&1 | tail -1 # ç\n\tÜ\nB\n) ; x=@'\né\n'@ \"$(a \"`é`\" ${b} $'\\'')\"\nmake &";
    let cut_lines = line.char_indices().map(|(at, _)| format!("make\n{}", &line[..at]));
    let mut session = asked("Go on.");
    for command in cut_lines.chain(["\"$(".repeat(5_000), "(cd a;".repeat(3_000) + "make"]) {
        session.bash(&command).gives("é");
    }

    has(&session.brief(), &["Last checks"]);
}
