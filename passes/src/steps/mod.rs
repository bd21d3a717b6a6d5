//! One file for each step of the frame, and for what several of them share.

mod boxes;
mod brdf_table;
mod composite;
mod decal_multiply;
mod depth_snapshot;
mod finish;
mod fog;
mod gloss;
pub(crate) mod light_grid;
mod lighting;
mod meshes;
mod mipmaps;
mod opaque;
mod planar_mirror;
mod prefilter;
mod shadows;
mod shelves;
mod ssr;
mod translucent;

pub(crate) use self::{
    brdf_table::brdf_table,
    composite::composite,
    decal_multiply::decal_multiply,
    depth_snapshot::depth_snapshot,
    finish::{FINISH, finish},
    fog::fog,
    light_grid::light_grid,
    lighting::lighting,
    mipmaps::mipmaps,
    opaque::{OPAQUE, opaque},
    planar_mirror::{MirrorImages, mirror_lookup, planar_mirror},
    prefilter::{Tile, cube_from_panorama, prefilter},
    shadows::shadows,
    ssr::{Demand, ssr},
    translucent::{TRANSLUCENT, translucent},
};
