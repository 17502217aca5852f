//! What Baton tells the user unasked. The replies to commands stand with their verbs.

use crate::host::problem::Problem;
use crate::text::{clip, count, estimate_tokens, short_number, time};

/// A longer list is for `--json`.
const MAX_LISTED: usize = 5;

// The gauge

pub const STATUS_FRESH: &str = "handed off";
pub const IDLE_NEEDS_TRIGGER: &str = "`idle` has no effect while Claude Code's auto-compact is off. Turn that on in `/config`, or type `/baton now` when you come back from a pause.";
pub const UNKNOWN_WINDOW: &str = "Baton cannot tell the size of this model's context window. Give it a threshold in tokens, such as `/baton threshold 150k`.";

pub fn status_line(level: &str, threshold: Option<u32>, is_unconfirmed: bool) -> String {
    let line =
        threshold.map_or(" in context".into(), |tokens| format!(" of {} to handoff", short_number(tokens)));
    format!("{level}{line}{}", if is_unconfirmed { ", last one unconfirmed" } else { "" })
}

pub fn near(level: &str, threshold: u32) -> String {
    format!(
        "The context is at {level} tokens, and Baton hands off at {}. `/baton pin TEXT` keeps a rule in every brief.",
        short_number(threshold)
    )
}

pub fn weight(active_ms: u64, live_messages: u32, compactions: u32) -> String {
    let messages = count(live_messages as usize, "message");
    format!(
        "{} active hours, {messages} in context, {}",
        time::hours(active_ms),
        count(compactions as usize, "earlier compaction")
    )
}

pub fn heavy(weight: &str) -> String {
    format!(
        "This is a long session ({weight}). At a good stopping point, `/baton now` gives it a fresh context."
    )
}

pub fn idle_would_pay(level: &str, successor_tokens: u32) -> String {
    format!(
        "After over an hour's pause the provider's cache is likely cold, so this prompt pays for all {level} tokens again. \
         With `/baton idle on`, such a prompt goes out with a brief: about {} tokens, with less detail.",
        short_number(successor_tokens)
    )
}

pub fn below_floor(floor: u32) -> String {
    format!(
        "This host cannot interrupt a turn below {} tokens. Under that, Baton hands off between turns.",
        short_number(floor)
    )
}

pub fn bad_setting(fault: &str, is_suspended: bool) -> String {
    format!("{fault}{}", if is_suspended { " Until then Baton does not hand off by itself." } else { "" })
}

pub fn skipped(lines: usize) -> String {
    format!(
        "skipped {}, unreadable or past the limits of 32 MiB and 128 levels of nesting",
        count(lines, "line")
    )
}

// The handoff

pub const NOTHING_YET: &str = "there is nothing to hand off: the conversation is empty";
pub const NO_PROGRESS: &str = "the context is full again with no reply since the last handoff";
pub const NO_REQUEST: &str = "the transcript no longer holds your request, so a brief could not carry it";
pub const PRUNED_IS_NOT_STORED: &str = "this session was pruned, so nothing of it is stored again";
pub const PROPOSED: &str = "The host has proposed a fresh session. ";
pub const FOLLOWED_COMPACTION: &str = "Baton's brief, with your own words, now follows the host's summary.";
pub const BRIEFED_AGAIN: &str =
    "The rewind emptied the context, so Baton has added a brief of the earlier work.";
pub const RECEIPT_CONFIRMED: &str =
    "The handoff is confirmed: the agent's counts of the exported messages match.";
pub const RECEIPT_MISSING: &str =
    "The handoff is unconfirmed: the agent has not reported the right counts, and is being asked once more.";

pub const THRESHOLD_REACHED: &str = "the threshold was reached";
pub const TOO_LONG: &str = "the provider refused the context as too long";
pub const HOST_COMPACTING: &str = "the host was compacting";
pub const AFTER_PAUSE: &str = "a prompt came after a pause";
pub const BACK_AFTER_PAUSE: &str = "Your prompt follows a pause, and `idle` is set. ";
pub const YOU_ASKED: &str = "you asked";

pub fn started(seconds: u32) -> String {
    format!("Handing off. Waiting up to {seconds} s for the model.")
}

pub fn without_note(cause: &Problem) -> String {
    format!("The brief goes without the model's note: {cause}.")
}

