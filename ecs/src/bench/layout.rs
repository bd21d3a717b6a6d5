//! The placement of the benchmark's boxes, and its cameras.

use glam::{Quat, Vec3};

use super::random::Random;
use crate::{
    assets::{Mesh, Vertex},
    components::{Camera, Projection, Transform},
    views::View,
};

/// The distribution of the boxes in space, and their spawn order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// Uniform in a cube of 1 km, in random order.
    Uniform,
    /// In the same cube, in clusters of 50 m whose 500 boxes are spawned together.
    Clustered,
    /// Upright on the ground, block after block. The city grows outward, so most of a large one is beyond the
    /// far plane.
    City,
}

const CLUSTER: usize = 500;

/// The number of boxes along one side of a city block.
const LOTS: usize = 8;

impl Layout {
    /// Every layout.
    pub const ALL: [Self; 3] = [Self::Uniform, Self::Clustered, Self::City];

    /// The poses of `count` boxes that span -1..1.
    pub fn poses(self, count: usize) -> impl Iterator<Item = Transform> {
        let (mut random, mut cluster) = (Random(1), Vec3::ZERO);
        let blocks = (count.div_ceil(LOTS * LOTS) as f64).sqrt().ceil() as usize;
        (0..count).map(move |index| match self {
            Self::Uniform => random_pose(&mut random, Vec3::ZERO, 500.0),
            Self::Clustered => {
                if index % CLUSTER == 0 {
                    cluster = random.vector(-475.0, 475.0);
                }
                random_pose(&mut random, cluster, 25.0)
            }
            Self::City => {
                let (block, lot) = (index / (LOTS * LOTS), index % (LOTS * LOTS));
                let along = |block: usize, lot: usize| {
                    44.0 * (block as f32 - (blocks / 2) as f32) + 8.0 + 4.0 * lot as f32
                };
                let (x, z) = (along(block % blocks, lot % LOTS), along(block / blocks, lot / LOTS));
                let scale = random.vector(1.0, 2.0) * Vec3::new(1.0, random.between(1.0, 10.0), 1.0);
                Transform::at(x, scale.y - 2.0, z).scaled(scale)
            }
        })
    }
}

fn random_pose(random: &mut Random, center: Vec3, half_size: f32) -> Transform {
    Transform {
        position: center + random.vector(-half_size, half_size),
        rotation: random.rotation(),
        scale: random.vector(0.25, 2.0),
    }
}

/// A cube that spans -1..1.
pub fn cube() -> Mesh {
    let cube = Mesh::cube();
    let doubled = cube.vertices().iter().map(|&vertex| Vertex { position: 2.0 * vertex.position, ..vertex });
    Mesh::new(doubled.collect(), cube.indices().to_vec()).expect("a cube stays a mesh")
}

/// A camera at the origin, turned about +Y.
pub fn camera(degrees: u32) -> Camera {
    Camera {
        transform: Transform::IDENTITY.rotated(Quat::from_rotation_y((degrees as f32).to_radians())),
        projection: Projection::Perspective { fov: 60f32.to_radians() },
        near: 0.1,
        far: 1000.0,
        ..Camera::default()
    }
}

pub(super) fn turned_view(degrees: u32) -> View {
    View::of_camera(&camera(degrees), [1920, 1080].into(), Vec3::ZERO)
}
