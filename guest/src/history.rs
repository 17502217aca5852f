//! A session's history: the ledger that its chain saved last, and the rows that came since.

use crate::ledger::Ledger;
use crate::problem::{Problem, Result};
use crate::record::Record;
use crate::scene::Scene;
use crate::store::chain::{HandoffId, Head, Manifest, Progress, Terms, session_name};
use crate::text::between;
use crate::transcript::cursor::{CHUNK_BYTES, Cursor};
use crate::wit::Transcript;
use crate::wording::BRIEF_OPEN;

const OPENING_CHUNK_BYTES: u32 = 128 << 10;
const MAX_OPENING_CHUNKS: usize = 16;
/// More than a full context adds. A glance runs inside hooks that the host gives little time.
const MAX_GLANCE_BYTES: u32 = 3 * CHUNK_BYTES;

/// Where a session stands in the store.
pub struct Thread {
    pub chain: String,
    pub head: Option<HandoffId>,
    /// The head was found from the brief that the transcript opens with.
    is_adopted: bool,
}

impl Thread {
    pub async fn find(scene: &Scene) -> Result<Self> {
        let saved = scene.store.head(scene.session_id()).await?.map(|head| head.id);
        let is_saved = saved.is_some();
        let head = if is_saved { saved } else { opening_handoff(scene).await? };
        let chain = head.as_ref().map_or_else(|| session_name(scene.session_id()), |id| id.chain().into());
        Ok(Self { chain, is_adopted: !is_saved && head.is_some(), head })
    }
}

/// The start of the transcript, as far as the agent's first message.
pub async fn opening(scene: &Scene) -> Result<Ledger> {
    let mut ledger = Ledger::default();
    let Some(transcript) = &scene.situation.transcript else { return Ok(ledger) };
    let mut cursor = Cursor::at_start(transcript);
    for _ in 0..MAX_OPENING_CHUNKS {
        let has_more = cursor
            .advance(&scene.host, OPENING_CHUNK_BYTES, &mut |events| ledger.add_row(events.drain(..)))
            .await?;
        if !has_more || ledger.agent_messages > 0 {
            break;
        }
    }
    Ok(ledger)
}

/// Some hosts open a successor without telling its id. On a gateway anyone could paste a brief.
async fn opening_handoff(scene: &Scene) -> Result<Option<HandoffId>> {
    if !scene.is_owners() {
        return Ok(None);
    }
    let brief = opening(scene)
        .await
        .ok()
        .and_then(|ledger| ledger.inherited)
        .filter(|text| text.starts_with(BRIEF_OPEN));
    let Some(id) = brief.and_then(|brief| HandoffId::parse(between(brief.lines().next()?, " id=\"", "\"")?))
    else {
        return Ok(None);
    };
    Ok(scene.store.manifest(&id).await?.map(|manifest| manifest.id))
}

pub struct History {
    pub thread: Thread,
    /// The handoff that `progress` goes on from.
    pub parent: Option<Manifest>,
    pub progress: Progress,
}

impl History {
    /// Stands before the first row that the chain has not read.
    pub async fn resume(scene: &Scene) -> Result<Self> {
        let transcript = transcript(scene)?;
        let thread = Thread::find(scene).await?;
        let mut saved = load(scene, thread.head.as_ref()).await?;
        let mut base = None;
        if let Some((manifest, progress)) = saved.take_if(|(_, progress)| progress.cursor.is_in(transcript)) {
            if progress.cursor.holds(&scene.host).await? {
                return Ok(Self { thread, parent: Some(manifest), progress });
            }
            base = progress.base;
        }
        // The file was rewritten or the saved ledger is damaged, so it is read again from its start.
        if saved.is_none() && thread.head.is_some() {
            saved = load(scene, opening_handoff(scene).await?.or(base).as_ref()).await?;
        }
        let (parent, mut progress) =
            saved.map_or((None, Progress::default()), |(manifest, progress)| (Some(manifest), progress));
        progress.base = parent.as_ref().map(|manifest| manifest.id.clone());
        progress.cursor = Cursor::at_start(transcript);
        progress.ledger.turns.start_transcript();
        Ok(Self { thread, parent, progress })
    }

    /// Reads to the end, and saves nothing.
    pub async fn read(scene: &Scene) -> Result<Self> {
        let mut history = Self::resume(scene).await?;
        while history.progress.advance(scene).await? {}
        Ok(history)
    }

    /// As `read` or, where the session's transcript is not at hand, as its last handoff left it.
    pub async fn known(scene: &Scene) -> Result<Self> {
        if scene.situation.transcript.is_some() {
            return Self::read(scene).await;
        }
        let thread = Thread::find(scene).await?;
        let saved = load(scene, thread.head.as_ref()).await?;
        let (parent, progress) = saved.ok_or_else(|| Problem::new("this session has no handoff yet"))?;
        Ok(Self { thread, parent: Some(parent), progress })
    }

    /// As `read`, or None if that would take long.
    pub async fn glance(scene: &Scene) -> Result<Option<Self>> {
        let mut history = Self::resume(scene).await?;
        while history.progress.advance(scene).await? {
            if history.progress.cursor.bytes_read >= MAX_GLANCE_BYTES.into() {
                return Ok(None);
            }
        }
        Ok(Some(history))
    }

