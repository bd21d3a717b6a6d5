//! Image-based lighting (IBL): the prefiltered sky, the reflection probes, and the buffer that describes them.

pub(crate) mod atlas;
pub(crate) mod environment;
pub(crate) mod prefilter;
mod state;

pub use state::Ibl;
