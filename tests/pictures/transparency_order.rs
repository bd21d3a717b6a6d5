//! Order-independent transparency: the order of fragments in each pixel, the tail behind them, and the blend modes.

use specula::{ecs::BlendMode, glam::Vec4};

use crate::{
    kit::*,
    support::draw_with,
    transparency::{assert_ground_radiance, blended, horizontal},
};

/// One mesh of level squares, in this order of triangles. Each has a height and a vertex colour.
fn cards(cards: &[(f32, Vec4)]) -> Mesh {
    let quad = Mesh::quad();
    let vertices = cards.iter().flat_map(|&(height, color)| {
        let moved = move |vertex: &Vertex| Vertex {
            position: vertex.position + Vec3::Y * height,
            color: color.into(),
            ..*vertex
        };
        quad.vertices().iter().map(moved)
    });
    let indices =
        (0..cards.len() as u32).flat_map(|card| quad.indices().iter().map(move |index| index + 4 * card));
    Mesh::new(vertices.collect(), indices.collect()).unwrap()
}

fn wide() -> Transform {
    Transform::IDENTITY.scaled([4.0, 1.0, 4.0])
}

/// A square through the point (0, 2, 0) that rises toward +X by this angle.
fn sloping(degrees: f32) -> Transform {
    horizontal(2.0, 4.0).rotated(Quat::from_rotation_z(degrees.to_radians()))
}

/// Glass that reflects nothing and emits a colour, so that its place in the order shows.
fn glowing_glass(tint: f32, emissive: Vec3, roughness: f32) -> Material {
    let mut glass = Material { emissive, roughness, ..Material::glass([tint; 3]) };
    glass.specular.strength = 0.0;
    glass
}

#[test]
fn four_layers_of_one_mesh_blend_in_depth_order_whatever_the_order_of_their_triangles() {
    let layers = [(1.0, WHITE), (2.0, RED), (3.0, GREEN), (4.0, BLUE)]
        .map(|(height, color)| (height, color.extend(0.6)));
    let expected = layers.iter().fold(BLACK, |behind, (_, color)| behind.lerp(color.truncate(), 0.6));
    for order in [[0, 1, 2, 3], [3, 2, 1, 0], [2, 0, 3, 1]] {
        let mut scene = stage(BLACK);
        place(&mut scene, cards(&order.map(|layer| layers[layer])), blended(WHITE, 1.0), wide());
        assert_near(draw(&scene).at([0.0; 3]), expected, 2e-3);
    }
}

#[test]
fn deeper_layers_keep_their_opacity_and_err_by_no_more_than_the_nearest_let_through() {
    let layers: Vec<_> =
        (0..12).map(|layer| (4.0 - 0.3 * layer as f32, [RED, GREEN][layer % 2].extend(0.5))).collect();
    let mut scene = stage(BLUE * 1000.0);
    place(&mut scene, cards(&layers), blended(WHITE, 1.0), wide());
    let found = draw(&scene).at([0.0; 3]);
    assert_near(found.with_z(0.0), [2.0 / 3.0, 1.0 / 3.0, 0.0], 0.125 / 2.0);
    assert!((found.x + found.y - 1.0).abs() < 4e-3 && (found.z - 1000.0 / 4096.0).abs() < 4e-3, "{found}");
}

#[test]
fn meshes_that_intersect_change_their_order_where_they_cross() {
    let kinds: [fn(Vec3) -> Material; 3] = [
        |color| blended(color, 0.8),
        |color| glowing_glass(0.2, color * 0.8, 0.0),
        |color| glowing_glass(0.2, color * 0.8, 0.2),
    ];
    for (rising, falling) in [(0, 0), (0, 1), (1, 1), (0, 2), (2, 1), (2, 2)] {
        let mut scene = stage(BLACK);
        place(&mut scene, Mesh::quad(), kinds[rising](RED), sloping(30.0));
        place(&mut scene, Mesh::quad(), kinds[falling](GREEN), sloping(-30.0));
        let picture = draw(&scene);
        assert_near(picture.at([0.9, 0.0, 0.0]), [0.8, 0.16, 0.0], 5e-3);
        assert_near(picture.at([-0.9, 0.0, 0.0]), [0.16, 0.8, 0.0], 5e-3);
    }
}

#[test]
fn a_mesh_with_a_little_transmission_does_not_turn_inside_out() {
    for roughness in [0.0, 0.3] {
        let mut scene = stage(WHITE);
        let material = Material { transmission: 0.05, ..glowing_glass(1.0, BLACK, roughness) };
        place(
            &mut scene,
            cards(&[(2.0, Vec4::new(1.0, 0.0, 1.0, 1.0)), (1.0, Vec4::new(0.0, 1.0, 1.0, 1.0))]),
            material,
            wide(),
        );
        assert_near(draw(&scene).at([0.0; 3]), [0.95, 0.0, 1.0], 0.01);
    }
}

#[test]
fn coplanar_layers_keep_their_draw_order_in_every_pixel() {
    let mut scene = stage(BLACK);
    scene.camera = eye([0.3, 0.8, 4.0], [0.0; 3]);
    place(
        &mut scene,
        Mesh::quad(),
        blended(RED, 0.5),
        horizontal(0.0, 40.0).rotated(Quat::from_rotation_y(0.4)),
    );
    place(&mut scene, Mesh::quad(), blended(GREEN, 0.5), horizontal(0.0, 47.0));
    assert_ground_radiance(&scene, [0.25, 0.5, 0.0]);
}