    /// Reads to the end, and writes the record of what it read.
    pub async fn record(mut self, scene: &Scene) -> Result<Draft> {
        let number = self.thread.head.as_ref().map_or(0, HandoffId::number) + 1;
        let manifest = Manifest {
            id: HandoffId::new(&self.thread.chain, number, &scene.salt(6)),
            parent: self.parent.as_ref().map(|parent| parent.id.clone()),
            at_ms: scene.stamp.now_ms,
            session: scene.session_id().into(),
            host: scene.situation.host.name.clone(),
            record_pieces: 0,
            ledger_pieces: 0,
            terms: None,
        };
        self.progress.ledger.record = Some(Record::default());
        let mut draft = Draft { history: self, manifest, is_marked: false };
        loop {
            let has_more = match draft.history.progress.advance(scene).await {
                // A host that runs out of time in a huge transcript gets further at each attempt.
                Err(problem) if draft.manifest.record_pieces > 0 => {
                    return draft.commit(scene, None, false).await.and(Err(problem));
                }
                result => result?,
            };
            if !has_more {
                draft.manifest.host = origin(scene, &draft.history.progress).into();
                return Ok(draft);
            }
            if let Err(problem) = draft.write_pieces(scene).await {
                return Err(draft.discard(scene, problem).await);
            }
        }
    }
}

impl Progress {
    pub fn at_start(scene: &Scene) -> Result<Self> {
        let mut progress = Self { cursor: Cursor::at_start(transcript(scene)?), ..Self::default() };
        progress.ledger.turns.start_transcript();
        Ok(progress)
    }

    /// Returns whether more follows.
    pub async fn advance(&mut self, scene: &Scene) -> Result<bool> {
        let Self { cursor, ledger, .. } = self;
        cursor.advance(&scene.host, CHUNK_BYTES, &mut |events| ledger.add_row(events.drain(..))).await
    }
}

/// The host that the work comes from.
pub fn origin<'a>(scene: &'a Scene, progress: &Progress) -> &'a str {
    match progress.cursor.format() {
        Some(format) if scene.is_shell() => format.host(),
        _ => &scene.situation.host.name,
    }
}

fn transcript(scene: &Scene) -> Result<&Transcript> {
    let cause = if scene.is_shell() {
        "no transcript of this project was found: name its file"
    } else {
        "this session has no transcript yet"
    };
    scene.situation.transcript.as_ref().ok_or_else(|| Problem::new(cause))
}

async fn load(scene: &Scene, id: Option<&HandoffId>) -> Result<Option<(Manifest, Progress)>> {
    let Some(id) = id else { return Ok(None) };
    let Some(manifest) = scene.store.manifest(id).await? else { return Ok(None) };
    Ok(scene.store.progress(&manifest).await?.map(|progress| (manifest, progress)))
}

/// A handoff that is being written, and does not exist until it is committed.
pub struct Draft {
    pub history: History,
    pub manifest: Manifest,
    is_marked: bool,
}

impl Draft {
    async fn write_pieces(&mut self, scene: &Scene) -> Result<()> {
        // First, so that retention finds whatever a killed process leaves.
        if !std::mem::replace(&mut self.is_marked, true) {
            scene.store.mark_used(&self.history.thread.chain).await?;
        }
        let record = self.history.progress.ledger.record.as_mut();
        for piece in record.map(Record::take_full_pieces).unwrap_or_default() {
            scene
                .store
                .write(&scene.store.record_key(&self.manifest.id, self.manifest.record_pieces), piece)
                .await?;
            self.manifest.record_pieces += 1;
        }
        Ok(())
    }

    /// Writes the rest of the record.
    pub async fn close_record(&mut self, scene: &Scene) -> Result<()> {
        if let Some(record) = &mut self.history.progress.ledger.record {
            record.close();
        }
        self.write_pieces(scene).await
    }

    /// Without a brief it is a checkpoint. Either way the session goes on from it.
    pub async fn commit(&mut self, scene: &Scene, brief: Option<(Terms, &str)>, is_owed: bool) -> Result<()> {
        if let Err(problem) = self.write_all(scene, brief).await {
            return Err(self.discard(scene, problem).await);
        }
        let head = Head { id: self.manifest.id.clone(), is_owed };
        match self.history.thread.is_adopted {
            true => scene.store.join(scene.session_id(), &head).await,
            false => scene.store.set_head(scene.session_id(), &head).await,
        }
    }

    async fn write_all(&mut self, scene: &Scene, brief: Option<(Terms, &str)>) -> Result<()> {
        self.close_record(scene).await?;
        if let Some((terms, text)) = brief {
            scene.store.write(&scene.store.in_handoff(&self.manifest.id, "brief.md"), text.into()).await?;
            self.manifest.terms = Some(terms);
        }
        self.history.progress.ledger.settle();
        scene.store.commit(&mut self.manifest, &self.history.progress).await
    }

    /// Gives a full disk its room back. What cannot be removed now goes with its chain.
    async fn discard(&self, scene: &Scene, problem: Problem) -> Problem {
        _ = scene.store.remove(&scene.store.handoff_folder(&self.manifest.id)).await;
        problem
    }
}
