//! The picture follows the asset store.

use specula::ecs::{Fault, Problem};

use crate::kit::*;

fn texel(bytes: [u8; 4]) -> Image {
    Image::new(1, 1, ColorSpace::Srgb, bytes.into()).unwrap()
}

#[test]
fn an_edit_of_a_material_an_image_or_a_mesh_shows_in_the_next_frame() {
    let (mut scene, mut renderer) = (stage(BLUE), shared());
    let mut seen = |scene: &Scene| {
        let picture = crate::support::draw_with(&mut renderer, scene, SIZE);
        [0.0, 5.0].map(|x| picture.at([x, 0.0, 0.0]))
    };
    let (mesh, image) = (scene.assets.add(Mesh::quad()), scene.assets.add(texel([255; 4])));
    let material = scene.assets.add(Material { color_texture: Some(image.into()), ..Material::unlit(RED) });
    scene.world.spawn((Transform::at(40.0, 0.0, 0.0), mesh, material));
    scene.world.spawn((Transform::IDENTITY, mesh, material));
    assert_eq!(seen(&scene), [RED, BLUE]);

    scene.assets.get_mut(material).unwrap().color = RED + GREEN;
    assert_eq!(seen(&scene), [RED + GREEN, BLUE]);

    *scene.assets.get_mut(image).unwrap() = texel([0, 255, 255, 255]);
    assert_eq!(seen(&scene), [GREEN, BLUE]);

    // This brings the instance that was culled into view.
    *scene.assets.get_mut(mesh).unwrap() = edited(Mesh::quad(), |vertex| vertex.position.x -= 35.0);
    assert_eq!(seen(&scene), [BLUE, GREEN]);
}

#[test]
fn what_is_removed_is_reported_and_never_mistaken_for_the_next_in_its_slot() {
    let (mut scene, mut renderer) = (stage(BLUE), shared());
    let mut draw = |scene: &Scene| crate::support::draw_with(&mut renderer, scene, SIZE);
    let (mesh, image) = (scene.assets.add(Mesh::quad()), scene.assets.add(texel([255, 0, 0, 255])));
    let material = scene.assets.add(Material { color_texture: Some(image.into()), ..Material::unlit(WHITE) });
    let entity = scene.world.spawn((Transform::IDENTITY, mesh, material));
    assert_eq!(draw(&scene).at([0.0; 3]), RED);

    scene.assets.remove(image);
    scene.assets.add(texel([0, 255, 0, 255]));
    let picture = draw(&scene);
    assert_eq!((picture.at([0.0; 3]), picture.report.missing_images), (WHITE, vec![image]));

    scene.assets.remove(material);
    let green = scene.assets.add(Material::unlit(GREEN));
    let picture = draw(&scene);
    assert_eq!(picture.at([0.0; 3]), BLUE);
    assert_eq!(picture.report.problems, [Problem { entity, fault: Fault::NoSuchMaterial }]);
    assert_eq!(picture.report.missing_images, []);

    add(&mut scene, entity, green);
    assert_eq!(draw(&scene).at([0.0; 3]), GREEN);

    scene.assets.remove(mesh);
    scene.assets.add(Mesh::cube());
    let picture = draw(&scene);
    assert_eq!(picture.at([0.0; 3]), BLUE);
    assert_eq!(picture.report.problems, [Problem { entity, fault: Fault::NoSuchMesh }]);
}
