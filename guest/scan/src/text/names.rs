//! Finds file names and identifiers in any text.

use super::starts_in_escape;
use crate::redact::looks_random;

const MAX_FILE_BYTES: usize = 64;
/// After a dot, any other word is taken for a member or a domain, unless a folder comes before the name.
#[rustfmt::skip]
const EXTENSIONS: &[&str] = &[
    "astro", "bash", "bat", "c", "cc", "cfg", "cjs", "clj", "cmake", "conf", "cpp", "cs", "css", "csv", "cts", "dart", "erl",
    "ex", "exs", "gif", "go", "gql", "h", "hpp", "hs", "html", "ini", "ipynb", "java", "jl", "jpeg", "jpg", "js", "json",
    "jsonc", "jsonl", "jsx", "kt", "kts", "less", "lock", "lua", "md", "mdx", "mjs", "mk", "ml", "mod", "mts", "nix", "pdf",
    "php", "plist", "png", "proto", "py", "pyi", "rb", "rs", "rst", "scala", "scss", "sh", "sol", "sql", "svg", "swift",
    "tex", "tf", "toml", "ts", "tsv", "tsx", "txt", "vue", "wasm", "webp", "wit", "xml", "yaml", "yml", "zig", "zsh",
];
const DOMAIN_ENDINGS: [&str; 7] = ["com", "org", "net", "io", "dev", "ai", "app"];
/// These belong to a host's tools or to a language's standard library, so they say nothing of the work.
#[rustfmt::skip]
const GENERIC: &[&str] = &[
    "in_progress", "files_with_matches", "node_modules", "__init__", "__main__", "__name__", "__pycache__", "__dirname",
    "afterAll", "afterEach", "beforeAll", "beforeEach", "className", "endsWith", "findIndex", "forEach", "indexOf", "isArray",
    "onChange", "onClick", "parseInt", "setTimeout", "startsWith", "toBe", "toBeDefined", "toBeNull", "toBeUndefined",
    "toContain", "toEqual", "toHaveBeenCalled", "toHaveBeenCalledWith", "toHaveLength", "toLowerCase", "toString",
    "toUpperCase", "useCallback", "useEffect", "useMemo", "useRef", "useState", "ValueError", "TypeError", "assertEqual",
    "HasPrefix", "HasSuffix", "MkdirAll", "ReadFile", "WriteFile", "TempDir", "TrimSpace", "NoError", "as_ref", "as_str",
    "assert_eq", "into_iter", "is_empty", "is_none", "is_some", "map_err", "to_owned", "to_string", "unwrap_or", "HashMap",
    "Node.js", "Next.js",
];
const WORD: u8 = 1;
/// A byte that can start the second word of an identifier.
const JOINT: u8 = 2;
const CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0u8;
    while byte < 128 {
        classes[byte as usize] = match byte {
            b'a'..=b'z' | b'0'..=b'9' => WORD,
            b'A'..=b'Z' | b'_' => WORD | JOINT,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

fn is_word(byte: &u8) -> bool {
    CLASSES[usize::from(*byte)] != 0
}

/// The file names and the identifiers of several words in `text`, each with whether it is a file.
pub fn names_in(text: &str) -> Vec<(&str, bool)> {
    let bytes = text.as_bytes();
    let is_clue = |byte: &u8| CLASSES[usize::from(*byte)] & JOINT != 0 || *byte == b'.';
    let (mut names, mut at) = (Vec::new(), 0);
    // Most words are plain, so look only where a joint or a dot is.
    while let Some(offset) = bytes[at..].iter().position(is_clue) {
        let clue = at + offset;
        let start =
            if bytes[clue] == b'.' { clue + 1 } else { run_start(bytes, clue, |byte, _| is_word(byte)) };
        at = word_end(bytes, start);
        let name = file_name(text, start, at).map(|file| (file, true));
        let name = name.or_else(|| identifier(text, start, at).map(|identifier| (identifier, false)));
        names.extend(
            name.filter(|(name, _)| name.len() > 3 && !looks_random(name) && !GENERIC.contains(name)),
        );
    }
    names
}

fn word_end(bytes: &[u8], start: usize) -> usize {
    start + bytes[start..].iter().take_while(|byte| is_word(byte)).count()
}

/// Goes back from `end` while a byte, given the one before it, belongs. A name is never long.
fn run_start(bytes: &[u8], end: usize, belongs: impl Fn(&u8, &u8) -> bool) -> usize {
    let belongs = |at: &usize| belongs(&bytes[*at], bytes.get(at.wrapping_sub(1)).unwrap_or(&b' '));
    (end.saturating_sub(MAX_FILE_BYTES)..end).rev().take_while(belongs).last().unwrap_or(end)
}

/// The file name whose extension is the word from `start` to `end`.
fn file_name(text: &str, start: usize, end: usize) -> Option<&str> {
    let bytes = text.as_bytes();
    let goes_on = matches!(&bytes[end..], [b'(', ..])
        || matches!(&bytes[end..], [b'.' | b'-', next, ..] if is_word(next));
    if !bytes[..start].ends_with(b".") || !is_extension(&text[start..end]) || goes_on {
        return None;
    }
    let first =
        run_start(bytes, start, |byte, before| is_word(byte) || (b".-".contains(byte) && is_word(before)));
    let extension = &text[start..end];
    let is_in_folder = bytes[..first].ends_with(b"/") && !DOMAIN_ENDINGS.contains(&extension);
    let is_file = is_in_folder || EXTENSIONS.contains(&extension);
    (is_file && first < start && end - first <= MAX_FILE_BYTES).then(|| &text[first..end])
}

fn identifier(text: &str, start: usize, end: usize) -> Option<&str> {
    let (bytes, word) = (text.as_bytes(), &text[start..end]);
    // `flatten` writes each argument's name at the start of a line.
    let is_argument_name = bytes[end..].starts_with(b": ") && (start == 0 || bytes[start - 1] == b'\n');
    let is_file_stem =
        || bytes.get(end) == Some(&b'.') && file_name(text, end + 1, word_end(bytes, end + 1)).is_some();
    (is_compound(word) && !is_argument_name && !starts_in_escape(text, start) && !is_file_stem())
        .then_some(word)
}

fn is_compound(word: &str) -> bool {
    (4..=48).contains(&word.len())
        && !word.as_bytes()[0].is_ascii_digit()
        && word
            .as_bytes()
            .windows(2)
            .skip(1)
            .any(|pair| pair[0] == b'_' || (pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase()))
}

/// Short and in lower case, as an extension is.
fn is_extension(word: &str) -> bool {
    (1..=5).contains(&word.len()) && word.bytes().all(|byte| byte.is_ascii_lowercase())
}
