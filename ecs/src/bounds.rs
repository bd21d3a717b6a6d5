//! Boxes, and the volumes that they are tested against.

use std::fmt;

use glam::{Affine3A, BVec3, Mat4, Vec3, Vec3A, Vec4};

/// An axis-aligned box.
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

    /// The least box around some points, if there are any.
    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Option<Self> {
        points.into_iter().map(Self::point).reduce(Self::union)
    }

    /// A box of no size.
    #[inline]
    pub fn point(point: Vec3) -> Self {
        Self { min: point, max: point }
    }

    /// The least box around both.
    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Holds any of its points, moved by any point of `offsets`.
    #[inline]
    pub fn grown(self, offsets: Self) -> Self {
        Self { min: self.min + offsets.min, max: self.max + offsets.max }
    }

    /// The least box around it under a pose.
    #[inline]
    pub fn transformed(self, pose: &Affine3A) -> Self {
        let center = pose.transform_point3a(self.center().into());
        let half = pose.matrix3.abs() * Vec3A::from(self.half_extents());
        Self { min: (center - half).into(), max: (center + half).into() }
    }

    /// Whether a point is in it, or on it.
    #[inline]
    pub fn holds(&self, point: Vec3) -> bool {
        self.min.cmple(point).all() && point.cmple(self.max).all()
    }

    /// The middle.
    #[inline]
    pub fn center(&self) -> Vec3 {
        self.min.midpoint(self.max)
    }

    /// Half the size.
    #[inline]
    pub fn half_extents(&self) -> Vec3 {
        (self.max - self.min) / 2.0
    }

    /// The distance from the origin to the farthest corner.
    #[inline]
    pub fn reach(&self) -> f32 {
        self.min.abs().max(self.max.abs()).length()
    }

    /// A bound on the error of its distance from a plane, under a pose.
    #[inline(always)]
    pub(crate) fn rounding(&self, pose: &Affine3A) -> f32 {
        let size = pose.matrix3.abs() * Vec3A::from(self.min).abs().max(Vec3A::from(self.max).abs());
        ROUNDING * (size + pose.translation.abs()).element_sum()
    }

    /// All eight.
    pub fn corners(&self) -> [Vec3; 8] {
        let high = |corner: usize| BVec3::new(corner & 1 != 0, corner & 2 != 0, corner & 4 != 0);
        std::array::from_fn(|corner| Vec3::select(high(corner), self.max, self.min))
    }
}

/// One of the planes of a [`Frustum`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Side {
    Left,
    Right,
    Bottom,
    Top,
    Near,
    Far,
}

impl Side {
    pub(crate) const ALL: [Self; 6] =
        [Self::Left, Self::Right, Self::Bottom, Self::Top, Self::Near, Self::Far];
}

impl fmt::Display for Side {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["left", "right", "bottom", "top", "near", "far"][*self as usize])
    }
}

/// Six planes, in the order of [`Side`], whose unit normals point inward.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frustum(pub [Vec4; 6]);

impl Frustum {
    /// A plane that nothing is outside of.
    pub const OPEN: Vec4 = Vec4::new(0.0, 0.0, 0.0, f32::MAX);

    /// What a reversed-Z projection shows.
    pub fn new(clip_from_world: Mat4) -> Self {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| clip_from_world.row(row));
        Self([w + x, w - x, w + y, w - y, w - z, z].map(|plane| match plane.truncate().length() {
            0.0 => Self::OPEN,
            length => plane / length,
        }))
    }

    /// The same, with one plane replaced.
    pub fn with(mut self, side: Side, plane: Vec4) -> Self {
        self.0[side as usize] = plane;
        self
    }

    /// The oracle of culling: the first plane that has all eight corners outside it.
    pub fn rejects(&self, bounds: &Aabb, pose: &Affine3A) -> Option<Side> {
        let corners = bounds.corners().map(|corner| pose.transform_point3(corner).extend(1.0));
        let outside = |side: &Side| corners.iter().all(|&at| self.0[*side as usize].dot(at) < 0.0);
        Side::ALL.into_iter().find(outside)
    }
}

/// A bound on the relative error of the few operations between a pose and a plane.
pub(crate) const ROUNDING: f32 = 16.0 * f32::EPSILON;
