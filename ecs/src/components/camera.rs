//! Cameras and their projections.

use glam::{Mat4, UVec2, Vec2, Vec3, Vec4, Vec4Swizzles, camera::rh::proj::directx};
use hecs::Entity;

use super::transform::{BoxError, Transform};
use crate::geometry::{Frustum, Ray};

/// A camera. It looks along its local -Z, with +Y up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// The pose in world space. Its scale is ignored.
    pub transform: Transform,
    /// Perspective or orthographic.
    pub projection: Projection,
    /// The distance of the near plane, in metres.
    pub near: f32,
    /// The distance of the far plane, in metres. It may be infinite in perspective.
    pub far: f32,
    /// The distance of the subject. An orthographic camera centres its shadow cascades there.
    pub focus: f32,
    /// The stable identity that owns the camera's history from frame to frame.
    pub id: Option<CameraId>,
}

/// A camera's stable identity, which owns its history from frame to frame.
///
/// Any number will do, or the entity that carries the camera.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CameraId(pub u64);

impl From<u64> for CameraId {
    fn from(id: u64) -> Self {
        Self(id)
    }
}

impl From<Entity> for CameraId {
    fn from(entity: Entity) -> Self {
        Self(entity.to_bits().get())
    }
}

/// A camera's projection. Unless it is custom, its aspect ratio is that of the render target.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Projection {
    /// A perspective projection.
    Perspective {
        /// The vertical field of view, in radians.
        fov: f32,
    },
    /// An orthographic projection.
    Orthographic {
        /// The height of the view volume, in metres.
        height: f32,
    },
    /// A right-handed perspective or orthographic matrix of your own, which may be off centre, as for a headset's eye.
    ///
    /// Its depth row is replaced by one for the camera's `near` and `far`, so any depth convention will do.
    Custom(Mat4),
}

/// The error of [`Camera::validate`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each message says it")]
pub enum CameraError {
    #[error("the camera's pose is not finite")]
    Pose,
    #[error("the camera's field of view must lie between 0 and 180 degrees")]
    FieldOfView,
    #[error("an orthographic camera's height must be positive, and its near, far and focus finite")]
    Orthographic,
    #[error("the camera's far must lie beyond its near, which in perspective must be positive")]
    Range,
    #[error(
        "a custom projection must be a right-handed perspective or orthographic one, which may be off centre but not sheared, rolled or flipped"
    )]
    Custom,
}

impl Camera {
    /// The default camera at `eye`, upright. Looking straight up or down, it has -Z at the top.
    pub fn looking_at(eye: impl Into<Vec3>, target: impl Into<Vec3>) -> Result<Self, BoxError> {
        let (eye, target) = (eye.into(), target.into());
        let facing = |up| Transform::facing(eye, target - eye, up);
        let transform = facing(Vec3::Y).or_else(|_| facing(Vec3::NEG_Z))?;
        Ok(Self { transform, focus: eye.distance(target), ..Self::default() })
    }

    /// The same camera with an orthographic projection that is `height` metres high and at least 1 km deep.
    pub fn orthographic(self, height: f32) -> Self {
        Self {
            projection: Projection::Orthographic { height },
            near: 0.0,
            far: 1000f32.max(2.0 * self.focus),
            ..self
        }
    }

    /// The same camera with a stable identity, which owns its history, and so turns on motion vectors and TAA.
    ///
    /// A new id is a cut: the next frame starts afresh.
    pub fn with_id(self, id: impl Into<CameraId>) -> Self {
        Self { id: Some(id.into()), ..self }
    }

