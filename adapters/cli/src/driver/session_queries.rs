//! The SQL that reads sessions from the tables of each version of OpenCode. Kilo has those of version 1.

#[derive(Debug)]
pub struct Queries {
    /// The id, folder, latest change and beginning of each session that has a message. It ends in a condition.
    pub sessions: &'static str,
    table_of_sessions: &'static str,
    /// Takes a session's id, as `size` does, and gives a row for each message.
    /// The data is joined as text, so that a damaged one costs a line and not the session.
    pub messages: &'static str,
    pub size: &'static str,
}

impl Queries {
    /// Takes a session's id and whether it is Kilo's, and gives its first row as JSON.
    pub fn header(&self) -> String {
        format!(
            "SELECT json_object(
                'info', json_object('id', id, 'directory', directory, 'title', title, 'parentID', parent_id, 'revert', json(revert)),
                'messages', json_array(), 'previous', NULL, 'isKilos', json(?2))
            FROM {} WHERE id = ?1",
            self.table_of_sessions
        )
    }
}

/// The newest first.
pub static VERSIONS: [Queries; 2] = [VERSION_2, VERSION_1];

const VERSION_1: Queries = Queries {
    sessions: "
        SELECT id, directory,
            max(time_updated, (SELECT max(time_updated) FROM message WHERE session_id = session.id)),
            (SELECT min(time_created) FROM message WHERE session_id = session.id)
        FROM session WHERE EXISTS (SELECT 1 FROM message WHERE session_id = session.id)",
    table_of_sessions: "session",
    messages: r#"
        SELECT '{"info":{"id":' || json_quote(id) || ',' || substr(data, 2) || ',"parts":[' || ifnull((
            SELECT group_concat('{"id":' || json_quote(part.id) || ',' || substr(part.data, 2), ',' ORDER BY part.id)
            FROM part WHERE message_id = message.id), '')
            || '],"previous":' || json_quote(lag(id, 1, session_id) OVER (ORDER BY time_created, id)) || '}'
        FROM message WHERE session_id = ?1 ORDER BY time_created, id"#,
    size: "SELECT ifnull(sum(octet_length(data)), 0) FROM part WHERE session_id = ?1",
};

const VERSION_2: Queries = Queries {
    sessions: "
        SELECT id, directory,
            max(time_updated, (SELECT max(time_updated) FROM session_message WHERE session_id = session_v2.id)),
            (SELECT min(time_created) FROM session_message WHERE session_id = session_v2.id)
        FROM session_v2 WHERE EXISTS (SELECT 1 FROM session_message WHERE session_id = session_v2.id)",
    table_of_sessions: "session_v2",
    // While a reply is being written, its content lies in `session_part`.
    messages: r#"
        SELECT '{"id":' || json_quote(id) || ',"type":' || json_quote(type)
            || ',"previous":' || json_quote(lag(id, 1, session_id) OVER (ORDER BY seq))
            || ',' || substr(data, 2, length(data) - 2) || ifnull((
                SELECT ',"content":[' || group_concat(session_part.data, ',' ORDER BY ordinal) || ']'
                FROM session_part WHERE message_id = session_message.id), '') || '}'
        FROM session_message WHERE session_id = ?1 ORDER BY seq"#,
    size: "SELECT ifnull(sum(octet_length(data)), 0) FROM session_message WHERE session_id = ?1",
};
