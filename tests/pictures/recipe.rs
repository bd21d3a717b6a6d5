//! Users' own passes, and their place among the frame's steps.

use specula::{
    Error,
    framegraph::{self, Graph},
    passes::{ViewFrame, shader},
};

use crate::{kit::*, support::draw_with};

/// Turns the colour `c` into `2 c + offset`, so that the order of several shows.
fn affine(offset: f32) -> impl for<'f> Fn(&mut Graph<'f>, &mut ViewFrame<'f>) {
    let source = "
        var color: texture_2d<f32>;
        var<uniform> offset: f32;
        @fragment fn main(@builtin(position) at: vec4f) -> @location(0) vec4f {
            return 2 * textureLoad(color, vec2u(at.xy), 0) + offset;
        }";
    let shader = shader("affine", source).unwrap();
    move |graph, view| {
        let mut next = graph.texture("next", graph.desc(view.color));
        graph.raster("affine", &shader).with(view).uniform("offset", &offset).color(&mut next).fullscreen();
        view.color = next;
    }
}

#[test]
fn passes_on_the_scene_colour_run_by_their_step_and_then_as_added() {
    let mut scene = stage(BLACK);
    floor(&mut scene, Material::unlit(BLACK), 20.0);
    scene.world.spawn((downward([0.0; 3], [1.0; 3]), Decal::color([0.5; 3])));
    let mut renderer = shared();
    renderer
        .recipe
        .before(Step::Composite, Views::All, affine(4.0))
        .after(Step::DecalMultiply, Views::All, affine(2.0))
        .after(Step::DecalMultiply, Views::Camera, affine(3.0))
        .before(Step::DecalMultiply, Views::All, affine(1.0));
    let picture = draw_with(&mut renderer, &scene, SIZE);
    let after = |after_decal: f32| [((after_decal * 2.0 + 2.0) * 2.0 + 3.0) * 2.0 + 4.0; 3];
    assert_near(picture.at([0.0; 3]), after(0.5), 0.02);
    assert_near(picture.at([3.0, 0.0, 0.0]), after(1.0), 0.02);
}

#[test]
fn reading_the_colour_before_the_light_is_an_error_that_names_the_pass() {
    let (scene, mut renderer) = (stage(RED), shared());
    renderer.recipe.after(Step::Opaque, Views::All, |graph, view| {
        let mut kept = graph.persistent("kept", graph.desc(view.color));
        let copy = "var color: texture_2d<f32>;
            @fragment fn main() -> @location(0) vec4f { return textureLoad(color, vec2u(), 0); }";
        graph.raster("too_early", &shader("copy", copy).unwrap()).with(view).color(&mut kept).fullscreen();
    });
    let target = Offscreen::new(&GPU.0, &GPU.1, 4, 4).unwrap();
    let error = renderer.render(&scene.world, &scene.assets, &scene.camera, target.texture()).unwrap_err();
    assert!(matches!(error, Error::Graph(framegraph::Error::Unwritten { .. })), "{error}");
    assert!(error.to_string().contains("`too_early`") && error.to_string().contains("`color`"), "{error}");
}

#[test]
fn a_pass_reads_the_whole_gbuffer_though_plain_meshes_write_two_attachments() {
    let source = "
        import specula::surface::load_surface;
        @fragment fn main(@builtin(position) at: vec4f) -> @location(0) vec4f {
            let surface = load_surface(vec2u(at.xy));
            return vec4f(surface.emissive + vec3f(surface.occlusion, surface.reflectivity, surface.smooth_normal.y), 1);
        }";
    let (probe, mut renderer) = (shader("probe", source).unwrap(), shared());
    renderer.recipe.before(Step::Composite, Views::All, move |graph, view| {
        let mut shown = graph.texture("shown", graph.desc(view.color));
        graph.raster("probe", &probe).with(view).color(&mut shown).fullscreen();
        view.color = shown;
    });
    let mut scene = stage(BLACK);
    floor(&mut scene, Material::default(), 20.0);
    assert_near(draw_with(&mut renderer, &scene, SIZE).at([0.0; 3]), [1.0; 3], 5e-3);
    place(
        &mut scene,
        Mesh::quad(),
        Material { emissive: RED, ..Material::default() },
        Transform::at(3.0, 1.0, 0.0),
    );
    let picture = draw_with(&mut renderer, &scene, SIZE);
    assert_near(picture.at([0.0; 3]), [1.0; 3], 5e-3);
    assert_near(picture.at([3.0, 1.0, 0.0]), RED + 1.0, 5e-3);
}

