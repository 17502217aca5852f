//! `recall`: passages of the repository's logs and pins that answer a query, or a page of one step or turn.

pub mod answer;
pub mod request;

use super::Reply;
use super::grammar::FROM;
use super::ids::{self, Named};
use super::verb_line::VerbLine;
use crate::history::links;
use crate::history::record::Record;
use crate::host::problem::{Problem, Result};
use crate::index::Index;
use crate::index::update::{self, Effort};
use crate::memory::{pins, sessions};
use crate::recall::{self, Findings, Page, Passage, Period, Scope};
use crate::session::Workspace;
use crate::setup::internal::Portion;
use crate::store::handoffs::{Handoff, HandoffId};
use crate::store::pins::Pin;
use crate::store::session::{SessionFolder, SessionName};
use crate::text::count;
use crate::wit::ReplyStyle;
use answer::{Labels, MAX_ANSWER_CHARS, page_room};
use request::{Address, RecallRequest};
use serde_json::{Value, json};
use std::collections::btree_map::{BTreeMap, Entry};
use std::rc::Rc;

/// A shell has no session of its own, so the pins of this many of the latest are searched.
const SESSIONS_WITH_PINS: usize = 50;

/// The record that a command is about.
struct Subject {
    folder: SessionFolder,
    record: Record,
}

pub async fn recall(
    workspace: &Workspace,
    line: &VerbLine<'_>,
    tool_arguments: Option<&str>,
    style: ReplyStyle,
) -> Result<Reply> {
    let request = match tool_arguments {
        Some(arguments) => RecallRequest::of_tool(arguments, workspace.stamp.now_ms)?,
        None => RecallRequest::of(line, workspace.stamp.now_ms)?,
    };
    let from = line.value(&FROM);
    let subject = subject(workspace, from, matches!(request, RecallRequest::Open { .. })).await?;
    match request {
        RecallRequest::Search { query, period } => {
            let (mut findings, miss, index) =
                search(workspace, &subject, from.is_none(), &query, period).await?;
            mark_other_work(workspace, &subject, &mut findings).await?;
            let labels = Labels::new(workspace, &findings.passages, index.as_ref());
            match Portion::of(&workspace.situation.host).length {
                Some(length) => findings.passages.truncate(length),
                None => labels.keep_what_fits(&mut findings),
            }
            let is_own_record = |passage: &Passage| subject.record.holds(&passage.origin.name);
            renumber(workspace, findings.passages.iter_mut().filter(|passage| !is_own_record(passage)))
                .await?;
            let fields = fields(workspace, &findings, (1, 1), style).await?;
            Ok(Reply::new(labels.search_answer(&findings, &miss), fields))
        }
        RecallRequest::Open { address, page } => open(workspace, &subject, address, page, style).await,
    }
}

async fn open(
    workspace: &Workspace,
    subject: &Subject,
    address: Address,
    number: u32,
    style: ReplyStyle,
) -> Result<Reply> {
    let mut page = open_page(&subject.record, address, number, MAX_ANSWER_CHARS).await?;
    mark_other_work(workspace, subject, &mut page.findings).await?;
    let text = Labels::new(workspace, &page.findings.passages, None).page_answer(&mut page, address);
    let pages = if page.findings.matches > 0 { page.count } else { 0 };
    let fields = fields(workspace, &page.findings, (number, pages), style).await?;
    Ok(Reply::new(text, fields))
}

pub async fn open_page(record: &Record, address: Address, number: u32, answer_chars: usize) -> Result<Page> {
    let page = match address {
        Address::Step(step) => recall::open_step(record, step, number, page_room(answer_chars)).await?,
        Address::Turn(turn) => recall::open_turn(record, turn, number, page_room(answer_chars)).await?,
    };
    if page.findings.matches > 0 && number > page.count {
        let pages = count(page.count as usize, "page");
        return Err(Problem::new(format!("there is no page {number}: {address} has {pages}")));
    }
    Ok(page)
}

/// A shell has no session, so the one that it names counts as its own.
async fn mark_other_work(workspace: &Workspace, subject: &Subject, findings: &mut Findings) -> Result<()> {
    if !workspace.session_id.is_empty() && !is_own_work(workspace, subject).await? {
        findings.passages.iter_mut().for_each(|passage| Rc::make_mut(&mut passage.origin).is_own = false);
    }
    Ok(())
}

async fn fields(
    workspace: &Workspace,
    findings: &Findings,
    (page, pages): (u32, u32),
    style: ReplyStyle,
) -> Result<Value> {
    // Only a script reads these, and each session's handoffs cost reads.
    if style != ReplyStyle::Json {
        return Ok(Value::Null);
    }
    let (mut passages, mut handoffs) = (Vec::new(), BTreeMap::new());
    for passage in &findings.passages {
        let folder = workspace.repository().session(&passage.origin.name);
        let of_session = match handoffs.entry(folder.name.clone()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(folder.handoffs().await?),
        };
        passages.push(passage_fields(passage, &handoff_of(&folder, of_session, passage).await?));
    }
    Ok(json!({
        "passages": passages,
        "pins": findings.pins,
        "matches": findings.matches,
        "is_complete": !findings.is_partial && findings.damaged_pieces == 0,
        "page": page,
        "pages": pages,
    }))
}

