//! Finds the flat faces of a mesh, so that a mirror needs no plane typed in.

use glam::{Affine3A, DVec3, Mat3, Vec3};

use super::vertex::Vertex;
use crate::geometry::{Aabb, Plane};

/// A flat face of a mesh: the triangles that share a plane and a facing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Facet {
    /// A bounding rectangle in the plane, counter-clockwise from the front.
    pub corners: [Vec3; 4],
    /// The fraction of the mesh's area that the face has.
    pub share: f32,
    /// Whether any vertex normal of the mesh differs from its triangle's, as at the rim of a bevel.
    pub uneven: bool,
}

/// Enough for a cut gem or a hall of mirrors in one mesh.
const MAX_FACETS: usize = 64;

/// Smaller faces are bevels, or the tessellation of something round.
const MIN_AREA_FRACTION: f32 = 0.002;

/// The cosine above which two directions count as parallel.
const PARALLEL: f32 = 0.9999;

struct Triangle {
    corners: [Vec3; 3],
    normal: Vec3,
    area: f32,
    /// The least cosine between the face normal and a vertex normal.
    normal_cosine: f32,
}

impl Triangle {
    fn new(vertices: [&Vertex; 3]) -> Self {
        let corners @ [a, b, c] = vertices.map(|vertex| vertex.position);
        let (normal, area) = (b - a).cross(c - a).normalize_and_length();
        let cosines = vertices.map(|vertex| vertex.normal.normalize_or(normal).dot(normal));
        Self { corners, normal, area, normal_cosine: Vec3::from(cosines).min_element() }
    }

    fn lies_in(&self, plane: &Plane, tolerance: f32) -> bool {
        self.normal.dot(plane.normal) > PARALLEL && plane.contains(&self.corners, tolerance)
    }
}

pub(super) fn find_facets(vertices: &[Vertex], triangles: &[[u32; 3]], bounds: Aabb) -> Vec<Facet> {
    let triangle = |indices: &[u32; 3]| Triangle::new(indices.map(|i| &vertices[i as usize]));
    let mut rest: Vec<_> = triangles.iter().map(triangle).collect();
    let total_area: f32 = rest.iter().map(|triangle| triangle.area).sum();
    rest.retain(|triangle| triangle.area > 0.0);
    let uneven = rest.iter().any(|triangle| triangle.normal_cosine < 0.99999);
    rest.retain(|triangle| triangle.normal_cosine > 0.999);

    let tolerance = 1e-4 * bounds.half_extents().length() + 1e-6 * bounds.radius();
    let mut facets = Vec::new();
    for _ in 0..MAX_FACETS {
        let largest = (0..rest.len()).max_by(|&a, &b| rest[a].area.total_cmp(&rest[b].area));
        let Some(seed) = largest.map(|index| rest.swap_remove(index)) else { break };
        let plane = fit(&seed, &rest, tolerance);
        let mesh_from_plane = basis(&seed, plane.normal);
        let plane_from_mesh = mesh_from_plane.inverse();
        let flatten = |corner| plane_from_mesh.transform_point3(corner);
        let members: Vec<_> =
            rest.extract_if(.., |triangle| triangle.lies_in(&plane, tolerance)).chain([seed]).collect();
        let share = members.iter().map(|triangle| triangle.area).sum::<f32>() / total_area;
        let outline = Aabb::around(members.iter().flat_map(|member| member.corners.map(flatten)));
        if let Some(Aabb { min, max }) = outline.filter(|_| share >= MIN_AREA_FRACTION) {
            let corners = [(min.x, min.y), (max.x, min.y), (max.x, max.y), (min.x, max.y)]
                .map(|(x, y)| mesh_from_plane.transform_point3(Vec3::new(x, y, 0.0)));
            facets.push(Facet { corners, share, uneven });
        }
    }
    facets.sort_by(|a, b| b.share.total_cmp(&a.share));
    facets
}

/// Fits a plane to the face that `seed` lies in. A small triangle's normal is too imprecise for a whole face,
/// but rounding errors cancel in the area-weighted sum over its neighbours.
fn fit(seed: &Triangle, others: &[Triangle], tolerance: f32) -> Plane {
    let through_seed = |normal: Vec3| Plane { normal, offset: -normal.dot(seed.corners[0]) };
    let coarse = through_seed(seed.normal);
    let near = others.iter().filter(|triangle| triangle.lies_in(&coarse, tolerance)).chain([seed]);
    let sum: DVec3 = near.map(|triangle| (triangle.normal * triangle.area).as_dvec3()).sum();
    through_seed(sum.normalize().as_vec3())
}

/// A basis with Z along the normal and X along the shortest edge, which in a rectangle is a side.
fn basis(&Triangle { corners: [a, b, c], .. }: &Triangle, normal: Vec3) -> Affine3A {
    let shorter = |a: Vec3, b: Vec3| if a.length() <= b.length() { a } else { b };
    let x = shorter(shorter(b - a, c - b), a - c).reject_from_normalized(normal).normalize();
    Affine3A::from_mat3_translation(Mat3::from_cols(x, normal.cross(x), normal), a)
}
