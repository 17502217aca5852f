//! The agent's tool: a search of the history and of the scope's other sessions, or a page of one step or turn.

use super::call::LibraryCall;
use super::history::ChatHistory;
use super::memory::Key;
use super::{logs, retention};
use crate::command::recall::answer::{Labels, MAX_ANSWER_CHARS};
use crate::command::recall::request::RecallRequest;
use crate::command::recall::{miss, open_page};
use crate::history::record::Record;
use crate::host::problem::Result;
use crate::index::Index;
use crate::index::update::{Effort, catch_up};
use crate::recall::{self, Findings, Period, Scope};
use crate::store::session::SessionFolder;
use crate::wording;

/// How many of the scope's sessions are read that its index has not caught up with.
const MAX_UNINDEXED: usize = 64;
/// However small the window, an answer has room for a few lines, or for a passage or two.
const LEAST_PAGE_CHARS: usize = 1_200;
const LEAST_SEARCH_CHARS: usize = 2_500;
const PAGE_STEP_CHARS: usize = 1_000;

pub async fn recall(call: &LibraryCall) -> Result<String> {
    let arguments = call.field("arguments").unwrap_or_default();
    let request = RecallRequest::of_tool(arguments, call.stamp.now_ms)?;
    let history = ChatHistory::read(call).await?;
    let (folder, chars) = (logs::in_memory(call, &history).await?, answer_chars(call, &history));
    let record = Record::of_session(&folder, &folder).await?;
    match request {
        // A history has no times, so no search is limited to a period.
        RecallRequest::Search { query, .. } => {
            let in_scope = match call.has_scope() {
                true => call.try_store(async |own| search_scope(call, own, &record, &query).await).await,
                false => None,
            };
            let lacks_scope = call.has_scope() && in_scope.is_none();
            let mut findings = match in_scope {
                Some(findings) => findings,
                None => recall::search(&scope(&record), &[], &query).await?,
            };
            let labels =
                Labels::in_application(&folder.name, &findings.passages, chars.max(LEAST_SEARCH_CHARS));
            labels.keep_what_fits(&mut findings);
            let answer = labels.search_answer(&findings, &miss(&findings, "this work", Period::ALWAYS));
            Ok(if lacks_scope { format!("{answer} {}", wording::SCOPE_NOT_READ) } else { answer })
        }
        RecallRequest::Open { address, page } => {
            let mut page = open_page(&record, address, page, chars).await?;
            Ok(Labels::in_application(&folder.name, &page.findings.passages, chars)
                .page_answer(&mut page, address))
        }
    }
}

/// An answer that the next request had to shorten would hide the same part each time. In some scripts a character is a token.
fn answer_chars(call: &LibraryCall, history: &ChatHistory) -> usize {
    let free_tokens = call.remembered(&Key::of(call, history)).free_tokens;
    let chars = free_tokens.map_or(MAX_ANSWER_CHARS, |tokens| tokens as usize / 2);
    // A system prompt that changes a little must not move the pages.
    (chars / PAGE_STEP_CHARS * PAGE_STEP_CHARS).clamp(LEAST_PAGE_CHARS, MAX_ANSWER_CHARS)
}

fn scope(record: &Record) -> Scope<'_> {
    let (limits, period) = (&recall::IN_AN_APPLICATION, Period::ALWAYS);
    Scope { record, index: None, has_others: false, left_out: None, limits, period }
}

/// The session's own log in the store may be behind its history, and is left out.
async fn search_scope(
    call: &LibraryCall,
    own: &SessionFolder,
    record: &Record,
    query: &str,
) -> Result<Findings> {
    let repository = retention::with_retention(call, &own.repository).await?;
    let index = Index::read(&repository, MAX_UNINDEXED).await?;
    let scope = Scope { index: Some(&index), has_others: true, left_out: Some(&own.name), ..scope(record) };
    let findings = recall::search(&scope, &[], query).await?;
    if !findings.damaged_segments.is_empty() {
        catch_up(&repository, Effort::SMALL, &findings.damaged_segments, &call.salt("index")).await?;
    }
    Ok(findings)
}
