//! The command line. The verbs and their options are the guest's; this adds what a shell needs.

use crate::hosts::codex::entry::Entry;
use crate::{hosts, install};
use baton_guest::{Flag, Reads, VERBS, Verb, help_overview};
use clap::builder::{NonEmptyStringValueParser, PossibleValue, PossibleValuesParser};
use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Command, ValueHint, value_parser};
use clap_complete::Shell;
use std::path::PathBuf;

/// Those of `shell_commands` that the help lists without `--all`.
const EVERYDAY_SHELL_COMMANDS: [&str; 2] = ["browse", "install"];

pub enum CommandLine {
    Help(String),
    Verb(Invocation),
    Browse { json: bool },
    Import { json: bool, repository: Option<String> },
    Install(install::Options),
    Uninstall(install::Options),
    Hook,
    Codex(Entry),
    InstallHooks { dry_run: bool, json: bool },
    UninstallHooks { dry_run: bool, json: bool },
    Completions(Shell),
}

pub struct Invocation {
    pub verb: &'static str,
    /// As it would follow `/baton`.
    pub line: String,
    pub transcript: TranscriptChoice,
    pub session: String,
    pub json: bool,
}

/// Which transcript a verb reads.
pub enum TranscriptChoice {
    File(PathBuf),
    /// With none, all of the repository's.
    Files(Vec<PathBuf>),
    Newest,
    None,
}

pub fn parse() -> Result<CommandLine, clap::Error> {
    let matches = command().try_get_matches()?;
    Ok(match matches.subcommand() {
        Some(("hook", hook)) => match hook.subcommand() {
            Some(("install", options)) => CommandLine::InstallHooks {
                dry_run: options.get_flag("dry-run"),
                json: options.get_flag("json"),
            },
            Some((_, options)) => CommandLine::UninstallHooks {
                dry_run: options.get_flag("dry-run"),
                json: options.get_flag("json"),
            },
            None => CommandLine::Hook,
        },
        Some(("codex", role)) => CommandLine::Codex(match role.subcommand_name() {
            Some("hook") => Entry::Hook,
            Some("notes") => Entry::Notes,
            _ => Entry::Tools,
        }),
        // A script gets the guest's own answer, as it would in a host.
        Some(("help", options)) if !options.get_flag("json") => CommandLine::Help(help(options)?),
        Some(("browse", options)) => CommandLine::Browse { json: options.get_flag("json") },
        Some(("import", options)) => CommandLine::Import {
            json: options.get_flag("json"),
            repository: options.get_one("repository").cloned(),
        },
        Some(("install", options)) => CommandLine::Install(install_options(options)),
        Some(("uninstall", options)) => CommandLine::Uninstall(install_options(options)),
        Some(("completions", options)) => {
            CommandLine::Completions(*options.get_one("SHELL").expect("required"))
        }
        Some((name, options)) => CommandLine::Verb(invocation(name, options)),
        None => CommandLine::Verb(invocation("status", &matches)),
    })
}

/// For a command line that could not be parsed.
pub fn asks_for_json() -> bool {
    std::env::args_os().take_while(|word| word != "--").any(|word| word == "--json")
}

/// clap's first paragraph, without its tips and usage.
pub fn cause(usage: &clap::Error) -> String {
    let text = usage.to_string();
    let lines = text.trim_start_matches("error: ").lines().take_while(|line| !line.is_empty());
    lines.map(str::trim).collect::<Vec<_>>().join(" ")
}

pub fn completions(shell: Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command(), "baton", &mut script);
    String::from_utf8_lossy(&script).into()
}

fn command() -> Command {
    let own = shell_commands();
    Command::new("baton")
        .version(env!("CARGO_PKG_VERSION"))
        // clap cannot put subcommands under headings.
        .help_template(help_template(&own, false))
        .disable_help_subcommand(true)
        .subcommand_value_name("VERB")
        .args(options_of_every_verb())
        .subcommands(VERBS.iter().map(subcommand))
        .subcommands(own)
        // Only Codex's plugin runs these.
        .subcommand(
            Command::new("codex")
                .hide(true)
                .subcommand_required(true)
                .subcommands(["hook", "notes", "tools"].map(Command::new)),
        )
}

