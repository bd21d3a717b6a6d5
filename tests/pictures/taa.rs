//! Temporal anti-aliasing and upscaling: convergence, trails and cuts.

use std::{f32::consts::FRAC_PI_2, ops::Range};

use crate::{kit::*, support::draw_with};

fn with_taa(mut scene: Scene) -> Scene {
    scene.settings.post.antialias = true;
    scene
}

fn still(scene: &mut Scene) -> Picture {
    let post = scene.settings.post;
    (scene.settings.post.samples, scene.settings.post.antialias) = (Some(16), false);
    let (id, picture) = (scene.camera.id.take(), draw(scene));
    (scene.settings.post, scene.camera.id) = (post, id);
    picture
}

fn differences<'p>(a: &'p Picture, b: &'p Picture) -> impl Iterator<Item = f32> + 'p {
    radiances(a).zip(radiances(b)).map(|(a, b)| (a - b).abs().max_element())
}

fn rms(a: &Picture, b: &Picture) -> f32 {
    (differences(a, b).map(|error| error * error).sum::<f32>() / (SIZE[0] * SIZE[1]) as f32).sqrt()
}

/// An unlit material with texels of random greys, from 0.05 to 0.45, so that a clamp alone would leave trails.
fn speckled(scene: &mut Scene, side: u32) -> Material {
    let grey = |index: u32| 13 + (index.wrapping_mul(index).wrapping_mul(2_654_435_761) >> 16) % 102;
    let texels: Vec<_> = (0..side * side).map(|index| [grey(index) as u8; 4]).collect();
    Material {
        color_texture: Some(blocks(scene, ColorSpace::Linear, side, &texels)),
        ..Material::unlit(WHITE)
    }
}

/// Slanted bars, from under half a pixel to 3 pixels wide, above a dark floor.
fn bars() -> Scene {
    let mut scene = with_taa(stage(BLACK));
    floor(&mut scene, Material::unlit(BLUE * 0.2), 40.0);
    for bar in 0..8 {
        let pose = Transform::at(0.0, 1.0, bar as f32 - 3.5).rotated(Quat::from_rotation_y(0.05));
        place(
            &mut scene,
            Mesh::quad(),
            Material::unlit(WHITE),
            pose.scaled([30.0, 1.0, 0.04 * (1 + bar) as f32]),
        );
    }
    scene
}

#[test]
fn a_view_at_rest_converges_at_any_render_scale_and_one_that_changes() {
    let reference = still(&mut bars());
    let mut aliased = bars();
    aliased.settings.post.antialias = false;
    let aliased = rms(&draw(&aliased), &reference);
    type ScaleOfFrame = fn(u32) -> f32;
    let cases: [(ScaleOfFrame, f32); 4] =
        [(|_| 1.0, 0.25), (|_| 0.67, 0.35), (|_| 0.5, 0.55), (|frame| 0.6 + (frame % 5) as f32 / 10.0, 0.35)];
    for (scale, most) in cases {
        let picture = play(&mut shared(), &mut bars(), 24, |scene, frame| {
            scene.settings.post.render_scale = scale(frame)
        });
        let error = rms(&picture, &reference) / aliased;
        assert!(error < most, "{error} of the error is left at a scale of {}", scale(0));
    }
}

#[test]
fn a_wire_under_a_pixel_wide_has_no_gaps_as_the_camera_moves() {
    let picture = play(&mut shared(), &mut bars(), 20, |scene, _| scene.camera.transform.position.z += 0.002);
    // The thinnest bar is 0.4 pixels wide, and lies in the top rows.
    for x in 60..100 {
        let sum: f32 = (4..15).map(|y| picture.pixel(x, y).x).sum();
        assert!((0.25..0.6).contains(&sum), "column {x} has {sum}");
    }
}

#[test]
fn a_first_frame_a_cut_and_a_resize_give_the_picture_of_a_camera_with_no_history() {
    let (mut scene, mut renderer) = (with_taa(busy()), shared());
    let mut matches_plain = |scene: &mut Scene, id: u64, size| {
        scene.camera.id = Some(id.into());
        let temporal = draw_with(&mut renderer, scene, size);
        scene.camera.id = None;
        differences(&temporal, &draw_with(&mut renderer, scene, size)).all(|difference| difference < 4e-3)
    };
    let id = fresh_id();
    assert_eq!([SIZE; 2].map(|size| matches_plain(&mut scene, id, size)), [true, false]);
    assert_eq!([[120, 70]; 2].map(|size| matches_plain(&mut scene, id, size)), [true, false]);
    scene.camera = eye([-4.0, 2.0, 1.0], [0.0, 0.5, 0.0]);
    assert_eq!([[120, 70]; 2].map(|size| matches_plain(&mut scene, id, size)), [true, false]);
}

