//! An object's `wind`.

use glam::Vec3;
use serde_json::json;
use specula_ecs::*;

use crate::support::*;

#[test]
fn its_keys_reach_the_component_and_the_weights() {
    let scene = parse(
        "[[object]]\nshape = 'sheet'\nscale = [3, 1, 9]\n[object.wind]\ndirection = [0, 1, 2]
         amplitude = 3\nfrequency = 4\nwavelength = 5\nripples = 6\nfree_end = [0, 0, -7]\nstiffness = 3",
    );
    let direction = Vec3::new(0.0, 1.0, 2.0);
    assert_eq!(
        only::<Wind>(&scene),
        Wind { direction, amplitude: 3.0, frequency: 4.0, wavelength: 5.0, ripples: 6.0 }
    );
    let mesh = scene.assets.get(only::<Handle<Mesh>>(&scene)).unwrap();
    assert_eq!(mesh.sway().len(), 33 * 33);
    for (vertex, sway) in mesh.vertices().iter().zip(mesh.sway()) {
        assert!((sway.weight - (0.5 - vertex.position.z).powi(3)).abs() < 1e-6);
    }
}

#[test]
fn by_default_it_bends_by_height_and_equal_objects_share_a_mesh() {
    let scene = parse(
        "object = [{ shape = 'sphere', wind = {} }, { shape = 'sphere', position = [1, 2, 3], wind = {} }]",
    );
    let meshes = all::<Handle<Mesh>>(&scene);
    assert_eq!((all::<Wind>(&scene), meshes[0]), (vec![Wind::default(); 2], meshes[1]));
    let mesh = scene.assets.get(meshes[0]).unwrap();
    assert!((mesh.sway()[mesh.sway().len() / 2].weight - 0.25).abs() < 1e-6);
}

#[test]
fn the_parts_of_a_model_are_weighed_together() {
    let mut gltf = Gltf::new(&TRIANGLE);
    gltf.json["nodes"] = json!([
        { "mesh": 0, "children": [1], "scale": [2, 2, 2] },
        { "mesh": 0, "translation": [0, 2, 0], "scale": [3, 3, 3] },
    ]);
    let text = b"object = [{ model = 'tree.glb', rotation = [90, 0, 0], wind = { stiffness = 1 } }]";
    let scene = load(&[("scene.toml", text), ("tree.glb", &gltf.glb())]).unwrap();
    let weights =
        |mesh| scene.assets.get::<Mesh>(mesh).unwrap().sway().iter().map(|sway| sway.weight).collect();
    let weights: Vec<Vec<_>> = all(&scene).into_iter().map(weights).collect();
    assert_eq!(weights, [[0.0, 0.0, 0.25], [0.25, 0.25, 1.0]]);
}

#[test]
fn one_that_cannot_blow_is_refused() {
    for (wind, cause) in [("{}", "flat along"), ("{ direction = [0, 0, 0] }", "`direction` is zero")] {
        let text = format!("[[object]]\nshape = 'sheet'\nwind = {wind}");
        assert_refused(load(&[("scene.toml", text.as_bytes())]), cause);
    }
}
