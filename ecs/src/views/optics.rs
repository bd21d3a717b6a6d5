//! The pure maths of planar mirrors.

use glam::{Affine3A, Mat3, Mat4, UVec2, Vec2, Vec3, Vec4, Vec4Swizzles};

use crate::Frustum;

/// The points whose [`distance`](Self::distance) is zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plane {
    /// Of unit length, toward the front.
    pub normal: Vec3,
    /// The distance of the origin.
    pub offset: f32,
}

impl Plane {
    /// The plane through a point. `None` if the normal has no direction.
    pub fn through(point: Vec3, normal: Vec3) -> Option<Self> {
        normal.try_normalize().map(|normal| Self { normal, offset: -normal.dot(point) })
    }

    /// Positive in front.
    pub fn distance(&self, point: Vec3) -> f32 {
        self.normal.dot(point) + self.offset
    }

    /// The normal and the offset.
    pub fn to_vec4(self) -> Vec4 {
        self.normal.extend(self.offset)
    }

    /// The same points, with the front toward an eye as [`View::eye`](crate::View::eye) gives it.
    pub fn facing(self, eye: Vec4) -> Self {
        let side = 1f32.copysign(self.to_vec4().dot(eye));
        Self { normal: self.normal * side, offset: self.offset * side }
    }

    /// Whether all the points lie in it, which is when mirrors may share a view.
    pub fn holds(&self, points: &[Vec3], tolerance: f32) -> bool {
        points.iter().all(|&point| self.distance(point).abs() <= tolerance)
    }

    /// Takes each point to its mirror image.
    pub fn reflection(&self) -> Affine3A {
        let [x, y, z] = Vec3::AXES.map(|axis| axis.reflect(self.normal));
        Affine3A::from_mat3_translation(Mat3::from_cols(x, y, z), -2.0 * self.offset * self.normal)
    }

    /// The plane after a motion that keeps lengths.
    pub fn transformed(&self, motion: &Affine3A) -> Self {
        let normal = motion.transform_vector3(self.normal);
        Self { normal, offset: self.offset - normal.dot(motion.translation.into()) }
    }
}

/// Pixels, counted from the top left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rect {
    /// The first pixel.
    pub min: UVec2,
    /// How many.
    pub size: UVec2,
}

impl Rect {
    /// How many pixels it has.
    pub fn area(&self) -> u64 {
        u64::from(self.size.x) * u64::from(self.size.y)
    }
}

/// Moves the near plane of a reversed-Z projection onto a plane in view space, keeping its front.
///
/// Depth becomes `1 - k distance / w`, which is 1 on the plane and falls from there. `k` is the
/// largest that leaves the four far corners at a depth above 0, so nothing else is clipped.
pub fn oblique(projection: Mat4, plane: Plane) -> Mat4 {
    let (plane, inverse) = (plane.to_vec4(), projection.inverse());
    let corners = [(-1.0, -1.0), (1.0, -1.0), (-1.0, 1.0), (1.0, 1.0)];
    let distances = corners.map(|(x, y)| plane.dot(inverse * Vec4::new(x, y, 0.0, 1.0)));
    let farthest = distances.into_iter().fold(1e-6, f32::max);
    let mut rows = projection.transpose();
    rows.z_axis = rows.w_axis - plane / (1.001 * farthest);
    rows.transpose()
}

/// Narrows a projection for a picture of `size` to one of its rectangles.
pub fn crop(projection: Mat4, size: UVec2, rect: Rect) -> Mat4 {
    let (size, min, part) = (size.as_vec2(), rect.min.as_vec2(), rect.size.as_vec2());
    let shift = (size - 2.0 * min - part) / part * Vec2::new(1.0, -1.0);
    Mat4::from_translation(shift.extend(0.0)) * Mat4::from_scale((size / part).extend(1.0)) * projection
}

/// What a view shows of a flat shape, in pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Footprint {
    /// The top left of its bounds.
    pub min: Vec2,
    /// The bottom right.
    pub max: Vec2,
    /// Its own area, which is at most that of its bounds.
    pub area: f32,
}

impl Footprint {
    /// Clips a convex quad to a frustum and projects what is left, so it is tight across the near plane too.
    pub fn of(quad: [Vec3; 4], frustum: &Frustum, clip_from_world: Mat4, size: UVec2) -> Option<Self> {
        let polygon = frustum.0.into_iter().fold(Polygon::new(quad), Polygon::clipped);
        let pixels = polygon.corners.map(|corner| {
            let clip = clip_from_world * corner;
            (clip.xy() / clip.w * Vec2::new(0.5, -0.5) + 0.5) * size.as_vec2()
        });
        let (&first, rest) = pixels[..polygon.len].split_first()?;
        let twice: f32 = rest.windows(2).map(|edge| (edge[0] - first).perp_dot(edge[1] - first)).sum();
        let (min, max) = rest.iter().fold((first, first), |(min, max), &at| (min.min(at), max.max(at)));
        Some(Self { min, max, area: twice.abs() / 2.0 }).filter(|footprint| footprint.area > 0.0)
    }

    /// Both shapes together.
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max), area: self.area + other.area }
    }
}

/// A convex polygon. Each plane adds at most one corner to a quad's four.
struct Polygon {
    corners: [Vec4; 10],
    len: usize,
}

impl Polygon {
    const EMPTY: Self = Self { corners: [Vec4::W; 10], len: 0 };

    fn new(quad: [Vec3; 4]) -> Self {
        let mut polygon = Self::EMPTY;
        quad.into_iter().for_each(|corner| polygon.push(corner.extend(1.0)));
        polygon
    }

    fn push(&mut self, corner: Vec4) {
        // Only rounding, in a polygon that lies in a plane of the frustum, makes more.
        if let Some(free) = self.corners.get_mut(self.len) {
            *free = corner;
            self.len += 1;
        }
    }

    fn clipped(self, plane: Vec4) -> Self {
        let mut kept = Self::EMPTY;
        for index in 0..self.len {
            let (from, to) = (self.corners[index], self.corners[(index + 1) % self.len]);
            let (before, after) = (plane.dot(from), plane.dot(to));
            if before >= 0.0 {
                kept.push(from);
            }
            if (before >= 0.0) != (after >= 0.0) {
                kept.push(from.lerp(to, before / (before - after)));
            }
        }
        kept
    }
}
