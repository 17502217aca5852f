//! A bar on the terminal for long reads. It is not drawn where stderr is a file or a pipe.

use baton_guest::internal::OpenTranscript;
use baton_guest::wit::Effect;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::ops::Range;

/// Less is read in a blink.
const LEAST_BYTES: u64 = 20_000_000;

pub fn bar(label: &'static str, bytes: u64) -> ProgressBar {
    if bytes < LEAST_BYTES {
        return ProgressBar::hidden();
    }
    let style =
        ProgressStyle::with_template("{msg} {wide_bar} {bytes} of {total_bytes}").expect("it is valid");
    ProgressBar::new(bytes).with_style(style).with_message(label).with_finish(ProgressFinish::AndClear)
}

/// Follows a task through its transcripts, by the effects that it asks for.
pub struct ReadingBar {
    bar: ProgressBar,
    sizes: Vec<u64>,
    /// The part of the bar that stands for the open transcript.
    open: Range<u64>,
}

impl ReadingBar {
    pub fn new(sizes: Vec<u64>) -> Self {
        let bytes = sizes.iter().sum();
        Self { bar: bar("Reading", bytes), sizes, open: 0..bytes }
    }

    /// Moves the bar on, or clears it before anything is printed.
    pub fn follow(&mut self, effect: Effect) -> Effect {
        match &effect {
            // A packed file holds more than its size.
            Effect::ReadTranscript(span) => {
                self.bar.set_position(self.open.end.min(self.open.start + span.position))
            }
            Effect::Inject(_) | Effect::Reply(_) | Effect::Notify(_) => self.bar.finish_and_clear(),
            Effect::Other(extension) => {
                if let Some(OpenTranscript { index }) = OpenTranscript::read(extension) {
                    let start = self.sizes.iter().take(index).sum();
                    self.open = start..start + self.sizes.get(index).unwrap_or(&0);
                }
            }
            _ => {}
        }
        effect
    }
}
