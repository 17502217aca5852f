//! `brief` and `review`: what a handoff would say, with nothing stored.

use super::Reply;
use super::grammar::BUDGET;
use super::omissions;
use super::verb_line::VerbLine;
use crate::brief::{self, Request};
use crate::handoff::compose::Draft;
use crate::handoff::render::{HandoffFacts, Rendering, Standing, Transport};
use crate::history::{self, History, Source};
use crate::host::HostLink;
use crate::host::problem::{Problem, Result};
use crate::ledger::Ledger;
use crate::ledger::withdrawn::Forgotten;
use crate::session::Workspace;
use crate::settings::CHARS_PER_TOKEN;
use crate::settings::Setting;
use crate::store::handoffs::{Details, Handoff};
use crate::store::marks::Rewind;
use crate::text::{count, estimate_tokens, short_number, width};
use crate::transcript::cursor::Cursor;
use crate::transcript::event::Event;
use crate::wit::NoticeKind;
use crate::wording::{self, notices};
use serde_json::{Value, json};

pub async fn brief(workspace: &mut Workspace, line: &VerbLine<'_>) -> Result<Reply> {
    let identified = workspace.identify_transcript().await;
    let (source, mut settings) = (workspace.source(), workspace.settings.clone());
    if let Some(budget) = line.value(&BUDGET) {
        settings.set(Setting::Budget, budget)?;
    }
    // This verb also serves where the store cannot be used.
    let stored = match identified.and(StoredState::read(source).await) {
        Ok(stored) => stored,
        Err(problem) => {
            source.host.notify(NoticeKind::Warning, notices::withdrawals_unknown(&problem)).await;
            StoredState::default()
        }
    };
    let (ledger, cursor) = read_ledger(source, &stored).await?;
    let skipped_lines = report_skipped(source.host, &ledger, &cursor).await?;
    let request = Request {
        budget: settings.budget(None),
        mode: settings.mode,
        origin: source.origin(&cursor),
        skipped_lines,
        retrieval: wording::IN_THE_TRANSCRIPT,
        ..Request::default()
    };
    let brief = brief::write(&ledger, &request);
    let fields = json!({
        "brief": brief.text,
        "format": cursor.format().map(|format| format.host()),
        "budget": request.budget,
        "chars": width(&brief.text),
        "carries_on": brief.carries_on,
        "skipped_lines": skipped_lines,
    });
    Ok(Reply::new(brief.text, fields))
}

/// What the store knows of a session, and its transcript does not say.
#[derive(Default)]
struct StoredState {
    rewinds: Vec<Rewind>,
    forgotten: Vec<Forgotten>,
    has_taken_work: bool,
}

impl StoredState {
    async fn read(source: Source<'_>) -> Result<Self> {
        Ok(Self {
            rewinds: source.own.rewinds().await?,
            forgotten: source.own.forgotten().await?,
            has_taken_work: !source.own.state().await?.links.is_empty(),
        })
    }
}

async fn read_ledger(source: Source<'_>, stored: &StoredState) -> Result<(Ledger, Cursor)> {
    // The transcript has the work that was taken only as a brief, with all that has been withdrawn from it since.
    if stored.has_taken_work {
        let (history, log) = History::look(source).await?;
        return Ok((history.ledger, log.cursor));
    }
    let (mut ledger, cursor) = history::read_transcript_alone(source).await?;
    let marked = Rewind::after(&stored.rewinds, ledger.intake.latest_ms.unwrap_or(0));
    if cursor.live_tip.or(marked.map(|rewind| rewind.tip)).is_some_and(|tip| ledger.turns.go_to(tip)) {
        ledger.add(Event::Moved, None);
    }
    ledger.forget(&stored.forgotten);
    ledger.settle();
    Ok((ledger, cursor))
}

/// Refuses a transcript with no conversation in it. Returns how many lines could not be read.
pub async fn report_skipped(host: &HostLink, ledger: &Ledger, cursor: &Cursor) -> Result<usize> {
    let skipped = cursor.skipped_lines + usize::from(cursor.ends_in_half_line);
    if ledger.is_empty() {
        return Err(Problem::new(match skipped {
            0 => "the transcript is empty: it holds no message".into(),
            _ => format!("the transcript holds no message that can be read ({})", notices::skipped(skipped)),
        }));
    }
    if skipped > 0 {
        host.notify(NoticeKind::Warning, format!("Baton {}.", notices::skipped(skipped))).await;
    }
    Ok(skipped)
}

pub async fn review(workspace: &Workspace) -> Result<Reply> {
    let (draft, history) = Draft::look(workspace).await?;
    let skipped_lines = report_skipped(&workspace.host, &history.ledger, &draft.log.cursor).await?;

    let id = draft.next_id(&workspace.salt(6));
    let handoff = Handoff { skipped_lines, ..draft.handoff(&id, &Details::default()) };
    let transport = if workspace.situation.is_shell() { Transport::Parked } else { Transport::Direct };
    let rendering = Rendering::prepare(workspace, None, &history, transport).await?;
    let facts = HandoffFacts {
        handoff: &handoff,
        standing: Standing::Passing,
        is_new: true,
        prompt_follows: false,
        recent: &[],
        carried_images: 0,
        later_prompts: 0,
    };
    let brief = rendering.write(workspace, &facts);
    let steps = match rendering.sizes.recent_bytes / CHARS_PER_TOKEN as u32 {
        tokens if tokens > 0 && transport == Transport::Direct => {
            format!(" Up to {} tokens of recent steps would follow it.", short_number(tokens))
        }
        _ => String::new(),
    };
    let context =
        workspace.session.borrow().gauge.level.map_or(history.ledger.load.estimate(), |level| level.tokens);
    let tokens = estimate_tokens(&brief.text);
    let smaller = 100 - (u64::from(tokens) * 100).div_ceil(context.max(1).into()).min(100);

    let mut text = format!(
        "The brief would be about {} tokens in place of {}: {smaller}% smaller.{steps}\nIt carries {} of yours, {} of them shortened, and drops {}.",
        short_number(tokens),
        short_number(context),
        count(brief.shown_messages, "message"),
        brief.shortened_messages,
        brief.dropped.len() + history.ledger.shed_words,
    );
    let words = history.ledger.live_words();
    let dropped: Vec<_> = brief.dropped.iter().map(|index| words[*index]).collect();
    for line in omissions::of_words(&dropped).into_iter().chain(omissions::of_steps(&brief.omissions)) {
        text += &format!("\n{line}");
    }
    let fields = json!({
        "brief": brief.text,
        "brief_tokens": tokens,
        "context_tokens": context,
        "carried_messages": brief.shown_messages,
        "shortened_messages": brief.shortened_messages,
        "dropped_turns": dropped.iter().map(|utterance| utterance.turn).collect::<Value>(),
        "omitted_steps": omissions::fields(&brief.omissions),
    });
    Ok(Reply::new(format!("{text}\n\n{}", brief.text), fields))
}
