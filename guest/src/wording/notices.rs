//! What Baton tells the user unasked. The replies to commands stand with their verbs.

use crate::gauge::{Level, Lines};
use crate::ledger::load::Load;
use crate::problem::Problem;
use crate::session::Cause;
use crate::settings::Fault;
use crate::store::chain::HandoffId;
use crate::store::parking::Parked;
use crate::store::retention::RETENTION_DAYS;
use crate::text::{clip, count, estimate_tokens, one_line, short_number, time};

// The gauge

pub const STATUS_FRESH: &str = "handed off";
pub const UNKNOWN_WINDOW: &str = "Baton cannot tell the size of this model's context window. Give it a line in tokens, such as `/baton threshold 150k`.";

pub fn status_line(level: Level, lines: Option<Lines>, is_unconfirmed: bool) -> String {
    let line =
        lines.map_or(" in context".into(), |lines| format!(" of {} to handoff", short_number(lines.handoff)));
    format!("{}{line}{}", level.short(), if is_unconfirmed { ", last one unconfirmed" } else { "" })
}

pub fn near(level: Level, lines: Lines) -> String {
    format!(
        "The context is at {}, and Baton hands off at {}. `/baton pin TEXT` keeps a rule for good.",
        level.short(),
        short_number(lines.handoff)
    )
}

pub fn weight(load: &Load) -> String {
    let (messages, compactions) = (
        count(load.live_messages as usize, "live message"),
        count(load.compactions as usize, "earlier compaction"),
    );
    format!("{} active hours, {messages}, {compactions}", time::hours(load.active_ms))
}

pub fn heavy(load: &Load) -> String {
    format!(
        "This is a long session ({}). At a good stopping point, `/baton now` gives it a fresh context.",
        weight(load)
    )
}

pub fn below_floor(floor: u32) -> String {
    format!(
        "This host cannot interrupt a turn below {}. Under that, Baton hands off between turns.",
        short_number(floor)
    )
}

pub fn bad_setting(fault: &Fault, is_suspended: bool) -> String {
    format!(
        "{} {}{}",
        fault.what,
        fault.fix,
        if is_suspended { " Until then Baton does not hand off by itself." } else { "" }
    )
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
pub const PROPOSED: &str = "The host has proposed a fresh session. ";
pub const FOLLOWED_COMPACTION: &str = "Baton's brief, with your own words, now follows the host's summary.";
pub const RECEIPT_CONFIRMED: &str =
    "The handoff is confirmed: the agent's counts of the exported messages match.";
pub const RECEIPT_MISSING: &str =
    "The handoff is unconfirmed: the agent has not reported the right counts, and is being asked once more.";

pub fn reason(cause: Cause, level: Option<Level>) -> String {
    let reason = match cause {
        Cause::Paused | Cause::Finished => "the threshold was reached",
        Cause::Overflow => "the provider refused the context as too long",
        Cause::HostTrigger => "the host was compacting",
        Cause::HostCommand | Cause::Command => "you asked",
    };
    level.map_or(reason.into(), |level| format!("{reason}, at {}", level.short()))
}

pub fn started(seconds: u32) -> String {
    format!("Handing off. Waiting up to {seconds} s for the model.")
}

pub fn without_note(cause: &Problem) -> String {
    format!("The brief goes without the model's note: {cause}.")
}

pub fn handed_off(before: Option<Level>, brief: &str, title: Option<&str>) -> String {
    let place = title.map_or("a fresh context".into(), |title| format!("the new session “{title}”"));
    let level = before.map_or(String::new(), |level| format!(" at {}", level.short()));
    format!(
        "Handed off{level} to {place}, with a brief of about {} tokens.",
        short_number(estimate_tokens(brief))
    )
}

pub fn where_kept(store: &str) -> String {
    format!(
        " Handoffs are kept in {store} for {RETENTION_DAYS} days, without the secrets that Baton recognises."
    )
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

pub fn still_full(level: Level, lines: Lines) -> String {
    let line = short_number(lines.handoff);
    format!(
        "the fresh context is already at {} of {line}, so handoffs would loop. Raise the threshold, or lower the budget",
        level.short()
    )
}

pub fn held_back(reason: &str) -> String {
    format!("Baton is not handing off: {reason}.")
}

pub fn failed(cause: &Problem) -> String {
    format!(
        "Baton cannot hand off: {cause}. The host will compact in its usual way; `/baton doctor` has more."
    )
}

// Parking

pub fn no_route(cause: &Problem) -> String {
    format!("Baton could not hand off here: {cause}. ")
}

pub fn take_command(id: &HandoffId) -> String {
    format!("/baton take --from {id}")
}

pub fn parked(id: &HandoffId, is_private: bool) -> String {
    match is_private {
        true => format!("Handoff {id} is parked. `/baton show` gives its brief, to paste into a new chat."),
        false => format!(
            "The handoff is parked. Start a new session in this folder, or type `{}` in any other.",
            take_command(id)
        ),
    }
}

pub fn parked_entry(parked: &Parked, now_ms: u64) -> String {
    let title = parked.title.as_ref().map_or(String::new(), |title| format!(": {}", one_line(title, 60)));
    format!(
        "{}, from {} session {}, {}{title}",
        parked.id,
        parked.host,
        one_line(&parked.session, 120),
        time::ago(parked.at_ms, now_ms)
    )
}

pub fn waiting(waiting: &[Parked], now_ms: u64) -> String {
    let entries: String =
        waiting.iter().map(|parked| format!("\n  {}", parked_entry(parked, now_ms))).collect();
    match waiting.len() {
        1 => format!("A handoff is waiting, which `/baton take` fetches:{entries}"),
        number => format!("{number} handoffs are waiting. Pick one with `/baton take --from ID`:{entries}"),
    }
}

pub fn arrived(parked: &Parked, now_ms: u64) -> String {
    format!("This session continues from handoff {}", parked_entry(parked, now_ms))
}

pub fn not_delivered(cause: &Problem) -> String {
    format!("Baton could not deliver a brief: {cause}.")
}
