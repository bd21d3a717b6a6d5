//! Occlusion culling removes hidden meshes, and never changes the picture.

use specula::{
    DeviceProfile,
    ecs::{Influence, Verdict},
    framegraph::Pictures,
};

use crate::{displacement::displacing, kit::*, support::draw_with};

/// Balls at full detail, which have enough triangles for a view to be tested.
fn balls(
    scene: &mut Scene,
    material: Material,
    radius: f32,
    places: impl IntoIterator<Item = Vec3>,
) -> Vec<Entity> {
    let (mesh, material) =
        (scene.assets.add(Mesh::uv_sphere(72, 36).without_lods()), scene.assets.add(material));
    let spawn = |at: Vec3| {
        scene.world.spawn((Transform::at(at.x, at.y, at.z).scaled([2.0 * radius; 3]), mesh, material))
    };
    places.into_iter().map(spawn).collect()
}

/// Five by five places, a metre apart.
fn grid(at: impl Fn(f32, f32) -> Vec3) -> impl Iterator<Item = Vec3> {
    (0..25).map(move |index| at((index % 5 - 2) as f32, (index / 5 - 2) as f32))
}

fn block(scene: &mut Scene, min: [f32; 3], max: [f32; 3]) -> Entity {
    let (min, max) = (Vec3::from(min), Vec3::from(max));
    let transform = Transform { position: min.midpoint(max), ..Transform::IDENTITY.scaled(max - min) };
    place(scene, Mesh::cube(), Material::color(GREEN), transform)
}

/// Red balls behind the plane z = 0, and a camera before it.
fn crowd() -> (Scene, Vec<Entity>) {
    let mut scene = stage(WHITE);
    scene.camera = eye([0.0, 0.0, 6.0], [0.0; 3]);
    let balls = balls(&mut scene, Material::color(RED), 0.45, grid(|x, y| Vec3::new(x, y, -3.0)));
    (scene, balls)
}

/// Checks that the picture is the same with no occlusion culling, and returns it.
#[track_caller]
fn exact(scene: &mut Scene) -> Picture {
    scene.settings.occlusion_culling = true;
    let culled = draw(scene);
    scene.settings.occlusion_culling = false;
    let whole = draw(scene);
    assert_eq!(occluded(&whole, ""), 0);
    let changed = radiances(&culled).zip(radiances(&whole)).filter(|(culled, whole)| culled != whole).count();
    assert_eq!(changed, 0, "pixels that occlusion culling changed");
    culled
}

/// The instances that were removed from the views whose names start like this.
fn occluded(picture: &Picture, views: &str) -> usize {
    let views = picture.report.view_reports.iter().filter(|view| view.name.starts_with(views));
    views.map(|view| view.occluded.count().unwrap()).sum()
}

fn shows_red(picture: &Picture) -> bool {
    radiances(picture).any(|radiance| radiance.x > 2.0 * radiance.y)
}

#[test]
fn a_wall_hides_a_crowd_and_a_cut_brings_it_back_at_once() {
    let (mut scene, _) = crowd();
    block(&mut scene, [-9.0, -9.0, -0.2], [9.0, 9.0, 0.0]);
    assert_eq!(occluded(&exact(&mut scene), "camera"), 25);
    scene.camera = eye([0.0, 0.0, -9.0], [0.0; 3]);
    let behind = exact(&mut scene);
    assert!(occluded(&behind, "camera") == 0 && shows_red(&behind));
}

#[test]
fn a_gap_narrower_than_a_pixel_loses_nothing() {
    let mut seen = 0;
    // A pixel is 0.069 m wide at the wall.
    for left in (0..8).map(|step| 0.01 * step as f32) {
        let (mut scene, _) = crowd();
        block(&mut scene, [-9.0, -9.0, -0.01], [left, 9.0, 0.0]);
        block(&mut scene, [left + 0.02, -9.0, -0.01], [9.0, 9.0, 0.0]);
        let picture = exact(&mut scene);
        assert!(occluded(&picture, "camera") >= 10);
        seen += usize::from(shows_red(&picture));
    }
    assert!((1..8).contains(&seen), "{seen} of the gaps hold a pixel's centre");
}

