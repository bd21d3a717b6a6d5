//! Motion vectors of each kind, against the projections of points that are moved here.

use std::f32::consts::TAU;

use specula::{
    ecs::{Influence, MorphTarget},
    glam::{Affine3A, Mat4},
    passes::shader,
};

use crate::kit::*;

/// The pixel coordinates of a point.
fn projected(camera: Camera, point: Vec3) -> Vec2 {
    let size = Vec2::new(SIZE[0] as f32, SIZE[1] as f32);
    let in_view = camera.transform.to_affine().inverse().transform_point3(point);
    (camera.clip_from_view(size.x / size.y).project_point3(in_view).truncate() * Vec2::new(0.5, -0.5) + 0.5)
        * size
}

/// Two views from above, between which the camera moves and turns.
fn cameras() -> [Camera; 2] {
    [eye([0.3, 4.0, 2.2], [0.1, 0.0, 0.0]), eye([0.0, 4.2, 2.0], [0.0; 3])]
}

/// Draws two frames, and compares the motion of the pixel that shows each of some points with its two positions.
#[track_caller]
fn check(scene: &mut Scene, cameras: [Camera; 2], pose: impl Fn(&mut Scene, f32), paths: &[[Vec3; 2]]) {
    let source = "import specula::motion_layers::visible_motion;
        @fragment fn main(@builtin(position) at: vec4f) -> @location(0) vec4f {
            return vec4f(visible_motion(vec2u(at.xy)).offset + 32, 0, 1);
        }";
    let (show, mut renderer) = (shader("show_motion", source).unwrap(), shared());
    renderer.recipe.before(Step::Composite, Views::Camera, move |graph, view| {
        let mut shown = graph.texture("shown", graph.desc(view.color));
        graph.raster("show_motion", &show).with(view).color(&mut shown).fullscreen();
        view.color = shown;
    });
    let picture = play(&mut renderer, scene, 2, |scene, frame| {
        scene.camera = cameras[frame as usize];
        pose(scene, frame as f32);
    });
    for &[before, now] in paths {
        let expected = projected(cameras[0], before) - projected(cameras[1], now);
        assert!(expected.length() > 0.5, "{expected} proves little");
        // The pixel's centre is up to half a pixel from the point.
        assert_near(picture.at(now), (expected + 32.0).extend(0.0), 0.15);
    }
}

const POINTS: [Vec3; 3] = [Vec3::ZERO, Vec3::new(0.3, 0.0, -0.2), Vec3::new(-0.35, 0.0, 0.3)];

/// The paths of some points of a unit quad, from their position at a time.
fn paths(position: impl Fn(Vec3, f32) -> Vec3) -> [[Vec3; 2]; 3] {
    POINTS.map(|point| [0.0, 1.0].map(|time| position(point, time)))
}

fn moving(time: f32) -> Transform {
    let turn = Quat::from_rotation_y(0.1 * time);
    Transform::at(0.4 * time, 0.5 + 0.1 * time, 0.0).rotated(turn).scaled([2.0 + 0.1 * time; 3])
}

fn moved(point: Vec3, time: f32) -> Vec3 {
    moving(time).to_affine().transform_point3(point)
}

#[test]
fn a_cameras_motion_follows_from_depth_at_any_render_scale_and_far_from_the_origin() {
    for (render_scale, far) in [(1.0, 0.0), (0.5, 0.0), (1.0, 2000.0)] {
        let (mut scene, shift) = (stage(WHITE), Vec3::X * far);
        scene.settings.post.render_scale = render_scale;
        place(&mut scene, Mesh::quad(), Material::default(), Transform::at(far, 0.0, 0.0).scaled([20.0; 3]));
        let shifted = cameras().map(|mut camera| {
            camera.transform.position += shift;
            camera
        });
        check(&mut scene, shifted, |_, _| {}, &paths(|point, _| 2.0 * point + shift + 0.5 * Vec3::Z));
    }
}

#[test]
fn the_sky_turns_with_the_camera_and_does_not_move_with_it() {
    let cameras = [eye([5.0, 0.0, 0.0], [5.1, 0.0, -1.0]), eye([0.0; 3], [0.0, 0.0, -1.0])];
    check(&mut stage(WHITE), cameras, |_, _| {}, &[[Vec3::new(1e5, 2e5, -1e6); 2]]);
}

