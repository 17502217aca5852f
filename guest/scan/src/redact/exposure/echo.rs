//! What `echo`, `printf` or a one-line program prints of the variables that it is given.

use super::command::Shell;
use super::names::{is_path_of_secret, is_secret_name, names_in};
use super::{Printed, SecretForm};
use crate::redact::{near, run_end};
use crate::shell::split_at_closing;

const ENVIRONMENT_READS: [&str; 7] = [
    "print(os.environ",
    "print(os.getenv",
    "log(process.env",
    "write(process.env",
    "puts ENV",
    "echo getenv",
    "print $ENV",
];

pub fn parts(shell: &mut Shell, program: &str, arguments: &[String]) -> Vec<Printed> {
    let flags =
        arguments.iter().take_while(|word| matches!(word.as_str(), "-n" | "-e" | "-ne" | "-en")).count();
    let text = match &arguments[flags..] {
        [format, values @ ..] if program == "printf" => filled(format, values),
        words => words.join(" "),
    };
    let mut parts = Vec::new();
    for line in text.replace("\\n", "\n").lines().map(str::trim).filter(|line| !line.is_empty()) {
        parts.extend(line_parts(shell, line));
    }
    parts
}

/// Values that the format has no place for get a line each.
fn filled(format: &str, values: &[String]) -> String {
    let (mut pieces, mut values) = (format.split('%'), values.iter());
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let after = piece.split_once(char::is_alphabetic).map_or("", |(_, after)| after);
        text.extend([values.next().map_or("", String::as_str), after]);
    }
    text.extend(values.flat_map(|value| ["\n", value]));
    text
}

fn line_parts(shell: &mut Shell, line: &str) -> Vec<Printed> {
    const SIGILS: [char; 2] = ['$', '%'];
    let (mut parts, mut rest) = (Vec::new(), line);
    while let Some(at) = rest.find(SIGILS) {
        let before = &rest[..at];
        let content;
        (content, rest) = expansion(shell, &rest[at + 1..]);
        if rest.starts_with('%') {
            rest = &rest[1..];
        }
        let after = rest.split(SIGILS).next().unwrap_or_default();
        parts.extend(content.map(|content| match content {
            _ if content.has_values() && !before.trim().is_empty() => {
                Printed::Framed { before: before.into(), after: after.into() }
            }
            content => Printed::Secrets(content),
        }));
    }
    match parts.is_empty() {
        true if rest.len() == line.len() => vec![Printed::Literal(line.into())],
        true => vec![Printed::Unknown],
        false => parts,
    }
}

/// What the variable or the substitution at the start of `text` holds, and the text after it.
fn expansion<'a>(shell: &mut Shell, text: &'a str) -> (Option<SecretForm>, &'a str) {
    if let Some(inner) = text.strip_prefix('(') {
        let (script, rest) = split_at_closing(inner, '(', ')');
        return (shell.script(script).iter().find_map(Printed::content), rest);
    }
    let (inner, rest) = match text.strip_prefix('{') {
        Some(inner) => split_at_closing(inner, '{', '}'),
        None => text.split_at(name_end(text)),
    };
    if inner.starts_with('!') {
        return (Some(SecretForm::Settings), rest);
    }
    let (name, operation) = inner.split_at(name_end(inner));
    let name = name.rsplit(':').next().unwrap_or(name);
    // `${NAME:+set}` prints only whether there is a value.
    if operation.trim_start_matches(':').starts_with('+') {
        return (None, rest);
    }
    let assigned = shell.take_variable(name).filter(|value| value.starts_with('$'));
    let content = assigned
        .and_then(|value| shell.script(&format!("echo \"{value}\"")).iter().find_map(Printed::content));
    (content.or(is_secret_name(name).then_some(SecretForm::Value)), rest)
}

fn name_end(text: &str) -> usize {
    let is_powershells = text.get(..4).is_some_and(|scope| scope.eq_ignore_ascii_case("env:"));
    run_end(text, if is_powershells { 4 } else { 0 }, |byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

/// For the code that an interpreter is given, as in `node -p process.env.API_TOKEN`.
pub fn printed_by_code(code: &str) -> Option<Vec<Printed>> {
    let printed = ["print(", "console.log(", "puts "].iter().find_map(|call| Some(code.rsplit_once(call)?.1));
    if printed.is_some_and(|path| {
        path.contains('.') && is_path_of_secret(path.trim_end_matches([')', ';', ' ', '\n']))
    }) {
        return Some(vec![Printed::Unknown, Printed::Secrets(SecretForm::Value)]);
    }
    let start = ENVIRONMENT_READS.iter().find_map(|read| code.find(read));
    let start = start.or(code.starts_with("process.env").then_some(0))?;
    let is_secret = names_in(near(code, start, 80).split([')', ';', '\n']).next()?).any(is_secret_name);
    Some(vec![Printed::Secrets(if is_secret { SecretForm::Value } else { SecretForm::Settings })])
}
