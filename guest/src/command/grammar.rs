//! The verbs, each with its flags and its words. The parser, `help` and the shell command all read this table.

use crate::settings::Setting;
use Group::{Everyday, Inspection, Sessions, Settings, Upkeep};

/// One of the commands that follow `/baton`.
pub struct Verb {
    pub name: &'static str,
    pub summary: &'static str,
    pub flags: &'static [Flag],
    pub words: Option<Words>,
    pub reads: Reads,
    group: Group,
    pub(super) action: Action,
}

/// A heading in the help.
#[derive(Clone, Copy, PartialEq)]
pub enum Group {
    Everyday,
    Sessions,
    Settings,
    Inspection,
    Upkeep,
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
}

/// The text that may follow the flags.
#[derive(Clone, Copy)]
pub struct Words {
    pub name: &'static str,
    pub is_optional: bool,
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

pub(super) const ALL: Flag = Flag { name: "all", value: None, help: "Erase every session of this folder" };
pub(super) const EVERYWHERE: Flag = Flag {
    name: "all",
    value: None,
    help: "List every repository in the store, with its size and its sessions",
};
pub(super) const REPOSITORY: Flag = Flag {
    name: "repository",
    value: None,
    help: "Erase this repository's sessions and pins, or those of the one with this ID",
};
pub(super) const STORE: Flag = Flag { name: "store", value: None, help: "Erase those of every repository" };
pub(super) const YES: Flag = Flag { name: "yes", value: None, help: "Do not ask first" };
pub(super) const BUDGET: Flag =
    Flag { name: "budget", value: Some("CHARS"), help: "The most characters to print" };
pub(super) const FROM: Flag =
    Flag { name: "from", value: Some("ID"), help: "The id of a session or a handoff" };
pub(super) const LAST: Flag =
    Flag { name: "last", value: None, help: "Continue this repository's most recent other session" };
pub(super) const FILE: Flag =
    Flag { name: "file", value: Some("FILE"), help: "Continue the work in a file from `export --to`" };
pub(super) const IN: Flag =
    Flag { name: "in", value: Some("HOST"), help: "Start this host here, with the work taken" };
pub(super) const TO: Flag =
    Flag { name: "to", value: Some("FILE"), help: "Write one redacted file, which `take --file` continues" };
pub(super) const PROJECT: Flag =
    Flag { name: "project", value: None, help: "For every session of this repository" };
pub(super) const UNDO: Flag = Flag { name: "undo", value: None, help: "Bring a forgotten sentence back" };
pub(super) const PEEK: Flag =
    Flag { name: "peek", value: None, help: "Print the brief, and leave it waiting" };
pub(super) const TURN: Flag = Flag { name: "turn", value: Some("N"), help: "Print this turn" };
pub(super) const STEP: Flag =
    Flag { name: "step", value: Some("N"), help: "Print the step #N whole: a call and its result" };
pub(super) const PAGE: Flag =
    Flag { name: "page", value: Some("P"), help: "The page of a long step or turn" };
pub(super) const SINCE: Flag = Flag {
    name: "since",
    value: Some("WHEN"),
    help: "Search from this time on: a UTC date, an RFC 3339 time, 12h, 3d, 2w, today or yesterday",
};
pub(super) const UNTIL: Flag =
    Flag { name: "until", value: Some("WHEN"), help: "Search up to this time, or to the end of this day" };
pub(super) const WINDOW: Flag =
    Flag { name: "window", value: Some("TOKENS"), help: "The size of the model's context window" };

#[rustfmt::skip]
pub const VERBS: &[Verb] = &[
    Everyday.verb("status", Action::Status, "Show how full the context is, and when Baton will hand off"),
    Everyday.verb("now", Action::Now, "Hand off now, towards a goal if you give one").may_take("GOAL").reading(Reads::Newest),
    Everyday.verb("pin", Action::Pin, "Keep a rule in every brief of this session or project, or list the pins").with(&[PROJECT]).may_take("TEXT"),
    Everyday.verb("recall", Action::Recall, "Search this repository's sessions, or open a step or a turn").with(&[STEP, TURN, PAGE, SINCE, UNTIL, FROM]).takes("QUERY"),
    Everyday.verb("take", Action::Take, "Continue from a parked handoff, another session or a file").with(&[FROM, PEEK, LAST, FILE, IN]),
    Sessions.verb("write", Action::Write, "Park a handoff for another session").reading(Reads::File),
    Sessions.verb("sessions", Action::Sessions, "List this repository's recorded sessions").with(&[EVERYWHERE]),
    Sessions.verb("show", Action::Show, "Print a recorded session, or a handoff's brief").may_take("ID"),
    Sessions.verb("unpin", Action::Unpin, "Drop a pin").with(&[PROJECT]).takes("NUMBER|TEXT"),
    Sessions.verb("forget", Action::Forget, "Take back a sentence of yours").with(&[UNDO]).takes("TEXT"),
    Settings.verb("on", Action::On, "Turn Baton on").may_take("THRESHOLD"),
    Settings.verb("off", Action::Off, "Leave compaction to the host"),
    Settings.verb("threshold", Action::Set(Setting::Threshold), "Show or set when to hand off: auto, 80% or 200k").may_take("VALUE"),
    Settings.verb("idle", Action::Set(Setting::Idle), "Show or set whether to hand off after a pause: off, on or 90m").may_take("TIME"),
    Settings.verb("target", Action::Set(Setting::Target), "Show or set where to: in-place or new-session").may_take("VALUE"),
    Settings.verb("mode", Action::Set(Setting::Mode), "Show or set what a brief holds: seed or pointer").may_take("VALUE"),
    Settings.verb("budget", Action::Set(Setting::Budget), "Show or set the most that a brief may take, or auto").may_take("CHARS"),
    Settings.verb("keep", Action::Set(Setting::Keep), "Show or set how much of the recent steps stays unchanged: auto, off or 20k").may_take("TOKENS"),
    Settings.verb("note", Action::Set(Setting::Note), "Show or set whether the model adds a note: on or off").may_take("VALUE"),
    Settings.verb("receipt", Action::Set(Setting::Receipt), "Show or set whether the successor must confirm its reading: on or off").may_take("VALUE"),
    Settings.verb("remember", Action::Set(Setting::Remember), "Show or set whether sessions are recorded as they go: on or off").may_take("VALUE"),
    Settings.verb("retain", Action::Set(Setting::Retain), "Show or set how long an unused session is kept: days, or forever").may_take("DAYS"),
    Inspection.verb("review", Action::Review, "Show what a handoff would carry and drop, and change nothing").reading(Reads::File),
    Inspection.verb("brief", Action::Brief, "Print a transcript's brief, and store nothing").with(&[BUDGET]).reading(Reads::File),
    Inspection.verb("replay", Action::Replay, "Draw the context over time, with where Baton would have acted").with(&[WINDOW]).reading(Reads::File),
    Inspection.verb("stats", Action::Stats, "Count the tokens of past sessions, and what handoffs would have saved").reading(Reads::Files),
    Inspection.verb("export", Action::Export, "Write the conversation as Markdown, or as one file that can be taken").with(&[TO]).reading(Reads::File),
    Inspection.verb("log", Action::Log, "List what happened, and this session's handoffs"),
    Upkeep.verb("doctor", Action::Doctor, "Check the set-up"),
    Upkeep.verb("prune", Action::Prune, "Erase what has expired, one session, or all of a folder, a repository or the store").with(&[ALL, REPOSITORY, STORE, YES]).may_take("ID"),
    Upkeep.verb("help", Action::Help, "List the verbs"),
];

/// In the order that `help` lists them.
pub const GROUPS: [Group; 5] = [Everyday, Sessions, Settings, Inspection, Upkeep];

impl Group {
    const fn verb(self, name: &'static str, action: Action, summary: &'static str) -> Verb {
        Verb { name, summary, flags: &[], words: None, reads: Reads::Nothing, group: self, action }
    }

