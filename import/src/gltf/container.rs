//! Finds the JSON and the binary chunk in a `.gltf` or `.glb` file.

use std::ops::Range;

use crate::{error::Outcome, reader::Blob};

const HEADER_BYTES: u64 = 12;
const CHUNK_HEADER_BYTES: u64 = 8;
const MAX_PADDING: u64 = 3;

/// Byte ranges in the file.
pub(super) struct Chunks {
    pub json: Range<u64>,
    pub binary: Option<Range<u64>>,
}

pub(super) fn chunks(file: &dyn Blob) -> Outcome<Chunks> {
    const LFS_POINTER: &[u8] = b"version https://git-lfs";
    let size = file.size();
    let start = file.read(0..size.min(LFS_POINTER.len() as u64)).map_err(|error| error.to_string())?;
    if *start == *LFS_POINTER {
        return Err("it is a Git LFS pointer, and `git lfs pull` fetches the model".into());
    }
    if !start.starts_with(b"glTF") {
        return Ok(Chunks { json: 0..size, binary: None });
    }
    let [_, version, length, ..] = *start.as_chunks().0 else {
        return Err(format!("it is cut off after {size} of {HEADER_BYTES} bytes"));
    };
    let (version, length) = (u32::from_le_bytes(version), u64::from(u32::from_le_bytes(length)));
    if version != 2 {
        return Err(format!("it is not glTF 2: its header has version {version}"));
    }
    // Exporters miscount the whole length, so it serves only to tell a file that is cut off.
    let cut_off = || format!("it is cut off after {size} of {length} bytes");
    let json = chunk(file, HEADER_BYTES, b"JSON")?.filter(|json| json.end <= size);
    let json = json.ok_or_else(|| {
        if length > size { cut_off() } else { "it is not glTF 2: it has no whole JSON chunk".into() }
    })?;
    let binary = match chunk(file, json.end, b"BIN\0")? {
        None => chunk(file, json.end.next_multiple_of(4), b"BIN\0")?,
        found => found,
    };
    let end = binary.as_ref().map_or(length, |binary| binary.end);
    if length.min(end) > size + MAX_PADDING {
        return Err(cut_off());
    }
    Ok(Chunks { json, binary: binary.map(|binary| binary.start..binary.end.min(size)) })
}

/// The range that a chunk claims for its data, if one of this kind has its header at byte `at`.
fn chunk(file: &dyn Blob, at: u64, kind: &[u8; 4]) -> Outcome<Option<Range<u64>>> {
    let start = at + CHUNK_HEADER_BYTES;
    let header = file.read(at.min(file.size())..start.min(file.size())).map_err(|error| error.to_string())?;
    Ok(match header.as_chunks().0 {
        [length, found] if found == kind => Some(start..start + u64::from(u32::from_le_bytes(*length))),
        _ => None,
    })
}
