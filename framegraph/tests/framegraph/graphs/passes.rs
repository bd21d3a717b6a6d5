//! The ways in which a pass draws and dispatches.

use specula_framegraph::{Bindings, Error, Graph, Input, Offers, Sampler, Texture, TextureDesc};
use wgpu::{BufferUsages, CompareFunction, TextureFormat::*};

use super::support::*;

/// Instance `i` covers pixel `i` of a row of 4, at the depth `DEPTH`.
const PIXELS: &str = "
    override DEPTH = 0.5;
    @vertex fn corner(@builtin(instance_index) index: u32) -> @builtin(position) vec4f {
        return vec4f(f32(index) / 2 - 0.75, 0, DEPTH, 1);
    }";

#[test]
fn a_pass_counts_what_a_later_one_draws_or_dispatches() {
    let mark = shader(&format!("{PIXELS} @fragment fn main() -> @location(0) u32 {{ return 9; }}"));
    let (mut executor, mut graph) = (executor(), Graph::default());
    let [draws, groups] = [[1u32, 3, 0, 0], [2, 1, 1, 0]].map(|counts| {
        let (terms, mut arguments) = (graph.upload("terms", counts.to_vec()), graph.buffer("arguments", 16));
        graph
            .compute("count", &ACCUMULATE)
            .read("terms", terms)
            .write("sums", &mut arguments)
            .dispatch([4, 1, 1]);
        arguments
    });
    let (mut row, mut sums) = (graph.texture("row", counts(4, 1)), graph.buffer("sums", 16));
    graph.raster("mark", &mark).color(&mut row).primitive(points()).draw_indirect(draws);
    graph
        .compute("sum", &ACCUMULATE)
        .read("terms", groups)
        .write("sums", &mut sums)
        .dispatch_indirect(groups);
    let row = graph.read_back(row);
    assert_eq!(result(&mut executor, graph, sums), [2, 1, 0, 0]);
    assert_eq!(words(&row), [9, 9, 9, 0]);
}

#[test]
fn own_code_sets_its_own_groups_and_pipelines() {
    let mark = shader(&format!(
        "{PIXELS} @id(3) override GAIN: u32;
        var<uniform> base: u32;
        @group(2) @binding(0) var<uniform> material: u32;
        @fragment fn main() -> @location(0) u32 {{ return base + GAIN * material; }}"
    ));
    let mut executor = executor();
    let materials = [1, 2].map(|value| {
        let buffer = own_buffer(&[value], BufferUsages::UNIFORM);
        executor.bind_group(&mark, 2, &[("material", buffer.as_entire_binding())]).unwrap()
    });
    let unfit = own_buffer(&[0], BufferUsages::STORAGE);
    let refused = executor.bind_group(&mark, 2, &[("material", unfit.as_entire_binding())]);
    assert!(matches!(refused, Err(Error::Refused { .. })));
    assert!(executor.bind_group(&mark, 2, &[]).unwrap_err().to_string().contains("`material`"));

    let mut graph = Graph::default();
    let mut row = graph.texture("row", counts(4, 1));
    graph.raster("mark", &mark).uniform("base", &100u32).color(&mut row).primitive(points()).record(
        |draws| {
            for (pixel, material, gain) in [(0, 0, 1), (1, 1, 1), (3, 1, 10)] {
                draws.set_pipeline(|pipeline| pipeline.set_constant("GAIN", gain));
                draws.set_bind_group(2, &materials[material], &[]);
                draws.draw(0..1, pixel..pixel + 1);
            }
        },
    );
    assert_eq!(result(&mut executor, graph, row), [101, 102, 0, 120]);
}

#[test]
fn depth_is_written_then_tested_and_sampled_at_once() {
    let prepass = shader(PIXELS);
    let shade = shader(&format!(
        "{PIXELS} var depth: texture_depth_2d;
        @fragment fn main(@builtin(position) at: vec4f) -> @location(0) u32 {{
            return u32(round(100 * textureLoad(depth, vec2u(at.xy), 0)));
        }}"
    ));
    for format in [Depth32Float, Depth24PlusStencil8] {
        let mut graph = Graph::default();
        let mut row = graph.texture("row", counts(4, 1));
        let mut depth = graph.texture("depth", graph.desc(row).with_format(format).cleared_to([0.25; 4]));
        let pass = graph.raster("prepass", &prepass).constant("DEPTH", 0.75).primitive(points());
        pass.depth(&mut depth, CompareFunction::Greater).draw(1, 2);
        let pass = graph.raster("shade", &shade).read("depth", depth).color(&mut row).primitive(points());
        pass.depth_test(depth, CompareFunction::Greater).draw(1, 3);
        assert_eq!(result(&mut executor(), graph, row), [0, 0, 25, 0]);
    }
}