pub fn handed_off(before: Option<String>, brief: &str, title: Option<&str>) -> String {
    let place = title.map_or("a fresh context".into(), |title| format!("the new session “{title}”"));
    let level = before.map_or(String::new(), |level| format!(" at {level}"));
    format!(
        "Handed off{level} to {place}, with a brief of about {} tokens.",
        short_number(estimate_tokens(brief))
    )
}

pub fn where_kept(store: &str, days: Option<u64>) -> String {
    let parked = if days.is_some() {
        " One that waits for another session stays until it is taken or erased."
    } else {
        ""
    };
    format!(
        " Handoffs are kept in {store} {}, without the secrets that Baton recognises.{parked}",
        retention(days)
    )
}

fn retention(days: Option<u64>) -> String {
    days.map_or("until you erase them".into(), |days| format!("for {}", count(days as usize, "day")))
}

pub fn not_opened(cause: &Problem) -> String {
    format!(" It stayed in this session, since a new one did not open: {cause}.")
}

pub fn open_put_off(cause: &Problem) -> String {
    format!("A new session did not open: {cause}. Baton will hand off in this one when the turn ends.")
}

pub fn profile_lost(losses: &[String]) -> String {
    format!("The new session may not have kept {}.", losses.join(", "))
}

pub fn send_by_hand(prompt: &str) -> String {
    format!(" To go on, send: {}", clip(prompt, 100_000))
}

pub fn frees_little(tokens: u32) -> String {
    format!(
        "it would free too little, since about {} tokens that the model has not seen must be carried over",
        short_number(tokens)
    )
}

pub fn still_full(level: &str, threshold: u32) -> String {
    format!(
        "the fresh context is already at {level} of {}, so handoffs would loop. Raise `threshold`, or lower `budget`",
        short_number(threshold)
    )
}

pub fn held_back(reason: &str) -> String {
    format!("Baton is not handing off: {reason}.")
}

pub fn trigger_not_moved(cause: &Problem) -> String {
    format!(
        "Baton could not change when the host compacts: {cause}. In the middle of a turn, the host's own limit applies."
    )
}

pub fn failed(cause: &Problem) -> String {
    format!(
        "Baton cannot hand off: {cause}. The host will compact in its usual way; `/baton doctor` has more."
    )
}

pub fn not_saved(cause: &Problem) -> String {
    format!("Baton could not save the handoff, so the brief comes straight from the transcript: {cause}.")
}

pub const SUMMARIES_RESTORED: &str = "Codex writes its own summaries again, except in threads that are open now, which still get a brief. `baton install codex --fresh-window` undoes that.";

pub fn summaries_not_restored(cause: &Problem) -> String {
    format!("Codex's summaries are still switched off, so it still gets a brief: {cause}.")
}

// Parking

pub const NO_REPLACEMENT: &str = "the host cannot replace its context now";

pub fn no_route(cause: &Problem) -> String {
    format!("Baton could not hand off here: {cause}. ")
}

pub fn take_command(id: &str) -> String {
    format!("/baton take --from {id}")
}

pub fn parked(id: &str, is_private: bool) -> String {
    match is_private {
        true => format!("Handoff {id} is saved. `/baton show` gives its brief, to paste into a new chat."),
        false => format!(
            "The handoff is saved. To go on, start a new session in this folder, or type `{}` in any session of this repository.",
            take_command(id)
        ),
    }
}

/// The last few of `entries`, after a line that counts the others.
pub fn last_few(entries: &[String]) -> Vec<String> {
    let (earlier, last) = entries.split_at(entries.len().saturating_sub(MAX_LISTED));
    let others =
        (!earlier.is_empty()).then(|| format!("{} older, which `baton status --json` lists", earlier.len()));
    others.into_iter().chain(last.iter().cloned()).collect()
}

pub fn waiting(baton: &str, entries: &[String]) -> String {
    let list: String = last_few(entries).iter().map(|entry| format!("\n  {entry}")).collect();
    match entries.len() {
        1 => format!("A handoff is waiting, which `{baton} take` fetches:{list}"),
        number => format!("{number} handoffs are waiting. Pick one with `{baton} take --from ID`:{list}"),
    }
}

