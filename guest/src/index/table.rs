//! A segment's list of sessions, a line to each, with the one that was active last first.
//!
//! The numbers are hexadecimal and have fixed widths. So thousands of rows are filtered and sorted without being parsed.

use crate::history::Card;
use crate::store::repository::Repository;
use crate::store::session::SessionName;
use crate::text::{fingerprint, head, one_line};
use std::ops::Range;

const NAME: Range<usize> = 0..12;
const USED_DAY: Range<usize> = 12..17;
const ACTIVE_MS: Range<usize> = 17..29;
const BORN: Range<usize> = 29..37;
const FOLDER: Range<usize> = 37..45;
const BYTES: Range<usize> = 45..55;
const FLAGS: Range<usize> = 55..57;
const FIRST_PIECE: Range<usize> = 57..62;
const PIECE_COUNT: Range<usize> = 62..67;
const HAS_OPEN_PIECE: Range<usize> = 67..68;
const FIRST_ENTRY: Range<usize> = 68..74;
/// The session's id, a tab and the host's name follow.
const NUMBERS_END: usize = FIRST_ENTRY.end;
/// A longer id is a file's path.
pub const MAX_ID_CHARS: usize = 120;
/// Git's length for a short hash. A shorter start of an id could pick the wrong one by chance.
pub const MIN_PREFIX: usize = 7;

#[derive(Clone, Copy)]
pub enum Flag {
    /// Its shared log holds a conversation.
    HasText = 1,
    HasPrivateLog = 2,
    Interactive = 4,
    Gateway = 8,
    ContinuesOthers = 16,
    /// The user has rewound a turn of it, or had a sentence forgotten.
    HasWithdrawn = 32,
    /// When its log was indexed, a piece was missing or had a line that cannot be read.
    Damaged = 64,
}

/// The pieces of a session's log that a segment covers.
#[derive(Default, Clone, Copy)]
pub struct Pieces {
    pub first: u32,
    pub count: u32,
    /// The last was the open one, and may have grown since.
    pub has_open: bool,
    /// The number that postings give the first.
    pub first_entry: u32,
}

impl Pieces {
    pub fn closed_end(self) -> u32 {
        (self.first + self.count).saturating_sub(self.has_open.into())
    }

    fn digits(self) -> String {
        let Self { first, count, has_open, first_entry } = self;
        [
            (first, FIRST_PIECE),
            (count, PIECE_COUNT),
            (has_open.into(), HAS_OPEN_PIECE),
            (first_entry, FIRST_ENTRY),
        ]
        .map(|(number, field)| digits(number.into(), field))
        .concat()
    }
}

/// A number that is too large for its field, as a time under a wrong clock may be, counts as the largest that fits.
fn digits(number: u64, field: Range<usize>) -> String {
    format!("{:0width$x}", number.min((1 << (4 * field.len())) - 1), width = field.len())
}

pub fn day_digits(day: u64) -> String {
    digits(day, USED_DAY)
}

fn folder_digits(folder_name: &str) -> String {
    digits(fingerprint(folder_name) >> 32, FOLDER)
}

pub fn line(name: &SessionName, used_day: u64, card: &Card, pieces: Pieces, is_damaged: bool) -> String {
    let flags = [
        (Flag::HasText, card.has_text),
        (Flag::HasPrivateLog, card.private_bytes > 0),
        (Flag::Interactive, card.is_interactive),
        (Flag::Gateway, card.is_gateway),
        (Flag::ContinuesOthers, card.continues_others()),
        (Flag::HasWithdrawn, card.has_forgotten || !card.rewound.is_empty()),
        (Flag::Damaged, is_damaged),
    ];
    let numbers = [
        day_digits(used_day),
        digits(card.active_ms, ACTIVE_MS),
        digits(card.born.into(), BORN),
        folder_digits(&card.folder_name),
        digits(card.bytes(), BYTES),
        digits(flags.iter().filter(|(_, is_set)| *is_set).map(|(flag, _)| *flag as u64).sum(), FLAGS),
        pieces.digits(),
    ];
    let id = head(&card.session, MAX_ID_CHARS).replace(['\n', '\t'], " ");
    format!("{name}{}{id}\t{}\n", numbers.concat(), one_line(&card.host, 40))
}

#[derive(Clone, Copy)]
pub struct Row<'a>(&'a str);

