//! Splits a shell's command line into its simple commands. Nothing is expanded.

use std::iter::Peekable;
use std::str::Chars;

/// A program with its arguments, unquoted.
#[derive(Default)]
pub struct Command {
    pub words: Vec<String>,
    /// The files that its output is redirected to.
    pub outputs: Vec<String>,
    /// `||` stands before it.
    pub is_fallback: bool,
}

/// What the next word is.
#[derive(Default, Clone, Copy, PartialEq)]
enum Role {
    #[default]
    Argument,
    Output,
    Input,
    /// The line that ends a here-document.
    Delimiter,
}

#[derive(Default)]
struct Splitter {
    commands: Vec<Command>,
    command: Command,
    word: Option<String>,
    role: Role,
    delimiters: Vec<String>,
}

pub fn split(line: &str) -> Vec<Command> {
    let (mut splitter, mut chars) = (Splitter::default(), line.chars().peekable());
    while let Some(c) = chars.next() {
        splitter.take(c, &mut chars);
    }
    splitter.end_command();
    splitter.commands
}

impl Splitter {
    fn take(&mut self, c: char, rest: &mut Peekable<Chars>) {
        match c {
            '\\' => match rest.next() {
                Some('\n') | None => {}
                Some(escaped) => self.word.get_or_insert_default().push(escaped),
            },
            '\'' => self.word.get_or_insert_default().extend(rest.take_while(|c| *c != '\'')),
            '"' => read_quoted(self.word.get_or_insert_default(), rest),
            '`' => self
                .word
                .get_or_insert_default()
                .extend(['$'].into_iter().chain(rest.take_while(|c| *c != '`'))),
            '$' if rest.peek() == Some(&'(') => skip_substitution(self.word.get_or_insert_default(), rest),
            '#' if self.word.is_none() => while rest.next_if(|c| *c != '\n').is_some() {},
            '>' | '<' => self.redirect(c, rest),
            '&' if rest.peek() == Some(&'>') => self.end_word(),
            '\n' => {
                self.end_command();
                for delimiter in std::mem::take(&mut self.delimiters) {
                    while rest.peek().is_some()
                        && rest.take_while(|c| *c != '\n').collect::<String>().trim() != delimiter
                    {
                    }
                }
            }
            ';' | '&' | '|' | '(' | ')' => {
                self.end_command();
                self.command.is_fallback |= c == '|' && rest.next_if_eq(&'|').is_some();
            }
            c if c.is_whitespace() => self.end_word(),
            c => self.word.get_or_insert_default().push(c),
        }
    }

    fn redirect(&mut self, sign: char, rest: &mut Peekable<Chars>) {
        self.word.take_if(|descriptor| descriptor.bytes().all(|byte| byte.is_ascii_digit()));
        self.end_word();
        let signs = 1 + std::iter::from_fn(|| rest.next_if_eq(&sign)).count();
        let is_duplication = rest.next_if_eq(&'&').is_some();
        self.role = match (sign, signs) {
            ('>', _) if !is_duplication => Role::Output,
            ('<', 2) => Role::Delimiter,
            _ => Role::Input,
        };
    }

    fn end_word(&mut self) {
        let Some(word) = self.word.take() else { return };
        match std::mem::take(&mut self.role) {
            Role::Argument => self.command.words.push(word),
            Role::Output => self.command.outputs.push(word),
            Role::Delimiter => self.delimiters.push(word.trim_start_matches('-').into()),
            Role::Input => {}
        }
    }

    fn end_command(&mut self) {
        self.end_word();
        self.role = Role::Argument;
        if !self.command.words.is_empty() || !self.command.outputs.is_empty() {
            self.commands.push(std::mem::take(&mut self.command));
        }
    }
}

fn read_quoted(word: &mut String, rest: &mut Peekable<Chars>) {
    while let Some(c) = rest.next().filter(|c| *c != '"') {
        match c {
            '\\' => word.extend(rest.next_if(|c| "\"\\$".contains(*c)).or(Some('\\'))),
            '$' if rest.peek() == Some(&'(') => skip_substitution(word, rest),
            c => word.push(c),
        }
    }
}

/// Leaves only the dollar sign. Inside, a here-document may hold any bracket, so it ends at a line that opens with one.
fn skip_substitution(word: &mut String, rest: &mut Peekable<Chars>) {
    word.push('$');
    let (mut depth, mut previous, mut has_document) = (0, ' ', false);
    for c in rest {
        has_document |= (previous, c) == ('<', '<');
        match c {
            ')' if has_document && previous == '\n' => return,
            '(' if !has_document => depth += 1,
            ')' if !has_document && depth == 1 => return,
            ')' if !has_document => depth -= 1,
            _ => {}
        }
        if c != ' ' {
            previous = c;
        }
    }
}
