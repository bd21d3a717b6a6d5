//! The views of a frame: the camera's, its mirrors', and those of shadows.

pub(crate) mod cascades;
pub(crate) mod mirrors;
pub mod optics;

use std::f32::consts::FRAC_PI_2;

pub use cascades::CASCADES;
use glam::{Affine3A, Mat4, UVec2, Vec3, Vec4};
pub use mirrors::{Denial, DeniedMirror, MirrorBudget, MirrorId};
pub use optics::{Plane, Rect};

use crate::{Camera, Exclusions, Frustum, Kind, LampLink, Projection, Verdict};

/// One picture to draw. "World" here is relative to the frame's origin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    /// What it is for.
    pub kind: ViewKind,
    /// Rigid, and turned over once by each mirror.
    pub view_from_world: Affine3A,
    /// Reversed-Z, and without a mirror's oblique near plane; see [`Self::clip_from_view`].
    pub lens: Mat4,
    /// What it culls with.
    pub frustum: Frustum,
    /// In pixels.
    pub size: UVec2,
}

/// What a [`View`] is for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ViewKind {
    /// What the user sees.
    Camera,
    /// One side of a probe's cube, in the order of a cube map's layers.
    ProbeFace(u32),
    /// What some coplanar mirrors show in another view.
    Mirror(MirrorLink),
    /// One of the sun's shadow maps, counted from the finest.
    Cascade(usize),
    /// One of the shadow maps of a point or spot light.
    LampShadow(LampLink),
}

/// How a mirror's view belongs to the view that sees the mirror.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MirrorLink {
    /// Identifies this view among its parent's mirror views, from frame to frame.
    pub id: MirrorId,
    /// The view that sees the mirror. It comes earlier in the frame's list.
    pub parent: usize,
    /// 1 for a mirror that the camera sees, 2 for a mirror in that, and so on.
    pub depth: u32,
    /// Facing the parent's eye.
    pub plane: Plane,
    /// How far from the plane its mirrors may lie, in metres.
    pub tolerance: f32,
    /// The parent's pixels that this view's stand for, one for one.
    pub rect: Rect,
    /// Whether any of its mirrors blurs the image.
    pub rough: bool,
    /// Whether any has normals that are not its plane's.
    pub bumpy: bool,
}

impl View {
    /// A camera's own view, relative to `origin`.
    pub fn of_camera(camera: &Camera, size: UVec2, origin: Vec3) -> Self {
        let (rotation, position) = (camera.transform.rotation.normalize(), camera.transform.position);
        let view_from_world = Affine3A::from_rotation_translation(rotation, position - origin).inverse();
        let lens = camera.clip_from_view(size.x as f32 / size.y as f32);
        let frustum = Frustum::new(lens * view_from_world);
        Self { kind: ViewKind::Camera, view_from_world, lens, frustum, size }
    }

    /// What a probe at the origin sees along +X, -X, +Y, -Y, +Z or -Z.
    pub(crate) fn of_probe_face(face: u32, side: u32) -> Self {
        let upright = Camera::looking_at(Vec3::ZERO, face_axis(face)).expect("an axis has a direction");
        let camera = Camera { projection: Projection::Perspective { fov: FRAC_PI_2 }, near: 0.01, ..upright };
        Self { kind: ViewKind::ProbeFace(face), ..Self::of_camera(&camera, UVec2::splat(side), Vec3::ZERO) }
    }

    /// Its link, if this is a mirror's view.
    pub fn mirror(&self) -> Option<&MirrorLink> {
        match &self.kind {
            ViewKind::Mirror(link) => Some(link),
            _ => None,
        }
    }

    /// The projection to draw with. In a mirror's view it clips all that lies behind the mirror.
    pub fn clip_from_view(&self) -> Mat4 {
        let Some(link) = self.mirror() else { return self.lens };
        optics::oblique(self.lens, link.clip_plane().transformed(&self.view_from_world))
    }

    /// Whether it has seen an odd number of mirrors, so that front faces run clockwise.
    pub fn flipped(&self) -> bool {
        self.view_from_world.matrix3.determinant() < 0.0
    }

    /// Whether its rays meet in a point.
    pub fn perspective(&self) -> bool {
        self.lens.w_axis.w == 0.0
    }

    /// Where its rays come from: a point, or with `w` 0 the direction back along parallel rays.
    pub fn eye(&self) -> Vec4 {
        Mat4::from(self.view_from_world.inverse()) * if self.perspective() { Vec4::W } else { Vec4::Z }
    }

    #[inline(always)]
    pub(crate) fn excludes<K: Kind>(&self, exclusions: Exclusions) -> Option<Verdict> {
        match self.kind {
            _ if exclusions.hidden => Some(Verdict::Hidden),
            ViewKind::Mirror(_) | ViewKind::ProbeFace(_) if exclusions.mirrors => Some(Verdict::NotInMirrors),
            ViewKind::Cascade(_) | ViewKind::LampShadow(_) if exclusions.shadows || !K::CASTS_SHADOWS => {
                Some(Verdict::NoShadow)
            }
            _ => None,
        }
    }
}

/// +X, -X, +Y, -Y, +Z or -Z.
pub(crate) fn face_axis(face: u32) -> Vec3 {
    Vec3::AXES[face as usize / 2] * if face.is_multiple_of(2) { 1.0 } else { -1.0 }
}

impl MirrorLink {
    /// A hair behind the mirror, so that what stands on it meets its image with no gap.
    pub fn clip_plane(&self) -> Plane {
        Plane { offset: self.plane.offset + self.tolerance, ..self.plane }
    }
}
