//! What a reply that prints or exports a record says of its omissions.

use crate::history::record::Record;
use crate::wording;

/// A sentence for each kind, once the record has been read.
///
/// What was said while recording was off is not among them, since each verb has its own rule.
pub fn of_record(record: &Record) -> Vec<String> {
    let mut sentences = Vec::new();
    if record.has_withdrawn() {
        sentences.push(wording::WITHOUT_WITHDRAWN.into());
    }
    if record.erased_sessions > 0 {
        sentences.push(wording::portable::without_erased(record.erased_sessions));
    }
    if record.damaged_pieces() > 0 {
        sentences.push(wording::missing_parts(record.damaged_pieces()));
    }
    sentences
}
