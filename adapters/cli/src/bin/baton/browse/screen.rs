//! Takes the terminal over, and gives it back however the command ends.

use crate::folders;
use anyhow::{Context, Result};
use ratatui::crossterm::event::{DisableBracketedPaste, EnableBracketedPaste};
use ratatui::crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen};
use ratatui::crossterm::{cursor, execute};
use ratatui::prelude::CrosstermBackend;
use ratatui::style::Color;
use ratatui::{Frame, Terminal};
use std::io::{self, BufWriter, Stdout};
use std::sync::atomic::{AtomicBool, Ordering};

/// A frame goes out in one write, so that the terminal does not show half of it.
const FRAME_BYTES: usize = 64 << 10;

static IS_TAKEN: AtomicBool = AtomicBool::new(false);

pub struct Screen {
    terminal: Terminal<CrosstermBackend<BufWriter<Stdout>>>,
    has_colour: bool,
}

impl Screen {
    pub fn enter() -> Result<Self> {
        give_back_on_panic();
        #[cfg(unix)]
        give_back_on_signals()?;
        let terminal =
            Terminal::new(CrosstermBackend::new(BufWriter::with_capacity(FRAME_BYTES, io::stdout())))?;
        let screen = Self { terminal, has_colour: folders::variable("NO_COLOR").is_none() };
        IS_TAKEN.store(true, Ordering::SeqCst);
        terminal::enable_raw_mode().context("cannot take over the terminal")?;
        execute!(io::stdout(), EnterAlternateScreen)?;
        // An old Windows console lacks this, and there a paste arrives as keys.
        _ = execute!(io::stdout(), EnableBracketedPaste);
        Ok(screen)
    }

    pub fn draw(&mut self, draw: impl FnOnce(&mut Frame)) -> io::Result<()> {
        let has_colour = self.has_colour;
        self.terminal.draw(|frame| {
            draw(frame);
            // Under NO_COLOR crossterm writes a colour as a reset, which would also undo bold and reverse.
            if !has_colour {
                for cell in &mut frame.buffer_mut().content {
                    cell.set_fg(Color::Reset);
                }
            }
        })?;
        Ok(())
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        give_back();
    }
}

/// Each step is tried whatever became of the others. They fail only once the terminal has gone.
fn give_back() {
    if IS_TAKEN.swap(false, Ordering::SeqCst) {
        _ = execute!(io::stdout(), DisableBracketedPaste);
        _ = execute!(io::stdout(), LeaveAlternateScreen, cursor::Show);
        _ = terminal::disable_raw_mode();
    }
}

/// A release build aborts at a panic, so no `drop` runs. In any build, a verb that panics would never answer.
fn give_back_on_panic() {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        let _no_more_frames = io::stdout().lock();
        give_back();
        report(panic);
        std::process::abort();
    }));
}

/// Ctrl+C arrives as a key, so this is for `kill`, and for a terminal that closes while its hangup is ignored.
#[cfg(unix)]
fn give_back_on_signals() -> io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGTERM};
    let mut signals = signal_hook::iterator::Signals::new([SIGHUP, SIGTERM])?;
    std::thread::spawn(move || {
        if let Some(signal) = signals.forever().next() {
            let _no_more_frames = io::stdout().lock();
            give_back();
            signal_hook::low_level::emulate_default_handler(signal).expect("the signal is a known one");
        }
    });
    Ok(())
}
