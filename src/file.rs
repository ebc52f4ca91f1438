//! Reads whole files, and says what they are at a glance.

use std::fs::File;
use std::io::{Error, ErrorKind, Read, Result, Seek, SeekFrom};
use std::path::Path;

use rayon::prelude::*;

use crate::limits;

/// The bytes that one task reads.
const PIECE: usize = 1 << 20;

/// The bytes of a file. A large one is read by all threads, since most of the time goes into touching fresh memory.
/// A pipe or device, whose end may never come, is read up to a limit.
pub(crate) fn read_file(path: &Path) -> Result<Vec<u8>> {
    let mut file = File::open(path)?;
    let metadata = file.metadata()?;
    let mut bytes = Vec::new();
    if !metadata.is_file() {
        return read_stream(file);
    } else if metadata.len() < 2 * PIECE as u64 {
        file.read_to_end(&mut bytes)?;
    } else {
        let zeroed =
            usize::try_from(metadata.len()).ok().and_then(|size| bytemuck::try_zeroed_vec(size).ok());
        bytes = zeroed.ok_or(ErrorKind::OutOfMemory)?;
        bytes.par_chunks_mut(PIECE).enumerate().try_for_each(|(k, piece)| {
            let mut own = File::open(path)?;
            own.seek(SeekFrom::Start((k * PIECE) as u64))?;
            own.read_exact(piece)
        })?;
    }
    Ok(bytes)
}

/// The bytes of a stream, up to the limit.
pub(crate) fn read_stream(stream: impl Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    stream.take(limits::UNPACKED_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limits::UNPACKED_BYTES { Err(too_long()) } else { Ok(bytes) }
}

pub(crate) fn too_long() -> Error {
    Error::other(format!("it is longer than the limit of {} GiB", limits::UNPACKED_BYTES >> 30))
}

/// A path's extension in lower case; empty if it has none.
pub(crate) fn extension_of(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// A name without the double or single quotes around it, if it has any.
pub(crate) fn without_quotes(name: &[u8]) -> &[u8] {
    match name {
        [b'"', inside @ .., b'"'] | [b'\'', inside @ .., b'\''] => inside,
        _ => name,
    }
}

/// Says what a file is, if it is one of the things that get saved in place of the one that was wanted.
pub(crate) fn impostor(bytes: &[u8]) -> Option<&'static str> {
    let start = bytes[..bytes.len().min(4096)].trim_ascii_start().to_ascii_lowercase();
    let html = [&b"<!doctype html"[..], b"<html", b"<head>"];
    if start.starts_with(b"version https://git-lfs.") {
        Some("this is a Git LFS pointer, not the file itself; fetch that with `git lfs pull`")
    } else if start.starts_with(b"<") && html.iter().any(|tag| memchr::memmem::find(&start, tag).is_some()) {
        Some("this is an HTML page, not the file itself; download the raw file instead")
    } else if start.starts_with(b"\x1f\x8b\x08") {
        Some("this file is compressed with gzip; unpack it first")
    } else {
        None
    }
}
