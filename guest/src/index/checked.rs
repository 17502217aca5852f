//! Files that open with a checksum, so that damage is noticed and not taken for the absence of a word.

use crate::host::problem::Result;
use crate::store::Store;

const LINE_BYTES: usize = 17;

pub async fn write(store: &Store, key: &str, text: &str) -> Result<()> {
    store.write(key, first_line(key, text.as_bytes()) + text).await
}

/// None if the file is missing or damaged.
pub async fn read(store: &Store, key: &str) -> Result<Option<Vec<u8>>> {
    let Some(mut bytes) = store.read(key).await? else { return Ok(None) };
    let parts = bytes.split_at_checked(LINE_BYTES);
    if parts.is_none_or(|(line, rest)| line != first_line(key, rest).as_bytes()) {
        return Ok(None);
    }
    bytes.drain(..LINE_BYTES);
    Ok(Some(bytes))
}

/// As FNV, but eight bytes at a time, since a search checks all that it reads.
fn first_line(key: &str, bytes: &[u8]) -> String {
    let (words, rest) = bytes.as_chunks();
    let start = crate::text::fingerprint([key.as_bytes(), rest].concat());
    let mix = |sum: u64, word: &[u8; 8]| {
        (sum ^ u64::from_le_bytes(*word)).wrapping_mul(0x0100_0000_01b3).rotate_left(29)
    };
    format!("{:016x}\n", words.iter().fold(start, mix))
}
