//! What moves a mesh's vertices: morphs, then a skin, then wind.

mod deformers;
mod records;
mod rows;
mod skin;
mod wind;

pub(crate) use deformers::Deformers;
pub use records::{DeformationRecord, Deformations, MorphRecord};
pub(crate) use rows::{DeformedRow, DeformedRows};
pub use skin::Skin;
pub use wind::{Wave, Wind};

/// How much of each of its mesh's [`MorphTarget`](crate::MorphTarget)s an entity shows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MorphWeights(pub Vec<f32>);
