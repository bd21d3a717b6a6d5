//! The air between things.

use glam::Vec3;
use hecs::EntityRef;

use crate::{Assets, Fault, Poses, fault::are_amounts, lights::Light};

/// Mist that thins with height. A world has one, and it needs no [`Transform`](crate::Transform).
///
/// At a height `y` its density is `density * exp(-falloff * (y - height))`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fog {
    /// The radiance of fog too thick to see through.
    pub color: Vec3,
    /// At `height`, a metre lets `exp(-density)` of the light through.
    pub density: f32,
    /// In the world, in metres.
    pub height: f32,
    /// How fast it thins, for each metre up. With 0 it is even, and hides the sky.
    pub falloff: f32,
    /// How much it glows in the light of point and spot lights, which nothing shadows. 1 is white mist.
    pub lamp_glow: f32,
}

impl Default for Fog {
    fn default() -> Self {
        Self { color: Vec3::new(0.5, 0.55, 0.6), density: 0.02, height: 0.0, falloff: 0.1, lamp_glow: 0.0 }
    }
}

impl Light for Fog {
    fn in_world(self, _: EntityRef<'_>, _: &Assets, _: &Poses) -> Result<Option<Self>, Fault> {
        let valid = self.height.is_finite() && are_amounts(self.amounts());
        valid.then_some((self.density > 0.0).then_some(self)).ok_or(Fault::BadFog)
    }

    fn rank(self) -> impl PartialOrd {
        (self.amounts(), self.height)
    }
}

impl Fog {
    fn amounts(self) -> [f32; 6] {
        [self.density, self.falloff, self.lamp_glow, self.color.x, self.color.y, self.color.z]
    }
}
