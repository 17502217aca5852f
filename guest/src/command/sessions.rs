//! `sessions`: what is on record, in this repository or in all.

use super::Reply;
use super::grammar::EVERYWHERE;
use super::verb_line::VerbLine;
use crate::history::Source;
use crate::history::reader::Reader;
use crate::host::problem::{Problem, Result};
use crate::index::Index;
use crate::index::table::Row;
use crate::memory::ending::Ending;
use crate::memory::predecessor_notice;
use crate::memory::sessions::{self, Recorded};
use crate::session::Workspace;
use crate::setup::internal::Portion;
use crate::store::parking::Selection;
use crate::store::repository::Repository;
use crate::store::session::{Access, is_from_file};
use crate::text::{count, one_line, printable, size};
use crate::wit::ReplyStyle;
use serde_json::{Value, json};

const MAX_LISTED: usize = 20;
/// Each costs a host a read.
const MAX_LISTED_OF_EACH_IN_A_HOST: usize = 5;

pub async fn sessions(workspace: &Workspace, line: &VerbLine<'_>, style: ReplyStyle) -> Result<Reply> {
    let source = workspace.source();
    if line.value(&EVERYWHERE).is_some() {
        return of_every_repository(source, style).await;
    }
    if !source.situation.is_owners() {
        return Ok(Reply::new("No other session is open to this one.", json!({ "sessions": [] })));
    }
    let index = sessions::index(source, workspace.repository()).await?;
    if style == ReplyStyle::Json {
        return Ok(Reply::new("", with_endings(source, &index).await?));
    }
    // One more shows whether there are others. To count them would double the wait in Claude Code.
    let rows = index.latest(MAX_LISTED + 1, |row| row.is_listed());
    let sessions = sessions::read(source, &index, &rows[..rows.len().min(MAX_LISTED)], &[&index]).await?;
    let mut text = match sessions.is_empty() {
        true => "No session of this repository is on record. `baton import` records earlier ones.".into(),
        false => {
            format!("`/baton take --from ID` continues one of these:{}", listing(&sessions, sessions.len()))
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
    let (waiting, mut sessions) = (index.repository.waiting(Selection::All).await?, Vec::new());
    for (row, short_id) in rows.iter().zip(sessions::short_ids(&ids, &[index])) {
        // One that has just been erased has no log.
        if let Some(reader) = Reader::open(&index.repository.session(&row.name()), Access::Shared).await? {
            let session =
                Recorded::new(source, reader.folder.clone(), reader.head.card.clone(), short_id).await;
            let mut fields = fields_of_one(&session);
            fields["ending"] = Ending::of(&session, &reader, &waiting).await?.map(Ending::name).into();
            sessions.push(fields);
        }
    }
    let mut fields = json!({ "sessions": sessions });
    if portion.length.is_some() {
        fields["total"] = all.len().into();
    }
    Ok(fields)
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

/// All that the store holds of one repository.
pub struct Holding {
    pub repository: Repository,
    path: Option<String>,
    index: Index,
    pins: usize,
    /// Those that are on the disk and not shown, since they have expired or hold only notes of Baton's.
    unlisted: usize,
}

impl Holding {
    /// None if it holds nothing.
    pub async fn of(source: Source<'_>, repository: Repository) -> Result<Option<Self>> {
        let (folders, pins) =
            (repository.session_names().await?.len(), repository.pins().read().await?.len());
        if folders + pins == 0 {
            return Ok(None);
        }
        let index = sessions::index(source, &repository).await?;
        let unlisted = folders.saturating_sub(index.sessions().len());
        Ok(Some(Self { path: repository.path().await?, repository, index, pins, unlisted }))
    }

    pub async fn of_all(source: Source<'_>) -> Result<Vec<Self>> {
        let mut holdings = Vec::new();
        for repository in source.own.repository.all().await? {
            holdings.extend(Self::of(source, repository).await?);
        }
        Ok(holdings)
    }

    /// How many sessions have a folder.
    pub fn sessions(&self) -> usize {
        self.index.sessions().len() + self.unlisted
    }

    fn bytes(&self) -> u64 {
        self.index.sessions().iter().map(Row::bytes).sum()
    }

    pub fn heading(&self) -> String {
        let path = place_of(self.path.as_deref());
        let pins =
            if self.pins > 0 { format!(", {}", count(self.pins, "project pin")) } else { String::new() };
        let sessions = count(self.index.sessions().len(), "session");
        let expired = match self.index.expired_sessions() {
            0 => String::new(),
            number => format!("; also {}, which `baton prune` erases", count(number, "expired session")),
        };
        format!(
            "{path} (repository {}): {sessions}{pins}, {}{expired}",
            self.repository.name,
            size(self.bytes())
        )
    }

    pub fn fields(&self) -> Value {
        json!({ "repository": self.repository.name, "path": self.path, "bytes": self.bytes(), "project_pins": self.pins })
    }
}

/// How a reply gives a repository's path.
pub fn place_of(path: Option<&str>) -> String {
    path.map_or("A folder that is not known".into(), |path| one_line(&printable(path), 200))
}

async fn of_every_repository(source: Source<'_>, style: ReplyStyle) -> Result<Reply> {
    if !source.situation.sees_project() {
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
        let sessions =
            sessions::read(source, &holding.index, &rows[..rows.len().min(limit)], &indexes).await?;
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
            "All of this is in {store}. `baton show ID` reads a session, and `baton prune --repository ID` or `baton prune --store` erases."
        ),
    });
    Ok(Reply::new(
        parts.join("\n\n"),
        json!({ "sessions": own, "repositories": repositories, "store": store }),
    ))
}

/// `sessions` are the first of `total`.
pub fn listing(sessions: &[Recorded], total: usize) -> String {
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
        "chain": card.chain.as_ref().unwrap_or(&folder.name),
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
