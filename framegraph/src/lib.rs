//! A frame graph for any wgpu program.
//!
//! Each frame, passes are **declared** on a [`Graph`]: one call both names a resource that a pass
//! reads or writes and binds it, by its name in the WGSL. A [`Compiler`] derives all else from those
//! edges: order, dead passes, usages, lifetimes, reuse, load and store. An [`Executor`] records the
//! result, and a [`Report`] explains it.
//!
//! ```
//! use specula_framegraph::{Graph, Shader, TextureDesc};
//! use wgpu::TextureFormat::Rgba8Unorm;
//!
//! let invert = Shader::new("invert", "
//!     var source: texture_2d<f32>;
//!     @fragment fn main(@builtin(position) at: vec4f) -> @location(0) vec4f {
//!         return 1 - textureLoad(source, vec2u(at.xy), 0);
//!     }")?;
//!
//! let mut graph = Graph::default();
//! let mut black = graph.texture("black", TextureDesc::new(Rgba8Unorm, [64, 64]));
//! let mut white = graph.texture("white", graph.desc(black));
//! graph.clear(&mut black);
//! graph.raster("invert", &invert).read("source", black).color(&mut white).fullscreen();
//! graph.export(white);
//!
//! assert_eq!(graph.report()?.passes[1].name, "invert");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod compile;
mod declare;
mod error;
mod execute;
pub mod report;
mod shader;

pub use compile::{Compiler, Options};
pub use declare::{
    Bindings, Buffer, Compute, Content, Graph, History, Input, Name, Offers, Output, PassBuilder, Pipeline,
    Raster, Sampler, Target, Texture, TextureDesc, Uniform,
};
pub use error::Error;
pub use execute::{
    Capture, DeviceError, Draws, Executor, Exported, Pictures, Readback, Stats, headless_device, open_device,
};
pub use report::Report;
pub use shader::{Shader, ShaderError};
