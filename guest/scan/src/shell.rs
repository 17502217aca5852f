//! Splits a shell's command line into its simple commands. Variables and substitutions stay as written.
//!
//! A transcript does not always name the shell. So this reads a POSIX shell's syntax, and with it those forms of
//! PowerShell's that have no use there.

use std::mem::{replace, take};
use std::ops::Range;

/// Substitutions are read by recursion, and the stack is small.
const MAX_NESTED_SUBSTITUTIONS: usize = 16;
/// Before anything else, a backslash may part the folders of a Windows path.
const ESCAPABLE: [char; 13] = ['"', '\'', '$', '\\', ' ', ';', '|', '&', '<', '>', '(', ')', '`'];

pub struct Script {
    pub commands: Vec<Command>,
    /// In the order in which they start. A quotation may hold others, inside a substitution.
    pub lexemes: Vec<Lexeme>,
}

/// A program with its arguments, unquoted.
#[derive(Default)]
pub struct Command {
    pub words: Vec<String>,
    /// The file after `<`.
    pub input: Option<String>,
    /// Its here-document or here-string.
    pub document: String,
    /// The file that its standard output is redirected to.
    pub output: Option<String>,
    /// The file that its errors are redirected to.
    pub error_output: Option<String>,
    /// It has `2>&1`.
    pub merges_errors: bool,
    /// What stands before it.
    pub link: Link,
    /// How many round brackets are open around it.
    pub depth: usize,
    /// How many of those were already open around the command before it.
    pub shared_depth: usize,
    /// It has, or stands next to, syntax that is not followed here: a bracket of any kind outside quotes, a
    /// backtick, a rare redirection, or a quote that is never closed. Its fields may then be wrong.
    pub has_unread_syntax: bool,
    /// Where it stands in the line, without its here-documents.
    pub span: Range<usize>,
}

impl Command {
    pub fn is_piped_into(&self) -> bool {
        self.link == Link::Pipe
    }

    pub fn writes_to_file(&self) -> bool {
        self.output.as_ref().is_some_and(|path| !path.starts_with("/dev/std"))
    }
}

#[derive(Default, Clone, Copy, PartialEq)]
pub enum Link {
    /// Nothing, a line break or `;`.
    #[default]
    Sequence,
    /// `&`, which leaves the commands before it running.
    Background,
    And,
    Or,
    Pipe,
}

/// A stretch of the line that matters to whoever shortens it, or puts it on one line.
pub struct Lexeme {
    pub kind: LexemeKind,
    pub span: Range<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum LexemeKind {
    /// A here-document from the line break before it to the end of its delimiter, or the text of a here-string of
    /// PowerShell's.
    Document,
    /// What stands between two quotes.
    Quotation,
    Comment,
    /// A line break that ends a command.
    CommandEnd,
}

/// What the next word is.
#[derive(Default, Clone, Copy, PartialEq)]
enum Role {
    #[default]
    Argument,
    Input,
    Output,
    ErrorOutput,
    /// What follows `>&`, `<&` or the likes of `3>`.
    OtherTarget,
    HereString,
    Delimiter {
        strips_tabs: bool,
    },
}

/// A here-document that starts on the next line.
struct AwaitedDocument {
    command_index: usize,
    delimiter: String,
    strips_tabs: bool,
}

#[derive(Default)]
struct Splitter<'a> {
    line: &'a str,
    /// What has not been read yet.
    rest: &'a str,
    commands: Vec<Command>,
    lexemes: Vec<Lexeme>,
    command: Command,
    word: Option<String>,
    role: Role,
    awaited: Vec<AwaitedDocument>,
    open_brackets: usize,
    open_substitutions: usize,
}

