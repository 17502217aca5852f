//! Which session a shell acts as, and whether the transcript that it has found is that session's.

use super::Workspace;
use crate::history::head::Head;
use crate::history::opening::TranscriptOpening;
use crate::host::problem::Result;
use crate::setup::internal::CommandFlag;
use crate::store::session::Access;
use crate::transcript::{self, cursor};

const HEADER_BYTES: u32 = 64 << 10;

impl Workspace {
    /// A shell that finds no transcript of the session that it names offers the folder's newest. This lets go of that
    /// one if the store knows the session as another conversation, and returns whether it did.
    pub async fn drop_foreign_transcript(&mut self) -> Result<bool> {
        let is_guess =
            CommandFlag::IsNewestTranscript.holds_in(&self.situation.host) && !self.stamp.session.is_empty();
        let Some(transcript) = self.situation.transcript.as_ref().filter(|_| is_guess) else {
            return Ok(false);
        };
        let head = Head::read(&self.own, Access::Shared).await?.filter(|head| head.card.bytes() > 0);
        if head.as_ref().and_then(Head::place).is_some_and(|place| place.cursor.is_in(transcript)) {
            return Ok(false);
        }
        let mut openings = self.own.pruned_openings().await?;
        openings.extend(head.map(|head| head.card.opening_fingerprint));
        let is_foreign = !openings.is_empty()
            && !openings.contains(&TranscriptOpening::read(self.source()).await?.fingerprint);
        Ok(self.situation.transcript.take_if(|_| is_foreign).is_some())
    }

    /// Where no session is named, takes the host's own id for the transcript, so that the session has one log.
    pub async fn identify_transcript(&mut self) -> Result<()> {
        let Some(transcript) = self.situation.transcript.as_ref().filter(|_| self.stamp.session.is_empty())
        else {
            return Ok(());
        };
        let file_name = transcript.name.rsplit(['/', '\\']).next().unwrap_or_default();
        let (header, ..) = cursor::read(&self.host, 0, HEADER_BYTES).await?;
        // A forked session's rows may keep its parent's id, while its file is named for its own.
        let (named, stated) = (transcript::session_in_name(file_name), transcript::session_id(&header));
        let is_hosts_own_file =
            named.zip(stated.as_deref()).is_some_and(|(named, stated)| named.ends_with(stated));
        let mut found = None;
        for id in named.map(String::from).into_iter().chain(stated.clone()) {
            let folder = self.repository().session_with_id(&id).await?;
            if !folder.marks().await?.is_empty() || (is_hosts_own_file && Some(&id) == stated.as_ref()) {
                found = Some((id, folder));
                break;
            }
        }
        if let Some((id, folder)) = found {
            (self.session_id, self.own) = (id, folder);
        }
        Ok(())
    }
}
