//! The quick way to the records of plain meshes, which are most of any world.

use fearless_simd::prelude::*;

use super::{
    Job, PoseLanes,
    block::{LANES, Picks},
    prefetch::Trickle,
};
use crate::{Assets, Fault, Handle, Material, Mesh, MeshBatch, MeshRecord, records::MeshColumns};

/// All that decides the batch of a mesh that is neither a mirror nor deformed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Look {
    pub mesh: Handle<Mesh>,
    pub material: Handle<Material>,
    pub flipped: bool,
}

/// The batch numbers of the looks that a job met last. A hit also says that the assets are sound.
#[derive(Default)]
pub(crate) struct RecentLooks(Vec<[Recent; 2]>);

/// No handle has the bits of the default.
#[derive(Clone, Copy, Default)]
struct Recent {
    handles: (u64, u64),
    batch: u32,
}

const RECENT: usize = 256;

impl Look {
    #[inline(always)]
    pub fn key(self, assets: &Assets) -> Result<MeshBatch, Fault> {
        assets.get(self.mesh).ok_or(Fault::NoSuchMesh)?;
        assets.sound_material(self.material)?;
        Ok(MeshBatch::new(self.mesh.slot(), Some(self.material.slot()), false, self.flipped, false))
    }

    /// Apart for neighbouring slots, also where mesh and material count up together.
    #[inline(always)]
    fn place(self) -> usize {
        (self.material.slot() + 18 * self.mesh.slot()) % RECENT
    }

    #[inline(always)]
    fn handles(self) -> (u64, u64) {
        (self.mesh.bits(), self.material.bits())
    }
}

impl RecentLooks {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Writes the batch of each lane's look, up to the first that it does not know.
    #[inline(always)]
    fn recall(
        &self,
        ahead: &mut Trickle,
        look: impl Fn(usize) -> Look,
        batches: &mut [u32; LANES],
    ) -> Option<()> {
        let table = self.0.get(..RECENT)?;
        for (lane, batch) in batches.iter_mut().enumerate() {
            ahead.drip(3);
            let look = look(lane);
            let recent = &table[look.place()][usize::from(look.flipped)];
            *batch = (recent.handles == look.handles()).then_some(recent.batch)?;
        }
        Some(())
    }
}

impl Job<Handle<Mesh>> {
    /// Pushes the records of some rows. If any is not plain, it pushes none.
    #[inline(always)]
    pub(crate) fn push_plain<S: Simd>(
        &mut self,
        (meshes, columns): (&[Handle<Mesh>], &MeshColumns<'_>),
        picks: Picks<'_>,
        poses: &PoseLanes<S>,
        assets: &Assets,
    ) -> Option<()> {
        let (mesh, material) = (picks.of(meshes), picks.of(columns.plain_materials()?));
        let (flipped, common) = (poses.flipped(), columns.common_record());
        if common.is_none() {
            picks.rows().try_for_each(|row| columns.check(row)).ok()?;
        }
        let look = |lane, flipped: u64| Look {
            mesh: *mesh(lane),
            material: *material(lane),
            flipped: flipped >> lane & 1 == 1,
        };
        let mut batches = [0; _];
        let known = match flipped {
            0 => self.recent.recall(&mut self.ahead, |lane| look(lane, 0), &mut batches),
            _ => self.recent.recall(&mut self.ahead, |lane| look(lane, flipped), &mut batches),
        };
        if known.is_none() {
            batches = self.learn(std::array::from_fn(|lane| look(lane, flipped)), assets)?;
        }
        let pose = poses.poses();
        match common {
            Some(common) => self.push_lanes(
                (0..LANES).map(|lane| MeshRecord { pose: pose(lane), ..common }),
                batches,
                picks,
            ),
            None => self.push_lanes(
                picks.rows().enumerate().map(|(lane, row)| columns.record(pose(lane), row)),
                batches,
                picks,
            ),
        }
        Some(())
    }

    #[cold]
    fn learn(&mut self, looks: [Look; LANES], assets: &Assets) -> Option<[u32; LANES]> {
        self.recent.0.resize(RECENT, Default::default());
        let mut batches = [0; LANES];
        for (batch, look) in batches.iter_mut().zip(looks) {
            let (place, side) = (look.place(), usize::from(look.flipped));
            if self.recent.0[place][side].handles != look.handles() {
                let batch = self.batch(look.key(assets).ok()?);
                self.recent.0[place][side] = Recent { handles: look.handles(), batch };
            }
            *batch = self.recent.0[place][side].batch;
        }
        Some(batches)
    }
}
