//! The textures and buffers of a material's own shader, and the scene behind a transparent one.

use std::path::Path;

use specula::{framegraph::TextureDesc, passes::shader, wgpu};

use crate::{kit::*, support::draw_with};

/// An unlit material whose shader has these declarations, and this body in its `surface`.
fn material(scene: &mut Scene, declarations: &str, body: &str, bindings: Vec<Binding>) -> Material {
    let source = format!(
        "import specula::{{backdrop, surface::{{Fragment, Surface}}, vertex::{{MeshVertex, VertexInputs}}}};
        {declarations}
        fn surface(at: Fragment, plain: Surface) -> Surface {{ var s = plain; {body} return s; }}"
    );
    let shader = Some(scene.assets.add(SurfaceShader::new("own.wgsl", source)));
    Material { shader, bindings, ..Material::unlit(WHITE) }
}

fn image(scene: &mut Scene, space: ColorSpace, side: u32, texel: [u8; 4]) -> Handle<Image> {
    painted(scene, space, side, |_, _| texel).image
}

fn data(scene: &mut Scene, name: &str, size: [u32; 3], texels: Texels<'_>) -> Binding {
    Binding::new(name, scene.assets.add(ShaderData::texture(size, texels).unwrap()))
}

#[track_caller]
fn drawn(scene: &Scene) -> Picture {
    let picture = draw(scene);
    assert_eq!(picture.report.shader_errors, []);
    picture
}

#[test]
fn a_splat_map_chooses_among_the_layers_of_an_array_of_any_images() {
    let mut scene = stage(BLACK);
    let layers = vec![
        image(&mut scene, ColorSpace::Srgb, 4, [128, 0, 0, 255]),
        image(&mut scene, ColorSpace::Linear, 2, [0, 128, 0, 255]),
        image(&mut scene, ColorSpace::Srgb, 8, [0, 0, 128, 255]),
    ];
    let bindings = vec![
        data(&mut scene, "splat", [3, 1, 1], Texels::Uint8(&[2, 0, 1])),
        Binding::new("layers", layers),
        Binding::new("shade", image(&mut scene, ColorSpace::Linear, 2, [51; 4])),
    ];
    let declarations =
        "var splat: texture_2d<u32>; var layers: texture_2d_array<f32>; var layers_sampler: sampler;
        @group(1) @binding(0) var shade: texture_2d<f32>; var shade_sampler: sampler;";
    let body = "let layer = textureLoad(splat, vec2u(at.uv * vec2f(3, 1)), 0).r;
        s.color = textureSample(layers, layers_sampler, at.uv, layer).rgb * textureSample(shade, shade_sampler, at.uv).r * 5;";
    let terrain = material(&mut scene, declarations, body, bindings);
    for (material, z) in deferred_and_forward(terrain).into_iter().zip([-2.0, 2.0]) {
        place(&mut scene, Mesh::quad(), material, Transform::at(0.0, 0.0, z).scaled([9.0, 1.0, 3.0]));
    }
    let picture = drawn(&scene);
    for (x, color) in [(-3.0, BLUE * from_srgb(128)), (0.0, RED * from_srgb(128)), (3.0, GREEN * 0.502)] {
        [-2.0, 2.0].into_iter().for_each(|z| assert_near(picture.at([x, 0.0, z]), color, 6e-3));
    }
}

#[test]
fn both_stages_read_float_and_integer_data_and_follow_its_edits() {
    let mut scene = stage(BLACK);
    let numbers = scene.assets.add(ShaderData::buffer(&[2.0f32, 0.25]));
    let bindings = vec![
        Binding::new("numbers", numbers),
        data(&mut scene, "halves", [2, 1, 1], Texels::Float16(&[100.0, 300.0])),
        data(&mut scene, "floats", [1, 1, 2], Texels::Float32(&[0.0, 0.0, 0.0, 1e6])),
        data(&mut scene, "signed", [1, 1, 1], Texels::Sint32(&[-4])),
    ];
    let declarations =
        "var<storage> numbers: array<f32>; var halves: texture_2d<f32>; var halves_sampler: sampler;
        var floats: texture_2d_array<f32>; var signed: texture_2d<i32>;
        fn displace(at: VertexInputs, plain: MeshVertex) -> MeshVertex {
            var v = plain;
            v.position.x += numbers[0];
            v.interpolated.x = textureSampleLevel(halves, halves_sampler, vec2f(0.5), 0).r;
            return v;
        }";
    let body = "s.color = vec3f(at.interpolated.x / 400, textureLoad(floats, vec2u(), 1, 0).g / 1e6, numbers[1] * f32(-textureLoad(signed, vec2u(), 0).r));";
    let material =
        Material { displacement: Vec3::X * 4.0, ..material(&mut scene, declarations, body, bindings) };
    floor(&mut scene, material, 1.0);
    assert_near(drawn(&scene).at([2.0, 0.0, 0.0]), [0.5, 1.0, 1.0], 2e-3);
    *scene.assets.get_mut(numbers).unwrap() = ShaderData::buffer(&[-3.0f32, 0.5]);
    assert_near(drawn(&scene).at([-3.0, 0.0, 0.0]), [0.5, 1.0, 2.0], 2e-3);
}

