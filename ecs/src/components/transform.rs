//! Transforms and parenting.

use glam::{Affine3A, Mat3, Mat3A, Quat, Vec3, Vec3A, Vec4};
use hecs::Entity;

/// A pose relative to the entity's [`Parent`], or to the world if it has none.
///
/// For a decal or a [`Reflective`](crate::Reflective) volume it defines the box: `scale` holds the half
/// extents, and the projection runs along local -Z.
#[derive(Clone, Copy, Debug, PartialEq)]
// Culling loads these fields as consecutive floats.
#[repr(C)]
pub struct Transform {
    /// The rotation, applied after the scale. It need not be of unit length.
    pub rotation: Quat,
    /// The translation, in metres.
    pub position: Vec3,
    /// The scale along the local axes. A negative scale mirrors the mesh.
    pub scale: Vec3,
}

/// Makes an entity's [`Transform`] relative to another entity. Resolved in every frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parent(pub Entity);

/// A world matrix, for hosts that resolve their own hierarchy.
///
/// It overrides the entity's [`Transform`] and [`Parent`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WorldTransform(pub Affine3A);

/// The error of building a [`Transform`] from directions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BoxError {
    /// `forward` has no direction.
    #[error("`forward` is zero")]
    ZeroForward,
    /// `up` does not determine the roll.
    #[error("`up` is zero or parallel to `forward`")]
    ParallelUp,
    /// The named half extent is zero, negative or not finite.
    #[error("the half extent `{0}` is not positive")]
    Extent(&'static str),
}

impl Transform {
    /// The identity.
    pub const IDENTITY: Self = Self::at(0.0, 0.0, 0.0);

    /// A translation to this position.
    pub const fn at(x: f32, y: f32, z: f32) -> Self {
        Self { rotation: Quat::IDENTITY, position: Vec3::new(x, y, z), scale: Vec3::ONE }
    }

    /// The same, with this rotation.
    pub const fn rotated(self, rotation: Quat) -> Self {
        Self { rotation, ..self }
    }

    /// The same, with this scale.
    pub fn scaled(self, scale: impl Into<Vec3>) -> Self {
        Self { scale: scale.into(), ..self }
    }

    /// A pose with local -Z along `forward`, and +Y toward `up`. Neither need be of unit length.
    pub fn facing(position: Vec3, forward: Vec3, up: Vec3) -> Result<Self, BoxError> {
        let forward = forward.try_normalize().ok_or(BoxError::ZeroForward)?;
        let right = forward.cross(up.normalize_or_zero());
        if right.length() < 1e-6 {
            return Err(BoxError::ParallelUp);
        }
        // The cross product of nearly parallel vectors is not quite perpendicular to them.
        let right = right.reject_from_normalized(forward).normalize();
        let rotation = Quat::from_mat3(&Mat3::from_cols(right, right.cross(forward), -forward));
        Ok(Self { rotation, position, scale: Vec3::ONE })
    }

    /// The box of a decal or a reflective volume. `half_extents` are across, up and along `forward`.
    pub fn projecting(center: Vec3, half_extents: Vec3, forward: Vec3, up: Vec3) -> Result<Self, BoxError> {
        for (extent, name) in half_extents.to_array().into_iter().zip(["across", "up", "along"]) {
            if !(extent > 0.0 && extent.is_finite()) {
                return Err(BoxError::Extent(name));
            }
        }
        Ok(Self::facing(center, forward, up)?.scaled(half_extents))
    }

    /// The matrix of this pose.
    #[inline(always)]
    pub fn to_affine(&self) -> Affine3A {
        // Dividing by the squared length absorbs the drift of a quaternion that is rotated in every frame.
        let q = self.rotation;
        let squares = Vec4::from(q) * Vec4::from(q);
        let twice = Vec3A::from_vec4(q.into()) * (2.0 / ((squares.x + squares.z) + (squares.y + squares.w)));
        let (x, y, z, w) = (twice * q.x, twice * q.y, twice * q.z, twice * q.w);
        let matrix3 = Mat3A::from_cols(
            Vec3A::new(1.0 - y.y - z.z, x.y + w.z, x.z - w.y) * self.scale.x,
            Vec3A::new(x.y - w.z, 1.0 - x.x - z.z, y.z + w.x) * self.scale.y,
            Vec3A::new(x.z + w.y, y.z - w.x, 1.0 - x.x - y.y) * self.scale.z,
        );
        Affine3A { matrix3, translation: self.position.into() }
    }
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}
