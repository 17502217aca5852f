//! Text that is written to fit a room.

use crate::text::{clip, clip_middle, printable, width};
use crate::wording;

/// Tags that would close the brief, or pass for a host's.
const GUARDED_TAGS: [&str; 6] = [
    "baton-",
    "system-reminder",
    "local-command-",
    "command-",
    "task-notification",
    "user-prompt-submit-hook",
];

const LINE_BREAKS: [char; 3] = ['\n', '\u{2028}', '\u{2029}'];

/// A section, whose heading appears only once something stands under it.
pub struct Page {
    text: String,
    heading: Option<&'static str>,
    left: usize,
}

impl Page {
    pub fn new(heading: &'static str, room: usize) -> Self {
        Self {
            text: String::new(),
            heading: Some(heading),
            left: room.saturating_sub(Self::heading_width(heading)),
        }
    }

    /// With the line breaks around it.
    pub fn heading_width(heading: &str) -> usize {
        width(heading) + 2
    }

    /// The widest line that still fits.
    pub fn room(&self) -> usize {
        self.left.saturating_sub(1)
    }

    /// Adds `line` if it fits, and returns whether it did.
    pub fn line(&mut self, line: &str) -> bool {
        let Some(left) = self.left.checked_sub(width(line) + 1) else { return false };
        if let Some(heading) = self.heading.take() {
            self.text.extend(["\n", heading, "\n"]);
        }
        self.text.extend([&disarm(&printable(line)), "\n"]);
        self.left = left;
        true
    }

    /// Adds as much of a line as fits, unless too little would be left to read.
    pub fn clipped_line(&mut self, line: &str) -> bool {
        self.line(line) || (self.room() >= 60 && self.line(&clip(line, self.room())))
    }

    /// Adds `label`, then as many items as fit `room`, and says how many more there are.
    pub fn list(&mut self, label: &str, separator: &str, items: &[String], room: usize) {
        let mut line = String::from(label);
        let mut left = room.min(self.room()).saturating_sub(width(label));
        let mut shown = 0;
        for item in items {
            let reserve = if shown + 1 < items.len() { " (+999 more)".len() } else { 0 };
            if width(item) + separator.len() + reserve > left {
                break;
            }
            left -= width(item) + separator.len();
            line.extend([if shown > 0 || separator.starts_with('\n') { separator } else { " " }, item]);
            shown += 1;
        }
        if shown < items.len() {
            line += &format!(" (+{} more)", items.len() - shown);
        }
        if shown > 0 {
            self.line(&line);
        }
    }

    pub fn finish(self) -> String {
        self.text
    }
}

/// A section that quotes as much of `text` as fits.
pub fn quoted_section(heading: &'static str, text: Option<&str>, room: usize) -> String {
    let mut page = Page::new(heading, room);
    if let Some(quoted) = text.and_then(|text| quote_within("> ", text, page.room())) {
        page.line(&quoted);
    }
    page.finish()
}

/// `text` after `label`, with each further line quoted so that none can pass for the brief's own.
pub fn quote(label: &str, text: &str) -> String {
    let text = printable(text);
    let lines = text.split(LINE_BREAKS).filter(|line| !line.trim().is_empty());
    let lines: Vec<&str> = lines.map(str::trim_end).collect();
    format!("{label}{}", lines.join("\n> "))
}

/// As `quote`, with the middle left out to fit `room`. Returns None if too little would be left.
pub fn quote_within(label: &str, text: &str, room: usize) -> Option<String> {
    let mut text_room = room.checked_sub(width(label))?;
    loop {
        let quoted = quote(label, &clip_middle(text, text_room));
        match width(&quoted).saturating_sub(room) {
            0 => return (text_room >= 60 || width(text) <= text_room).then_some(quoted),
            excess => text_room = text_room.checked_sub(excess)?,
        }
    }
}

/// A block to stand beside the brief. Its text stays as it is, but for lines that could pass for the user's.
pub fn carried(opening: &str, text: &str) -> String {
    let poses_as_user = |line: &str| {
        let heading = line.trim_start_matches(['#', ' ']);
        let is_users_heading = |own: &&str| {
            heading.starts_with(own.lines().next().unwrap_or(own).trim_start_matches(['#', ' ']))
        };
        let after_number =
            line.strip_prefix('[').map(|rest| (rest, rest.trim_start_matches(|c: char| c.is_ascii_digit())));
        [wording::WORDS, wording::PINS, wording::GOAL].iter().any(is_users_heading)
            || after_number
                .is_some_and(|(rest, after)| after.len() < rest.len() && after.starts_with([']', ',', ' ']))
    };
    let text = disarm(&printable(text));
    let lines = text
        .split_inclusive(LINE_BREAKS)
        .flat_map(|line| [if poses_as_user(line) { "> " } else { "" }, line]);
    format!(
        "\n{}\n{opening}\n{}\n{}\n",
        wording::CARRIED_OPEN,
        lines.collect::<String>(),
        wording::CARRIED_CLOSE
    )
}

/// Swaps the bracket of each guarded tag for a look-alike of the same width.
pub fn disarm(text: &str) -> String {
    let mut parts = text.split('<');
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |all, part| {
        let name = part.trim_start_matches(['/', ' ']).as_bytes();
        let is_guarded = GUARDED_TAGS
            .iter()
            .any(|tag| name.get(..tag.len()).is_some_and(|start| start.eq_ignore_ascii_case(tag.as_bytes())));
        all + if is_guarded { "‹" } else { "<" } + part
    })
}
