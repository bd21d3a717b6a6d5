//! Picks the world's sun, sky and fog.

use glam::Vec3;
use hecs::{Component, Entity, EntityRef, World};

use crate::{Assets, Fault, Handle, Hidden, Poses, Problem, Sky, Sun, fault::are_amounts};

/// The one light of its kind that counts.
pub(crate) fn brightest<L: Light>(
    world: &World,
    assets: &Assets,
    poses: &Poses,
    problems: &mut Vec<Problem>,
) -> Option<L> {
    let mut best: Option<(Entity, L)> = None;
    for (entity, light) in &mut world.query::<(Entity, &L)>() {
        let Some(found) = world.entity(entity).ok().filter(|&found| !is_hidden(found, poses)) else {
            continue;
        };
        let mut report = |entity, fault| problems.push(Problem { entity, fault });
        match light.in_world(found, assets, poses) {
            Err(fault) => report(entity, fault),
            Ok(None) => {}
            Ok(Some(light)) if best.is_some_and(|(_, best)| best.rank() >= light.rank()) => {
                report(entity, Fault::Outshone);
            }
            Ok(Some(light)) => {
                if let Some((dimmer, _)) = best.replace((entity, light)) {
                    report(dimmer, Fault::Outshone);
                }
            }
        }
    }
    best.map(|(_, light)| light)
}

/// By its own marker or an ancestor's. It needs no pose.
pub(crate) fn is_hidden(entity: EntityRef<'_>, poses: &Poses) -> bool {
    entity.has::<Hidden>() || poses.place(entity).is_ok_and(|placed| placed.exclusions.hidden)
}

/// A light that a world has one of.
pub(crate) trait Light: Component + Copy {
    /// `None` if it has no effect.
    fn in_world(self, entity: EntityRef<'_>, assets: &Assets, poses: &Poses) -> Result<Option<Self>, Fault>;

    /// Brightness, then whatever breaks ties.
    fn rank(self) -> impl PartialOrd;
}

impl Light for Sun {
    fn in_world(self, entity: EntityRef<'_>, _: &Assets, poses: &Poses) -> Result<Option<Self>, Fault> {
        let direction = match poses.place(entity) {
            Ok(placed) => placed.pose.transform_vector3(self.direction),
            Err(Fault::NoTransform) => self.direction,
            Err(fault) => return Err(fault),
        };
        let sound =
            are_amounts((self.color * self.illuminance).to_array()) && self.shadow_distance.is_finite();
        let direction = direction.try_normalize().filter(|_| sound).ok_or(Fault::BadLight)?;
        Ok(Some(Self { direction, ..self }))
    }

    fn rank(self) -> impl PartialOrd {
        let brightness = self.color.element_sum() * self.illuminance;
        (brightness, self.direction.to_array(), self.color.to_array(), self.shadow_distance)
    }
}

impl Light for Sky {
    fn in_world(self, _: EntityRef<'_>, assets: &Assets, _: &Poses) -> Result<Option<Self>, Fault> {
        if self.image.is_some_and(|image| assets.get(image).is_none()) {
            return Err(Fault::NoSuchPanorama);
        }
        let radiances =
            [self.above, self.below, Vec3::ONE].map(|radiance| (radiance * self.intensity).to_array());
        let sound = are_amounts(radiances.into_iter().flatten()) && self.rotation.is_finite();
        sound.then_some(Some(self)).ok_or(Fault::BadLight)
    }

    fn rank(self) -> impl PartialOrd {
        (
            self.image.is_some(),
            (self.above + self.below).element_sum() * self.intensity,
            self.above.to_array(),
            self.below.to_array(),
            self.intensity,
            self.image.map(Handle::slot),
            self.rotation,
        )
    }
}
