//! Takes the exporter's folders out of a text, and puts the taker's in.

use super::file::UserFile;
use crate::host::Host;
use crate::host::extensions::Checkout;
use crate::ledger::work::is_on_windows;
use crate::wit::Situation;

/// Stands for the top folder of the checkout.
const CHECKOUT: &str = "$BATON_CHECKOUT";
const STORE: &str = "$BATON_HOME";
const HOME: &str = "~";
/// Baton's store and the hosts' transcripts lie in these folders of a home.
const IN_HOME: [&str; 7] = [".baton", ".claude", ".codex", ".hermes", ".local", ".omp", ".pi"];

/// One way to write a folder's path.
struct Spelling {
    /// In small letters, if it is on Windows.
    path: String,
    is_on_windows: bool,
    separator: &'static str,
    stand_in: &'static str,
}

/// The exporter's folders, each before those that hold it.
#[derive(Default)]
pub struct OwnFolders(Vec<Spelling>);

impl OwnFolders {
    /// `checkouts` are top folders. The transcript's `first_folder` is one too, unless it is a subfolder of the
    /// repository: the transcript may be from another machine, or from before a move.
    pub fn new(situation: &Situation, checkouts: &[String], first_folder: Option<&str>) -> Self {
        let mut checkouts: Vec<String> = checkouts.iter().map(|folder| with_slashes(folder)).collect();
        let is_in_git = Checkout::read(situation).main_folder.is_some();
        let first_folder = first_folder.map(with_slashes);
        if let Some(folder) = &first_folder
            && !(is_in_git && checkouts.iter().any(|top| is_within(folder, top)))
        {
            checkouts.push(folder.clone());
        }
        let store = with_slashes(&situation.host.store_path);
        let transcript = situation.transcript.as_ref().map(|transcript| with_slashes(&transcript.name));
        let hidden = [&store].into_iter().chain(&transcript).filter_map(|path| home_above_hidden(path));
        let homes: Vec<&str> =
            checkouts.iter().chain([&store]).filter_map(|path| usual_home(path)).chain(hidden).collect();

        let mut folders = Self::default();
        // A shell may export from the home folder what was done elsewhere.
        let holds_work = |top: &&String| !homes.contains(&top.as_str()) || first_folder.as_ref() == Some(top);
        for checkout in checkouts.iter().filter(holds_work) {
            folders.add(checkout, CHECKOUT);
            for below in homes.iter().filter_map(|home| checkout.strip_prefix(home)?.strip_prefix('/')) {
                folders.add(&format!("{HOME}/{below}"), CHECKOUT);
            }
        }
        folders.add(&store, STORE);
        homes.iter().for_each(|home| folders.add(home, HOME));
        folders.0.sort_by_key(|spelling| std::cmp::Reverse(spelling.path.len()));
        folders
    }

    fn add(&mut self, path: &str, stand_in: &'static str) {
        // The root of a disk is no folder of anybody's own.
        if !path.contains('/') {
            return;
        }
        let is_on_windows = is_on_windows(path);
        let spellings = match is_on_windows {
            // A call's arguments may be JSON, which doubles a backslash.
            true => ["/", "\\", "\\\\"].map(|each| (path.to_ascii_lowercase().replace('/', each), each)),
            false => [" ", "\\ ", "%20"].map(|space| (path.replace(' ', space), "/")),
        };
        for (path, separator) in spellings {
            if self.0.iter().all(|known| known.path != path) {
                self.0.push(Spelling { path, is_on_windows, separator, stand_in });
            }
        }
    }

    /// None if `text` names none of them.
    pub fn hide(&self, text: &str) -> Option<String> {
        let mut hidden = None::<String>;
        for spelling in &self.0 {
            hidden = spelling.replace_in(hidden.as_deref().unwrap_or(text)).or(hidden);
        }
        hidden
    }
}

