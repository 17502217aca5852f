//! What `help VERB` says beyond the verb's summary. No line is wider than 72 columns, since hosts indent a reply.

pub const INTRODUCTION: &str = "\
Baton hands a long session to a fresh context, which starts from a
brief: your own words, the open work, and what has been done.";

pub const STATUS: &str = "\
It also gives each setting with where it comes from, and any handoff
that waits to be taken. With no verb, Baton shows this.";

pub const NOW: &str = "\
The context is replaced with a brief and the latest steps. With a GOAL,
the agent starts on it at once. `review` shows the brief beforehand.";

pub const PIN: &str = "\
A pinned rule opens every brief, word for word, until `unpin` drops it.
Without TEXT, this lists the pins.";

pub const UNPIN: &str = "`pin` lists the pins with their numbers. The agent is told at once.";

pub const FORGET: &str = "\
Give a few words of the sentence. Later briefs and searches leave it
out. To erase a whole session from the disk, use `prune`.";

pub const RECALL: &str = "\
Give words to search for, or else --step or --turn. A brief writes a
step as #N. WHEN is a UTC date such as 2026-03-07, an RFC 3339 time,
an age (12h, 3d, 2w), today or yesterday.";

pub const SESSIONS: &str = "\
Each has an id, which `show`, `take --from` and `prune` accept.
`baton import` in a shell adds the sessions from before Baton.";

pub const SHOW: &str = "Without an ID, this prints the latest handoff's brief.";

pub const TAKE: &str = "\
Alone, it takes the handoff that `write` has saved in this folder.
After a usage limit, `baton take --last --in HOST` in a shell goes on
in another agent.";

pub const WRITE: &str = "\
This session goes on as it is. The next new session of this host in
this folder gets the handoff, if it starts within 18 hours. Any other
session can fetch it with `take`.";

pub const EXPORT: &str = "\
Alone, it writes Markdown files and says where. With --to, it writes
one file without the secrets that Baton recognises, which a colleague
can continue with `take --file`.";

pub const ON: &str = "\
This holds for every host and repository on this machine. A THRESHOLD
is set too: see `help threshold`.";

pub const OFF: &str = "\
Baton then neither hands off by itself nor records, in any host or
repository on this machine. What is on record stays: see `help prune`.";

pub const PRUNE: &str = "\
With an ID it erases that session, and alone what has expired. Baton
never records an erased session again. The hosts' own transcripts stay.";

pub const DOCTOR: &str = "Each problem comes with its fix. In a shell it checks every host.";

pub const REVIEW: &str = "It lists what the brief leaves out, and then prints the brief.";

pub const BRIEF: &str = "In a shell, it reads the transcript of any host.";

pub const REPLAY: &str = "The chart also marks where the host compacted.";

pub const STATS: &str = "The savings are estimates, for `idle` and for lower thresholds.";

pub const LOG: &str = "It keeps the last 200 events of this folder.";

pub const HELP: &str = "Alone, it lists the everyday verbs.";

// Settings

pub const EVERY_SETTING: &str = "\
Without a value, this shows the setting. A value is saved for every
host and repository on this machine.";

pub const THRESHOLD: &str = "\
auto   just before the host would compact (the default)
80%    at this share of the model's context window
200k   at this many tokens";

pub const IDLE: &str = "\
After a pause the provider's cache is cold, so the whole context is
paid for again. A handoff saves that cost, but loses detail.

off    never (the default)
on     after an hour
90m    after this long";

pub const TARGET: &str = "\
in-place      the session stays, with a fresh context (the default)
new-session   the work moves to a new session";

pub const MODE: &str = "\
seed      the full brief (the default)
pointer   only your standing words, the open work, and how to search";

pub const BUDGET: &str = "\
auto    8,000 to 60,000 characters, by the context's size (the default)
20000   this many characters";

pub const KEEP: &str = "\
auto   up to 20k tokens, by the context's size (the default)
off    none
40k    up to this many tokens";

pub const NOTE: &str = "\
off   a handoff makes no request to the model (the default)
on    the model adds its decisions and dead ends, for one request";

pub const RECEIPT: &str = "\
off   the agent starts from the brief alone (the default)
on    it must first read the earlier messages, and report their number";

pub const REMEMBER: &str = "\
on    sessions can be searched and continued later (the default)
off   a session is stored only when it is handed off";

pub const RETAIN: &str = "\
30        this many days after its last use (the default)
forever   until `prune` erases it";
