//! Building a frame's graph. Each call is checked as it is made, and the first mistake is kept.

mod binding;
mod builder;
mod desc;
mod fit;
mod graph;
mod handles;
mod names;
mod pass;
mod topology;
mod versions;

pub use builder::{Bindings, Compute, Offers, PassBuilder, Raster};
pub use desc::{Content, TextureDesc};
pub use graph::{Graph, History};
pub(crate) use graph::{Origin, Owner, Resource};
pub use handles::{Buffer, Input, Output, Sampler, Target, Texture, Uniform};
pub(crate) use handles::{Part, VersionRef};
pub use names::Name;
pub use pass::Pipeline;
pub(crate) use pass::{Bound, Pass, RasterState, RasterWork, Work};
pub(crate) use topology::{Access, Layout, Shape, Topology, Use};
