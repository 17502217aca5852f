//! The repository's memory: sessions recorded as they go, the list of them, and pins that reach them all.

pub mod ending;
pub mod import;
pub mod pins;
pub mod recorder;
pub mod sessions;
pub mod upkeep;

use crate::host::problem::Result;
use crate::store::repository::Repository;
use crate::wording::notices;

/// How to get the memory of the repository that had this one's path before, if that holds anything.
pub async fn predecessor_notice(repository: &Repository) -> Result<Option<String>> {
    let Some((name, _)) = &repository.predecessor else { return Ok(None) };
    let earlier = repository.other(name);
    let sessions = earlier.session_names().await?.len();
    let holds_any = sessions > 0 || !earlier.pins().read().await?.is_empty();
    Ok(holds_any.then(|| notices::predecessor(&name.to_string(), sessions)))
}
