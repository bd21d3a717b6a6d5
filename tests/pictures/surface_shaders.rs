//! Surface shaders: materials with a user's own WGSL.

use specula::glam::Vec4;

use crate::{kit::*, transparency::upright};

/// A surface shader whose body is on line 4. It declares a name that Specula's modules have too.
fn source(body: &str) -> String {
    format!(
        "import specula::surface::{{Fragment,\n    Surface}};
        fn surface(at: Fragment, plain: Surface) -> Surface {{ var s = plain;
            {body}
            return s;
        }}
        fn sight() -> f32 {{ return 1; }}"
    )
}

pub fn with_shader(scene: &mut Scene, body: &str, material: Material) -> Material {
    Material { shader: Some(scene.assets.add(SurfaceShader::new("own.wgsl", source(body)))), ..material }
}

#[test]
fn a_shader_s_surface_gets_light_shadows_decals_and_mirrors_as_a_plain_one_does() {
    let [plain, custom] = [false, true].map(|custom| {
        let mut scene = busy();
        let material = match custom {
            true => with_shader(
                &mut scene,
                "s.color = vec3f(0, 0, sight()); s.roughness = 0.25;",
                Material::default(),
            ),
            false => Material { roughness: 0.25, ..Material::color(BLUE) },
        };
        place(&mut scene, Mesh::cube(), material, Transform::at(1.0, 0.1, 0.5).scaled([1.5, 0.2, 1.5]));
        draw(&scene)
    });
    assert_eq!(custom.report.shader_errors, []);
    assert!(radiances(&custom).any(|radiance| radiance.z > 5.0 * radiance.x + 0.3));
    radiances(&custom).zip(radiances(&plain)).for_each(|(custom, plain)| assert_near(custom, plain, 2e-3));
}

#[test]
fn a_shader_reads_the_world_position_the_time_its_parameters_and_its_textures() {
    let mut scene = stage(BLACK);
    scene.camera = eye([2.0, 5.0, 0.0], [2.0, 0.0, 0.0]).orthographic(9.0);
    scene.set_time(0.75);
    let color_texture = Some(blocks(&mut scene, ColorSpace::Linear, 1, &[[51; 4]]));
    let material = Material {
        parameters: [Vec4::ZERO, Vec4::Y * 2.0, Vec4::ZERO, Vec4::ZERO],
        color_texture,
        ..Material::unlit(WHITE)
    };
    let material = with_shader(
        &mut scene,
        "s.color = vec3f(at.position.x, at.time, at.parameters[1].y * s.color.r);",
        material,
    );
    floor(&mut scene, material, 8.0);
    assert_near(draw(&scene).at([1.05, 0.0, 0.0]), [1.05, 0.75, 0.4], 3e-3);
}

#[test]
fn a_shader_s_alpha_cuts_shadows_and_blends() {
    let mut scene = stage(BLACK);
    floor(&mut scene, Material::default(), 20.0);
    let fence = Material { alpha_cutoff: Some(0.5), ..Material::default() };
    let fence = with_shader(&mut scene, "s.alpha = at.uv.x;", fence);
    place(&mut scene, Mesh::quad(), fence, upright([0.0, 1.0, 0.0], 2.0));
    let blended =
        with_shader(&mut scene, "s.alpha = 0.25;", Material { blended: true, ..Material::unlit(RED * 4.0) });
    place(&mut scene, Mesh::quad(), blended, Transform::at(4.0, 1.0, 0.0));
    scene.world.spawn((Sun { direction: Vec3::new(0.0, -1.0, 1.0), ..Sun::default() },));
    scene.settings.shadow_texels = 512;
    let picture = draw(&scene);
    let lit = picture.at([-4.0, 0.0, 1.0]);
    assert_near(picture.at([-0.5, 0.0, 1.0]), lit, 2e-3);
    assert_near(picture.at([0.5, 0.0, 1.0]), BLACK, 2e-3);
    assert_near(picture.at([4.0, 0.0, 0.0]), lit * 0.75 + RED, 4e-3);
}

