//! The colours of the charts, for a terminal that shows them.

/// Each has its ANSI code.
#[derive(Clone, Copy)]
pub enum Colour {
    Red = 31,
    Green = 32,
    Yellow = 33,
    Cyan = 36,
}

pub fn painted(text: String, colour: Colour, has_colour: bool) -> String {
    if has_colour && !text.is_empty() { format!("\x1b[{}m{text}\x1b[0m", colour as u8) } else { text }
}
