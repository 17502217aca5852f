//! Looks for any of a fixed list of strings in one pass.

/// How many of a needle's first bytes rule out most places, and so the least length of a needle.
const OPENING_BYTES: usize = 3;
const BITS: usize = u64::BITS as usize;

/// ASCII letters match in either case.
pub struct Needles {
    needles: &'static [&'static str],
    /// For each place in an opening and each byte, the bits of the needles that have the byte there. Needles whose
    /// indexes are `BITS` apart share a bit.
    openings: [[u64; 256]; OPENING_BYTES],
}

impl Needles {
    /// Panics if one is too short.
    pub const fn new(needles: &'static [&'static str]) -> Self {
        let mut openings = [[0; 256]; OPENING_BYTES];
        let mut index = 0;
        while index < needles.len() {
            let mut place = 0;
            while place < OPENING_BYTES {
                let byte = needles[index].as_bytes()[place];
                openings[place][byte.to_ascii_lowercase() as usize] |= 1 << (index % BITS);
                openings[place][byte.to_ascii_uppercase() as usize] |= 1 << (index % BITS);
                place += 1;
            }
            index += 1;
        }
        Self { needles, openings }
    }

    pub fn any_in(&self, text: &str) -> bool {
        let mut rest = text.as_bytes();
        while let [_, later @ ..] = rest {
            if self.candidates(rest) != 0 && self.at_start_of(rest).next().is_some() {
                return true;
            }
            rest = later;
        }
        false
    }

    /// Those that `bytes` starts with.
    pub fn at_start_of(&self, bytes: &[u8]) -> impl Iterator<Item = &'static str> {
        let mut candidates = self.candidates(bytes);
        let next_candidates = move || {
            let index = (candidates != 0).then(|| candidates.trailing_zeros())?;
            candidates &= candidates - 1;
            Some(self.needles[index as usize..].iter().copied().step_by(BITS))
        };
        std::iter::from_fn(next_candidates).flatten().filter(|needle| {
            bytes.get(..needle.len()).is_some_and(|start| start.eq_ignore_ascii_case(needle.as_bytes()))
        })
    }

    /// The bits of the needles that may open as `bytes` does.
    #[inline(always)]
    fn candidates(&self, bytes: &[u8]) -> u64 {
        let [first, second, third, ..] = *bytes else { return 0 };
        self.openings[0][usize::from(first)]
            & self.openings[1][usize::from(second)]
            & self.openings[2][usize::from(third)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn needle_is_found_whole_in_either_case_and_at_either_end() {
        let needles = Needles::new(&["fail", "fatal", "✗"]);

        for text in ["FAILED", "it is Fatal", "3 ✗", "fafail"] {
            assert!(needles.any_in(text), "{text}");
        }
        for text in ["", "fa", "fai", "father", "✓"] {
            assert!(!needles.any_in(text), "{text}");
        }
    }
}
