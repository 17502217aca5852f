//! What a command line prints, through its pipes and the programs that run other programs.

use super::filters::{self, INTERPRETERS, PICKERS, PRINTERS, READERS, SEARCHERS, after_script, program_name};
use super::names::{is_secret_name, names_in};
use super::{Printed, SecretForm, echo, files, programs};
use crate::redact::label::has_word;
use crate::redact::near;
use crate::shell::{Command, split};

/// How deep scripts and substitutions are followed.
const MAX_DEPTH: usize = 6;
/// A pipe's work grows with the square of its length.
const MAX_LINE_BYTES: usize = 8_000;
const MAX_VARIABLES: usize = 16;

/// These are in no table of `programs`, whose search takes most of the time.
const MOST_USED: &str = "cd echo cat head tail grep rg sed find wc sort sleep python python3 node go cargo";
const KEYWORDS: &str = "if then elif else while until do { ! export local declare readonly";
const SILENT: &str = "cd pushd popd source . set unset test [ [[ true false : mkdir touch chmod rm cp mv sleep \
    eval exit read fi done } set-location";
const WRAPPERS: &str = "sudo doas su env time timeout nohup command exec xargs watch ssh sshpass bash sh zsh dash \
    ash fish pwsh powershell cmd wsl npx bunx dotenv direnv aws-vault nsenter chroot microk8s minikube k3s";
/// With one of these words, a tool runs a command in a container, on a server or with other variables.
const WRAPPING_VERBS: &str = "exec run ssh rsh debug shell execute-command";
const WRAPPING_TOOLS: &str = "docker docker-compose podman nerdctl kubectl oc k lxc incus heroku fly flyctl \
    railway doppler op infisical vagrant gcloud aws adb uv poetry pipenv bundle";

pub fn parts(line: &str) -> Vec<Printed> {
    // The brackets of PowerShell's method would part it from its argument.
    Shell::default()
        .script(&near(line, 0, MAX_LINE_BYTES).replace("::GetEnvironmentVariable(", "; printenv "))
}

#[derive(Default)]
pub struct Shell {
    /// What the line itself has assigned, unexpanded.
    variables: Vec<(String, String)>,
    depth: usize,
}

impl Shell {
    pub fn script(&mut self, line: &str) -> Vec<Printed> {
        if self.depth == MAX_DEPTH {
            return vec![Printed::Unknown];
        }
        self.depth += 1;
        let mut parts = Vec::new();
        for pipeline in split(line).commands.chunk_by(|_, next| next.is_piped_into()) {
            parts.extend(self.pipeline(pipeline));
        }
        self.depth -= 1;
        parts
    }

    /// What the line has assigned to `name`. It is taken, so that no value is expanded without end.
    pub fn take_variable(&mut self, name: &str) -> Option<String> {
        let at = self.variables.iter().rposition(|(known, _)| known == name)?;
        Some(self.variables.remove(at).1)
    }

    fn assign(&mut self, name: &str, value: &str) {
        if self.variables.len() < MAX_VARIABLES {
            self.variables.push((name.into(), value.into()));
        }
    }

    fn pipeline(&mut self, commands: &[Command]) -> Vec<Printed> {
        let mut parts = Vec::new();
        let mut is_secret_asked_for = false;
        for command in commands {
            let words = self.without_prefixes(&command.words);
            let own = self.simple(words, command);
            let program = words.first().map(|word| program_name(word)).unwrap_or_default();
            let arguments = words.get(1..).unwrap_or_default();
            let has_own_secrets = own.iter().any(|part| part.content().is_some());
            if has_own_secrets || !command.is_piped_into() || !filters::passes_input_on(&program, arguments) {
                parts = own;
            }
            is_secret_asked_for |= filters::asks_for_secret(&program, arguments);
            filters::pick(&mut parts, &program, arguments, is_secret_asked_for);
            if command.writes_to_file() {
                parts.clear();
            }
        }
        parts
    }

