//! Splits a line of a POSIX shell or of PowerShell into commands. Variables and substitutions stay as written.

use std::mem::take;

/// A program with its arguments, unquoted.
#[derive(Default)]
pub struct Command {
    pub words: Vec<String>,
    /// The file after `<`.
    pub input: Option<String>,
    /// Its here-document or here-string.
    pub document: String,
    pub is_piped_into: bool,
    pub writes_to_file: bool,
}

/// What the next word is.
#[derive(Default, PartialEq)]
enum Role {
    #[default]
    Argument,
    Input,
    Output,
    ErrorOutput,
    HereString,
    /// The line that ends a here-document.
    Delimiter,
}

#[derive(Default)]
struct Splitter<'a> {
    rest: &'a str,
    commands: Vec<Command>,
    command: Command,
    word: Option<String>,
    role: Role,
    /// The place of the command whose here-document starts on the next line, and its delimiter.
    awaited: Option<(usize, String)>,
}

pub fn split(line: &str) -> Vec<Command> {
    let mut splitter = Splitter { rest: line, ..Splitter::default() };
    while let Some(c) = splitter.next() {
        splitter.take(c);
    }
    splitter.end_command();
    splitter.commands
}

/// Splits `text`, which follows an opening bracket, at the bracket that closes it.
pub fn split_at_closing(text: &str, open: char, close: char) -> (&str, &str) {
    let mut depth = 1;
    let closes = |c| {
        depth += i32::from(c == open) - i32::from(c == close);
        depth == 0
    };
    text.split_once(closes).unwrap_or((text, ""))
}

impl<'a> Splitter<'a> {
    fn next(&mut self) -> Option<char> {
        let mut chars = self.rest.chars();
        let c = chars.next();
        self.rest = chars.as_str();
        c
    }

    fn skip(&mut self, sign: char) -> bool {
        self.rest.strip_prefix(sign).map(|rest| self.rest = rest).is_some()
    }

    fn until(&mut self, end: char) -> &'a str {
        let passed;
        (passed, self.rest) = self.rest.split_once(end).unwrap_or((self.rest, ""));
        passed
    }

    fn word(&mut self) -> &mut String {
        self.word.get_or_insert_default()
    }

    fn take(&mut self, c: char) {
        match c {
            '\\' if self.skip('\n') => {}
            '\'' => {
                let quoted = self.until('\'');
                self.word().push_str(quoted)
            }
            '"' => {
                self.word();
                while let Some(c) = self.next().filter(|c| *c != '"') {
                    self.add(c);
                }
            }
            '#' if self.word.is_none() => self.rest = self.rest.trim_start_matches(|c| c != '\n'),
            '<' | '>' => self.redirect(c),
            '&' if self.rest.starts_with('>') => self.end_word(),
            '\n' => {
                self.end_command();
                self.read_document();
            }
            ';' | '&' | '|' | '(' | ')' => {
                self.end_command();
                self.command.is_piped_into |= c == '|' && !self.skip('|');
            }
            c if c.is_whitespace() => self.end_word(),
            c => self.add(c),
        }
    }

    /// Adds what means the same inside double quotes as outside.
    fn add(&mut self, c: char) {
        match c {
            // Before anything else, a backslash may part the folders of a Windows path.
            '\\' if self.rest.starts_with(['"', '\'', '$', '\\', ' ', ';', '|', '(', ')', '`']) => {
                let escaped = self.next();
                self.word().extend(escaped)
            }
            '$' if self.skip('(') => {
                let inner;
                (inner, self.rest) = split_at_closing(self.rest, '(', ')');
                self.word().extend(["$(", inner, ")"])
            }
            '`' => {
                let inner = self.until('`');
                self.word().extend(["$(", inner, ")"])
            }
            c => self.word().push(c),
        }
    }

    fn redirect(&mut self, sign: char) {
        let descriptor = self.word.take_if(|word| word == "1" || word == "2");
        self.end_word();
        let signs = 1 + std::iter::from_fn(|| self.skip(sign).then_some(())).count();
        self.role = match (sign, signs) {
            ('>', _) if self.skip('&') || descriptor.is_some_and(|number| number == "2") => Role::ErrorOutput,
            ('>', _) => Role::Output,
            (_, 1) => Role::Input,
            (_, 2) => Role::Delimiter,
            _ => Role::HereString,
        };
    }

    fn read_document(&mut self) {
        let Some((place, delimiter)) = self.awaited.take() else { return };
        while !self.rest.is_empty() {
            let line = self.until('\n');
            if line.trim() == delimiter {
                return;
            }
            if let Some(command) = self.commands.get_mut(place) {
                command.document.extend([line, "\n"]);
            }
        }
    }

    fn end_word(&mut self) {
        let Some(word) = self.word.take() else { return };
        match take(&mut self.role) {
            Role::Argument => self.command.words.push(word),
            Role::Input => self.command.input = Some(word),
            Role::Output => self.command.writes_to_file = !word.starts_with("/dev/std"),
            Role::ErrorOutput => {}
            Role::HereString => self.command.document = word,
            Role::Delimiter => {
                self.awaited = Some((self.commands.len(), word.trim_start_matches('-').into()))
            }
        }
    }

    fn end_command(&mut self) {
        self.end_word();
        self.role = Role::Argument;
        if !self.command.words.is_empty() || self.command.input.is_some() {
            self.commands.push(take(&mut self.command));
        }
    }
}
