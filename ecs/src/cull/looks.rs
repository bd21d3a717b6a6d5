//! The quick way to the records of plain meshes, which are most of any world.

use fearless_simd::prelude::*;

use super::{Job, PoseLanes};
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
pub(crate) struct RecentLooks(Vec<Option<(Look, u32)>>);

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
        (self.material.slot() + 18 * self.mesh.slot() + RECENT / 2 * usize::from(self.flipped)) % RECENT
    }
}

impl RecentLooks {
    pub fn clear(&mut self) {
        self.0.clear();
    }
}

impl Job<Handle<Mesh>> {
    /// Pushes the records of some of `meshes`, which start at the row `first`. If any is not plain, it pushes none.
    #[inline(always)]
    pub(crate) fn push_plain<S: Simd>(
        &mut self,
        (meshes, columns): (&[Handle<Mesh>], &MeshColumns<'_>),
        (first, rows): (usize, &[u8]),
        poses: &PoseLanes<S>,
        assets: &Assets,
    ) -> Option<()> {
        let materials = &columns.plain_materials()?[first..][..meshes.len()];
        let (flipped, common) = (poses.flipped(), columns.common_record());
        if common.is_none() {
            rows.iter().try_for_each(|&row| columns.check(first + usize::from(row))).ok()?;
        }
        self.recent.0.resize(RECENT, None);
        for (lane, row) in rows.iter().map(|&row| usize::from(row)).enumerate() {
            let look =
                Look { mesh: meshes[row], material: materials[row], flipped: flipped >> lane & 1 == 1 };
            self.ahead.drip(4);
            let batch = match self.recent.0[look.place()] {
                Some((known, batch)) if known == look => batch,
                _ => self.remember(look, assets)?,
            };
            self.batch_of_record.push(batch);
        }

        let (pose, rows) = (poses.poses(), rows.iter().enumerate());
        match common {
            Some(common) => {
                self.records.extend(rows.map(|(lane, _)| MeshRecord { pose: pose(lane), ..common }))
            }
            None => self
                .records
                .extend(rows.map(|(lane, &row)| columns.record(pose(lane), first + usize::from(row)))),
        }
        Some(())
    }

    /// If an asset is at fault, it takes back the batches that have no record yet.
    #[cold]
    fn remember(&mut self, look: Look, assets: &Assets) -> Option<u32> {
        let Ok(key) = look.key(assets) else {
            self.batch_of_record.truncate(self.records.len());
            return None;
        };
        let batch = self.batch(key);
        self.recent.0[look.place()] = Some((look, batch));
        Some(batch)
    }
}
