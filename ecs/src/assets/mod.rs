//! Meshes, materials, images and baked light, held without a GPU.

mod bake;
mod facets;
mod finish;
mod image;
mod liquid;
mod material;
mod mesh;
mod panorama;
mod shapes;
mod store;
mod streams;
mod surface_shader;

pub use bake::{Bake, BakeError};
pub use facets::Facet;
pub use finish::{Clearcoat, Sheen, Specular};
pub use image::{ColorSpace, Image, ImageError};
pub use liquid::{Film, Liquid, Water};
pub use material::{Filter, Material, Sampling, Texture, Wrap};
pub use mesh::{Mesh, MeshError, Topology, Vertex};
pub use panorama::Panorama;
pub use store::{Handle, Store};
pub use streams::{Influence, MorphTarget, Sway};
pub use surface_shader::SurfaceShader;

use crate::Fault;

/// Everything that entities refer to by [`Handle`]. Renderers follow its changes by themselves.
#[derive(Default)]
pub struct Assets {
    meshes: Store<Mesh>,
    materials: Store<Material>,
    images: Store<Image>,
    panoramas: Store<Panorama>,
    bakes: Store<Bake>,
    shaders: Store<SurfaceShader>,
}

/// A type that [`Assets`] holds.
pub trait Asset: Sized {
    #[doc(hidden)]
    fn store(assets: &Assets) -> &Store<Self>;
    #[doc(hidden)]
    fn store_mut(assets: &mut Assets) -> &mut Store<Self>;
}

macro_rules! asset {
    ($($type:ty => $field:ident),*) => {$(
        impl Asset for $type {
            #[inline]
            fn store(assets: &Assets) -> &Store<Self> {
                &assets.$field
            }
            fn store_mut(assets: &mut Assets) -> &mut Store<Self> {
                &mut assets.$field
            }
        }
    )*};
}
asset!(Mesh => meshes, Material => materials, Image => images, Panorama => panoramas, Bake => bakes, SurfaceShader => shaders);

impl Assets {
    /// Takes an asset, until it is removed.
    pub fn add<A: Asset>(&mut self, asset: A) -> Handle<A> {
        A::store_mut(self).add(asset)
    }

    /// `None` if it was removed, or belongs to another store.
    #[inline]
    pub fn get<A: Asset>(&self, handle: Handle<A>) -> Option<&A> {
        A::store(self).get(handle)
    }

    /// A material that can be drawn with.
    #[inline]
    pub(crate) fn sound_material(&self, handle: Handle<Material>) -> Result<&Material, Fault> {
        self.materials.checked(handle, Material::check).unwrap_or(Err(Fault::NoSuchMaterial))
    }

    /// Counts as an edit: renderers upload the asset again.
    pub fn get_mut<A: Asset>(&mut self, handle: Handle<A>) -> Option<&mut A> {
        A::store_mut(self).get_mut(handle)
    }

    /// Gives an asset back. Its handle is never valid again.
    pub fn remove<A: Asset>(&mut self, handle: Handle<A>) -> Option<A> {
        A::store_mut(self).remove(handle)
    }

    /// A number that this content of this asset alone ever has.
    pub fn revision<A: Asset>(&self, handle: Handle<A>) -> Option<u64> {
        self.get(handle)?;
        A::store(self).slot(handle.slot()).map(|(revision, _)| revision)
    }

    /// Reads the file of each [`SurfaceShader`] that has one, and takes what has changed as an edit.
    /// Call it in every frame while you develop.
    pub fn reload_shaders(&mut self) {
        self.shaders.replace_with(SurfaceShader::saved_anew);
    }

    /// All assets of one type, for caches that mirror them.
    pub fn all<A: Asset>(&self) -> &Store<A> {
        A::store(self)
    }
}
