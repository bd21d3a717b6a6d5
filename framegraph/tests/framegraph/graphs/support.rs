//! Shaders and functions that the tests share.

use std::sync::LazyLock;

use specula_framegraph::{Executor, Graph, Input, Readback, Shader, Stats, Texture, TextureDesc};
use wgpu::TextureFormat::R32Uint;

use crate::{FULL_GPU, GPU};

/// Draws `source + amount`.
pub static ADD: LazyLock<Shader> = LazyLock::new(|| {
    shader(
        "var source: texture_2d<u32>;
        var<uniform> amount: u32;
        @fragment fn main(@builtin(position) at: vec4f) -> @location(0) u32 {
            return textureLoad(source, vec2u(at.xy) % textureDimensions(source), 0).r + amount;
        }",
    )
});

/// Adds `terms` to `sums`, word by word.
pub static ACCUMULATE: LazyLock<Shader> = LazyLock::new(|| {
    shader(
        "var<storage> terms: array<u32>;
        var<storage, read_write> sums: array<u32>;
        @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {
            sums[id.x] += terms[id.x % arrayLength(&terms)];
        }",
    )
});

/// Draws white.
pub static WHITE: LazyLock<Shader> =
    LazyLock::new(|| shader("@fragment fn main() -> @location(0) vec4f { return vec4f(1); }"));

pub fn shader(wgsl: &str) -> Shader {
    Shader::new("wgsl", wgsl).unwrap_or_else(|error| panic!("{error}"))
}

/// Whole numbers, which compare exactly.
pub fn counts(width: u32, height: u32) -> TextureDesc {
    TextureDesc::new(R32Uint, [width, height])
}

pub fn add(graph: &mut Graph, name: &'static str, source: impl Into<Input>, amount: u32, sum: &mut Texture) {
    graph.raster(name, &ADD).read("source", source).uniform("amount", &amount).color(sum).fullscreen();
}

/// A new texture of 2 x 2, and a pass `paint_NAME` that writes it.
pub fn painted(graph: &mut Graph, name: &'static str, value: u32) -> Texture {
    let mut texture = graph.texture(name, counts(2, 2));
    let pass = graph.raster(format!("paint_{name}"), &ADD).read("source", Input::Zero);
    pass.uniform("amount", &value).color(&mut texture).fullscreen();
    texture
}

pub fn executor() -> Executor {
    Executor::new(&GPU.0)
}

pub fn encoder() -> wgpu::CommandEncoder {
    GPU.0.create_command_encoder(&Default::default())
}

/// Runs and submits.
pub fn run(executor: &mut Executor, graph: Graph) -> Stats {
    let mut encoder = encoder();
    let stats = executor.run(graph, &mut encoder).unwrap_or_else(|error| panic!("{error}"));
    GPU.1.submit([encoder.finish()]);
    stats
}

pub fn words(readback: &Readback) -> Vec<u32> {
    as_words(readback.wait(&GPU.0).unwrap())
}

pub fn as_words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect()
}

/// Runs a graph, and returns what it leaves in a texture or buffer.
pub fn result(executor: &mut Executor, mut graph: Graph, source: impl Into<Input>) -> Vec<u32> {
    let readback = graph.read_back(source);
    run(executor, graph);
    words(&readback)
}

/// What one mip of one layer of the caller's texture holds.
pub fn contents(texture: &wgpu::Texture, mip: u32, layer: u32) -> Vec<u32> {
    let mut graph = Graph::default();
    let imported = graph.import_texture("imported", texture);
    result(&mut executor(), graph, imported.mip(mip).layer(layer))
}

/// A texture of the caller's, like `counts(2, 2)`.
pub fn own_texture(usage: wgpu::TextureUsages) -> wgpu::Texture {
    GPU.0.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: 2, height: 2, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: R32Uint,
        usage,
        view_formats: &[],
    })
}

pub fn own_buffer(words: &[u32], usage: wgpu::BufferUsages) -> wgpu::Buffer {
    let desc = wgpu::util::BufferInitDescriptor { label: None, contents: bytemuck::cast_slice(words), usage };
    wgpu::util::DeviceExt::create_buffer_init(&GPU.0, &desc)
}

pub fn points() -> wgpu::PrimitiveState {
    wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::PointList, ..Default::default() }
}

/// Like [`result`], on the device that has the adapter's limits and features.
pub fn result_on_full_gpu(executor: &mut Executor, mut graph: Graph, source: impl Into<Input>) -> Vec<u32> {
    let readback = graph.read_back(source);
    executor.submit(graph, &FULL_GPU.1).unwrap_or_else(|error| panic!("{error}"));
    as_words(readback.wait(&FULL_GPU.0).unwrap())
}
