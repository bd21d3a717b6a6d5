//! The G-buffer as users' passes see it, and the work that they request for it.

use specula::{
    framegraph::Shader,
    passes::{ViewFrame, shader},
    wgpu::TextureFormat,
};

use crate::{kit::*, support::draw_with};

/// A chrome floor at y = 0. It also writes a motion vector, for a pass that attaches a fifth texture.
fn chrome_floor() -> Shader {
    let source = "
        import specula::surface::{matt_surface, pack_surface};
        import specula::view::{clip_position, view};
        struct WithMotion {
            @location(0) albedo: vec4u,
            @location(1) normal: vec4f,
            @location(2) tags: vec2u,
            @location(3) emissive: vec4f,
            @location(4) motion: vec2f,
        }
        @vertex fn vertex(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
            return clip_position(vec3f(f32(corner & 1) * 40 - 10, 0, f32(corner >> 1) * 40 - 10) - view.origin);
        }
        @fragment fn fragment() -> WithMotion {
            var surface = matt_surface(vec3f(1), vec3f(0, 1, 0));
            surface.metallic = 1;
            surface.roughness = 0;
            let packed = pack_surface(surface);
            return WithMotion(packed.albedo, packed.normal, packed.tags, packed.emissive, vec2f(1));
        }";
    shader("chrome_floor", source).unwrap()
}

/// An unlit box, which no built-in step traces for, under a blue sky.
fn red_box() -> Scene {
    let mut scene = stage(BLUE);
    scene.camera = eye([0.0, 1.0, 4.0], [0.0; 3]);
    place(&mut scene, Mesh::cube(), Material::unlit(RED), Transform::at(0.0, 0.5, 0.0));
    scene
}

const REFLECTED_BOX: [f32; 3] = [0.0, -0.4, 0.5];

#[test]
fn a_users_chrome_floor_gets_ssr_with_no_shiny_mesh_in_view_and_leaves_room_for_motion_vectors() {
    let (floor, mut renderer) = (chrome_floor(), shared());
    renderer.recipe.after(Step::Opaque, Views::All, move |graph, view| {
        let mut motion = graph.texture("motion", view.desc(TextureFormat::Rg16Float));
        let pass = graph.raster("floor", &floor).with(view);
        view.attach_surfaces(pass).color(&mut motion).draw(3, 1);
    });
    let picture = draw_with(&mut renderer, &red_box(), SIZE);
    assert_near(picture.at(REFLECTED_BOX), RED, 0.01);
    assert_near(picture.at([2.0, 0.0, 0.5]), BLUE, 0.01);
}

#[test]
fn ssr_and_hi_z_run_only_on_request() {
    type Request = fn(&mut ViewFrame<'_>);
    let cases: [(Request, [bool; 2]); 3] = [
        (|view| view.request_ssr(0.8..=1.0), [false, false]),
        (|view| view.requests.hi_z = true, [true, false]),
        (|view| view.request_ssr(0.0..=0.0), [true, true]),
    ];
    for (request, expected) in cases {
        let (sender, mips) = std::sync::mpsc::channel();
        let mut renderer = shared();
        renderer.recipe.before(Step::Opaque, Views::All, move |_, view| request(view));
        renderer.recipe.after(Step::DepthSnapshot, Views::All, move |graph, view| {
            sender.send(graph.desc(view.depth_snapshot).mips).unwrap();
        });
        draw_with(&mut renderer, &red_box(), SIZE);
        assert_eq!([mips.recv().unwrap() > 1, has_pass(&mut renderer, "ssr_trace")], expected);
    }
}

#[test]
fn the_environment_is_composed_once_whether_ssr_runs_or_is_removed() {
    let (mut scene, mut renderer) = (red_box(), shared());
    floor(&mut scene, Material::chrome(), 20.0);
    assert_near(draw_with(&mut renderer, &scene, SIZE).at(REFLECTED_BOX), RED, 0.01);
    renderer.recipe.remove(Step::SsrTrace);
    assert_near(draw_with(&mut renderer, &scene, SIZE).at(REFLECTED_BOX), BLUE, 0.01);
}

#[test]
fn ambient_occlusion_leaves_the_gbuffer_alone() {
    let (mut scene, mut renderer) = (red_box(), shared());
    floor(&mut scene, Material::default(), 20.0);
    let open = draw_with(&mut renderer, &scene, SIZE).at([0.0, 0.0, 0.6]);
    scene.settings.ambient_occlusion = Some(AmbientOcclusion::default());
    renderer.recipe.replace(Step::AmbientOcclusion, |graph, view| {
        let before = view.surfaces.emissive;
        Step::AmbientOcclusion.built_in()(graph, view);
        assert_eq!(view.surfaces.emissive, before);
    });
    assert!(draw_with(&mut renderer, &scene, SIZE).at([0.0, 0.0, 0.6]).z < 0.85 * open.z);
}
