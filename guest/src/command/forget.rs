//! `forget`: withdraws a sentence of the user's, or brings one back.

use super::Reply;
use super::grammar::UNDO;
use super::verb_line::VerbLine;
use crate::history::gaps::Gaps;
use crate::history::reader::LogReader;
use crate::history::record::Record;
use crate::history::{History, Source, fork_points, keep_card, pruned};
use crate::host::problem::{Problem, Result};
use crate::ledger::Ledger;
use crate::ledger::places::sought;
use crate::ledger::sentences::sentences;
use crate::ledger::withdrawn::Removed;
use crate::ledger::words::Utterance;
use crate::memory::pins::{self, can_tell_model, rule_line};
use crate::session::Workspace;
use crate::store::marks::Mark;
use crate::store::parking::{Parked, ParkedFilter};
use crate::store::session::Access;
use crate::text::{clean, one_line, printable};
use crate::wording::{self, notices};
use serde_json::json;

const MAX_CHOICES: usize = 10;

pub async fn forget(workspace: &Workspace, line: &VerbLine<'_>) -> Result<Reply> {
    let (source, words) = (workspace.source(), sought(&clean(line.text)));
    let is_undo = line.has(&UNDO);
    if words.is_empty() && !is_undo {
        return Err(Problem::new("give some words of the sentence to forget"));
    }
    if source.session.is_empty() {
        return Err(Problem::new("this belongs to one session: name it with --session ID"));
    }
    if source.situation.is_agents_shell() {
        return Err(Problem::new(notices::only_the_user_may("/baton forget")));
    }
    if source.situation.transcript.is_none() && source.own.last_used_day().await?.is_none() {
        return Err(Problem::new("nothing of this session is on record"));
    }
    let (history, log) = History::look(source).await?;
    match is_undo {
        true => restore(workspace, &log.ledger, &words).await,
        false => withdraw(workspace, &history, &words).await,
    }
}

async fn withdraw(workspace: &Workspace, history: &History, words: &str) -> Result<Reply> {
    let (source, live) = (workspace.source(), history.ledger.turns.live());
    let standing = history.ledger.words.iter().filter(|utterance| live.contains(utterance.turn));
    let mut places: Vec<Removed> = standing.flat_map(|utterance| utterance.places_of(words)).collect();
    if places.is_empty() {
        let marks = source.own.forgotten().await?;
        let search = |mut utterance: Utterance| {
            utterance.forget(&marks);
            places.extend(utterance.places_of(words))
        };
        read_recorded_words(source, search).await?;
    }
    // Of sentences that are alike, the latest covers the rest.
    places.reverse();
    let found = only_one(places, words, "no sentence of yours holds those words. For a pin, use `unpin`")?;
    for (sentence, _) in &found.0 {
        source.own.add_mark(Mark::Forgotten(*sentence)).await?;
    }
    fork_points::announce(source).await?;
    retitle(source).await?;
    remove_quotes(source, &found).await?;

    let text = joined(&found);
    let pins = pins::in_force(source.situation, source.own).await?;
    let mut pinned = pins.iter().flat_map(|pin| sentences(&pin.text));
    let is_pinned = pinned.any(|pinned| found.texts().any(|text| sought(text) == sought(pinned)));
    let quoted = one_line(&text, 300);
    let (unpin, undo) = (as_typed_here(workspace, "unpin"), as_typed_here(workspace, "forget --undo"));
    let reply = if is_pinned {
        format!("“{quoted}” is gone from your words, but a pin still says it. `{unpin}` drops that.")
    } else {
        workspace.journal_failure(tell_withdrawn(source, &found).await).await;
        format!(
            "Briefs, recall and exports now leave out “{quoted}”\n`{undo}` brings it back, and only `prune` erases it from the store."
        )
    };
    Ok(Reply::new(reply, json!({ "forgotten": text })))
}

/// A shell has no session of its own, so a command there must name this one.
fn as_typed_here(workspace: &Workspace, line: &str) -> String {
    match workspace.situation.is_shell() {
        true => format!(
            "baton {line} --session {}",
            wording::portable::for_shell(&printable(&workspace.session_id))
        ),
        false => format!("/baton {line}"),
    }
}

async fn tell_withdrawn(source: Source<'_>, sentences: &Removed) -> Result<()> {
    let (can_tell, text) = (can_tell_model(source.situation), joined(sentences));
    if can_tell {
        source.host.inject(format!("{}\n{}", wording::WITHDRAWN, rule_line(&text))).await?;
    }
    if may_store(source, sentences).await? {
        let noted = source.own.touch_and_change_state(|state| match can_tell {
            true => state.withdrawn_rules.push(text),
            // The next prompt withdraws every rule that the model was given and that is not pinned.
            false => state.given_pins.push(text),
        });
        noted.await?;
    }
    Ok(())
}

