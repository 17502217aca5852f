//! What the editor extension and the desktop app put before a prompt: sections, and then a heading for the request.
//!
//! Most sections are the app's own. Some name what the user attached, and some hold comments that they typed.

use crate::text::{between, one_line};
use crate::transcript::event::Event;
use crate::transcript::json::{self, items};
use serde_json::Value;

const REQUEST_HEADING: &str = "## My request for Codex:";
/// The app has written this since 26.803. A user might too, so it counts only after a known section.
const SHORT_REQUEST_HEADING: &str = "## My request:";
const EDITORS_SELECTION: &str = "\n## Active selection of the file:";
const SELECTED_TEXT: &str = "# Selected text:";
/// The app describes each comment's screenshot in a line after the request.
const SCREENSHOT_CAPTION: &str = "The next image ";
const COMMENT_HEADINGS: [&str; 3] = ["## Comment ", "## User Comment ", "## Requested annotation "];
const IMAGE_ENDINGS: [&str; 5] = [".png", ".jpg", ".jpeg", ".gif", ".webp"];
const MAX_PLACE_CHARS: usize = 120;

#[derive(Clone, Copy, PartialEq)]
enum Section {
    Files,
    Selections,
    Comments,
    Other,
}

/// How the first line of each section starts.
const SECTIONS: [(&str, Section); 28] = [
    ("# Files mentioned by the user:", Section::Files),
    ("# Files pasted by the user:", Section::Files),
    (SELECTED_TEXT, Section::Selections),
    ("# Diff comments:", Section::Comments),
    ("# Browser comments:", Section::Comments),
    ("# Context from my IDE setup:", Section::Other),
    ("# Response annotations:", Section::Other),
    ("# Applications mentioned by the user:", Section::Other),
    ("# In app browser", Section::Other),
    ("# Chrome tabs:", Section::Other),
    ("# MCP app context:", Section::Other),
    ("# Page context:", Section::Other),
    ("# Open LaTeX document", Section::Other),
    ("# Suggested artifact action target:", Section::Other),
    ("# Worktree instructions:", Section::Other),
    ("# Failing PR checks:", Section::Other),
    ("# Review findings:", Section::Other),
    ("# Pull request ", Section::Other),
    ("## Pull request ", Section::Other),
    ("## Auto resolve merge:", Section::Other),
    ("## Code review guidelines:", Section::Other),
    ("## Prior conversation with Codex:", Section::Other),
    ("## Referenced chats with Codex:", Section::Other),
    ("## Referenced ChatGPT conversation:", Section::Other),
    ("The attached pasted text file", Section::Other),
    ("<in-app-browser-context", Section::Other),
    ("<page-comment-context>", Section::Other),
    ("</page-comment-context>", Section::Other),
];

pub struct Envelope<'a> {
    pub sections: &'a str,
    request: &'a str,
}

impl<'a> Envelope<'a> {
    pub fn around(message: &'a str) -> Option<Self> {
        let message = message.trim_start();
        let is_known = section_opened_by(message).is_some() || message.starts_with(SHORT_REQUEST_HEADING);
        if !is_known && !message.starts_with(['#', '<']) {
            return None;
        }
        let mut splits = message.match_indices("## My request").filter_map(|(at, _)| {
            let (sections, rest) = message.split_at(at);
            let after_short = rest.strip_prefix(SHORT_REQUEST_HEADING).filter(|_| is_known);
            let request = rest.strip_prefix(REQUEST_HEADING).or(after_short)?;
            (at == 0 || sections.ends_with('\n')).then_some(Self { sections, request })
        });
        // The heading may also stand in text that the user selected, or in a request.
        let first = splits.next()?;
        let has_selection =
            first.sections.contains(EDITORS_SELECTION) || first.sections.contains(SELECTED_TEXT);
        splits.last().filter(|_| has_selection).or(Some(first))
    }

