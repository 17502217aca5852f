//! Splits a shell's command line into its simple commands. Nothing is expanded.
//!
//! A transcript does not always name the shell. So this reads a POSIX shell's syntax, and with it those forms of
//! PowerShell's that have no use there.

use std::ops::Range;

/// A program with its arguments, unquoted.
#[derive(Default)]
pub struct Command {
    pub words: Vec<String>,
    /// The files that its output is redirected to.
    pub outputs: Vec<String>,
    /// What stands before it.
    pub link: Link,
    /// Where it stands in the line, without its here-documents.
    pub span: Range<usize>,
    /// The first line of its first here-document, which may be inside a substitution.
    pub document_opening: Option<String>,
    /// If the whole line ends with status 0, then this command ran and did so too.
    pub shares_success: bool,
}

#[derive(Default, Clone, Copy, PartialEq)]
pub enum Link {
    /// Nothing, a line break, `;` or `&`.
    #[default]
    Sequence,
    And,
    Or,
    Pipe,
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
struct Splitter<'a> {
    /// What has not been read yet.
    rest: &'a str,
    commands: Vec<Command>,
    command: Command,
    word: Option<String>,
    role: Role,
    /// Each with the index of its command.
    delimiters: Vec<(usize, String)>,
}

pub fn split(line: &str) -> Vec<Command> {
    let mut splitter = Splitter { rest: line, ..Splitter::default() };
    while let Some(c) = splitter.next() {
        let start = line.len() - splitter.rest.len() - c.len_utf8();
        splitter.take(c);
        if !c.is_whitespace() && splitter.has_begun_command() {
            let span = &mut splitter.command.span;
            *span = if span.end == 0 { start } else { span.start }..line.len() - splitter.rest.len();
        }
    }
    splitter.end_command();
    // A line that was clipped has lost its last commands, and `&` does not wait for a status.
    if !line.trim_end().ends_with(['…', '&']) {
        mark_shared_success(&mut splitter.commands);
    }
    splitter.commands
}

/// A line succeeds only if each pipeline of its last `&&` chain does, and a pipeline's status is its last command's.
fn mark_shared_success(commands: &mut [Command]) {
    let start = commands.iter().rposition(|command| matches!(command.link, Link::Sequence | Link::Or));
    let may_exit_early =
        commands.iter().any(|command| command.words.first().is_some_and(|word| word == "exit"));
    // A chain after `||` may not have run at all.
    let Some(start) = start.filter(|start| commands[*start].link != Link::Or && !may_exit_early) else {
        return;
    };
    let pipelines = commands[start..].chunk_by_mut(|_, next| next.link == Link::Pipe);
    pipelines.filter_map(<[Command]>::last_mut).for_each(|last| last.shares_success = true);
}

impl<'a> Splitter<'a> {
    fn take(&mut self, c: char) {
        match c {
            '\\' => self.read_escape(),
            '@' if self.opens_here_string() => {
                let end = if self.next() == Some('"') { "\n\"@" } else { "\n'@" };
                let text = self.until(end).trim_start();
                self.word().push_str(text);
            }
            '\'' => {
                let text = self.until("'");
                self.word().push_str(text);
            }
            '"' => self.read_quoted(),
            '`' => {
                let text = self.until("`");
                self.word().extend(["$", text]);
            }
            '$' if self.rest.starts_with('(') => self.skip_substitution(),
            '#' if self.word.is_none() => self.rest = self.rest.trim_start_matches(|c| c != '\n'),
            '>' | '<' => self.redirect(c),
            '&' if self.rest.starts_with('>') => self.end_word(),
            '\n' => {
                self.end_command();
                self.skip_documents();
            }
            ';' | '&' | '|' | '(' | ')' => {
                self.end_command();
                match c {
                    '&' if self.skip('&') => self.command.link = Link::And,
                    '|' if self.skip('|') => self.command.link = Link::Or,
                    '|' => self.command.link = Link::Pipe,
                    _ => {}
                }
            }
            c if c.is_whitespace() => self.end_word(),
            c => self.word().push(c),
        }
    }