#[test]
fn orthographic_and_off_centre_cameras_have_motion_vectors() {
    let off_centre = |camera: Camera| {
        let matrix = Mat4::from_translation(Vec3::new(0.3, -0.2, 0.0)) * camera.clip_from_view(1.6);
        Camera { projection: Projection::Custom(matrix), ..camera }
    };
    let orthographic = cameras().map(|camera| camera.orthographic(5.0));
    for cameras in [orthographic, cameras().map(off_centre), orthographic.map(off_centre)] {
        let mut scene = stage(WHITE);
        let quad = floor(&mut scene, Material::default(), 1.0);
        check(&mut scene, cameras, |scene, time| add(scene, quad, moving(time)), &paths(moved));
    }
}

#[test]
fn entities_move_by_their_own_pose_or_their_parents_whatever_their_row() {
    let mut scene = stage(WHITE);
    let first = place(&mut scene, Mesh::cube(), Material::default(), Transform::at(-2.0, 0.0, 0.0));
    let quad = floor(&mut scene, Material::default(), 1.0);
    let pose = |scene: &mut Scene, time| {
        add(scene, quad, moving(time));
        if time > 0.0 {
            scene.world.despawn(first).unwrap();
        }
    };
    check(&mut scene, cameras(), pose, &paths(moved));

    let parent = scene.world.spawn((Transform::IDENTITY,));
    scene.world.insert(quad, (Transform::at(0.2, 0.0, 0.0), Parent(parent))).unwrap();
    let child_paths = paths(|point, time| moved(point + Vec3::X * 0.2, time));
    check(
        &mut scene,
        cameras(),
        |scene, time| add(scene, parent, WorldTransform(moving(time).to_affine())),
        &child_paths,
    );
}

#[test]
fn a_new_entity_does_not_inherit_the_pose_of_one_that_had_its_id() {
    let mut scene = stage(WHITE);
    let quad = floor(&mut scene, Material::default(), 1.0);
    let pose = |scene: &mut Scene, time| {
        if time > 0.0 {
            scene.world.despawn(quad).unwrap();
            assert_eq!(place(scene, Mesh::quad(), Material::default(), moving(1.0)).id(), quad.id());
        }
    };
    check(&mut scene, cameras(), pose, &paths(|point, _| moved(point, 1.0)));
}

#[test]
fn instances_move_with_their_entity() {
    let mut scene = stage(WHITE);
    let member =
        (Transform::at(0.2, 0.0, 0.0), scene.assets.add(Mesh::quad()), scene.assets.add(Material::default()));
    let set = scene.world.spawn((Instances::new([member]).unwrap(),));
    let member_paths = paths(|point, time| moved(point + Vec3::X * 0.2, time));
    check(&mut scene, cameras(), |scene, time| add(scene, set, moving(time)), &member_paths);
}

#[test]
fn skins_morphs_and_wind_move_their_vertices() {
    let wind = Wind { direction: Vec3::Z, amplitude: 0.3, frequency: 0.2, wavelength: 30.0, ripples: 0.0 };
    for [skinned, morphed, windy] in
        [[true, false, false], [false, true, false], [false, false, true], [true; 3]]
    {
        let (mut scene, mut mesh) = (stage(WHITE), Mesh::sheet(8, 8));
        let (joint, quad) = (scene.world.spawn((moving(0.0),)), scene.world.spawn((moving(0.0),)));
        if skinned {
            let influences = vec![Influence { joint: 0, weight: 1.0 }; mesh.vertices().len()];
            mesh = mesh.with_influences(influences).unwrap();
            add(&mut scene, quad, Skin::new([(joint, Affine3A::IDENTITY)]));
        }
        if morphed {
            let positions =
                mesh.vertices().iter().map(|vertex| Vec3::X * (0.5 + vertex.position.z / 4.0)).collect();
            mesh = mesh.with_morph_targets(vec![MorphTarget { positions, ..Default::default() }]).unwrap();
        }
        if windy {
            mesh = mesh.with_sway(|_| 1.0).unwrap();
            add(&mut scene, quad, wind);
        }
        let mesh = scene.assets.add(mesh);
        add(&mut scene, quad, mesh);
        let weight = |time: f32| f32::from(morphed) * (0.1 + 0.3 * time);
        let pose = |scene: &mut Scene, time| {
            scene.settings.time = time;
            add(scene, joint, moving(time));
            if morphed {
                add(scene, quad, MorphWeights(vec![weight(time)]));
            }
        };
        let position = |point: Vec3, time: f32| {
            let point =
                moved(point + Vec3::X * (0.5 + point.z / 4.0) * weight(time), time * f32::from(skinned));
            let phase = wind.frequency * time - (point.z - 0.4 * point.x) / wind.wavelength;
            point + Vec3::Z * wind.amplitude * f32::from(windy) * (TAU * phase).sin()
        };
        check(&mut scene, cameras(), pose, &paths(position));
    }
}

