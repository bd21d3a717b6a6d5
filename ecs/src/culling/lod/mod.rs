//! Selects a level of detail for each instance in each view, by its projected error.

mod selection;
mod table;
mod tolerance;

pub(crate) use selection::LodSelector;
pub use table::BatchLod;
pub(crate) use tolerance::Tolerance;
