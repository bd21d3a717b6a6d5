//! Probe bakes: their schedule, the light that shows meanwhile, and saving and loading them.

use std::{
    num::NonZeroU32,
    sync::{Arc, Mutex},
};

use specula::{
    Error,
    ecs::{Bake, assets::BakeError},
    import::Scene,
    prelude::*,
};

use crate::{
    common::{GREEN, RED},
    rooms::*,
    support::{assert_near, draw_with},
    tracer::{Environment, Object, TestScene},
};

const SKY: Vec3 = Vec3::splat(0.5);

/// A red room with two probes, so 12 faces an iteration, and a chrome ball that shows the first to be baked.
fn red_room(faces_per_frame: u32) -> Scene {
    let setup = TestScene::new(
        [-1.0, 0.0, 1.0],
        [-1.0, 0.0, 0.0],
        plain_room(Vec3::ZERO, 3.0, &Material::unlit(RED)),
    );
    let mut scene = probed(&setup.under(Environment::even(0.5)));
    scene.settings.probes.faces_per_frame = NonZeroU32::new(faces_per_frame);
    scene.world.spawn((ProbeGrid::new([-1.0, 0.0, 0.0], [2.0; 3], [2, 1, 1]),));
    light_meter(&mut scene, Mesh::sphere(), Transform::at(-1.0, 0.0, 0.0), true);
    scene
}

fn repaint(scene: &mut Scene, color: Vec3) {
    for &material in scene.world.query_mut::<&Handle<Material>>().without::<&NotInMirrors>() {
        scene.assets.get_mut(material).unwrap().color = color;
    }
}

/// Draws a frame for each colour, and checks that the ball has it.
#[track_caller]
fn expect(renderer: &mut Renderer, scene: &Scene, frames: &[Vec3]) {
    for &expected in frames {
        assert_near(draw_with(renderer, scene, [9, 9]).pixel(4, 4), expected, 0.005);
    }
}

#[test]
fn a_bake_at_once_is_whole_in_the_first_frame_and_stays_until_asked() {
    let (mut renderer, mut scene) = (renderer(), red_room(0));
    expect(&mut renderer, &scene, &[RED]);
    repaint(&mut scene, GREEN);
    expect(&mut renderer, &scene, &[RED, RED]);
    assert_eq!(
        draw_with(&mut renderer, &scene, [9, 9]).report.graph.created,
        1,
        "only a view of the new target"
    );
    renderer.rebake();
    expect(&mut renderer, &scene, &[GREEN]);

    repaint(&mut scene, RED);
    scene.world.query_mut::<&mut ProbeGrid>().into_iter().for_each(|grid| grid.origin.y += 0.1);
    expect(&mut renderer, &scene, &[RED]);
}

#[test]
fn a_paced_bake_shows_the_old_light_until_its_iteration_is_whole() {
    let (mut renderer, mut scene) = (renderer(), red_room(5));
    expect(&mut renderer, &scene, &[SKY]);
    let progress = draw_with(&mut renderer, &scene, [9, 9]).report.bake;
    assert_eq!((progress.done, progress.faces), (10, 12));
    expect(&mut renderer, &scene, &[RED, RED]);
    repaint(&mut scene, GREEN);
    renderer.rebake();
    expect(&mut renderer, &scene, &[RED, RED, GREEN, GREEN]);
}

#[test]
fn a_crossfade_blends_iteration_into_iteration_and_a_repeating_bake_follows_the_world() {
    let (mut renderer, mut scene) = (renderer(), red_room(3));
    (scene.settings.probes.crossfade, scene.settings.probes.repeat) = (true, true);
    expect(&mut renderer, &scene, &[SKY; 4]);
    repaint(&mut scene, GREEN);
    let fade = |from: Vec3, to| [0.25, 0.5, 0.75, 1.0].map(|t| from.lerp(to, t));
    expect(&mut renderer, &scene, &fade(SKY, RED));
    expect(&mut renderer, &scene, &fade(RED, GREEN));
    expect(&mut renderer, &scene, &[GREEN; 2]);
}

