//! The GPU records that visible components are copied into, and the traits that make them. Shaders read these layouts.

mod decal_tags;
mod deferred_decal;
mod drawable;
mod field;
mod image_slot;
mod kind;
mod light;
mod mesh;
mod mesh_batch;
mod multiply_decal;
mod reflective;
mod validation;

pub use deferred_decal::{PaintBatch, PaintColumns, PaintRecord};
pub use drawable::{Drawable, DrawableBatch, Shape};
pub use field::Field;
pub use image_slot::ImageSlot;
pub(crate) use kind::pose_for;
pub use kind::{Extract, Kind};
pub use light::LightRecord;
pub use mesh::{MeshColumns, MeshRecord};
pub use mesh_batch::MeshBatch;
pub use multiply_decal::DecalRecord;
pub use reflective::ReflectiveRecord;
