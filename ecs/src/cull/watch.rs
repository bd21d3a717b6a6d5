//! A frame's views, in the forms that a sweep tests against.

use std::ops::Range;

use fearless_simd::prelude::*;
use glam::Vec3;

use super::{Sides, spheres::Spheres};
use crate::{Side, View, ViewKind};

#[derive(Default)]
pub(super) struct Watch {
    pub flocks: Vec<Flock>,
    /// For each view.
    pub sides: Vec<Sides>,
}

/// Neighbouring views. Where they are the shadow maps of one lamp, one cheap test rules them all out.
pub(super) struct Flock {
    pub views: Range<usize>,
    ball: Option<Ball>,
}

/// A sphere of radius r that passes the planes of the views has its centre within `radius + growth * r` of `center`.
#[derive(Clone, Copy)]
struct Ball {
    center: Vec3,
    radius: f32,
    growth: f32,
}

impl Watch {
    pub fn prepare(&mut self, views: &[View]) {
        let Self { flocks, sides } = self;
        sides.clear();
        sides.extend(views.iter().map(|view| Sides::new(&view.frustum)));
        let lamp = |view: &View| match view.kind {
            ViewKind::LampShadow(link) => Some(link.lamp),
            _ => None,
        };
        flocks.clear();
        for same in views.chunk_by(|a, b| lamp(a) == lamp(b)) {
            let start = flocks.last().map_or(0, |last| last.views.end);
            let ball = lamp(&same[0]).and_then(|_| same.iter().map(Ball::around).reduce(Ball::union));
            flocks.push(Flock { views: start..start + same.len(), ball });
        }
    }
}

impl Flock {
    /// A bit for each vector of spheres, unless none of them can touch its views.
    #[inline(always)]
    pub fn vectors_near<S: Simd>(&self, spheres: &[Spheres<S>]) -> u64 {
        let Some(Ball { center, radius, growth }) = self.ball else { return (1 << spheres.len()) - 1 };
        let mut near = 0;
        for (vector, spheres) in spheres.iter().enumerate() {
            let (x, y, z) = (spheres.x - center.x, spheres.y - center.y, spheres.z - center.z);
            let reach = spheres.radius.mul_add(growth, radius);
            let apart = x.mul_add(x, y.mul_add(y, z * z)).simd_gt(reach * reach);
            near |= u64::from(apart.any_false()) << vector;
        }
        near
    }
}

impl Ball {
    /// Moved out by r, a square pyramid of depth d and slope t has the half width (d + r) t + r sqrt(1 + t²) at its base.
    fn around(view: &View) -> Self {
        let (center, slope) = (view.eye().truncate(), view.lens.x_axis.x.recip());
        let depth = view.frustum.0[Side::Far as usize].dot(center.extend(1.0));
        let edge = Vec3::new(slope, slope, 1.0).length();
        let rounding = 1e-3 * (depth + center.length());
        Self { center, radius: (depth + rounding) * edge, growth: edge + (2.0 + 2.0 * slope * slope).sqrt() }
    }

    fn union(self, other: Self) -> Self {
        let radius = self.radius.max(other.radius + self.center.distance(other.center));
        Self { radius, growth: self.growth.max(other.growth), ..self }
    }
}
