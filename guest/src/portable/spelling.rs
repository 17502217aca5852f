//! The ways in which a text writes a folder's path, and where such a string is a path at all.

use crate::ledger::work::is_on_windows;
use crate::transcript::event::Event;

pub const HOME: &str = "~";
const HTTP_METHODS: [&str; 7] = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"];

/// Who wrote a text, which tells how likely `/app/login` in it is to be a file.
#[derive(Clone, Copy, PartialEq)]
pub enum Genre {
    Prose,
    Tool,
}

impl Genre {
    pub fn of(event: &Event) -> Self {
        use Event::{Attached, Called, Edited, Folder, Returned};
        match event {
            Attached { .. } | Called(_) | Edited(_) | Folder(_) | Returned(_) => Self::Tool,
            _ => Self::Prose,
        }
    }
}

/// Where a spelling counts. The less else it could be, the further that reaches.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    /// It has a user's name, as `/home/ana` has.
    Anywhere,
    /// The same, in the name that a host gives a project's folder: `-home-ana-app`.
    DashedName,
    StartOfPath,
    /// It is one name below the root, as `/app` is, and so could be a web route or an import.
    StartOfFilePath,
}

pub struct Spelling {
    /// In small letters, if it is on Windows.
    pub path: String,
    is_on_windows: bool,
    /// What stands between the names below it, and becomes a slash.
    backslashes: Option<&'static str>,
    stand_in: &'static str,
    reach: Reach,
}

impl Spelling {
    /// Those that a path has as a path. The root of a disk has none, since it is no folder of anybody's own.
    pub fn plain(path: &str, stand_in: &'static str, names_user: bool) -> Vec<Self> {
        let reach = match path.rfind('/') {
            None => return Vec::new(),
            Some(0) => Reach::StartOfFilePath,
            Some(_) if names_user => Reach::Anywhere,
            Some(_) => Reach::StartOfPath,
        };
        let spell = |written| Self::new(path, written, stand_in, reach);
        if !is_on_windows(path) {
            return [" ", "\\ ", "%20"].map(|space| spell(path.replace(' ', space))).into();
        }
        // A call's arguments may be JSON, which doubles a backslash.
        let with_backslashes = |each| Self { backslashes: Some(each), ..spell(path.replace('/', each)) };
        vec![spell(path.into()), with_backslashes("\\"), with_backslashes("\\\\")]
    }

    /// Those that a home has in JSON, in a URL, and in the names of hosts' folders.
    pub fn encoded(home: &str) -> Vec<Self> {
        let written = [
            (home.replace('/', "\\/"), Reach::Anywhere),
            (home.replace('/', "%2F"), Reach::Anywhere),
            (home.replace('/', "%2f"), Reach::Anywhere),
            (home.replace(['/', ':'], "-"), Reach::DashedName),
            (home.replace(|c: char| !c.is_ascii_alphanumeric(), "-"), Reach::DashedName),
        ];
        written.map(|(written, reach)| Self::new(home, written, HOME, reach)).into()
    }

    fn new(path: &str, written: String, stand_in: &'static str, reach: Reach) -> Self {
        let is_on_windows = is_on_windows(path);
        let path = if is_on_windows { written.to_ascii_lowercase() } else { written };
        Self { path, is_on_windows, backslashes: None, stand_in, reach }
    }

    /// None if it does not stand in `text`.
    pub fn replace_in(&self, text: &str, genre: Genre) -> Option<String> {
        let small = self.is_on_windows.then(|| text.to_ascii_lowercase());
        let (mut replaced, mut copied) = (String::new(), 0);
        for start in memchr::memmem::find_iter(small.as_deref().unwrap_or(text).as_bytes(), &self.path) {
            let end = start + self.path.len();
            let (before, after) = (&text[..start], &text[end..]);
            if start < copied || !self.counts_between(before, after, genre) {
                continue;
            }
            // The other stand-ins are read as paths from the root, and so bring their own slash.
            let is_inside_path =
                self.stand_in == HOME && self.path.starts_with('/') && !can_start_path(before);
            replaced.extend([&text[copied..start], if is_inside_path { "/" } else { "" }, self.stand_in]);
            copied = end;
            if let Some(backslashes) = self.backslashes {
                // In a text that is all one path, a space is part of a name.
                let below = rest_of_path(after, start == 0 && !text.contains('\n'));
                replaced += &below.replace(backslashes, "/");
                copied += below.len();
            }
        }
        (copied > 0).then(|| replaced + &text[copied..])
    }

    fn counts_between(&self, before: &str, after: &str, genre: Genre) -> bool {
        match self.reach {
            Reach::DashedName => {
                !before.ends_with(char::is_alphanumeric) && !after.starts_with(char::is_alphanumeric)
            }
            _ if goes_on_with_name(after) => false,
            Reach::Anywhere => true,
            Reach::StartOfPath => can_start_path(before),
            Reach::StartOfFilePath => {
                can_start_path(before)
                    && !could_start_other(before)
                    && (genre == Genre::Tool || ends_in_file_name(after))
            }
        }
    }
}

fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_-".contains(c)
}

/// A path may follow a one-letter flag, as in `-I/usr`, or an escape such as `\n`. It does not follow a name, nor the
/// bracket that ends one, as in `${ROOT}` or `(shop)`.
fn can_start_path(before: &str) -> bool {
    let rest = before.trim_end_matches(|c| is_in_name(c) || ".~".contains(c));
    match before.as_bytes()[rest.len()..] {
        [] => !rest.ends_with([')', '}', ']']),
        [b'-', _] => true,
        [_] => rest.ends_with('\\'),
        _ => before.ends_with("..."),
    }
}

/// Whether a request, an import's alias, a glob or the rest of another path is as likely to follow.
fn could_start_other(before: &str) -> bool {
    let closes_quote = |rest: &str| rest.ends_with(|c: char| c.is_ascii_uppercase() || ")}".contains(c));
    let verb = before.trim_end_matches([' ', '"', '\'', '`']);
    HTTP_METHODS.iter().any(|method| verb.ends_with(method))
        || before.strip_suffix('"').is_some_and(closes_quote)
        || (before.ends_with(['@', '#', '$', '%', '*', '/']) && !before.ends_with("file://"))
        || before.ends_with(|c: char| !c.is_ascii() && c.is_alphanumeric())
}

/// Goes by the extension, which a route seldom has. No path is longer than the stretch that it looks at.
fn ends_in_file_name(after: &str) -> bool {
    let below = rest_of_path(&after[..after.floor_char_boundary(4_096)], false);
    let name = below.rsplit_once('/').map_or("", |(_, name)| name);
    name.split('.').skip(1).any(|extension| extension.starts_with(char::is_alphabetic))
}

fn rest_of_path(after: &str, has_spaces: bool) -> &str {
    let ends_path = |c: char| (c.is_whitespace() && !has_spaces) || "\"'`<>|:;,".contains(c);
    &after[..after.find(ends_path).unwrap_or(after.len())]
}

/// As `2` does after `/a/app`, and `.old`. A full stop alone ends a sentence.
pub fn goes_on_with_name(after: &str) -> bool {
    after.strip_prefix('.').unwrap_or(after).starts_with(is_in_name)
}
