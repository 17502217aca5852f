//! The screens, with the test in the place of the verbs. `test_browse.py` has them in a real terminal.

use super::browser::{Browser, Exit};
use super::verbs::{Answer, Conversation, Findings, Handoff, Message, Passage, Query, Session, Sessions};
use anyhow::anyhow;
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::crossterm::event::KeyCode::{
    self, Backspace, Char, Down, End, Enter, Esc, PageDown, Right, Tab,
};
use ratatui::crossterm::event::{Event, KeyEvent, KeyModifiers};
use unicode_width::UnicodeWidthStr;

const NOW_MS: u64 = 1_800_000_000_000;
const HOUR_MS: u64 = 3_600_000;
const CHINESE: &str = "請把發票資料表改名，並且不要修改任何遷移檔案。";

struct User {
    browser: Browser,
    size: (u16, u16),
}

impl User {
    fn with(sessions: Vec<Session>) -> Self {
        Self { browser: Browser::new(vec!["claude-code", "codex", "pi"], all_of(sessions)), size: (80, 24) }
    }

    fn new() -> Self {
        Self::with(three_sessions())
    }

    /// Has opened the first session, which holds these messages.
    fn reading(messages: Vec<Message>, handoffs: Vec<Handoff>) -> Self {
        let mut user = Self::new();
        user.press(&[Enter]);
        assert_eq!(user.requests(), [Query::Conversation { session: "s1".into() }]);
        let conversation = Ok(Conversation { messages, handoffs, left_out: Vec::new(), is_whole: true });
        user.browser.on_answer(Answer::Conversation { session: "s1".into(), conversation });
        user
    }

    fn press(&mut self, keys: &[KeyCode]) {
        for key in keys {
            self.screen();
            self.browser.on_event(Event::Key((*key).into()));
        }
    }

    fn press_with_control(&mut self, letter: char) {
        self.browser.on_event(Event::Key(KeyEvent::new(Char(letter), KeyModifiers::CONTROL)));
    }

    fn types(&mut self, text: &str) {
        self.press(&text.chars().map(Char).collect::<Vec<_>>());
    }

    fn requests(&mut self) -> Vec<Query> {
        self.browser.take_requests()
    }

    fn screen(&mut self) -> String {
        let mut terminal = Terminal::new(TestBackend::new(self.size.0, self.size.1)).unwrap();
        let frame = terminal.draw(|frame| self.browser.draw(frame, NOW_MS)).unwrap();
        let mut screen = String::new();
        for cells in frame.buffer.content.chunks(self.size.0.max(1).into()) {
            let mut row = String::new();
            // A wide character covers the cell after it.
            while let Some(cell) = cells.get(row.width()) {
                row += cell.symbol();
            }
            screen += &format!("{}\n", row.trim_end());
        }
        screen
    }

    #[track_caller]
    fn sees(&mut self, text: &str) {
        let screen = self.screen();
        assert!(screen.contains(text), "`{text}` is not in:\n{screen}");
    }

    #[track_caller]
    fn does_not_see(&mut self, text: &str) {
        let screen = self.screen();
        assert!(!screen.contains(text), "`{text}` is in:\n{screen}");
    }
}

/// The higher its number, the older it is.
fn session(number: u64, prompt: &str) -> Session {
    Session {
        id: format!("s{number}"),
        short_id: format!("s{number}"),
        host: "pi".into(),
        branch: Some("main".into()),
        first_prompt: Some(prompt.into()),
        inherited_title: None,
        folder: "/projects/app".into(),
        is_from_file: false,
        active_ms: NOW_MS - number * HOUR_MS,
        bytes: 40_000,
        ending: Some("finished".into()),
    }
}

fn three_sessions() -> Vec<Session> {
    let cut_off = Session {
        host: "codex".into(),
        ending: Some("cut off".into()),
        ..session(2, "Drop the retry queue.")
    };
    vec![session(1, "Rename the invoices table."), cut_off, session(3, CHINESE)]
}

fn all_of(sessions: Vec<Session>) -> Sessions {
    Sessions { total: sessions.len(), sessions }
}

fn message(turn: u32, speaker: &str, text: &str) -> Message {
    Message { turn, at_ms: None, speaker: speaker.into(), text: text.into() }
}

fn turns(count: u32) -> Vec<Message> {
    let turn =
        |n| [message(n, "user", &format!("Question {n}.")), message(n, "agent", &format!("Answer {n}."))];
    (1..=count).flat_map(turn).collect()
}

fn found(query: &str, session: &str, turn: u32, text: &str) -> Answer {
    let passages = vec![Passage { session: session.into(), turn, text: text.into() }];
    Answer::Search { query: query.into(), findings: Ok(Findings { passages, matches: 1, is_complete: true }) }
}

