//! The command line. The verbs and their options are the guest's; this adds what a shell needs.

use baton_guest::{VERBS, Verb};
use clap::{Arg, ArgAction, ArgMatches, Command, ValueHint, value_parser};
use clap_complete::Shell;
use std::path::PathBuf;

/// Verbs whose first argument is a transcript.
const TAKE_A_FILE: [&str; 5] = ["brief", "replay", "review", "write", "export"];
const OPTION_HELP: [(&str, &str); 6] = [
    ("all", "Delete every handoff of this project"),
    ("budget", "The most characters to print"),
    ("from", "A handoff's id, or that of the session that wrote it"),
    ("peek", "Print the brief, and leave it waiting"),
    ("turn", "Print this turn"),
    ("window", "The size of the model's context window"),
];

pub enum Request {
    Verb(Invocation),
    Hook,
    InstallHooks { dry_run: bool },
    UninstallHooks { dry_run: bool },
    Completions(Shell),
}

pub struct Invocation {
    pub verb: &'static str,
    /// As it would follow `/baton`.
    pub line: String,
    pub source: Source,
    pub session: String,
    pub json: bool,
}

/// Which transcript a verb reads.
pub enum Source {
    File(PathBuf),
    Newest,
    None,
}

pub fn parse() -> Result<Request, clap::Error> {
    let matches = command().try_get_matches()?;
    Ok(match matches.subcommand() {
        Some(("hook", hook)) => match hook.subcommand() {
            Some(("install", options)) => Request::InstallHooks { dry_run: options.get_flag("dry-run") },
            Some((_, options)) => Request::UninstallHooks { dry_run: options.get_flag("dry-run") },
            None => Request::Hook,
        },
        Some(("completions", options)) => Request::Completions(*options.get_one("SHELL").expect("required")),
        Some((name, options)) => Request::Verb(invocation(name, options)),
        None => Request::Verb(invocation("status", &matches)),
    })
}

pub fn completions(shell: Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command(), "baton", &mut script);
    String::from_utf8_lossy(&script).into()
}

fn command() -> Command {
    let flag = |name| Arg::new(name).long(name).action(ArgAction::SetTrue);
    let dry_run = flag("dry-run").help("Show the settings as they would be, and change nothing");
    Command::new("baton")
        .version(env!("CARGO_PKG_VERSION"))
        .about("Hands a long agent session to a fresh context before the host compacts it")
        .arg(flag("json").global(true).help("Answer with one JSON object"))
        .arg(Arg::new("session").long("session").value_name("ID").global(true).help("Act as this session"))
        .subcommands(VERBS.iter().filter(|verb| verb.name != "help").map(subcommand))
        .subcommand(
            Command::new("hook")
                .about("Answer one of Claude Code's classic hooks, for versions without mods")
                .subcommand(Command::new("install").about("Add the hooks to its settings").arg(&dry_run))
                .subcommand(Command::new("uninstall").about("Take them out again").arg(&dry_run)),
        )
        .subcommand(
            Command::new("completions")
                .about("Print a shell's completion script")
                .arg(Arg::new("SHELL").required(true).value_parser(value_parser!(Shell))),
        )
}

fn subcommand(verb: &Verb) -> Command {
    let syntax = Syntax::of(verb);
    let file = TAKE_A_FILE.contains(&verb.name).then(|| {
        Arg::new("FILE")
            .value_parser(value_parser!(PathBuf))
            .value_hint(ValueHint::FilePath)
            .help("A transcript [default: this project's newest]")
    });
    let options = syntax.options.iter().map(|&(name, value)| {
        let help = OPTION_HELP.iter().find(|(option, _)| *option == name).map_or("", |(_, help)| help);
        let option = Arg::new(name).long(name).help(help);
        match value {
            Some(value) => option.value_name(value).value_parser(one_word),
            None => option.action(ArgAction::SetTrue),
        }
    });
    let words = syntax.words.map(|name| Arg::new("words").value_name(name).num_args(1..));
    Command::new(verb.name).about(verb.summary).args(file).args(options).args(words)
}

fn invocation(name: &str, matches: &ArgMatches) -> Invocation {
    let verb = VERBS.iter().find(|verb| verb.name == name).expect("clap knows no other verb");
    let mut line = vec![name.to_owned()];
    for (option, value) in Syntax::of(verb).options {
        match value {
            Some(_) => {
                line.extend(matches.get_one::<String>(option).map(|value| format!("--{option} {value}")))
            }
            None => line.extend(matches.get_flag(option).then(|| format!("--{option}"))),
        }
    }
    if let Ok(Some(words)) = matches.try_get_many::<String>("words") {
        line.push("--".into());
        line.extend(words.cloned());
    }
    let source = match matches.try_get_one::<PathBuf>("FILE") {
        Ok(Some(file)) => Source::File(file.clone()),
        _ if TAKE_A_FILE.contains(&name) || name == "now" => Source::Newest,
        _ => Source::None,
    };
    Invocation {
        verb: verb.name,
        line: line.join(" "),
        source,
        session: matches.get_one("session").cloned().unwrap_or_default(),
        json: matches.get_flag("json"),
    }
}

/// The guest would take a second word for another argument.
fn one_word(value: &str) -> Result<String, &'static str> {
    if value.is_empty() || value.contains(char::is_whitespace) || value.starts_with("--") {
        return Err("it must be one word");
    }
    Ok(value.into())
}

/// A verb's arguments, as read from a synopsis such as `QUERY [--turn N] [--peek]`.
#[derive(Default)]
struct Syntax {
    /// Each one's name, and that of its value.
    options: Vec<(&'static str, Option<&'static str>)>,
    words: Option<&'static str>,
}

impl Syntax {
    fn of(verb: &Verb) -> Self {
        let mut syntax = Self::default();
        for group in verb.arguments.split(['[', ']']).map(str::trim).filter(|group| !group.is_empty()) {
            match group.strip_prefix("--") {
                Some(option) => syntax.options.push(match option.split_once(' ') {
                    Some((name, value)) => (name, Some(value)),
                    None => (option, None),
                }),
                None => syntax.words = Some(group),
            }
        }
        syntax
    }
}
