//! Parses and validates a model's JSON, so that the `gltf` crate can walk it without a panic.

use std::collections::BTreeMap;

use gltf::{
    Document,
    json::{
        self,
        validation::{Error as Invalid, Validate},
    },
};
use serde::de::DeserializeOwned;
use serde_json::{Value, value::RawValue};

use super::{extensions, json::Json};
use crate::{
    error::{Context, Outcome},
    parallel::in_parallel,
};

/// The typed document, and the untyped JSON of all but its nodes, accessors and buffer views.
///
/// Those three lists are parsed item by item: as untyped JSON they would take ten times the memory of their text.
pub(super) fn parse(text: &[u8]) -> Outcome<(Document, Value)> {
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    let mut fields: BTreeMap<String, &RawValue> = serde_json::from_slice(text).within("it is not glTF")?;
    let [nodes, accessors, views] =
        ["nodes", "accessors", "bufferViews"].map(|key| (key, fields.remove(key)));
    let fields = fields.into_iter().map(|(key, raw)| Ok((key, untyped(raw)?)));
    let mut value = Value::Object(fields.collect::<Outcome<_>>()?);
    relax(&mut value);
    let json = Json(&value);

    // These two come first, since either explains any other fault.
    let version =
        json.at("asset").get::<&str>("version")?.ok_or("it is not glTF: it has no asset.version")?;
    if version.split('.').next() != Some("2") {
        return Err(format!("it is glTF version {version}, and only 2 is supported"));
    }
    extensions::require(&json.or("extensionsRequired", Vec::new())?)?;
    let root = json::Root {
        nodes: list(nodes)?,
        accessors: list(accessors)?,
        buffer_views: list(views)?,
        ..json.parse()?
    };
    validate(&root)?;
    Ok((Document::from_json_without_validation(root), value))
}

fn list<T: DeserializeOwned + Send + Sync>((key, raw): (&str, Option<&RawValue>)) -> Outcome<Vec<T>> {
    const ITEMS_PER_JOB: usize = 1024;
    let items: Vec<&RawValue> = serde_json::from_str(raw.map_or("[]", RawValue::get)).within(key)?;
    let jobs: Vec<_> = (0usize..).step_by(ITEMS_PER_JOB).zip(items.chunks(ITEMS_PER_JOB)).collect();
    let parsed = in_parallel(&jobs, |&(first, chunk)| {
        let item = |(index, &raw)| Json(&untyped(raw)?).parse_item(key, index);
        (first..).zip(chunk).map(item).collect::<Outcome<Vec<T>>>()
    })?;
    let mut all = Vec::with_capacity(items.len());
    all.extend(parsed.into_iter().flatten());
    Ok(all)
}

fn untyped(raw: &RawValue) -> Outcome<Value> {
    let mut value = serde_json::from_str(raw.get()).within("it is not glTF")?;
    make_integers(&mut value);
    Ok(value)
}

/// Rewrites the forms that glTF allows and the `gltf` crate refuses.
fn relax(json: &mut Value) {
    fn list<'v>(value: &'v mut Value, key: &str) -> Option<&'v mut Vec<Value>> {
        value.get_mut(key)?.as_array_mut()
    }
    for scene in list(json, "scenes").into_iter().flatten().filter_map(Value::as_object_mut) {
        scene.entry("nodes").or_insert(Value::Array(Vec::new()));
    }
    // A channel with no node belongs to an extension.
    for channels in list(json, "animations").into_iter().flatten().filter_map(|clip| list(clip, "channels")) {
        channels.retain(|channel| !channel["target"]["node"].is_null());
    }
}

/// Turns whole floats into integers, since glTF lets an index be written as `3.0`.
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
    // The `gltf` crate's validation indexes these accessors unchecked.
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
        // The crate knows few extensions, so it demands fields that they make optional, and bounds that we never read.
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
    // The crate does not validate channel targets.
    for (number, clip) in root.animations.iter().enumerate() {
        for (index, channel) in clip.channels.iter().enumerate() {
            let path = || json::Path::new().field("animations").index(number).field("channels").index(index);
            channel.target.node.validate(root, || path().field("target.node"), &mut report);
            channel.target.path.validate(root, || path().field("target.path"), &mut report);
        }
    }
    first.map_or(Ok(()), Err)
}
