//! A history as a log: in the store for the other sessions of its scope, or in memory for one recall.

use super::call::LibraryCall;
use super::history::ChatHistory;
use super::retention;
use crate::history::head::remove_logs;
use crate::history::reader::LogReader;
use crate::history::{Log, LogUpdate, Source};
use crate::host::problem::Result;
use crate::index::{self, update::Effort};
use crate::settings::Settings;
use crate::store::Store;
use crate::store::repository::{Repository, RepositoryName};
use crate::store::session::{Access, SessionFolder, SessionName};
use crate::text::fingerprint;
use crate::transcript::cursor::Cursor;
use crate::wit::{Audience, Host, Profile, Situation, Transcript};
use crate::{wit, wording};

pub async fn share(call: &LibraryCall, own: &SessionFolder, history: &ChatHistory) -> Result<()> {
    let mut stored = LogReader::open(own, Access::Shared).await?;
    let logged = stored.as_ref().and_then(|reader| Some(reader.head.place()?.cursor.position() as usize));
    let digest = stored.as_ref().and_then(|reader| reader.head.card.history_digest);
    let is_edited =
        stored.is_some() && (digest.is_none() || logged.and_then(|end| history.digest(end)) != digest);
    if is_edited {
        stored = None;
        remove_logs(own).await?;
        retention::drop_from_index(own).await?;
    } else if logged == Some(history.end()) {
        return Ok(());
    }
    let first_piece = stored.as_ref().map_or(0, |reader| reader.head.card.end.piece);
    let log = write(call, own, history, stored).await?;
    let last_piece = log.card.end.piece;
    call.memory.borrow_mut().keep_log(log);
    if is_edited || last_piece > first_piece || index::update::is_due(&own.repository).await? {
        let repository = retention::with_retention(call, &own.repository).await?;
        index::update::catch_up(&repository, Effort::SMALL, &[], &call.salt("index")).await?;
    }
    Ok(())
}

/// A folder that lasts as long as this call, with the log of the history in it.
pub async fn in_memory(call: &LibraryCall, history: &ChatHistory) -> Result<SessionFolder> {
    let store = Store::in_memory(&call.host, call.stamp.now_ms);
    // No session in a real store has the empty id.
    let folder =
        Repository::named(&store, RepositoryName::of_private_sessions(), None).session(&SessionName::of(""));
    write(call, &folder, history, None).await?;
    Ok(folder)
}

/// Goes on with the `stored` log, or begins one.
async fn write(
    call: &LibraryCall,
    own: &SessionFolder,
    history: &ChatHistory,
    stored: Option<LogReader>,
) -> Result<Log> {
    let (situation, settings) = (situation(), Settings::default());
    let source = Source {
        host: &call.host,
        situation: &situation,
        settings: &settings,
        session: &call.stamp.session,
        own,
    };
    let kept = stored.as_ref().and_then(|reader| call.memory.borrow_mut().take_log(&reader.head.card));
    let resumed = match stored {
        Some(reader) if kept.is_none() => Log::resume(source, reader).await?,
        _ => kept,
    };
    // The history still holds whatever a damaged log has lost.
    let mut log = resumed.filter(|log| log.ledger.losses.is_empty()).unwrap_or_else(|| {
        let born = fingerprint(call.salt("log")) as u32;
        Log::begin_shared(born, Cursor::in_messages(&transcript(), history.start as u64))
    });
    let update = LogUpdate::plain(source);
    log.read_to_end(&update).await?;
    log.card.history_digest = history.digest(history.end());
    log.save(&update).await?;
    Ok(log)
}

fn transcript() -> Transcript {
    Transcript { name: "history".into(), by_row: true }
}

/// An application describes nothing of itself. It has no folder, and its sessions are like a script's.
fn situation() -> Situation {
    let (abilities, store_path, extra) = Default::default();
    let host = Host {
        name: wording::APPLICATION.into(),
        abilities,
        inject_limit: None,
        recall_tool: None,
        store_path,
        extra,
    };
    let (model, provider, endpoint, thinking, iteration_budget, extra) = Default::default();
    Situation {
        host,
        audience: Audience::Script,
        project: String::new(),
        title: None,
        transcript: Some(transcript()),
        profile: Profile { model, provider, endpoint, thinking, iteration_budget, extra },
        reading: wit::Reading { counted: None, estimated: None, window: None, wall: None },
        environment: Vec::new(),
        extra: Vec::new(),
    }
}
