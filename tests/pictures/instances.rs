//! An `Instances` component draws the same image as one entity for each instance.

use crate::kit::*;

#[test]
fn a_set_gives_the_picture_of_its_entities_and_is_picked_as_one() {
    let mut scene = busy();
    scene.world.spawn((Transform::at(0.0, 2.5, 1.0), PointLight::new(WHITE, 5.0)));
    let glass = Material { alpha: 0.5, blended: true, ..Material::color(BLUE) };
    let materials = [Material::color(GREEN), glass].map(|material| scene.assets.add(material));
    let cube = scene.assets.add(Mesh::cube());
    let ring = (0..12).map(|index| {
        let turn = Quat::from_rotation_y(0.52 * index as f32);
        let scale = Vec3::new(if index % 3 == 0 { -0.5 } else { 0.5 }, 0.8, 0.4);
        (
            Transform { position: turn * Vec3::new(2.0, 0.5, 0.0), rotation: turn, scale },
            cube,
            materials[index % 2],
        )
    });
    let without = draw(&scene);

    let set = scene.world.spawn((Transform::IDENTITY, Instances::new(ring.clone()).unwrap()));
    let as_set = draw(&scene);
    let aim = specula::Aim::ahead(eye([2.0, 3.0, 0.1], [2.0, 0.5, 0.0]));
    let hit = shared().pick(&scene.world, &scene.assets, aim).unwrap().wait().unwrap().unwrap();
    assert!(hit.entity == set && (hit.position.y - 0.9).abs() < 1e-3, "{hit:?}");

    scene.world.despawn(set).unwrap();
    scene.world.extend(ring);
    assert!(radiances(&as_set).eq(radiances(&draw(&scene))) && radiances(&as_set).ne(radiances(&without)));
}
