//! The model's note on what an extract cannot see. Its failure never stops a handoff.

use crate::host::problem::{Problem, Result};
use crate::host::{HostLink, unexpected};
use crate::ledger::Ledger;
use crate::session::Caller;
use crate::text::{clean, clip};
use crate::wit::{Ability, Effect, NoticeKind, Outcome, Question, Situation};
use crate::wording::{self, notices};

const TIMEOUT_SECONDS: u32 = 45;
/// About twice what 350 words take.
const MAX_NOTE_CHARS: usize = 4_000;

/// On a host with no side call, the text that asks the agent itself, once, as the threshold nears.
pub fn request(caller: &Caller, situation: &Situation) -> Option<String> {
    let mut session = caller.session.borrow_mut();
    let is_near = session
        .thresholds()
        .zip(session.gauge.level)
        .is_some_and(|(lines, level)| level.tokens >= lines.warning);
    let is_wanted = session.active_settings().is_some_and(|settings| settings.wants_note);
    if !is_wanted || situation.can(Ability::AskModel) || !is_near || session.reminders.note_id.is_some() {
        return None;
    }
    Some(wording::tagged_note_request(session.reminders.note_id.insert(format!(
        "{}{}",
        wording::NOTE_ID_START,
        caller.salt(10)
    ))))
}

pub async fn obtain(
    caller: &Caller,
    situation: &Situation,
    ledger: &Ledger,
    last_answer: &str,
) -> Result<String> {
    let id = caller.session.borrow().reminders.note_id.clone();
    let text = match id {
        Some(id) => written_by_agent(ledger, &id)?,
        None if situation.can(Ability::AskModel) => side_call(&caller.host).await?,
        None => {
            return Err(Problem::new(
                "this host has no side call, and the agent had no turn in which to write one",
            ));
        }
    };
    let text = text.trim();
    let note = clean(text).into_owned();
    if note.is_empty() {
        return Err(Problem::new("it was blank"));
    }
    if text == last_answer.trim() || ledger.story.last_said() == Some(&note) {
        return Err(Problem::new("the model gave its previous answer"));
    }
    Ok(clip(&note, MAX_NOTE_CHARS).into())
}

async fn side_call(host: &HostLink) -> Result<String> {
    host.notify(NoticeKind::Started, notices::started(TIMEOUT_SECONDS)).await;
    let question = Question { prompt: wording::side_note_request(), timeout_ms: TIMEOUT_SECONDS * 1000 };
    match host.perform(Effect::AskModel(question)).await? {
        Outcome::Answered(answer) => Ok(answer.text),
        _ => Err(unexpected()),
    }
}

/// The id is random, so text that holds it was written after the request.
fn written_by_agent(ledger: &Ledger, id: &str) -> Result<String> {
    let written = ledger.note.as_deref().ok_or_else(|| Problem::new("the agent did not write one"))?;
    let note = written
        .strip_prefix(id)
        .ok_or_else(|| Problem::new("what the agent wrote is older than the request, or lacks its id"))?;
    // A call's arguments are one text, in which the file's path may follow its content.
    let note = note
        .rsplit_once('\n')
        .filter(|(_, last)| last.ends_with("HANDOFF.md"))
        .map_or(note, |(content, _)| content);
    Ok(note.trim_start_matches(['`', '*', ':']).into())
}
