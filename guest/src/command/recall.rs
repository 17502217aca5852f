//! `recall`: passages of the repository's logs and pins that answer a query, or one whole turn.

use super::Reply;
use super::grammar::{FROM, TURN};
use super::ids::{self, Named};
use super::line::Line;
use crate::brief::{disarm, quote};
use crate::history::record::Record;
use crate::host::problem::{Problem, Result};
use crate::index::Index;
use crate::index::upkeep::{self, Effort};
use crate::memory::{pins, sessions};
use crate::recall::{self, Findings, Passage, Scope};
use crate::session::Workspace;
use crate::settings::amount::refusal;
use crate::store::handoffs::HandoffId;
use crate::store::pins::Pin;
use crate::store::session::{SessionFolder, SessionName};
use crate::text::{count, one_line, time, width};
use crate::wit::ReplyStyle;
use crate::wording;
use serde_json::{Value, json};
use std::collections::btree_map::{BTreeMap, Entry};
use std::rc::Rc;

const MAX_ANSWER_CHARS: usize = 8_000;
/// What the line after the passages can take, without its caveats.
const FRAME_CHARS: usize = 300;
const MAX_QUERY_CHARS: usize = 400;
/// A shell has no session of its own, so the pins of this many of the latest are searched.
const SESSIONS_WITH_PINS: usize = 50;

/// The record that a command is about.
struct Subject {
    folder: SessionFolder,
    record: Record,
}

pub async fn recall(workspace: &Workspace, line: &Line<'_>, style: ReplyStyle) -> Result<Reply> {
    let turn = line
        .value(&TURN)
        .map(|turn| turn.parse::<u32>().map_err(|_| refusal(turn, "is not the number of a turn")));
    let (turn, from) = (turn.transpose()?, line.value(&FROM));
    if line.text.is_empty() == turn.is_none() {
        return Err(Problem::new("give either words to search for, or `--turn N`"));
    }
    if width(line.text) > MAX_QUERY_CHARS {
        return Err(Problem::new(format!(
            "a query has {MAX_QUERY_CHARS} characters at most: give its telling words"
        )));
    }
    let subject = subject(workspace, from, turn.is_some()).await?;
    let (mut findings, miss, index) = match turn {
        Some(turn) => {
            let findings = recall::open_turn(&subject.record, turn, MAX_ANSWER_CHARS - FRAME_CHARS).await?;
            (findings, format!("This session's record has no turn {turn}."), None)
        }
        None => search(workspace, &subject, from.is_none(), line.text).await?,
    };
    // A shell has no session, so the one that it names counts as its own.
    if !workspace.session_id.is_empty() && !is_own_work(workspace, &subject).await? {
        findings.passages.iter_mut().for_each(|passage| Rc::make_mut(&mut passage.origin).is_own = false);
    }
    let is_own_record = |passage: &Passage| subject.record.holds(&passage.origin.name);
    let labels = Labels::new(workspace, &findings.passages, index.as_ref());
    labels.keep_what_fits(&mut findings);
    renumber(workspace, findings.passages.iter_mut().filter(|passage| !is_own_record(passage))).await?;

    let mut passages = Vec::new();
    for passage in findings.passages.iter().filter(|_| style == ReplyStyle::Json) {
        passages.push(passage_fields(passage, &handoff_of(workspace, passage).await?));
    }
    let fields = json!({
        "passages": passages,
        "pins": findings.pins,
        "matches": findings.matches,
        "is_complete": !findings.is_partial && findings.missing_pieces == 0,
    });
    Ok(Reply::new(labels.answer(&findings, &miss), fields))
}

async fn subject(workspace: &Workspace, from: Option<&str>, opens_turn: bool) -> Result<Subject> {
    let (repository, viewer) = (workspace.repository(), &workspace.own);
    let named = match from {
        Some(name) => Some(ids::find(workspace.source(), repository, name).await?.ok_or_else(ids::unknown)?),
        // Each session numbers its own turns.
        None if opens_turn && workspace.session_id.is_empty() => latest(workspace).await?,
        None => None,
    };
    let folder = match named {
        Some(Named::Handoff(handoff)) => {
            let record = Record::of_handoff(repository, &handoff, viewer).await?;
            return Ok(Subject { folder: repository.session(&handoff.own.session), record });
        }
        Some(Named::Session(session)) => session.folder,
        // A shell may name a session that has expired.
        None if workspace.situation.is_shell() && !workspace.own.is_retained().await? => {
            return Ok(Subject { folder: workspace.own.clone(), record: Record::default() });
        }
        None => workspace.own.clone(),
    };
    Ok(Subject { record: Record::of_session(&folder, viewer).await?, folder })
}

