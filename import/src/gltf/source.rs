//! A checked glTF document, and the bytes that it refers to.

use std::{
    borrow::Cow,
    collections::HashMap,
    path::{Path, PathBuf},
};

use gltf::Document;
use serde_json::Value;

use super::{
    document,
    json::{Json, nth},
    uri::Folder,
};
use crate::{
    Options,
    budget::Budget,
    error::{Context, Outcome},
};

pub(super) struct Source {
    pub document: Document,
    pub budget: Budget,
    /// The model's file, and those that it names.
    pub files: Vec<PathBuf>,
    json: Value,
    folder: Folder,
    buffers: Vec<Vec<u8>>,
    /// The buffer views that are compressed, by their numbers.
    unpacked: HashMap<usize, Vec<u8>>,
}

impl Source {
    pub fn open(path: &Path, options: &Options) -> Outcome<Self> {
        let bytes = std::fs::read(path).map_err(|error| error.to_string())?;
        let (json, mut chunk) = document::split(&bytes)?;
        let document = document::read(Json(&json))?;
        let folder = Folder { path: path.parent().unwrap_or(path).to_owned(), open: options.outside_files };

        let root = document.as_json();
        let uris =
            root.buffers.iter().map(|buffer| &buffer.uri).chain(root.images.iter().map(|image| &image.uri));
        let uris = uris.flatten().filter(|uri| !uri.starts_with("data:"));
        let sizes: HashMap<_, _> = uris.clone().filter_map(|uri| folder.find(uri).ok()).collect();
        let size = sizes.into_values().fold(bytes.len() as u64, u64::saturating_add);
        let budget = options.memory.map_or_else(|| Budget::for_files(size), Budget::new);
        let files = uris.filter_map(|uri| folder.locate(uri).ok()).chain([path.to_owned()]).collect();

        let buffer = |(index, buffer): (usize, &gltf::json::Buffer)| {
            let bytes = match &buffer.uri {
                _ if is_stand_in(Json(&json).item("buffers", index)) => None,
                Some(uri) => Some(folder.fetch(uri, &budget).within(format_args!("buffer {index}"))?),
                None => chunk.take(),
            };
            match (bytes, buffer.byte_length.0) {
                (Some(bytes), length) if (bytes.len() as u64) < length => {
                    Err(format!("buffer {index} is cut off after {} of {length} bytes", bytes.len()))
                }
                (bytes, _) => Ok(bytes.unwrap_or_default()),
            }
        };
        let buffers = root.buffers.iter().enumerate().map(buffer).collect::<Outcome<_>>()?;
        let source = Self { document, budget, files, json, folder, buffers, unpacked: HashMap::new() };
        #[cfg(feature = "meshopt")]
        let source = Self { unpacked: super::meshopt::unpack_views(&source)?, ..source };
        Ok(source)
    }

    pub fn json(&self) -> Json<'_> {
        Json(&self.json)
    }

    pub fn bytes(&self, buffer: usize, offset: usize, length: usize) -> Option<&[u8]> {
        self.buffers.get(buffer)?.get(offset..)?.get(..length)
    }

    pub fn view(&self, index: usize) -> Outcome<&[u8]> {
        let view = nth(self.document.views(), "buffer view", index)?;
        let plain = || self.bytes(view.buffer().index(), view.offset(), view.length());
        let bytes = self.unpacked.get(&index).map(Vec::as_slice).or_else(plain);
        bytes.ok_or_else(|| format!("buffer view {index} reaches past the end of its buffer"))
    }

    pub fn image(&self, index: usize) -> Outcome<Cow<'_, [u8]>> {
        let image = self.document.as_json().images.get(index).ok_or("it does not exist")?;
        match (image.buffer_view, &image.uri) {
            (Some(view), _) => self.view(view.value()).map(Cow::Borrowed),
            (None, Some(uri)) => self.folder.fetch(uri, &self.budget).map(Cow::Owned),
            (None, None) => Err("it has no data".into()),
        }
    }
}

pub(super) const MESHOPT: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];

/// Whether a buffer is only for readers without meshopt. Its file is often left behind.
fn is_stand_in(buffer: Json<'_>) -> bool {
    cfg!(feature = "meshopt") && MESHOPT.iter().any(|name| buffer.extension(name).at("fallback").0 == true)
}
