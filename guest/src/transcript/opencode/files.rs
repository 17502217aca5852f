//! The files that come with a prompt.

use super::rows::MessagePart;
use crate::transcript::event::Event;

/// A file that the prompt names as `@file` needs no second mention, unless it is an image.
pub fn attachment(file: &MessagePart, typed: &str) -> Option<Event> {
    let is_image = file.mime.starts_with("image/");
    let is_mentioned = !file.filename.is_empty() && typed.contains(&format!("@{}", file.filename));
    (is_image || !is_mentioned).then(|| Event::Attached { text: path_of(&file.url.0), is_image })
}

/// In its copy of a prompt after an overflow, the host writes `[Attached image/png: NAME]` in a file's place.
pub fn is_stand_in(text: &str) -> bool {
    text.starts_with("[Attached ") && text.ends_with(']') && !text.contains('\n')
}

/// Any other URL than a file's stays as it is.
fn path_of(url: &str) -> String {
    let Some(path) = url.strip_prefix("file://") else { return url.into() };
    // A query gives a range of lines, and on Windows a slash stands before the drive.
    let path = path.split('?').next().unwrap_or_default();
    let path = path.strip_prefix('/').filter(|rest| rest.get(1..2) == Some(":")).unwrap_or(path);
    let mut parts = path.split('%');
    let mut bytes = Vec::from(parts.next().unwrap_or_default());
    for part in parts {
        let escaped = part.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok());
        bytes.push(escaped.unwrap_or(b'%'));
        bytes.extend(part[if escaped.is_some() { 2 } else { 0 }..].bytes());
    }
    crate::text::from_bytes(bytes)
}