#[test]
fn a_compute_pass_s_buffer_and_texture_reach_the_picture_its_shadows_and_picks() {
    let mut scene = stage(BLACK);
    let declarations = "var<storage> offset: vec4f; var paint: texture_2d<f32>;
        fn displace(at: VertexInputs, plain: MeshVertex) -> MeshVertex { var v = plain; v.position += offset.xyz; return v; }";
    let moved =
        material(&mut scene, declarations, "s.color = textureLoad(paint, vec2u(), 0).rgb;", Vec::new());
    let moved = Material { displacement: Vec3::splat(10.0), ..moved };
    let moved = place(&mut scene, Mesh::quad(), moved, Transform::at(-20.0, 0.0, 0.0).scaled([2.0; 3]));
    floor(&mut scene, Material::default(), 20.0);
    scene.world.spawn((Sun { direction: Vec3::new(1.0, -1.0, 0.0), ..Sun::default() },));
    scene.settings.shadow_texels = 512;

    let source = "var<storage, read_write> offset: vec4f; var paint: texture_storage_2d<rgba16float, write>;
        @compute @workgroup_size(1) fn main() { offset = vec4f(10, 1.5, 0, 0); textureStore(paint, vec2u(), vec4f(0, 3, 0, 1)); }";
    let (simulate, mut renderer) = (shader("simulate", source).unwrap(), shared());
    renderer.recipe.before(Step::Shadows, Views::Camera, move |graph, view| {
        let mut offset = graph.buffer("offset", 16);
        let mut paint = graph.texture("paint", TextureDesc::new(wgpu::TextureFormat::Rgba16Float, [1, 1]));
        graph
            .compute("simulate", &simulate)
            .fill("offset", &mut offset)
            .fill("paint", &mut paint)
            .dispatch([1; 3]);
        view.scene.bindings.bind("offset", offset).bind("paint", paint);
    });
    let picture = draw_with(&mut renderer, &scene, SIZE);
    assert_eq!(picture.report.shader_errors, []);
    assert_near(picture.at([0.0; 3]), GREEN * 3.0, 3e-3);
    assert_near(picture.at([3.0, 0.0, 0.0]), BLACK, 3e-3);
    let hit = renderer.pick(&scene.world, &scene.assets, Aim::ahead(scene.camera)).unwrap().wait().unwrap();
    assert_eq!(hit.unwrap().entity, moved);
}

/// A transparent material that adds a tenth for each of its own textures.
fn with_textures(scene: &mut Scene, count: usize) -> Material {
    let tenth = image(scene, ColorSpace::Linear, 1, [25; 4]);
    let names = || (0..count).map(|index| format!("own_{index}"));
    let declarations: Vec<_> = names().map(|name| format!("var {name}: texture_2d<f32>;")).collect();
    let terms: Vec<_> = names().map(|name| format!("textureLoad({name}, vec2u(), 0).rgb")).collect();
    let bindings = names().map(|name| Binding::new(name, tenth)).collect();
    let material =
        material(scene, &declarations.concat(), &format!("s.color *= {};", terms.join("+")), bindings);
    Material { blended: true, alpha: 0.5, ..material }
}

#[test]
fn a_transparent_material_has_the_room_of_the_textures_that_it_lacks() {
    for (count, color_texture, color) in [(6, None, WHITE), (5, Some([255, 0, 0, 255]), RED)] {
        let mut scene = stage(BLACK);
        let color_texture = color_texture.map(|texel| blocks(&mut scene, ColorSpace::Linear, 1, &[texel]));
        let material = Material { color_texture, ..with_textures(&mut scene, count) };
        floor(&mut scene, material, 2.0);
        assert_near(drawn(&scene).at([0.0; 3]), color * count as f32 * 25.0 / 510.0, 2e-3);
    }
}

