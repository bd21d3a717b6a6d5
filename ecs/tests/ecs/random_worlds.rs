//! Random worlds, whose records each carry the number of their entity.

use glam::{Affine3A, Mat3, Vec3};
use hecs::{Entity, EntityBuilder};
use specula_ecs::{
    records::{DecalRecord, MeshRecord, PaintRecord, ReflectiveRecord},
    *,
};

use crate::support::{Random, Scene};

/// A user's own kind, with bounds that need not hold its origin.
pub struct Cloud {
    bounds: Aabb,
    number: u32,
}

impl Extract for Cloud {
    type Record = u32;
    const NAME: &'static str = "cloud";
    const CASTS_SHADOWS: bool = true;

    fn bounds(&self) -> Aabb {
        self.bounds
    }

    fn record(&self, _: &Affine3A) -> Result<u32, Fault> {
        Ok(self.number)
    }
}

/// Adds an archetype of each size around `center`, with two mirrors and a sun. Each of the returned
/// entities is of every kind, and its place in the list is its number.
pub fn scatter(scene: &mut Scene, random: &mut Random, center: Vec3, sizes: &[usize]) -> Vec<Entity> {
    let cube = Mesh::cube();
    let shift = |&vertex: &Vertex| Vertex { position: vertex.position + Vec3::new(6.0, -2.0, 0.0), ..vertex };
    let off_center = Mesh::new(cube.vertices().iter().map(shift).collect(), cube.indices().to_vec());
    let meshes = [scene.cube, scene.quad, scene.assets.add(off_center.unwrap())];
    let materials = [(); 2].map(|()| scene.assets.add(Material::default()));

    let mut entities = Vec::new();
    let root = scene.world.spawn((random.pose(center, 1.0),));
    let first_source = random.below(3);
    for (pose_source, &rows) in (first_source..).zip(sizes) {
        let (marker, mesh_count) = (random.below(8), 1 + random.below(3));
        for _ in 0..rows {
            let (mut parts, number) = (EntityBuilder::new(), entities.len() as u32);
            match pose_source % 3 {
                0 => parts.add(random.pose(center, 30.0)),
                1 => {
                    let skewed = Mat3::from_cols(random.vector(2.0), random.vector(2.0), random.vector(2.0));
                    let position = center + random.vector(30.0);
                    parts.add(WorldTransform(Affine3A::from_mat3_translation(skewed, position)))
                }
                _ => {
                    let parent = entities.get(random.below(entities.len() * 3 / 2 + 1)).unwrap_or(&root);
                    parts.add(random.pose(Vec3::ZERO, 8.0)).add(Parent(*parent))
                }
            };
            match marker {
                0 => parts.add(NoShadow),
                1 => parts.add(NotInMirrors),
                2 if random.below(4) == 0 => parts.add(Hidden),
                _ => parts.add(materials[random.below(2)]),
            };
            let min = random.vector(5.0);
            parts.add_bundle((
                meshes[random.below(mesh_count)],
                Reflectance { reflectivity: number as f32, ..Default::default() },
                Decal { facing_cos: number as f32, ..Default::default() },
                Paint { order: number as i32, ..Default::default() },
                Reflective { steps: number, ..Default::default() },
                Cloud { bounds: Aabb { min, max: min + random.vector(3.0).abs() }, number },
            ));
            entities.push(scene.world.spawn(parts.build()));
        }
    }
    let pose = scene.camera.transform.to_affine();
    for (position, normal) in [(Vec3::NEG_Y * 2.0, Vec3::new(0.0, 1.0, 0.2)), (Vec3::NEG_Z * 9.0, Vec3::Z)] {
        let mirror = scene.mirror(pose.transform_point3(position), pose.transform_vector3(normal), 12.0);
        scene.world.insert_one(mirror, Reflectance { reflectivity: -1.0, ..Default::default() }).unwrap();
    }
    scene.world.spawn((Sun { direction: random.vector(1.0), shadow_distance: 40.0, ..Default::default() },));
    entities
}

/// A kind whose records tell their entity's number, unless they are a mirror's.
pub trait Numbered: Kind {
    fn number(record: &Self::Record) -> Option<usize>;
}

impl Numbered for Handle<Mesh> {
    fn number(record: &MeshRecord) -> Option<usize> {
        usize::try_from(record.reflectance.reflectivity as i32).ok()
    }
}

impl Numbered for Decal {
    fn number(record: &DecalRecord) -> Option<usize> {
        Some(record.facing_cos as usize)
    }
}

impl Numbered for Paint {
    fn number(record: &PaintRecord) -> Option<usize> {
        Some(record.order as usize)
    }
}

impl Numbered for Reflective {
    fn number(record: &ReflectiveRecord) -> Option<usize> {
        Some(record.steps as usize)
    }
}

impl Numbered for Cloud {
    fn number(record: &u32) -> Option<usize> {
        Some(*record as usize)
    }
}