#[test]
fn an_opening_in_the_last_row_or_column_loses_nothing() {
    // The picture's last pixel centres are at 5.52 and 3.09 m. 90 rows are no multiple of a Hi-Z texel.
    for (wall, ball) in [([5.48, -9.0], [8.3, 0.0]), ([9.0, -3.05], [0.0, -4.65])] {
        let (mut scene, _) = crowd();
        block(&mut scene, [-9.0, wall[1], -0.01], [wall[0], 9.0, 0.0]);
        balls(&mut scene, Material::color(RED), 0.45, [Vec2::from(ball).extend(-3.0)]);
        let picture = exact(&mut scene);
        assert!(occluded(&picture, "camera") == 25 && shows_red(&picture));
    }
}

#[test]
fn touching_floor_tiles_under_an_orthographic_camera_all_stay() {
    for from in [[0.0, 5.0, 0.0], [4.0, 5.0, 4.0]] {
        let mut scene = stage(WHITE);
        scene.camera = eye(from, [0.0; 3]).orthographic(9.0);
        for (index, at) in grid(|x, z| 4.0 * Vec3::new(x, 0.0, z)).enumerate() {
            let tile = Transform { position: at, ..Transform::IDENTITY.scaled([4.0; 3]) };
            place(&mut scene, Mesh::quad(), Material::color([GREEN, BLUE][index % 2]), tile);
        }
        balls(&mut scene, Material::color(RED), 0.3, grid(|x, z| Vec3::new(x, -2.0, z)));
        assert_eq!(occluded(&exact(&mut scene), "camera"), 25);
    }
}

#[test]
fn a_cut_out_or_blended_wall_hides_nothing() {
    let clear = Material { alpha: 0.2, ..Material::color(WHITE) };
    for material in
        [Material { alpha_cutoff: Some(0.5), ..clear.clone() }, Material { blended: true, ..clear }]
    {
        let (mut scene, _) = crowd();
        place(&mut scene, Mesh::cube(), material, Transform::IDENTITY.scaled([18.0, 18.0, 0.2]));
        assert_eq!(occluded(&exact(&mut scene), "camera"), 0);
    }
}

#[test]
fn a_skinned_mesh_is_tested_where_its_joint_puts_it() {
    for (height, hidden) in [(0.0, 26), (4.5, 25)] {
        let (mut scene, _) = crowd();
        block(&mut scene, [-9.0, -9.0, -0.2], [9.0, 2.5, 0.0]);
        let mesh = Mesh::cube();
        let influences = vec![Influence { joint: 0, weight: 1.0 }; mesh.vertices().len()];
        let cube = place(
            &mut scene,
            mesh.with_influences(influences).unwrap(),
            Material::color(RED),
            Transform::at(0.0, 0.0, -3.0),
        );
        let joint = scene.world.spawn((Transform::at(0.0, height, -3.0),));
        add(&mut scene, cube, Skin::new([(joint, specula::glam::Affine3A::IDENTITY)]));
        let picture = exact(&mut scene);
        assert_eq!((occluded(&picture, "camera"), shows_red(&picture)), (hidden, hidden == 25));
    }
}

/// A crowd under a roof, before a mirror that sees only a wall.
fn courtyard() -> Scene {
    let mut scene = stage(WHITE * 0.2);
    scene.camera = eye([0.0, 1.5, 12.0], [0.0, 1.0, 0.0]);
    (scene.settings.shadow_texels, scene.settings.lamp_shadows.texels) = (256, 128);
    floor(&mut scene, Material::color(WHITE), 30.0);
    wall_mirror(&mut scene);
    block(&mut scene, [-5.0, 0.0, 0.0], [5.0, 3.0, 0.2]);
    block(&mut scene, [-5.0, 3.0, 0.0], [5.0, 3.2, 9.0]);
    balls(&mut scene, Material::color(RED), 0.3, grid(|x, z| Vec3::new(x, 0.5, 5.0 + z)));
    scene.world.spawn((Sun { direction: Vec3::new(0.1, -1.0, 0.1), ..Sun::default() },));
    scene.world.spawn((
        Transform::at(0.0, 9.0, 5.0),
        PointLight { shadows: true, range: Some(20.0), ..PointLight::default() },
    ));
    scene
}

