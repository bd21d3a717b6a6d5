//! A validated glTF document, and access to the bytes of its buffers and images.

use std::{borrow::Cow, collections::BTreeMap, ops::Range, path::PathBuf, sync::Arc};

use foldhash::HashMap;
use gltf::Document;
use serde_json::Value;

use super::{
    buffer::Buffer,
    container, document,
    extensions::MESHOPT,
    json::{Json, nth},
    uri::{self, Folder},
};
use crate::{
    budget::Budget,
    error::{Context, Outcome, Warnings},
    reader::Blob,
};

pub(super) struct Source<'r> {
    pub document: Document,
    pub budget: Budget,
    /// The decompressed bytes of meshopt buffer views, by view index.
    pub decompressed: HashMap<usize, Vec<u8>>,
    json: Value,
    /// Like a file, one that cannot be opened is an error only if it is needed.
    buffers: Vec<Outcome<Buffer<'r>>>,
    /// By URI. A file that cannot be opened is an error only if it is needed.
    files: BTreeMap<String, Outcome<OpenFile<'r>>>,
}

type OpenFile<'r> = (PathBuf, Arc<dyn Blob + 'r>);

impl<'r> Source<'r> {
    /// With no `memory` limit, the budget follows from the size of the model's files.
    pub fn open(
        file: Box<dyn Blob + 'r>,
        folder: &Folder<'r, '_>,
        memory: Option<u64>,
        warnings: &mut Warnings,
    ) -> Outcome<Self> {
        let chunks = container::chunks(&*file)?;
        let (document, json) =
            document::parse(&file.read(chunks.json).map_err(|error| error.to_string())?, warnings)?;

        let root = document.as_json();
        let uris =
            root.buffers.iter().map(|buffer| &buffer.uri).chain(root.images.iter().map(|image| &image.uri));
        let (mut files, mut sizes) = (BTreeMap::new(), HashMap::default());
        for uri in uris.flatten().filter(|uri| !uri.starts_with("data:")) {
            files.entry(uri.clone()).or_insert_with(|| {
                let named = folder.open(uri)?;
                sizes.insert(named.resolved, named.blob.size());
                Ok((named.path, named.blob.into()))
            });
        }
        let size = sizes.into_values().fold(file.size(), u64::saturating_add);
        let budget = memory.map_or_else(|| Budget::for_files(size), Budget::new);

        let mut source =
            Self { document, budget, json, files, buffers: Vec::new(), decompressed: HashMap::default() };
        source.buffers = source.open_buffers(chunks.binary.map(|range| Buffer::new(file.into(), range)));
        // A model that was copied without its data says so at once.
        match &source.buffers[..] {
            [Err(cause), others @ ..] if others.iter().all(Result::is_err) => Err(cause.clone()),
            _ => Ok(source),
        }
    }

    /// The document's JSON, but for its nodes, accessors and buffer views.
    pub fn json(&self) -> Json<'_> {
        Json(&self.json)
    }

    /// The files that the model names.
    pub fn files(&self) -> Vec<PathBuf> {
        self.files.values().flatten().map(|(path, _)| path.clone()).collect()
    }

    /// A buffer, if it has `length` bytes from `offset` on.
    pub fn buffer(&self, index: usize, offset: usize, length: usize) -> Outcome<Option<&Buffer<'r>>> {
        let Some(buffer) = self.buffers.get(index) else { return Ok(None) };
        let buffer = buffer.as_ref()?;
        let declared = self.document.as_json().buffers[index].byte_length.0;
        match buffer.contains(offset, length) {
            false if buffer.size() < declared => {
                Err(format!("buffer {index} is cut off after {} of {declared} bytes", buffer.size()))
            }
            contained => Ok(contained.then_some(buffer)),
        }
    }

    pub fn view(&self, index: usize) -> Outcome<Cow<'_, [u8]>> {
        self.view_range(index, 0..usize::MAX)
    }

    /// The part of a byte range that lies within a buffer view.
    pub fn view_range(&self, index: usize, range: Range<usize>) -> Outcome<Cow<'_, [u8]>> {
        let clamped = |length: usize| range.start.min(length)..range.end.min(length);
        if let Some(bytes) = self.decompressed.get(&index) {
            return Ok(bytes[clamped(bytes.len())].into());
        }
        let view = nth(self.document.views(), "buffer view", index)?;
        let range = clamped(view.length());
        // Only the bytes that are read must exist, since exporters overstate lengths.
        let offset = view.offset().saturating_add(range.start);
        let buffer = self.buffer(view.buffer().index(), offset, range.len())?;
        let buffer =
            buffer.ok_or_else(|| format!("buffer view {index} reaches past the end of its buffer"))?;
        buffer.read(offset, range.len())
    }

    /// The bytes of an image's file.
    pub fn image(&self, index: usize) -> Outcome<Cow<'_, [u8]>> {
        let image = self.document.as_json().images.get(index).ok_or("it does not exist")?;
        match (image.buffer_view, &image.uri) {
            (Some(view), _) => self.view(view.value()),
            (None, Some(uri)) => {
                let file = self.fetch(uri)?;
                Ok(file.read(0..file.size()).within(uri)?.into_owned().into())
            }
            (None, None) => Err("it has no data".into()),
        }
    }

    fn open_buffers(&self, mut binary_chunk: Option<Buffer<'r>>) -> Vec<Outcome<Buffer<'r>>> {
        let open = |(index, declared): (usize, &gltf::json::Buffer)| {
            let buffer = match &declared.uri {
                _ if is_meshopt_fallback(self.json().item("buffers", index)) => None,
                Some(uri) => {
                    Some(Buffer::whole_file(self.fetch(uri).within(format_args!("buffer {index}"))?))
                }
                None => binary_chunk.take(),
            };
            Ok(buffer.unwrap_or_else(|| Buffer::whole_file(Arc::new([0u8; 0]))))
        };
        self.document.as_json().buffers.iter().enumerate().map(open).collect()
    }

    /// Decodes a data URI, or charges the budget for a file.
    fn fetch(&self, uri: &str) -> Outcome<Arc<dyn Blob + 'r>> {
        if let Some(bytes) = uri::embedded(uri) {
            return Ok(Arc::new(bytes?));
        }
        let (_, file) = self.files.get(uri).ok_or("its data URI is broken")?.as_ref()?;
        self.budget.spend(file.size().try_into().unwrap_or(usize::MAX), "bytes", 1)?;
        Ok(file.clone())
    }
}

/// Whether a buffer is only for loaders without meshopt. Its file is often left behind.
fn is_meshopt_fallback(buffer: Json<'_>) -> bool {
    cfg!(feature = "meshopt") && MESHOPT.iter().any(|name| buffer.extension(name).at("fallback").0 == true)
}