fn options_of_every_verb() -> [Arg; 2] {
    /// A verb's help lists its own options first.
    const AFTER_THE_VERBS_OWN: usize = 100;
    let json = flag("json").help("Answer with one JSON object");
    let session = Arg::new("session").long("session").value_name("ID").help("Act as this session");
    [json, session].map(|option| option.global(true).display_order(AFTER_THE_VERBS_OWN))
}

/// The commands that no host has.
fn shell_commands() -> Vec<Command> {
    let dry_run = flag("dry-run").help("Show what would change, and change nothing");
    let names = hosts::ALL.iter().map(|host| PossibleValue::new(host.name()).alias(host.command()));
    let host = Arg::new("HOST").value_parser(PossibleValuesParser::new(names));
    let in_hosts = [host.help("[default: every host on the PATH]"), dry_run.clone()];
    vec![
        Command::new("browse").about("Search, read, continue and erase sessions, on one screen"),
        Command::new("install")
            .about("Install or upgrade Baton in a host, or in all")
            .args(&in_hosts)
            .args(hosts::ALL.iter().flat_map(|host| host.install_options())),
        Command::new("uninstall")
            .about("Take Baton out of a host, or of all, and keep its records")
            .args(&in_hosts)
            .args(hosts::ALL.iter().flat_map(|host| host.uninstall_options())),
        Command::new("import").about("Record this repository's sessions from before Baton").arg(
            Arg::new("repository")
                .long("repository")
                .value_name("ID")
                .help("First bring here the sessions and pins of an earlier clone"),
        ),
        Command::new("hook")
            .about("Serve a Claude Code that is too old for the plugin")
            .subcommand(Command::new("install").about("Add the hooks to its settings").arg(&dry_run))
            .subcommand(Command::new("uninstall").about("Take them out again").arg(&dry_run)),
        Command::new("completions")
            .about("Print a shell's completion script")
            .arg(Arg::new("SHELL").required(true).value_parser(value_parser!(Shell))),
    ]
}

fn help_template(shell_commands: &[Command], lists_all: bool) -> String {
    let summary = |command: &Command| command.get_about().map(ToString::to_string).unwrap_or_default();
    let listed: Vec<(&str, String)> = shell_commands
        .iter()
        .filter(|command| lists_all || EVERYDAY_SHELL_COMMANDS.contains(&command.get_name()))
        .map(|command| (command.get_name(), summary(command)))
        .collect();
    format!("Usage: {}\n\nOptions:\n{{options}}", help_overview("baton", lists_all, &listed))
}

fn help(options: &ArgMatches) -> Result<String, clap::Error> {
    let mut root = command().help_template(help_template(&shell_commands(), options.get_flag("all")));
    // This gives each subcommand the global options.
    root.build();
    let mut subject = &root;
    for name in options.get_many::<String>("words").into_iter().flatten() {
        subject = subject.find_subcommand(name).ok_or_else(|| {
            let cause = format!("`{name}` is not a verb: `baton help --all` lists them\n");
            clap::Error::raw(ErrorKind::InvalidSubcommand, cause)
        })?;
    }
    Ok(subject.clone().render_help().to_string())
}

fn flag(name: &'static str) -> Arg {
    Arg::new(name).long(name).action(ArgAction::SetTrue)
}

fn install_options(matches: &ArgMatches) -> install::Options {
    install::Options {
        host: matches.get_one::<String>("HOST").and_then(|word| hosts::named(word)),
        dry_run: matches.get_flag("dry-run"),
        json: matches.get_flag("json"),
        of_hosts: matches.clone(),
    }
}

