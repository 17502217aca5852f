//! The verbs, each with its flags and its words. The parser, `help` and the shell command all read this table.

use crate::host::problem::Result;
use crate::settings::Setting;
use crate::settings::amount::refusal;
use crate::wording::help;
use Group::{Inspection, OtherSessions, Settings, ThisSession, Upkeep};

/// One of the commands that follow `/baton`.
pub struct Verb {
    pub name: &'static str,
    pub summary: &'static str,
    pub flags: &'static [Flag],
    pub words: Option<FreeText>,
    pub reads: Reads,
    details: &'static str,
    group: Group,
    pub(super) action: Action,
}

/// A heading in the help.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Group {
    ThisSession,
    OtherSessions,
    Upkeep,
    Settings,
    Inspection,
}

pub struct Flag {
    /// Without its dashes.
    pub name: &'static str,
    /// What its value is called, if it takes one.
    pub value: Option<&'static str>,
    pub help: &'static str,
}

impl Flag {
    /// Whether its value is a path, which may hold spaces and stand in quotes.
    pub fn takes_path(&self) -> bool {
        self.value == Some("FILE")
    }

    /// A time may be several words, with `_` for each space.
    pub fn takes_time(&self) -> bool {
        self.value == SINCE.value
    }

    /// As in `--from ID`.
    pub(super) fn form(&self) -> String {
        match self.value {
            Some(value) => format!("--{} {value}", self.name),
            None => format!("--{}", self.name),
        }
    }
}

/// The text that may follow the flags.
#[derive(Clone, Copy)]
pub struct FreeText {
    pub name: &'static str,
    pub is_optional: bool,
}

impl FreeText {
    pub(super) fn form(self) -> String {
        if self.is_optional { format!("[{}]", self.name) } else { self.name.into() }
    }
}

