//! Decides when each new asset is uploaded.

use std::cell::LazyCell;

use specula_ecs::{Handle, Image, Mesh, Panorama, extraction::SpawnedAssets};

/// The time of an asset's upload.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Urgency {
    /// In this frame, whatever the budget.
    Immediate,
    /// As far as the budget goes.
    Budgeted,
    /// After the spawned assets.
    Deferred,
}

/// The urgencies of one round of uploads.
#[derive(Clone, Copy)]
pub(super) struct Schedule<'s> {
    /// Lazy, since a frame with no new asset need not read the world.
    pub spawned_assets: &'s LazyCell<SpawnedAssets, &'s dyn Fn() -> SpawnedAssets>,
    pub spawned: Urgency,
    pub unspawned: Urgency,
}

impl Schedule<'_> {
    pub fn mesh(&self, mesh: Handle<Mesh>, edited: bool) -> Urgency {
        self.urgency(edited, || self.spawned_assets.meshes.contains(mesh))
    }

    pub fn image(&self, image: Handle<Image>, edited: bool) -> Urgency {
        self.urgency(edited, || self.spawned_assets.images.contains(image))
    }

    /// A frame cannot be lit without its sky, so a spawned panorama never waits.
    pub fn panorama(&self, panorama: Handle<Panorama>) -> Urgency {
        if self.spawned_assets.panoramas.contains(panorama) { Urgency::Immediate } else { self.unspawned }
    }

    /// An edit never waits: its entities would vanish meanwhile, and for good if it came in every frame.
    fn urgency(&self, edited: bool, is_spawned: impl FnOnce() -> bool) -> Urgency {
        match edited {
            true => Urgency::Immediate,
            false if is_spawned() => self.spawned,
            false => self.unspawned,
        }
    }
}
