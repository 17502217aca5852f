//! Searches records for the passages that answer a query, or opens a turn.

mod query;

use crate::problem::Result;
use crate::record::{Entry, Speaker, entries};
use crate::store::Store;
use crate::store::chain::{HandoffId, Manifest};
use crate::text::{clip_middle, fingerprint, width};
use query::{Hits, Query};

const PASSAGE_BYTES: usize = 900;
/// More than an answer shows, since the weights of terms shift while the search runs.
const MAX_CANDIDATES: usize = 48;
const MAX_TURN_ENTRIES: usize = 40;

pub struct Passage {
    pub handoff: HandoffId,
    pub turn: u32,
    pub speaker: Speaker,
    pub text: String,
    hits: Hits,
}

#[derive(Default)]
pub struct Findings {
    pub passages: Vec<Passage>,
    /// How many entries matched in all.
    pub matches: usize,
    pub missing_pieces: usize,
}

/// The best passages first and, of equals, the latest. `manifests` has the latest first.
pub async fn search(store: &Store, manifests: &[Manifest], text: &str) -> Result<Findings> {
    let (mut query, mut findings) = (Query::new(text), Findings::default());
    for manifest in manifests {
        for piece in (0..manifest.record_pieces).rev() {
            match store.read(&store.record_key(&manifest.id, piece)).await? {
                Some(piece) => search_piece(&mut query, &piece, &manifest.id, &mut findings),
                None => findings.missing_pieces += 1,
            }
        }
    }
    let mut ranked = Vec::new();
    for passage in std::mem::take(&mut findings.passages) {
        insert_ranked(&query, &mut ranked, passage);
    }
    Ok(Findings { passages: ranked, ..findings })
}

fn search_piece(query: &mut Query, piece: &[u8], handoff: &HandoffId, findings: &mut Findings) {
    const TEXT_FIELD: &[u8] = b"\"text\":\"";
    let lowered = piece.to_ascii_lowercase();
    let mut end = piece.len();
    let mut matched = Vec::new();
    for start in memchr::memrchr_iter(b'\n', piece).map(|at| at + 1).chain([0]) {
        let line = start..std::mem::replace(&mut end, start);
        let Some(field) =
            lowered[line.clone()].windows(TEXT_FIELD.len()).take(80).position(|window| window == TEXT_FIELD)
        else {
            continue;
        };
        let hits = query.search_entry(&lowered[line.start + field + TEXT_FIELD.len()..line.end]);
        matched.extend((hits != 0).then_some((line, hits)));
    }
    findings.matches += matched.len();
    for (line, hits) in matched {
        let said_by_people = [&b"\"user\""[..], b"\"agent\""].iter().any(|speaker| {
            memchr::memmem::find(&piece[line.start..line.end.min(line.start + 40)], speaker).is_some()
        });
        let ceiling = query.score(hits)
            + if said_by_people { preference(Speaker::User) } else { preference(Speaker::Tool) };
        if findings.passages.get(MAX_CANDIDATES - 1).is_some_and(|worst| rank(query, worst) >= ceiling) {
            continue;
        }
        let Some(entry) = Entry::parse(&piece[line]) else { continue };
        let (text, hits) = best_passage(query, &entry.text);
        let print = fingerprint(&text);
        if hits != 0
            && !findings
                .passages
                .iter()
                .any(|other| other.text.len() == text.len() && fingerprint(&other.text) == print)
        {
            insert_ranked(
                query,
                &mut findings.passages,
                Passage { handoff: handoff.clone(), turn: entry.turn, speaker: entry.speaker, text, hits },
            );
            findings.passages.truncate(MAX_CANDIDATES);
        }
    }
}

/// Breaks ties: what people said explains more than what tools printed.
fn preference(speaker: Speaker) -> u32 {
    match speaker {
        Speaker::User | Speaker::Agent => 8,
        _ => 0,
    }
}

fn rank(query: &Query, passage: &Passage) -> u32 {
    query.score(passage.hits) + preference(passage.speaker)
}

fn insert_ranked(query: &Query, ranked: &mut Vec<Passage>, passage: Passage) {
    let own = rank(query, &passage);
    ranked.insert(ranked.iter().position(|other| rank(query, other) < own).unwrap_or(ranked.len()), passage);
}