#[test]
fn a_saved_shader_is_reloaded_and_a_broken_one_keeps_the_last_good_one_and_names_its_line() {
    let file = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("saved.wgsl");
    std::fs::create_dir_all(file.parent().unwrap()).unwrap();
    std::fs::write(&file, source("s.color = vec3f(1, 0, 0);")).unwrap();
    let (mut scene, mut renderer) = (stage(BLACK), shared());
    let shader = Some(scene.assets.add(SurfaceShader::load(&file).unwrap()));
    floor(&mut scene, Material { shader, ..Material::unlit(WHITE) }, 8.0);
    for (body, color, broken) in [
        ("s.color = vec3f(1, 0, 0);", RED, false),
        ("s.color = vec3f(0, 1, 0);", GREEN, false),
        ("s.color = vec3f(0, 0, 1;", GREEN, true),
        ("s.colour = vec3f(0, 0, 1);", GREEN, true),
        ("s.color = nonsense;", GREEN, true),
        ("s.color = at.uv;", GREEN, true),
        ("s.color = vec3f(0, 0, 1);", BLUE, false),
    ] {
        std::fs::write(&file, source(body)).unwrap();
        scene.assets.reload_shaders();
        let picture = crate::support::draw_with(&mut renderer, &scene, SIZE);
        assert_near(picture.at([0.0; 3]), color, 1e-3);
        let message = picture.report.shader_errors.first().map(ToString::to_string).unwrap_or_default();
        let quoted = message.lines().any(|line| line.starts_with("4 ") && line.contains(body));
        assert_eq!(quoted && message.contains("saved.wgsl"), broken, "{body}: {message}");
        assert_eq!(message.is_empty(), !broken);
    }
}

#[test]
fn a_shader_with_an_unbound_name_or_no_entry_point_is_an_error_and_the_plain_material_is_drawn() {
    for (text, cause) in [
        (source("s.color = own.rgb;") + "var<uniform> own: vec4f;", "own`"),
        (source("s.color *= OWN;") + "override OWN: f32;", "OWN`"),
        (source("").replace("fn surface", "fn shade"), "surface"),
    ] {
        let mut scene = stage(BLACK);
        let shader = Some(scene.assets.add(SurfaceShader::new("greedy", text)));
        floor(&mut scene, Material { shader, ..Material::unlit(RED) }, 8.0);
        let picture = draw(&scene);
        assert_near(picture.at([0.0; 3]), RED, 1e-3);
        assert!(
            picture.report.shader_errors[0].to_string().contains(cause),
            "{:?}",
            picture.report.shader_errors
        );
    }
}

#[test]
fn a_surface_made_from_scratch_keeps_its_entity_s_layers_and_may_be_opaque() {
    let mut scene = stage(BLACK);
    let body = "s = specula::surface::matt_surface(vec3f(1), s.normal); s.lit = false;";
    let solid = with_shader(&mut scene, body, Material { blended: true, alpha: 0.5, ..Material::default() });
    let ground = floor(&mut scene, solid, 8.0);
    add(&mut scene, ground, Layers(2));
    scene.world.spawn((downward([0.0; 3], [1.0; 3]), Decal { layers: Layers(2), ..Decal::color(RED) }));
    let picture = draw(&scene);
    assert_near(picture.at([0.0; 3]), RED, 1e-3);
    assert_near(picture.at([3.0, 0.0, 0.0]), WHITE, 1e-3);
}

#[test]
fn a_mirror_that_its_shader_roughens_is_blurred() {
    let [plain, custom] = [false, true].map(|custom| {
        let mut scene = Scene { camera: eye([0.0, 1.0, 4.0], [0.0; 3]), ..stage(BLACK) };
        let rough = Material::metal(WHITE, 0.3);
        let rough =
            if custom { with_shader(&mut scene, "s.roughness = 0.3;", Material::chrome()) } else { rough };
        let mirror = floor(&mut scene, rough, 20.0);
        add(&mut scene, mirror, Mirror::default());
        place(&mut scene, Mesh::quad(), Material::unlit(RED), upright([0.0, 0.5, -2.0], 1.0));
        draw(&scene)
    });
    radiances(&custom).zip(radiances(&plain)).for_each(|(custom, plain)| assert_near(custom, plain, 0.02));
}

#[test]
fn an_error_names_its_own_cause_however_the_imports_are_written() {
    for (text, cause) in [
        ("import specula::surface::{Fragment, Surface}; fn surface(at: Fragment, s: Surface) -> Surface { return s.colour; }", "colour"),
        ("/* one; */ import specula::surface::Fragment; import specula::surface:: // two;\nSurface as S;
          fn surface(at: Fragment, s: S) -> S { return s.colour; }", "colour"),
        ("import specula::{noise, surface::{Fragment, Surface}};
          fn surface(at: Fragment, s: Surface) -> Surface { let n = noise::bump_noise(at.uv); return s.colour; }", "colour"),
        ("import specula::vertex::{MeshVertex, VertexInputs}; fn displace(at: VertexInputs, v: MeshVertex) -> MeshVertex { return v.place; }", "place"),
    ] {
        let mut scene = stage(BLACK);
        scene.assets.add(SurfaceShader::new("one_line", text));
        let message = draw(&scene).report.shader_errors[0].to_string();
        assert!(message.lines().next().unwrap().contains(&format!("`{cause}`")), "{message}");
    }
}
