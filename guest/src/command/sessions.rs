//! `sessions`: what is on record, in this repository or in all.

use super::Reply;
use super::grammar::LIST_ALL;
use super::holding::Holding;
use super::verb_line::VerbLine;
use crate::history::Source;
use crate::history::head::Head;
use crate::history::reader::LogReader;
use crate::host::problem::{Problem, Result};
use crate::index::Index;
use crate::index::table::Row;
use crate::memory::ending::Ending;
use crate::memory::predecessor_notice;
use crate::memory::sessions::{self, Recorded};
use crate::session::Workspace;
use crate::setup::internal::Portion;
use crate::store::parking::ParkedFilter;
use crate::store::session::{Access, is_from_file};
use crate::text::count;
use crate::wit::ReplyStyle;
use serde_json::{Value, json};

const MAX_LISTED: usize = 20;
const MAX_CHOICES_LISTED: usize = 5;
/// Each costs a host a read.
const MAX_LISTED_OF_EACH_IN_A_HOST: usize = 5;

pub async fn sessions(workspace: &Workspace, line: &VerbLine<'_>, style: ReplyStyle) -> Result<Reply> {
    let source = workspace.source();
    if line.has(&LIST_ALL) {
        return of_every_repository(source, style).await;
    }
    if !source.situation.runs_for_owner() {
        return Ok(Reply::new("No other session is open to this one.", json!({ "sessions": [] })));
    }
    let index = sessions::index(source, workspace.repository()).await?;
    if style == ReplyStyle::Json {
        return Ok(Reply::new("", with_endings(source, &index).await?));
    }
    // One more shows whether there are others. To count them would double the wait in Claude Code.
    let rows = index.latest(MAX_LISTED + 1, |row| row.is_listed());
    let mut sessions = sessions::read(source, &index, &rows[..rows.len().min(MAX_LISTED)], &[&index]).await?;
    inherit_titles(&mut sessions).await?;
    let mut text = match sessions.is_empty() {
        true => "No session of this repository is on record. `baton import` records earlier ones.".into(),
        false => {
            let baton = source.situation.command_name();
            format!("`{baton} take --from ID` continues one of these:{}", listing(&sessions, sessions.len()))
        }
    };
    if rows.len() > MAX_LISTED {
        text += "\n  and earlier ones, which `baton sessions --all` lists";
    }
    text += &unread_note(&index);
    if let Some(notice) = predecessor_notice(workspace.repository()).await? {
        text += &format!("\n{notice}");
    }
    Ok(Reply::new(text, Value::Null))
}

async fn with_endings(source: Source<'_>, index: &Index) -> Result<Value> {
    let (all, portion) =
        (index.latest(usize::MAX, |row| row.is_listed()), Portion::of(&source.situation.host));
    let rows: Vec<&Row> = all.iter().skip(portion.start).take(portion.length.unwrap_or(usize::MAX)).collect();
    let ids: Vec<&str> = rows.iter().map(|row| row.id()).collect();
    let (waiting, mut sessions) = (index.repository.waiting(ParkedFilter::All).await?, Vec::new());
    for (row, short_id) in rows.iter().zip(sessions::short_ids(&ids, &[index])) {
        // One that has just been erased has no log.
        if let Some(reader) = LogReader::open(&index.repository.session(&row.name()), Access::Shared).await? {
            let session =
                Recorded::new(source, reader.folder.clone(), reader.head.card.clone(), short_id).await;
            let mut fields = fields_of_one(&session);
            fields["ending"] = Ending::of(&session, &reader, &waiting).await?.map(Ending::name).into();
            fields["inherited_title"] = inherited_title(&session).await?.into();
            sessions.push(fields);
        }
    }
    let mut fields = json!({ "sessions": sessions, "unread_sessions": index.unread_sessions });
    if portion.length.is_some() {
        fields["total"] = all.len().into();
    }
    Ok(fields)
}

