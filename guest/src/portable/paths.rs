//! Takes the exporter's folders out of a text, and puts the taker's in.

use super::file::UserFile;
use super::spelling::{Genre, HOME, Spelling, goes_on_with_name};
use crate::host::HostLink;
use crate::host::extensions::Checkout;
use crate::ledger::work::is_on_windows;
use crate::wit::Situation;

/// Stands for the top folder of the checkout.
const CHECKOUT: &str = "$BATON_CHECKOUT";
const STORE: &str = "$BATON_HOME";
/// Baton's store and the hosts' transcripts lie in these folders of a home.
const IN_HOME: [&str; 7] = [".baton", ".claude", ".codex", ".hermes", ".local", ".omp", ".pi"];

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
        let plain = |path: &str, stand_in| Spelling::plain(path, stand_in, names_user(path));
        // A shell may export from the home folder what was done elsewhere.
        let holds_work = |top: &&String| !homes.contains(&top.as_str()) || first_folder.as_ref() == Some(top);
        for checkout in checkouts.iter().filter(holds_work) {
            folders.add(plain(checkout, CHECKOUT));
            for below in homes.iter().filter_map(|home| checkout.strip_prefix(home)?.strip_prefix('/')) {
                folders.add(plain(&format!("{HOME}/{below}"), CHECKOUT));
            }
        }
        folders.add(plain(&store, STORE));
        homes.iter().for_each(|home| folders.add(plain(home, HOME)));
        homes.iter().filter(|home| names_user(home)).for_each(|home| folders.add(Spelling::encoded(home)));
        folders.0.sort_by_key(|spelling| std::cmp::Reverse(spelling.path.len()));
        folders
    }

    fn add(&mut self, spellings: Vec<Spelling>) {
        for spelling in spellings {
            if self.0.iter().all(|known| known.path != spelling.path) {
                self.0.push(spelling);
            }
        }
    }

    /// None if `text` names none of them.
    pub fn hide(&self, text: &str, genre: Genre) -> Option<String> {
        let mut hidden = None::<String>;
        for spelling in &self.0 {
            hidden = spelling.replace_in(hidden.as_deref().unwrap_or(text), genre).or(hidden);
        }
        hidden
    }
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

fn names_user(path: &str) -> bool {
    usual_home(path).is_some_and(|home| home != "/root")
}

fn home_above_hidden(path: &str) -> Option<&str> {
    let opens_with_hidden =
        |at: &usize| path[at + 1..].split('/').next().is_some_and(|name| IN_HOME.contains(&name));
    path.match_indices('/').map(|(at, _)| at).find(opens_with_hidden).map(|at| &path[..at])
}

/// The top folder of the worktree or the main checkout that holds `folder`. Outside git, that is the folder itself.
pub async fn checkout_of(host: &HostLink, situation: &Situation, folder: &str) -> String {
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
    let (before, rest) = text.split_once(CHECKOUT)?;
    // A variable of the user's may begin as the stand-in does.
    let placed = rest
        .split(CHECKOUT)
        .flat_map(|after| [if goes_on_with_name(after) { CHECKOUT } else { checkout }, after]);
    Some([before].into_iter().chain(placed).collect())
}

/// The most bytes that `place_in` adds to the texts of a line.
pub fn growth(checkout: &str, line: &[u8]) -> usize {
    memchr::memmem::find_iter(line, CHECKOUT).count() * checkout.len().saturating_sub(CHECKOUT.len())
}