pub fn only_the_user_may(command: &str) -> String {
    format!("an agent's shell cannot speak for the user, who can type `{command}`")
}

pub fn arrived(entry: &str) -> String {
    format!("This session continues from {entry}")
}

pub const TAKEN_BEFORE: &str =
    "This work has been taken before. If that session still runs, two agents now work on the same request.";

pub const NOT_RECORDED: &str =
    "nothing of that session is on record, as when recording was off. `/baton write` in it hands its work on";

pub const NOTHING_WAITS: &str = "No handoff is waiting for this session.";

pub fn nothing_waits(baton: &str, last_session: Option<&str>) -> String {
    let offer = last_session.map_or(String::new(), |entry| {
        format!(" `{baton} take --last` continues the latest session:\n  {entry}")
    });
    format!("{NOTHING_WAITS}{offer}")
}

pub fn still_running(baton: &str, entry: &str, session: &str) -> String {
    format!(
        "The latest session is still running. `{baton} take --from {session}` continues it all the same:\n  {entry}"
    )
}

pub fn not_delivered(cause: &Problem) -> String {
    format!("Baton could not deliver a brief: {cause}.")
}

// The repository's memory

pub fn recording(store: &str, days: Option<u64>) -> String {
    format!(
        "Baton records your sessions in {store} {}, without the secrets that it recognises, so that they can be searched and continued. `/baton remember off` stops that, in every host and repository.",
        retention(days)
    )
}

pub fn predecessor(name: &str, sessions: usize) -> String {
    format!(
        "Another repository was at this path before, and Baton holds {} of it. If this is a new clone of that one, `baton import --repository {name}` brings them here, with its pins.",
        count(sessions, "session")
    )
}

pub const STILL_UPGRADING: &str = "Some sessions are still in the store's earlier format, and were left out. `baton import` in a shell upgrades them all.";

pub const IMPORT_WHILE_OFF: &str = "nothing is imported while Baton or its `remember` setting is off";

pub fn moved(sessions: usize, pins: usize, left_behind: usize) -> String {
    let moved = format!("Brought {} and {} here.", count(sessions, "session"), count(pins, "project pin"));
    match left_behind {
        0 => moved,
        _ => format!(
            "{moved} What ran in both ({}) is recorded anew if `import` finds its transcript, which it cannot for Hermes. Otherwise its earlier part stays with that repository.",
            count(left_behind, "session")
        ),
    }
}

pub const SKIPPED_PRUNED: &str = "Sessions that you have pruned are left out.";

pub fn skipped_held(repository: &str) -> String {
    format!(
        "Sessions of another repository that was at this path are left out. If this is a new clone of that one, `baton import --repository {repository}` brings them here."
    )
}

pub fn not_linked(cause: &Problem) -> String {
    format!("The brief has arrived, but later ones may lack that work: {cause}.")
}

pub fn not_recorded(cause: &Problem) -> String {
    format!("Baton cannot record this session: {cause}.")
}

pub fn not_imported(transcript: &str, cause: &Problem) -> String {
    format!("{} is left out: {cause}.", crate::text::printable(transcript))
}

pub fn not_renamed(cause: &Problem) -> String {
    format!(
        "This session has a new id, under which Baton will not find its pins or what you took back: {cause}."
    )
}

pub fn without_pins(cause: &Problem) -> String {
    format!("This brief goes without your pins: {cause}.")
}

pub fn without_latest_results(cause: &Problem) -> String {
    format!("The fresh context may lack the latest results of the agent's tools: {cause}.")
}

pub fn withdrawals_unknown(cause: &Problem) -> String {
    format!("This brief may hold words that you forgot or rewound: {cause}.")
}

/// `flag` is what the commands need to mean the holder of these pins.
pub fn proposed_pins(list: &str, flag: &str) -> String {
    format!(
        "An agent's shell has proposed pins, which are not in force. `/baton pin{flag}` says how to confirm or drop them:{list}"
    )
}

pub fn new_project_pins(list: &str) -> String {
    format!(
        "Newly pinned for every session of this repository. If that was not you, use `/baton unpin --project`:{list}"
    )
}

pub fn without_store(cause: &Problem) -> String {
    format!("Baton goes on from the history alone: {cause}.")
}
