//! A bar on the terminal for long reads. It is not drawn where stderr is a file or a pipe.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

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
