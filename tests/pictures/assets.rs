//! The GPU's asset cache follows additions, edits and removals in the asset store.

use specula::ecs::{Fault, Problem};

use crate::kit::*;

fn texel(bytes: [u8; 4]) -> Image {
    Image::new(1, 1, ColorSpace::Srgb, bytes.into()).unwrap()
}

#[test]
fn an_edit_of_a_material_an_image_or_a_mesh_shows_in_the_next_frame() {
    let (mut scene, mut renderer) = (stage(BLUE), shared());
    let mut seen = |scene: &Scene| {
        let picture = crate::support::draw_with(&mut renderer, scene, SIZE);
        [0.0, 5.0].map(|x| picture.at([x, 0.0, 0.0]))
    };
    let (mesh, image) = (scene.assets.add(Mesh::quad()), scene.assets.add(texel([255; 4])));
    let material = scene.assets.add(Material { color_texture: Some(image.into()), ..Material::unlit(RED) });
    scene.world.spawn((Transform::at(40.0, 0.0, 0.0), mesh, material));
    scene.world.spawn((Transform::IDENTITY, mesh, material));
    assert_eq!(seen(&scene), [RED, BLUE]);

    scene.assets.get_mut(material).unwrap().color = RED + GREEN;
    assert_eq!(seen(&scene), [RED + GREEN, BLUE]);

    *scene.assets.get_mut(image).unwrap() = texel([0, 255, 255, 255]);
    assert_eq!(seen(&scene), [GREEN, BLUE]);

    // This brings the instance that was culled into view.
    *scene.assets.get_mut(mesh).unwrap() = edited(Mesh::quad(), |vertex| vertex.position.x -= 35.0);
    assert_eq!(seen(&scene), [BLUE, GREEN]);
}

#[test]
fn a_texture_has_no_seam_where_triangles_meet() {
    let mut scene = stage(GREEN);
    // Only a mipmap far too small would bring the red of the first rows into the last.
    let rows = [[[255, 0, 0, 255]; 32 * 16], [[0, 255, 0, 255]; 32 * 16]].concat();
    let image = scene.assets.add(Image::new(32, 32, ColorSpace::Srgb, rows.concat()).unwrap());
    let mesh = edited(Mesh::quad(), |vertex| vertex.uv[0] = vertex.uv[0] / 8.0 + 0.7);
    let material = Material { color_texture: Some(image.into()), ..Material::unlit(WHITE) };
    place(&mut scene, mesh, material, Transform::IDENTITY.scaled([7.0; 3]));
    assert!(radiances(&draw(&scene)).all(|radiance| radiance.abs_diff_eq(GREEN, 1e-2)));
}

#[test]
fn a_removed_asset_is_reported_and_never_mistaken_for_the_next_in_its_slot() {
    let (mut scene, mut renderer) = (stage(BLUE), shared());
    let mut draw = |scene: &Scene| crate::support::draw_with(&mut renderer, scene, SIZE);
    let (mesh, image) = (scene.assets.add(Mesh::quad()), scene.assets.add(texel([255, 0, 0, 255])));
    let material = scene.assets.add(Material { color_texture: Some(image.into()), ..Material::unlit(WHITE) });
    let entity = scene.world.spawn((Transform::IDENTITY, mesh, material));
    assert_eq!(draw(&scene).at([0.0; 3]), RED);

    scene.assets.remove(image);
    scene.assets.add(texel([0, 255, 0, 255]));
    let picture = draw(&scene);
    assert_eq!((picture.at([0.0; 3]), picture.report.missing_images), (WHITE, vec![image]));

    scene.assets.remove(material);
    let green = scene.assets.add(Material::unlit(GREEN));
    let picture = draw(&scene);
    assert_eq!(picture.at([0.0; 3]), BLUE);
    assert_eq!(picture.report.problems, [Problem { entity, fault: Fault::NoSuchMaterial }]);
    assert_eq!(picture.report.missing_images, []);

    add(&mut scene, entity, green);
    assert_eq!(draw(&scene).at([0.0; 3]), GREEN);

    scene.assets.remove(mesh);
    scene.assets.add(Mesh::cube());
    let picture = draw(&scene);
    assert_eq!(picture.at([0.0; 3]), BLUE);
    assert_eq!(picture.report.problems, [Problem { entity, fault: Fault::NoSuchMesh }]);
}

