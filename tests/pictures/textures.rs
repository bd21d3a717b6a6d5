//! A material's five textures: their channels, UV transforms, wrapping and filtering.

use specula::{
    ecs::{Sampling, Texture, Wrap},
    glam::Affine2,
};

use crate::{kit::*, meshes::normals};

/// Red and green over blue and white.
fn quarters(scene: &mut Scene) -> Texture {
    blocks(scene, ColorSpace::Srgb, 2, &[[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255; 4]])
}

fn showing(texture: Texture) -> Material {
    Material { color_texture: Some(texture), ..Material::unlit(WHITE) }
}

#[track_caller]
fn assert_quarters(scene: &Scene, expected: [Vec3; 4]) {
    let picture = draw(scene);
    for ((x, z), color) in [(-1.0, -1.0), (1.0, -1.0), (-1.0, 1.0), (1.0, 1.0)].into_iter().zip(expected) {
        assert_near(picture.at([x, 0.0, z]), color, 5e-3);
    }
}

#[test]
fn a_colour_texture_lies_the_right_way_round_and_multiplies_the_factor() {
    let mut scene = stage(BLACK);
    let material = Material { color: Vec3::splat(0.5), ..showing(quarters(&mut scene)) };
    floor(&mut scene, material, 4.0);
    assert_quarters(&scene, [RED, GREEN, BLUE, WHITE].map(|color| color / 2.0));
}

#[test]
fn srgb_texels_are_decoded_and_linear_ones_are_not() {
    let bytes = [8, 128, 200];
    for (space, expected) in [
        (ColorSpace::Srgb, bytes.map(from_srgb)),
        (ColorSpace::Linear, bytes.map(|byte| f32::from(byte) / 255.0)),
    ] {
        let mut scene = stage(BLACK);
        let material = showing(blocks(&mut scene, space, 1, &[[bytes[0], bytes[1], bytes[2], 255]]));
        floor(&mut scene, material, 4.0);
        assert_near(draw(&scene).at([0.0; 3]), expected, 3e-3);
    }
}

#[test]
fn an_emissive_texture_multiplies_the_emission() {
    let mut scene = stage(BLACK);
    let emissive_texture = Some(quarters(&mut scene));
    floor(&mut scene, Material { emissive: Vec3::splat(2.0), emissive_texture, ..Material::default() }, 4.0);
    assert_quarters(&scene, [RED, GREEN, BLUE, WHITE].map(|color| color * 2.0));
}

#[test]
fn occlusion_dims_the_sky_by_its_red_channel_and_strength_but_not_the_sun() {
    let mut scene = stage(WHITE);
    let occlusion_texture = Some(quarters(&mut scene));
    floor(&mut scene, Material { occlusion_texture, occlusion_strength: 0.75, ..Material::default() }, 4.0);
    assert_quarters(&scene, [1.0, 0.25, 0.25, 1.0].map(Vec3::splat));

    scene.world.spawn((Sun { shadow_distance: 0.0, ..Sun::default() },));
    let picture = draw(&scene);
    let [open, occluded] = [-1.0, 1.0].map(|x| picture.at([x, 0.0, -1.0]));
    assert!(open.x > 1.5, "the sun adds nothing: {open}");
    assert_near(open - occluded, [0.75; 3], 0.01);
}

#[test]
fn green_scales_the_roughness_and_blue_the_metalness() {
    let lit = |metallic, roughness, texel: Option<[u8; 4]>| {
        let mut scene = stage(Vec3::splat(0.2));
        scene.world.spawn((Sun {
            direction: Vec3::new(0.1, -1.0, 0.0),
            shadow_distance: 0.0,
            ..Sun::default()
        },));
        let metallic_roughness_texture =
            texel.map(|texel| blocks(&mut scene, ColorSpace::Linear, 1, &[texel]));
        let material =
            Material { metallic, roughness, metallic_roughness_texture, ..Material::color([0.8, 0.4, 0.2]) };
        floor(&mut scene, material, 4.0);
        draw(&scene).at([0.0; 3])
    };
    let textured = lit(0.5, 0.9, Some([0, 102, 204, 0]));
    assert_near(textured, lit(0.5 * 0.8, 0.9 * 0.4, None), 0.03);
    for other in [lit(0.5, 0.9 * 0.4, None), lit(0.5 * 0.8, 0.9, None)] {
        assert!(textured.distance(other) > 0.3, "the scene cannot tell {textured} from {other}");
    }
}

#[test]
fn a_normal_map_leans_right_and_up_with_and_without_tangents() {
    let texel = [191, 160, 230, 255];
    let bump = Vec3::new(191.0, 160.0, 230.0) / 127.5 - 1.0;
    // The image's right is the quad's +X, and its up is -Z.
    let local = Vec3::new(bump.x * 0.8, bump.z, -bump.y * 0.8).normalize();
    let turned = Quat::from_rotation_y(1.0) * Quat::from_rotation_x(0.4);
    for tangent in [[0.0; 4], [1.0, 0.0, 0.0, 1.0]] {
        // The last shows its back, where glTF reverses the whole normal.
        for (scale, side) in
            [(WHITE, 1.0), (Vec3::new(-1.0, 1.0, 1.0), 1.0), (Vec3::new(1.0, -1.0, 1.0), -1.0)]
        {
            let mut scene = stage(BLACK);
            let normal_texture = Some(blocks(&mut scene, ColorSpace::Linear, 1, &[texel]));
            let material =
                Material { normal_texture, normal_scale: 0.8, double_sided: true, ..Material::default() };
            let mesh = edited(Mesh::quad(), |vertex| vertex.tangent = tangent);
            place(&mut scene, mesh, material, Transform::IDENTITY.rotated(turned).scaled(scale));
            scene.camera = eye([0.0, 6.0, 3.0], [0.0, 0.0, -1.5]);
            let expected = turned * (local * scale) * side;
            assert_near(normals(&scene).at([0.0; 3]) * 2.0 - 1.0, expected, 0.01);
        }
    }
}

