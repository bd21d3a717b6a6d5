//! The frame graph alone, in a plain wgpu program: a comet that leaves a trail, and glows.
//!
//!     cargo run --release -p specula-framegraph --example standalone -- comet.png

use std::error::Error;

use image::RgbaImage;
use specula_framegraph::{Executor, Graph, Sampler, Shader, Texture, TextureDesc, headless_device};
use wgpu::TextureFormat::{Rgba8UnormSrgb, Rgba16Float};

const SIDE: u32 = 256;
const FRAMES: u32 = 24;
const MIPS: u32 = 6;

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args().nth(1).unwrap_or("comet.png".into());
    let (device, queue) = headless_device()?;
    render(&device, &queue)?.save(&path)?;
    println!("wrote {path}");
    Ok(())
}

/// Runs every frame, and returns the last.
pub fn render(device: &wgpu::Device, queue: &wgpu::Queue) -> Result<RgbaImage, Box<dyn Error>> {
    let shader = |entry| Shader::with_entries(entry, include_str!("standalone.wgsl"), &[entry]);
    let shaders = Shaders { advance: shader("advance")?, blur: shader("blur")?, show: shader("show")? };
    let (mut executor, mut readback) = (Executor::new(device), None);
    for frame in 1..=FRAMES {
        let mut graph = Graph::new(device);
        let trail = advance(&mut graph, &shaders, 0.75 * frame as f32 / FRAMES as f32);
        let glow = blur(&mut graph, &shaders, trail);
        let picture = show(&mut graph, &shaders, trail, glow);
        // Until then nobody looks at the picture, so only `advance` runs.
        readback = (frame == FRAMES).then(|| graph.read_back(picture));

        let mut encoder = device.create_command_encoder(&Default::default());
        executor.run(graph, &mut encoder)?;
        queue.submit([encoder.finish()]);
    }
    let pixels = readback.ok_or("there was no frame")?.wait(device)?.to_vec();
    Ok(RgbaImage::from_raw(SIDE, SIDE, pixels).ok_or("the picture has another size")?)
}

struct Shaders {
    advance: Shader,
    blur: Shader,
    show: Shader,
}

/// Fades the last frame, and adds the comet.
fn advance(graph: &mut Graph, shaders: &Shaders, turns: f32) -> Texture {
    let mut trail = graph.history("trail", TextureDesc::new(Rgba16Float, [SIDE; 2]));
    graph
        .compute("advance", &shaders.advance)
        .uniform("turns", &turns)
        .read("previous", trail.previous)
        .fill("current", &mut trail.current)
        .each_texel();
    trail.current
}

/// Makes each mip from the one before.
fn blur(graph: &mut Graph, shaders: &Shaders, sharp: Texture) -> Texture {
    let mut glow = graph.texture("glow", graph.desc(sharp).divided(2).mips(MIPS));
    for mip in 0..MIPS {
        graph
            .raster("blur", &shaders.blur)
            .read("source", if mip == 0 { sharp } else { glow.mip(mip - 1) })
            .read("smoothly", Sampler::LINEAR)
            .color(glow.mip_mut(mip))
            .fullscreen();
    }
    glow
}

fn show(graph: &mut Graph, shaders: &Shaders, trail: Texture, glow: Texture) -> Texture {
    let mut picture = graph.texture("picture", graph.desc(trail).with_format(Rgba8UnormSrgb));
    graph
        .raster("show", &shaders.show)
        .read("source", trail)
        .read("glow", glow)
        .read("smoothly", Sampler::LINEAR)
        .color(&mut picture)
        .fullscreen();
    picture
}
