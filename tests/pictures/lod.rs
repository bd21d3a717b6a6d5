//! Levels of detail save triangles, and keep the picture.

use specula::ecs::assets::LodSwitch;

use crate::{kit::*, support::draw_with};

/// A dense white ball of radius 1, under a sun and a black sky.
fn ball(distance: f32) -> (Scene, Entity) {
    let mut scene = stage(BLACK);
    scene.camera = eye([0.0, 0.0, distance], [0.0; 3]);
    scene.settings.shadow_texels = 256;
    let ball = place(
        &mut scene,
        Mesh::uv_sphere(96, 48),
        Material::color(WHITE),
        Transform::IDENTITY.scaled([2.0; 3]),
    );
    add(&mut scene, ball, DIFFUSE_ONLY);
    scene.world.spawn((Sun { direction: Vec3::new(-0.3, -0.3, -1.0), ..Sun::default() },));
    (scene, ball)
}

#[test]
fn triangles_fall_with_distance_while_the_outline_stays_within_a_pixel() {
    let mut nearer = u64::MAX;
    for distance in [3.0, 9.0, 27.0] {
        let (mut scene, _) = ball(distance);
        scene.world.spawn((Sky::even(BLUE),));
        let simplified = draw(&scene);
        scene.settings.lod_error = 0.0;
        let full = draw(&scene);
        let [view, full_view] = [&simplified, &full].map(|picture| &picture.report.view_reports[0]);
        assert_eq!([full_view.triangles, view.full_triangles], [full_view.full_triangles; 2]);
        assert!(view.triangles < nearer.min(view.full_triangles / 2), "{view:?}");
        nearer = view.triangles;

        let is_sky = |picture: &Picture, x, y| picture.pixel(x, y) == picture.pixel(0, 0);
        for (x, y) in (1..SIZE[0] - 1).flat_map(|x| (1..SIZE[1] - 1).map(move |y| (x, y))) {
            let mut around = (0..9).map(|tap| is_sky(&full, x + tap % 3 - 1, y + tap / 3 - 1));
            assert!(around.any(|sky| sky == is_sky(&simplified, x, y)), "at {x}, {y} from {distance} m");
        }
    }
}

#[test]
fn a_simplified_mesh_does_not_shadow_itself() {
    for distance in [3.0, 9.0, 27.0] {
        let (mut scene, ball) = ball(distance);
        let shadowed = draw(&scene);
        scene.settings.lod_error = 0.0;
        add(&mut scene, ball, NoShadow);
        let (found, expected) = (shadowed.at([0.28, 0.28, 0.92]), draw(&scene).at([0.28, 0.28, 0.92]));
        assert_near(found / expected, WHITE, 0.1);
    }
}

#[test]
fn authored_levels_switch_at_their_error_and_are_explained() {
    let red = edited(Mesh::cube(), |vertex| vertex.color = [1.0, 0.0, 0.0, 1.0]);
    let mesh = Mesh::cube().with_lods([(red, LodSwitch::Error(0.1))]).unwrap();
    let mut scene = stage(BLACK);
    let cube =
        place(&mut scene, mesh, Material { unlit: true, ..Material::color(WHITE) }, Transform::IDENTITY);
    // 0.1 m is a pixel at 8.64 m from the cube's front.
    for (distance, level, color, text) in [(8.9, 0, WHITE, "drawn"), (9.4, 1, RED, "drawn at LOD 1")] {
        scene.camera = eye([0.0, 0.0, distance], [0.0; 3]);
        let mut renderer = shared();
        assert_near(draw_with(&mut renderer, &scene, SIZE).at([0.0; 3]), color, 1e-3);
        assert_eq!(renderer.explain_lod(&scene.world, &scene.assets, cube), [("camera".into(), level)]);
        assert_eq!(renderer.explain_table(&scene.world, &scene.assets, [cube]).rows[0][1], text);
    }
}
