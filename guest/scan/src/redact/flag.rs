//! Secrets after a command's flags.

use super::label::{Label, label};
use super::line::after_spaces;
use super::value::{is_field, secret, secret_here_or_below};
use super::verdict::Tie;
use super::{Span, is_word_byte, near_before, run_end};

/// How a program takes a password.
enum Takes {
    /// After this flag and a space.
    After(&'static str),
    /// Joined to `-p`, as MySQL's clients do.
    Joined,
    /// After `-p` as its first argument, since later ones belong to the program that it runs.
    First,
    /// After `-u` and `name:`.
    WithUser,
}

fn takes(program: &str) -> Option<Takes> {
    Some(match program {
        "login" | "mongo" | "mongosh" | "mongodump" | "mongorestore" => Takes::After("-p"),
        "redis-cli" => Takes::After("-a"),
        "sqlcmd" | "zip" | "unzip" | "mosquitto_pub" | "mosquitto_sub" => Takes::After("-P"),
        "ldapsearch" => Takes::After("-w"),
        "mysql" | "mysqldump" | "mysqladmin" | "mariadb" | "mariadb-dump" => Takes::Joined,
        "sshpass" => Takes::First,
        "curl" => Takes::WithUser,
        _ => return None,
    })
}

pub fn after_flag(text: &str, word: &Span) -> Option<Span> {
    let flag = &text[word.clone()];
    if flag.starts_with("-p") || matches!(flag, "-P" | "-a" | "-w" | "-u" | "--user") {
        return after_programs_flag(text, word);
    }
    let next = after_spaces(text, word.end);
    if next == word.end
        || text[next..].starts_with('-')
        || !(flag.starts_with("--") || matches!(flag, "-storepass" | "-keypass"))
        || flag.starts_with("--no-")
    {
        return None;
    }
    let label = label(flag)?;
    secret_here_or_below(text, next, label, Tie::Field).filter(|found| {
        label == Label::Password || !text[found.clone()].contains('=') || !is_field(&text[found.clone()])
    })
}

/// A flag whose meaning depends on the program.
fn after_programs_flag(text: &str, word: &Span) -> Option<Span> {
    let (flag, next) = (&text[word.clone()], after_spaces(text, word.end));
    let password = |start| secret(text, start, Label::Password, Tie::Setting);
    let mut words = command_words(text, word.start).enumerate();
    match words.find_map(|(distance, word)| Some((takes(word)?, distance)))? {
        (Takes::After(wanted), _) if flag == wanted && !text[next..].starts_with('-') => {
            (next > word.end).then(|| password(next))?
        }
        (Takes::Joined, _) if flag.starts_with("-p") => {
            let makes_container = words.any(|(_, word)| matches!(word, "run" | "create"));
            password(word.start + 2).filter(|found| !is_port(&text[found.clone()], makes_container))
        }
        (Takes::First, 0) if flag.starts_with("-p") => password(after_spaces(text, word.start + 2)),
        (Takes::WithUser, _) if matches!(flag, "-u" | "--user") => {
            let user_end = run_end(text, next, |byte| is_word_byte(byte) || b".@\"'".contains(&byte));
            text[user_end..].starts_with(':').then(|| password(user_end + 1))?
        }
        _ => None,
    }
}

/// The words before `at` in the same simple command, last first. A program's folder is left off.
fn command_words(text: &str, at: usize) -> impl Iterator<Item = &str> {
    let before = near_before(text, at, 200);
    let is_new_line = |at: &usize| !before[..*at].ends_with('\\');
    let start = memchr::memrchr_iter(b'\n', before.as_bytes()).find(is_new_line).unwrap_or(0);
    before[start..].split_ascii_whitespace().rev().take_while(|word| !word.ends_with(['&', '|', ';'])).map(
        |word| {
            let name = word.bytes().rev().take_while(|byte| is_word_byte(*byte)).count();
            let (path, name) = word.split_at(word.len() - name);
            if path.ends_with('/') && !path.ends_with("bin/") { word } else { name }
        },
    )
}

/// What `docker run -p` takes. A lone number is a port only where a container is being made.
fn is_port(given: &str, makes_container: bool) -> bool {
    let numbers = given.trim_end_matches("/tcp").trim_end_matches("/udp");
    numbers.bytes().all(|byte| byte.is_ascii_digit() || b":.-".contains(&byte))
        && (numbers.contains(':') || makes_container)
}
