//! The textures of material layers, which share one texture array in every pass.

use specula::{
    ecs::{Filter, MipFilter, Sampling, Texture, Wrap},
    glam::{Affine2, Vec4},
};

use crate::{kit::*, support::draw_with};

/// Shows three of a surface's fields, chosen by the first parameter.
const SHOW_FIELDS: &str = "import specula::surface::{Fragment, Surface};
    fn surface(at: Fragment, s: Surface) -> Surface {
        var fields = array(
            vec3f(s.dielectric_edge, s.dielectric.r * 25, s.clearcoat),
            vec3f(s.clearcoat_roughness, s.clearcoat_normal.x, s.sheen.r),
            vec3f(s.sheen_roughness, s.iridescence, s.iridescence_thickness),
            vec3f(s.anisotropy, s.diffuse_transmission, s.diffuse_transmission_color.r),
            vec3f(s.thickness, s.color.r, s.roughness),
            vec3f(s.occlusion, s.emissive.r, s.normal.x),
            vec3f(s.transmission),
            s.sheen,
        );
        var shown = s;
        shown.color = fields[u32(at.parameters[0].x)];
        shown.transmission = 0;
        return shown;
    }";

fn showing(scene: &mut Scene, fields: usize, material: Material) -> Material {
    let shader = Some(scene.assets.add(SurfaceShader::new("show_fields", SHOW_FIELDS)));
    Material { shader, parameters: [Vec4::splat(fields as f32); 4], unlit: true, ..material }
}

/// Shows the colour of `sheen`. Another image beside it, with the default sampler, makes a copy necessary.
fn beside(scene: &mut Scene, sheen: Texture, other_side: u32) -> Material {
    let roughness_texture = Some(painted(scene, ColorSpace::Linear, other_side, |_, _| [9; 4]));
    let sheen = Sheen { color: WHITE, color_texture: Some(sheen), roughness_texture, roughness: 1.0 };
    showing(scene, 7, Material { sheen, ..Material::default() })
}

#[test]
fn nineteen_distinct_textures_reach_opaque_blended_and_transmissive_surfaces() {
    const COLORS: [usize; 5] = [0, 4, 7, 11, 17];
    let byte = |slot: usize| 160 + 4 * slot as u8;
    let value =
        |slot| if COLORS.contains(&slot) { from_srgb(byte(slot)) } else { f32::from(byte(slot)) / 255.0 };
    // All three components of a normal are equal.
    let slope = 3f32.sqrt().recip();
    for (blended, transmission) in [(false, 0.0), (true, 0.0), (false, 1.0)] {
        let mut scene = stage(BLACK);
        let mut material = Material {
            roughness: 1.0,
            emissive: WHITE,
            clearcoat: Clearcoat { strength: 1.0, roughness: 1.0, ..Clearcoat::default() },
            sheen: Sheen { color: WHITE, roughness: 1.0, ..Sheen::default() },
            iridescence: Iridescence {
                strength: 1.0,
                min_thickness: 0.0,
                thickness: 1.0,
                ..Iridescence::default()
            },
            anisotropy: Anisotropy { strength: 1.0, ..Anisotropy::default() },
            diffuse_transmission: DiffuseTransmission { strength: 1.0, ..DiffuseTransmission::default() },
            volume: Volume { thickness: 1.0, ..Volume::default() },
            ..Material { blended, transmission, ..Material::default() }
        };
        for (slot, texture) in material.textures_mut().into_iter().enumerate() {
            let space = if COLORS.contains(&slot) { ColorSpace::Srgb } else { ColorSpace::Linear };
            *texture = Some(painted(&mut scene, space, 1 + slot as u32 % 5, |_, _| [byte(slot); 4]));
        }
        let shared = showing(&mut scene, 0, material);
        let expected = [
            [value(6), value(6) * value(7), value(8)],
            [value(9), slope, value(11)],
            [value(12), value(13), value(14)],
            [value(15), value(16), value(17)],
            [value(18), value(0), value(1)],
            [value(3), value(4), slope],
            [transmission * value(5); 3],
        ];
        let x = |fields: usize| 2.0 * fields as f32 - 6.0;
        for fields in 0..expected.len() {
            let material = Material { parameters: [Vec4::splat(fields as f32); 4], ..shared.clone() };
            place(&mut scene, Mesh::quad(), material, Transform::at(x(fields), 0.0, 0.0));
        }
        let (picture, coverage) = (draw(&scene), if blended { f32::from(byte(0)) / 255.0 } else { 1.0 });
        for (fields, expected) in expected.into_iter().enumerate() {
            assert_near(picture.at([x(fields), 0.0, 0.0]), Vec3::from(expected) * coverage, 5e-3);
        }
    }
}

