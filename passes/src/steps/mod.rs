//! One file for each step of the frame, and for what several of them share.

mod ambient_occlusion;
pub(crate) mod bloom;
mod boxes;
mod brdf_table;
mod composite;
mod decal_multiply;
pub(crate) mod decal_paint;
pub(crate) mod depth_of_field;
mod depth_snapshot;
mod finish;
mod fog;
mod gloss;
pub(crate) mod lamp_shadows;
pub(crate) mod light_grid;
mod lighting;
mod meshes;
mod mipmaps;
mod opaque;
pub(crate) mod pick;
mod planar_mirror;
mod prefilter;
mod shadows;
mod ssr;
mod translucent;

pub(crate) use self::{
    ambient_occlusion::ambient_occlusion,
    bloom::bloom,
    brdf_table::brdf_table,
    composite::composite,
    decal_multiply::decal_multiply,
    decal_paint::decal_paint,
    depth_of_field::depth_of_field,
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
    ssr::ssr,
    translucent::{TRANSLUCENT, translucent},
};