async fn latest(workspace: &Workspace) -> Result<Option<Named>> {
    Ok(match workspace.repository().latest_handoff().await? {
        Some(handoff) => Some(Named::Handoff(handoff.into())),
        None => sessions::likely_last(workspace.source())
            .await?
            .into_iter()
            .next()
            .map(|last| Named::Session(last.into())),
    })
}

async fn is_own_work(workspace: &Workspace, subject: &Subject) -> Result<bool> {
    let name = &subject.folder.name;
    if *name == workspace.own.name {
        return Ok(true);
    }
    // A session that has gone on since it was taken has turns that this one never had.
    let links = workspace.own.state().await?.links;
    let is_held = |stretch: &crate::history::record::Stretch| {
        let linked = links.iter().find(|link| link.session == stretch.link.session);
        stretch.link.session == workspace.own.name
            || linked.is_some_and(|link| link.last_turn() >= stretch.link.last_turn())
    };
    Ok(subject.record.stretches.iter().all(is_held))
}

/// Also returns what to say if nothing is found, and the index.
async fn search(
    workspace: &Workspace,
    subject: &Subject,
    has_others: bool,
    query: &str,
) -> Result<(Findings, String, Option<Index>)> {
    let (source, repository) = (workspace.source(), workspace.repository());
    let (is_shell, is_owners) = (source.situation.is_shell(), source.situation.is_owners());
    let effort = if is_shell { Effort::LARGE } else { Effort::SMALL };
    // A store that cannot be written to is still searched, so neither step's failure counts here.
    if is_shell && upkeep::is_due(repository).await? {
        _ = upkeep::catch_up(repository, effort, &[], &workspace.salt(8)).await;
    }
    let index = if is_owners { Some(sessions::index(source, repository).await?) } else { None };
    let mut pins = pins::in_force(source.situation, &subject.folder).await?;
    let has_no_session = workspace.session_id.is_empty() && is_shell && has_others;
    for row in index.iter().filter(|_| has_no_session).flat_map(Index::sessions).take(SESSIONS_WITH_PINS) {
        if !row.has(crate::index::table::Flag::Gateway) {
            pins.extend(
                repository.session(&row.name()).pins().read().await?.into_iter().filter(Pin::is_recorded),
            );
        }
    }
    let mut pins: Vec<String> = pins.into_iter().map(|pin| pin.text).collect();
    pins.sort();
    pins.dedup();

    let scope = Scope {
        record: &subject.record,
        index: index.as_ref(),
        has_others: has_others && is_owners,
        is_shell,
    };
    let findings = recall::search(&scope, &pins, query).await?;
    if !findings.damaged_segments.is_empty() {
        _ = upkeep::catch_up(
            repository,
            effort,
            &findings.damaged_segments,
            &workspace.salt_for("repair", 8),
        )
        .await;
    }
    let whose = if scope.has_others { "this repository" } else { "this work" };
    let miss = match findings.sessions {
        0 => format!("Nothing of {whose} is on record yet."),
        sessions => format!(
            "Nothing on record matches. The search covered {} of {whose}.",
            count(sessions, "session")
        ),
    };
    Ok((findings, miss, index))
}

/// Gives other sessions' passages the numbers by which `--from` and `--turn` open them.
async fn renumber(workspace: &Workspace, passages: impl Iterator<Item = &mut Passage>) -> Result<()> {
    let mut records: BTreeMap<SessionName, Record> = BTreeMap::new();
    for passage in passages.filter(|passage| passage.origin.continues_others) {
        let record = match records.entry(passage.origin.name.clone()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let record = Record::numbers_of(&workspace.repository().session(new.key())).await?;
                new.insert(record)
            }
        };
        passage.turn = record.number(&passage.origin.name, passage.turn);
    }
    Ok(())
}