#[test]
fn each_layer_texture_keeps_its_own_transform_wrap_and_filter() {
    for (wrap, expected) in
        [(Wrap::Repeat, [RED, GREEN]), (Wrap::Mirror, [GREEN, RED]), (Wrap::Clamp, [GREEN; 2])]
    {
        let mut scene = stage(BLACK);
        let halves = blocks(&mut scene, ColorSpace::Srgb, 2, &[[255, 0, 0, 255], [0, 255, 0, 255]]);
        let sampling = Sampling { wrap: [wrap; 2], ..halves.sampling };
        let shifted = Texture { transform: Affine2::from_translation(Vec2::X), sampling, ..halves };
        let material = beside(&mut scene, shifted, 16);
        floor(&mut scene, material, 8.0);
        let picture = draw(&scene);
        for (x, expected) in
            [(-3.9, expected[0]), (-0.1, expected[0]), (0.1, expected[1]), (3.9, expected[1])]
        {
            assert_near(picture.at([x, 0.0, 0.0]), expected, 2e-3);
        }
    }
}

#[test]
fn a_minified_tile_of_an_atlas_stays_pure_with_no_mips_in_any_slot() {
    for (mips, is_pure) in [(MipFilter::None, true), (MipFilter::Linear, false)] {
        let mut scene = stage(BLACK);
        let tile = |x, y| if x < 16 && y < 16 { [255, 0, 0, 255] } else { [0, 0, 255, 255] };
        let atlas = Texture {
            transform: Affine2::from_scale(Vec2::splat(0.25)),
            sampling: Sampling { minify: Filter::Nearest, mips, ..Sampling::default() },
            ..painted(&mut scene, ColorSpace::Srgb, 64, tile)
        };
        let base = Material { color_texture: Some(atlas), ..Material::unlit(WHITE) };
        for (x, material) in [(0.05, base), (2.05, beside(&mut scene, atlas, 64))] {
            place(&mut scene, Mesh::quad(), material, Transform::at(x, 0.0, 0.05).scaled([0.04; 3]));
        }
        let picture = draw(&scene);
        assert_eq!([0.05, 2.05].map(|x| picture.at([x, 0.0, 0.05]).abs_diff_eq(RED, 1e-3)), [is_pure; 2]);
    }
}

#[test]
fn a_layer_texture_follows_an_edit_of_its_image_and_a_camera_that_draws_into_it() {
    for other_side in [4, 8] {
        let (mut scene, mut renderer) = (stage(BLUE), shared());
        let texture = painted(&mut scene, ColorSpace::Srgb, 4, |_, _| [255, 0, 0, 255]);
        let material = beside(&mut scene, texture, other_side);
        floor(&mut scene, material, 8.0);
        for color in [RED, GREEN, WHITE] {
            let texel = (color.extend(1.0) * 255.0).to_array().map(|channel| channel as u8);
            let image = scene.assets.get_mut(texture.image).unwrap();
            image.write_region([1, 1], [2, 2], &texel.repeat(4)).unwrap();
            assert_near(draw_with(&mut renderer, &scene, SIZE).at([0.0; 3]), color, 2e-3);
        }
        let target = Offscreen::linear(&GPU.0, &GPU.1, 9, 9).unwrap();
        let shots = [
            Shot::new(scene.camera, target.texture()),
            Shot::new(eye(Vec3::Y, Vec3::Y * 2.0), texture.image),
        ];
        for (count, expected) in [(2, BLUE), (1, WHITE)] {
            renderer.render_shots(&scene.world, &scene.assets, &shots[..count]).unwrap();
            assert_near(Vec3::from_slice(&target.read().unwrap()[(4, 4)].0), expected, 2e-3);
        }
    }
}

#[test]
#[cfg_attr(not(feature = "ktx2"), ignore = "needs the cargo feature `ktx2`")]
fn block_compressed_images_look_the_same_in_an_array() {
    let (device, queue) = specula::DeviceProfile::Adapter.open_headless().unwrap();
    let mut scene = stage(BLACK);
    let file = include_bytes!("../../import/tests/import/models/tiles-uastc-zstd.ktx2");
    let [color, data] = [ColorSpace::Srgb, ColorSpace::Linear].map(|space| {
        let image = scene.assets.add(specula::import::decode_image(file, space).unwrap());
        Some(Texture {
            sampling: Sampling { magnify: Filter::Nearest, ..Sampling::default() },
            ..image.into()
        })
    });
    let specular = Specular { strength_texture: data, ..Specular::default() };
    let sheen = Sheen { color: WHITE, color_texture: color, ..Sheen::default() };
    let layered = showing(&mut scene, 7, Material { specular, sheen, ..Material::default() });
    let quad = floor(&mut scene, layered, 8.0);
    let mut renderer = Renderer::new(&device, &queue, scene.settings).unwrap();
    let mut draw = |scene: &Scene| {
        let target = Offscreen::linear(&device, &queue, SIZE[0], SIZE[1]).unwrap();
        renderer.render(&scene.world, &scene.assets, &scene.camera, target.texture()).unwrap();
        let picture = target.read().unwrap();
        [(60, 25), (100, 25), (60, 65), (100, 65)].map(|at| Vec3::from_slice(&picture[at].0))
    };
    let from_array = draw(&scene);
    let plain = scene.assets.add(Material { color_texture: color, ..Material::unlit(WHITE) });
    add(&mut scene, quad, plain);
    from_array.into_iter().zip(draw(&scene)).for_each(|(found, expected)| assert_near(found, expected, 5e-3));
    assert_ne!(from_array[0], from_array[1]);
}
