//! JSON's strings, 16 bytes at a time.

use wide::u8x16;

const BLOCK: usize = 16;

pub struct Split<'a> {
    /// What stands between the quotes, as it is written.
    pub content: &'a [u8],
    /// It may be true of a string that has none.
    pub has_escapes: bool,
    /// What follows the closing quote.
    pub rest: &'a [u8],
}

/// Finds the end of a string in what follows its opening quote. None if it has no end, or holds a control character.
#[inline(always)]
pub fn split(json: &[u8]) -> Option<Split<'_>> {
    let (mut start, mut backslashes) = (0, u8x16::ZERO);
    loop {
        let block = first_block(&json[start..]);
        backslashes |= block.simd_eq(u8x16::splat(b'\\'));
        let controls = block.min(u8x16::splat(0x1F)).simd_eq(block);
        let mut stops = (block.simd_eq(u8x16::splat(b'"')) | controls).to_bitmask();
        while stops != 0 {
            let (content, after) = json.split_at(start + stops.trailing_zeros() as usize);
            let [b'"', rest @ ..] = after else { return None };
            if content.last() != Some(&b'\\') || !ends_in_open_escape(content) {
                return Some(Split { content, has_escapes: backslashes.any(), rest });
            }
            stops &= stops - 1;
        }
        start += BLOCK;
    }
}

fn ends_in_open_escape(content: &[u8]) -> bool {
    content.iter().rev().take_while(|byte| **byte == b'\\').count() % 2 == 1
}

/// Zeros fill a block that is short. They are control characters, so a search for a string's end stops there.
#[inline(always)]
fn first_block(bytes: &[u8]) -> u8x16 {
    #[cold]
    fn padded(bytes: &[u8]) -> [u8; BLOCK] {
        let mut block = [0; BLOCK];
        block[..bytes.len()].copy_from_slice(bytes);
        block
    }
    u8x16::from_array(match bytes.first_chunk() {
        Some(block) => *block,
        None => padded(bytes),
    })
}

/// The bytes that a string's content stands for, written into `buffer`. None if it has an escape that JSON lacks.
pub fn unescape<'a>(mut content: &[u8], buffer: &'a mut Vec<u8>) -> Option<&'a [u8]> {
    // Each block is copied whole, and what follows an escape in it is then written over.
    buffer.resize(buffer.len().max(content.len() + BLOCK), 0);
    let mut length = 0;
    while !content.is_empty() {
        let block = first_block(content);
        *buffer[length..].first_chunk_mut()? = block.to_array();
        let backslashes = block.simd_eq(u8x16::splat(b'\\')).to_bitmask();
        if backslashes == 0 {
            let plain = content.len().min(BLOCK);
            (length, content) = (length + plain, &content[plain..]);
            continue;
        }
        let plain = backslashes.trailing_zeros() as usize;
        (length, content) = (length + plain, &content[plain..]);
        while let [b'\\', after_backslash @ ..] = content {
            let (letter, rest) = after_backslash.split_first()?;
            match ESCAPED_BYTES[usize::from(*letter)] {
                0 => {
                    let character;
                    (character, content) = escaped_character(content)?;
                    length += character.encode_utf8(&mut buffer[length..]).len();
                }
                byte => {
                    buffer[length] = byte;
                    (length, content) = (length + 1, rest);
                }
            }
        }
    }
    Some(&buffer[..length])
}

/// What each byte stands for after a backslash, or 0.
static ESCAPED_BYTES: [u8; 256] = {
    let (letters, meanings) = (b"\"\\/bfnrt", b"\"\\/\x08\x0c\n\r\t");
    let (mut table, mut at) = ([0; 256], 0);
    while at < letters.len() {
        table[letters[at] as usize] = meanings[at];
        at += 1;
    }
    table
};

/// Reads one `\uXXXX`, or the two of a surrogate pair. Also returns what follows.
fn escaped_character(content: &[u8]) -> Option<(char, &[u8])> {
    let (first, after_first) = escaped_unit(content)?;
    if let Some(character) = char::from_u32(first.into()) {
        return Some((character, after_first));
    }
    if let Some((second, rest)) = escaped_unit(after_first)
        && let Some(Ok(character)) = char::decode_utf16([first, second]).next()
    {
        return Some((character, rest));
    }
    Some((char::REPLACEMENT_CHARACTER, after_first))
}

fn escaped_unit(content: &[u8]) -> Option<(u16, &[u8])> {
    let (digits, rest) = content.strip_prefix(b"\\u")?.split_at_checked(4)?;
    let add_digit = |unit: u16, digit: &u8| Some(unit << 4 | char::from(*digit).to_digit(16)? as u16);
    Some((digits.iter().try_fold(0, add_digit)?, rest))
}
