//! Which transcript a verb reads when none is named.

use crate::machine::{Machine, assert_has, succeeded};
use crate::saved::{claude_code, pi, save};

#[test]
fn newest_of_this_project_is_read_whichever_host_wrote_it() {
    let machine = Machine::new();
    save(&machine, ".claude/projects/p/a.jsonl", &claude_code(&machine.project, "Price the soup."), 20);
    save(&machine, ".claude/projects/p/b.jsonl", &claude_code(&machine.project, "Price the cake."), 30);
    assert_has(&machine.ok(&["brief"]), "Price the soup.");

    save(&machine, ".pi/agent/sessions/p/c.jsonl", &pi(&machine.project, "Price the tea."), 10);
    assert_has(&machine.ok(&["brief"]), "Price the tea.");
}

#[test]
fn folder_that_the_user_chose_for_pi_is_searched() {
    let machine = Machine::new();
    save(&machine, "my sessions/1_s.jsonl", &pi(&machine.project, "Price the tea."), 10);
    assert_has(&machine.fails(&["brief"]), "No transcript of this project");

    for folder in [machine.home.join("my sessions"), "~/my sessions".into()] {
        let output = machine.baton(&["brief"]).env("PI_CODING_AGENT_SESSION_DIR", folder).output().unwrap();
        assert_has(&succeeded(output), "Price the tea.");
    }
}

#[test]
fn transcript_of_another_project_is_never_read() {
    let machine = Machine::new();
    // Claude Code files the first of these in one folder with this project.
    let others = [machine.home.join("café/menu"), machine.project.join("inner"), machine.home.clone()];
    for (number, other) in others.iter().enumerate() {
        save(&machine, &format!(".claude/projects/p/{number}.jsonl"), &claude_code(other, "Not ours."), 1);
    }
    assert_has(&machine.fails(&["brief"]), "No transcript of this project");

    save(&machine, ".claude/projects/p/ours.jsonl", &claude_code(&machine.project, "Price the soup."), 60);
    assert_has(&machine.ok(&["brief"]), "Price the soup.");
}

#[test]
fn long_first_prompt_does_not_hide_the_folder() {
    let machine = Machine::new();
    let prompt = format!("Price the soup. {}", "And mind this. ".repeat(10_000));
    save(&machine, ".claude/projects/p/a.jsonl", &claude_code(&machine.project, &prompt), 1);

    assert_has(&machine.ok(&["brief"]), "Price the soup.");
}