    /// The words after any keywords and assignments.
    fn without_prefixes<'a>(&mut self, mut words: &'a [String]) -> &'a [String] {
        while let [first, rest @ ..] = words {
            match first.split_once('=') {
                Some((name, value)) => self.assign(name, value),
                None if has_word(KEYWORDS, first) && rest.first().is_none_or(|next| next != "-p") => {}
                None => break,
            }
            words = rest;
        }
        words
    }

    fn simple(&mut self, words: &[String], command: &Command) -> Vec<Printed> {
        let Some((first, arguments)) = words.split_first() else {
            return self.read(&[], command).filter(|_| command.input.is_some()).unwrap_or_default();
        };
        let program = program_name(first);
        let is = |programs| has_word(programs, &program);
        if is(WRAPPING_TOOLS)
            && let Some(verb) = arguments.iter().position(|word| has_word(WRAPPING_VERBS, word))
            && let Some(parts) = self.wrapped(&arguments[verb + 1..], command)
        {
            return parts;
        }
        if !is(MOST_USED)
            && let Some(content) = programs::content(&program, arguments)
        {
            return vec![Printed::Secrets(content)];
        }
        let parts = match arguments {
            [name, _, first, ..] if program == "for" => {
                self.assign(name, first);
                Some(Vec::new())
            }
            [sign, value @ ..] if sign == "=" => {
                self.assign(first.trim_start_matches('$'), &format!("$({})", value.join(" ")));
                Some(Vec::new())
            }
            // PowerShell prints a variable that stands alone.
            [] if first.starts_with('$') => Some(echo::parts(self, "echo", words)),
            names if program == "printenv" => {
                let part = |name: &String| {
                    if names_in(name).any(is_secret_name) {
                        Printed::Secrets(SecretForm::Value)
                    } else {
                        Printed::Unknown
                    }
                };
                Some(names.iter().map(part).collect())
            }
            _ if is(SILENT) => Some(Vec::new()),
            _ if is(PRINTERS) => Some(echo::parts(self, &program, arguments)),
            _ if is(WRAPPERS) => self.wrapped(arguments, command),
            _ if is(READERS) || program == "cut" => self.read(arguments, command),
            _ if is(PICKERS) => self.read(after_script(arguments), command),
            _ if is(SEARCHERS) => self.search(arguments, command),
            _ if is(INTERPRETERS) => arguments.iter().find_map(|code| echo::printed_by_code(code)),
            _ if program == "find" && arguments.iter().any(|word| word == "cat") => {
                self.read(arguments, command)
            }
            _ if program == "git" => self.git(arguments, command),
            _ => None,
        };
        parts.unwrap_or(vec![Printed::Unknown])
    }

    /// Each wrapper has flags of its own, so the inner command starts at the first word that is known as one.
    fn wrapped(&mut self, arguments: &[String], command: &Command) -> Option<Vec<Printed>> {
        let is_script = |word: &String| word.contains(char::is_whitespace) || word.starts_with("$env:");
        let is_known = |word: &String| {
            let program = program_name(word);
            let lists = [WRAPPING_TOOLS, READERS, PICKERS, SEARCHERS, PRINTERS, INTERPRETERS, "git ls"];
            lists.iter().any(|list| has_word(list, &program)) || programs::is_known(&program)
        };
        if self.depth == MAX_DEPTH {
            return None;
        }
        self.depth += 1;
        // A container or a host may have the name of a program, so the second such word is tried too.
        let starts =
            (0..arguments.len()).filter(|at| is_script(&arguments[*at]) || is_known(&arguments[*at]));
        let parts = starts
            .take(2)
            .map(|at| match is_script(&arguments[at]) {
                true => self.script(arguments[at].trim_start_matches("--command=")),
                false => self.simple(&arguments[at..], command),
            })
            .find(|parts| *parts != [Printed::Unknown]);
        self.depth -= 1;
        parts.or_else(|| (!command.document.is_empty()).then(|| self.script(&command.document)))
    }

    /// A part for each file among `arguments`, if any of them holds secrets.
    fn read(&mut self, arguments: &[String], command: &Command) -> Option<Vec<Printed>> {
        let is_file = |word: &&String| {
            (word.len() > 2 || word.starts_with('$'))
                && !word.starts_with(|c: char| c == '-' || c.is_ascii_digit())
        };
        let mut parts = Vec::new();
        for path in arguments.iter().chain(&command.input).filter(is_file) {
            let assigned =
                path.strip_prefix('$').and_then(|name| self.take_variable(name.trim_matches(['{', '}'])));
            parts.push(
                files::content(assigned.as_ref().unwrap_or(path)).map_or(Printed::Unknown, Printed::Secrets),
            );
        }
        if !command.document.contains('\n') && command.document.starts_with('$') {
            parts = echo::parts(self, "echo", std::slice::from_ref(&command.document));
        }
        parts.iter().any(|part| *part != Printed::Unknown).then_some(parts)
    }

    fn search(&mut self, arguments: &[String], command: &Command) -> Option<Vec<Printed>> {
        if filters::prints_no_lines(arguments) {
            return None;
        }
        let mut parts = self.read(after_script(arguments), command).unwrap_or_default();
        // Nobody searches a file of one line, so such a name is a folder's.
        parts.retain(|part| *part != Printed::Secrets(SecretForm::Value));
        parts.push(Printed::Listing);
        Some(parts)
    }

    fn git(&mut self, arguments: &[String], command: &Command) -> Option<Vec<Printed>> {
        let verb = arguments.iter().position(|word| has_word("show diff log grep", word))?;
        match &arguments[verb + 1..] {
            [object] if object.contains(':') => self.read(std::slice::from_ref(object), command),
            _ => Some(vec![Printed::Listing]),
        }
    }
}
