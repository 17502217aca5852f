//! Keeps the model's idea of the pins true, and shows the user each pin that they may not have made.

use crate::brief::{disarm, quote};
use crate::history::{History, Log, LogUpdate, Source};
use crate::host::problem::Result;
use crate::session::{Topic, Workspace};
use crate::store::pins::Pin;
use crate::store::session::{SessionFolder, SessionState};
use crate::text::{one_line, width};
use crate::wit::{Ability, Audience, NoticeKind, Situation};
use crate::wording::{self, notices};

/// The project's pins and then the session's, each once. A gateway's chat gets none of the project's.
pub async fn in_force(situation: &Situation, session: &SessionFolder) -> Result<Vec<Pin>> {
    let mut pins =
        if situation.runs_for_owner() { session.repository.pins().read().await? } else { Vec::new() };
    let mut own = session.pins().read().await?;
    own.retain(|pin| pins.iter().all(|wider| wider.text != pin.text));
    pins.append(&mut own);
    Ok(pins)
}

pub fn can_tell_model(situation: &Situation) -> bool {
    situation.can(Ability::Inject) && !situation.is_shell()
}

/// Tells the model what no longer holds of the rules that it was `given`, and which pins are new. Returns whether it did.
pub async fn give_changes(source: Source<'_>, given: &[String]) -> Result<bool> {
    let Source { situation, host, own, .. } = source;
    if !can_tell_model(situation) {
        return Ok(false);
    }
    let holding: Vec<String> = in_force(situation, own).await?.into_iter().map(|pin| pin.text).collect();
    let mut room = situation.inject_room();
    let (withdrawal, withdrawn) = list(wording::WITHDRAWN, given, &holding, &mut room);
    let (addition, new) = list(wording::NEW_PINS, &holding, given, &mut room);
    if withdrawn.is_empty() && new.is_empty() {
        return Ok(false);
    }
    host.inject([withdrawal, addition].concat().trim_end().into()).await?;
    let noted = own.touch_and_change_state(|state| {
        state.given_pins.retain(|rule| !withdrawn.contains(rule) && !new.contains(rule));
        state.given_pins.extend(new);
        state.withdrawn_rules.extend(withdrawn);
    });
    noted.await.map(|()| true)
}

/// The lines for the `rules` that are not among `others`, and those rules. What does not fit goes with the next prompt.
fn list(opening: &str, rules: &[String], others: &[String], room: &mut usize) -> (String, Vec<String>) {
    let (mut text, mut listed) = (format!("{opening}\n"), Vec::new());
    for rule in rules.iter().filter(|rule| !others.contains(rule)) {
        let line = rule_line(rule) + "\n";
        if width(&text) + width(&line) <= *room {
            text += &line;
            listed.push(rule.clone());
        }
    }
    if listed.is_empty() {
        text.clear();
    }
    *room -= width(&text);
    (text, listed)
}

pub fn rule_line(rule: &str) -> String {
    disarm(&quote("- ", rule))
}

/// The session's model has had these rules too.
pub async fn note_given(session: &SessionFolder, rules: &[String]) -> Result<()> {
    if rules.is_empty() {
        return Ok(());
    }
    let noted = session.touch_and_change_state(|state| {
        state.given_pins.retain(|rule| !rules.contains(rule));
        state.given_pins.extend_from_slice(rules)
    });
    noted.await
}

/// The session's model has a new context, which holds these pins and no others.
pub async fn note_context_replaced(session: &SessionFolder, pins: &[String]) -> Result<()> {
    let state = session.state().await?;
    if state.given_pins == pins && state.withdrawn_rules.is_empty() {
        return Ok(());
    }
    let noted = session.touch_and_change_state(|state| {
        (state.given_pins, state.withdrawn_rules) = (pins.into(), Vec::new())
    });
    noted.await
}

/// A rewind may have taken the message that brought or withdrew a rule, so the next prompt tells of each again. It may
/// also have left in the context a brief that tells of some of the rewound turns.
pub async fn note_rewound(update: &LogUpdate<'_>, log: &Log) -> Result<()> {
    let source = update.source;
    let (holding, state) = (in_force(source.situation, source.own).await?, source.own.state().await?);
    let turns_in_brief =
        log.cursor.live_tip.flatten().map_or(0, |row| log.ledger.turns.summarised_after(row));
    let has_old_context = turns_in_brief == 0 && is_handoff_rewound(source, &state, log).await?;
    let mut given = state.given_pins;
    if has_old_context || !state.withdrawn_rules.is_empty() {
        let History { ledger, forgotten, .. } = History::of_log(update, log).await?;
        let forgotten_earlier = forgotten.texts().filter(|_| has_old_context);
        let withdrawn = state.withdrawn_rules.iter().map(String::as_str).chain(forgotten_earlier);
        given.extend(ledger.no_longer_said(withdrawn));
    }
    given.retain(|rule| holding.iter().all(|pin| pin.text != *rule) && !wording::describes_rewind(rule));
    if turns_in_brief > 0 {
        given.push(wording::rewound_in_brief(turns_in_brief));
    }
    if has_old_context {
        given.push(wording::EARLIER_PINS.into());
    }
    note_context_replaced(source.own, &given).await
}

/// Whether the turn of the session's last handoff is gone. The context from before it is then back, with what was withdrawn.
async fn is_handoff_rewound(source: Source<'_>, state: &SessionState, log: &Log) -> Result<bool> {
    let Some(id) = state.last_handoff.as_ref().filter(|id| id.session() == source.own.name) else {
        return Ok(false);
    };
    let turn = source.own.handoff(id).await?.and_then(|handoff| Some(handoff.own.turns.last()?.turn));
    Ok(turn.is_some_and(|turn| !log.ledger.turns.live().contains(turn)))
}

/// The host's own compaction may keep a forgotten sentence and lose its withdrawal. `room` is what the brief has left.
pub fn withdrawal_after_summary(history: &History, pins: &[String], mut room: usize) -> String {
    let sentences = history.ledger.no_longer_said(history.forgotten.texts());
    list(wording::WITHDRAWN, &sentences, pins, &mut room).0.trim_end().into()
}

/// Any script can set a project's pin, so the user is shown each one, once. They also learn of those that wait for them.
pub async fn show_new(workspace: &Workspace) -> Result<()> {
    let (situation, repository) = (&workspace.situation, workspace.repository());
    if !situation.runs_for_owner() {
        return Ok(());
    }
    if situation.audience == Audience::Interactive {
        for (proposed, flag) in
            [(repository.proposed_pins(), " --project"), (workspace.own.proposed_pins(), "")]
        {
            let proposed = proposed.read().await?;
            if !proposed.is_empty() {
                let notice = notices::proposed_pins(&lines(&proposed), flag);
                workspace.tell_once(Topic::Text(&notice), NoticeKind::Warning, &notice).await;
            }
        }
    }
    let new = repository.unshown(repository.pins().read().await?).await?;
    if new.is_empty() {
        return Ok(());
    }
    let notice = notices::new_project_pins(&lines(&new));
    // A script may show no notice, so only a session on screen settles it for the others.
    if situation.audience != Audience::Interactive {
        workspace.tell_once(Topic::Text(&notice), NoticeKind::Warning, &notice).await;
        return Ok(());
    }
    workspace.host.notify(NoticeKind::Warning, notice).await;
    for pin in &new {
        repository.set_shown(pin, true).await?;
    }
    Ok(())
}

fn lines(pins: &[Pin]) -> String {
    pins.iter().map(|pin| format!("\n  {}", one_line(&pin.text, usize::MAX))).collect()
}
