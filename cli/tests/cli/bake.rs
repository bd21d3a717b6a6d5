//! `specula bake`.

use crate::support::Folder;

/// A chrome ball whose probe sees a wall behind the camera.
fn scene(wall: &str, more: &str) -> String {
    format!(
        "camera.position = [0, 0, 2]
         post = {{ tonemap = 'none' }}
         probes = {{ resolution = 32, bounces = 1{more} }}
         probe = [{{ position = [0, 0, 0] }}]
         object = [
           {{ shape = 'sphere', material = {{ metallic = 1, roughness = 0 }} }},
           {{ shape = 'box', position = [0, 0, 9], scale = [9, 9, 9], material = {{ color = {wall}, unlit = true }} }},
         ]"
    )
}

#[test]
fn a_scene_is_lit_by_the_bake_that_it_names_and_can_be_baked_over_it() {
    let saved = ", file = 'light.probes'";
    let folder =
        Folder::with(&[("red.toml", &scene("[1, 0, 0]", saved)), ("green.toml", &scene("[0, 1, 0]", saved))]);
    for (baked, channel) in [("red", 0), ("green", 1)] {
        folder.succeed(&format!("bake {baked}.toml -o light.probes"));
        folder.succeed("render green.toml -o out.png --size 256x256");
        let found = image::open(folder.path("out.png")).unwrap().into_rgb8()[(128, 128)].0;
        assert!(found[channel] > 250 && found[1 - channel] < 5, "{found:?}");
    }
}

#[test]
fn a_bake_reports_bad_entities_and_shader_errors() {
    let ball = |keys| {
        format!(
            "probes.resolution = 32\nprobe = [{{ position = [0, 2, 0] }}]\n[[object]]\nshape = 'sphere'\n{keys}"
        )
    };
    let folder = Folder::with(&[
        ("round.toml", &ball("mirror = true")),
        ("broken.toml", &ball("material.shader = 'own.wgsl'")),
        ("own.wgsl", "fn surface("),
    ]);
    assert!(folder.succeed("bake round.toml -o round.probes").stderr.contains("no flat face"));
    let run = folder.run("bake broken.toml -o broken.probes", &[]);
    assert!(run.status == Some(1) && run.stderr.contains("own.wgsl"), "{}", run.stderr);
    assert!(!folder.path("broken.probes").exists());
}