/// The stretch of `text` that holds most of the query, cut at lines or words.
fn best_passage(query: &Query, text: &str) -> (String, Hits) {
    let lowered = text.to_ascii_lowercase();
    let window = |start: usize| &lowered.as_bytes()[start..lowered.len().min(start + PASSAGE_BYTES)];
    let starts = (0..text.len().saturating_sub(PASSAGE_BYTES / 2).max(1)).step_by(PASSAGE_BYTES / 2).rev();
    let (start, hits) = starts
        .map(|start| (start, query.hits(window(start))))
        .max_by_key(|(_, hits)| query.score(*hits))
        .unwrap_or_default();
    if text.len() <= PASSAGE_BYTES {
        return (text.trim().into(), hits);
    }
    let at = text.floor_char_boundary(start + query.find_best(window(start), hits).unwrap_or(0));
    let from = text.ceil_char_boundary(at.saturating_sub(PASSAGE_BYTES / 3));
    let to = text.floor_char_boundary(from + PASSAGE_BYTES);
    let first_break = ['\n', ' '].into_iter().find_map(|mark| text[from..at].find(mark)).filter(|_| from > 0);
    let last_break = ['\n', ' ']
        .into_iter()
        .find_map(|mark| text[at..to].rfind(mark).filter(|length| *length > PASSAGE_BYTES / 3))
        .filter(|_| to < text.len());
    let (from, to) =
        (first_break.map_or(from, |offset| from + offset + 1), last_break.map_or(to, |length| at + length));
    let mark = |is_cut: bool, mark: &'static str| if is_cut { mark } else { "" };
    (format!("{}{}{}", mark(from > 0, "… "), text[from..to].trim(), mark(to < text.len(), " …")), hits)
}

/// The entries of one turn in order, shortened to `room` in all. `manifests` has the latest first.
pub async fn open_turn(store: &Store, manifests: &[Manifest], turn: u32, room: usize) -> Result<Findings> {
    let mut findings = Findings::default();
    let opening = format!("{{\"turn\":{turn},");
    for manifest in manifests.iter().rev() {
        for piece in 0..manifest.record_pieces {
            let piece = store.read(&store.record_key(&manifest.id, piece)).await?;
            findings.missing_pieces += usize::from(piece.is_none());
            let piece = piece.unwrap_or_default();
            let Some(start) = memchr::memmem::find(&piece, opening.as_bytes()) else { continue };
            for entry in entries(&piece[start..]).filter(|entry| entry.turn == turn) {
                findings.matches += 1;
                let text = clip_middle(entry.text.trim(), room).into();
                findings.passages.push(Passage {
                    handoff: manifest.id.clone(),
                    turn,
                    speaker: entry.speaker,
                    text,
                    hits: 0,
                });
                if findings.passages.len() > MAX_TURN_ENTRIES {
                    // A long turn keeps how it began and ended, and what people said longest.
                    let middle = &findings.passages[MAX_TURN_ENTRIES / 4..MAX_TURN_ENTRIES * 3 / 4];
                    let least = middle
                        .iter()
                        .position(|passage| preference(passage.speaker) == 0)
                        .or(middle.iter().position(|passage| passage.speaker != Speaker::User));
                    findings.passages.remove(MAX_TURN_ENTRIES / 4 + least.unwrap_or(0));
                }
            }
        }
    }
    share_room(&mut findings.passages, room);
    Ok(findings)
}

/// Shortens the longest first. What people said gets four times the room of the rest.
fn share_room(passages: &mut [Passage], room: usize) {
    let limit = |passage: &Passage, share: usize| share * (1 + preference(passage.speaker) as usize * 3 / 8);
    let total = |share: usize| {
        passages.iter().map(|passage| width(&passage.text).min(limit(passage, share)) + 32).sum::<usize>()
    };
    let shares = std::iter::successors(Some(room), |share| Some(share * 9 / 10).filter(|share| *share > 20));
    let share = shares.clone().find(|share| total(*share) <= room).unwrap_or(20);
    for passage in passages {
        passage.text = clip_middle(&passage.text, limit(passage, share)).into();
    }
}