#[test]
fn a_binding_that_cannot_be_made_is_named_and_the_plain_material_is_drawn() {
    fn sampled(scene: &mut Scene, bindings: Vec<Binding>) -> Material {
        let body = "s.color = textureSample(map, map_sampler, at.uv).rgb;";
        material(scene, "var map: texture_2d<f32>; var map_sampler: sampler;", body, bindings)
    }
    fn with_data(scene: &mut Scene, size: [u32; 3], texels: Texels<'_>) -> Material {
        let binding = data(scene, "map", size, texels);
        sampled(scene, vec![binding])
    }
    type Case = (fn(&mut Scene) -> Material, &'static str);
    let cases: [Case; 7] = [
        (
            |scene| material(scene, "", "s.alpha = backdrop::depth_behind(at);", Vec::new()),
            "is not `blended`",
        ),
        (|scene| Material { alpha: 0.99, ..with_textures(scene, 9) }, "textures, and the device allows 16"),
        (|scene| sampled(scene, Vec::new()), "`map`, which neither its material nor the scene binds"),
        (|scene| with_data(scene, [1, 1, 1], Texels::Uint32(&[1])), "as `map`"),
        (|scene| with_data(scene, [9000, 1, 1], Texels::Unorm8(&[0; 9000])), "`map` is 9000 x 1 x 1"),
        (|scene| sampled(scene, vec![Binding::new("map", Vec::new())]), "`map` has 0 images"),
        (
            |scene| {
                sampled(scene, vec![Binding::new("map", Assets::default().add(ShaderData::buffer(&[0u32])))])
            },
            "`map` is not in the asset store",
        ),
    ];
    for (make, cause) in cases {
        let mut scene = stage(BLACK);
        let material = make(&mut scene);
        floor(&mut scene, material, 2.0);
        let picture = draw(&scene);
        let [error] = &picture.report.shader_errors[..] else { panic!("{:?}", picture.report.shader_errors) };
        assert!(error.to_string().contains(cause), "{error}");
        assert_near(picture.at([0.0; 3]), WHITE, 0.02);
    }
}

#[test]
fn a_soft_particle_fades_by_the_depth_behind_it_and_stays_out_of_the_g_buffer() {
    let mut scene = stage(BLACK);
    floor(&mut scene, Material::unlit(GREEN), 20.0);
    let soft = material(&mut scene, "", "s.alpha *= saturate(backdrop::depth_behind(at) / 2);", Vec::new());
    let (mesh, soft) =
        (scene.assets.add(Mesh::quad()), scene.assets.add(Material { blended: true, color: RED, ..soft }));
    for height in [0.5, 1.5, 3.0] {
        scene.world.spawn((Transform::at(2.0 * height, height, 0.0), mesh, soft));
    }
    let picture = drawn(&scene);
    for (x, alpha) in [(1.0, 0.25), (3.0, 0.75), (6.0, 1.0)] {
        assert_near(picture.at([x, 0.0, 0.0]), GREEN.lerp(RED, alpha), 3e-3);
    }
}

#[test]
fn heat_haze_shifts_the_scene_and_adds_no_fog_or_shadow() {
    let [clear, hazy] = [false, true].map(|hazy| {
        let mut scene = stage(BLACK);
        scene.settings.shadow_texels = 512;
        scene.world.spawn((Fog { density: 0.1, color: BLUE, ..Fog::default() }, Sun::default()));
        floor(&mut scene, Material::color(GREEN), 20.0);
        place(&mut scene, Mesh::quad(), Material::unlit(RED), Transform::at(1.0, 0.01, 0.0));
        if hazy {
            let haze =
                material(&mut scene, "", "s.color = backdrop::scene_color(at, vec2f(10, 0));", Vec::new());
            place(
                &mut scene,
                Mesh::quad(),
                Material { blended: true, ..haze },
                Transform::at(0.0, 2.0, 0.0).scaled([5.0; 3]),
            );
        }
        drawn(&scene)
    });
    assert!(hazy.at([0.0; 3]).x > 0.3);
    for x in [-2.0, 0.0, 1.0] {
        assert_near(hazy.at([x, 0.0, 0.0]), clear.at([x + 1.0, 0.0, 0.0]), 4e-3);
    }
}

#[test]
fn a_scene_file_gives_a_shader_its_bindings_and_its_displacement() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("bindings");
    std::fs::create_dir_all(&folder).unwrap();
    specula::image::RgbaImage::from_pixel(2, 2, [51; 4].into()).save(folder.join("grey.png")).unwrap();
    let source = "import specula::vertex::{MeshVertex, VertexInputs};
        var<storage> offsets: array<f32>; var<storage> picks: array<u32>; var layers: texture_2d_array<f32>;
        fn displace(at: VertexInputs, plain: MeshVertex) -> MeshVertex {
            var v = plain;
            v.position.x += offsets[1];
            v.color = textureLoad(layers, vec2u(), picks[0], 0);
            return v;
        }";
    std::fs::write(folder.join("shift.wgsl"), source).unwrap();
    let text = "camera = { position = [0, 5, 1], look_at = [0, 0, 0] }
        [[object]]
        shape = 'quad'
        material = { unlit = true, shader = 'shift.wgsl', displacement = [2, 0, 0], bindings.offsets.floats = [0, 2], bindings.picks.integers = [1], bindings.layers = { images = ['grey.png', 'grey.png'], linear = true } }";
    let mut scene = Scene::parse(text, &folder.join("scene.toml"), 16.0 / 9.0).unwrap();
    scene.settings.post = Post::PLAIN;
    assert_near(drawn(&scene).at([2.0, 0.0, 0.0]), [0.2; 3], 2e-3);
}
