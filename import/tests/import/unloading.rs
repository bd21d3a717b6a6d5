//! Despawning an instance, and unloading a model.

use hecs::World;
use serde_json::json;
use specula_ecs::{Assets, Image, Material, Mesh, Parent, Transform};
use specula_import::{Model, ModelData, Options};

use crate::support::*;

/// A textured triangle with a light.
fn model(assets: &mut Assets) -> Model {
    let mut gltf = Gltf::new(&TRIANGLE);
    gltf.material(json!({ "emissiveTexture": { "index": 0 } }), json!({ "uri": data_uri(&png([0; 4])) }));
    gltf.json["extensions"] = json!({ "KHR_lights_punctual": { "lights": [{ "type": "point" }] } });
    gltf.json["nodes"][0]["extensions"] = json!({ "KHR_lights_punctual": { "light": 0 } });
    ModelData::from_bytes(&gltf.glb(), &Options::default()).unwrap().add_to(assets)
}

#[test]
fn an_instance_goes_with_its_descendants_and_nothing_else() {
    let (mut world, model) = (World::new(), model(&mut Assets::default()));
    let root = world.spawn((Transform::IDENTITY,));
    model.instantiate(&mut world, root);
    let before: Vec<_> = world.iter().map(|entity| entity.entity()).collect();

    // Each is stored ahead of its parent, so that one pass over the world cannot find them all.
    let attached = [(); 3].map(|()| world.spawn((Parent(root),)));
    let instance = model.instantiate(&mut world, root);
    for (child, parent) in attached.into_iter().zip([attached[1], attached[2], instance.meshes[0]]) {
        world.insert_one(child, Parent(parent)).unwrap();
    }
    assert_eq!(instance.lights.len(), 1);
    instance.despawn(&mut world);
    assert!(world.len() as usize == before.len() && before.iter().all(|&entity| world.contains(entity)));
}

#[test]
fn unloading_removes_a_model_s_own_assets() {
    let mut assets = Assets::default();
    let counts = |assets: &Assets| {
        [
            assets.all::<Mesh>().iter().count(),
            assets.all::<Material>().iter().count(),
            assets.all::<Image>().iter().count(),
        ]
    };
    let [first, second] = [(); 2].map(|()| model(&mut assets));
    assert_eq!(counts(&assets), [2; 3]);
    first.unload(&mut assets);
    assert_eq!(counts(&assets), [1; 3]);
    second.unload(&mut assets);
    assert_eq!(counts(&assets), [0; 3]);
}
