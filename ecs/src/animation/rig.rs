//! The entities that a mixer poses, their rest pose, and masks over them.

use std::sync::Arc;

use hecs::{Entity, World};

use super::{channel::Property, properties::AnimatedValue};
use crate::components::{MorphWeights, Name, Parent, Transform};

/// The entities that a [`Mixer`](super::Mixer) poses, with the rest pose that its layers start from.
#[derive(Clone, Debug, PartialEq)]
#[doc(alias = "skeleton")]
pub struct Rig {
    pub(super) targets: Arc<[Entity]>,
    pub(super) transforms: Vec<Transform>,
    /// The morph weights and animated values that the targets have, sorted by target and property.
    pub(super) lists: Vec<((usize, Property), Vec<f32>)>,
}

/// A weight from 0 to 1 for each of a [`Rig`]'s targets. Those past its end have 0.
#[derive(Clone, Debug, PartialEq)]
#[doc(alias("bone mask", "avatar mask"))]
pub struct Mask(pub Arc<[f32]>);

impl Rig {
    /// Takes the entities that [`Channel::target`](super::Channel::target) indexes. Their present state is the rest pose.
    pub fn new(world: &World, targets: impl Into<Arc<[Entity]>>) -> Self {
        let (targets, mut lists) = (targets.into(), Vec::new());
        for (index, &target) in targets.iter().enumerate() {
            let weights = world.get::<&MorphWeights>(target).map(|weights| weights.0.clone());
            let value = world.get::<&AnimatedValue>(target).map(|value| value.0.clone());
            lists.extend(weights.map(|weights| ((index, Property::Weights), weights)));
            lists.extend(value.map(|value| ((index, Property::Value), value)));
        }
        let transform = |&target| world.get::<&Transform>(target).map_or(Transform::IDENTITY, |own| *own);
        Self { transforms: targets.iter().map(transform).collect(), targets, lists }
    }

    /// The entities that channels index.
    pub fn targets(&self) -> &[Entity] {
        &self.targets
    }

    /// The mask of the first target that has this [`Name`], with all its descendants.
    pub fn mask_from(&self, world: &World, name: &str) -> Option<Mask> {
        let top = Name::find(world, self.targets.iter().copied(), name)?;
        let parent = |&entity: &Entity| Some(world.get::<&Parent>(entity).ok()?.0);
        let is_below = |target| {
            // The limit ends a cycle of parents.
            std::iter::successors(Some(target), parent).take(world.len() as usize).any(|entity| entity == top)
        };
        Some(Mask(self.targets.iter().map(|&target| f32::from(is_below(target))).collect()))
    }
}

impl Mask {
    /// The mask of the other targets.
    pub fn inverted(&self) -> Self {
        Self(self.0.iter().map(|weight| 1.0 - weight).collect())
    }
}
