//! Finds the assets that a world's entities use.

use std::marker::PhantomData;

use hecs::World;

use crate::{
    assets::{Asset, Assets, Handle, Image, Material, Mesh, Panorama},
    components::{Decal, Instances, Paint, Probe, ProbeGrid, Sky},
    records::{Drawable, Shape},
};

/// The assets that a world's entities use, whether visible or not. A renderer uploads them before the others.
pub struct SpawnedAssets {
    /// The meshes of entities and of [`Instances`].
    pub meshes: SlotSet<Mesh>,
    /// The textures of their materials. Decals keep their images in an atlas instead.
    pub images: SlotSet<Image>,
    /// The images of skies and probes.
    pub panoramas: SlotSet<Panorama>,
}

/// Adds the assets that one kind of component names, as [`SpawnedAssets::add_drawables`] does.
pub type AssetFinder = fn(&mut SpawnedAssets, &World);

/// A set of the slots of one asset store.
pub struct SlotSet<A>(Vec<bool>, PhantomData<Handle<A>>);

impl SpawnedAssets {
    /// Reads the handles of every entity.
    pub fn of(world: &World, assets: &Assets) -> Self {
        let (mut meshes, mut materials) = (SlotSet::new(assets), SlotSet::<Material>::new(assets));
        meshes.extend(world.query::<&Handle<Mesh>>().iter().copied());
        materials.extend(world.query::<&Handle<Material>>().iter().copied());
        for Instances(set) in &mut world.query::<&Instances>() {
            meshes.extend(set.prototypes.iter().map(|prototype| prototype.mesh));
            materials.extend(set.prototypes.iter().map(|prototype| prototype.material));
        }

        let mut images = SlotSet::new(assets);
        let materials = assets.all::<Material>().iter().filter(|&(handle, _)| materials.contains(handle));
        images.extend(materials.flat_map(|(_, material)| material.images()));

        let mut panoramas = SlotSet::new(assets);
        panoramas.extend(world.query::<&Sky>().iter().filter_map(|sky| sky.image));
        panoramas.extend(world.query::<&Probe>().iter().filter_map(|probe| probe.image));
        panoramas.extend(world.query::<&ProbeGrid>().iter().flat_map(|grid| &grid.images).map(|cell| cell.1));
        Self { meshes, images, panoramas }
    }

    /// Adds the decals' colour images, which rays sample as they do materials' textures.
    pub fn add_decal_images(&mut self, world: &World) {
        self.images.extend(world.query::<&Decal>().iter().filter_map(|decal| decal.image));
        self.images.extend(world.query::<&Paint>().iter().filter_map(|paint| paint.image));
    }

    /// Adds the meshes and the images that one kind of custom geometry names.
    pub fn add_drawables<K: Drawable>(&mut self, world: &World) {
        for drawable in &mut world.query::<&K>() {
            if let Shape::Mesh(mesh) = drawable.shape() {
                self.meshes.extend(std::iter::once(mesh));
            }
            self.images.extend(drawable.images().into_iter());
        }
    }
}

impl<A: Asset> SlotSet<A> {
    /// Whether the set has a handle's slot.
    pub fn contains(&self, handle: Handle<A>) -> bool {
        self.0.get(handle.slot()) == Some(&true)
    }

    fn new(assets: &Assets) -> Self {
        Self(vec![false; assets.all::<A>().slots().len()], PhantomData)
    }

    fn extend(&mut self, handles: impl Iterator<Item = Handle<A>>) {
        handles.for_each(|handle| self.0.get_mut(handle.slot()).into_iter().for_each(|slot| *slot = true));
    }
}
