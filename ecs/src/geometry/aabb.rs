//! Axis-aligned bounding boxes.

use glam::{Affine3A, BVec3, Vec3, Vec3A};

/// An axis-aligned bounding box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb {
    /// The lowest corner.
    pub min: Vec3,
    /// The highest corner.
    pub max: Vec3,
}

impl Aabb {
    /// From -1 to 1 on every axis.
    pub const UNIT: Self = Self { min: Vec3::NEG_ONE, max: Vec3::ONE };

    /// The bounds of some points, if there are any.
    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Option<Self> {
        points.into_iter().map(Self::point).reduce(Self::union)
    }

    /// The bounds of one point.
    #[inline]
    pub fn point(point: Vec3) -> Self {
        Self { min: point, max: point }
    }

    /// The bounds of both boxes.
    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The Minkowski sum: the bounds of this box moved by any point of `offsets`.
    #[inline]
    pub fn expanded(self, offsets: Self) -> Self {
        Self { min: self.min + offsets.min, max: self.max + offsets.max }
    }

    /// The box, larger by a margin on each side.
    #[inline]
    pub fn grown(self, margin: Vec3) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    /// The bounds of this box under an affine transform.
    #[inline]
    pub fn transformed(self, pose: &Affine3A) -> Self {
        let center = pose.transform_point3a(self.center().into());
        let half = pose.matrix3.abs() * Vec3A::from(self.half_extents());
        Self { min: (center - half).into(), max: (center + half).into() }
    }

    /// Whether a point is inside the box or on it.
    #[inline]
    pub fn contains(&self, point: Vec3) -> bool {
        self.min.cmple(point).all() && point.cmple(self.max).all()
    }

    /// The centre.
    #[inline]
    pub fn center(&self) -> Vec3 {
        self.min.midpoint(self.max)
    }

    /// Half the size.
    #[inline]
    pub fn half_extents(&self) -> Vec3 {
        (self.max - self.min) / 2.0
    }

    /// The radius of the bounding sphere that is centred on the origin.
    #[inline]
    pub fn radius(&self) -> f32 {
        self.min.abs().max(self.max.abs()).length()
    }

    /// A bound on the rounding error of the transformed box's distance from a plane.
    #[inline(always)]
    pub(crate) fn rounding_error(&self, pose: &Affine3A) -> f32 {
        let size = pose.matrix3.abs() * Vec3A::from(self.min).abs().max(Vec3A::from(self.max).abs());
        ROUNDING * (size + pose.translation.abs()).element_sum()
    }

    /// The eight corners.
    pub fn corners(&self) -> [Vec3; 8] {
        let high = |corner: usize| BVec3::new(corner & 1 != 0, corner & 2 != 0, corner & 4 != 0);
        std::array::from_fn(|corner| Vec3::select(high(corner), self.max, self.min))
    }
}

/// A bound on the relative rounding error of transforming a point and testing it against a plane.
pub(crate) const ROUNDING: f32 = 16.0 * f32::EPSILON;