#[test]
fn a_custom_gbuffer_surface_is_lit_takes_decals_and_is_hidden_like_a_mesh() {
    let source = "
        import specula::surface::{PackedSurface, matt_surface, pack_surface};
        import specula::view::clip_position;
        var<uniform> origin: vec3f;
        @vertex fn vertex(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
            return clip_position(vec3f(f32(corner & 1) * 40 - 10, 0, f32(corner >> 1) * 40 - 10) - origin);
        }
        @fragment fn fragment() -> PackedSurface {
            var surface = matt_surface(vec3f(1, 1, 0), vec3f(0, 1, 0));
            surface.reflectivity = 0;
            return pack_surface(surface);
        }";
    let (ground, mut renderer) = (shader("ground", source).unwrap(), shared());
    renderer.recipe.after(Step::Opaque, Views::All, move |graph, view| {
        let pass = graph.raster("ground", &ground).with(view).uniform("origin", &view.scene.frame.origin());
        view.attach_surfaces(pass).draw(3, 1);
    });
    let mut scene = stage(Vec3::splat(0.5));
    scene.world.spawn((downward([2.0, 0.0, 0.0], [1.0; 3]), Decal::color(RED)));
    place(&mut scene, Mesh::quad(), Material::unlit(BLUE), Transform::at(-2.0, 1.0, 0.0));
    let picture = draw_with(&mut renderer, &scene, SIZE);
    for (x, expected) in [(-2.0, BLUE), (0.0, (RED + GREEN) / 2.0), (2.0, RED / 2.0)] {
        assert_near(picture.at([x, 0.0, 0.0]), expected, 5e-3);
    }
}

#[test]
fn the_manual_s_split_lighting_equals_the_built_in_one_with_and_without_ssr() {
    let (_, listing) = include_str!("../../docs/extending.md").split_once("```wgsl").unwrap();
    let source = listing.split_once("```").unwrap().0;
    for max_roughness in [0.6, 0.0] {
        let mut scene = busy();
        scene.settings.screen_space.max_roughness = max_roughness;
        let built_in = draw(&scene);
        let (lighting, mut renderer) = (shader("lighting", source).unwrap(), shared());
        renderer.recipe.replace(Step::Lighting, move |graph, view| {
            let mut specular = graph.texture("specular", graph.desc(view.color));
            graph
                .raster("lighting", &lighting)
                .with(view)
                .color(&mut view.color)
                .color(&mut specular)
                .fullscreen();
            view.indirect_specular = Some(specular);
        });
        let replaced = draw_with(&mut renderer, &scene, SIZE);
        for (found, expected) in radiances(&replaced).zip(radiances(&built_in)) {
            assert_near(found, expected, 3e-3 * expected.max_element().max(1.0));
        }
    }
}

#[test]
fn a_named_binding_and_a_flag_reach_a_later_pass() {
    let source = "
        var<uniform> mask: vec4f;
        override MASKED_VIEW = false;
        @fragment fn main() -> @location(0) vec4f {
            return mask * f32(MASKED_VIEW);
        }";
    let (show, mut renderer) = (shader("show", source).unwrap(), shared());
    renderer.recipe.before(Step::Opaque, Views::All, |graph, view| {
        let mask = graph.uniform(&GREEN.extend(1.0));
        view.bindings.bind("mask", mask).flag("MASKED_VIEW", true);
    });
    renderer.recipe.after(Step::Translucent, Views::All, move |graph, view| {
        graph.raster("show", &show).with(view).color(&mut view.color).fullscreen();
    });
    assert_eq!(draw_with(&mut renderer, &stage(BLUE), SIZE).pixel(0, 0), GREEN);
}
