//! A file's bytes into a document that the `gltf` crate can walk without a panic.

use gltf::{
    Document, Glb,
    json::{
        self,
        validation::{Error as Invalid, Validate},
    },
};
use serde_json::Value;

use super::{extensions, json::Json};
use crate::error::{Context, Outcome};

/// The JSON, and the binary chunk of a `.glb`.
pub(super) fn split(bytes: &[u8]) -> Outcome<(Value, Option<Vec<u8>>)> {
    let parse = |text: &[u8]| {
        let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
        let mut json = serde_json::from_slice(text).within("it is not glTF")?;
        mend(&mut json);
        Outcome::Ok(json)
    };
    if bytes.starts_with(b"version https://git-lfs") {
        return Err("it is a Git LFS pointer, and `git lfs pull` fetches the model".into());
    }
    if !bytes.starts_with(b"glTF") {
        return Ok((parse(bytes)?, None));
    }
    let glb = Glb::from_slice(claimed(bytes)?).within("it is not glTF 2")?;
    Ok((parse(&glb.json)?, glb.bin.map(Into::into)))
}

pub(super) fn read(json: Json<'_>) -> Outcome<Document> {
    // These two come first, since either explains any other fault.
    let version =
        json.at("asset").get::<&str>("version")?.ok_or("it is not glTF: it has no asset.version")?;
    if version.split('.').next() != Some("2") {
        return Err(format!("it is glTF version {version}, and only 2 is supported"));
    }
    extensions::require(&json.or("extensionsRequired", Vec::new())?)?;
    let root = json.parse()?;
    validate(&root)?;
    Ok(Document::from_json_without_validation(root))
}

/// The bytes that a `.glb` header claims. The `gltf` crate subtracts from that length unchecked.
fn claimed(bytes: &[u8]) -> Outcome<&[u8]> {
    const HEADER: usize = 12;
    match bytes.as_chunks().0.get(2).map_or(HEADER, |&word| u32::from_le_bytes(word) as usize) {
        length @ ..HEADER => Err(format!("its header claims a length of {length} bytes")),
        length => bytes.get(..length).ok_or(format!("it is cut off after {} of {length} bytes", bytes.len())),
    }
}

/// Rewrites what glTF allows and the `gltf` crate refuses.
fn mend(json: &mut Value) {
    fn list<'v>(value: &'v mut Value, key: &str) -> Option<&'v mut Vec<Value>> {
        value.get_mut(key)?.as_array_mut()
    }
    make_integers(json);
    for scene in list(json, "scenes").into_iter().flatten().filter_map(Value::as_object_mut) {
        scene.entry("nodes").or_insert(Value::Array(Vec::new()));
    }
    // A channel with no node belongs to an extension.
    for channels in list(json, "animations").into_iter().flatten().filter_map(|clip| list(clip, "channels")) {
        channels.retain(|channel| !channel["target"]["node"].is_null());
    }
}

/// An integer may be written as `3.0`.
fn make_integers(value: &mut Value) {
    match value {
        Value::Array(values) => values.iter_mut().for_each(make_integers),
        Value::Object(values) => values.values_mut().for_each(make_integers),
        _ => {
            if let Some(whole) = value.as_f64().filter(|&number| f64::from(number as u32) == number) {
                *value = (whole as u32).into();
            }
        }
    }
}

fn validate(root: &json::Root) -> Outcome<()> {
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
    let mut report = |path: &dyn Fn() -> json::Path, error| {
        let path = path().to_string();
        // It knows few extensions, and asks for what they make optional and for bounds, which are not read.
        let optional = path.starts_with("accessors") && path.ends_with(".bufferView")
            || path.starts_with("textures") && path.ends_with(".source");
        let allowed = path.starts_with("extensionsRequired")
            || path.contains(".attributes[")
            || error == Invalid::Missing && optional;
        if !allowed {
            first.get_or_insert(format!("{path}: {error}"));
        }
    };
    root.validate(root, json::Path::new, &mut report);
    // And it passes over these.
    for (number, clip) in root.animations.iter().enumerate() {
        for (index, channel) in clip.channels.iter().enumerate() {
            let path = || json::Path::new().field("animations").index(number).field("channels").index(index);
            channel.target.node.validate(root, || path().field("target.node"), &mut report);
            channel.target.path.validate(root, || path().field("target.path"), &mut report);
        }
    }
    first.map_or(Ok(()), Err)
}