#[test]
fn a_pixel_moves_with_a_transparent_mesh_that_gives_most_of_its_colour() {
    for (alpha, follows) in [(0.8, true), (0.2, false)] {
        let mut scene = stage(WHITE);
        let material = Material { alpha, blended: true, ..Material::unlit(RED) };
        let (quad, cameras) = (floor(&mut scene, material, 1.0), cameras());
        let eye = cameras[1].transform.position;
        // The sky is behind it.
        let expected =
            paths(
                |point, time| {
                    if follows { moved(point, time) } else { eye + 1e5 * (moved(point, 1.0) - eye) }
                },
            );
        check(&mut scene, cameras, |scene, time| add(scene, quad, moving(time)), &expected);
    }
}

#[test]
fn a_reflection_moves_as_its_virtual_image_does_in_a_mirror_and_in_ssr() {
    let cameras = [eye([0.5, 1.4, 4.2], [0.1, 0.0, 0.0]), eye([0.0, 1.2, 4.0], [0.0; 3])];
    for (planar, speed) in [(true, 0.0), (true, 1.0), (false, 0.0), (false, 1.0)] {
        let mut scene = stage(BLUE);
        let ground = floor(&mut scene, Material::chrome(), 20.0);
        if planar {
            add(&mut scene, ground, Mirror::default());
        }
        let sign = floor(&mut scene, Material::unlit(WHITE), 1.0);
        let standing = |time: f32| {
            let upright = Quat::from_rotation_x(TAU / 4.0);
            Transform::at(0.4 * time * speed, 0.9 + 0.1 * time * speed, -2.0)
                .rotated(upright)
                .scaled([1.5; 3])
        };
        let images = paths(|point, time| {
            standing(time).to_affine().transform_point3(point) * Vec3::new(1.0, -1.0, 1.0)
        });
        check(&mut scene, cameras, |scene, time| add(scene, sign, standing(time)), &images);
    }
}

#[test]
fn meshes_at_rest_are_not_drawn_again_as_the_camera_moves() {
    let (mut scene, mut renderer) = (busy(), shared());
    let parent = scene.world.spawn((Transform::at(0.3, 0.7, 0.1).rotated(Quat::from_rotation_y(0.4)),));
    let child = place(&mut scene, Mesh::cube(), Material::default(), Transform::at(0.7, 0.1, 0.3));
    add(&mut scene, child, Parent(parent));
    play(&mut renderer, &mut scene, 3, |scene, _| {
        scene.camera.transform.position += Vec3::new(0.137, 0.011, 0.071)
    });
    let motion = &renderer.frames()[0].motion;
    assert!(motion.any() && motion.meshes.previous_records.is_empty());
}

#[test]
fn displaced_vertices_move_by_the_time_and_by_their_entity() {
    let rise = |time: f32| Vec3::new(0.2, 0.1, 0.0) * time;
    for material in deferred_and_forward(Material::default()) {
        for speed in [0.0, 1.0] {
            let mut scene = stage(BLACK);
            let body = "v.position += vec3f(0.2, 0.1, 0) * at.time;";
            let material = crate::displacement::displacing(&mut scene, body, [1.0; 3], material.clone());
            let sheet = place(&mut scene, Mesh::quad(), material, moving(0.0));
            let pose = |scene: &mut Scene, time: f32| {
                scene.set_time(time);
                add(scene, sheet, moving(speed * time));
            };
            let paths = paths(|point, time| moved(point + rise(time), speed * time));
            check(&mut scene, [cameras()[0]; 2], pose, &paths);
        }
    }
}

#[test]
fn a_billboard_moves_in_the_picture_and_in_a_mirror() {
    let mut scene = stage(BLACK);
    wall_mirror(&mut scene);
    let position = |time: f32| Vec3::new(1.5, 0.4 * time, 0.0);
    let sprite = place(&mut scene, Mesh::quad(), Material::unlit(RED), Transform::IDENTITY);
    add(&mut scene, sprite, Billboard::UPRIGHT);
    let pose = |scene: &mut Scene, time| {
        add(scene, sprite, Transform { position: position(time), ..Transform::IDENTITY })
    };
    let path = [0.0, 1.0].map(position);
    check(&mut scene, [eye([0.0, 0.0, 4.0], [0.0; 3]); 2], pose, &[path, path.map(behind_glass)]);
}
