//! Planes, and reflections across them.

use glam::{Affine3A, Mat3, Vec3, Vec4};

/// A plane: the points whose signed [`distance`](Self::distance) is zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plane {
    /// The unit normal, toward the front.
    pub normal: Vec3,
    /// The signed distance of the origin.
    pub offset: f32,
}

impl Plane {
    /// The plane through a point. `None` if the normal has no direction.
    pub fn through(point: Vec3, normal: Vec3) -> Option<Self> {
        normal.try_normalize().map(|normal| Self { normal, offset: -normal.dot(point) })
    }

    /// The signed distance of a point, positive in front.
    pub fn distance(&self, point: Vec3) -> f32 {
        self.normal.dot(point) + self.offset
    }

    /// The normal and the offset.
    pub fn to_vec4(self) -> Vec4 {
        self.normal.extend(self.offset)
    }

    /// The same plane, with its front toward an eye as [`View::eye`](crate::View::eye) gives it.
    pub fn facing(self, eye: Vec4) -> Self {
        let side = 1f32.copysign(self.to_vec4().dot(eye));
        Self { normal: self.normal * side, offset: self.offset * side }
    }

    /// Whether all the points lie within `tolerance` of the plane.
    pub fn contains(&self, points: &[Vec3], tolerance: f32) -> bool {
        points.iter().all(|&point| self.distance(point).abs() <= tolerance)
    }

    /// The reflection across the plane.
    pub fn reflection(&self) -> Affine3A {
        let [x, y, z] = Vec3::AXES.map(|axis| axis.reflect(self.normal));
        Affine3A::from_mat3_translation(Mat3::from_cols(x, y, z), -2.0 * self.offset * self.normal)
    }

    /// The plane under a transform that preserves lengths.
    pub fn transformed(&self, motion: &Affine3A) -> Self {
        let normal = motion.transform_vector3(self.normal);
        Self { normal, offset: self.offset - normal.dot(motion.translation.into()) }
    }
}
