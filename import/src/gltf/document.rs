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

use super::{extensions, json::Json, repair};
use crate::{
    error::{Context, Outcome, Warnings},
    parallel::in_parallel,
};

/// The typed document, and the untyped JSON of all but its nodes, accessors and buffer views.
///
/// Those three lists are parsed item by item: as untyped JSON they would take ten times the memory of their text.
pub(super) fn parse(bytes: &[u8], warnings: &mut Warnings) -> Outcome<(Document, Value)> {
    let text = String::from_utf8_lossy(bytes);
    let mut fields: BTreeMap<String, &RawValue> =
        serde_json::from_str(repair::text(&text)).within("it is not glTF")?;
    let [nodes, accessors, views] =
        ["nodes", "accessors", "bufferViews"].map(|key| (key, fields.remove(key)));
    let fields = fields.into_iter().map(|(key, raw)| Ok((key, untyped(raw)?)));
    let mut value = Value::Object(fields.collect::<Outcome<_>>()?);
    repair::document(&mut value, warnings);
    // The `gltf` crate does not know animation pointers, so it gets no animations.
    let animations = value.as_object_mut().and_then(|fields| fields.remove("animations"));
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
    value["animations"] = animations.unwrap_or_default();
    Ok((Document::from_json_without_validation(root), value))
}

fn list<T: DeserializeOwned + Send + Sync>((key, raw): (&str, Option<&RawValue>)) -> Outcome<Vec<T>> {
    const ITEMS_PER_JOB: usize = 1024;
    let items: Option<Vec<&RawValue>> =
        serde_json::from_str(raw.map_or("null", RawValue::get)).within(key)?;
    let items = items.unwrap_or_default();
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
    repair::values(&mut value);
    Ok(value)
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
        let optional = path.starts_with("accessors") && path.ends_with(".bufferView");
        let allowed = path.starts_with("extensionsRequired")
            || path.contains(".attributes[")
            || path.starts_with("textures") && path.ends_with(".source")
            || path.starts_with("bufferViews")
                && (path.ends_with(".target") || path.ends_with(".byteStride"))
            || error == Invalid::Missing && optional;
        if !allowed {
            first.get_or_insert(format!("{path}: {error}"));
        }
    };
    root.validate(root, json::Path::new, &mut report);
    first.map_or(Ok(()), Err)
}
