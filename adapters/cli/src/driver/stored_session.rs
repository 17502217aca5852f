//! OpenCode's sessions, which lie in one SQLite database and have no files.

use super::session_queries::{Queries, VERSIONS};
use rusqlite::{Connection, OpenFlags, Params, Row};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

/// It is named as though the database were a folder: `…/opencode.db/ID`.
#[derive(Clone, Debug)]
pub struct StoredSession {
    database: PathBuf,
    queries: &'static Queries,
    pub id: String,
    pub folder: PathBuf,
    pub changed: SystemTime,
    /// The time of its first message, which a fork keeps.
    pub began: SystemTime,
}

impl StoredSession {
    /// Returns None if the path names no session that has a message.
    pub fn at(path: &Path) -> Option<Self> {
        let id = path.file_name()?.to_str().filter(|id| id.starts_with("ses_"))?;
        let database = path.parent().filter(|database| database.is_file())?;
        Self::select(database, "id = ?1", [id]).pop()
    }

    /// All but those of subagents. A database that cannot be read has none.
    pub fn all_in(database: &Path) -> Vec<Self> {
        Self::select(database, "parent_id IS NULL", [])
    }

    /// A database has the tables of each version that has used it. A session that both have counts where it changed last.
    fn select(database: &Path, condition: &str, values: impl Params + Copy) -> Vec<Self> {
        let select = |queries: &'static Queries| -> rusqlite::Result<Vec<Self>> {
            let query = format!("{} AND {condition}", queries.sessions);
            open(database)?
                .prepare(&query)?
                .query_map(values, |row| Self::read(database, queries, row))?
                .collect()
        };
        let mut sessions: Vec<Self> = VERSIONS.iter().flat_map(select).flatten().collect();
        sessions.sort_by(|one, other| one.id.cmp(&other.id).then(other.changed.cmp(&one.changed)));
        sessions.dedup_by(|earlier, latest| earlier.id == latest.id);
        sessions
    }

    pub fn path(&self) -> PathBuf {
        self.database.join(&self.id)
    }

    /// About how many bytes its rows take.
    pub fn size(&self) -> u64 {
        let size = open(&self.database)
            .and_then(|database| database.query_row(self.queries.size, [&self.id], |row| row.get(0)));
        size.unwrap_or(0)
    }

    /// Writes the session, and then each message, on a line of its own.
    pub(super) fn write_rows(&self, mut output: impl Write) -> io::Result<()> {
        let mut write = || -> anyhow::Result<()> {
            let database = open(&self.database)?;
            let is_kilos =
                self.database.file_name().is_some_and(|name| name.to_string_lossy().starts_with("kilo"));
            let header: String =
                database
                    .query_row(self.queries.header, [&self.id, &is_kilos.to_string()], |row| row.get(0))?;
            writeln!(output, "{header}")?;
            let mut statement = database.prepare(self.queries.messages)?;
            let mut rows = statement.query([&self.id])?;
            while let Some(row) = rows.next()? {
                output.write_all(row.get_ref(0)?.as_bytes()?)?;
                output.write_all(b"\n")?;
            }
            Ok(output.flush()?)
        };
        write().map_err(|cause| io::Error::other(format!("{}: {cause}", self.database.display())))
    }

    fn read(database: &Path, queries: &'static Queries, row: &Row) -> rusqlite::Result<Self> {
        Ok(Self {
            database: database.into(),
            queries,
            id: row.get(0)?,
            folder: row.get::<_, String>(1)?.into(),
            changed: UNIX_EPOCH + Duration::from_millis(row.get(2)?),
            began: UNIX_EPOCH + Duration::from_millis(row.get(3)?),
        })
    }
}

fn open(database: &Path) -> rusqlite::Result<Connection> {
    Connection::open_with_flags(database, OpenFlags::SQLITE_OPEN_READ_ONLY)
}
