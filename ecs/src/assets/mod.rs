//! Meshes, materials and images, held without a GPU.

mod facets;
mod image;
mod material;
mod mesh;
mod shapes;
mod store;

pub use facets::Facet;
pub use image::{ColorSpace, Image, ImageError};
pub use material::{Filter, Material, Sampling, Texture, Wrap};
pub use mesh::{Mesh, MeshError, Vertex};
pub use store::{Handle, Store};

/// Everything that entities refer to by [`Handle`]. Renderers follow its changes by themselves.
#[derive(Default)]
pub struct Assets {
    meshes: Store<Mesh>,
    materials: Store<Material>,
    images: Store<Image>,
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
asset!(Mesh => meshes, Material => materials, Image => images);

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

    /// Counts as an edit: renderers upload the asset again.
    pub fn get_mut<A: Asset>(&mut self, handle: Handle<A>) -> Option<&mut A> {
        A::store_mut(self).get_mut(handle)
    }

    /// Gives an asset back. Its handle is never valid again.
    pub fn remove<A: Asset>(&mut self, handle: Handle<A>) -> Option<A> {
        A::store_mut(self).remove(handle)
    }

    /// All assets of one type, for caches that mirror them.
    pub fn all<A: Asset>(&self) -> &Store<A> {
        A::store(self)
    }
}
