//! The paths of a prompt's images, which the host gives in notes after it.

use crate::transcript::event::Event;
use crate::transcript::json::Content;

const NOTE_STARTS: [&str; 2] = ["[Image: source: ", "[Image source: "];
/// Follows the path of an image that the host has shrunk.
const SIZES: &str = ", original ";

/// Takes the notes out, and returns the images that they name.
pub fn take_notes(content: &mut Content) -> Vec<Event> {
    let mut images = Vec::new();
    for block in &mut content.0 {
        let paths: Option<Vec<&str>> =
            block.text.as_ref().and_then(|text| text.lines().map(path_in).collect());
        if let Some(paths) = paths {
            images.extend(paths.into_iter().map(Event::image));
            block.text = None;
        }
    }
    images
}

fn path_in(note: &str) -> Option<&str> {
    let inside = NOTE_STARTS.iter().find_map(|start| note.strip_prefix(start))?.strip_suffix(']')?;
    inside.split(SIZES).next()
}
