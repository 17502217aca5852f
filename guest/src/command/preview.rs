//! `brief` and `review`: what a handoff would say, with nothing stored.

use super::Reply;
use super::line::Line;
use crate::brief::{self, Request};
use crate::handoff::compose::{Passage, render};
use crate::history::{self, History};
use crate::json;
use crate::problem::{Problem, Result};
use crate::scene::Scene;
use crate::settings::Setting;
use crate::store::chain::{Progress, Terms};
use crate::text::{count, estimate_tokens, one_line, short_number, width};
use crate::wit::NoticeKind;
use crate::wording::{self, notices};

const MAX_DROPPED_SHOWN: usize = 20;

pub async fn brief(scene: &mut Scene, line: &Line<'_>) -> Result<Reply> {
    if let Some(budget) = line.option("--budget") {
        scene.settings.set(Setting::Budget, budget)?;
    }
    let mut progress = Progress::at_start(scene)?;
    while progress.advance(scene).await? {}
    let skipped_lines = report_skipped(scene, &progress).await?;
    progress.ledger.settle();
    let request = Request {
        budget: scene.settings.budget,
        mode: scene.settings.mode,
        origin: history::origin(scene, &progress),
        skipped_lines,
        retrieval: wording::IN_THE_TRANSCRIPT,
        ..Request::default()
    };
    let brief = brief::write(&progress.ledger, &request);
    let fields = json::object([
        ("brief", brief.text.clone().into()),
        ("format", progress.cursor.format().map(|format| format.host()).into()),
        ("budget", request.budget.into()),
        ("chars", width(&brief.text).into()),
        ("carries_on", brief.carries_on.into()),
        ("skipped_lines", skipped_lines.into()),
    ]);
    Ok(Reply::new(brief.text, fields))
}

/// Refuses a transcript with no conversation in it. Returns how many lines could not be read.
pub async fn report_skipped(scene: &Scene, progress: &Progress) -> Result<usize> {
    let skipped = progress.cursor.skipped_lines + usize::from(progress.cursor.ends_in_half_line);
    if progress.ledger.is_empty() {
        return Err(Problem::new(match skipped {
            0 => "the transcript is empty: it holds no message".into(),
            _ => format!("the transcript holds no message that can be read ({})", notices::skipped(skipped)),
        }));
    }
    if skipped > 0 {
        scene.host.notify(NoticeKind::Warning, format!("Baton {}.", notices::skipped(skipped))).await;
    }
    Ok(skipped)
}

pub async fn review(scene: &Scene) -> Result<Reply> {
    let History { thread, mut progress, .. } = History::read(scene).await?;
    report_skipped(scene, &progress).await?;
    let passage = Passage {
        id: None,
        origin: history::origin(scene, &progress),
        terms: &Terms::default(),
        prompt_follows: false,
    };
    let brief = render(scene, &thread.chain, &mut progress, &passage, false).await?;
    let context =
        scene.session.borrow().gauge.level.map_or(progress.ledger.load.estimate(), |level| level.tokens);
    let tokens = estimate_tokens(&brief.text);
    let smaller = 100 - (u64::from(tokens) * 100).div_ceil(context.max(1).into()).min(100);

    let mut text = format!(
        "A handoff now would be about {} tokens in place of {}: {smaller}% smaller.\nIt carries {} of yours, {} of them shortened, and drops {}.",
        short_number(tokens),
        short_number(context),
        count(brief.shown_messages, "message"),
        brief.shortened_messages,
        brief.dropped.len() + progress.ledger.shed_words,
    );
    let latest_dropped = &brief.dropped[brief.dropped.len().saturating_sub(MAX_DROPPED_SHOWN)..];
    let words = progress.ledger.live_words();
    text.extend(latest_dropped.iter().map(|index| {
        format!("\n  dropped [{}] {}", words[*index].turn, one_line(&words[*index].text(), 90))
    }));
    let fields = json::object([
        ("brief", brief.text.clone().into()),
        ("brief_tokens", tokens.into()),
        ("context_tokens", context.into()),
        ("carried_messages", brief.shown_messages.into()),
        ("shortened_messages", brief.shortened_messages.into()),
        ("dropped_turns", brief.dropped.iter().map(|index| words[*index].turn).collect()),
    ]);
    Ok(Reply::new(format!("{text}\n\n{}", brief.text), fields))
}