type AssetUser = (Entity, Handle<Mesh>, Handle<Material>, Handle<Image>);

/// A row of entities whose assets come, change and go.
#[derive(Default)]
struct ChangingAssets {
    places: [Option<AssetUser>; 5],
}

impl ChangingAssets {
    /// One edit, which the bits of `rng` choose.
    fn edit(&mut self, Scene { world, assets, .. }: &mut Scene, rng: u32) {
        let [place, action, size, shade] = rng.to_be_bytes();
        let (place, side) = (usize::from(place) % self.places.len(), 1 + u32::from(size) % 16);
        let texels = (0..side * side).flat_map(|texel| [shade, texel as u8, size, 255]).collect();
        let (shape, picture) =
            (Mesh::uv_sphere(side, side), Image::new(side, side, ColorSpace::Srgb, texels).unwrap());
        let Some((entity, mesh, material, image)) = &mut self.places[place] else {
            let (mesh, image) = (assets.add(shape), assets.add(picture));
            let material =
                assets.add(Material { color_texture: Some(image.into()), ..Material::unlit(WHITE) });
            let pose = Transform::at(3.0 * place as f32 - 6.0, 0.0, 0.0).scaled([2.8; 3]);
            self.places[place] = Some((world.spawn((pose, mesh, material)), mesh, material, image));
            return;
        };
        match action % 6 {
            0 => *assets.get_mut(*mesh).unwrap() = shape,
            1 => assets.get_mut(*material).unwrap().color.z = f32::from(shade) / 255.0,
            2 => assets.get_mut(*image).into_iter().for_each(|old| *old = picture.clone()),
            3 => drop(assets.remove(*image)),
            4 => {
                assets.remove(*image);
                *image = assets.add(picture);
                assets.get_mut(*material).unwrap().color_texture = Some((*image).into());
            }
            _ => {
                world.despawn(*entity).unwrap();
                let _ = (assets.remove(*mesh), assets.remove(*material), assets.remove(*image));
                self.places[place] = None;
            }
        }
    }
}

#[test]
fn after_any_edits_the_picture_is_that_of_a_new_renderer() {
    let (mut scene, mut shelf, mut renderer) = (stage(BLUE), ChangingAssets::default(), shared());
    let mut rolls =
        std::iter::successors(Some(7u32), |rng| Some(rng.wrapping_mul(0x9e37_79b1).rotate_left(13) ^ 1));
    let mut pictures = Vec::new();
    for frame in 1..=60 {
        rolls.by_ref().take(frame % 4).for_each(|rng| shelf.edit(&mut scene, rng));
        let followed = crate::support::draw_with(&mut renderer, &scene, SIZE);
        if frame % 20 == 0 {
            let fresh = crate::support::draw(&scene, SIZE);
            assert!(followed.image == fresh.image, "frame {frame} differs");
            assert_eq!(followed.report.missing_images, fresh.report.missing_images);
            assert!(!pictures.contains(&fresh.image), "the edits did not show");
            pictures.push(fresh.image);
        }
    }
}

