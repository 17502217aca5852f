//! Whether a string reads as words, or as a machine's choice.

/// Whether `word` changes between upper case, lower case and digits as no name does.
pub fn looks_random(word: &str) -> bool {
    let bytes = word.as_bytes();
    if bytes.len() < 16 {
        return false;
    }
    let breaks = bytes.windows(2).filter(|pair| {
        let (a, b) = (pair[0], pair[1]);
        (a.is_ascii_lowercase() && b.is_ascii_uppercase())
            || (a.is_ascii_alphanumeric()
                && b.is_ascii_alphanumeric()
                && a.is_ascii_digit() != b.is_ascii_digit())
    });
    let capitals = bytes.iter().filter(|byte| byte.is_ascii_uppercase()).count();
    let is_evenly_cased = (bytes.len() * 3 / 10..=bytes.len() * 7 / 10).contains(&capitals);
    breaks.count() * if is_evenly_cased { 7 } else { 3 } >= bytes.len() && !is_wordy(word)
}

/// Whether these lower-case letters could be a word, or a few run together.
fn is_pronounceable(letters: &[u8]) -> bool {
    let vowels =
        letters.iter().filter(|letter| matches!(*letter | 0x20, b'a' | b'e' | b'i' | b'o' | b'u' | b'y'));
    vowels.count() * if letters.len() < 12 { 6 } else { 4 } >= letters.len()
}

/// How many bytes of a run of letters and digits stand in words.
fn bytes_in_words(part: &str) -> usize {
    let bytes = part.as_bytes();
    let is_one_case = bytes.iter().all(u8::is_ascii_lowercase) || bytes.iter().all(u8::is_ascii_uppercase);
    if is_one_case && (bytes.len() <= 5 || is_pronounceable(bytes)) {
        return bytes.len();
    }
    // Without capitals, chance makes a syllable of many a stretch between digits.
    let numbers =
        bytes.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()).filter(|run| run[0].is_ascii_digit());
    if bytes.len() >= 12 && !bytes.iter().any(u8::is_ascii_uppercase) && numbers.count() > 1 {
        return 0;
    }
    let words =
        bytes.chunk_by(|a, b| if a.is_ascii_digit() { b.is_ascii_digit() } else { b.is_ascii_lowercase() });
    let is_word = |word: &&[u8]| {
        word.len() >= 3 + usize::from(word[0].is_ascii_uppercase())
            && (is_pronounceable(word) || is_technical_number(word))
    };
    words.filter(is_word).map(<[u8]>::len).sum()
}

/// The sizes in bits and the curve that the names of types and algorithms hold.
pub fn is_technical_number(number: &[u8]) -> bool {
    matches!(number, b"8" | b"32" | b"64" | b"128" | b"256" | b"384" | b"512" | b"25519")
}

fn parts(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric())
}

/// Whether most of its letters and digits stand in words.
pub fn is_wordy(text: &str) -> bool {
    let (in_words, all) =
        parts(text).fold((0, 0), |(in_words, all), part| (in_words + bytes_in_words(part), all + part.len()));
    in_words * 5 >= all * 3 && !(all >= 12 && is_hash_or_uuid(text))
}

/// Whether it is a jumble of cases or of symbols, as a generated password is. Its punctuation then means nothing.
pub fn is_scrambled(text: &str) -> bool {
    let is_jumble = |part: &&str| {
        part.bytes().any(|byte| byte.is_ascii_lowercase())
            && part.bytes().skip(1).any(|byte| byte.is_ascii_uppercase())
            && bytes_in_words(part) * 3 < part.len()
    };
    let jumbled: usize = parts(text).filter(is_jumble).map(str::len).sum();
    let is_mostly_jumbled = jumbled >= 7 && jumbled * 2 >= parts(text).map(str::len).sum();
    let is_noise = || {
        text.len() >= 10
            && text.bytes().skip(1).any(|byte| b"@#%^~|*&+".contains(&byte))
            && text.bytes().any(|byte| byte.is_ascii_uppercase())
            && text.bytes().any(|byte| byte.is_ascii_lowercase())
            && !text.contains("**")
            && parts(text).all(|part| part.len() < 4 || bytes_in_words(part) < part.len())
    };
    !text.contains(' ') && (is_mostly_jumbled || is_noise())
}

/// Words alone, however they are joined.
pub fn is_words(text: &str) -> bool {
    let inner = text.trim_matches(['*', '(', ')', '?', '!']);
    let is_plain = || !inner.chars().skip(1).any(char::is_uppercase) && !is_opaque(inner);
    inner.chars().all(|c| c.is_alphabetic() || " _-./:',".contains(c))
        && (inner.len() < 8 || is_wordy(inner) || is_plain())
}

/// As a test's or a class's name does, however many acronyms follow.
pub fn starts_with_word(name: &str) -> bool {
    let length = 1 + name.bytes().skip(1).take_while(u8::is_ascii_lowercase).count();
    name.starts_with("Test") || (length >= 6 && is_pronounceable(&name.as_bytes()[..length]))
}

/// Whether it is, or holds, a stretch that only a machine would choose.
pub fn is_opaque(text: &str) -> bool {
    let is_opaque_part = |part: &str| {
        part.len() >= 12
            && digits(part) < part.len()
            && !is_wordy(part)
            && !part.ends_with("xxxx")
            && !part.ends_with("XXXX")
    };
    looks_random(text) || (text.len() >= 32 && is_hash_or_uuid(text)) || parts(text).any(is_opaque_part)
}

pub fn is_hash_or_uuid(word: &str) -> bool {
    word.trim_start_matches("0x").bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-')
}

pub fn is_ethereum_address(word: &str) -> bool {
    word.len() == 42 && word.starts_with("0x") && is_hash_or_uuid(word)
}

/// Base 58 at the length of a Bitcoin address, a Solana address or an IPFS hash.
pub fn is_public_address(word: &str) -> bool {
    matches!(word.len(), 33 | 34 | 43 | 44 | 46) && !word.contains(['0', 'O', 'I', 'l', '-', '_'])
}

pub fn is_base64_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'=')
}

pub fn digits(text: &str) -> usize {
    text.bytes().filter(u8::is_ascii_digit).count()
}
