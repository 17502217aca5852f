//! OpenCode's sessions, which lie in one SQLite database and have no files.

use rusqlite::{Connection, OpenFlags, Row};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

const SESSIONS: &str = "
    SELECT id, directory,
        max(time_updated, (SELECT max(time_updated) FROM message WHERE session_id = session.id)),
        (SELECT min(time_created) FROM message WHERE session_id = session.id)
    FROM session WHERE EXISTS (SELECT 1 FROM message WHERE session_id = session.id)";
const HEADER: &str = "
    SELECT json_object(
        'info', json_object('id', id, 'directory', directory, 'title', title, 'parentID', parent_id, 'revert', json(revert)),
        'messages', json_array(), 'previous', NULL)
    FROM session WHERE id = ?1";
/// The data is joined as text, so that a damaged row costs one line and not the session.
const MESSAGES: &str = "
    SELECT '{\"info\":{\"id\":' || json_quote(id) || ',' || substr(data, 2) || ',\"parts\":[' || ifnull((
        SELECT group_concat('{\"id\":' || json_quote(part.id) || ',' || substr(part.data, 2), ',' ORDER BY part.id)
        FROM part WHERE message_id = message.id), '')
        || '],\"previous\":' || json_quote(lag(id, 1, session_id) OVER (ORDER BY time_created, id)) || '}'
    FROM message WHERE session_id = ?1 ORDER BY time_created, id";
const SIZE: &str = "SELECT ifnull(sum(octet_length(data)), 0) FROM part WHERE session_id = ?1";

/// It is named as though the database were a folder: `…/opencode.db/ID`.
#[derive(Clone, Debug)]
pub struct StoredSession {
    database: PathBuf,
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
        let read = |row: &Row| Self::read(database, row);
        open(database).ok()?.query_row(&format!("{SESSIONS} AND id = ?1"), [id], read).ok()
    }

    /// All but those of subagents. A database that cannot be read has none.
    pub fn all_in(database: &Path) -> Vec<Self> {
        let query = format!("{SESSIONS} AND parent_id IS NULL");
        let list =
            || open(database)?.prepare(&query)?.query_map([], |row| Self::read(database, row))?.collect();
        let sessions: rusqlite::Result<_> = list();
        sessions.unwrap_or_default()
    }

    pub fn path(&self) -> PathBuf {
        self.database.join(&self.id)
    }

    /// About how many bytes its rows take.
    pub fn size(&self) -> u64 {
        let size =
            open(&self.database).and_then(|database| database.query_row(SIZE, [&self.id], |row| row.get(0)));
        size.unwrap_or(0)
    }

    /// Writes the session, and then each message, on a line of its own.
    pub(super) fn write_rows(&self, mut output: impl Write) -> io::Result<()> {
        let mut write = || -> anyhow::Result<()> {
            let database = open(&self.database)?;
            for query in [HEADER, MESSAGES] {
                let mut statement = database.prepare(query)?;
                let mut rows = statement.query([&self.id])?;
                while let Some(row) = rows.next()? {
                    output.write_all(row.get_ref(0)?.as_bytes()?)?;
                    output.write_all(b"\n")?;
                }
            }
            Ok(output.flush()?)
        };
        write().map_err(|cause| io::Error::other(format!("{}: {cause}", self.database.display())))
    }

    fn read(database: &Path, row: &Row) -> rusqlite::Result<Self> {
        Ok(Self {
            database: database.into(),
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
