//! Splits chunks into lines, wherever their boundaries fall.

/// Well above a row with several screenshots in it, or the export of a long Hermes session.
pub const MAX_LINE_BYTES: usize = 32 << 20;

#[derive(Default, Clone)]
pub struct LineSplitter {
    /// The start of a line that its chunk did not end. Emptied once it is past the limit.
    partial: Vec<u8>,
    partial_bytes: usize,
}

impl LineSplitter {
    /// Passes on each line that `chunk` ends, or None for one that is too long, with its length.
    pub fn split<E>(
        &mut self,
        chunk: &[u8],
        mut each: impl FnMut(Option<&[u8]>, usize) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', chunk) {
            let line = &chunk[start..end];
            start = end + 1;
            if self.partial_bytes == 0 && line.len() <= MAX_LINE_BYTES {
                each(Some(line), line.len())?;
            } else {
                self.hold(line);
                each(self.unended(), self.partial_bytes)?;
                *self = Self::default();
            }
        }
        self.hold(&chunk[start..]);
        Ok(())
    }

    /// What follows the last line feed, or None if that is too long.
    pub fn unended(&self) -> Option<&[u8]> {
        (self.partial_bytes <= MAX_LINE_BYTES).then_some(&self.partial)
    }

    pub fn unended_bytes(&self) -> usize {
        self.partial_bytes
    }

    fn hold(&mut self, bytes: &[u8]) {
        self.partial_bytes = self.partial_bytes.saturating_add(bytes.len());
        match self.partial_bytes <= MAX_LINE_BYTES {
            true => self.partial.extend_from_slice(bytes),
            false => self.partial = Vec::new(),
        }
    }
}