#[test]
fn a_texture_takes_either_set_of_coordinates_through_its_transform() {
    let swapped = edited(Mesh::quad(), |vertex| vertex.uv[1] = Vec2::new(vertex.uv[0].y, vertex.uv[0].x));
    let quarter_turn = Affine2::from_cols(Vec2::Y, Vec2::NEG_X, Vec2::X);
    for (second_uv, transform, expected) in [
        (false, Affine2::IDENTITY, [RED, GREEN, BLUE, WHITE]),
        (true, Affine2::IDENTITY, [RED, BLUE, GREEN, WHITE]),
        (false, Affine2::from_translation(Vec2::new(0.5, 0.0)), [GREEN, RED, WHITE, BLUE]),
        (false, quarter_turn, [GREEN, WHITE, RED, BLUE]),
        (true, quarter_turn, [GREEN, RED, WHITE, BLUE]),
    ] {
        let mut scene = stage(BLACK);
        let material = showing(Texture { second_uv, transform, ..quarters(&mut scene) });
        place(&mut scene, swapped.clone(), material, Transform::IDENTITY.scaled([4.0; 3]));
        assert_quarters(&scene, expected);
    }
}

#[test]
fn each_axis_wraps_in_its_own_way() {
    for (wrap, expected) in [
        ([Wrap::Repeat; 2], [RED, GREEN, BLUE, WHITE]),
        ([Wrap::Mirror, Wrap::Repeat], [GREEN, RED, WHITE, BLUE]),
        ([Wrap::Clamp, Wrap::Mirror], [WHITE, WHITE, GREEN, GREEN]),
    ] {
        let mut scene = stage(BLACK);
        let texture = quarters(&mut scene);
        let (transform, sampling) =
            (Affine2::from_translation(Vec2::ONE), Sampling { wrap, ..texture.sampling });
        floor(&mut scene, showing(Texture { transform, sampling, ..texture }), 4.0);
        assert_quarters(&scene, expected);
    }
}

#[test]
fn from_close_by_a_texture_is_interpolated_in_linear_light() {
    let mut scene = stage(BLACK);
    let material = showing(quarters(&mut scene).image.into());
    floor(&mut scene, material, 8.0);
    assert_near(draw(&scene).at([0.95, 0.0, -1.95]), RED.lerp(GREEN, 2.95 / 4.0), 0.025);
}

#[test]
fn from_afar_a_texture_of_any_size_shows_its_mean_in_linear_light() {
    for [width, height] in [[64, 64], [3, 3], [7, 5], [30, 1], [45, 27]] {
        let mut scene = stage(BLACK);
        let rim = |(x, y)| [x == 0, y == 0, (x + y) % 2 == 0, true].map(|on| 255 * u8::from(on));
        let texels: Vec<_> = (0..height).flat_map(|y| (0..width).map(move |x| (x, y))).map(rim).collect();
        let mean = [0, 1, 2].map(|channel| {
            texels.iter().map(|texel| from_srgb(texel[channel])).sum::<f32>() / texels.len() as f32
        });
        let image = blocks(&mut scene, ColorSpace::Srgb, width, &texels).image;
        let transform = Affine2::from_scale(Vec2::splat(4321.0));
        floor(&mut scene, showing(Texture { transform, ..image.into() }), 20.0);
        radiances(&draw(&scene)).for_each(|radiance| assert_near(radiance, mean, 0.015));
    }
}

#[test]
fn one_material_reads_three_sets_of_coordinates() {
    let mut scene = stage(BLACK);
    let texels = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255; 4]];
    let palette = blocks(&mut scene, ColorSpace::Srgb, 4, &texels);
    let mesh = edited(Mesh::quad(), |vertex| {
        (vertex.uv, vertex.third_uv) = ([Vec2::splat(0.1), Vec2::splat(0.4)], Vec2::new(0.0, 0.3));
    });
    // The third set's v becomes a u of 0.6.
    let transform = Affine2::from_cols_array(&[0.0, 1.0, 2.0, 0.0, 0.0, 0.0]);
    for (second_uv, expected) in [(false, RED + BLUE), (true, GREEN + BLUE)] {
        let material = Material {
            color_texture: Some(Texture { second_uv, ..palette }),
            emissive_texture: Some(Texture { third_uv: true, transform, ..palette }),
            emissive: WHITE,
            ..Material::default()
        };
        let quad = place(&mut scene, mesh.clone(), material, Transform::IDENTITY);
        add(&mut scene, quad, DIFFUSE_ONLY);
        let sun = scene.world.spawn((Sun {
            direction: Vec3::NEG_Y,
            illuminance: std::f32::consts::PI,
            ..Sun::default()
        },));
        assert_near(draw(&scene).at([0.0; 3]), expected, 0.01);
        [quad, sun].into_iter().for_each(|entity| scene.world.despawn(entity).unwrap());
    }
}
