//! Which routes a handoff tries, and in what order.

use crate::host::compaction::{CompactionProfile, Remainder};

/// A way for the brief to reach a fresh context.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Route {
    NewSession,
    /// The brief replaces the context, and the recent steps follow it.
    InPlace,
    /// The host is asked to compact, and Baton answers that compaction.
    ThroughCompaction,
    /// The brief is saved, and follows the host's own summary.
    AfterSummary,
    /// The brief fills a context that the host empties, and the recent steps go with it as text.
    Refill,
    /// As `Refill`, with a brief that needs only the transcript and is not saved.
    UnsavedRefill,
    /// The brief is saved for another session to take.
    Park,
}

/// The point at which a handoff is made.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Occasion {
    /// No tool is running, and the turn will go on.
    MidTurn,
    /// The turn is over or was refused, or the user has asked.
    AtRest,
    /// A prompt waits to be sent. A call before it that has no result will get none.
    BeforePrompt,
    /// The host is compacting, and waits for the answer.
    Compacting,
    /// The host has compacted, so the brief can only follow.
    Compacted,
    /// The user has asked only for a brief that another session can take.
    Writing,
}

/// All that the choice depends on, apart from the host.
#[derive(Debug, Clone, Copy)]
pub struct Circumstances {
    pub occasion: Occasion,
    /// Baton is on, and the session is not a subagent's.
    pub is_active: bool,
    /// Another task is in the middle of a handoff of this session.
    pub is_under_way: bool,
    /// The target is a new session, and no attempt to open one has just failed.
    pub wants_new_session: bool,
    /// The session's words are only in its own transcript, so it stays with that where it can.
    pub is_pruned: bool,
}

/// The routes, best first. With none, the handoff waits for a later moment.
pub fn plan(host: CompactionProfile, now: Circumstances) -> Vec<Route> {
    use Route::*;
    let is_emptied = host.leaves == Remainder::Nothing;
    let replacement = if is_emptied { Refill } else { InPlace };
    match now.occasion {
        // With no summary to fall back on, any brief is better than none.
        Occasion::Compacting if is_emptied && now.is_active && !now.is_under_way => {
            vec![Refill, UnsavedRefill]
        }
        Occasion::Compacting if is_emptied => vec![UnsavedRefill],
        _ if now.is_under_way => Vec::new(),
        Occasion::Compacting if host.can_replace_context => vec![InPlace],
        Occasion::Compacting | Occasion::Compacted => vec![AfterSummary],
        Occasion::Writing => vec![Park],
        Occasion::MidTurn | Occasion::AtRest | Occasion::BeforePrompt => {
            // The user has just typed that prompt into this session, and a new one could be given only its text.
            let must_stay = now.occasion == Occasion::BeforePrompt
                || (now.is_pruned && (host.can_replace_context || host.can_request_compaction));
            let candidates = [
                (NewSession, host.can_open_session && now.wants_new_session && !must_stay),
                (replacement, host.can_replace_context),
                (ThroughCompaction, host.can_request_compaction),
                // Parking in the middle of a turn would leave a brief that is stale at once.
                (Park, now.occasion == Occasion::AtRest),
            ];
            candidates.into_iter().filter(|(_, is_open)| *is_open).map(|(route, _)| route).collect()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Occasion::*;
    use super::Route::*;
    use super::*;

    /// What the host can do and what else holds, in words; the occasion; and the routes.
    const TABLE: &[(&str, Occasion, &[Route])] = &[
        ("", MidTurn, &[]),
        ("", AtRest, &[Park]),
        ("", Compacting, &[AfterSummary]),
        ("replaces", MidTurn, &[InPlace]),
        ("replaces", AtRest, &[InPlace, Park]),
        ("replaces", Compacting, &[InPlace]),
        ("replaces", Compacted, &[AfterSummary]),
        ("replaces opens wants-new", Writing, &[Park]),
        ("requests", MidTurn, &[ThroughCompaction]),
        ("requests", AtRest, &[ThroughCompaction, Park]),
        ("requests", Compacting, &[AfterSummary]),
        ("replaces requests opens", AtRest, &[InPlace, ThroughCompaction, Park]),
        ("replaces requests opens wants-new", AtRest, &[NewSession, InPlace, ThroughCompaction, Park]),
        ("replaces opens wants-new", MidTurn, &[NewSession, InPlace]),
        ("replaces opens wants-new", Compacting, &[InPlace]),
        ("replaces requests opens wants-new", BeforePrompt, &[InPlace, ThroughCompaction]),
        ("replaces wants-new", MidTurn, &[InPlace]),
        ("replaces opens wants-new pruned", MidTurn, &[InPlace]),
        ("requests opens wants-new pruned", MidTurn, &[ThroughCompaction]),
        ("opens wants-new pruned", MidTurn, &[NewSession]),
        ("replaces under-way", AtRest, &[]),
        ("replaces under-way", Compacting, &[]),
        ("replaces under-way", Writing, &[]),
        // The user may ask for a handoff while Baton is off.
        ("replaces off", AtRest, &[InPlace, Park]),
        ("replaces empties", AtRest, &[Refill, Park]),
        ("replaces empties", Compacting, &[Refill, UnsavedRefill]),
        ("replaces empties off", Compacting, &[UnsavedRefill]),
        ("replaces empties under-way", Compacting, &[UnsavedRefill]),
    ];

    #[test]
    fn each_host_and_occasion_has_its_routes() {
        for &(words, occasion, routes) in TABLE {
            let holds = |word: &str| words.split(' ').any(|each| each == word);
            let host = CompactionProfile {
                can_replace_context: holds("replaces"),
                can_request_compaction: holds("requests"),
                can_open_session: holds("opens"),
                leaves: if holds("empties") { Remainder::Nothing } else { Remainder::Summary },
                ..CompactionProfile::default()
            };
            let now = Circumstances {
                occasion,
                is_active: !holds("off"),
                is_under_way: holds("under-way"),
                wants_new_session: holds("wants-new"),
                is_pruned: holds("pruned"),
            };

            assert_eq!(plan(host, now), routes, "{words}, {occasion:?}");
        }
    }
}
