//! Reads a primitive's joint weights and morph targets.

use glam::Vec3;
use specula_ecs::{Influence, MorphTarget, SparseMorphTarget};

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

/// The morph targets of the vertices at `origins`, out of the file's `count`. Only the `wanted` attributes are read.
pub(super) fn morph_targets(
    source: &Source,
    primitive: Json<'_>,
    wanted: &[&str],
    count: usize,
    origins: &[u32],
    warnings: &mut Warnings,
) -> Outcome<Vec<SparseMorphTarget>> {
    let mut target = |table: Json<'_>| {
        let mut attributes = accessor::attributes(source, table, wanted)?;
        repair::attributes(&mut attributes, count, warnings);
        // Charged as if dense, since every vertex is visited.
        source.budget.spend(origins.len(), "morph offsets", attributes.len().max(1) * size_of::<Vec3>())?;
        let [positions, normals, tangents] = ["POSITION", "NORMAL", "TANGENT"].map(|name| {
            let Some(values) = attributes.get(name) else { return Vec::new() };
            origins
                .iter()
                .map(|&origin| repair::offset(values.get(origin as usize, [0.0; 4])).truncate())
                .collect()
        });
        Outcome::Ok((&MorphTarget { positions, normals, tangents }).into())
    };
    let targets = primitive.at("targets").items().enumerate();
    targets.map(|(number, table)| target(table).within(format_args!("morph target {number}"))).collect()
}