async fn subject(workspace: &Workspace, from: Option<&str>, has_address: bool) -> Result<Subject> {
    let (repository, viewer) = (workspace.repository(), &workspace.own);
    let named = match from {
        Some(name) => Some(ids::find(workspace.source(), repository, name).await?.ok_or_else(ids::unknown)?),
        // Each session numbers its own turns and steps.
        None if has_address && workspace.session_id.is_empty() => latest(workspace).await?,
        None => None,
    };
    let folder = match named {
        Some(Named::Handoff(handoff)) => {
            let record = Record::of_handoff(repository, &handoff, viewer).await?;
            return Subject::new(repository.session(&handoff.own.session), record, viewer).await;
        }
        Some(Named::Session(session)) => session.folder,
        // A shell may name a session that has expired.
        None if workspace.situation.is_shell() && !workspace.own.is_retained().await? => {
            return Ok(Subject { folder: workspace.own.clone(), record: Record::default() });
        }
        None => workspace.own.clone(),
    };
    let record = Record::of_session(&folder, viewer).await?;
    Subject::new(folder, record, viewer).await
}

impl Subject {
    /// Another session's work is read without what the user had Baton forget after taking it.
    async fn new(folder: SessionFolder, mut record: Record, viewer: &SessionFolder) -> Result<Self> {
        if folder.name != viewer.name {
            record.forget(folder.forgotten_by_takers().await?);
        }
        Ok(Self { folder, record })
    }
}

async fn latest(workspace: &Workspace) -> Result<Option<Named>> {
    Ok(match workspace.repository().latest_handoff().await? {
        Some(handoff) => {
            Some(Named::Handoff(links::without_rewound(handoff, workspace.repository()).await?.into()))
        }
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
    period: Period,
) -> Result<(Findings, String, Option<Index>)> {
    let (source, repository) = (workspace.source(), workspace.repository());
    let (is_shell, runs_for_owner) = (source.situation.is_shell(), source.situation.runs_for_owner());
    let effort = Effort::of(source.situation);
    // A store that cannot be written to is still searched, so a failure to update the index is only noted.
    if is_shell && update::is_due(repository).await? {
        let updated = update::catch_up(repository, effort, &[], &workspace.salt(8)).await;
        workspace.journal_failure(updated.map(drop)).await;
    }
    let index = if runs_for_owner { Some(sessions::index(source, repository).await?) } else { None };
    // A pin is a standing rule, and belongs to no period.
    let pins = match period {
        Period::ALWAYS => searched_pins(workspace, subject, has_others, index.as_ref()).await?,
        _ => Vec::new(),
    };
    let scope = Scope {
        record: &subject.record,
        index: index.as_ref(),
        has_others: has_others && runs_for_owner,
        left_out: None,
        limits: if is_shell { &recall::IN_A_SHELL } else { &recall::IN_A_HOST },
        period,
    };
    let findings = recall::search(&scope, &pins, query).await?;
    if !findings.damaged_segments.is_empty() {
        let salt = workspace.salt_for("repair", 8);
        let repaired = update::catch_up(repository, effort, &findings.damaged_segments, &salt).await;
        workspace.journal_failure(repaired.map(drop)).await;
    }
    let miss = miss(&findings, if scope.has_others { "this repository" } else { "this work" }, period);
    Ok((findings, miss, index))
}

/// What to say if a search of `whose` sessions has found nothing.
pub fn miss(findings: &Findings, whose: &str, period: Period) -> String {
    let when = if period == Period::ALWAYS { String::new() } else { format!(" {period}") };
    match findings.sessions {
        0 => format!("Nothing of {whose} is on record{}.", if when.is_empty() { " yet" } else { &when }),
        sessions => format!(
            "Nothing on record matches{when}. The search covered {} of {whose}.",
            count(sessions, "session")
        ),
    }
}

async fn searched_pins(
    workspace: &Workspace,
    subject: &Subject,
    has_others: bool,
    index: Option<&Index>,
) -> Result<Vec<String>> {
    let mut pins = pins::in_force(&workspace.situation, &subject.folder).await?;
    let has_no_session = workspace.session_id.is_empty() && workspace.situation.is_shell() && has_others;
    for row in index.into_iter().filter(|_| has_no_session).flat_map(Index::sessions).take(SESSIONS_WITH_PINS)
    {
        if !row.has(crate::index::table::Flag::Gateway) {
            let folder = workspace.repository().session(&row.name());
            pins.extend(folder.pins().read().await?.into_iter().filter(Pin::is_recorded));
        }
    }
    let mut pins: Vec<String> = pins.into_iter().map(|pin| pin.text).collect();
    pins.sort();
    pins.dedup();
    Ok(pins)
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
async fn handoff_of(
    folder: &SessionFolder,
    handoffs: &[Handoff],
    passage: &Passage,
) -> Result<Option<HandoffId>> {
    match handoffs.iter().find(|handoff| handoff.at_ms >= passage.at_ms) {
        Some(handoff) => Ok(Some(handoff.id.clone())),
        None => Ok(links::as_handoff(folder, None).await?.map(|handoff| handoff.id)),
    }
}

fn passage_fields(
    Passage { origin, turn, at_ms, speaker, step, text }: &Passage,
    handoff: &Option<HandoffId>,
) -> Value {
    json!({
        "handoff": handoff,
        "session": origin.session,
        "host": origin.host,
        "is_own_chain": origin.is_own,
        "at_ms": at_ms,
        "turn": turn,
        "step": step,
        "speaker": speaker.name(),
        "text": text,
    })
}