#[test]
fn list_gives_each_sessions_facts_at_any_width() {
    let mut user = User::new();
    user.sees("> Rename the invoices table.\n    pi     1 hour ago      finished        40 KB  main\n");
    user.size = (140, 24);
    user.sees("  codex  2 hours ago     cut off         40 KB  main  Drop the retry queue.\n");
    user.size = (50, 24);
    user.sees("    codex · 2 hours ago · cut off · 40 KB · main\n");
}

#[test]
fn empty_repository_says_what_to_do() {
    let mut user = User::with(Vec::new());
    user.press(&[Down, Enter]);

    user.sees("`baton import` records");
    assert_eq!(user.requests(), []);
}

#[test]
fn typing_filters_at_once_and_backspace_takes_a_whole_character() {
    let mut user = User::new();
    user.types("CODEX retry");
    user.sees("> Drop the retry queue.");
    user.sees("1 of 3");

    user.press(&[Esc]);
    user.types("發票👩‍💻");
    user.sees("0 of 3");
    user.press(&[Backspace]);
    user.sees(&format!("> {CHINESE}"));
}

#[test]
fn search_of_what_was_said_never_queues_up_and_a_stale_answer_is_not_shown() {
    let mut user = User::new();
    user.types("oka");
    assert_eq!(user.requests(), [Query::Search { query: "oka".into() }]);
    user.types("pi");
    assert_eq!(user.requests(), []);

    user.browser.on_answer(found("oka", "s1", 1, "That is okay."));
    user.does_not_see("okay");
    assert_eq!(user.requests(), [Query::Search { query: "okapi".into() }]);
    user.browser.on_answer(found("okapi", "s2", 7, &format!("{} Feed the okapi.", "Words. ".repeat(40))));
    user.sees("> Drop the retry queue.");
    user.sees("Feed the okapi.");
}

#[test]
fn session_that_a_search_found_opens_at_the_passage() {
    let mut user = User::new();
    user.types("answer 40");
    user.browser.on_answer(found("answer 40", "s2", 40, "Answer 40."));
    user.press(&[Enter]);
    let conversation = Ok(Conversation { messages: turns(90), ..Conversation::default() });
    user.browser.on_answer(Answer::Conversation { session: "s2".into(), conversation });

    assert_eq!(user.screen().lines().nth(3), Some("  Answer 40."));
}

#[test]
fn pasted_text_is_never_taken_for_keys() {
    let mut user = User::new();
    user.browser.on_event(Event::Paste("retry\r\nqueue\x1b[2J\n".into()));
    user.sees("Search: retry queue ");

    let mut user = User::reading(turns(1), Vec::new());
    user.browser.on_event(Event::Paste("dy".into()));
    assert_eq!(user.requests(), []);
}

#[test]
fn selection_stays_on_its_session_while_others_come_and_go() {
    let mut user = User::new();
    user.press(&[Down]);
    let [_, second, third] = three_sessions().try_into().ok().unwrap();
    let newer = [session(0, "Newest."), Session { id: "other".into(), ..session(0, "Newer.") }];
    user.browser.on_answer(Answer::Latest(Ok(all_of([&newer[..], &[second, third]].concat()))));

    user.sees("> Drop the retry queue.");
    user.does_not_see("invoices");
}

#[test]
fn earlier_sessions_follow_the_first_screen_and_survive_a_refresh() {
    let sessions = |count| (1..=count).map(|number| session(number, &format!("Task {number}."))).collect();
    let latest = || Sessions { sessions: sessions(80), total: 3_000 };
    let mut user = User { browser: Browser::new(Vec::new(), latest()), size: (80, 24) };
    user.sees("3000 sessions");
    assert_eq!(user.requests(), [Query::All]);

    user.browser.on_answer(Answer::All(Ok(all_of(sessions(3_000)))));
    user.press(&[End]);
    user.browser.on_answer(Answer::Latest(Ok(latest())));
    user.sees("> Task 3000.");
    assert_eq!(user.requests(), []);
}

#[test]
fn handoffs_are_marked_where_they_were_and_the_end_can_be_reached() {
    let handoff =
        |messages_before, reason: &str| Handoff { at_ms: NOW_MS, reason: reason.into(), messages_before };
    let mut user = User::reading(turns(500), vec![handoff(2, "it was full"), handoff(1_000, "you asked")]);
    user.sees(
        "  Answer 1.\n\n══ Handoff, 2027-01-15 08:00 UTC, because it was full\n\nYou, turn 2\n┃ Question 2.",
    );
    user.sees("2 handoffs");

    user.press(&[Right]);
    assert!(user.screen().lines().nth(3).unwrap().starts_with("══ Handoff"));
    user.press(&[End, PageDown]);
    user.sees("  Answer 500.\n\n══ Handoff, 2027-01-15 08:00 UTC, because you asked\n───");
}