/// Which transcript a verb reads in a shell.
#[derive(Clone, Copy, PartialEq)]
pub enum Reads {
    Nothing,
    /// It reads the project's newest.
    Newest,
    /// It reads the file that is named, or else the newest.
    File,
    /// It reads the files that are named, or else all of the repository's.
    Files,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Action {
    Status,
    Now,
    On,
    Off,
    Set(Setting),
    Review,
    Write,
    Take,
    Sessions,
    Show,
    Pin,
    Unpin,
    Forget,
    Recall,
    Export,
    Log,
    Prune,
    Doctor,
    Brief,
    Replay,
    Stats,
    Help,
}

impl Action {
    /// Whether it needs more of the store than the session's own history. A shell may not know its session yet.
    pub fn reads_other_sessions(self, is_shell: bool) -> bool {
        match self {
            Self::Take | Self::Sessions | Self::Show | Self::Recall | Self::Prune => true,
            Self::Brief | Self::Replay | Self::Stats => false,
            _ => is_shell,
        }
    }
}

pub(super) const EVERY_VERB: Flag = Flag { name: "all", value: None, help: "List every verb" };
pub(super) const PRUNE_ALL: Flag =
    Flag { name: "all", value: None, help: "Erase every session of this folder" };
pub(super) const LIST_ALL: Flag =
    Flag { name: "all", value: None, help: "List all that Baton holds, of every repository" };
pub(super) const REPOSITORY: Flag =
    Flag { name: "repository", value: None, help: "Erase this repository's sessions and pins, or ID's" };
pub(super) const STORE: Flag = Flag { name: "store", value: None, help: "Erase those of every repository" };
pub(super) const YES: Flag = Flag { name: "yes", value: None, help: "Do not ask first" };
pub(super) const BUDGET: Flag =
    Flag { name: "budget", value: Some("CHARS"), help: "The most characters to print" };
pub(super) const FROM: Flag =
    Flag { name: "from", value: Some("ID"), help: "The id of a session or a handoff" };
pub(super) const LAST: Flag =
    Flag { name: "last", value: None, help: "Continue this repository's latest other session" };
pub(super) const FILE: Flag =
    Flag { name: "file", value: Some("FILE"), help: "Continue the work in a file from `export --to`" };
pub(super) const IN: Flag =
    Flag { name: "in", value: Some("HOST"), help: "In a shell, start this agent with the work" };
pub(super) const TO: Flag =
    Flag { name: "to", value: Some("FILE"), help: "Write one file, which `take --file` continues" };
pub(super) const PROJECT: Flag =
    Flag { name: "project", value: None, help: "For every session of this repository" };
pub(super) const UNDO: Flag = Flag { name: "undo", value: None, help: "Bring a forgotten sentence back" };
pub(super) const PEEK: Flag = Flag { name: "peek", value: None, help: "Print the brief, and take nothing" };
pub(super) const TURN: Flag = Flag { name: "turn", value: Some("N"), help: "Print this turn" };
pub(super) const STEP: Flag =
    Flag { name: "step", value: Some("N"), help: "Print the step #N whole: a call and its result" };
pub(super) const PAGE: Flag =
    Flag { name: "page", value: Some("P"), help: "The page of a long step or turn" };
pub(super) const SINCE: Flag = Flag { name: "since", value: Some("WHEN"), help: "Search from this time on" };
pub(super) const UNTIL: Flag =
    Flag { name: "until", value: Some("WHEN"), help: "Search up to this time, or to the end of this day" };
pub(super) const WINDOW: Flag =
    Flag { name: "window", value: Some("TOKENS"), help: "The size of the model's context window" };

#[rustfmt::skip]
pub const VERBS: &[Verb] = &[
    ThisSession.verb("status", Action::Status, "Show how full the context is, and when Baton hands off", help::STATUS),
    ThisSession.verb("now", Action::Now, "Hand off now, towards a goal if you give one", help::NOW).may_take("GOAL").reading(Reads::Newest),
    ThisSession.verb("pin", Action::Pin, "Keep a rule in every brief, or list the pinned rules", help::PIN).with(&[PROJECT]).may_take("TEXT"),
    ThisSession.verb("unpin", Action::Unpin, "Drop a pinned rule", help::UNPIN).with(&[PROJECT]).takes("NUMBER|TEXT"),
    ThisSession.verb("forget", Action::Forget, "Take back a sentence of yours", help::FORGET).with(&[UNDO]).may_take("TEXT"),
    OtherSessions.verb("recall", Action::Recall, "Search what was said and done in this repository", help::RECALL).with(&[STEP, TURN, PAGE, SINCE, UNTIL, FROM]).may_take("QUERY"),
    OtherSessions.verb("sessions", Action::Sessions, "List this repository's recorded sessions", help::SESSIONS).with(&[LIST_ALL]),
    OtherSessions.verb("show", Action::Show, "Print a recorded session, or a handoff's brief", help::SHOW).may_take("ID"),
    OtherSessions.verb("take", Action::Take, "Continue another session, a saved handoff or a file", help::TAKE).with(&[FROM, PEEK, LAST, FILE, IN]),
    OtherSessions.verb("write", Action::Write, "Save a handoff for another session to take", help::WRITE).reading(Reads::File),
    OtherSessions.verb("export", Action::Export, "Write a session as Markdown, or as a file to send", help::EXPORT).with(&[TO]).reading(Reads::File),
    Upkeep.verb("on", Action::On, "Turn Baton on, in every host and repository", help::ON).may_take("THRESHOLD"),
    Upkeep.verb("off", Action::Off, "Turn Baton off, in every host and repository", help::OFF),
    Upkeep.verb("prune", Action::Prune, "Erase recorded sessions", help::PRUNE).with(&[PRUNE_ALL, REPOSITORY, STORE, YES]).may_take("ID"),
    Upkeep.verb("doctor", Action::Doctor, "Check the set-up", help::DOCTOR),
    Settings.verb("threshold", Action::Set(Setting::Threshold), "When to hand off", help::THRESHOLD).may_take("VALUE"),
    Settings.verb("idle", Action::Set(Setting::Idle), "Whether to hand off after a pause", help::IDLE).may_take("TIME"),
    Settings.verb("target", Action::Set(Setting::Target), "Whether a handoff opens a new session", help::TARGET).may_take("VALUE"),
    Settings.verb("mode", Action::Set(Setting::Mode), "Whether a brief is full or minimal", help::MODE).may_take("VALUE"),
    Settings.verb("budget", Action::Set(Setting::Budget), "How long a brief may be", help::BUDGET).may_take("CHARS"),
    Settings.verb("keep", Action::Set(Setting::Keep), "How much of the latest steps a handoff keeps unchanged", help::KEEP).may_take("TOKENS"),
    Settings.verb("note", Action::Set(Setting::Note), "Whether the model adds a note to each brief", help::NOTE).may_take("VALUE"),
    Settings.verb("receipt", Action::Set(Setting::Receipt), "Whether the agent must confirm what it was handed", help::RECEIPT).may_take("VALUE"),
    Settings.verb("remember", Action::Set(Setting::Remember), "Whether sessions are recorded as they go", help::REMEMBER).may_take("VALUE"),
    Settings.verb("retain", Action::Set(Setting::Retain), "How long an unused session is kept", help::RETAIN).may_take("DAYS"),
    Inspection.verb("review", Action::Review, "Show what a handoff would drop, and change nothing", help::REVIEW).reading(Reads::File),
    Inspection.verb("brief", Action::Brief, "Print a transcript's brief, and store nothing", help::BRIEF).with(&[BUDGET]).reading(Reads::File),
    Inspection.verb("replay", Action::Replay, "Draw the context over time, and when Baton would act", help::REPLAY).with(&[WINDOW]).reading(Reads::File),
    Inspection.verb("stats", Action::Stats, "Count past sessions' tokens, and what handoffs save", help::STATS).reading(Reads::Files),
    Inspection.verb("log", Action::Log, "List what Baton did, and this session's handoffs", help::LOG),
    Inspection.verb("help", Action::Help, "List the verbs, or explain one", help::HELP).with(&[EVERY_VERB]).may_take("VERB"),
];

/// In the order that `help` lists them.
pub(super) const GROUPS: [Group; 5] = [ThisSession, OtherSessions, Upkeep, Settings, Inspection];

impl Group {
    const fn verb(
        self,
        name: &'static str,
        action: Action,
        summary: &'static str,
        details: &'static str,
    ) -> Verb {
        Verb { name, summary, flags: &[], words: None, reads: Reads::Nothing, details, group: self, action }
    }

