//! The one storage buffer that holds both levels of the BVH.
//!
//! It starts with the rows that each frame writes anew: a header, each instance's root, the trees of decals and of deformed meshes, and
//! the top level of the instances that move. Rigid meshes and the settled top level follow. They are only ever appended, so
//! earlier frames stay valid. A full buffer is replaced by a new one, which holds only what the frame needs.

use foldhash::HashMap;
use glam::{Affine3A, UVec4};
use rayon::prelude::*;
use specula_ecs::{
    Assets, Frame, Handle, Mesh,
    geometry::CwBvh,
    queries::{DeformedInstance, RayInstance, RayLods, RayWorld},
};

use super::{rows::Tree, scene::RayStats};
use crate::assets::{snapshot::GpuAssets, upload_queue::UploadQueue};

const ROW_BYTES: usize = size_of::<UVec4>();
const WORDS_PER_ROW: usize = 4;

/// A level of detail of a mesh.
type Level = (Handle<Mesh>, usize);

#[derive(Default)]
pub(super) struct BvhBuffer {
    buffer: Option<wgpu::Buffer>,
    /// The rows that are kept for each frame's own, and the end of those that have been appended after them.
    reserved: usize,
    end: usize,
    /// The root of each rigid tree, by its mesh's revision and its level. It is 0 for one that did not fit.
    roots: HashMap<(u64, usize), u32>,
    /// The build number of the settled top level, and its root.
    settled: Option<(u64, u32)>,
}

/// The levels that a frame traces.
struct Selection {
    /// By instance id.
    rigid: Vec<Option<Level>>,
    /// Each of those once.
    distinct: Vec<Level>,
    deformed: Vec<Option<Level>>,
    /// The error that they are allowed, in pixels.
    pixels: f32,
}