    pub fn title(self) -> &'static str {
        match self {
            Everyday => "Every day",
            Sessions => "Handoffs and rules",
            Settings => "Settings",
            Inspection => "Looking inside",
            Upkeep => "Upkeep",
        }
    }

    pub fn verbs(self) -> impl Iterator<Item = &'static Verb> {
        VERBS.iter().filter(move |verb| verb.group == self)
    }
}

impl Verb {
    const fn with(self, flags: &'static [Flag]) -> Self {
        Self { flags, ..self }
    }

    const fn takes(self, name: &'static str) -> Self {
        Self { words: Some(Words { name, is_optional: false }), ..self }
    }

    const fn may_take(self, name: &'static str) -> Self {
        Self { words: Some(Words { name, is_optional: true }), ..self }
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
        let flags = self.flags.iter().map(|flag| match flag.value {
            Some(value) => format!("[--{} {value}]", flag.name),
            None => format!("[--{}]", flag.name),
        });
        let words = self
            .words
            .map(|words| if words.is_optional { format!("[{}]", words.name) } else { words.name.into() });
        flags.chain(words).collect::<Vec<_>>().join(" ")
    }

    pub fn synopsis(&self) -> String {
        format!("{} {}", self.name, self.arguments()).trim_end().into()
    }
}
