//! OpenCode's sessions, which lie in one SQLite database and have no files.

use super::session_queries::{Queries, VERSIONS};
use rusqlite::{Connection, OpenFlags, Params, Row};
use std::ffi::OsStr;
use std::fmt::Display;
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
    pub fn at(path: &Path) -> io::Result<Option<Self>> {
        match (path.parent(), path.file_name().and_then(OsStr::to_str)) {
            (Some(database), Some(id)) if id.starts_with("ses_") => {
                Ok(Self::select(database, "id = ?1", [id])?.pop())
            }
            _ => Ok(None),
        }
    }

    /// All but those of subagents.
    pub fn all_in(database: &Path) -> io::Result<Vec<Self>> {
        Self::select(database, "parent_id IS NULL", [])
    }

    /// Of the sessions that share an id, keeps the one that changed last.
    pub fn remove_older_copies(sessions: &mut Vec<Self>) {
        sessions.sort_by(|one, other| one.id.cmp(&other.id).then(other.changed.cmp(&one.changed)));
        sessions.dedup_by(|earlier, latest| earlier.id == latest.id);
    }

    /// A database has the tables of each version that has used it, and no others.
    fn select(database: &Path, condition: &str, values: impl Params + Copy) -> io::Result<Vec<Self>> {
        if !database.is_file() {
            return Ok(Vec::new());
        }
        let connection = open(database).map_err(|cause| cannot_read(database, cause))?;
        let select = |queries: &'static Queries| -> rusqlite::Result<Vec<Self>> {
            let mut statement = connection.prepare(&format!("{} AND {condition}", queries.sessions))?;
            statement.query_map(values, |row| Self::read(database, queries, row))?.collect()
        };
        let mut sessions = Vec::new();
        for queries in &VERSIONS {
            match select(queries) {
                Ok(found) => sessions.extend(found),
                // SQLite has no code for this error.
                Err(cause) if cause.to_string().starts_with("no such table") => {}
                Err(cause) => return Err(cannot_read(database, cause)),
            }
        }
        Self::remove_older_copies(&mut sessions);
        Ok(sessions)
    }

    pub fn path(&self) -> PathBuf {
        self.database.join(&self.id)
    }

    /// About how many bytes its rows take, for a progress bar. If they cannot be read, `write_rows` says why.
    pub fn size(&self) -> u64 {
        let size = open(&self.database)
            .and_then(|database| database.query_row(self.queries.size, [&self.id], |row| row.get(0)));
        size.unwrap_or(0)
    }

    /// Writes the session, and then each message, on a line of its own.
    pub(super) fn write_rows(&self, mut output: impl Write) -> io::Result<()> {
        let mut write = || -> anyhow::Result<()> {
            let database = open(&self.database)?;
            let is_kilos = is_kilos(&self.database);
            let header: String =
                database
                    .query_row(&self.queries.header(), [&self.id, &is_kilos.to_string()], |row| row.get(0))?;
            writeln!(output, "{header}")?;
            let mut statement = database.prepare(self.queries.messages)?;
            let mut rows = statement.query([&self.id])?;
            while let Some(row) = rows.next()? {
                output.write_all(row.get_ref(0)?.as_bytes()?)?;
                output.write_all(b"\n")?;
            }
            Ok(output.flush()?)
        };
        write().map_err(|cause| cannot_read(&self.database, cause))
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

/// Kilo's tables are OpenCode's, so only the file tells: it has Kilo's name, or the one that the user gave Kilo.
fn is_kilos(database: &Path) -> bool {
    let chosen = std::env::var_os("KILO_DB").filter(|name| !name.is_empty());
    database.file_name().is_some_and(|name| name.to_string_lossy().starts_with("kilo"))
        || chosen.is_some_and(|name| database.ends_with(Path::new("kilo").join(name)))
}

fn cannot_read(database: &Path, cause: impl Display) -> io::Error {
    io::Error::other(format!("cannot read {}: {cause}", database.display()))
}