// Metal has no report of its allocations.
#[cfg(not(target_vendor = "apple"))]
#[test]
fn the_memory_of_the_gpu_follows_the_store() {
    // Other tests allocate on the shared device.
    let (device, queue) = specula::DeviceProfile::WebGpu.open_headless().unwrap();
    let (mut scene, target) = (stage(BLUE), Offscreen::new(&device, &queue, 16, 16).unwrap());
    let mut renderer = Renderer::new(&device, &queue, scene.settings).unwrap();
    let mut mebibytes = |scene: &Scene| {
        // A frame's released resources are freed once the GPU has finished, and their bind groups have
        // expired.
        for _ in 0..20 {
            renderer.render(&scene.world, &scene.assets, &scene.camera, target.texture()).unwrap();
            device.poll(specula::wgpu::PollType::wait_indefinitely()).unwrap();
        }
        device.generate_allocator_report().unwrap().total_allocated_bytes as f32 / (1 << 20) as f32
    };
    let empty = mebibytes(&scene);
    let mut assert_holds = |scene: &Scene, expected: f32| {
        let held = mebibytes(scene) - empty;
        assert!((held - expected).abs() < 0.2 + 0.05 * expected, "{held} MiB, not {expected}");
    };

    // Mipmaps add a third.
    let image = scene.assets.add(Image::blank(1024, 1024).unwrap());
    let material = scene.assets.add(Material { color_texture: Some(image.into()), ..Material::unlit(RED) });
    assert_holds(&scene, 4.0 * 4.0 / 3.0);
    *scene.assets.get_mut(image).unwrap() = Image::blank(512, 512).unwrap();
    assert_holds(&scene, 4.0 / 3.0);
    scene.assets.remove(image);
    assert_holds(&scene, 0.0);

    let ball = Mesh::uv_sphere(256, 128);
    let indices: usize = (0..ball.lod_count()).map(|level| ball.lod_indices(level).len()).sum();
    let bytes = 28 * ball.vertices().len() + 2 * indices;
    let mesh = scene.assets.add(ball);
    assert_holds(&scene, bytes as f32 / (1 << 20) as f32);
    let _ = (scene.assets.remove(mesh), scene.assets.remove(material));
    assert_holds(&scene, 0.0);

    // Another store's assets stay until it is dropped.
    let mut other = stage(BLUE);
    let image = other.assets.add(Image::blank(512, 512).unwrap());
    other.assets.add(Material { color_texture: Some(image.into()), ..Material::default() });
    assert_holds(&other, 4.0 / 3.0);
    assert_holds(&scene, 4.0 / 3.0);
    drop(other);
    assert_holds(&scene, 0.0);
}

#[test]
fn an_extracted_frame_keeps_its_assets_through_a_pick_and_a_bake() {
    let mut scene = stage(BLACK);
    let texture = blocks(&mut scene, ColorSpace::Srgb, 1, &[[255, 0, 0, 255]]);
    let material = Material { color_texture: Some(texture), ..Material::unlit(WHITE) };
    let (mesh, material) = (scene.assets.add(Mesh::quad()), scene.assets.add(material));
    scene.world.spawn((Transform::IDENTITY.scaled([4.0; 3]), mesh, material));
    let stain = blocks(&mut scene, ColorSpace::Linear, 1, &[[128, 128, 128, 255]]).image;
    scene
        .world
        .spawn((downward([1.0, 0.0, 0.0], [0.5; 3]), Decal { image: Some(stain), ..Decal::default() }));
    let sky = scene.assets.add(Panorama::from_texels(2, 1, |_| BLUE));
    scene.world.query_mut::<&mut Sky>().into_iter().for_each(|old| *old = Sky { image: Some(sky), ..*old });
    let (target, mut renderer) = (Offscreen::linear(&GPU.0, &GPU.1, SIZE[0], SIZE[1]).unwrap(), shared());
    renderer.extract(&scene.world, &scene.assets, &[Shot::new(scene.camera, target.texture())]).unwrap();

    scene.assets.remove(mesh);
    scene.assets.remove(material);
    scene.assets.add(Material::unlit(GREEN));
    scene.assets.remove(texture.image);
    scene.assets.remove(stain);
    scene.assets.remove(sky);
    scene.world.spawn((Transform::IDENTITY, Probe::default()));
    renderer.pick(&scene.world, &scene.assets, Aim::ahead(scene.camera)).unwrap();
    renderer.bake(&scene.world, &scene.assets, 1).unwrap();

    let mut encoder = GPU.0.create_command_encoder(&Default::default());
    renderer.record(&mut encoder).unwrap();
    GPU.1.submit([encoder.finish()]);
    let picture = target.read().unwrap();
    for (x, expected) in [(70, RED), (90, RED * 0.5), (150, BLUE)] {
        assert_near(Vec3::from_slice(&picture[(x, 45)].0), expected, 0.01);
    }
}