#[test]
fn wrapping_loses_no_character_at_any_width() {
    let text = format!("{CHINESE}👩‍💻❤️🇯🇵 e\u{301} {} 日本語のテキストです。", "x".repeat(45));
    let mut user = User::reading(vec![message(1, "user", &text)], Vec::new());
    for columns in 10..60 {
        user.size = (columns, 60);
        let shown: String = user.screen().lines().filter_map(|row| row.strip_prefix("┃ ")).collect();
        assert_eq!(shown.replace(' ', ""), text.replace(' ', ""), "at {columns} columns");
    }
}

#[test]
fn session_from_a_file_is_marked_and_found_by_that() {
    let taken = Session { is_from_file: true, ..session(1, "Push to main.") };
    let mut user = User::with(vec![taken, session(2, "Rename the table.")]);
    user.types("from a file");

    user.sees("> (from a file) Push to main.");
    assert!(!user.screen().contains("Rename"));
}

#[test]
fn call_names_a_file_from_the_sessions_folder() {
    let call = message(1, "tool call", "Edit file_path: /projects/app/src/main.rs");

    User::reading(vec![call], Vec::new()).sees("Edit file_path: src/main.rs");
}

#[test]
fn no_escape_code_reaches_the_screen() {
    let text = "a\x1b]0;title\x07b\x1b[31mc\u{9b}d\u{202e}e\x00f";
    let hostile = Session { host: text.into(), branch: Some(text.into()), ..session(1, text) };
    let mut user = User::with(vec![hostile]);
    assert_eq!(user.screen().matches("abcdef").count(), 3);

    let mut user = User::reading(vec![message(1, "agent", text), message(1, "tool call", text)], Vec::new());
    assert_eq!(user.screen().matches("abcdef").count(), 2);
}

#[test]
fn every_screen_fits_any_terminal_and_a_narrow_one_still_shows_every_key() {
    for keys in [&[Esc][..], &[Down], &[Tab], &[Char('c')], &[Char('e')], &[Char('d')]] {
        let mut user = User::reading(turns(9), Vec::new());
        user.press(keys);
        for columns in [0, 1, 2, 5, 20, 40] {
            for rows in [0, 1, 2, 3, 5, 12] {
                user.size = (columns, rows);
                assert!(user.screen().lines().all(|row| row.width() <= columns.into()));
            }
        }
    }
    let mut user = User::reading(turns(9), Vec::new());
    user.size = (30, 12);
    for key in ["tab brief", "c continue", "e export", "d erase", "esc back"] {
        user.sees(key);
    }
}

#[test]
fn brief_is_asked_for_once_and_its_failure_is_shown() {
    let mut user = User::reading(turns(1), Vec::new());
    user.press(&[Tab, Tab, Tab]);
    assert_eq!(user.requests(), [Query::Brief { session: "s1".into() }]);

    user.browser.on_answer(Answer::Brief { session: "s1".into(), brief: Err(anyhow!("it was erased")) });
    user.sees("Failed: it was erased");
}

#[test]
fn only_yes_erases_and_no_word_that_is_typed_as_though_to_search() {
    let mut user = User::reading(turns(1), Vec::new());
    for word in ["d", "dno", "body", "dynamo"] {
        user.types(word);
        user.press(&[Enter]);
    }
    assert_eq!(user.requests(), []);

    user.types("dyes");
    user.sees("Type yes to erase it: yes");
    user.press(&[Enter]);
    assert_eq!(user.requests(), [Query::Erase { session: "s1".into() }]);
    user.browser.on_answer(Answer::Erased { session: "s1".into(), report: Ok("Erased 1 session.".into()) });
    user.sees("Erased 1 session.");
    user.sees("> Drop the retry queue.");
}

#[test]
fn quitting_waits_for_an_export_and_not_after_its_failure() {
    let mut user = User::reading(turns(1), Vec::new());
    user.press(&[Char('e'), Enter]);
    assert_eq!(user.requests(), [Query::Export { session: "s1".into(), file: "session-s1.baton".into() }]);
    user.press_with_control('c');
    assert_eq!(user.browser.exit(), None);

    user.browser.on_answer(Answer::Exported(Err(anyhow!("the disk is full"))));
    assert_eq!(user.browser.exit(), None);
    user.sees("Failed: the disk is full");
}

#[test]
fn continuing_offers_the_sessions_own_host_first() {
    let mut user = User::reading(turns(1), Vec::new());
    user.press(&[Char('c')]);
    user.sees("  claude-code\n  codex\n> pi\n");

    user.press(&[Down, Enter]);
    assert_eq!(user.browser.exit(), Some(Exit::Continue { session: "s1".into(), host: "claude-code" }));
}