    /// Checks that the camera has a valid view volume.
    pub fn validate(&self) -> Result<(), CameraError> {
        let require = |condition: bool, error| if condition { Ok(()) } else { Err(error) };
        require(self.transform.to_affine().is_finite(), CameraError::Pose)?;
        match self.projection {
            Projection::Perspective { fov } => {
                require(fov > 0.0 && fov < std::f32::consts::PI, CameraError::FieldOfView)?;
                require(self.near > 0.0, CameraError::Range)?;
            }
            Projection::Orthographic { height } => {
                let finite = (height + self.focus + self.far - self.near).is_finite();
                require(height > 0.0 && finite, CameraError::Orthographic)?;
            }
            Projection::Custom(matrix) => {
                let Mat4 { x_axis, y_axis, z_axis, w_axis } = matrix;
                let upright = x_axis.x > 0.0 && y_axis.y > 0.0 && x_axis.y == 0.0 && y_axis.x == 0.0;
                let perspective = matrix.row(3) == Vec4::NEG_Z && w_axis.xy() == Vec2::ZERO;
                let orthographic = matrix.row(3) == Vec4::W && z_axis.xy() == Vec2::ZERO;
                require(matrix.is_finite() && upright && (perspective || orthographic), CameraError::Custom)?;
                self.centered(matrix).validate()?;
            }
        }
        require(self.far > self.near, CameraError::Range)
    }

    /// The ray in world space through a point of a picture, from the near plane to the far one.
    ///
    /// `at` is in pixels from the top left corner of a picture of `size`, so a pixel's centre ends in 0.5.
    pub fn ray(&self, size: impl Into<UVec2>, at: impl Into<Vec2>) -> Ray {
        let size = size.into().as_vec2();
        let Mat4 { x_axis, y_axis, z_axis, w_axis } = self.clip_from_view(size.x / size.y);
        let in_clip_space = (at.into() / size * 2.0 - 1.0) * Vec2::new(1.0, -1.0);
        let offset =
            ((in_clip_space + z_axis.xy() - w_axis.xy()) / Vec2::new(x_axis.x, y_axis.y)).extend(0.0);
        let is_perspective = w_axis.w == 0.0;
        let (start, step) =
            if is_perspective { (Vec3::ZERO, offset - Vec3::Z) } else { (offset, Vec3::NEG_Z) };
        let rotation = self.transform.rotation.normalize();
        let origin = self.transform.position + rotation * (start + step * self.near);
        Ray { origin, direction: rotation * step.normalize(), reach: (self.far - self.near) * step.length() }
    }

    /// The view frustum in world space.
    pub fn frustum(&self, aspect: f32) -> Frustum {
        let Frustum(planes) = Frustum::new(self.clip_from_view(aspect));
        Frustum(planes.map(|plane| {
            let normal = self.transform.rotation.normalize() * plane.truncate();
            normal.extend(plane.w - normal.dot(self.transform.position))
        }))
    }

    /// The reversed-Z projection: depth 1 at `near`, and 0 at `far`.
    pub fn clip_from_view(&self, aspect: f32) -> Mat4 {
        let Self { near, far, .. } = *self;
        match self.projection {
            Projection::Perspective { fov } => {
                let mut projection = directx::perspective_infinite_reverse(fov, aspect, near);
                let bias = near / (far - near);
                projection.z_axis = Vec4::new(0.0, 0.0, bias, -1.0);
                projection.w_axis.z = near * (1.0 + bias);
                projection
            }
            Projection::Orthographic { height } => {
                let (x, y) = (height * aspect / 2.0, height / 2.0);
                directx::orthographic(-x, x, -y, y, far, near)
            }
            Projection::Custom(matrix) => {
                let depth_row = self.centered(matrix).clip_from_view(aspect).row(2);
                Mat4 { z_axis: depth_row, ..matrix.transpose() }.transpose()
            }
        }
    }

    /// This camera with the built-in projection of a custom matrix's kind and height.
    fn centered(&self, matrix: Mat4) -> Self {
        let half_height = matrix.y_axis.y.recip();
        let projection = match matrix.w_axis.w {
            0.0 => Projection::Perspective { fov: 2.0 * half_height.atan() },
            _ => Projection::Orthographic { height: 2.0 * half_height },
        };
        Self { projection, ..*self }
    }
}

impl Default for Camera {
    /// At the origin, with a field of view of 55 degrees, from 5 cm to infinity.
    fn default() -> Self {
        Self {
            transform: Transform::IDENTITY,
            projection: Projection::Perspective { fov: 55f32.to_radians() },
            near: 0.05,
            far: f32::INFINITY,
            focus: 0.0,
            id: None,
        }
    }
}
