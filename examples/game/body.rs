//! A skinned figure, built from capsules. It faces -Z.

use specula::{ecs::Influence, glam::Affine3A, prelude::*};

use crate::{Result, shapes::Shapes};

/// Each joint's name, the index of its parent, and its position in the bind pose.
pub const JOINTS: [(&str, Option<usize>, [f32; 3]); 12] = [
    ("hips", None, [0.0, 0.95, 0.0]),
    ("spine", Some(0), [0.0, 1.1, 0.0]),
    ("head", Some(1), [0.0, 1.53, 0.0]),
    ("left arm", Some(1), [-0.23, 1.42, 0.0]),
    ("left forearm", Some(3), [-0.27, 1.14, 0.0]),
    ("right arm", Some(1), [0.23, 1.42, 0.0]),
    ("right forearm", Some(5), [0.27, 1.14, 0.0]),
    ("right hand", Some(6), [0.28, 0.88, 0.0]),
    ("left thigh", Some(0), [-0.1, 0.92, 0.0]),
    ("left shin", Some(8), [-0.11, 0.5, 0.0]),
    ("right thigh", Some(0), [0.1, 0.92, 0.0]),
    ("right shin", Some(10), [0.11, 0.5, 0.0]),
];

/// Characters are on a decal layer of their own, so that the ground's decals leave them alone.
pub const CHARACTERS: Layers = Layers(2);

#[derive(Clone, Copy)]
pub struct Colors {
    pub skin: [f32; 3],
    pub tunic: [f32; 3],
    pub leather: [f32; 3],
}

pub fn joint(name: &str) -> usize {
    JOINTS.iter().position(|&(own, ..)| own == name).expect("the figure has this joint")
}

/// Returns the root, which has the mesh, the skin and a mixer with no layers.
pub fn spawn(world: &mut World, assets: &mut Assets, pose: Transform, colors: Colors) -> Result<Entity> {
    let (root, mut joints) = (world.spawn((pose,)), Vec::new());
    for (name, parent, position) in JOINTS {
        let (parent, from) = parent.map_or((root, [0.0; 3]), |parent| (joints[parent], JOINTS[parent].2));
        let local = Transform { position: Vec3::from(position) - Vec3::from(from), ..Transform::IDENTITY };
        joints.push(world.spawn((local, Parent(parent), Name(name.into()))));
    }
    let inverse_binds = JOINTS.map(|(.., position)| Affine3A::from_translation(-Vec3::from(position)));
    let skin = Skin::new(joints.iter().copied().zip(inverse_binds));
    let mixer = Mixer::new(specula::ecs::Rig::new(world, joints));
    let material = assets.add(Material { roughness: 0.75, ..Material::default() });
    world.insert(root, (assets.add(mesh(colors)?), material, skin, mixer, CHARACTERS))?;
    Ok(root)
}

fn mesh(Colors { skin, tunic, leather }: Colors) -> Result<Mesh> {
    let (mut shapes, mut influences) = (Shapes::default(), Vec::new());
    // The ends are relative to the joint, and each has its radius last.
    let mut part = |name: &str, ends: [[f32; 4]; 2], color| {
        let (_, parent, position) = JOINTS[joint(name)];
        let (position, first) = (Vec3::from(position), shapes.vertices.len());
        shapes.capsule(ends.map(|[x, y, z, radius]| (position + Vec3::new(x, y, z), radius)), color);
        influences.extend(shapes.vertices[first..].iter().flat_map(|vertex| {
            let near_joint = (0.5 - 3.0 * vertex.position.distance(position)).max(0.0);
            [(joint(name), 1.0 - near_joint), (parent.unwrap_or(0), near_joint)]
                .map(|(joint, weight)| Influence { joint: joint as u16, weight })
        }));
    };
    part("hips", [[0.0, -0.14, 0.0, 0.215], [0.0, 0.1, 0.0, 0.14]], tunic);
    part("hips", [[0.0, 0.07, 0.0, 0.165], [0.0, 0.09, 0.0, 0.165]], leather);
    part("spine", [[0.0, 0.05, 0.0, 0.15], [0.0, 0.24, 0.0, 0.175]], tunic);
    part("spine", [[-0.16, 0.32, 0.0, 0.09], [0.16, 0.32, 0.0, 0.09]], tunic);
    part("spine", [[0.0, 0.1, 0.17, 0.11], [0.0, 0.24, 0.17, 0.11]], leather);
    part("head", [[0.0, 0.09, -0.03, 0.1], [0.0, 0.14, -0.02, 0.115]], skin);
    part("head", [[0.0, 0.16, 0.025, 0.13], [0.0, 0.27, 0.2, 0.015]], tunic);
    for (side, x) in [("left", -1.0), ("right", 1.0)] {
        let limb = |name: &str| format!("{side} {name}");
        part("head", [[0.045 * x, 0.13, -0.118, 0.017]; 2], [0.01; 3]);
        part(&limb("arm"), [[0.0, 0.0, 0.0, 0.075], [0.04 * x, -0.27, 0.0, 0.055]], tunic);
        part(&limb("forearm"), [[0.0, 0.0, 0.0, 0.05], [0.01 * x, -0.2, 0.0, 0.04]], skin);
        part(&limb("forearm"), [[0.01 * x, -0.22, 0.0, 0.05], [0.01 * x, -0.27, 0.0, 0.05]], leather);
        part(
            &limb("thigh"),
            [[0.0, 0.0, 0.0, 0.095], [0.01 * x, -0.42, 0.0, 0.065]],
            skin.map(|it| 0.35 * it),
        );
        part(&limb("shin"), [[0.0, -0.06, 0.0, 0.07], [0.0, -0.42, 0.0, 0.055]], leather);
        part(&limb("shin"), [[0.0, -0.44, 0.0, 0.06], [0.0, -0.45, -0.13, 0.05]], leather);
    }
    Ok(shapes.mesh()?.with_influences(influences)?)
}
