//! Reads a primitive's joint weights and morph targets.

use glam::{Vec3, Vec4, Vec4Swizzles};
use specula_ecs::{Influence, MorphTarget, SparseMorphTarget, assets::SurfaceOffset};

use super::{
    accessor::{self, Attributes},
    json::Json,
    repair,
    source::Source,
};
use crate::error::{Context, Outcome, Warnings};

/// The names of each `JOINTS_n` and `WEIGHTS_n` pair.
pub(super) fn influence_names(table: Json<'_>) -> Vec<[String; 2]> {
    let sets = (0..).map(|set| [format!("JOINTS_{set}"), format!("WEIGHTS_{set}")]);
    sets.take_while(|names| names.iter().all(|name| table.at(name).exists())).collect()
}

/// The influences of the file's vertices at `origins`, vertex by vertex.
pub(super) fn influences(
    source: &Source,
    attributes: &Attributes<'_>,
    names: &[[String; 2]],
    origins: &[u32],
) -> Outcome<Vec<Influence>> {
    source.budget.spend(origins.len(), "joint weights", 4 * names.len() * size_of::<Influence>())?;
    let set = |[joints, weights]: &[String; 2]| Some([attributes.get(joints)?, attributes.get(weights)?]);
    let sets: Vec<_> = names.iter().filter_map(set).collect();
    let of_vertex = |&origin: &u32| {
        sets.iter().flat_map(move |set| {
            let [joints, weights] = set.map(|values| values.get(origin as usize, [0.0; 4]));
            // Quantized weights may come out just under 0.
            joints
                .into_iter()
                .zip(weights)
                .map(|(joint, weight)| Influence { joint: joint as u16, weight: weight.max(0.0) })
        })
    };
    Ok(origins.iter().flat_map(of_vertex).collect())
}

/// A morph target's offsets of the shape, and of the colours and coordinates.
type Target = (SparseMorphTarget, Vec<SurfaceOffset>);

/// The morph targets of the vertices at `origins`. They change only the attributes in `base`, where `uvs` names the two
/// sets of coordinates.
pub(super) fn morph_targets(
    source: &Source,
    primitive: Json<'_>,
    base: &Attributes<'_>,
    uvs: &[Option<String>; 3],
    origins: &[u32],
    warnings: &mut Warnings,
) -> Outcome<Vec<Target>> {
    let [first_uv, second_uv, _] = uvs.each_ref().map(|name| name.as_deref().unwrap_or_default());
    let (shape, surface) = (["POSITION", "NORMAL", "TANGENT"], ["COLOR_0", first_uv, second_uv]);
    let wanted = Vec::from_iter(shape.into_iter().chain(surface).filter(|&name| base.contains_key(name)));
    let mut target = |table: Json<'_>| {
        let mut attributes = accessor::attributes(source, table, &wanted)?;
        repair::attributes(&mut attributes, |values| values.count, base["POSITION"].count, warnings);
        let offset = |name, origin: u32| {
            attributes
                .get(name)
                .map_or(Vec4::ZERO, |values| repair::offset(values.get(origin as usize, [0.0; 4])))
        };
        // Charged as if dense, since every vertex is visited.
        source.budget.spend(origins.len(), "morph offsets", attributes.len().max(1) * size_of::<Vec3>())?;
        let [positions, normals, tangents] = shape.map(|name| {
            let Some(values) = attributes.get(name) else { return Vec::new() };
            origins
                .iter()
                .map(|&origin| repair::offset(values.get(origin as usize, [0.0; 4])).truncate())
                .collect()
        });
        let on_surface =
            if surface.iter().any(|&name| attributes.contains_key(name)) { origins } else { &[] };
        source.budget.spend(on_surface.len(), "morph offsets", size_of::<SurfaceOffset>())?;
        let on_surface = on_surface.iter().map(|&origin| {
            let [color, first, second] = surface.map(|name| offset(name, origin));
            SurfaceOffset { color: color.into(), uv: [first.xy(), second.xy()] }
        });
        Outcome::Ok(((&MorphTarget { positions, normals, tangents }).into(), on_surface.collect()))
    };
    let targets = primitive.at("targets").items().enumerate();
    targets.map(|(number, table)| target(table).within(format_args!("morph target {number}"))).collect()
}