/// The first handoff of a passage's session that holds it or, if none does yet, an id for the session as it stands.
async fn handoff_of(workspace: &Workspace, passage: &Passage) -> Result<Option<HandoffId>> {
    let folder = workspace.repository().session(&passage.origin.name);
    match folder.handoffs().await?.into_iter().find(|handoff| handoff.at_ms >= passage.at_ms) {
        Some(handoff) => Ok(Some(handoff.id)),
        None => Ok(crate::history::links::as_handoff(&folder, None).await?.map(|handoff| handoff.id)),
    }
}

fn passage_fields(
    Passage { origin, turn, at_ms, speaker, text }: &Passage,
    handoff: &Option<HandoffId>,
) -> Value {
    json!({
        "handoff": handoff,
        "session": origin.session,
        "host": origin.host,
        "is_own_chain": origin.is_own,
        "at_ms": at_ms,
        "turn": turn,
        "speaker": speaker.name(),
        "text": text,
    })
}

/// How an answer names the sessions that its passages are from.
struct Labels {
    own: Option<SessionName>,
    short_ids: BTreeMap<SessionName, String>,
}

impl Labels {
    fn new(workspace: &Workspace, passages: &[Passage], index: Option<&Index>) -> Self {
        let ids: Vec<&str> = passages.iter().map(|passage| passage.origin.session.as_str()).collect();
        let short_ids = match index {
            Some(index) => sessions::short_ids(&ids, &[index]),
            None => ids,
        };
        let names = passages.iter().map(|passage| passage.origin.name.clone());
        Self {
            own: (!workspace.session_id.is_empty()).then(|| workspace.own.name.clone()),
            short_ids: names.zip(short_ids.iter().map(|id| one_line(id, 120))).collect(),
        }
    }

    fn entry(&self, Passage { origin, turn, at_ms, speaker, text }: &Passage) -> String {
        let id = &self.short_ids[&origin.name];
        let place = match &self.own {
            Some(own) if origin.name == *own => "this session".into(),
            _ if origin.is_own => format!("session {id}"),
            None => format!("{} session {id}", origin.host),
            Some(_) => format!("other work, {} session {id}", origin.host),
        };
        quoted(&format!("[turn {turn}, {}] {place}, {}", speaker.name(), time::day(*at_ms)), text)
    }

    /// The own work's passages then stand first.
    fn keep_what_fits(&self, findings: &mut Findings) {
        let mut left = MAX_ANSWER_CHARS - FRAME_CHARS - width(&caveats(findings));
        let mut fits = |entry: String| left.checked_sub(width(&entry)).map(|rest| left = rest).is_some();
        findings.pins.retain(|pin| fits(pin_entry(pin)));
        findings.passages.retain(|passage| fits(self.entry(passage)));
        findings.passages.sort_by_key(|passage| !passage.origin.is_own);
    }

    fn answer(&self, findings: &Findings, miss: &str) -> String {
        let passages = findings.passages.iter().map(|passage| self.entry(passage));
        let mut text: String = findings.pins.iter().map(|pin| pin_entry(pin)).chain(passages).collect();
        let is_all_own = findings.passages.iter().all(|passage| passage.origin.is_own);
        let authority = if is_all_own { wording::RECALLED } else { wording::RECALLED_FROM_OTHERS };
        text += &match findings.pins.len() + findings.passages.len() {
            0 => miss.into(),
            shown => {
                format!("{shown} of {}{}{authority}", findings.matches.max(shown), wording::RECALL_CLOSING)
            }
        };
        text + &caveats(findings)
    }
}

fn caveats(findings: &Findings) -> String {
    let mut text = String::new();
    if findings.missing_pieces > 0 {
        text += &format!(" {} of the record could not be found.", count(findings.missing_pieces, "piece"));
    }
    if findings.has_withdrawn {
        text += &format!(" {}", wording::WITHOUT_WITHDRAWN);
    }
    if findings.is_partial {
        text += &format!(" {}", wording::NOT_ALL_READ);
    }
    text
}

fn pin_entry(pin: &str) -> String {
    quoted("[pinned by the user]", pin)
}

/// Every line of a passage is quoted, so that no text can pass for a label.
fn quoted(label: &str, text: &str) -> String {
    format!("{label}\n{}\n\n", disarm(&quote("> ", text)))
}
