//! Puts together the texts that were too long for one line.

use super::Line;

#[derive(Default)]
pub struct Joiner {
    /// Its text may go on in the next line.
    held: Option<Line>,
    /// Something is lost after the held line, so what follows may be the rest of another speaker's text.
    follows_loss: bool,
    /// A line could not be read, or a piece was missing.
    pub is_damaged: bool,
}

impl Joiner {
    /// Takes the log's next line. Returns an earlier one, with all of its text, once another event begins.
    pub fn add(&mut self, line: &[u8]) -> Option<Line> {
        match Line::parse(line) {
            None => self.note_loss(),
            Some(line) if line.continued => {
                if let Some(held) = &mut self.held
                    && !self.follows_loss
                {
                    held.text += &line.text;
                }
            }
            Some(line) => {
                self.follows_loss = false;
                return self.held.replace(line);
            }
        }
        None
    }

    pub fn note_loss(&mut self) {
        (self.follows_loss, self.is_damaged) = (true, true);
    }

    /// Returns the last line.
    pub fn finish(&mut self) -> Option<Line> {
        self.held.take()
    }
}
