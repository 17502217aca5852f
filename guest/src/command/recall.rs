//! `recall`: passages of the repository's records and pins that answer a query, or one whole turn.

use super::grammar::{FROM, TURN};
use super::line::Line;
use super::{Reply, records};
use crate::brief::{disarm, quote};
use crate::history::{self, Position, Source};
use crate::host::problem::{Problem, Result};
use crate::memory::{pins, sessions};
use crate::recall::index::Index;
use crate::recall::{self, Findings, Passage};
use crate::settings::amount::refusal;
use crate::store::Store;
use crate::store::lineage::Ancestor;
use crate::store::pins::Scope;
use crate::text::{count, one_line, time, width};
use crate::wording;
use serde_json::{Value, json};
use std::rc::Rc;

const MAX_ANSWER_CHARS: usize = 8_000;
/// What the lines around the passages can take.
const FRAME_CHARS: usize = 300;
const MAX_QUERY_CHARS: usize = 400;
/// A shell has no chain of its own, so the pins of this many of the latest are searched.
const CHAINS_WITH_PINS: usize = 50;

pub async fn recall(source: Source<'_>, line: &Line<'_>, salt: &str) -> Result<Reply> {
    let turn = line
        .value(&TURN)
        .map(|turn| turn.parse::<u32>().map_err(|_| refusal(turn, "is not the number of a turn")));
    let turn = turn.transpose()?;
    if line.text.is_empty() == turn.is_none() {
        return Err(Problem::new("give either words to search for, or `--turn N`"));
    }
    if width(line.text) > MAX_QUERY_CHARS {
        return Err(Problem::new(format!(
            "a query has {MAX_QUERY_CHARS} characters at most: give its telling words"
        )));
    }
    let (Source { store, situation, .. }, from) = (source, line.value(&FROM));
    let position = Position::find(source).await?;
    let (chain, mut lineage) = match from {
        Some(name) => named(source, name).await?,
        None => (position.chain.clone(), lineage_of(store, &position, source.session).await?),
    };
    // A shell has no chain, so the one that it names counts as its own.
    let is_others = chain != position.chain && !source.session.is_empty();
    let answer = |mut findings: Findings, miss: &str| {
        for passage in findings.passages.iter_mut().filter(|_| is_others) {
            Rc::make_mut(&mut passage.origin).is_own = false;
        }
        answer(findings, source.session, miss)
    };
    if let Some(turn) = turn {
        // Each chain numbers its own turns.
        if situation.is_shell() && from.is_none() && lineage.is_empty() {
            let latest = store.latest_handoff().await?;
            let latest = if latest.is_some() { latest } else { store.manifests().await?.into_iter().next() };
            lineage = store.lineage_of(latest.into_iter().collect(), usize::MAX).await?;
        }
        let findings = recall::open_turn(store, &lineage, turn, MAX_ANSWER_CHARS - FRAME_CHARS).await?;
        return Ok(answer(findings, &format!("This chain's record has no turn {turn}.")));
    }

    let mut pins = pins::in_force(source, &chain).await?;
    let mut index =
        if from.is_none() && situation.is_owners() { Some(Index::open(store).await?) } else { None };
    if let Some(index) = index.as_mut().filter(|_| situation.is_shell()) {
        // A store that cannot be written to is still searched.
        if index.extend(store, usize::MAX, salt).await.is_err() {
            *index = Index::open(store).await?;
        }
        for other in index.chains.iter().filter(|other| other.chain != chain).take(CHAINS_WITH_PINS) {
            pins.extend(store.in_folder(&other.project).pins(Scope::Chain(&other.chain)).await?);
        }
    }
    let mut pins: Vec<String> = pins.into_iter().map(|pin| pin.text).collect();
    tiny_sort::stable::sort(&mut pins);
    pins.dedup();
    let findings = recall::search(store, &lineage, index.as_ref(), &pins, line.text).await?;
    let scope = if index.is_some() { "this repository" } else { "this chain" };
    let miss = match findings.sessions {
        0 => format!("Nothing of {scope} is on record yet."),
        sessions => format!(
            "Nothing on record matches. The search covered {} of {scope}.",
            count(sessions, "session")
        ),
    };
    Ok(answer(findings, &miss))
}