#[test]
fn an_attachment_that_no_later_pass_uses_is_discarded() {
    let mut graph = Graph::default();
    let mut color = graph.texture("color", TextureDesc::new(Rgba8Unorm, [1, 1]));
    let mut depth = graph.texture("depth", graph.desc(color).with_format(Depth32Float));
    for name in ["first", "second"] {
        graph.raster(name, &WHITE).color(&mut color).depth(&mut depth, CompareFunction::Always).fullscreen();
    }
    graph.export(color);
    let report = graph.report().unwrap();
    let writes = report.passes.iter().flat_map(|pass| &pass.writes);
    let stores: Vec<_> = writes.map(|write| &*write.store.as_ref().unwrap().op).collect();
    assert_eq!(stores, ["store", "store", "store", "discard"]);
    assert_eq!(report.resource("depth").unwrap().usage, ["RENDER_ATTACHMENT"]);
}

#[test]
fn a_store_to_all_layers_clears_only_those_that_held_nothing() {
    let corner = shader(
        "var layers: texture_storage_2d_array<r32uint, write>;
        @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {
            if id.x == 1 { textureStore(layers, id.xy, id.z, vec4u(10 + id.z)); }
        }",
    );
    let mut graph = Graph::default();
    let mut layers = graph.texture("layers", counts(2, 1).layers(3).cleared_to([7.0; 4]));
    let pass = graph.raster("middle", &ADD).read("source", Input::Zero).uniform("amount", &1u32);
    pass.color(layers.layer_mut(1)).fullscreen();
    graph.compute("corner", &corner).write("layers", &mut layers).each_texel();
    assert_eq!(result(&mut executor(), graph, layers), [7, 10, 1, 11, 7, 12]);
}

#[test]
fn one_pass_reads_a_texture_both_sampled_and_as_storage() {
    let twice = shader(
        "var sampled: texture_2d<u32>; var stored: texture_storage_2d<r32uint, read>;
        var<storage, read_write> out: u32;
        @compute @workgroup_size(1) fn main() {
            out = textureLoad(sampled, vec2u(), 0).r + textureLoad(stored, vec2u()).r;
        }",
    );
    let mut graph = Graph::default();
    let (color, mut out) = (painted(&mut graph, "color", 4), graph.buffer("out", 4));
    graph
        .compute("twice", &twice)
        .read("sampled", color)
        .read("stored", color)
        .fill("out", &mut out)
        .dispatch([1; 3]);
    assert_eq!(result(&mut executor(), graph, out), [8]);
}

#[test]
fn none_binds_zeroes_of_every_kind() {
    let all = shader(
        "var cube: texture_cube<f32>; var cubes: texture_cube_array<f32>; var shadows: texture_depth_2d_array;
        var signed: texture_2d<i32>; var<uniform> matrix: mat4x4f; var<storage> list: array<vec4f>;
        var smoothly: sampler; var compared: sampler_comparison;
        @fragment fn main() -> @location(0) u32 {
            let light = textureSample(cube, smoothly, vec3f(1)) + textureSample(cubes, smoothly, vec3f(1), 0);
            let lit = textureSampleCompare(shadows, compared, vec2f(), 0, 0.5);
            return u32(light.a + matrix[3].w + list[0].w + 5 * lit) + u32(textureLoad(signed, vec2u(), 0).a);
        }",
    );
    let mut graph = Graph::default();
    let mut out = graph.texture("out", counts(1, 1));
    let pass = graph.raster("all", &all).read("smoothly", Sampler::LINEAR);
    let pass = pass.read("compared", Sampler::comparing(CompareFunction::Greater));
    let names = ["cube", "cubes", "shadows", "signed", "matrix", "list"];
    names.iter().fold(pass, |pass, name| pass.read(name, None::<Texture>)).color(&mut out).fullscreen();
    assert_eq!(result(&mut executor(), graph, out), [5]);
}

#[test]
fn shared_bindings_give_only_what_is_used_and_not_yet_bound() {
    struct View([Texture; 2], Input);
    impl Bindings for View {
        fn offer(&self, offers: &mut Offers<'_, '_>) {
            offers
                .read("source", self.0[0])
                .read("unused", self.0[1])
                .read("amount", self.1)
                .constant("NONE", 1);
        }
    }
    let mut graph = Graph::default();
    let view = View(
        [painted(&mut graph, "used", 10), painted(&mut graph, "unused", 20)],
        graph.uniform(&1u32).into(),
    );
    let mut out = graph.texture("out", counts(1, 1));
    graph.raster("shade", &ADD).uniform("amount", &2u32).with(&view).color(&mut out).fullscreen();
    let readback = graph.read_back(out);
    assert!(graph.report().unwrap().pass("paint_unused").unwrap().culled);
    run(&mut executor(), graph);
    assert_eq!(words(&readback), [12]);
}

#[test]
fn a_clear_wipes_what_was_drawn() {
    let mut graph = Graph::default();
    let mut color = graph.texture("color", counts(1, 1).cleared_to([3.0; 4]));
    add(&mut graph, "draw", Input::Zero, 9, &mut color);
    graph.clear(&mut color);
    assert_eq!(result(&mut executor(), graph, color), [3]);
}
