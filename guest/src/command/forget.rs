//! `forget`: withdraws a sentence of the user's, or brings one back.

use super::Reply;
use super::grammar::UNDO;
use super::line::Line;
use crate::history::reader::Reader;
use crate::history::{History, Source, copies, keep_card, pruning};
use crate::host::problem::{Problem, Result};
use crate::ledger::sentences::plain;
use crate::ledger::withdrawn::{Forgotten, Removed};
use crate::ledger::words::Utterance;
use crate::memory::pins::{can_tell_model, note_given, rule_line};
use crate::session::Workspace;
use crate::store::marks::Mark;
use crate::store::parking::{Parked, Selection};
use crate::store::session::Access;
use crate::text::{clean, one_line};
use crate::wording;
use serde_json::json;

const MAX_CHOICES: usize = 10;

pub async fn forget(workspace: &Workspace, line: &Line<'_>) -> Result<Reply> {
    let (source, words) = (workspace.source(), plain(&clean(line.text)));
    let is_undo = line.value(&UNDO).is_some();
    if words.is_empty() && !is_undo {
        return Err(Problem::new("give some words of the sentence to forget"));
    }
    if source.session.is_empty() {
        return Err(Problem::new("this belongs to one session: name it with --session ID"));
    }
    if source.situation.transcript.is_none() && source.own.last_used_day().await?.is_none() {
        return Err(Problem::new("nothing of this session is on record"));
    }
    let (history, _) = History::look(source).await?;
    match is_undo {
        true => restore(workspace, history.forgotten, &words).await,
        false => withdraw(workspace, &history, &words).await,
    }
}

async fn withdraw(workspace: &Workspace, history: &History, words: &str) -> Result<Reply> {
    let (source, live) = (workspace.source(), history.ledger.turns.live());
    let standing = history.ledger.words.iter().filter(|utterance| live.contains(utterance.turn));
    let mut places: Vec<Removed> = standing.flat_map(|utterance| places_in(utterance, words)).collect();
    // Of sentences that are alike, the latest covers the rest.
    places.reverse();
    let found = only_one(places, words, "no sentence of yours holds those words. For a pin, use `unpin`")?;
    for (sentence, _) in &found.0 {
        source.own.add_mark(Mark::Forgotten(*sentence)).await?;
    }
    copies::announce(source).await?;
    retitle(source).await?;
    remove_quotes(source, &found).await?;

    let text = joined(&found);
    let told = match can_tell_model(source.situation) {
        true => workspace.host.inject(format!("{}\n{}", wording::WITHDRAWN, rule_line(&text))).await,
        // The next prompt tells the model of every rule that it was given and that is not pinned.
        false if may_store(source).await? => note_given(source.own, std::slice::from_ref(&text)).await,
        false => Ok(()),
    };
    workspace.journal_failure(told).await;
    let reply = format!(
        "Briefs, recall and exports now leave out “{}”. `/baton forget --undo` brings it back, and only `prune` erases it from the store.",
        one_line(&text, 300)
    );
    Ok(Reply::new(reply, json!({ "forgotten": text })))
}

async fn restore(workspace: &Workspace, forgotten: Removed, words: &str) -> Result<Reply> {
    let (source, marks) = (workspace.source(), workspace.own.forgotten().await?);
    let is_meant = |(sentence, text): &(Forgotten, String)| {
        let text = plain(text);
        marks.iter().any(|mark| mark.covers(*sentence)) && (text.contains(words) || words.contains(&text))
    };
    let meant: Vec<_> = forgotten.0.into_iter().filter(is_meant).collect();
    let whole = Removed(meant.clone());
    let places = match plain(&joined(&whole)) == words && !meant.is_empty() {
        true => vec![whole],
        false => meant.into_iter().map(|sentence| Removed(vec![sentence])).collect(),
    };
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

/// Each place where an utterance holds `words`, as the sentences that they touch.
fn places_in(utterance: &Utterance, words: &str) -> Vec<Removed> {
    let (mut whole, mut spans) = (String::new(), Vec::new());
    for sentence in utterance.sentences() {
        let start = whole.len();
        whole.extend(sentence.split_whitespace().flat_map(|word| [word.to_lowercase(), " ".into()]));
        if !plain(sentence).is_empty() {
            spans.push((start..whole.len(), sentence));
        }
    }
    let place = |(start, _)| {
        let touched = spans.iter().filter(|(span, _)| span.start < start + words.len() && start < span.end);
        Removed(touched.map(|(_, text)| (Forgotten::new(text, utterance), text.trim().into())).collect())
    };
    whole.match_indices(words).map(place).collect()
}

/// The first of the `places`, if they all have the same words or if it is exactly `words`.
fn only_one(places: Vec<Removed>, words: &str, if_none: &str) -> Result<Removed> {
    let mut distinct: Vec<(String, Removed)> = Vec::new();
    for place in places {
        let text = plain(&joined(&place));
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
    sentences.0.iter().map(|(_, text)| text.as_str()).collect::<Vec<_>>().join(" ")
}

async fn may_store(source: Source<'_>) -> Result<bool> {
    Ok(source.settings.records() && source.situation.is_owners() && !pruning::is_pruned(source).await?)
}

/// Brings the card up to date, by which lists name the session and a search knows to read its marks.
async fn retitle(source: Source<'_>) -> Result<()> {
    let Some(reader) = Reader::open(source.own, Access::Shared).await? else { return Ok(()) };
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
    for parked in repository.waiting(Selection::WrittenBy(&own.name)).await? {
        if parked.title.as_ref().is_some_and(|title| sentences.is_quoted_in(title)) {
            repository.park(&Parked { title: None, ..parked }).await?;
        }
    }
    Ok(())
}
