//! [`Assets`]: one store for each type of asset.

use std::sync::{Arc, Mutex, Weak};

use glam::Vec3;

use super::{
    bake::Bake,
    color_lut::ColorLut,
    image::Image,
    lod::MeshChanges,
    material::Material,
    mesh::Mesh,
    panorama::Panorama,
    shader_data::ShaderData,
    store::{Handle, Store},
    surface_shader::SurfaceShader,
};
use crate::error::Fault;

/// The store of everything that entities refer to by [`Handle`]. Renderers follow its changes by themselves.
#[derive(Default)]
pub struct Assets {
    meshes: Store<Mesh>,
    pub(super) mesh_changes: Mutex<MeshChanges>,
    materials: Store<Material>,
    images: Store<Image>,
    panoramas: Store<Panorama>,
    bakes: Store<Bake>,
    luts: Store<ColorLut>,
    shaders: Store<SurfaceShader>,
    shader_data: Store<ShaderData>,
    identity: Arc<()>,
}

/// Identifies one [`Assets`], wherever it is moved, without keeping it alive.
#[derive(Clone, Debug)]
pub struct AssetsId(Weak<()>);

impl AssetsId {
    /// Whether the store has been dropped.
    pub fn is_dropped(&self) -> bool {
        self.0.strong_count() == 0
    }
}

impl PartialEq for AssetsId {
    fn eq(&self, other: &Self) -> bool {
        self.0.ptr_eq(&other.0)
    }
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

asset!(Mesh => meshes, Material => materials, Image => images, Panorama => panoramas, Bake => bakes, ColorLut => luts, SurfaceShader => shaders, ShaderData => shader_data);

impl Assets {
    /// Adds an asset, which stays until it is removed.
    pub fn add<A: Asset>(&mut self, asset: A) -> Handle<A> {
        A::store_mut(self).add(asset)
    }

    /// The asset, or `None` if it was removed or belongs to another store.
    #[inline]
    pub fn get<A: Asset>(&self, handle: Handle<A>) -> Option<&A> {
        A::store(self).get(handle)
    }

    /// The material, if it exists and passes [`Material::check`].
    #[inline]
    pub(crate) fn valid_material(&self, handle: Handle<Material>) -> Result<&Material, Fault> {
        self.materials.checked(handle, Material::check).unwrap_or(Err(Fault::NoSuchMaterial))
    }

    /// A material's [`displacement`](Material::displacement), or zero if the material is not valid.
    pub(crate) fn displacement(&self, handle: Handle<Material>) -> Vec3 {
        self.valid_material(handle).map_or(Vec3::ZERO, |material| material.displacement)
    }

    /// The asset, to edit. Renderers upload it again, or only the parts that [`Image::write_region`] and
    /// [`Mesh::write_vertices`] have changed.
    pub fn get_mut<A: Asset>(&mut self, handle: Handle<A>) -> Option<&mut A> {
        A::store_mut(self).get_mut(handle)
    }

    /// Removes an asset and returns it. Its handle is never valid again.
    pub fn remove<A: Asset>(&mut self, handle: Handle<A>) -> Option<A> {
        A::store_mut(self).remove(handle)
    }

    /// The asset's revision, which changes with each edit and is unique across all assets.
    pub fn revision<A: Asset>(&self, handle: Handle<A>) -> Option<u64> {
        self.get(handle)?;
        A::store(self).slot(handle.slot()).map(|(revision, _)| revision)
    }

    /// Hot-reloads each [`SurfaceShader`] that came from a file. Call it in every frame while you develop.
    pub fn reload_shaders(&mut self) {
        self.shaders.replace_with(SurfaceShader::reloaded);
    }

    /// The store's identity, for caches that mirror several stores.
    pub fn id(&self) -> AssetsId {
        AssetsId(Arc::downgrade(&self.identity))
    }

    /// All assets of one type, for caches that mirror them.
    pub fn all<A: Asset>(&self) -> &Store<A> {
        A::store(self)
    }
}