#[test]
fn mirrors_and_shadow_maps_are_culled_too() {
    let picture = exact(&mut courtyard());
    for views in ["mirror", "cascade", "light"] {
        assert!(occluded(&picture, views) >= 20, "{views}: {:#?}", picture.report.view_reports);
    }
}

#[test]
fn multi_draws_and_bindless_textures_give_the_same_picture_in_fewer_calls() {
    let mut scene = courtyard();
    for index in 0..64u8 {
        let left = 0.1 * f32::from(index) - 3.2;
        let texture = Some(blocks(&mut scene, ColorSpace::Srgb, 1, &[[4 * index, 255 - 4 * index, 0, 255]]));
        let material = match index % 2 {
            0 => Material { color_texture: texture, ..Material::default() },
            _ => Material { emissive_texture: texture, emissive: WHITE, ..Material::default() },
        };
        place(&mut scene, Mesh::cube(), material, Transform::at(left, 0.5, 8.0).scaled([0.09, 1.0, 0.1]));
    }
    let plain = draw(&scene);
    let (device, queue) = DeviceProfile::default().open_headless().unwrap();
    let target = Offscreen::linear(&device, &queue, SIZE[0], SIZE[1]).unwrap();
    let mut renderer = Renderer::new(&device, &queue, scene.settings).unwrap();
    let report = renderer.render(&scene.world, &scene.assets, &scene.camera, target.texture()).unwrap();
    assert!(target.read().unwrap() == plain.image);
    assert!(
        2 * report.draw_calls < plain.report.draw_calls,
        "{} of {}",
        report.draw_calls,
        plain.report.draw_calls
    );
}

#[test]
fn explain_and_the_inspector_say_what_each_stage_removed() {
    let (mut scene, hidden) = crowd();
    let wall = block(&mut scene, [-9.0, -9.0, -0.2], [9.0, 9.0, 0.0]);
    block(&mut scene, [0.0, 0.0, 20.0], [1.0, 1.0, 21.0]);
    let (mut renderer, target) = (shared(), Offscreen::linear(&GPU.0, &GPU.1, SIZE[0], SIZE[1]).unwrap());
    draw_with(&mut renderer, &scene, SIZE);
    let verdicts = [wall, hidden[7]].map(|entity| renderer.explain(&scene.world, &scene.assets, entity)[0].1);
    assert_eq!(verdicts, [Verdict::Drawn, Verdict::Occluded]);

    renderer.extract(&scene.world, &scene.assets, &[Shot::new(scene.camera, target.texture())]).unwrap();
    let views = renderer.capture_with(Pictures::NONE).unwrap().0.wait(&GPU.0).unwrap().tables.remove(0);
    let cell = |column: &str| &views.rows[0][views.columns.iter().position(|own| own == column).unwrap()];
    assert_eq!(["meshes", "frustum culled", "occluded"].map(cell), ["26", "1", "25"]);
}

#[test]
fn a_displaced_mesh_neither_hides_nor_is_hidden_by_its_rest_shape() {
    let (mut scene, _) = crowd();
    let wall = block(&mut scene, [-9.0, -9.0, -0.5], [9.0, 9.0, 0.0]);
    let sunken = displacing(&mut scene, "v.position.y -= 2;", [0.0, 2.0, 0.0], Material::color(GREEN));
    let (sunken, solid) = (scene.assets.add(sunken), scene.assets.add(Material::color(GREEN)));
    add(&mut scene, wall, sunken);
    assert!(shows_red(&exact(&mut scene)));

    add(&mut scene, wall, solid);
    let advanced = displacing(&mut scene, "v.position.z += 5;", [0.0, 0.0, 5.0], Material::color(RED));
    place(&mut scene, Mesh::cube(), advanced, Transform::at(0.0, 0.0, -4.0));
    let picture = exact(&mut scene);
    assert!(shows_red(&picture) && occluded(&picture, "camera") == 25);
}
