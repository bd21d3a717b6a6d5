//! Debug lines: their width, their colour, the depth test, and their steadiness under TAA.

use specula::{
    ecs::{Aabb, DebugLines},
    glam::Affine3A,
};

use crate::{kit::*, support::draw_with};

fn draw_lines(scene: &Scene, lines: impl FnOnce(&mut DebugLines)) -> Picture {
    let mut renderer = shared();
    lines(&mut renderer.debug);
    draw_with(&mut renderer, scene, SIZE)
}

/// The sum of the red channel down a column.
fn red_in_column(picture: &Picture, x: u32) -> f32 {
    (0..SIZE[1]).map(|y| picture.pixel(x, y).x).sum()
}

#[test]
fn a_line_has_its_width_in_pixels_at_any_distance_and_through_the_near_plane() {
    let mut scene = stage(BLACK);
    scene.camera = eye([0.0; 3], [0.0, 0.0, -1.0]);
    for width in [0.5, 1.0, 3.0, 7.5] {
        // It runs along the horizon, from behind the eye into the distance.
        let picture = draw_lines(&scene, |debug| {
            _ = debug.pen(RED).width(width).line([-2.0, 0.0, 3.0], [20.0, 0.0, -900.0])
        });
        for x in [0, 30, 70] {
            let found = red_in_column(&picture, x);
            assert!((found - width).abs() < 0.02, "{found} at {x}, for {width}");
        }
        assert_eq!(red_in_column(&picture, 100), 0.0);
    }
    let behind = draw_lines(&scene, |debug| _ = debug.pen(RED).line([-2.0, 0.0, 3.0], [2.0, 0.0, 1.0]));
    assert!(radiances(&behind).all(|pixel| pixel == BLACK));
}

#[test]
fn lines_last_one_frame_keep_their_colour_and_cost_nothing_without_any() {
    let (mut scene, mut renderer) = (stage(BLUE), shared());
    scene.settings.post = Post { exposure: 100.0, dither: false, ..Post::default() };
    let color = Vec3::new(0.8, 0.4, 0.1);
    renderer.debug.pen(color).width(6.0).point([0.0; 3]).point([f32::NAN; 3]);
    renderer.debug.pen(BLACK).width(6.0).opacity(0.25).point([2.0, 0.0, 0.0]);
    let (first, sky) = (draw_with(&mut renderer, &scene, SIZE), [-2.0, 0.0, 0.0]);
    assert_near(first.at([0.0; 3]), color, 1e-3);
    assert_near(first.at([2.0, 0.0, 0.0]), first.at(sky) * 0.75, 1e-3);
    assert!(has_pass(&mut renderer, "debug_lines"));
    assert_eq!(draw_with(&mut renderer, &scene, SIZE).at([0.0; 3]), first.at(sky));
    assert!(!has_pass(&mut renderer, "debug_lines"));
}

#[test]
fn a_surface_hides_a_line_behind_it_but_none_that_lies_on_it_or_is_on_top() {
    let mut scene = stage(BLACK);
    scene.camera = eye([0.0, 1.0, 6.0], [0.0; 3]);
    floor(&mut scene, Material::unlit(BLUE), 100.0);
    place(&mut scene, Mesh::cube(), Material::unlit(GREEN), Transform::at(0.0, 0.5, 0.0));
    let (start, end) = ([-9.0, 0.0, -2.0], [9.0, 0.0, -2.0]);
    let tested = draw_lines(&scene, |debug| _ = debug.pen(RED).width(5.0).line(start, end));
    let on_top = draw_lines(&scene, |debug| _ = debug.pen(RED).width(5.0).on_top().line(start, end));
    let found = [(&tested, 40), (&tested, 80), (&on_top, 80)].map(|(picture, x)| red_in_column(picture, x));
    assert_near(found.into(), [5.0, 0.0, 5.0], 0.02);
    let buried = draw_lines(&scene, |debug| _ = debug.pen(RED).line([-9.0, -0.4, 2.0], [9.0, -0.4, 2.0]));
    assert_eq!(red_in_column(&buried, 40), 0.0);
}

#[test]
fn shapes_pass_through_their_points() {
    let turned = Affine3A::from_rotation_translation(Quat::from_rotation_y(0.5), Vec3::X * 4.0);
    let picture = draw_lines(&stage(BLACK), |debug| {
        debug.pen(WHITE).width(3.0).sphere([-4.0, 0.0, 0.0], 2.0).cuboid(Aabb::UNIT, turned);
        debug.axes(Affine3A::from_translation(Vec3::Z), 2.0);
    });
    let on_box = [[1.0, 1.0, 0.3], [-0.4, 1.0, -1.0]].map(|point| turned.transform_point3(point.into()));
    for point in [Vec3::new(-4.0 + 1.2, 0.0, 1.6), Vec3::new(-4.0, 0.0, 1.0)].into_iter().chain(on_box) {
        assert_near(picture.at(point), WHITE, 0.01);
    }
    for (point, color) in
        [([-3.0, 0.0, 1.0], BLACK), ([4.0, 0.0, 0.0], BLACK), ([1.0, 0.0, 1.0], RED), ([0.0, 0.0, 2.0], BLUE)]
    {
        assert_near(picture.at(point), color, 0.01);
    }
}

#[test]
fn lines_are_the_same_in_every_frame_of_taa_even_along_silhouettes() {
    for render_scale in [1.0, 0.6] {
        let (mut scene, mut renderer) = (stage(BLACK), shared());
        scene.camera = eye([1.0, 1.5, 4.0], [0.0; 3]).with_id(fresh_id());
        scene.settings.post = Post { antialias: true, render_scale, ..Post::PLAIN };
        floor(&mut scene, Material::unlit(BLACK), 100.0);
        place(&mut scene, Mesh::sphere(), Material::unlit(BLACK), Transform::at(0.0, 0.5, 0.0));
        let mut frame = |on_top: bool| {
            for step in 0..8 {
                let pen = renderer.debug.pen(RED).width(1.5);
                (if on_top { pen.on_top() } else { pen }).circle([0.0; 3], Vec3::Y, 0.3 * step as f32);
            }
            radiances(&draw_with(&mut renderer, &scene, SIZE)).map(|pixel| pixel.x).collect::<Vec<_>>()
        };
        let [whole, tested] = [true, false].map(&mut frame);
        let [whole_sum, tested_sum] = [&whole, &tested].map(|reds| reds.iter().sum::<f32>());
        assert!((0.8..0.98).contains(&(tested_sum / whole_sum)), "{tested_sum} of {whole_sum}");
        for _ in 0..6 {
            assert_eq!(frame(false).iter().zip(&tested).filter(|(now, first)| now != first).count(), 0);
        }
    }
}
