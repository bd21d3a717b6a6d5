//! The error that a view allows an instance.

use glam::Vec3A;

use crate::{
    culling::instance_bounds::InstanceBounds,
    views::{View, ViewKind},
};

/// The most error in a shadow map, in texels. A receiver's bias clears that much, besides its own slope.
const MAX_TEXELS: f32 = 1.0;

/// A view's allowed error in world space: `constant + slope * distance`.
#[derive(Clone, Copy)]
pub(crate) struct Tolerance {
    eye: Vec3A,
    constant: f32,
    slope: f32,
}

impl Tolerance {
    /// Distance counts, and not depth, so that turning the camera changes no level.
    pub fn new(view: &View, pixels: f32) -> Self {
        let pixels = if view.is_shadow_map() { pixels.min(MAX_TEXELS) } else { pixels };
        let error = pixels * 2.0 / (view.lens.y_axis.y.abs() * view.size.y as f32);
        let (constant, slope) = match view.kind {
            _ if !view.perspective() => (error, 0.0),
            // The bias goes by depth, which in a map's corners is this much less than the distance.
            ViewKind::PunctualShadow(_) => (0.0, error / (1.0 + 2.0 / view.lens.y_axis.y.powi(2)).sqrt()),
            _ => (0.0, error),
        };
        Self { eye: Vec3A::from_vec4(view.eye()), constant, slope }
    }

    /// The allowed error in an instance's object space, at the nearest point of its bounds.
    #[inline]
    pub fn at(&self, bounds: &InstanceBounds) -> f32 {
        let distance = ((bounds.center - self.eye).abs() - bounds.half_extents).max(Vec3A::ZERO).length();
        (self.constant + self.slope * distance) / bounds.scale
    }
}