/// A session that took work may have no prompt of its own. It is listed under that of the session in which the work
/// began, which is looked up each time, so that it goes when that session is erased.
async fn inherited_title(Recorded { folder, card, .. }: &Recorded) -> Result<Option<String>> {
    // What the taker has forgotten may be that very prompt.
    let Some(first) =
        card.first_session.as_ref().filter(|_| card.first_prompt.is_none() && !card.has_forgotten)
    else {
        return Ok(None);
    };
    let first = folder.repository.session(first);
    Ok(match Head::read(&first, Access::Shared).await? {
        Some(Head { card, .. }) if !card.is_gateway && first.is_retained().await? => {
            let mark = if is_from_file(&card.session) { "continued from a file" } else { "continued" };
            card.first_prompt.map(|prompt| format!("({mark}) {prompt}"))
        }
        _ => None,
    })
}

async fn inherit_titles(sessions: &mut [Recorded]) -> Result<()> {
    for session in sessions {
        if let Some(title) = inherited_title(session).await? {
            session.card.first_prompt = Some(title);
        }
    }
    Ok(())
}

fn unread_note(index: &Index) -> String {
    match index.unread_sessions {
        0 => String::new(),
        number => format!(
            "\nThe index has not caught up with {}, which `baton sessions` in a shell lists.",
            count(number, "more session")
        ),
    }
}

async fn of_every_repository(source: Source<'_>, style: ReplyStyle) -> Result<Reply> {
    if !source.situation.is_owner_present() {
        return Err(Problem::new(
            "only the machine's owner, at a prompt or in a shell, can list every repository",
        ));
    }
    let holdings = Holding::of_all(source).await?;
    let indexes: Vec<&Index> = holdings.iter().map(|holding| &holding.index).collect();
    let limit = if source.situation.is_shell() || style == ReplyStyle::Json {
        usize::MAX
    } else {
        MAX_LISTED_OF_EACH_IN_A_HOST
    };
    let (mut parts, mut repositories, mut own) = (Vec::new(), Vec::new(), json!([]));
    for holding in &holdings {
        let rows = holding.index.sessions();
        let mut sessions =
            sessions::read(source, &holding.index, &rows[..rows.len().min(limit)], &indexes).await?;
        if style != ReplyStyle::Json {
            inherit_titles(&mut sessions).await?;
        }
        parts.push(holding.heading() + &listing(&sessions, rows.len()) + &unread_note(&holding.index));
        let mut repository = holding.fields();
        repository["sessions"] = fields(&sessions);
        if holding.repository.name == source.own.repository.name {
            own = fields(&sessions);
        }
        repositories.push(repository);
    }
    let store = &source.situation.host.store_path;
    parts.push(match holdings.is_empty() {
        true => format!("No session is on record in {store}."),
        false => format!(
            "All of this is in {store}. `baton show ID` reads a session, and `baton prune ID` erases it. With a repository's id, `baton prune --repository ID` erases all of its own, and `baton prune --store` erases everything."
        ),
    });
    Ok(Reply::new(
        parts.join("\n\n"),
        json!({ "sessions": own, "repositories": repositories, "store": store }),
    ))
}

/// The first few of the sessions that the user could have meant.
pub fn choices(sessions: &[Recorded]) -> String {
    listing(&sessions[..sessions.len().min(MAX_CHOICES_LISTED)], sessions.len())
}

/// `sessions` are the first of `total`.
fn listing(sessions: &[Recorded], total: usize) -> String {
    let more = total.saturating_sub(sessions.len());
    let more = (more > 0).then(|| format!("{more} more, which `baton sessions --all` lists"));
    sessions.iter().map(Recorded::entry).chain(more).map(|entry| format!("\n  {entry}")).collect()
}

pub fn fields(sessions: &[Recorded]) -> Value {
    sessions.iter().map(fields_of_one).collect()
}

pub fn fields_of_one(Recorded { folder, card, short_id, is_running }: &Recorded) -> Value {
    json!({
        "session": card.session,
        "short_id": short_id,
        "chain": card.first_session.as_ref().unwrap_or(&folder.name),
        "host": card.host,
        "folder": card.folder,
        "branch": card.branch,
        "first_prompt": card.first_prompt,
        "active_ms": card.active_ms,
        "is_interactive": card.is_interactive,
        "is_running": is_running,
        "is_from_file": is_from_file(&card.session),
        "bytes": card.bytes(),
    })
}
