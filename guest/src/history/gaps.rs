//! The rows of a transcript that its shared log must not hold: those said while recording was off, or in another
//! repository.

use super::head::Head;
use super::{Source, fork_points, keep_card};
use crate::host::problem::Result;
use crate::store::marks::{Gap, Mark};
use crate::store::session::Access;
use crate::transcript::cursor::{self, CHUNK_BYTES, Cursor};

#[derive(Default)]
pub struct Gaps {
    stretches: Vec<Gap>,
    /// From one time to another, in any transcript.
    periods: Vec<(u64, u64)>,
    transcript: u64,
    by_row: bool,
}

/// Some hosts write whole seconds. Such a row counts at the latest time at which it can have been written.
pub fn latest_possible(at_ms: u64, changed_ms: u64) -> u64 {
    if at_ms.is_multiple_of(1_000) { changed_ms.clamp(at_ms, at_ms.saturating_add(999)) } else { at_ms }
}

impl Gaps {
    pub async fn of(source: Source<'_>) -> Result<Self> {
        let Some(transcript) = &source.situation.transcript else { return Ok(Self::default()) };
        let (own, start) = (source.own, Cursor::at_start(transcript));
        let mut stretches = own.gaps().await?;
        stretches.iter_mut().filter(|gap| gap.is_open()).for_each(|gap| gap.to_position = u64::MAX);
        for (name, _) in own.uses().await?.iter().filter(|(name, _)| *name != own.repository.name) {
            let head = Head::read(&own.repository.other(name).session(&own.name), Access::Shared).await?;
            if let Some(head) = head
                && let Some(place) = head.place().filter(|place| place.cursor.is_in(transcript))
            {
                let (to_position, to_ms) = (place.cursor.position(), head.card.saved_ms);
                stretches.push(Gap {
                    transcript: start.transcript(),
                    from_position: 0,
                    to_position,
                    from_ms: 0,
                    to_ms,
                });
            }
        }
        let mut periods = source.settings.hidden_periods(source.situation.is_shell());
        let tenures = own.tenures().await?.into_iter();
        let elsewhere = tenures.filter(|tenure| tenure.repository != own.repository.fingerprint());
        periods.extend(elsewhere.map(|tenure| (tenure.from_ms, tenure.to_ms.saturating_add(1))));
        Ok(Self { stretches, periods, transcript: start.transcript(), by_row: transcript.by_row })
    }

    /// `changed_ms` is when the transcript last changed.
    pub fn hide(&self, position: u64, at_ms: Option<u64>, changed_ms: u64) -> bool {
        let latest_ms = at_ms.map(|at_ms| latest_possible(at_ms, changed_ms));
        let is_in = |gap: &Gap| {
            // A row that is later than the gap lies at one of its positions only if the file was rewritten.
            let has_position = at_ms.is_none_or(|at_ms| !self.by_row && at_ms <= gap.to_ms);
            let is_at_position =
                gap.transcript == self.transcript && (gap.from_position..gap.to_position).contains(&position);
            (has_position && is_at_position)
                || latest_ms.is_some_and(|latest_ms| (gap.from_ms..=gap.to_ms).contains(&latest_ms))
        };
        self.stretches.iter().any(is_in)
            || self
                .periods
                .iter()
                .any(|(from, to)| latest_ms.is_some_and(|at_ms| (*from..*to).contains(&at_ms)))
    }
}

/// Recording is off, and a turn is under way: all that follows is withheld until `close`.
pub async fn open(source: Source<'_>) -> Result<()> {
    match source.own.gaps().await?.iter().find(|gap| gap.is_open()) {
        // It was opened before the first prompt, by which a fork is known.
        Some(gap) if gap.from_ms == 0 => fork_points::announce(source).await,
        Some(_) => Ok(()),
        None => {
            let head = Head::read(source.own, Access::Shared).await?;
            let NextGap { gap, extended } = next_gap(source, head.as_ref()).await?;
            save(source, extended, Gap { to_ms: Gap::OPEN, ..gap }).await
        }
    }
}

/// Ends the gap that is open, if there is one, at the transcript's present end.
pub async fn close_any(source: Source<'_>) -> Result<()> {
    if source.own.gaps().await?.iter().any(Gap::is_open) { close(source).await } else { Ok(()) }
}

/// Withholds all that the transcript holds beyond the log.
pub async fn close(source: Source<'_>) -> Result<()> {
    if source.situation.transcript.is_none() {
        return Ok(());
    }
    let head = Head::read(source.own, Access::Shared).await?;
    let NextGap { mut gap, extended } = next_gap(source, head.as_ref()).await?;
    loop {
        let (_, next, is_last) = cursor::read(source.host, gap.to_position, CHUNK_BYTES).await?;
        gap.to_position = next;
        if is_last {
            break;
        }
    }
    save(source, extended, Gap { to_ms: source.now_ms(), ..gap }).await?;
    // Recording went off in the middle of the turn, so no save of the log notes its end.
    if head.is_some_and(|head| head.card.is_working) && !source.settings.records() {
        keep_card(source, |card| (card.is_working, card.process) = (false, None)).await?;
    }
    Ok(())
}

async fn save(source: Source<'_>, extended: Option<Gap>, gap: Gap) -> Result<()> {
    if source.own.gaps().await?.iter().all(|gap| gap.is_open() && gap.from_ms == 0) {
        fork_points::announce(source).await?;
    }
    source.own.replace_mark(extended.map(Mark::Gap), Mark::Gap(gap)).await
}

struct NextGap {
    /// It goes on from the log's end.
    gap: Gap,
    /// The earlier gap whose place it takes, since nothing has been logged after that one.
    extended: Option<Gap>,
}

async fn next_gap(source: Source<'_>, head: Option<&Head>) -> Result<NextGap> {
    let transcript = source.transcript()?;
    let (place, saved_ms) = (head.and_then(Head::place), head.map_or(0, |head| head.card.saved_ms));
    let latest_ms = place.as_ref().and_then(|place| place.intake.latest_ms);
    let position =
        place.filter(|place| place.cursor.is_in(transcript)).map_or(0, |place| place.cursor.position());
    let fresh = Gap {
        transcript: Cursor::at_start(transcript).transcript(),
        from_position: position,
        to_position: position,
        from_ms: latest_ms.map_or(0, |latest_ms| latest_possible(latest_ms, saved_ms) + 1),
        to_ms: 0,
    };
    let gaps = source.own.gaps().await?.into_iter();
    let unread = gaps
        .filter(|gap| gap.is_open() || (gap.transcript == fresh.transcript && gap.to_position >= position));
    let extended = unread.max_by_key(|gap| (gap.is_open(), gap.to_position));
    let gap = match extended {
        Some(gap) if gap.transcript == fresh.transcript => gap,
        Some(gap) => Gap { from_ms: gap.from_ms, ..fresh },
        None => fresh,
    };
    Ok(NextGap { gap, extended })
}
