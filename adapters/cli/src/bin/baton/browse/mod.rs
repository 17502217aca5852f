//! `baton browse`: a view over the guest's verbs. It reads no file of the store, and decides nothing about a session.
//!
//! [`Browser`] takes keys and answers, and is drawn. Whatever it wants of the verbs runs on another thread, so that no
//! key waits.

mod browser;
mod conversation;
mod field;
mod footer;
mod list;
mod pager;
mod question;
mod reader;
mod row;
mod screen;
#[cfg(test)]
mod tests;
mod text;
mod verbs;

use crate::arguments::{Invocation, TranscriptChoice};
use crate::{hosts, shell};
use anyhow::{Result, ensure};
use baton_cli::stamp;
use browser::{Browser, Exit};
use ratatui::crossterm::event;
use screen::Screen;
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

/// How soon an answer is shown.
const ANSWER_POLL: Duration = Duration::from_millis(10);
/// How soon what another process has recorded or erased is shown.
const REFRESH: Duration = Duration::from_secs(3);

pub fn run(json: bool) -> Result<bool> {
    ensure!(
        !json && shell::has_terminal() && !shell::is_terminal_dumb(),
        "`browse` needs a terminal, and has no JSON. Use `baton sessions` to list, `baton recall WORDS` to search, \
         `baton show ID` to read, `baton take --from ID --in HOST` to continue, \
         `baton export --session ID --to FILE` to export, and `baton prune ID` to erase"
    );
    let installed = hosts::ALL.iter().filter(|host| host.program().is_some()).map(|host| host.name());
    let browser = Browser::new(installed.collect(), verbs::latest_sessions()?);
    match browse(browser)? {
        Exit::Quit => Ok(true),
        Exit::Continue { session, host } => shell::run(&Invocation {
            verb: "take",
            line: verbs::take_line(&session, &format!("--in {host}"))?,
            transcript: TranscriptChoice::None,
            session: String::new(),
            json: false,
        }),
    }
}

/// The terminal is given back before this returns. No other thread reads it, so a host that starts next gets every key.
fn browse(mut browser: Browser) -> Result<Exit> {
    let mut screen = Screen::enter()?;
    let (sender, answers) = mpsc::channel();
    let (mut awaited, mut refreshed, mut has_changed) = (0, Instant::now(), true);
    loop {
        if let Some(exit) = browser.exit() {
            return Ok(exit);
        }
        // Keys that wait are taken first, so that holding one down does not queue up frames.
        if has_changed && !event::poll(Duration::ZERO)? {
            let now_ms = stamp("")?.now_ms;
            screen.draw(|frame| browser.draw(frame, now_ms))?;
            has_changed = false;
        }
        for request in browser.take_requests() {
            let sender = sender.clone();
            // Nobody is left to tell if the screen has closed meanwhile.
            // The send fails only once the user has quit.
            thread::spawn(move || _ = sender.send(request.answer()));
            awaited += 1;
        }
        if event::poll(if awaited > 0 { ANSWER_POLL } else { REFRESH })? {
            browser.on_event(event::read()?);
            has_changed = true;
        }
        for answer in answers.try_iter() {
            browser.on_answer(answer);
            (awaited, has_changed) = (awaited - 1, true);
        }
        if awaited == 0 && refreshed.elapsed() >= REFRESH {
            browser.refresh();
            refreshed = Instant::now();
        }
    }
}