    /// Inside a word and before a name, a backslash is part of a Windows path.
    fn read_escape(&mut self) {
        match self.next() {
            Some('\n') | None => {}
            Some(c) if c.is_alphanumeric() && self.word.is_some() => self.word().extend(['\\', c]),
            Some(c) => self.word().push(c),
        }
    }

    /// PowerShell's here-string opens with `@` and a quote at the end of a line, and may hold any quote.
    fn opens_here_string(&self) -> bool {
        let after_quote = self.rest.strip_prefix(['\'', '"']);
        self.word.as_ref().is_none_or(|word| word.ends_with('='))
            && after_quote.is_some_and(|rest| rest.trim_start_matches([' ', '\r']).starts_with('\n'))
    }

    fn read_quoted(&mut self) {
        self.word();
        while let Some(c) = self.next().filter(|c| *c != '"') {
            match c {
                '\\' => {
                    let escaped = ['"', '\\', '$'].into_iter().find(|c| self.skip(*c));
                    self.word().push(escaped.unwrap_or('\\'));
                }
                '$' if self.rest.starts_with('(') => self.skip_substitution(),
                c => self.word().push(c),
            }
        }
    }

    /// Leaves only the dollar sign. Inside, a here-document may hold any bracket, so it ends at a line that opens with one.
    fn skip_substitution(&mut self) {
        self.word().push('$');
        let (mut depth, mut previous, mut has_document) = (0, ' ', false);
        while let Some(c) = self.next() {
            if (previous, c) == ('<', '<') && !has_document {
                has_document = true;
                let opening = self.rest.lines().nth(1).unwrap_or_default();
                self.command.document_opening.get_or_insert_with(|| opening.into());
            }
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

    fn skip_documents(&mut self) {
        for (index, delimiter) in std::mem::take(&mut self.delimiters) {
            if let Some((command, opening)) = self.commands.get_mut(index).zip(self.rest.lines().next()) {
                command.document_opening.get_or_insert_with(|| opening.into());
            }
            while !self.rest.is_empty() && self.until("\n").trim() != delimiter {}
        }
    }

    fn redirect(&mut self, sign: char) {
        self.word.take_if(|descriptor| descriptor.bytes().all(|byte| byte.is_ascii_digit()));
        self.end_word();
        let mut signs = 1;
        while self.skip(sign) {
            signs += 1;
        }
        let is_duplication = self.skip('&');
        self.role = match (sign, signs) {
            ('>', _) if !is_duplication => Role::Output,
            ('<', 2) => Role::Delimiter,
            _ => Role::Input,
        };
    }

    fn word(&mut self) -> &mut String {
        self.word.get_or_insert_default()
    }

    fn end_word(&mut self) {
        let Some(word) = self.word.take() else { return };
        match std::mem::take(&mut self.role) {
            Role::Argument => self.command.words.push(word),
            Role::Output => self.command.outputs.push(word),
            Role::Delimiter => {
                self.delimiters.push((self.commands.len(), word.trim_start_matches('-').into()))
            }
            Role::Input => {}
        }
    }

    fn has_begun_command(&self) -> bool {
        self.word.is_some() || !self.command.words.is_empty() || !self.command.outputs.is_empty()
    }

    fn end_command(&mut self) {
        self.end_word();
        self.role = Role::Argument;
        if self.has_begun_command() {
            self.commands.push(std::mem::take(&mut self.command));
        }
    }

    fn next(&mut self) -> Option<char> {
        let c = self.rest.chars().next()?;
        self.rest = &self.rest[c.len_utf8()..];
        Some(c)
    }

    /// Passes over `c` if it comes next, and returns whether it did.
    fn skip(&mut self, c: char) -> bool {
        self.rest.starts_with(c) && self.next().is_some()
    }

    /// Reads past the next `end`, or else to the end of the line, and returns what stood before it.
    fn until(&mut self, end: &str) -> &'a str {
        let (before, rest) = self.rest.split_once(end).unwrap_or((self.rest, ""));
        self.rest = rest;
        before
    }
}
