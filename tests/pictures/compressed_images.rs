//! Compressed images: their own mips, the device's block format, and the fallback to RGBA.

use std::sync::Arc;

use specula::{
    DeviceProfile,
    ecs::assets::{ImageSource, TexelFormat},
    wgpu,
};

use crate::kit::*;

/// A 64 x 64 image that is red, and whose smaller mips are green.
struct RedThenGreen;

impl ImageSource for RedThenGreen {
    fn decode(&self) -> Vec<u8> {
        [255, 0, 0, 255].repeat(64 * 64)
    }

    fn mips(&self, format: TexelFormat) -> Option<Vec<Vec<u8>>> {
        let smaller = (1..7).map(|level| [0, 255, 0, 255].repeat((64 * 64) >> (2 * level)));
        (format == TexelFormat::Rgba8).then(|| [self.decode()].into_iter().chain(smaller).collect())
    }
}

fn show(scene: &mut Scene, image: Image, pose: Transform) -> Handle<Image> {
    let image = scene.assets.add(image);
    place(
        scene,
        Mesh::quad(),
        Material { color_texture: Some(image.into()), ..Material::unlit(WHITE) },
        pose,
    );
    image
}

fn red_then_green() -> Image {
    Image::compressed(64, 64, ColorSpace::Srgb, Arc::new(RedThenGreen)).unwrap()
}

#[test]
fn a_sources_own_mips_are_sampled_until_a_region_is_written() {
    let mut scene = stage(BLACK);
    show(&mut scene, red_then_green(), Transform::at(-4.0, 0.0, 0.0).scaled([8.0; 3]));
    let small = show(&mut scene, red_then_green(), Transform::at(4.0, 0.0, 0.0));
    let mut renderer = shared();
    let mut seen = |scene: &Scene| {
        let picture = crate::support::draw_with(&mut renderer, scene, SIZE);
        [-4.0, 4.0].map(|x| picture.at([x, 0.0, 0.0]))
    };
    assert_eq!(seen(&scene), [RED, GREEN]);
    scene.assets.get_mut(small).unwrap().write_region([0, 0], [1, 1], &[255, 0, 0, 255]).unwrap();
    assert_eq!(seen(&scene), [RED, RED]);
}

#[test]
fn a_camera_can_draw_into_a_compressed_image_which_is_restored_afterwards() {
    let (mut scene, mut renderer) = (stage(BLUE), shared());
    let image = show(&mut scene, red_then_green(), Transform::IDENTITY);
    let target = Offscreen::linear(&GPU.0, &GPU.1, SIZE[0], SIZE[1]).unwrap();
    let shots =
        [Shot::new(scene.camera, target.texture()), Shot::new(eye([0.0, 9.0, 0.0], [0.0, 10.0, 9.0]), image)];
    for (count, expected) in [(1, GREEN), (2, BLUE), (1, GREEN)] {
        renderer.render_shots(&scene.world, &scene.assets, &shots[..count]).unwrap();
        assert_near(Vec3::from_slice(&target.read().unwrap()[(80, 45)].0), expected, 0.01);
    }
}

#[test]
#[cfg_attr(not(feature = "ktx2"), ignore = "needs the cargo feature `ktx2`")]
fn ktx2_is_uploaded_in_blocks_where_the_device_has_them_and_looks_the_same() {
    let block_formats = wgpu::Features::TEXTURE_COMPRESSION_BC
        | wgpu::Features::TEXTURE_COMPRESSION_ASTC
        | wgpu::Features::TEXTURE_COMPRESSION_ETC2;
    for (device, queue) in [GPU.clone(), DeviceProfile::Adapter.open_headless().unwrap()] {
        let target = Offscreen::linear(&device, &queue, SIZE[0], SIZE[1]).unwrap();
        let mut renderer = Renderer::new(&device, &queue, stage(BLACK).settings).unwrap();
        let mut draw = |file: &str| {
            let mut scene = stage(BLACK);
            let image = show(&mut scene, Image::blank(1, 1).unwrap(), Transform::IDENTITY.scaled([8.0; 3]));
            renderer.render(&scene.world, &scene.assets, &scene.camera, target.texture()).unwrap();
            let path = format!("{}/import/tests/import/models/{file}", env!("CARGO_MANIFEST_DIR"));
            *scene.assets.get_mut(image).unwrap() =
                specula::import::decode_image(&std::fs::read(path).unwrap(), ColorSpace::Srgb).unwrap();
            let report =
                renderer.render(&scene.world, &scene.assets, &scene.camera, target.texture()).unwrap();
            let picture = target.read().unwrap();
            let tiles = [(60, 25), (100, 25), (60, 65), (100, 65)].map(|at| Vec3::from_slice(&picture[at].0));
            (tiles, report.uploads.bytes)
        };

        // The mips are 16 x 8, 8 x 4, 4 x 2, 2 x 1 and 1 x 1.
        let mip_bytes = match device.features().intersects(block_formats) {
            true => 16 * (8 + 2 + 1 + 1 + 1),
            false => 4 * (128 + 32 + 8 + 2 + 1),
        };
        let (expected, _) = draw("tiles.png");
        // `tiles-uastc.ktx2` has no mips, so they are generated from RGBA.
        let files = [
            ("tiles-etc1s.ktx2", mip_bytes),
            ("tiles-uastc-zstd.ktx2", mip_bytes),
            ("tiles-uastc.ktx2", 4 * 128),
        ];
        for (file, bytes) in files {
            let (tiles, uploaded) = draw(file);
            assert_eq!(uploaded, bytes, "{file}");
            tiles.into_iter().zip(expected).for_each(|(tile, expected)| assert_near(tile, expected, 0.1));
        }
    }
}
