//! Walks through JSON, and gives each value to its slot. Every method returns None if the JSON is broken.

use super::{Slot, Token, strings};

/// Slots are filled by recursion, so deeper nesting could overflow the stack.
const MAX_DEPTH: usize = 128;

pub struct Parser<'a> {
    /// What has not been read yet.
    rest: &'a [u8],
    /// Holds the latest string that had escapes.
    unescaped: Vec<u8>,
    depth: usize,
    has_all_fitted: bool,
}

impl<'a> Parser<'a> {
    pub fn new(json: &'a [u8]) -> Self {
        Self { rest: json, unescaped: Vec::new(), depth: 0, has_all_fitted: true }
    }

    /// Reads one value that nothing follows. Returns whether all of it fitted.
    pub fn fill_whole(mut self, slot: &mut dyn Slot) -> Option<bool> {
        self.fill(slot)?;
        self.peek().is_none().then_some(self.has_all_fitted)
    }

    fn fill(&mut self, slot: &mut dyn Slot) -> Option<()> {
        self.has_all_fitted &= match self.peek()? {
            b'{' if slot.set(&Token::Object) => {
                return self.each_member(b'}', |parser| parser.fill_field(slot));
            }
            b'[' if slot.set(&Token::List) => {
                return self.each_member(b']', |parser| parser.fill_or_skip(slot.item()));
            }
            b'{' | b'[' => {
                // A reader wanted this value, so nesting that no host writes counts as damage.
                self.skip(MAX_DEPTH)?;
                false
            }
            b'"' => {
                let bytes = self.string()?;
                match simdutf8::basic::from_utf8(bytes) {
                    Ok(text) => slot.set(&Token::Text(text)),
                    Err(_) => slot.set(&Token::Text(&String::from_utf8_lossy(bytes))),
                }
            }
            _ => match self.bare_word() {
                b"null" => {
                    slot.set(&Token::Null);
                    true
                }
                b"true" => slot.set(&Token::Flag(true)),
                b"false" => slot.set(&Token::Flag(false)),
                number => slot.set(&Token::Number(str::from_utf8(number).ok()?.parse().ok()?)),
            },
        };
        Some(())
    }

    /// Calls `read` for each field of an object or item of a list, up to the bracket that closes it.
    fn each_member(&mut self, closing: u8, mut read: impl FnMut(&mut Self) -> Option<()>) -> Option<()> {
        self.depth += 1;
        if self.depth >= MAX_DEPTH {
            return None;
        }
        self.rest = &self.rest[1..];
        if self.peek()? != closing {
            read(self)?;
            while self.take(b',').is_some() {
                read(self)?;
            }
        }
        self.depth -= 1;
        self.take(closing)
    }

    fn fill_field(&mut self, object: &mut dyn Slot) -> Option<()> {
        let slot = object.field(self.string()?);
        self.take(b':')?;
        self.fill_or_skip(slot)
    }

    fn fill_or_skip(&mut self, slot: Option<&mut dyn Slot>) -> Option<()> {
        match slot {
            Some(slot) => self.fill(slot),
            None => self.skip(usize::MAX),
        }
    }

    /// Passes over a value. It checks each token and counts the brackets, which is enough to notice a row that was cut
    /// short. It does not check the order of the tokens, or the escapes in a string.
    fn skip(&mut self, max_depth: usize) -> Option<()> {
        let mut depth = 0_usize;
        loop {
            match self.peek()? {
                b'"' => self.rest = strings::split(&self.rest[1..])?.rest,
                b'{' | b'[' if depth < max_depth => (depth, self.rest) = (depth + 1, &self.rest[1..]),
                b'}' | b']' if depth > 0 => (depth, self.rest) = (depth - 1, &self.rest[1..]),
                b',' | b':' if depth > 0 => self.rest = &self.rest[1..],
                _ if matches!(self.bare_word(), b"null" | b"true" | b"false" | [b'-' | b'0'..=b'9', ..]) => {}
                _ => return None,
            }
            if depth == 0 {
                return Some(());
            }
        }
    }

    #[inline]
    fn string(&mut self) -> Option<&[u8]> {
        self.take(b'"')?;
        let strings::Split { content, has_escapes, rest } = strings::split(self.rest)?;
        self.rest = rest;
        if has_escapes { strings::unescape(content, &mut self.unescaped) } else { Some(content) }
    }

    /// A number, `true`, `false` or `null`, if it is anything.
    fn bare_word(&mut self) -> &'a [u8] {
        let ends_word = |byte: &u8| !byte.is_ascii_alphanumeric() && !matches!(byte, b'-' | b'+' | b'.');
        let word;
        (word, self.rest) =
            self.rest.split_at(self.rest.iter().position(ends_word).unwrap_or(self.rest.len()));
        word
    }

    #[inline(always)]
    fn take(&mut self, expected: u8) -> Option<()> {
        (self.peek()? == expected).then(|| self.rest = &self.rest[1..])
    }

    /// The next byte that is not white space.
    #[inline(always)]
    fn peek(&mut self) -> Option<u8> {
        if *self.rest.first()? <= b' ' {
            self.rest = self.rest.trim_ascii_start();
        }
        self.rest.first().copied()
    }
}