impl BvhBuffer {
    /// Uploads the trees that are missing. Returns the buffer, and the frame's own rows.
    pub fn sync(
        &mut self,
        world: &RayWorld,
        frames: &[Frame],
        (assets, gpu): (&Assets, &GpuAssets),
        (decals, lod_error): (Tree, f32),
        queue: &UploadQueue,
    ) -> (wgpu::Buffer, Vec<UVec4>, RayStats) {
        let max_rows = gpu.most_binding_bytes().min(u32::MAX.into()) as usize / ROW_BYTES;
        let selection = Selection::within(max_rows / 2, world, frames, (assets, gpu), lod_error);
        let mut own = frame_rows(world, assets, &selection, decals, max_rows / 4);

        let mut missing = self.missing_trees(world, assets, &selection);
        let rows_of = |trees: &[(_, Tree)]| trees.iter().map(|(_, tree)| tree.len()).sum::<usize>();
        let is_full = self.end + rows_of(&missing) > self.capacity() && !missing.is_empty();
        if own.len() > self.reserved || is_full {
            let was_empty = std::mem::take(self).buffer.is_none();
            missing = if was_empty { missing } else { self.missing_trees(world, assets, &selection) };
            self.reserved = (2 * own.len()).min(max_rows / 4).max(own.len());
            self.end = self.reserved;
            self.buffer = Some(queue.device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("bvh"),
                size: ((self.reserved + rows_of(&missing) * 3 / 2).min(max_rows) * ROW_BYTES) as u64,
                usage: wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_DST,
                mapped_at_creation: false,
            }));
        }
        for (key, tree) in missing {
            let root = self.append(tree, queue);
            match key {
                Some(key) => _ = self.roots.insert(key, root),
                None => self.settled = Some((world.settled().2, root)),
            }
        }
        let stats = self.link_roots(&mut own, world, assets, &selection);
        (self.buffer.clone().expect("the header needs a buffer"), own, stats)
    }

    fn capacity(&self) -> usize {
        self.buffer.as_ref().map_or(0, |buffer| buffer.size() as usize / ROW_BYTES)
    }

    /// The settled top level, which has no key, and the rigid meshes, as far as the buffer lacks them.
    fn missing_trees(
        &self,
        world: &RayWorld,
        assets: &Assets,
        selection: &Selection,
    ) -> Vec<(Option<(u64, usize)>, Tree)> {
        let (bvh, instances, build) = world.settled();
        let instance =
            |id: u32| (instances[id as usize].expect("a leaf has an instance"), root_word(id as usize));
        let top_level = || {
            self.settled
                .is_none_or(|(uploaded, _)| uploaded != build)
                .then(|| (None, Tree::of_instances(bvh, instance)))
        };
        let missing = |&(mesh, level): &Level| {
            let key = Some((assets.revision(mesh)?, level)).filter(|key| !self.roots.contains_key(key))?;
            Some((Some(key), Tree::of_mesh(assets.get(mesh)?, level, None)))
        };
        let (top_level, meshes): (_, Vec<_>) =
            rayon::join(top_level, || selection.distinct.par_iter().filter_map(missing).collect());
        top_level.into_iter().chain(meshes).collect()
    }

    /// Returns the tree's root, or 0 if it is empty or does not fit.
    fn append(&mut self, tree: Tree, queue: &UploadQueue) -> u32 {
        let fits = tree.len() > 0 && self.end + tree.len() <= self.capacity();
        let Some(buffer) = self.buffer.as_ref().filter(|_| fits) else { return 0 };
        let (first, rows) = (self.end, tree.placed_at(self.end));
        queue.write_buffer(buffer, (first * ROW_BYTES) as u64, bytemuck::cast_slice(&rows));
        self.end += rows.len();
        first as u32
    }

    /// Fills in the header and the roots of the rigid instances.
    fn link_roots(
        &self,
        own: &mut [UVec4],
        world: &RayWorld,
        assets: &Assets,
        selection: &Selection,
    ) -> RayStats {
        let root_of = |&(mesh, level): &Level| {
            Some(((mesh, level), *self.roots.get(&(assets.revision(mesh)?, level))?))
        };
        let roots: HashMap<_, _> = selection.distinct.iter().filter_map(root_of).collect();
        let root = |id: usize| selection.rigid[id].map_or(0, |level| roots[&level]);
        let (_, settled, _) = world.settled();
        let settled_root = self.settled.map_or(0, |(_, root)| root);
        (own[0].x, own[0].z) = (settled_root, selection.pixels.to_bits());

        let ids = selection.rigid.len();
        let words = &mut bytemuck::cast_slice_mut::<_, u32>(own)[WORDS_PER_ROW..];
        let (of_settled, of_moved) = words.split_at_mut(ids.min(words.len()));
        of_settled.par_iter_mut().enumerate().with_min_len(4096).for_each(|(id, word)| {
            *word = if settled_root != 0 && settled[id] == world.instances()[id] { root(id) } else { 0 };
        });
        let moved = world.moved().primitives();
        of_moved.iter_mut().zip(moved).for_each(|(word, &id)| *word = root(id as usize));

        let wanted = selection.rigid.iter().chain(&selection.deformed).flatten().count();
        let linked = words
            .iter()
            .take(ids + moved.len() + selection.deformed.len())
            .filter(|&&root| root != 0)
            .count();
        let instances = linked.min(wanted);
        RayStats { instances, left_out: wanted - instances, bytes: 0 }
    }
}

/// The word of the buffer that holds the root of an instance: settled ones by id, then those that move.
fn root_word(instance: usize) -> u32 {
    (WORDS_PER_ROW + instance) as u32
}

