//! Meshes, materials, images and baked lighting, held without a GPU.

mod bake;
mod collection;
mod decal_mesh;
mod deformable;
mod facets;
mod image;
mod liquid;
mod lod;
mod material;
mod material_layers;
mod mesh;
mod panorama;
mod shapes;
mod store;
mod streams;
mod submesh;
mod surface_shader;
mod texture;
mod vertex;

pub use bake::{Bake, BakeError};
pub use collection::{Asset, Assets};
pub use decal_mesh::bake_decal;
pub use facets::Facet;
pub use image::{ColorSpace, Image, ImageError};
pub use liquid::{Film, Liquid, Water};
pub use lod::{Lod, LodSwitch, MAX_LODS};
pub use material::Material;
pub use material_layers::{Clearcoat, Sheen, Specular};
pub use mesh::{Mesh, MeshError, Topology};
pub use panorama::Panorama;
pub use store::{Handle, Store};
pub use streams::{Influence, MorphTarget, SparseMorphTarget, Sway};
pub use surface_shader::SurfaceShader;
pub use texture::{Filter, Sampling, Texture, Wrap};
pub use vertex::Vertex;
