//! Parts the numbers of a line from its other words. Any word with a digit is a number, such as `41ms` or a hash.

use super::{EMPTY_FINGERPRINT, fingerprint_with};

const SEPARATOR: u8 = 0;
/// Every byte beyond ASCII counts as one.
const LETTER: u8 = 1;
const DIGIT: u8 = 2;
static CLASSES: [u8; 256] = {
    let mut classes = [LETTER; 256];
    let mut byte = 0_u8;
    while byte < 128 {
        classes[byte as usize] = match byte {
            b'0'..=b'9' => DIGIT,
            b'a'..=b'z' | b'A'..=b'Z' => LETTER,
            _ => SEPARATOR,
        };
        byte += 1;
    }
    classes
};

/// Returns a fingerprint of the words that are no numbers, and adds that of each number to `numbers`. Punctuation and
/// padding make no difference to either.
pub fn fingerprints(line: &str, numbers: &mut Vec<u64>) -> u64 {
    let (mut form, mut bytes) = (0_u64, line.bytes());
    while let Some(first) = bytes.find(|byte| class(*byte) != SEPARATOR) {
        let (mut word, mut classes) = (fingerprint_with(EMPTY_FINGERPRINT, first), class(first));
        for byte in bytes.by_ref().take_while(|byte| class(*byte) != SEPARATOR) {
            word = fingerprint_with(word, byte);
            classes |= class(byte);
        }
        if classes == LETTER {
            form = form.rotate_left(7) ^ word;
        } else {
            numbers.push(word);
        }
    }
    form
}

#[inline(always)]
fn class(byte: u8) -> u8 {
    CLASSES[usize::from(byte)]
}