fn subcommand(verb: &Verb) -> Command {
    let file = Arg::new("FILE").value_parser(value_parser!(PathBuf)).value_hint(ValueHint::FilePath);
    let file = match verb.reads {
        Reads::File => Some(file.help("A transcript [default: this project's newest]")),
        Reads::Files => Some(file.num_args(1..).help("Transcripts [default: all of this repository's]")),
        Reads::Newest | Reads::Nothing => None,
    };
    let options = verb.flags.iter().map(|flag| {
        let option = Arg::new(flag.name).long(flag.name).help(flag.help);
        match flag.value {
            Some(value) if flag.takes_path() => {
                option.value_name(value).value_parser(quoted_path).value_hint(ValueHint::FilePath)
            }
            Some(value) if flag.takes_time() => {
                option.value_name(value).value_parser(|time: &str| one_word(&time.replace(' ', "_")))
            }
            Some(value) => option.value_name(value).value_parser(one_word),
            None => option.action(ArgAction::SetTrue),
        }
    });
    let mut words = verb.words.map(|words| Arg::new("words").value_name(words.name).num_args(1..));
    if verb.name == "prune" {
        // With no id it erases something else, which a script's unset variable must not bring about.
        words = words.map(|words| words.value_parser(NonEmptyStringValueParser::new()));
    }
    Command::new(verb.name)
        .about(verb.summary)
        .after_help(verb.explanation())
        .args(file)
        .args(options)
        .args(words)
}

fn invocation(name: &str, matches: &ArgMatches) -> Invocation {
    let verb = VERBS.iter().find(|verb| verb.name == name).expect("clap knows no other verb");
    let transcript = match matches.try_get_one::<PathBuf>("FILE") {
        _ if verb.reads == Reads::Files => {
            TranscriptChoice::Files(matches.get_many("FILE").into_iter().flatten().cloned().collect())
        }
        Ok(Some(file)) => TranscriptChoice::File(file.clone()),
        _ if verb.reads != Reads::Nothing => TranscriptChoice::Newest,
        _ => TranscriptChoice::None,
    };
    Invocation {
        verb: verb.name,
        line: line_of(verb, matches),
        transcript,
        session: matches.get_one("session").cloned().unwrap_or_default(),
        json: matches.get_flag("json") && position_of_json_in_text(verb, matches).is_none(),
    }
}

/// In `pin Always pass --json to gh`, it is one of the rule's words. At either end of the text it is Baton's flag.
fn position_of_json_in_text(verb: &Verb, matches: &ArgMatches) -> Option<usize> {
    let position = matches.index_of("json").filter(|_| verb.takes_any_text() && matches.get_flag("json"))?;
    let words = words_with_positions(verb, matches);
    words.windows(2).any(|pair| pair[0].0 < position && position < pair[1].0).then_some(position)
}

/// The verb with its flags and its words, as they would follow `/baton`.
fn line_of(verb: &Verb, matches: &ArgMatches) -> String {
    let (mut line, mut words) = (vec![verb.name.to_owned()], words_with_positions(verb, matches));
    for &Flag { name, value, .. } in verb.flags {
        if value.is_some() {
            if let Some(value) = matches.get_one::<String>(name) {
                line.push(format!("--{name} {value}"));
            }
        } else if matches.get_flag(name) {
            let position = matches.index_of(name).unwrap_or(0);
            // Inside a rule, it is one of its words.
            if verb.takes_any_text() && words.first().is_some_and(|(first, _)| *first < position) {
                words.push((position, format!("--{name}")));
            } else {
                line.push(format!("--{name}"));
            }
        }
    }
    if let Some(position) = position_of_json_in_text(verb, matches) {
        words.push((position, "--json".into()));
    }
    if !words.is_empty() {
        words.sort();
        line.push("--".into());
        line.extend(words.into_iter().map(|(_, word)| word));
    }
    line.join(" ")
}

fn words_with_positions(verb: &Verb, matches: &ArgMatches) -> Vec<(usize, String)> {
    if verb.words.is_some()
        && let Some(positions) = matches.indices_of("words")
        && let Some(words) = matches.get_many::<String>("words")
    {
        return positions.zip(words.cloned()).collect();
    }
    Vec::new()
}

/// The guest would take a second word for another argument.
fn one_word(value: &str) -> Result<String, &'static str> {
    if value.is_empty() || value.contains(char::is_whitespace) || value.starts_with("--") {
        return Err("it must be one word");
    }
    Ok(value.into())
}

/// A path in the form that the guest reads back unchanged.
pub fn quoted_path(path: &str) -> Result<String, &'static str> {
    if path.is_empty() {
        return Err("it must name a file");
    }
    Ok(format!("'{}'", path.replace('\'', r"'\''")))
}
