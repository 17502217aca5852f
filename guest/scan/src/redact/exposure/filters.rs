//! The ordinary programs that print files and variables, and what each leaves of its input.

use super::names::{is_path_of_secret, is_secret_name, names_in};
use super::programs::selects_entries;
use super::{Printed, SecretForm};
use crate::redact::label::has_word;

pub const READERS: &str = "cat bat batcat head tail less more tac nl sort uniq strings tee tr base64 column diff \
    type get-content gc select-object out-string format-list format-table sort-object convertfrom-json";
/// Their first operand is a script, which may part a value from its name.
pub const PICKERS: &str = "cut awk gawk sed jq yq";
pub const SEARCHERS: &str = "grep egrep fgrep rg ag ack select-string sls findstr";
pub const PRINTERS: &str = "echo printf print write-output write-host";
pub const INTERPRETERS: &str = "node bun deno python python3 py ruby php perl";

/// In lower case, without its folder or `.exe`.
pub fn program_name(word: &str) -> String {
    word.rsplit(['/', '\\']).next().unwrap_or(word).trim_end_matches(".exe").to_ascii_lowercase()
}

/// What follows the script or the pattern.
pub fn after_script(arguments: &[String]) -> &[String] {
    // PowerShell names its arguments, which may then come in any order.
    if arguments.iter().any(|word| word.eq_ignore_ascii_case("-path")) {
        return arguments;
    }
    let is_script = |word: &String| !word.starts_with('-') && word.parse::<u32>().is_err();
    arguments.iter().position(is_script).map_or(&[], |at| &arguments[at + 1..])
}

fn has_short_flag(arguments: &[String], letters: &[char]) -> bool {
    arguments.iter().any(|word| word.len() <= 5 && word.starts_with('-') && word.contains(letters))
}

/// Whether a search prints only paths, counts or nothing.
pub fn prints_no_lines(arguments: &[String]) -> bool {
    has_short_flag(arguments, &['l', 'L', 'c', 'q'])
}

/// Any other program consumes a secret, as `wc -c` and `docker login --password-stdin` do.
pub fn passes_input_on(program: &str, arguments: &[String]) -> bool {
    let has = |part: &str| arguments.iter().any(|word| word.contains(part));
    match program {
        "jq" | "yq" => {
            !arguments.iter().flat_map(|word| names_in(word)).any(|name| has_word("keys length", name))
        }
        "xargs" => arguments.iter().all(|word| word.starts_with('-') || word == "echo"),
        "openssl" => has("base64"),
        _ if has_word(INTERPRETERS, program) => has("json") || has("JSON") || has("base64"),
        _ if has_word(SEARCHERS, program) => !prints_no_lines(arguments),
        _ => has_word(READERS, program) || has_word(PICKERS, program),
    }
}

/// Whether a pattern or a script names a secret, as in `grep DB_PASSWORD` or `jq .token`.
pub fn asks_for_secret(program: &str, arguments: &[String]) -> bool {
    let before_files = &arguments[..arguments.len() - after_script(arguments).len()];
    (has_word(SEARCHERS, program) || has_word(PICKERS, program))
        && before_files.iter().flat_map(|word| names_in(word)).any(is_secret_name)
}

/// Changes `parts` to what `program` leaves of them, if it may part values from their names.
pub fn pick(parts: &mut Vec<Printed>, program: &str, arguments: &[String], is_secret_asked_for: bool) {
    let script = arguments.iter().find(|word| !word.starts_with('-'));
    if has_word("jq yq", program) && script.is_some_and(|path| is_path_of_secret(path)) {
        *parts = vec![Printed::Secrets(SecretForm::Record)];
        return;
    }
    let prints_matches = has_short_flag(arguments, &['o']) && has_word(SEARCHERS, program);
    if !(prints_matches || has_word(PICKERS, program)) || parts.iter().all(|part| *part == Printed::Listing) {
        return;
    }
    parts.retain(|part| *part != Printed::Listing);
    for part in parts {
        *part = match part {
            _ if !passes_input_on(program, arguments) => Printed::Unknown,
            Printed::Secrets(SecretForm::Settings | SecretForm::Netrc) if is_secret_asked_for => {
                Printed::Secrets(SecretForm::Record)
            }
            Printed::Secrets(SecretForm::Colons(_)) if program != "sed" => {
                Printed::Secrets(SecretForm::Record)
            }
            Printed::Secrets(SecretForm::Record) if selects_entries(arguments) => {
                Printed::Secrets(SecretForm::Entries)
            }
            _ => continue,
        }
    }
}
