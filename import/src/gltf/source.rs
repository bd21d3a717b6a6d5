//! A checked glTF document, and the bytes that it refers to.

use std::{
    borrow::Cow,
    path::{Path, PathBuf},
};

use gltf::{
    Document, Gltf,
    json::{
        self,
        validation::{Error as Invalid, Validate},
    },
    material::AlphaMode,
    mesh::Mode,
};

use super::pose;
use crate::error::{Context, Outcome};

const EXTENSIONS: [&str; 4] = [
    "KHR_materials_emissive_strength",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
];

pub(super) struct Source {
    pub document: Document,
    path: PathBuf,
    buffers: Vec<Vec<u8>>,
}

impl Source {
    pub fn open(path: &Path) -> Outcome<Self> {
        let bytes = std::fs::read(path).map_err(|error| error.to_string())?;
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
        check_length(bytes)?;
        let Gltf { document, mut blob } =
            Gltf::from_slice_without_validation(bytes).within("it is not glTF")?;
        validate(document.as_json())?;
        let mut source = Self { document, path: path.to_owned(), buffers: Vec::new() };
        let buffer = |(index, buffer): (usize, &json::Buffer)| match &buffer.uri {
            Some(uri) => source.fetch(uri).within(format_args!("buffer {index}")),
            None => blob.take().ok_or(format!("buffer {index} has no data")),
        };
        source.buffers =
            source.document.as_json().buffers.iter().enumerate().map(buffer).collect::<Outcome<_>>()?;
        Ok(source)
    }

    pub fn view(&self, view: &gltf::buffer::View<'_>) -> Outcome<&[u8]> {
        let bytes = self.buffers[view.buffer().index()]
            .get(view.offset()..)
            .and_then(|rest| rest.get(..view.length()));
        bytes.ok_or_else(|| format!("buffer view {} reaches past the end of its buffer", view.index()))
    }

    pub fn image(&self, index: usize) -> Outcome<Cow<'_, [u8]>> {
        let image = &self.document.as_json().images[index];
        match (image.buffer_view.and_then(|view| self.document.views().nth(view.value())), &image.uri) {
            (Some(view), _) => self.view(&view).map(Cow::Borrowed),
            (None, Some(uri)) => self.fetch(uri).map(Cow::Owned),
            (None, None) => Err("it has no data".into()),
        }
    }

    pub fn files(&self) -> Vec<PathBuf> {
        let root = self.document.as_json();
        let uris =
            root.buffers.iter().map(|buffer| &buffer.uri).chain(root.images.iter().map(|image| &image.uri));
        let named = uris.flatten().filter(|uri| !uri.starts_with("data:")).map(|uri| self.locate(uri));
        named.chain([self.path.clone()]).collect()
    }

    pub fn warnings(&self) -> Vec<String> {
        let document = &self.document;
        let primitives = || document.meshes().flat_map(|mesh| mesh.primitives());
        let no_triangles = |mode| !matches!(mode, Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan);
        let moves = document.animations().len() + document.skins().len() > 0
            || primitives().any(|p| p.morph_targets().len() > 0);
        let limits = [
            (
                document.nodes().any(|node| pose::is_sheared(&node)),
                "the shear of node matrices is not applied",
            ),
            (moves, "animations, skins and morph targets are not applied"),
            (primitives().any(|primitive| no_triangles(primitive.mode())), "points and lines are not drawn"),
            (
                document.materials().any(|m| m.alpha_mode() == AlphaMode::Blend),
                "blended materials are drawn as cut-outs",
            ),
        ];
        let unknown = document.extensions_used().filter(|name| !EXTENSIONS.contains(name));
        let limits = limits.into_iter().filter(|&(met, _)| met).map(|(_, warning)| warning.to_owned());
        limits.chain(unknown.map(|name| format!("the optional extension {name} is not supported"))).collect()
    }

    fn fetch(&self, uri: &str) -> Outcome<Vec<u8>> {
        match data_url::DataUrl::process(uri) {
            Ok(url) => Ok(url.decode_to_vec().within("its data URI is broken")?.0),
            Err(_) if uri.contains("://") => Err(format!("`{uri}` is not a file beside the model")),
            Err(_) => std::fs::read(self.locate(uri)).within(self.locate(uri).display()),
        }
    }

    fn locate(&self, uri: &str) -> PathBuf {
        let folder = self.path.parent().unwrap_or(Path::new(""));
        folder.join(&*percent_encoding::percent_decode_str(uri).decode_utf8_lossy())
    }
}

/// The `gltf` crate subtracts from a `.glb` header's length unchecked.
fn check_length(bytes: &[u8]) -> Outcome<()> {
    const HEADER: usize = 12;
    if !bytes.starts_with(b"glTF") {
        return Ok(());
    }
    let claimed = bytes.as_chunks().0.get(2).map_or(HEADER, |&word| u32::from_le_bytes(word) as usize);
    match claimed {
        ..HEADER => Err(format!("its header claims a length of {claimed} bytes")),
        _ if claimed > bytes.len() => Err(format!("it is cut off after {} of {claimed} bytes", bytes.len())),
        _ => Ok(()),
    }
}

/// Refuses what the `gltf` crate would panic on later.
fn validate(root: &json::Root) -> Outcome<()> {
    if root.asset.version.split('.').next() != Some("2") {
        return Err(format!("it is glTF version {}, and only 2 is supported", root.asset.version));
    }
    if let Some(name) = root.extensions_required.iter().find(|name| !EXTENSIONS.contains(&name.as_str())) {
        return Err(format!("it requires the extension {name}, which is not supported"));
    }
    // Its own validation looks these up unchecked.
    let mut attributes = root
        .meshes
        .iter()
        .flat_map(|mesh| &mesh.primitives)
        .flat_map(|primitive| primitive.attributes.values());
    if let Some(accessor) = attributes.find(|accessor| accessor.value() >= root.accessors.len()) {
        return Err(format!("a mesh names accessor {accessor}, which does not exist"));
    }
    let mut first = None;
    root.validate(root, json::Path::new, &mut |path, error| {
        // It does not know every extension that is supported, nor that an accessor may be all zeroes.
        let path = path().to_string();
        let allowed = path.starts_with("extensionsRequired")
            || error == Invalid::Missing && path.ends_with(".bufferView") && path.starts_with("accessors");
        // An attribute of the application's own is not read.
        let foreign =
            error == Invalid::Invalid && path.contains(".attributes[") && !path.contains("POSITION");
        if !(allowed || foreign) {
            first.get_or_insert(format!("{path}: {error}"));
        }
    });
    first.map_or(Ok(()), Err)
}
