//! One texture of many images. Texels that a recorded frame may read are never written again.

use std::{collections::BTreeMap, sync::Arc};

use glam::UVec2;
use rayon::prelude::*;
use specula_ecs::{Assets, ColorSpace, Image};
use specula_framegraph::{Buffer, Graph, Texture};
use wgpu::TextureUsages;

use super::mips;
use crate::{assets::image, packing::Shelves};

/// An image that goes out of sight stays for this many frames, unless its room is needed.
const PATIENCE: u64 = 1000;
/// Holds a million images of one texel, whatever the setting.
const LAST_RESORT: u32 = 2048;

pub(super) struct ImageAtlas {
    device: wgpu::Device,
    queue: wgpu::Queue,
    space: ColorSpace,
    texture: Option<wgpu::Texture>,
    shelves: Shelves,
    /// By their slots in the asset store.
    entries: BTreeMap<usize, Entry>,
    /// The corner and the size of each `ImageSlot`'s image.
    places: Arc<[[u16; 4]]>,
    limit: Option<u32>,
    frame: u64,
}

/// An atlas as one frame uses it.
#[derive(Clone)]
pub(super) struct AtlasSnapshot {
    texture: wgpu::Texture,
    places: Arc<[[u16; 4]]>,
    /// The longest side that the images were shrunk to, if they did not all fit.
    pub limit: Option<u32>,
}

impl AtlasSnapshot {
    pub fn import<'f>(&'f self, graph: &mut Graph<'f>, name: &'static str) -> (Texture, Buffer) {
        (graph.import_texture(name, &self.texture), graph.upload(format!("{name}_places"), &self.places[..]))
    }
}

struct Entry {
    revision: u64,
    size: UVec2,
    /// `None` until it is uploaded.
    corner: Option<UVec2>,
    last_seen: u64,
}