/// `own` is the session's ledger, with nothing taken out.
async fn restore(workspace: &Workspace, own: &Ledger, words: &str) -> Result<Reply> {
    let (source, marks) = (workspace.source(), workspace.own.forgotten().await?);
    let mut places: Vec<Removed> = Vec::new();
    let mut search = |utterance: &Utterance| {
        for place in utterance.forgotten_places(&marks) {
            let text = sought(&joined(&place));
            let is_new = places.iter().all(|known| sought(&joined(known)) != text);
            if is_new && (text.contains(words) || words.contains(&text)) {
                places.push(place);
            }
        }
    };
    if !marks.is_empty() {
        own.words.iter().for_each(&mut search);
        read_recorded_words(source, |utterance| search(&utterance)).await?;
    }
    // The words may span several sentences, as they may have when they were forgotten.
    let whole = Removed(places.iter().flat_map(|place| place.0.clone()).collect());
    if !places.is_empty() && sought(&joined(&whole)) == words {
        places = vec![whole];
    }
    let none = if words.is_empty() {
        "nothing was forgotten in this session"
    } else {
        "nothing with those words was forgotten in this session"
    };
    let found = only_one(places, words, none)?;
    for mark in
        marks.iter().filter(|mark| found.0.iter().any(|(sentence, _)| mark.sentence == sentence.sentence))
    {
        source.own.remove_mark(&Mark::Forgotten(*mark)).await?;
    }
    retitle(source).await?;

    let text = joined(&found);
    if source.own.state().await?.given_pins.iter().any(|rule| found.is_quoted_in(rule)) {
        source.own.change_state(|state| state.given_pins.retain(|rule| !found.is_quoted_in(rule))).await?;
    }
    if can_tell_model(source.situation) {
        let told = workspace.host.inject(format!("{}\n{}", wording::RESTORED, rule_line(&text))).await;
        workspace.journal_failure(told).await;
    }
    Ok(Reply::new(format!("“{}” counts again.", one_line(&text, 300)), json!({ "restored": text })))
}

/// A ledger sheds some words of a long session, which recall still finds.
async fn read_recorded_words(source: Source<'_>, each: impl FnMut(Utterance)) -> Result<()> {
    Record::of_session(source.own, source.own).await?.read_words(each).await
}

/// The first of the `places`, if they all have the same words or if it is exactly `words`.
fn only_one(places: Vec<Removed>, words: &str, if_none: &str) -> Result<Removed> {
    let mut distinct: Vec<(String, Removed)> = Vec::new();
    for place in places {
        let text = sought(&joined(&place));
        if text == words {
            return Ok(place);
        }
        if distinct.len() <= MAX_CHOICES && distinct.iter().all(|(known, _)| *known != text) {
            distinct.push((text, place));
        }
    }
    if distinct.len() > 1 {
        let choices = distinct.iter().take(MAX_CHOICES);
        let choices: String =
            choices.map(|(_, place)| format!("\n  {}", one_line(&joined(place), 160))).collect();
        return Err(Problem::new(format!(
            "several sentences could be meant, so give more words of one:{choices}"
        )));
    }
    distinct.pop().map(|(_, place)| place).ok_or_else(|| Problem::new(if_none))
}

fn joined(sentences: &Removed) -> String {
    sentences.texts().collect::<Vec<_>>().join(" ")
}

async fn may_store(source: Source<'_>, sentences: &Removed) -> Result<bool> {
    let gaps = Gaps::of(source).await?;
    let was_off = sentences.0.iter().any(|(said, _)| gaps.hide(u64::MAX, Some(said.until), source.now_ms()));
    Ok(!was_off
        && source.settings.records()
        && source.situation.runs_for_owner()
        && !pruned::is_pruned(source).await?)
}

/// Brings the card up to date, by which lists name the session and a search knows to read its marks.
async fn retitle(source: Source<'_>) -> Result<()> {
    let Some(reader) = LogReader::open(source.own, Access::Shared).await? else { return Ok(()) };
    let (ledger, forgotten) = (reader.ledger_at(reader.head.card.end).await?, source.own.forgotten().await?);
    let first_prompt = ledger.first_words(&forgotten);
    keep_card(source, |card| (card.first_prompt, card.has_forgotten) = (first_prompt, !forgotten.is_empty()))
        .await
}

/// Stored briefs and exports may quote the sentences, and can all be made again.
async fn remove_quotes(source: Source<'_>, sentences: &Removed) -> Result<()> {
    let (own, repository) = (source.own, &source.own.repository);
    for session in own.continued_by().await?.iter().chain([&own.name]) {
        own.store().remove(&repository.session(session).quoted()).await?;
    }
    for parked in repository.waiting(ParkedFilter::WrittenBy(&own.name)).await? {
        if parked.title.as_ref().is_some_and(|title| sentences.is_quoted_in(title)) {
            repository.park(&Parked { title: None, ..parked }).await?;
        }
    }
    Ok(())
}