impl Spelling {
    fn replace_in(&self, text: &str) -> Option<String> {
        let small = self.is_on_windows.then(|| text.to_ascii_lowercase());
        let (mut replaced, mut copied) = (String::new(), 0);
        for start in memchr::memmem::find_iter(small.as_deref().unwrap_or(text).as_bytes(), &self.path) {
            let end = start + self.path.len();
            if start < copied || !can_start_path(&text[..start]) || goes_on_with_name(&text[end..]) {
                continue;
            }
            // In a text that is all one path, a space is part of a name.
            let is_whole = start == 0 && !text.contains('\n');
            let ends_path = |c: char| (c.is_whitespace() && !is_whole) || "\"'`<>|:;,".contains(c);
            let below = &text[end..];
            let length = if self.separator == "/" { 0 } else { below.find(ends_path).unwrap_or(below.len()) };
            replaced.extend([
                &text[copied..start],
                self.stand_in,
                &below[..length].replace(self.separator, "/"),
            ]);
            copied = end + length;
        }
        (copied > 0).then(|| replaced + &text[copied..])
    }
}

fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_-".contains(c)
}

/// A path may follow a one-letter flag, as in `-I/usr`, or an escape such as `\n`.
fn can_start_path(before: &str) -> bool {
    let rest = before.trim_end_matches(|c| is_in_name(c) || ".~".contains(c));
    match before.as_bytes()[rest.len()..] {
        [] | [b'-', _] => true,
        [_] => rest.ends_with('\\'),
        _ => before.ends_with("..."),
    }
}

/// As `2` does after `/a/app`, and `.old`. A full stop alone ends a sentence.
fn goes_on_with_name(after: &str) -> bool {
    after.strip_prefix('.').unwrap_or(after).starts_with(is_in_name)
}

fn with_slashes(path: &str) -> String {
    let path = if is_on_windows(path) { path.replace('\\', "/") } else { path.into() };
    path.trim_end_matches('/').into()
}

fn is_within(folder: &str, top: &str) -> bool {
    let Some((start, rest)) = folder.split_at_checked(top.len()) else { return false };
    let is_same = start == top || (is_on_windows(top) && start.eq_ignore_ascii_case(top));
    is_same && (rest.is_empty() || rest.starts_with('/'))
}

/// No host tells the guest of the home folder.
fn usual_home(path: &str) -> Option<&str> {
    let length = match path.split('/').collect::<Vec<_>>()[..] {
        ["", "root", ..] => "/root".len(),
        [disk, homes @ ("home" | "Users"), name, ..] => disk.len() + homes.len() + name.len() + 2,
        _ => return None,
    };
    Some(&path[..length])
}

fn home_above_hidden(path: &str) -> Option<&str> {
    let opens_with_hidden =
        |at: &usize| path[at + 1..].split('/').next().is_some_and(|name| IN_HOME.contains(&name));
    path.match_indices('/').map(|(at, _)| at).find(opens_with_hidden).map(|at| &path[..at])
}

/// The top folder of the worktree or the main checkout that holds `folder`. Outside git, that is the folder itself.
pub async fn checkout_of(host: &Host, situation: &Situation, folder: &str) -> String {
    let folder = with_slashes(folder);
    let Some(main) = Checkout::read(situation).main_folder.map(with_slashes) else { return folder };
    let mut above = folder.as_str();
    while !is_within(&main, above) {
        // Only a worktree's `.git` is a file.
        let git = UserFile { host, path: &format!("{above}/.git"), shell_command: "" };
        if matches!(git.read(0, 1).await, Ok(Some(_))) {
            return above.into();
        }
        let Some((parent, _)) = above.rsplit_once('/') else { break };
        above = parent;
    }
    if is_within(&folder, &main) { main } else { folder }
}

/// None if `text` has no path of the checkout.
pub fn place_in(checkout: &str, text: &str) -> Option<String> {
    text.contains(CHECKOUT).then(|| text.replace(CHECKOUT, checkout))
}

/// How many bytes `place_in` adds to the texts of a line.
pub fn growth(checkout: &str, line: &[u8]) -> usize {
    memchr::memmem::find_iter(line, CHECKOUT).count() * checkout.len().saturating_sub(CHECKOUT.len())
}
