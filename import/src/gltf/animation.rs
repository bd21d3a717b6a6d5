//! glTF skins and animations. Both refer to entities by their indices in an [`Instance`](super::Instance).

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    sync::Arc,
};

use glam::{Affine3A, Mat4};
use gltf::animation::{Interpolation as GltfInterpolation, Property as Path};
use specula_ecs::{Channel, Clip, Interpolation, Property};

use super::{accessor::Values, source::Source};
use crate::{
    error::{Context, Outcome},
    parallel::in_parallel,
};

/// Each joint's entity index, and its inverse bind matrix.
pub(super) type Joints = Vec<(usize, Affine3A)>;

/// The indices of a node's entities in an instance.
pub(super) struct NodeEntities {
    pub node: usize,
    /// The entity index and the morph target count of each primitive that has targets.
    pub morphed: Vec<(usize, usize)>,
}

/// Keyed by node index in the file.
pub(super) type Layout = HashMap<usize, NodeEntities>;

/// Reads the `used` skins, except any whose joints are not all in the scene.
pub(super) fn skins(
    source: &Source,
    layout: &Layout,
    used: &BTreeSet<usize>,
) -> Outcome<BTreeMap<usize, Joints>> {
    let mut skins = BTreeMap::new();
    for skin in source.document.skins().filter(|skin| used.contains(&skin.index())) {
        let places: Option<Vec<_>> =
            skin.joints().map(|joint| Some(layout.get(&joint.index())?.node)).collect();
        let Some(places) = places else { continue };
        let matrices =
            skin.inverse_bind_matrices().map(|matrices| Values::open(source, &matrices)).transpose()?;
        if matrices
            .as_ref()
            .is_some_and(|matrices| matrices.components != 16 || matrices.count < places.len())
        {
            return Err(format!(
                "skin {}: its {} joints need an inverse bind matrix each",
                skin.index(),
                places.len()
            ));
        }
        let matrix = |joint| match &matrices {
            Some(matrices) => Affine3A::from_mat4(Mat4::from_cols_array(&matrices.get(joint, [0.0; 16]))),
            None => Affine3A::IDENTITY,
        };
        skins.insert(skin.index(), places.into_iter().zip((0..).map(matrix)).collect());
    }
    Ok(skins)
}

/// Reads the clips in the file's order, without channels for nodes of other scenes.
pub(super) fn clips(source: &Source, layout: &Layout) -> Outcome<Vec<Arc<Clip>>> {
    in_parallel(&Vec::from_iter(source.document.animations()), |animation| {
        let name = format!("animation {}", animation.index());
        let each = animation.channels().enumerate().map(|(number, channel)| {
            channels(source, layout, &channel).within(format_args!("{name}: channel {number}"))
        });
        let all = each.collect::<Outcome<Vec<_>>>()?.concat();
        Ok(Clip::new(animation.name().unwrap_or(&name), all).into())
    })
}

/// Merges all clips into one, if no two animate the same property. Blender exports each object's motion as a clip.
pub(super) fn merged(clips: &[Arc<Clip>]) -> Option<Arc<Clip>> {
    let (channels, mut seen) = (clips.iter().flat_map(|clip| clip.channels()), HashSet::new());
    let apart = channels.clone().all(|channel| seen.insert((channel.target, channel.property() as u8)));
    (apart && clips.len() > 1).then(|| Clip::new("all", channels.cloned().collect()).into())
}

/// Converts one channel. A channel of morph weights becomes one for each of its node's primitives.
fn channels(
    source: &Source,
    layout: &Layout,
    channel: &gltf::animation::Channel<'_>,
) -> Outcome<Vec<Channel>> {
    let Some(places) = layout.get(&channel.target().node().index()) else { return Ok(Vec::new()) };
    let property = match channel.target().property() {
        Path::Translation => Property::Translation,
        Path::Rotation => Property::Rotation,
        Path::Scale => Property::Scale,
        Path::MorphTargetWeights => Property::Weights,
    };
    let sampler = channel.sampler();
    let interpolation = match sampler.interpolation() {
        GltfInterpolation::Step => Interpolation::Step,
        GltfInterpolation::Linear => Interpolation::Linear,
        GltfInterpolation::CubicSpline => Interpolation::CubicSpline,
    };
    let (times, values) = (floats(source, &sampler.input())?, floats(source, &sampler.output())?);
    let keys = Channel::new(places.node, property, interpolation, times, values)
        .map_err(|error| error.to_string())?;
    if property != Property::Weights {
        return Ok(vec![keys]);
    }
    source.budget.spend(
        places.morphed.len(),
        "channels",
        2 * size_of::<Channel>() + size_of::<f32>() * keys.width(),
    )?;
    let for_part = |&(part, targets): &(usize, usize)| match keys.width() {
        width if width == targets => Ok(keys.retargeted(part)),
        width => Err(format!("it has {width} weights for {targets} morph targets")),
    };
    places.morphed.iter().map(for_part).collect()
}

fn floats(source: &Source, accessor: &gltf::Accessor<'_>) -> Outcome<Arc<[f32]>> {
    let values = Values::open(source, accessor)?;
    source.budget.spend(values.count, "keys", 2 * values.components * size_of::<f32>())?;
    let element = |index| values.get(index, [0.0; 16]).into_iter().take(values.components);
    Ok((0..values.count).flat_map(element).collect())
}
