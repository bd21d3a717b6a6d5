//! Immediate-mode debug lines, and shapes made of them.

use std::f32::consts::TAU;

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Vec2, Vec3, Vec4};

use crate::geometry::Aabb;

const CIRCLE_SEGMENTS: u32 = 48;

/// The debug lines of the next frame, in world space. Drawing a frame empties the list.
///
/// ```
/// # use glam::Vec3;
/// # let mut debug = specula_ecs::DebugLines::default();
/// debug.pen([1.0, 0.0, 0.0]).line(Vec3::ZERO, Vec3::Y).sphere(Vec3::Y, 0.5);
/// debug.pen([0.0, 1.0, 0.0]).width(4.0).on_top().arrow(Vec3::ZERO, Vec3::X);
/// ```
#[doc(alias("gizmos", "DebugDraw"))]
#[derive(Clone, Debug, Default)]
pub struct DebugLines(Vec<DebugLine>);

/// The GPU record of one debug line.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct DebugLine {
    /// In absolute world coordinates.
    pub start: Vec3,
    /// In pixels of the output.
    pub width: f32,
    /// In absolute world coordinates.
    pub end: Vec3,
    /// 1 if opaque surfaces hide the line, and otherwise 0.
    pub depth_tested: u32,
    /// The linear colour on the display, and the opacity.
    pub color: Vec4,
}

/// Draws [`DebugLines`] in one style. Shapes with a coordinate that is not finite are left out.
#[derive(Debug)]
pub struct Pen<'a> {
    lines: &'a mut Vec<DebugLine>,
    style: DebugLine,
}

impl DebugLines {
    /// An opaque, depth-tested pen that is 2 pixels wide. Its linear colour is not exposed or tone mapped.
    pub fn pen(&mut self, color: impl Into<Vec3>) -> Pen<'_> {
        let (start, end, color) = (Vec3::ZERO, Vec3::ZERO, color.into().extend(1.0));
        Pen { lines: &mut self.0, style: DebugLine { start, width: 2.0, end, depth_tested: 1, color } }
    }

    /// Draws a pose's X, Y and Z axes in red, green and blue, on top of the scene.
    pub fn axes(&mut self, pose: Affine3A, length: f32) {
        for axis in Vec3::AXES {
            self.pen(axis).on_top().arrow(pose.translation, pose.transform_point3(axis * length));
        }
    }

    /// The lines, in the order of drawing.
    pub fn lines(&self) -> &[DebugLine] {
        &self.0
    }
}

/// The style.
impl Pen<'_> {
    /// Sets the width in pixels.
    pub fn width(self, width: f32) -> Self {
        Self { style: DebugLine { width, ..self.style }, ..self }
    }

    /// Sets the opacity, from 0 to 1.
    pub fn opacity(self, opacity: f32) -> Self {
        Self { style: DebugLine { color: self.style.color.with_w(opacity), ..self.style }, ..self }
    }

    /// Turns the depth test off.
    pub fn on_top(self) -> Self {
        Self { style: DebugLine { depth_tested: 0, ..self.style }, ..self }
    }
}

/// The shapes.
impl Pen<'_> {
    /// A line with round ends.
    pub fn line(&mut self, start: impl Into<Vec3>, end: impl Into<Vec3>) -> &mut Self {
        let line = DebugLine { start: start.into(), end: end.into(), ..self.style };
        if line.width > 0.0 && ((line.start + line.end).extend(line.width) + line.color).is_finite() {
            self.lines.push(line);
        }
        self
    }

    /// A dot as wide as the pen.
    pub fn point(&mut self, point: impl Into<Vec3>) -> &mut Self {
        let point = point.into();
        self.line(point, point)
    }

    /// Lines from each point to the next.
    #[doc(alias = "polyline")]
    pub fn path(&mut self, points: impl IntoIterator<Item = Vec3>) -> &mut Self {
        points.into_iter().reduce(|start, end| {
            self.line(start, end);
            end
        });
        self
    }

    /// A line with a head at its end.
    pub fn arrow(&mut self, start: impl Into<Vec3>, end: impl Into<Vec3>) -> &mut Self {
        let (start, end) = (start.into(), end.into());
        let (across, up) = (end - start).normalize_or(Vec3::Y).any_orthonormal_pair();
        let (neck, radius) = (end.lerp(start, 0.2), 0.07 * start.distance(end));
        for side in [across, up, -across, -up] {
            self.line(neck + side * radius, end);
        }
        self.line(start, end)
    }

    /// A circle around an axis.
    pub fn circle(&mut self, center: impl Into<Vec3>, axis: impl Into<Vec3>, radius: f32) -> &mut Self {
        let (center, (across, up)) =
            (center.into(), axis.into().normalize_or(Vec3::Y).any_orthonormal_pair());
        self.path((0..=CIRCLE_SEGMENTS).map(|step| {
            let on_circle = Vec2::from_angle(TAU * step as f32 / CIRCLE_SEGMENTS as f32) * radius;
            center + across * on_circle.x + up * on_circle.y
        }))
    }

    /// A circle around each of the world's axes.
    pub fn sphere(&mut self, center: impl Into<Vec3>, radius: f32) -> &mut Self {
        let center = center.into();
        Vec3::AXES.into_iter().fold(self, |pen, axis| pen.circle(center, axis, radius))
    }

    /// The edges of a box in a pose's own space.
    #[doc(alias("box", "aabb"))]
    pub fn cuboid(&mut self, bounds: Aabb, pose: Affine3A) -> &mut Self {
        let corners = bounds.corners().map(|corner| pose.transform_point3(corner));
        for (corner, axis) in (0..8).flat_map(|corner| [1, 2, 4].map(|axis| (corner, axis))) {
            if corner & axis == 0 {
                self.line(corners[corner], corners[corner | axis]);
            }
        }
        self
    }
}
