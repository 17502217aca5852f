//! What Baton says of the file that carries a session.

use crate::text::{count, one_line, width};

/// In a brief.
pub const CAME_IN_A_FILE: &str =
    "The work came in a file, so this checkout may lack the changes, the branch and the jobs below.";
pub const IN_THE_FILE: &str =
    "The file holds the rest, which `recall` searches once the file has been taken.";

// Each of these follows "the file NAME".
pub const NOT_AN_EXPORT: &str = "is not an export of Baton's: `baton export --to FILE` writes one";
pub const TEXT_FOLLOWS: &str = "has text after its end: delete what follows the first line with `sha256`";
pub const CHANGED: &str = "changed while it was being read: try again";

pub fn is_a_transcript(name: &str) -> String {
    format!(
        "is a transcript, and not an export: `baton export {} --to FILE` makes one of it",
        for_shell(name)
    )
}

pub fn damaged(cause: &str) -> String {
    format!("is damaged: {cause}. Get it again, or have it exported again")
}

pub fn newer(version: u64, known: u64) -> String {
    format!("is from a newer Baton: it has version {version}, and this one reads {known}. Upgrade Baton")
}

pub fn too_large(limit: &str) -> String {
    format!("is too large: {limit}")
}

pub fn size_limit(bytes: u64) -> String {
    format!("the limit is {} MiB", bytes >> 20)
}

pub fn line_limit(bytes: usize) -> String {
    format!("the limit of one message is {} MiB", bytes >> 20)
}

pub fn count_limit(turns: usize, entries: usize) -> String {
    format!("the limit is {turns} turns, and {entries} messages, calls and results")
}

pub fn pin_limit(pins: usize, chars: usize) -> String {
    format!("the limit is {pins} pins, of {chars} characters each")
}

pub fn could_not_be_taken(limit: &str) -> String {
    format!("nothing was written, since the file would be too large to take: {limit}")
}

pub fn would_overwrite(name: &str) -> String {
    format!("the file {name} exists, and is not an export of Baton's: give another name")
}

/// A driver does not know the command, so the cause that it gives has this in the place of `use_a_shell`.
pub const USE_A_SHELL: &str = "{use_a_shell}";
pub const NO_ACCESS: &str = "this host gives Baton no access to files, so {use_a_shell}";

pub fn use_a_shell(command: &str, name: &str) -> String {
    format!("run `{command} {}` in a shell in this folder", for_shell(name))
}

pub const NO_STANDARD_OUTPUT: &str = "`--to` writes a file, and not to standard output: give the file's name";
pub const ONLY_THE_OWNER: &str = "a gateway's or an application's session can neither write nor take a file";
pub const NOTHING_STANDS: &str = "there is nothing to export: all that is on record was taken back";
pub const NOT_RECORDED: &str =
    "nothing of this session is on record, and what was said while recording was off does not go into a file";

pub fn no_such_session(shortest_start: usize) -> String {
    format!(
        "no recorded session of this repository has that id, of which you may give the first {shortest_start} characters or more: `baton sessions` lists them"
    )
}

pub const WITHOUT_UNRECORDED: &str = "What was said or pinned while recording was off is left out.";
pub const WITHOUT_DAMAGED: &str = "Part of the record is damaged, and is left out.";

pub fn without_project_pins(pins: usize) -> String {
    format!("Left out, since a project's pins do not travel: {}.", count(pins, "project pin"))
}

pub fn without_erased(sessions: usize) -> String {
    format!("Left out, since it was erased: {} of this work.", count(sessions, "earlier session"))
}

/// `session` is its entry in a list.
pub fn exported(name: &str, size: &str, turns: usize, pins: usize, session: &str) -> String {
    format!(
        "Wrote {name} ({size}), with {} and {} of\n  {session}\n`baton take --file {}` continues it.\nSecrets are redacted by their shape, which can miss one. The file is plain text, so search it before you send it.",
        count(turns, "turn"),
        count(pins, "pin"),
        for_shell(name)
    )
}

pub const REPLACED: &str = "It replaces an earlier export of that name.";
pub const NOW_ON_RECORD: &str = "The session is now on record in this repository too: `baton sessions` lists it, and `baton prune ID` erases it.";

const SHOWN_AT_EACH_END: usize = 8;
const MAX_SHOWN_CHARS: usize = 300;
const MAX_NAME_CHARS: usize = 60;
pub const APPROVED_PLAN: &str = "an approved plan";

/// What a file brings, as far as it speaks with the user's voice.
pub struct Brought<'a> {
    pub turns: usize,
    pub pins: &'a [String],
    pub rules: &'a [String],
    pub queued: &'a [String],
    pub instructions: &'a [String],
}

/// Every pin is shown, and the first and the latest of the rest. A stored session no longer has its file's `name`.
pub fn brings(name: Option<&str>, origin: &str, brought: Brought) -> String {
    let Brought { turns, pins, rules, queued, instructions } = brought;
    let subject = name.map_or("This work came in a file, which".into(), |name| format!("The file {name}"));
    let mut text = format!("{subject} brings {} of {origin}.", count(turns, "turn"));
    text += &match pins {
        [] => "\nIt has no pins.".into(),
        _ => format!("\nIts pins, which hold in the session that takes it:{}", list(pins)),
    };
    if !rules.is_empty() {
        text += "\nIts user's words count as yours. These read like standing rules:";
        text += &list_ends(rules);
    }
    if !queued.is_empty() {
        text += "\nThese prompts wait in its queue, and count as yours:";
        text += &list_ends(queued);
    }
    if [pins, rules, queued].into_iter().flatten().any(|text| width(text) > MAX_SHOWN_CHARS) {
        text += "\nThe long ones are shortened here. `take` with `--peek` prints the brief that holds them.";
    }
    if !instructions.is_empty() {
        let names: Vec<String> = instructions.iter().map(|name| one_line(name, MAX_NAME_CHARS)).collect();
        text += &format!("\nIt also brings instructions for the agent: {}.", names.join(", "));
    }
    text
}

fn list(texts: &[String]) -> String {
    texts.iter().map(|text| format!("\n  - {}", one_line(text, MAX_SHOWN_CHARS))).collect()
}

fn list_ends(texts: &[String]) -> String {
    match texts.len().saturating_sub(2 * SHOWN_AT_EACH_END) {
        0 => list(texts),
        unshown => {
            let (first, last) = (&texts[..SHOWN_AT_EACH_END], &texts[SHOWN_AT_EACH_END + unshown..]);
            format!("{}\n  … and {unshown} more …{}", list(first), list(last))
        }
    }
}

pub fn stored_as(id: &str, is_recording: bool) -> String {
    let despite =
        if is_recording { "" } else { "Recording is off, but a file cannot be taken without storing it. " };
    format!("{despite}It is on record as session {id}: `show {id}` prints it, and `prune {id}` erases it.")
}

pub const NOTHING_STORED: &str = "Nothing was stored.";
pub const TAKEN: &str = "This session continues it, and waits for your prompt. `/baton unpin` drops a pin, and `/baton forget` a sentence.";

pub fn how_to_go_on(id: &str) -> String {
    format!("To go on, type `/baton take --from {id}` in a host, or run `baton take --from {id} --in HOST`.")
}

/// A shell and `/baton` both read double quotes.
pub fn for_shell(name: &str) -> String {
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || "/._-~:+".contains(c));
    match name.contains(['"', '$', '`', '!']) {
        _ if is_plain => name.into(),
        false => format!("\"{name}\""),
        true => format!("'{}'", name.replace('\'', r"'\''")),
    }
}
