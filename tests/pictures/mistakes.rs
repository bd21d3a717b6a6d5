//! Mistakes in a user's own passes are named: records that WGSL lays out differently, and passes that nothing uses.

use specula::{
    bytemuck::{Pod, Zeroable},
    ecs::{Extract, Fault, Field, fields},
    glam::Affine3A,
    passes::shader,
};

use crate::{
    kit::*,
    support::{draw_with, renderer},
};

#[derive(Clone, Copy, Pod, Zeroable)]
#[bytemuck(crate = "specula::bytemuck")]
#[repr(C)]
struct SparkRecord {
    heat: f32,
    color: Vec3,
}

struct Spark<const LISTED: bool>;

impl<const LISTED: bool> Extract for Spark<LISTED> {
    type Record = SparkRecord;
    const NAME: &'static str = "spark";
    const FIELDS: &'static [Field] = if LISTED { fields!(SparkRecord: heat, color) } else { &[] };

    fn record(&self, _: &Affine3A) -> Result<SparkRecord, Fault> {
        Ok(SparkRecord::zeroed())
    }
}

/// The frame's error with a pass that declares the record to have these members.
fn error_with<const LISTED: bool>(members: &str) -> Option<String> {
    let source = format!(
        "struct Spark {{ {members} }}
        var<storage> records: array<Spark>;
        @fragment fn main() -> @location(0) vec4f {{ return vec4f(records[0].heat); }}"
    );
    let (sparks, mut scene) = (shader("sparks", &source).unwrap(), stage(BLACK));
    scene.world.spawn((Transform::IDENTITY, Spark::<LISTED>));
    let mut renderer = renderer(&scene);
    renderer.track::<Spark<LISTED>>();
    renderer.recipe.after(Step::Translucent, Views::Camera, move |graph, view| {
        let visible = view.visible::<Spark<LISTED>>(graph);
        graph.raster("sparks", &sparks).with(&visible).color(&mut view.color).fullscreen();
    });
    let target = Offscreen::new(&GPU.0, &GPU.1, 4, 4).unwrap();
    let result = renderer.render(&scene.world, &scene.assets, &scene.camera, target.texture());
    result.err().map(|error| error.to_string())
}

#[test]
fn a_record_that_wgsl_lays_out_differently_is_an_error_that_names_the_field_or_the_sizes() {
    assert_eq!(error_with::<true>("heat: f32, color: array<f32, 3>"), None);
    for (error, expected) in [
        (error_with::<false>("heat: f32, color: vec3f"), "SparkRecord` has 16 bytes in Rust, and 32 in WGSL"),
        (error_with::<true>("heat: f32, color: vec3f"), "at offset 4 in Rust, and 12 at offset 16 in WGSL"),
        (error_with::<true>("color: vec3f, heat: f32"), "the field `color` of"),
        (error_with::<true>("heat: f32, tint: array<f32, 3>"), "WGSL's field `tint` is not among"),
    ] {
        let error = error.unwrap_or_else(|| panic!("no error says: {expected}"));
        assert!(error.contains("pass `sparks`") && error.contains(expected), "{error}");
    }
}

#[test]
fn a_pass_of_ones_own_whose_result_nothing_uses_is_reported() {
    let white = shader("white", "@fragment fn main() -> @location(0) vec4f { return vec4f(1); }").unwrap();
    let (mut scene, mut renderer) = (stage(BLUE), shared());
    wall_mirror(&mut scene);
    scene.camera = eye([0.0, 1.0, 3.0], [0.0, 1.0, 0.0]);
    assert_eq!(draw_with(&mut renderer, &scene, SIZE).report.unused_passes, [""; 0]);

    // The first makes all built-in passes unused, and is itself unused in the mirror.
    for (name, step, views) in
        [("shown", Step::Fog, Views::All), ("too_late", Step::Composite, Views::Camera)]
    {
        let white = white.clone();
        renderer.recipe.after(step, views, move |graph, view| {
            view.color = graph.texture(name, graph.desc(view.color));
            graph.raster(name, &white).color(&mut view.color).fullscreen();
        });
    }
    assert_eq!(draw_with(&mut renderer, &scene, SIZE).report.unused_passes, ["too_late"]);
}