impl<'a> Row<'a> {
    fn field(&self, place: Range<usize>) -> &'a str {
        self.0.get(place).unwrap_or_default()
    }

    fn number(&self, place: Range<usize>) -> u64 {
        u64::from_str_radix(self.field(place), 16).unwrap_or(0)
    }

    fn id_and_host(&self) -> &'a str {
        self.field(NUMBERS_END..self.0.len())
    }

    pub fn name_digits(&self) -> &'a str {
        self.field(NAME)
    }

    pub fn name(&self) -> SessionName {
        SessionName::parse(self.name_digits()).unwrap_or_else(|| SessionName::of(""))
    }

    pub fn used_day_digits(&self) -> &'a str {
        self.field(USED_DAY)
    }

    pub fn active_digits(&self) -> &'a str {
        self.field(ACTIVE_MS)
    }

    pub fn active_ms(&self) -> u64 {
        self.number(ACTIVE_MS)
    }

    pub fn born(&self) -> u32 {
        self.number(BORN) as u32
    }

    pub fn bytes(&self) -> u64 {
        self.number(BYTES)
    }

    pub fn has(&self, flag: Flag) -> bool {
        self.number(FLAGS) & flag as u64 != 0
    }

    /// Whether the repository's other sessions may list it.
    pub fn is_listed(&self) -> bool {
        let flags = self.number(FLAGS);
        flags & Flag::Gateway as u64 == 0 && flags & (Flag::HasText as u64 | Flag::HasPrivateLog as u64) != 0
    }

    /// Whether it ran in the repository's working folder, but for a clash of hashes.
    pub fn is_here(&self, repository: &Repository) -> bool {
        repository.folder_names.iter().any(|name| folder_digits(name) == self.field(FOLDER))
    }

    /// Whether the card has not changed since this row was made.
    pub fn is_of(&self, card: &Card) -> bool {
        (self.born(), self.active_ms(), self.bytes()) == (card.born, card.active_ms, card.bytes())
    }

    pub fn pieces(&self) -> Pieces {
        Pieces {
            first: self.number(FIRST_PIECE) as u32,
            count: self.number(PIECE_COUNT) as u32,
            has_open: self.number(HAS_OPEN_PIECE) == 1,
            first_entry: self.number(FIRST_ENTRY) as u32,
        }
    }

    pub fn host(&self) -> &'a str {
        self.id_and_host().split_once('\t').unwrap_or_default().1
    }

    /// The session's id, or its first `MAX_ID_CHARS`.
    pub fn id(&self) -> &'a str {
        self.id_and_host().split_once('\t').unwrap_or_default().0
    }

    /// Its line, for another segment.
    pub fn with_pieces(&self, pieces: Pieces) -> String {
        [self.field(0..FIRST_PIECE.start), &pieces.digits(), self.id_and_host(), "\n"].concat()
    }
}

/// The first `MIN_PREFIX` bytes of some ids. They are kept as numbers, since every row is compared with them.
pub struct IdStarts(Vec<u64>);

impl IdStarts {
    pub fn of(ids: &[&str]) -> Self {
        let mut numbers: Vec<u64> = ids.iter().filter_map(|id| Self::number(id.as_bytes())).collect();
        numbers.sort_unstable();
        Self(numbers)
    }

    fn number(id: &[u8]) -> Option<u64> {
        let [a, b, c, d, e, f, g]: [u8; MIN_PREFIX] = *id.first_chunk()?;
        Some(u64::from_le_bytes([a, b, c, d, e, f, g, 0]))
    }

    fn has_start_of(&self, id: &[u8]) -> bool {
        Self::number(id).is_some_and(|number| self.0.binary_search(&number).is_ok())
    }
}

#[derive(Default)]
pub struct Table {
    text: String,
    line_ends: Vec<usize>,
}

impl Table {
    pub fn new(text: String) -> Self {
        Self { line_ends: memchr::memchr_iter(b'\n', text.as_bytes()).collect(), text }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn row(&self, at: usize) -> Row<'_> {
        let start = at.checked_sub(1).map_or(0, |before| self.line_ends[before] + 1);
        Row(&self.text[start..self.line_ends[at]])
    }

    pub fn rows(&self) -> impl ExactSizeIterator<Item = Row<'_>> {
        (0..self.line_ends.len()).map(|at| self.row(at))
    }

    pub fn least_used_day(&self) -> String {
        self.rows().map(|row| row.used_day_digits()).min().map_or(day_digits(u64::MAX), Into::into)
    }

    /// The place of a session's row.
    pub fn find(&self, name: &SessionName) -> Option<usize> {
        let found = memchr::memmem::find_iter(self.text.as_bytes(), name.as_str());
        let mut places = found.map(|start| self.line_ends.partition_point(|end| *end < start));
        places.find(|at| *at < self.line_ends.len() && self.row(*at).name_digits() == name.as_str())
    }

    /// The places of the rows whose ids start so.
    pub fn find_ids(&self, starts: &IdStarts) -> Vec<usize> {
        let (mut places, mut line_start) = (Vec::new(), 0);
        for (at, line_end) in self.line_ends.iter().enumerate() {
            let id = self.text.as_bytes().get(line_start + NUMBERS_END..).unwrap_or_default();
            if starts.has_start_of(id) {
                places.push(at);
            }
            line_start = line_end + 1;
        }
        places
    }

    /// The place of the row that has this entry among its pieces.
    pub fn find_entry(&self, entry: u32) -> Option<usize> {
        let wanted = digits(entry.into(), FIRST_ENTRY);
        let (mut low, mut high) = (0, self.line_ends.len());
        while low < high {
            let middle = low.midpoint(high);
            if *self.row(middle).field(FIRST_ENTRY) <= *wanted { low = middle + 1 } else { high = middle }
        }
        low.checked_sub(1)
    }
}