impl ImageAtlas {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, space: ColorSpace) -> Self {
        Self {
            device: device.clone(),
            queue: queue.clone(),
            space,
            texture: None,
            shelves: Shelves::default(),
            entries: BTreeMap::new(),
            places: Arc::default(),
            limit: None,
            frame: 0,
        }
    }

    pub fn snapshot(&self) -> Option<AtlasSnapshot> {
        Some(AtlasSnapshot { texture: self.texture.clone()?, places: self.places.clone(), limit: self.limit })
    }

    /// Holds the images of these slots, as they are now.
    pub fn follow(&mut self, slots: impl Iterator<Item = usize>, assets: &Assets, most: u32) {
        let most = most.clamp(1, self.device.limits().max_texture_dimension_2d.min(1 << 15));
        let find = |slot: usize| assets.all::<Image>().slot(slot);
        let image = |slot| find(slot).expect("frames are extracted from these assets").1;
        self.frame += 1;
        self.entries.retain(|&slot, entry| {
            find(slot).is_some_and(|(revision, _)| revision == entry.revision)
                && self.frame - entry.last_seen < PATIENCE
        });
        for (slot, (revision, image)) in slots.filter_map(|slot| Some((slot, find(slot)?))) {
            let new = Entry { revision, size: image.size(), corner: None, last_seen: 0 };
            self.entries.entry(slot).or_insert(new).last_seen = self.frame;
        }
        if self.entries.is_empty() {
            (self.texture, self.shelves, self.limit) = Default::default();
        }
        if self.limit.is_none() && self.shelves.page.x <= most && self.waiting().next().is_none() {
            return;
        }

        let seen = self.entries.iter().filter(|(_, entry)| entry.last_seen == self.frame);
        self.limit = limit(&seen.map(|(&slot, _)| image(slot).size()).collect::<Vec<_>>(), most);
        self.entries.retain(|&slot, entry| {
            let size = within(image(slot).size(), self.limit);
            if size != std::mem::replace(&mut entry.size, size) {
                entry.corner = None;
            }
            entry.corner.is_some() || entry.last_seen == self.frame
        });
        self.upload(image, most);
    }

    fn waiting(&self) -> impl Iterator<Item = (usize, UVec2)> {
        let waiting = self.entries.iter().filter(|(_, entry)| entry.corner.is_none());
        waiting.map(|(&slot, entry)| (slot, entry.size))
    }

    fn upload<'a>(&mut self, image: impl Fn(usize) -> &'a Image + Sync, most: u32) {
        let waiting: Vec<_> = self.waiting().collect();
        let rooms: Vec<_> = waiting.iter().map(|&(_, size)| mips::room(size)).collect();
        let corners = self.shelves.place_all(&rooms).filter(|_| self.shelves.page.x <= most);
        let corners = corners.unwrap_or_else(|| self.repack(most));
        let Some(texture) = &self.texture else { return };
        waiting.par_iter().zip(&corners).for_each(|(&(slot, size), &corner)| {
            let sheet = mips::sheet(image(slot), size, self.space);
            image::write(&self.queue, texture, corner, mips::room(size), sheet.as_flattened());
        });
        let waiting = self.entries.values_mut().filter(|entry| entry.corner.is_none());
        waiting.zip(corners).for_each(|(entry, corner)| entry.corner = Some(corner));

        let mut places = vec![[0; 4]; self.entries.last_key_value().map_or(0, |(slot, _)| slot + 2)];
        for (slot, Entry { corner, size, .. }) in &self.entries {
            let corner = corner.unwrap_or_default();
            places[slot + 1] = [corner.x, corner.y, size.x, size.y].map(|texels| texels as u16);
        }
        self.places = places.into();
    }

    /// Moves to a new texture with no gaps, and returns the corners of the images that are waiting.
    fn repack(&mut self, most: u32) -> Vec<UVec2> {
        let pack = |entries: &BTreeMap<_, Entry>, most| {
            Shelves::holding(&entries.values().map(|entry| mips::room(entry.size)).collect::<Vec<_>>(), most)
        };
        let packed = pack(&self.entries, most).or_else(|| {
            self.entries.retain(|_, entry| entry.last_seen == self.frame);
            pack(&self.entries, most.max(LAST_RESORT))
        });
        let (shelves, corners) = packed.expect("a frame has fewer records than the last resort holds");
        let texture = self.create(shelves.page.x);
        let (mut encoder, mut waiting) =
            (self.device.create_command_encoder(&Default::default()), Vec::new());
        for (entry, corner) in self.entries.values_mut().zip(corners) {
            match self.texture.as_ref().zip(entry.corner.as_mut()) {
                Some((old, from)) => encoder.copy_texture_to_texture(
                    image::at(old, std::mem::replace(from, corner)),
                    image::at(&texture, corner),
                    image::extent(mips::room(entry.size)),
                ),
                None => waiting.push(corner),
            }
        }
        self.queue.submit([encoder.finish()]);
        (self.texture, self.shelves) = (Some(texture), shelves);
        waiting
    }

    fn create(&self, side: u32) -> wgpu::Texture {
        self.device.create_texture(&wgpu::TextureDescriptor {
            label: Some("decal_atlas"),
            size: image::extent(UVec2::splat(side)),
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: image::format(self.space),
            usage: TextureUsages::COPY_SRC | TextureUsages::COPY_DST | TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        })
    }
}

/// The longest side at which these images fit an atlas of side `most`, unless they fit as they are.
fn limit(sizes: &[UVec2], most: u32) -> Option<u32> {
    let fit = |limit: &Option<u32>| {
        let rooms: Vec<_> = sizes.iter().map(|&size| mips::room(within(size, *limit))).collect();
        Shelves::holding(&rooms, most).is_some()
    };
    let limits = (1..=most.ilog2()).rev().map(|power| Some(1 << power));
    [None].into_iter().chain(limits).find(fit).unwrap_or(Some(1))
}

/// The size of the first mip that is within a limit.
fn within(size: UVec2, limit: Option<u32>) -> UVec2 {
    let mut mips = (0..u32::BITS).map(|mip| mips::mip_size(size, mip));
    mips.find(|size| limit.is_none_or(|limit| size.max_element() <= limit)).unwrap_or(UVec2::ONE)
}
