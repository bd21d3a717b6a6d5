//! Rays, and their watertight intersection with triangles.

use glam::{Affine3A, Vec3};

/// A ray, or a line segment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    /// The start.
    pub origin: Vec3,
    /// The direction. It need not be of unit length.
    pub direction: Vec3,
    /// The greatest distance of a hit, in metres.
    pub reach: f32,
}

/// The point at which a ray crosses a triangle.
#[derive(Clone, Copy)]
pub(crate) struct Crossing {
    /// In multiples of the ray's direction.
    pub distance: f32,
    pub barycentrics: Vec3,
    /// Whether the corners run counter-clockwise, as the ray sees them.
    pub front: bool,
}

impl Ray {
    /// A ray with no end.
    pub fn new(origin: impl Into<Vec3>, direction: impl Into<Vec3>) -> Self {
        Self { origin: origin.into(), direction: direction.into(), reach: f32::INFINITY }
    }

    /// The segment between two points.
    pub fn between(from: impl Into<Vec3>, to: impl Into<Vec3>) -> Self {
        let (from, to) = (from.into(), to.into());
        Self { origin: from, direction: to - from, reach: from.distance(to) }
    }

    /// The same ray with a unit direction, unless it has none or is not finite.
    pub(crate) fn normalized(self) -> Option<Self> {
        let direction = self.direction.try_normalize()?;
        (self.origin.is_finite() && self.reach >= 0.0).then_some(Self { direction, ..self })
    }

    /// The ray in the space that `pose` maps from, with distances as they were. `None` if the pose is singular.
    pub(crate) fn in_space_of(&self, pose: &Affine3A) -> Option<Self> {
        let inverse = pose.matrix3.inverse();
        // Subtracting the translation first keeps precision far from the world's origin.
        let origin = inverse * (self.origin - Vec3::from(pose.translation));
        inverse.is_finite().then(|| Self { origin, direction: inverse * self.direction, ..*self })
    }

    /// A triangle test that no ray slips through at a shared edge. It ignores `reach`.
    ///
    /// It shears the ray onto an axis, so that two triangles compute the same 2D edge function for their edge.
    pub(crate) fn triangle_test(&self) -> impl Fn([Vec3; 3]) -> Option<Crossing> + use<> {
        let (origin, direction) = (self.origin, self.direction);
        let z = direction.abs().max_position();
        let (x, y, scale) = ((z + 1) % 3, (z + 2) % 3, direction[z].recip());
        let (slope_x, slope_y) = (direction[x] * scale, direction[y] * scale);
        move |corners| {
            let [a, b, c] = corners.map(|corner| {
                let at = corner - origin;
                Vec3::new(at[x] - slope_x * at[z], at[y] - slope_y * at[z], at[z] * scale)
            });
            let edge = |from: Vec3, to: Vec3| from.truncate().perp_dot(to.truncate());
            let areas = Vec3::new(edge(b, c), edge(c, a), edge(a, b));
            if areas.min_element() < 0.0 && areas.max_element() > 0.0 {
                return None;
            }
            let barycentrics = areas / areas.element_sum();
            let distance = barycentrics.dot(Vec3::new(a.z, b.z, c.z));
            (distance >= 0.0).then(|| Crossing {
                distance,
                barycentrics,
                front: areas.element_sum() * scale < 0.0,
            })
        }
    }
}
