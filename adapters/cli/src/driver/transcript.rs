//! A transcript's bytes, whether they lie in one file, in several or in a database, packed or not.

use super::disk::open_regular;
use super::rollout::Rollout;
use super::stored_session::StoredSession;
use ruzstd::decoding::StreamingDecoder;
use std::cell::RefCell;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::SystemTime;

const ZSTD_MAGIC: [u8; 4] = [0x28, 0xB5, 0x2F, 0xFD];
/// A small file can unpack to any size.
const MAX_UNPACKED_BYTES: u64 = 4 << 30;

/// A file's path, length and time of change.
type Version = (PathBuf, u64, Option<SystemTime>);

thread_local! {
    /// The guest reads in chunks, and neither unpacking nor the search for earlier files may be repeated for each.
    static LAST_OPENED: RefCell<Option<(Version, Rc<TranscriptFile>)>> = const { RefCell::new(None) };
    /// A live session's rows change in place, which would move the offsets that a task holds. So it reads one copy.
    static ROWS_OF_TASK: RefCell<Option<(PathBuf, Rc<TranscriptFile>)>> = const { RefCell::new(None) };
}

/// A transcript as it stood when it was opened.
pub struct TranscriptFile {
    /// Each with the number of its bytes that belong.
    parts: Vec<(File, u64)>,
}

impl TranscriptFile {
    pub fn open(path: &Path) -> io::Result<Rc<Self>> {
        if let Some(rows) = Self::of_stored_session(path)? {
            return Ok(rows);
        }
        let file = open_regular(path)?;
        let rollout = Rollout::at(path);
        let metadata = file.metadata()?;
        if rollout.is_none() && !is_packed(&file)? {
            return Ok(Rc::new(Self { parts: vec![(file, metadata.len())] }));
        }
        Self::once((path.to_owned(), metadata.len(), metadata.modified().ok()), || {
            let mut files = rollout.map_or(Ok(Vec::new()), |rollout| rollout.earlier_files())?;
            files.push((path.into(), None));
            files.iter().map(|(path, length)| open_part(path, *length)).collect()
        })
    }

    /// Has the next read of a database see its latest rows.
    pub(super) fn begin_task() {
        ROWS_OF_TASK.set(None);
    }

    /// Returns None if the path names no session in a database.
    fn of_stored_session(path: &Path) -> io::Result<Option<Rc<Self>>> {
        if let Some((_, rows)) = ROWS_OF_TASK.with_borrow(Clone::clone).filter(|(held, _)| held == path) {
            return Ok(Some(rows));
        }
        let Some(session) = StoredSession::at(path)? else { return Ok(None) };
        let file = tempfile::tempfile()?;
        session.write_rows(BufWriter::new(&file))?;
        let size = file.metadata()?.len();
        let rows = Rc::new(Self { parts: vec![(file, size)] });
        ROWS_OF_TASK.set(Some((path.into(), rows.clone())));
        Ok(Some(rows))
    }

    /// Opens the parts, unless the last call was for this same version.
    fn once(version: Version, parts: impl FnOnce() -> io::Result<Vec<(File, u64)>>) -> io::Result<Rc<Self>> {
        if let Some((_, opened)) = LAST_OPENED.with_borrow(Clone::clone).filter(|(last, _)| *last == version)
        {
            return Ok(opened);
        }
        let opened = Rc::new(Self { parts: parts()? });
        LAST_OPENED.set(Some((version, opened.clone())));
        Ok(opened)
    }

    pub fn size(&self) -> u64 {
        self.parts.iter().map(|(_, length)| length).sum()
    }

    /// Gives less than `length` only at the end.
    pub fn read(&self, mut position: u64, length: u64) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(length.min(self.size().saturating_sub(position)) as usize);
        for (file, size) in &self.parts {
            let mut file: &File = file;
            let wanted = size.saturating_sub(position).min(length - bytes.len() as u64);
            if wanted > 0 {
                file.seek(SeekFrom::Start(position))?;
                file.take(wanted).read_to_end(&mut bytes)?;
            }
            position = position.saturating_sub(*size);
        }
        Ok(bytes)
    }
}

/// A packed file cannot be read from the middle, so it is unpacked into one that has no name.
fn open_part(path: &Path, length: Option<u64>) -> io::Result<(File, u64)> {
    let mut file = open_regular(path)?;
    if is_packed(&file)? {
        let unpacked = tempfile::tempfile()?;
        unpack(file, &unpacked)
            .map_err(|cause| io::Error::other(format!("cannot unpack {}: {cause}", path.display())))?;
        file = unpacked;
    }
    let size = file.metadata()?.len();
    Ok((file, length.map_or(size, |length| length.min(size))))
}

fn unpack(packed: File, mut unpacked: &File) -> io::Result<()> {
    let (mut packed, mut room) = (BufReader::new(packed), MAX_UNPACKED_BYTES);
    while !packed.fill_buf()?.is_empty() {
        let frame = StreamingDecoder::new(&mut packed).map_err(io::Error::other)?;
        room -= io::copy(&mut frame.take(room), &mut unpacked)?;
        if room == 0 {
            return Err(io::Error::other("it holds more than 4 GiB"));
        }
    }
    Ok(())
}

/// For reading the start of one file alone.
pub(super) fn open_unpacked(path: &Path) -> io::Result<Box<dyn Read>> {
    let file = open_regular(path)?;
    Ok(match is_packed(&file)? {
        true => Box::new(StreamingDecoder::new(BufReader::new(file)).map_err(io::Error::other)?),
        false => Box::new(file),
    })
}

fn is_packed(mut file: &File) -> io::Result<bool> {
    let mut start = Vec::new();
    file.take(ZSTD_MAGIC.len() as u64).read_to_end(&mut start)?;
    file.rewind()?;
    Ok(start == ZSTD_MAGIC)
}
