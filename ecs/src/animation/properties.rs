//! The components that channels write.

use glam::{Quat, Vec3};
use hecs::{Entity, ViewBorrow, World};

use super::channel::Property;
use crate::{
    components::{MorphWeights, Transform},
    error::Fault,
};

/// The floats that a channel of [`Property::Value`] sets, for other code to apply.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct AnimatedValue(pub Vec<f32>);

pub(super) struct Properties<'w> {
    transforms: ViewBorrow<'w, &'static mut Transform>,
    weights: ViewBorrow<'w, &'static mut MorphWeights>,
    values: ViewBorrow<'w, &'static mut AnimatedValue>,
}

impl<'w> Properties<'w> {
    pub fn new(world: &'w World) -> Self {
        Self { transforms: world.view(), weights: world.view(), values: world.view() }
    }

    #[inline]
    pub fn transform(&mut self, target: Entity) -> Result<&mut Transform, Fault> {
        self.transforms.get_mut(target).ok_or(Fault::NoSuchTarget)
    }

    pub fn set(&mut self, target: Entity, property: Property, value: &[f32]) -> Result<(), Fault> {
        match property {
            Property::Translation => self.transform(target)?.position = Vec3::from_slice(value),
            Property::Rotation => self.transform(target)?.rotation = Quat::from_slice(value),
            Property::Scale => self.transform(target)?.scale = Vec3::from_slice(value),
            Property::Value => {
                value.clone_into(&mut self.values.get_mut(target).ok_or(Fault::NoSuchTarget)?.0)
            }
            Property::Weights => {
                value.clone_into(&mut self.weights.get_mut(target).ok_or(Fault::NoSuchTarget)?.0)
            }
        }
        Ok(())
    }
}