#[test]
fn any_number_of_frosted_panes_tint_their_background() {
    let tints = [[0.9, 1.0, 0.7], [1.0, 0.6, 1.0], [0.5, 1.0, 0.9]].map(Vec3::from);
    for count in [3, 4, 9] {
        let mut scene = stage(BLACK);
        floor(&mut scene, Material::unlit(WHITE), 30.0);
        place(&mut scene, Mesh::quad(), blended(BLACK, 0.5), horizontal(0.1, 30.0));
        let panes = (1..=count).zip(tints.into_iter().cycle());
        for (pane, color) in panes.clone() {
            let frosted = Material { color, ..glowing_glass(1.0, BLACK, 0.4) };
            place(&mut scene, Mesh::quad(), frosted, horizontal(0.4 * pane as f32, 30.0));
        }
        assert_near(draw(&scene).at([0.0; 3]), panes.map(|(_, tint)| tint).product::<Vec3>() * 0.5, 6e-3);
    }
}

#[test]
fn a_frosted_pane_is_even_beside_another_that_partly_covers_it() {
    let mut scene = stage(BLACK);
    floor(&mut scene, Material::unlit(WHITE), 30.0);
    place(&mut scene, Mesh::quad(), glowing_glass(0.5, BLACK, 0.7), horizontal(2.0, 30.0));
    place(&mut scene, Mesh::quad(), glowing_glass(0.5, BLACK, 0.7), horizontal(4.0, 2.0));
    let picture = draw(&scene);
    assert_near(picture.at([0.9, 0.0, 0.0]), [0.25; 3], 4e-3);
    assert_near(picture.at([1.1, 0.0, 0.0]), [0.5; 3], 4e-3);
}

#[test]
fn thick_smoke_stays_in_front_of_frosted_glass_and_leaves_its_blur() {
    let pictures = [0, 10].map(|layers| {
        let mut scene = stage(BLACK);
        floor(&mut scene, Material::unlit(RED), 1.0);
        place(
            &mut scene,
            Mesh::quad(),
            Material { color: RED, ..glowing_glass(1.0, BLACK, 0.6) },
            horizontal(2.0, 8.0),
        );
        for layer in 0..layers {
            place(&mut scene, Mesh::quad(), blended(GREEN, 0.1), horizontal(3.0 + 0.1 * layer as f32, 8.0));
        }
        draw(&scene)
    });
    let [clear, smoky] = pictures.map(|picture| picture.at([0.7, 0.0, 0.0]));
    assert!(clear.x > 0.1);
    assert_near(smoky, GREEN.lerp(clear, 0.9f32.powi(10)), 5e-3);
}

#[test]
fn a_layer_behind_an_opaque_surface_takes_no_part() {
    let mut scene = stage(BLACK);
    place(&mut scene, Mesh::quad(), Material::unlit(BLUE), horizontal(1.5, 2.0));
    place(
        &mut scene,
        cards(&[(2.0, RED.extend(0.5)), (1.0, GREEN.extend(0.5)), (0.5, GREEN.extend(0.5))]),
        blended(WHITE, 1.0),
        wide(),
    );
    assert_near(draw(&scene).at([0.0; 3]), [0.5, 0.0, 0.5], 2e-3);
}

#[test]
fn additive_and_premultiplied_layers_follow_their_formulas_behind_and_before_others() {
    let color = Vec3::new(0.3, 0.2, 0.0);
    for (blend_mode, alpha, expected) in [
        (BlendMode::Additive, 0.5, BLUE + color * 0.5),
        (BlendMode::Additive, 1.0, BLUE + color),
        (BlendMode::Premultiplied, 0.5, BLUE * 0.5 + color),
        (BlendMode::Premultiplied, 0.0, BLUE + color),
    ] {
        let mut scene = stage(BLUE);
        place(
            &mut scene,
            Mesh::quad(),
            Material { blend_mode, ..blended(color, alpha) },
            horizontal(2.0, 8.0),
        );
        assert_near(draw(&scene).at([0.0; 3]), expected, 2e-3);
        place(&mut scene, Mesh::quad(), blended(BLACK, 0.5), sloping(30.0));
        let picture = draw(&scene);
        assert_near(picture.at([1.0, 0.0, 0.0]), expected * 0.5, 2e-3);
        assert_near(picture.at([-1.0, 0.0, 0.0]), expected.with_z(expected.z * 0.5), 2e-3);
    }
}

#[test]
fn one_flat_blended_mesh_needs_no_k_buffer() {
    let passes = |mesh: Mesh| {
        let mut scene = stage(BLACK);
        place(&mut scene, mesh, blended(RED, 0.5), wide());
        let mut renderer = shared();
        draw_with(&mut renderer, &scene, SIZE);
        ["transparent_depths", "transparent", "transparent_resolve"].map(|pass| has_pass(&mut renderer, pass))
    };
    assert_eq!(passes(Mesh::quad()), [false, true, false]);
    assert_eq!(passes(Mesh::cube()), [true; 3]);
}