/// A session's handoffs and, before them, what has been recorded since.
async fn lineage_of(store: &Store, position: &Position, session: &str) -> Result<Vec<Ancestor>> {
    let recording =
        history::current_recording(store, &position.chain, session, position.saved_head()).await?;
    let mut lineage = store
        .lineage_of(recording.into_iter().map(|recording| recording.manifest).collect(), usize::MAX)
        .await?;
    let mut missing = position.sources();
    missing.retain(|id| lineage.iter().all(|known| known.manifest.id != *id));
    lineage.extend(store.lineage(&missing, usize::MAX).await?);
    Ok(lineage)
}

/// The chain and the lineage of a handoff, or of a recorded session.
async fn named(source: Source<'_>, name: &str) -> Result<(String, Vec<Ancestor>)> {
    let problem = match records::named(source, name).await {
        Ok(manifest) => {
            return Ok((
                manifest.id.chain().into(),
                source.store.lineage_of(vec![manifest], usize::MAX).await?,
            ));
        }
        Err(problem) => problem,
    };
    let recorded =
        if source.situation.is_owners() { sessions::named(source, name).await? } else { Vec::new() };
    let [session] = &recorded[..] else { return Err(problem) };
    let position = Position::saved(session.chain.clone(), session.home.head(&session.card.session).await?);
    Ok((session.chain.clone(), lineage_of(&session.home, &position, &session.card.session).await?))
}

/// Every line of a passage is quoted, so that no text can pass for a label.
fn entry(label: &str, text: &str) -> String {
    format!("{label}\n{}\n\n", disarm(&quote("> ", text)))
}

fn answer(mut findings: Findings, session: &str, miss: &str) -> Reply {
    let pin_entry = |pin: &String| entry("[pinned by the user]", pin);
    let passage_entry = |Passage { origin, turn, at_ms, speaker, text }: &Passage| {
        let place = match origin.is_own {
            _ if origin.session == session => "this session".into(),
            true => format!("session {}", one_line(&origin.session, 120)),
            false if session.is_empty() => {
                format!("{} session {}", origin.host, one_line(&origin.session, 120))
            }
            false => format!("another chain, {} session {}", origin.host, one_line(&origin.session, 120)),
        };
        entry(&format!("[turn {turn}, {}] {place}, {}", speaker.name(), time::day(*at_ms)), text)
    };
    let mut left = MAX_ANSWER_CHARS - FRAME_CHARS;
    let mut fits = |entry: String| left.checked_sub(width(&entry)).map(|rest| left = rest).is_some();
    findings.pins.retain(|pin| fits(pin_entry(pin)));
    findings.passages.retain(|passage| fits(passage_entry(passage)));
    tiny_sort::stable::sort_by_key(&mut findings.passages, |passage| !passage.origin.is_own);

    let mut text: String =
        findings.pins.iter().map(pin_entry).chain(findings.passages.iter().map(passage_entry)).collect();
    let is_all_own = findings.passages.iter().all(|passage| passage.origin.is_own);
    let authority = if is_all_own { wording::RECALLED } else { wording::RECALLED_FROM_OTHERS };
    text += &match findings.pins.len() + findings.passages.len() {
        0 => miss.into(),
        shown => format!("{shown} of {} shown. {authority}", findings.matches.max(shown)),
    };
    if findings.missing_pieces > 0 {
        text += &format!(" {} of the record could not be found.", count(findings.missing_pieces, "piece"));
    }
    if findings.unsearched_pieces > 0 {
        text += &format!(" {}", wording::NOT_INDEXED);
    }
    let passage_fields = |Passage { origin, turn, at_ms, speaker, text }: &Passage| {
        json!({
            "handoff": origin.handoff,
            "session": origin.session,
            "host": origin.host,
            "is_own_chain": origin.is_own,
            "at_ms": at_ms,
            "turn": turn,
            "speaker": speaker.name(),
            "text": text,
        })
    };
    let passages: Value = findings.passages.iter().map(passage_fields).collect();
    Reply::new(text, json!({ "passages": passages, "pins": findings.pins, "matches": findings.matches }))
}
