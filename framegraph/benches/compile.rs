//! The CPU time to declare, compile, record and report a graph, from 100 passes to 10,000.

use std::{
    hint::black_box,
    time::{Duration, Instant},
};

use specula_framegraph::{Compiler, Executor, Graph, Sampler, Shader, Texture, TextureDesc, headless_device};
use wgpu::TextureFormat::{Depth32Float, Rgba16Float};

const WGSL: &str = "
    var<uniform> view: mat4x4f;
    var<storage> records: array<vec4f>;
    var a: texture_2d<f32>;
    var b: texture_2d<f32>;
    var depth: texture_depth_2d;
    var smoothly: sampler;
    var out: texture_storage_2d<rgba16float, write>;

    fn mixed() -> vec4f {
        let both = textureSampleLevel(a, smoothly, vec2f(), 0) + textureSampleLevel(b, smoothly, vec2f(), 0);
        return view * both * textureLoad(depth, vec2u(), 0);
    }
    struct Surface { @location(0) color: vec4f, @location(1) normal: vec4f }
    @fragment fn opaque() -> Surface { return Surface(view * records[0], textureLoad(a, vec2u(), 0)); }
    @fragment fn shade() -> @location(0) vec4f { return mixed(); }
    @compute @workgroup_size(8, 8) fn trace() { textureStore(out, vec2u(), mixed() + records[0]); }";

/// Each view takes the one before as its mirror image.
const PASSES_A_VIEW: usize = 10;

struct Scene {
    shaders: [Shader; 3],
    /// One pass of each view reads a version as it was, so the passes have to be sorted.
    reordered: bool,
}

impl Scene {
    fn declare(&self, passes: usize) -> Graph<'static> {
        let mut graph = Graph::default();
        let sky = graph.persistent("sky", TextureDesc::new(Rgba16Float, [16, 16]));
        let last = (0..passes / PASSES_A_VIEW).fold(sky, |mirror, view| {
            graph.group(format!("view_{view}"), |graph| self.view(graph, 16 + 8 * (view as u32 % 4), mirror))
        });
        graph.export(last);
        graph
    }

    /// Its passes use 4 or 5 resources each, and one of them is dead.
    fn view(&self, graph: &mut Graph, side: u32, mirror: Texture) -> Texture {
        let [opaque, shade, trace] = &self.shaders;
        let desc = TextureDesc::new(Rgba16Float, [side; 2]);
        let [mut color, mut normal, mut lit, mut hits, mut debug, mut out] =
            ["color", "normal", "lit", "hits", "debug", "out"].map(|name| graph.texture(name, desc));
        let mut depth = graph.texture("depth", desc.with_format(Depth32Float));
        let mut chain = graph.texture("chain", desc.divided(2).mips(4));
        let (view, records) = (graph.uniform(&[0f32; 16]), graph.upload("records", &[0f32; 64][..]));

        let pass =
            graph.raster("opaque", opaque).read("view", view).read("records", records).read("a", mirror);
        pass.color(&mut color)
            .color(&mut normal)
            .depth(&mut depth, wgpu::CompareFunction::Always)
            .fullscreen();
        let draw = |graph: &mut Graph, name: &'static str, a: Texture, b: Texture, target: &mut Texture| {
            let pass = graph.raster(name, shade).read("view", view).read("smoothly", Sampler::LINEAR);
            pass.read("a", a).read("b", b).read("depth", depth).color(target).fullscreen();
        };
        let store = |graph: &mut Graph, name: &'static str, a: Texture, target: &mut Texture, mip| {
            let pass = graph.compute(name, trace).read("view", view).read("smoothly", Sampler::LINEAR);
            let pass = pass.read("records", records).read("a", a).read("b", normal).read("depth", depth);
            pass.fill("out", target.mip_mut(mip)).each_texel();
        };
        draw(graph, "light", color, normal, &mut lit);
        let unmarked = lit.as_it_was();
        draw(graph, "decals", color, normal, &mut lit);
        store(graph, "trace", if self.reordered { unmarked } else { lit }, &mut hits, 0);
        draw(graph, "debug", hits, normal, &mut debug);
        for mip in 0..4 {
            store(graph, "blur", if mip == 0 { hits } else { chain.mip(mip - 1) }, &mut chain, mip);
        }
        draw(graph, "composite", lit, chain, &mut out);
        out
    }
}

/// In microseconds. Each call does its own set-up, and says how long the rest took.
fn median(mut sample: impl FnMut() -> Duration) -> f64 {
    let (mut times, start) = (Vec::new(), Instant::now());
    while times.len() < 7 || start.elapsed() < Duration::from_millis(200) {
        times.push(sample());
    }
    times.sort();
    times[times.len() / 2].as_secs_f64() * 1e6
}

fn time<T>(work: impl FnOnce() -> T) -> Duration {
    let start = Instant::now();
    let _kept = black_box(work());
    start.elapsed()
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (device, queue) = headless_device()?;
    let shader = |entry| Shader::with_entries(entry, WGSL, &[entry]);
    let shaders = [shader("opaque")?, shader("shade")?, shader("trace")?];
    println!("median microseconds");
    println!(
        "{:>7} {:>10} {:>10} {:>10} {:>10} {:>10} {:>10}",
        "passes", "order", "declare", "changed", "unchanged", "record", "report"
    );
    for (reordered, order) in [(false, "declared"), (true, "sorted")] {
        let scene = Scene { shaders: shaders.clone(), reordered };
        for passes in [100, 1_000, 10_000] {
            let declare = median(|| time(|| scene.declare(passes)));

            // They differ only at the very end, so the comparison with the last frame costs its most.
            let (mut compiler, mut graphs) = (Compiler::default(), [0; 2].map(|_| scene.declare(passes)));
            for (graph, bytes) in graphs.iter_mut().zip([256, 512]) {
                graph.buffer("changing", bytes);
            }
            let mut turns = graphs.iter().cycle();
            let changed = median(|| time(|| turns.next().map(|graph| compiler.compile(graph).unwrap())));
            let unchanged = median(|| time(|| compiler.compile(&graphs[0]).unwrap()));
            let report = median(|| time(|| graphs[0].report().unwrap()));

            let mut executor = Executor::new(&device);
            let record = median(|| {
                let (graph, mut encoder) =
                    (scene.declare(passes), device.create_command_encoder(&Default::default()));
                let time = time(|| executor.run(graph, &mut encoder).unwrap());
                queue.submit([encoder.finish()]);
                device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
                time
            });
            println!(
                "{passes:>7} {order:>10} {declare:>10.1} {changed:>10.1} {unchanged:>10.1} {record:>10.1} {report:>10.1}"
            );
        }
    }
    Ok(())
}