pub fn split(line: &str) -> Script {
    let mut splitter = Splitter { line, rest: line, ..Splitter::default() };
    splitter.read_commands();
    Script { commands: splitter.commands, lexemes: splitter.lexemes }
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
    /// Reads to the end of the line, or up to the bracket that closes the substitution that it is in.
    fn read_commands(&mut self) {
        while !(self.open_substitutions > 0 && self.open_brackets == 0 && self.rest.starts_with(')')) {
            let start = self.position();
            let Some(c) = self.next() else { break };
            if c == '#' && self.word.is_none() {
                self.rest = self.rest.trim_start_matches(|c| c != '\n');
                self.note(LexemeKind::Comment, start..self.position());
                continue;
            }
            self.read(c);
            if !c.is_whitespace() && self.has_begun_command() {
                let start = if self.command.span.is_empty() { start } else { self.command.span.start };
                self.command.span = start..self.position();
            }
        }
        self.end_command();
    }

    fn read(&mut self, c: char) {
        match c {
            '\\' if self.skip('\n') => {}
            '@' if self.opens_here_string() => self.read_here_string(),
            '$' if self.skip('\'') => self.read_quoted_with_escapes(),
            '\'' => self.read_single_quoted(),
            '"' => self.read_double_quoted(),
            '<' | '>' => self.redirect(c),
            '&' if self.rest.starts_with('>') => self.end_word(),
            '\n' => self.end_line(),
            ';' => self.end_command(),
            '&' | '|' => self.read_link(c),
            '(' | ')' => self.read_round_bracket(c),
            '[' | '{' | '}' => {
                self.command.has_unread_syntax = true;
                self.word().push(c);
            }
            c if c.is_whitespace() => self.end_word(),
            c => self.add(c),
        }
    }

    /// Adds what means the same inside double quotes as outside.
    fn add(&mut self, c: char) {
        match c {
            '\\' if self.rest.starts_with(ESCAPABLE) => {
                let escaped = self.next();
                self.word().extend(escaped);
            }
            '$' if self.skip('(') => self.read_substitution(),
            '$' if self.skip('{') => {
                let inner;
                (inner, self.rest) = split_at_closing(self.rest, '{', '}');
                self.word().extend(["${", inner, "}"]);
            }
            '`' => {
                self.command.has_unread_syntax = true;
                let inner = self.until("`");
                self.word().extend(["$(", inner, ")"]);
            }
            c => self.add_plain_run(c),
        }
    }

    /// Adds `first`, which has just been read, with the characters after it that mean nothing to a shell.
    fn add_plain_run(&mut self, first: char) {
        let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'/' | b'.' | b'-' | b'_');
        let start = self.position() - first.len_utf8();
        self.rest = &self.rest[self.rest.bytes().take_while(is_plain).count()..];
        let run = &self.line[start..self.position()];
        self.word().push_str(run);
    }

    fn read_link(&mut self, sign: char) {
        if sign == '|' && self.skip('&') {
            self.command.merges_errors = true;
        }
        self.end_command();
        self.command.link = match (sign, self.skip(sign)) {
            ('&', true) => Link::And,
            ('&', false) => Link::Background,
            (_, true) => Link::Or,
            (_, false) => Link::Pipe,
        };
    }

    fn read_round_bracket(&mut self, bracket: char) {
        self.command.has_unread_syntax = true;
        self.end_command();
        self.command.has_unread_syntax = true;
        // A pattern of `case` ends with a bracket that nothing has opened.
        self.open_brackets =
            if bracket == '(' { self.open_brackets + 1 } else { self.open_brackets.saturating_sub(1) };
        self.command.depth = self.open_brackets;
        self.command.shared_depth = self.command.shared_depth.min(self.open_brackets);
    }

    fn read_single_quoted(&mut self) {
        let start = self.position();
        let text = self.until("'");
        self.word().push_str(text);
        self.note(LexemeKind::Quotation, start..start + text.len());
    }

    /// In `$'it\'s'`, a backslash keeps a quote from ending the text.
    fn read_quoted_with_escapes(&mut self) {
        self.word().push('$');
        while let Some(c) = self.next().filter(|c| *c != '\'') {
            let escaped = if c == '\\' { self.next() } else { None };
            self.word().push(c);
            self.word().extend(escaped);
        }
    }

    fn read_double_quoted(&mut self) {
        let (start, lexeme_index) = (self.position(), self.lexemes.len());
        self.note(LexemeKind::Quotation, start..start);
        self.word();
        while let Some(c) = self.next_before('"') {
            if c == '`' && self.is_at_powershell_escape() {
                self.word().push(c);
            } else {
                self.add(c);
            }
        }
        self.lexemes[lexeme_index].span.end = self.position();
        self.command.has_unread_syntax |= !self.skip('"');
    }

    /// In PowerShell's double quotes, a backtick with a letter is a line break or a tab, and nothing closes it.
    fn is_at_powershell_escape(&self) -> bool {
        self.rest.starts_with(['n', 'r', 't']) && self.rest.matches(['`', '"']).next() == Some("\"")
    }

    /// PowerShell's here-string opens with `@` and a quote at the end of a line, and may hold any quote.
    fn opens_here_string(&self) -> bool {
        let after_quote = self.rest.strip_prefix(['\'', '"']);
        self.word.as_ref().is_none_or(|word| word.ends_with('='))
            && after_quote.is_some_and(|rest| rest.trim_start_matches([' ', '\r']).starts_with('\n'))
    }

    fn read_here_string(&mut self) {
        let end = if self.next() == Some('"') { "\n\"@" } else { "\n'@" };
        let start = self.position();
        let text = self.until(end);
        self.word().push_str(text.trim_start());
        self.note(LexemeKind::Document, start..start + text.len());
    }

    /// Only reading its commands tells where it ends, since a quotation or a here-document may hold any bracket.
    fn read_substitution(&mut self) {
        let start = self.position();
        if self.open_substitutions == MAX_NESTED_SUBSTITUTIONS {
            self.rest = "";
        } else {
            let open_substitutions = self.open_substitutions + 1;
            let mut inner = Self { line: self.line, rest: self.rest, open_substitutions, ..Self::default() };
            inner.read_commands();
            self.rest = inner.rest;
            self.lexemes.append(&mut inner.lexemes);
        }
        let text = &self.line[start..self.position()];
        self.word().extend(["$(", text, ")"]);
        self.command.has_unread_syntax |= !self.skip(')');
    }

    fn redirect(&mut self, sign: char) {
        let is_descriptor = |word: &mut String| matches!(word.as_bytes(), [b'0'..=b'9']);
        let descriptor = self.word.take_if(is_descriptor);
        self.end_word();
        // As in `<>`.
        self.command.has_unread_syntax |= self.role != Role::Argument;
        let mut signs = 1;
        while self.skip(sign) {
            signs += 1;
        }
        self.role = match (sign, signs, descriptor.as_deref()) {
            _ if self.skip('&') => Role::OtherTarget,
            ('>', _, None | Some("1")) => Role::Output,
            ('>', _, Some("2")) => Role::ErrorOutput,
            ('>', ..) => Role::OtherTarget,
            (_, 1, _) => Role::Input,
            (_, 2, _) => Role::Delimiter { strips_tabs: self.skip('-') },
            _ => Role::HereString,
        };
        self.command.merges_errors |= self.role == Role::OtherTarget
            && descriptor.as_deref() == Some("2")
            && self.rest.starts_with('1');
        // `>|` is no pipe.
        self.skip('|');
    }

    fn end_line(&mut self) {
        let follows_bracket = self.line[..self.position() - 1].trim_end_matches([' ', '\r']).ends_with(')');
        let ends_command = self.has_begun_command() || follows_bracket;
        self.end_command();
        for awaited in take(&mut self.awaited) {
            self.read_document(&awaited);
        }
        if ends_command && !self.rest.is_empty() {
            self.note(LexemeKind::CommandEnd, self.position() - 1..self.position());
        }
    }

    fn read_document(&mut self, awaited: &AwaitedDocument) {
        if self.rest.is_empty() {
            return;
        }
        let start = self.position() - 1;
        let mut end = start;
        while !self.rest.is_empty() {
            let (line, rest) = self.rest.split_once('\n').unwrap_or((self.rest, ""));
            end = self.position() + line.len();
            self.rest = rest;
            let stripped = if awaited.strips_tabs { line.trim_start_matches('\t') } else { line };
            if stripped.trim_end_matches('\r') == awaited.delimiter {
                break;
            }
            if let Some(command) = self.commands.get_mut(awaited.command_index) {
                command.document.extend([line, "\n"]);
            }
        }
        self.note(LexemeKind::Document, start..end);
    }

    fn word(&mut self) -> &mut String {
        self.word.get_or_insert_default()
    }

    fn end_word(&mut self) {
        let Some(word) = self.word.take() else { return };
        match take(&mut self.role) {
            Role::Argument => self.command.words.push(word),
            Role::Input => self.command.input = Some(word),
            Role::Output => self.command.output = Some(word),
            Role::ErrorOutput => self.command.error_output = Some(word),
            Role::OtherTarget => {}
            Role::HereString => self.command.document = word,
            Role::Delimiter { strips_tabs } => self.awaited.push(AwaitedDocument {
                command_index: self.commands.len(),
                delimiter: word.replace('\\', ""),
                strips_tabs,
            }),
        }
    }

    fn has_begun_command(&self) -> bool {
        self.word.is_some() || self.role != Role::Argument || !self.command.span.is_empty()
    }

    fn end_command(&mut self) {
        self.end_word();
        if self.has_begun_command() {
            let depth = self.open_brackets;
            let next = Command { depth, shared_depth: depth, ..Command::default() };
            self.commands.push(replace(&mut self.command, next));
        }
        self.role = Role::Argument;
    }

    fn note(&mut self, kind: LexemeKind, span: Range<usize>) {
        self.lexemes.push(Lexeme { kind, span });
    }

    fn position(&self) -> usize {
        self.line.len() - self.rest.len()
    }

    fn next(&mut self) -> Option<char> {
        let c = self.rest.chars().next()?;
        self.rest = &self.rest[c.len_utf8()..];
        Some(c)
    }

    fn next_before(&mut self, end: char) -> Option<char> {
        if self.rest.starts_with(end) { None } else { self.next() }
    }

    /// Passes over `c` if it comes next, and returns whether it did.
    fn skip(&mut self, c: char) -> bool {
        self.rest.starts_with(c) && self.next().is_some()
    }

    /// Reads past the next `end`, or else to the end of the line, and returns what stood before it.
    fn until(&mut self, end: &str) -> &'a str {
        let parts = self.rest.split_once(end);
        self.command.has_unread_syntax |= parts.is_none();
        let (before, rest) = parts.unwrap_or((self.rest, ""));
        self.rest = rest;
        before
    }
}