#[test]
fn without_taa_there_is_no_jitter_and_a_smaller_image_still_fills_the_target() {
    let (mut scene, mut renderer) = (with_taa(busy()), shared());
    let full = draw_with(&mut renderer, &scene, SIZE);
    scene.settings.post.render_scale = 0.5;
    let upscaled = draw_with(&mut renderer, &scene, SIZE);
    assert!((1e-3..0.05).contains(&rms(&upscaled, &full)));
    renderer.recipe.remove(Step::Taa);
    assert_eq!(play(&mut renderer, &mut scene, 3, |_, _| {}).image, upscaled.image);
}

#[test]
fn the_history_survives_a_change_of_pre_exposure() {
    let steady = play(&mut shared(), &mut bars(), 12, |_, _| {});
    let mut scene = bars();
    let changed = play(&mut shared(), &mut scene, 12, |scene, frame| {
        scene.settings.post.exposure = if frame < 11 { 1e-2 } else { 1.0 }
    });
    assert!(rms(&steady, &changed) < 2e-3);
}

/// A speckled wall, and perhaps a metal floor of some roughness, which may be a planar mirror.
fn room(ground: Option<(f32, bool)>) -> Scene {
    let mut scene = with_taa(stage(BLACK));
    scene.camera = eye([0.0, 1.0, 4.0], [0.0, 0.0, -1.0]);
    let wall = speckled(&mut scene, 96);
    let upright = Transform::at(0.0, 4.0, -2.0).rotated(Quat::from_rotation_x(FRAC_PI_2));
    place(&mut scene, Mesh::quad(), wall, upright.scaled([8.0; 3]));
    if let Some((roughness, planar)) = ground {
        let ground = floor(&mut scene, Material { roughness, ..Material::chrome() }, 20.0);
        if planar {
            add(&mut scene, ground, Mirror::default());
        }
    }
    scene
}

/// The trail of a box that crosses the room, in some rows, as a fraction of its contrast: the mean and the 95th
/// percentile over the pixels that it left two frames ago.
///
/// A black box on the same path gives the background, with the same samples and the same lost history.
fn trail(ground: Option<(f32, bool)>, material: &Material, rows: Range<u32>) -> [f32; 2] {
    let pose = |frame: u32| Transform::at(-3.0 + 0.31 * frame as f32, 0.8, -1.0);
    let contrast = |frames: Range<u32>| {
        let [bright, black] = [material.color, BLACK].map(|color| {
            let mut scene = room(ground);
            scene.settings.post.antialias = frames.len() > 1;
            let cube = place(&mut scene, Mesh::cube(), Material { color, ..material.clone() }, pose(0));
            play(&mut shared(), &mut scene, frames.len() as u32, |scene, frame| {
                add(scene, cube, pose(frames.start + frame))
            })
        });
        let all = radiances(&bright).zip(radiances(&black)).map(|(bright, black)| bright.x - black.x);
        Vec::from_iter(all.take((rows.end * SIZE[0]) as usize).skip((rows.start * SIZE[0]) as usize))
    };
    let ([before, between, now], shown) =
        ([9, 10, 11].map(|frame| contrast(frame..frame + 1)), contrast(0..12));
    let full = before.iter().copied().fold(0.0, f32::max);
    // The pixels beside an edge share its samples.
    let is_clear =
        |index: usize| (index - 1..=index + 1).all(|index| between[index].max(now[index]) < 0.002 * full);
    let left = (1..shown.len() - 1).filter(|&index| before[index] > 0.02 * full && is_clear(index));
    let mut trail: Vec<_> = left.map(|index| shown[index] / full).collect();
    assert!(trail.len() > 10, "the box left {} pixels", trail.len());
    trail.sort_by(f32::total_cmp);
    [trail.iter().sum::<f32>() / trail.len() as f32, trail[trail.len() * 95 / 100]]
}

#[test]
fn a_box_leaves_no_trail_on_a_wall_in_a_mirror_or_in_a_glossy_floor() {
    let (bright, dim) = (Material::unlit(WHITE), Material::unlit(WHITE * 0.4));
    let transparent = Material { alpha: 0.4, blended: true, ..bright.clone() };
    let (wall, ground) = (10..44, 46..80);
    for (name, floor, material, rows) in [
        ("on the wall", None, &bright, &wall),
        ("among the wall's own colours", None, &dim, &wall),
        ("transparent", None, &transparent, &wall),
        ("in a mirror", Some((0.0, true)), &bright, &ground),
        ("dim, in a mirror", Some((0.0, true)), &dim, &ground),
        ("in a smooth floor", Some((0.0, false)), &bright, &ground),
        ("in a glossy floor", Some((0.15, false)), &bright, &ground),
    ] {
        let [mean, most] = trail(floor, material, rows.clone());
        assert!(mean < 0.01 && most < 0.02, "{name}: a trail of {mean}, and up to {most}");
    }
}