    /// The user's comments, each after its place, and then their request.
    pub fn words(&self) -> String {
        let mut words = self.annotations();
        let mut comments: Vec<Vec<&str>> = Vec::new();
        for line in self.lines_of(Section::Comments) {
            if COMMENT_HEADINGS.iter().any(|heading| line.starts_with(heading)) {
                comments.push(Vec::new());
            } else if let Some(comment) = comments.last_mut() {
                comment.push(line);
            }
        }
        words.extend(comments.iter().filter_map(|lines| comment(lines)));
        let is_typed = |line: &&str| comments.is_empty() || !line.starts_with(SCREENSHOT_CAPTION);
        words.push(self.request.trim().split_inclusive('\n').filter(is_typed).collect());
        words.join("\n")
    }

    /// A long paste is among them, since the app saves it as a file.
    pub fn attachments(&self) -> Vec<Event> {
        let files = self.lines_of(Section::Files).filter(|line| line.starts_with("## "));
        let selections = self.lines_of(Section::Selections).filter(|line| line.starts_with("## Selection "));
        let attachment = |line: &str| {
            let path = line.rsplit_once(": ").map_or("", |(_, path)| path);
            let is_image = IMAGE_ENDINGS.iter().any(|ending| path.to_ascii_lowercase().ends_with(ending));
            Event::Attached { text: path.into(), is_image }
        };
        files.chain(selections).map(attachment).collect()
    }

    /// Comments on passages of the agent's replies.
    fn annotations(&self) -> Vec<String> {
        let list = between(self.sections, "\n<response-annotations>\n", "\n</response-annotations>");
        let list: Value = list.and_then(|list| json::parse(list.as_bytes())).unwrap_or_default();
        let annotation = |each: &Value| {
            let passage = one_line(each["text"].as_str()?, MAX_PLACE_CHARS);
            Some(format!("(on “{passage}”) {}", each["annotation"].as_str()?))
        };
        items(&list).iter().filter_map(annotation).collect()
    }

    fn lines_of(&self, wanted: Section) -> impl Iterator<Item = &'a str> {
        let mut section = Section::Other;
        self.sections.lines().filter(move |line| {
            // Selected text follows the files and the comments, and may look like either.
            let opened = section_opened_by(line).filter(|_| section != Section::Selections);
            section = opened.unwrap_or(section);
            opened.is_none() && section == wanted
        })
    }
}

fn section_opened_by(line: &str) -> Option<Section> {
    SECTIONS.iter().find(|(start, _)| line.starts_with(start)).map(|(_, section)| *section)
}

/// A comment's lines say where it was left, and end with what was typed.
fn comment(lines: &[&str]) -> Option<String> {
    const GUIDANCE: &str = "Additional user guidance:";
    let described = lines.split(|line| *line == "Comment:").next()?;
    let value = |label: &str| described.iter().find_map(|line| line.strip_prefix(label));
    let after = |label: &str| lines.iter().position(|line| *line == label).map(|at| &lines[at + 1..]);
    // A comment on a pull request is a reviewer's.
    let typed = after(if value("Pull request").is_some() { GUIDANCE } else { "Comment:" });
    let changes =
        after("Requested changes:").unwrap_or_default().iter().take_while(|line| line.starts_with("- "));
    let text: Vec<&str> =
        changes.chain(typed.unwrap_or_default()).copied().filter(|line| *line != GUIDANCE).collect();
    let place = match (value("Page URL: "), value("File: "), value("Lines: ")) {
        (Some(page), ..) => format!("{page} {}", value("Target: ").unwrap_or_default()),
        (_, Some(file), Some(numbers)) => format!("{file}:{numbers}"),
        (_, file, _) => file.or(value("Pull request discussion: ")).unwrap_or_default().into(),
    };
    (!text.is_empty())
        .then(|| format!("(on {}) {}", one_line(&place, 2 * MAX_PLACE_CHARS), text.join("\n").trim()))
}
