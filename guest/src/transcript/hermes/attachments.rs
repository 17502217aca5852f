//! The images and files that the host's notes tell of. It may tell of one image in several ways at once.

use crate::transcript::event::Event;

/// Each is followed by an image's path or URL, on a line after the user's words.
const IMAGE_HINTS: [&str; 2] = ["[Image attached at: ", "[Image attached: "];
/// The host stores one of these lines in place of an image's data.
const STAND_INS: [&str; 2] = ["[screenshot]", "[Attached image — stripped after compression]"];
#[rustfmt::skip]
const IMAGE_NOTES: [&str; 4] = [
    "[The user sent an image", "[The user attached an image", "[The user sent a sticker", "[The user sent an animated sticker",
];
/// Each is followed by a file's path.
#[rustfmt::skip]
const FILE_NOTES: [&str; 5] = [
    "[User attached file: ", "[User sent a file: ", "[User sent audio: ", "[User sent a video: ",
    "[The user sent a voice message: ",
];
/// These may give a file's path in a sentence.
const OTHER_FILE_NOTES: [&str; 3] = ["[The user sent a", "[User attached PDF: ", "[voice message could not"];
/// What may follow a path inside a note.
const AFTER_PATH: [&str; 4] = [". Its ", ". Ask ", " (duration: ", " ~"];

#[derive(Default)]
pub struct Attachments {
    /// How many images there are, with or without a path.
    images: usize,
    image_paths: Vec<String>,
    /// A path is empty where the note gives none.
    file_paths: Vec<String>,
}

impl Attachments {
    pub fn with_images(images: usize) -> Self {
        Self { images, ..Self::default() }
    }

    /// Reads the lines about images that end `text`, and returns the rest.
    pub fn take_closing_lines<'a>(&mut self, mut text: &'a str) -> &'a str {
        loop {
            let (before, line) = text.rsplit_once('\n').unwrap_or(("", text));
            match IMAGE_HINTS.iter().find_map(|hint| line.strip_prefix(hint)?.strip_suffix(']')) {
                Some(path) => self.image_paths.insert(0, path.into()),
                None if STAND_INS.contains(&line) => self.images += 1,
                None => return text,
            }
            text = before.trim_end();
        }
    }

    /// Takes a note without its closing bracket.
    pub fn read_note(&mut self, note: &str) {
        // Any further lines are a model's description.
        let note = note.lines().next().unwrap_or_default();
        let opens_with = |starts: &[&str]| starts.iter().any(|start| note.starts_with(start));
        let after = |label: &str| note.split_once(label).map(|(_, rest)| path_opening(rest));
        if note.starts_with("[Replying to") {
            return;
        }
        self.image_paths.extend(after(" image_url: ").or_else(|| after("[User sent an image: ")));
        if opens_with(&IMAGE_NOTES) {
            self.images += 1;
        } else if note.starts_with("[User attached image: ") {
            // It stands for the words of a user who typed none, and gives only the file's name.
            self.images = self.images.max(1);
        } else if let Some(rest) = FILE_NOTES.iter().find_map(|start| note.strip_prefix(start)) {
            self.file_paths.push(path_opening(rest));
        } else if opens_with(&OTHER_FILE_NOTES) {
            self.file_paths.push(after(" saved at: ").unwrap_or_default());
        }
    }

    pub fn into_events(mut self) -> Vec<Event> {
        self.image_paths.resize(self.images.max(self.image_paths.len()), String::new());
        let files = self.file_paths.into_iter().map(|text| Event::Attached { text, is_image: false });
        self.image_paths.into_iter().map(Event::image).chain(files).collect()
    }
}

fn path_opening(text: &str) -> String {
    AFTER_PATH.iter().fold(text, |path, end| path.split(end).next().unwrap_or(path)).into()
}