#[test]
fn a_crossfade_runs_out_after_the_last_iteration() {
    let (mut renderer, mut scene) = (renderer(), red_room(6));
    scene.settings.probes.crossfade = true;
    expect(&mut renderer, &scene, &[SKY, SKY, SKY.midpoint(RED), RED, RED]);
}

#[test]
fn a_bake_can_be_run_ahead_in_steps() {
    let (mut renderer, scene) = (renderer(), red_room(0));
    renderer.settings = scene.settings;
    let steps = [(); 4].map(|()| renderer.bake(&scene.world, &scene.assets, 10).unwrap());
    assert_eq!(steps.map(|step| (step.done, step.faces)), [(10, 24), (20, 24), (24, 24), (24, 24)]);
    expect(&mut renderer, &scene, &[RED]);
}

#[test]
fn a_saved_bake_gives_the_same_picture_and_fits_no_other_probes() {
    let mut scene = red_room(0);
    let behind = Transform::projecting(2.5 * Vec3::Z, Vec3::new(2.0, 2.0, 1.0), Vec3::Z, Vec3::Y).unwrap();
    let decal = scene.world.spawn((behind, Decal::color(GREEN), Probe::default()));
    let mut first = renderer();
    assert_eq!(first.save_bake().unwrap(), None);
    let original = draw_with(&mut first, &scene, [32, 32]).image;
    let bytes = first.save_bake().unwrap().unwrap().to_bytes();
    drop(first);

    // The baked object is gone from the world, so only the file can bring it back.

    scene.world.remove_one::<Decal>(decal).unwrap();
    assert_ne!(baked(&scene, [32, 32]).image, original);
    scene.settings.probes.bake = Some(scene.assets.add(Bake::from_bytes(&bytes).unwrap()));
    let loaded = baked(&scene, [32, 32]);
    assert_eq!((loaded.report.bake.faces, loaded.image), (0, original));

    scene.world.get::<&mut Transform>(decal).unwrap().position.x += 1.0;
    let mut other = renderer();
    other.settings = scene.settings;
    assert!(matches!(
        other.bake(&scene.world, &scene.assets, 0),
        Err(Error::OtherBake { baked: 3, probes: 3 })
    ));
    assert_eq!(Bake::from_bytes(&bytes[..bytes.len() - 1]), Err(BakeError::Length));
    assert_eq!(Bake::from_bytes(&bytes[1..]), Err(BakeError::NotABake));
}

#[test]
fn an_awaited_save_holds_the_bake_as_it_was_when_asked() {
    let (mut scene, mut renderer) = (red_room(0), renderer());
    expect(&mut renderer, &scene, &[RED]);
    let (red, pending) = (renderer.save_bake().unwrap(), renderer.save_bake_async());
    repaint(&mut scene, GREEN);
    renderer.rebake();
    expect(&mut renderer, &scene, &[GREEN]);
    assert!(renderer.save_bake().unwrap() != red);
    assert!(pollster::block_on(pending).unwrap() == red);
}

#[test]
fn many_probes_lower_their_resolution_and_say_so() {
    let (mut renderer, mut world) = (renderer(), World::new());
    world.spawn((ProbeGrid::new(Vec3::ZERO, Vec3::ONE, [8, 4, 8]),));
    assert_eq!(renderer.bake(&world, &Assets::default(), 0).unwrap().resolution, 64);
}

#[test]
fn a_bake_of_format_version_1_still_lights_its_scene() {
    let mut scene = crate::support::scene(include_str!("saved/probe.toml"));
    // The wall is gone, so only the file can put it into the ball.
    let walls = scene.world.query_mut::<(Entity, &Name)>().into_iter();
    let wall = walls.filter(|(_, name)| name.0 == "wall").map(|(entity, _)| entity).last().unwrap();
    scene.world.despawn(wall).unwrap();
    let bake = Bake::from_bytes(include_bytes!("saved/version_1.probes")).unwrap();
    scene.settings.probes.bake = Some(scene.assets.add(bake));
    assert_near(draw_with(&mut renderer(), &scene, [33, 33]).pixel(16, 16), [2.0, 0.5, 0.0], 0.01);
}

