//! The supported glTF extensions, and the errors and warnings for the others.

use gltf::json::Root;

use super::repair;
use crate::error::Outcome;

const ALWAYS: &[&str] = &[
    "EXT_mesh_gpu_instancing",
    "KHR_animation_pointer",
    "KHR_lights_punctual",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_diffuse_transmission",
    "KHR_materials_dispersion",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_iridescence",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_node_visibility",
    "KHR_texture_transform",
    "KHR_xmp_json_ld",
];

pub(super) const MESHOPT: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];

/// The extensions that need a cargo feature, each with its name and whether it is on.
const CODECS: [(&str, &str, bool); 5] = [
    ("EXT_meshopt_compression", "meshopt", cfg!(feature = "meshopt")),
    ("EXT_texture_webp", "webp", cfg!(feature = "webp")),
    ("KHR_draco_mesh_compression", "draco", cfg!(feature = "draco")),
    ("KHR_meshopt_compression", "meshopt", cfg!(feature = "meshopt")),
    ("KHR_texture_basisu", "ktx2", cfg!(feature = "ktx2")),
];

/// The reason that an extension is not supported, or `None` if it is.
pub(super) fn why_unsupported(name: &str) -> Option<String> {
    match CODECS.iter().find(|(codec, ..)| *codec == name) {
        Some((_, feature, on)) => (!on).then(|| format!("needs the cargo feature `{feature}`")),
        None => (!ALWAYS.contains(&name)).then(|| "is not supported".into()),
    }
}

pub(super) fn require(required: &[String]) -> Outcome<()> {
    let refusal =
        |name: &String| Some(format!("it requires the extension {name}, which {}", why_unsupported(name)?));
    required.iter().filter(|name| !repair::is_dispensable(name)).find_map(refusal).map_or(Ok(()), Err)
}

pub(super) fn warnings(root: &Root) -> impl Iterator<Item = String> {
    let names = root.extensions_used.iter().chain(&root.extensions_required);
    names.filter_map(|name| Some(format!("the optional extension {name} {}", why_unsupported(name)?)))
}