    pub fn title(self) -> &'static str {
        match self {
            ThisSession => "This session",
            OtherSessions => "Across sessions",
            Upkeep => "Looking after Baton",
            Settings => "Settings, for every host and repository",
            Inspection => "Looking inside",
        }
    }

    /// Whether `help` lists its verbs without `--all`.
    pub fn is_everyday(self) -> bool {
        matches!(self, ThisSession | OtherSessions | Upkeep)
    }

    pub fn verbs(self) -> impl Iterator<Item = &'static Verb> {
        VERBS.iter().filter(move |verb| verb.group == self)
    }
}

impl Verb {
    pub(super) fn named(name: &str) -> Result<&'static Self> {
        let verb = VERBS.iter().find(|verb| verb.name.eq_ignore_ascii_case(name));
        verb.ok_or_else(|| refusal(name, "is not a verb: `/baton help` lists them"))
    }

    /// What its own help says after the summary.
    pub fn explanation(&self) -> String {
        match self.group {
            Settings => format!("{}\n\n{}", self.details, help::EVERY_SETTING),
            _ => self.details.into(),
        }
    }

    const fn with(self, flags: &'static [Flag]) -> Self {
        Self { flags, ..self }
    }

    const fn takes(self, name: &'static str) -> Self {
        Self { words: Some(FreeText { name, is_optional: false }), ..self }
    }

    const fn may_take(self, name: &'static str) -> Self {
        Self { words: Some(FreeText { name, is_optional: true }), ..self }
    }

    const fn reading(self, reads: Reads) -> Self {
        Self { reads, ..self }
    }

    /// Whether its words may begin with some other program's flag, as a goal or a rule may.
    pub fn takes_any_text(&self) -> bool {
        self.words.is_some() && self.flags.iter().all(|flag| [PROJECT.name, UNDO.name].contains(&flag.name))
    }

    /// What may follow the verb, as in `[--from ID] [--peek]`.
    pub fn arguments(&self) -> String {
        let flags = self.flags.iter().map(|flag| format!("[{}]", flag.form()));
        flags.chain(self.words.map(FreeText::form)).collect::<Vec<_>>().join(" ")
    }

    pub fn synopsis(&self) -> String {
        format!("{} {}", self.name, self.arguments()).trim_end().into()
    }
}