/// The frame's own rows, without the roots of rigid meshes. Trees past `max_rows` are left out.
fn frame_rows(
    world: &RayWorld,
    assets: &Assets,
    selection: &Selection,
    decals: Tree,
    max_rows: usize,
) -> Vec<UVec4> {
    let moved = world
        .moved()
        .primitives()
        .iter()
        .map(|&id| world.instances()[id as usize].expect("a leaf has an instance"));
    let deformed = world.deformed.iter().map(|it| RayInstance { pose: Affine3A::IDENTITY, ..it.instance });
    let moving: Vec<_> = moved.chain(deformed).collect();
    let (first_moving, first_deformed) =
        (selection.rigid.len(), selection.rigid.len() + world.moved().primitives().len());
    let mut rows =
        vec![
            UVec4::ZERO;
            (root_word(first_moving + moving.len()) as usize).div_ceil(WORDS_PER_ROW).min(max_rows)
        ];
    let append = |rows: &mut Vec<UVec4>, tree: Tree| {
        let first = Some(rows.len()).filter(|first| tree.len() > 0 && first + tree.len() <= max_rows)?;
        rows.extend(tree.placed_at(first));
        Some(first as u32)
    };

    rows[0].w = append(&mut rows, decals).unwrap_or(0);
    let bvh = CwBvh::of_instances((0..).zip(moving.iter().map(|instance| instance.bounds)));
    let top_level =
        Tree::of_instances(&bvh, |index| (moving[index as usize], root_word(first_moving + index as usize)));
    let Some(root) = append(&mut rows, top_level) else { return rows };
    rows[0].y = root;
    let tree = |(deformed, level): (&DeformedInstance, &Option<Level>)| {
        let (mesh, level) = (*level)?;
        Some(Tree::of_mesh(assets.get(mesh)?, level, Some(&deformed.positions)))
    };
    let trees: Vec<_> = world.deformed.par_iter().zip(&selection.deformed).map(tree).collect();
    for (index, tree) in trees.into_iter().enumerate() {
        let root = tree.and_then(|tree| append(&mut rows, tree)).unwrap_or(0);
        bytemuck::cast_slice_mut::<_, u32>(&mut rows)[root_word(first_deformed + index) as usize] = root;
    }
    rows
}

impl Selection {
    /// The cameras' own levels, or coarser ones if those would take more than `max_rows`.
    fn within(
        max_rows: usize,
        world: &RayWorld,
        frames: &[Frame],
        assets: (&Assets, &GpuAssets),
        pixels: f32,
    ) -> Self {
        /// Coarser levels would lift the rays' origins visibly off their surfaces.
        const MAX_PIXELS: f32 = 8.0;
        let selection = Self::new(world, frames, assets, pixels);
        let rows =
            |&(mesh, level): &Level| assets.0.get(mesh).map_or(0, |mesh| Tree::estimated_rows(mesh, level));
        let [rigid, deformed]: [usize; 2] =
            [selection.distinct.iter().map(rows).sum(), selection.deformed.iter().flatten().map(rows).sum()];
        if pixels >= MAX_PIXELS || (rigid <= max_rows && deformed <= max_rows / 3) {
            return selection;
        }
        Self::within(max_rows, world, frames, assets, (2.0 * pixels).max(0.5))
    }

    /// An instance whose mesh or material is still to be uploaded has no level, since it is not drawn either.
    fn new(world: &RayWorld, frames: &[Frame], (assets, gpu): (&Assets, &GpuAssets), pixels: f32) -> Self {
        let lods = RayLods::new(frames, pixels);
        let level = |instance: &RayInstance| {
            let mesh =
                assets.get(instance.mesh).filter(|_| gpu.is_resident(instance.mesh, instance.material))?;
            Some((instance.mesh, lods.level(instance, mesh)))
        };
        let rigid: Vec<_> = world
            .instances()
            .par_iter()
            .with_min_len(4096)
            .map(|instance| level(instance.as_ref()?))
            .collect();
        let mut levels_of_slot = vec![0u32; assets.all::<Mesh>().slots().len()];
        let mut is_new = |&(mesh, level): &Level| {
            let seen = &mut levels_of_slot[mesh.slot()];
            std::mem::replace(seen, *seen | 1 << level) >> level & 1 == 0
        };
        let distinct = rigid.iter().flatten().copied().filter(&mut is_new).collect();
        Self {
            rigid,
            distinct,
            deformed: world.deformed.iter().map(|it| level(&it.instance)).collect(),
            pixels,
        }
    }
}
