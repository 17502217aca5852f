//! The patch format that the edit tools of Codex, OpenCode and Hermes share.

const HEADERS: [&str; 5] =
    ["*** Add File:", "*** Update File:", "*** Delete File:", "*** Move File:", "*** Move to:"];

pub fn patched_paths(patch: &str) -> Vec<String> {
    let named = patch.lines().filter_map(|line| HEADERS.iter().find_map(|header| line.strip_prefix(header)));
    // Hermes writes both ends of a move in one line.
    named.flat_map(|paths| paths.split(" -> ")).map(|path| path.trim().into()).collect()
}