#[test]
fn a_thing_that_vanishes_and_a_camera_that_teleports_leave_nothing_behind() {
    let mut scene = with_taa(stage(BLACK));
    scene.camera = eye([0.0, 6.0, 0.1], [0.0; 3]);
    let ground = speckled(&mut scene, 256);
    floor(&mut scene, ground, 20.0);
    let red = Material::unlit(Vec3::new(0.4, 0.2, 0.2));
    let cube = place(&mut scene, Mesh::cube(), red, Transform::at(0.0, 1.0, 0.0));
    let redness = |picture: &Picture| radiances(picture).map(|color| color.x - color.y).fold(0.0, f32::max);
    let mut renderer = shared();
    assert!(redness(&play(&mut renderer, &mut scene, 8, |_, _| {})) > 0.19);
    assert!(redness(&play(&mut renderer, &mut scene, 1, |scene, _| add(scene, cube, Hidden))) < 0.004);

    scene.world.remove_one::<Hidden>(cube).unwrap();
    play(&mut renderer, &mut scene, 8, |_, _| {});
    let teleported = play(&mut renderer, &mut scene, 1, |scene, _| scene.camera.transform.position.y = 0.4);
    assert!(redness(&teleported) < 0.004);
}

#[test]
fn ambient_occlusion_and_glossy_reflections_are_steady_and_unbiased() {
    let mut scene = with_taa(stage(WHITE * 0.8));
    scene.camera =
        Camera { projection: Projection::Perspective { fov: 0.3 }, ..eye([4.0, 4.0, 8.0], [0.0, 0.3, 0.0]) };
    scene.settings.ambient_occlusion = Some(AmbientOcclusion::default());
    floor(&mut scene, Material { roughness: 0.3, metallic: 0.5, ..Material::color([0.7; 3]) }, 20.0);
    place(&mut scene, Mesh::cube(), Material::color(RED), Transform::at(0.0, 0.5, 0.0));
    let (complete, mut renderer) = (draw(&scene), shared());
    let settled = play(&mut renderer, &mut scene, 20, |_, _| {});
    let next = play(&mut renderer, &mut scene, 1, |_, _| {});
    let flicker = rms(&settled, &next);
    assert!(flicker < 0.003, "{flicker}");
    for point in [[0.0, 0.0, 0.6], [0.2, 0.0, 1.0], [0.7, 0.0, 0.0], [0.6, 0.0, 1.4]] {
        assert_near(settled.at(point), complete.at(point), 0.03);
    }
}

#[test]
fn a_thin_line_with_no_step_in_depth_is_steady_and_so_is_its_glossy_reflection() {
    let mut scene = with_taa(stage(BLACK));
    scene.camera = eye([0.0, 1.0, 4.0], [0.0, 0.0, -1.0]);
    let upright = |z| Transform::at(0.0, 1.0, z).rotated(Quat::from_rotation_x(FRAC_PI_2));
    place(&mut scene, Mesh::quad(), Material::unlit(BLUE * 0.1), upright(-2.0).scaled([8.0, 1.0, 2.0]));
    let tube =
        place(&mut scene, Mesh::quad(), Material::unlit(WHITE), upright(-1.99).scaled([6.0, 1.0, 0.04]));
    floor(&mut scene, Material { roughness: 0.2, ..Material::chrome() }, 20.0);
    let mut renderer = shared();
    play(&mut renderer, &mut scene, 24, |_, _| {});
    let mut red_sums = |scene: &mut Scene| {
        let picture = play(&mut renderer, scene, 1, |_, _| {});
        [0..45, 45..90].map(|rows| {
            rows.flat_map(|y| (60..100).map(move |x| (x, y))).map(|(x, y)| picture.pixel(x, y).x).sum::<f32>()
        })
    };
    let frames = [(); 6].map(|()| red_sums(&mut scene));
    for half in 0..2 {
        let steady = |pair: &[[f32; 2]]| (pair[1][half] - pair[0][half]).abs() < 0.2 * pair[0][half];
        assert!(frames.windows(2).all(steady), "{frames:?}");
    }
    add(&mut scene, tube, Hidden);
    let [.., gone] = [(); 10].map(|()| red_sums(&mut scene));
    assert!(gone[0] + gone[1] < 0.01 * frames[0][0], "{gone:?}");
}