#[test]
fn a_grid_of_format_version_2_has_no_visibility_and_blends_all_its_probes() {
    let mut scene = crate::support::scene(include_str!("saved/grid.toml"));
    let boxes = scene.world.query_mut::<(Entity, &Name)>().into_iter();
    let boxes: Vec<_> = boxes.filter(|(_, name)| name.0 == "box").map(|(entity, _)| entity).collect();
    boxes.into_iter().for_each(|entity| scene.world.despawn(entity).unwrap());
    let bake = Bake::from_bytes(include_bytes!("saved/version_2.probes")).unwrap();
    scene.settings.probes.bake = Some(scene.assets.add(bake));
    assert_near(draw_with(&mut renderer(), &scene, [33, 33]).pixel(16, 16), RED.lerp(GREEN, 0.25), 0.01);
}

#[test]
fn nearby_probes_share_small_shadow_maps_and_each_sees_its_own_shadows() {
    // The outer two of four probes are under roofs, and a lamp hangs over the first.
    let roof = |x| Object::block([x, 2.0, 0.0], [2.0, 0.1, 2.0], Material::default());
    let objects = [Object::floor(60.0, Material::color([0.5; 3])), roof(9.0), roof(-9.0)];
    let mut setup = TestScene::new(Vec3::Y, Vec3::ZERO, objects).under(Environment::even(0.0));
    setup.sun =
        Some(Sun { direction: Vec3::NEG_Y, color: RED, illuminance: std::f32::consts::PI, ..Sun::default() });
    let mut scene = probed(&setup);
    scene.world.spawn((Transform::at(-8.0, 6.0, 0.0), PointLight::new(GREEN, 200.0)));
    scene.world.spawn((ProbeGrid::new([-9.0, 1.0, 0.0], [6.0; 3], [4, 1, 1]),));

    let (mut renderer, maps) = (crate::support::renderer(&scene), Arc::new(Mutex::new(Vec::new())));
    let log = maps.clone();
    renderer.recipe.after(Step::Shadows, Views::Camera, move |_, view| {
        let lamps = view.scene.frame.punctual_shadows().map(|(_, map, _)| map.size.x);
        log.lock().unwrap().push(lamps.max());
    });
    renderer.bake(&scene.world, &scene.assets, u32::MAX).unwrap();
    assert_eq!(*maps.lock().unwrap(), [None, Some(128)], "one job for the sky, and one for the bounce");

    let below = [-9.0, -3.0, 3.0, 9.0].map(|x| {
        let facing_down = Transform::at(x, 1.0, 0.0).rotated(Quat::from_rotation_x(std::f32::consts::PI));
        let meter = light_meter(&mut scene, Mesh::quad(), facing_down, true);
        scene.camera = Camera::looking_at([x, 0.8, 0.0], [x, 1.0, 0.0]).unwrap();
        let color = draw_with(&mut renderer, &scene, [9, 9]).pixel(4, 4);
        scene.world.despawn(meter).unwrap();
        color
    });
    assert!(below[0].max_element() < 0.02 && below[3].x < 0.02, "{below:?}");
    assert!(below[1..3].iter().all(|color| (color.x - 0.5).abs() < 0.05 && color.y > 0.05), "{below:?}");
}

#[test]
fn a_bake_in_daylight_keeps_radiance_past_the_half_float_limit_in_its_file_too() {
    let mut scene = red_room(0);
    let orange = Vec3::new(1.0, 0.3, 0.0);
    repaint(&mut scene, orange * 1e6);
    scene.settings.post.exposure = 1e-6;
    let mut first = renderer();
    expect(&mut first, &scene, &[orange]);
    let bytes = first.save_bake().unwrap().unwrap().to_bytes();
    drop(first);

    repaint(&mut scene, GREEN);
    scene.settings.probes.bake = Some(scene.assets.add(Bake::from_bytes(&bytes).unwrap()));
    scene.settings.post.exposure = 1e-4;
    assert_near(draw_with(&mut renderer(), &scene, [9, 9]).pixel(4, 4), orange * 100.0, 0.5);
}
