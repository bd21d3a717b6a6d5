//! Finds the JSON and the binary chunk in a `.gltf` or `.glb` file.

use std::ops::Range;

use crate::{error::Outcome, reader::Blob};

const HEADER_BYTES: u64 = 12;
const CHUNK_HEADER_BYTES: u64 = 8;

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
    if length < HEADER_BYTES {
        return Err(format!("its header claims a length of {length} bytes"));
    }
    if length > size {
        return Err(format!("it is cut off after {size} of {length} bytes"));
    }
    if version != 2 {
        return Err(format!("it is not glTF 2: its header has version {version}"));
    }
    let json = chunk(file, HEADER_BYTES..length, b"JSON")?;
    let binary = (json.end < length).then(|| chunk(file, json.end..length, b"BIN\0")).transpose()?;
    Ok(Chunks { json, binary })
}

/// The data of the chunk at the start of `rest`.
fn chunk(file: &dyn Blob, rest: Range<u64>, kind: &[u8; 4]) -> Outcome<Range<u64>> {
    let name = String::from_utf8_lossy(kind).replace('\0', "");
    let start = rest.start + CHUNK_HEADER_BYTES;
    let header = file.read(rest.start..start.min(rest.end)).map_err(|error| error.to_string())?;
    let end = match header.as_chunks().0 {
        [length, found] if found == kind => start + u64::from(u32::from_le_bytes(*length)),
        _ => return Err(format!("it is not glTF 2: there is no {name} chunk at byte {}", rest.start)),
    };
    if end > rest.end {
        return Err(format!("its {name} chunk ends at byte {end}, past the file's {}", rest.end));
    }
    Ok(start..end)
}
