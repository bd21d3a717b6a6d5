//! The BVHs of meshes and of their levels of detail, which are built on first use.

use glam::Vec3;
use rayon::prelude::*;

use super::{collection::Assets, mesh::Mesh};
use crate::geometry::{Aabb, CwBvh};

/// BVHs.
impl Mesh {
    /// The BVH of the [`triangles`](Self::triangles) in object space, before any deformation. Its primitives index them.
    ///
    /// The first call builds it, as does the first after an edit. [`Assets::build_bvhs`] makes that call for all meshes
    /// in parallel.
    #[doc(alias = "BLAS")]
    pub fn bvh(&self) -> &CwBvh {
        self.bvhs.get_or_init(Default::default).as_authored.get_or_init(|| self.build_bvh(self.triangles()))
    }

    /// The [`bvh`](Self::bvh), unless it is still to be built.
    pub fn built_bvh(&self) -> Option<&CwBvh> {
        self.bvhs.get()?.as_authored.get()
    }

    /// Like [`bvh`](Self::bvh), for a level of detail. Its primitives index the
    /// [`lod_triangles`](Self::lod_triangles).
    ///
    /// # Panics
    /// If there is no such level.
    pub fn lod_bvh(&self, level: usize) -> &CwBvh {
        if (level == 0 && !self.is_reordered()) || self.triangles().is_empty() {
            return self.bvh();
        }
        let triangles = self.lod_triangles(level);
        self.bvhs.get_or_init(Default::default).levels[level].get_or_init(|| self.build_bvh(triangles))
    }

    /// The [`lod_bvh`](Self::lod_bvh), refitted to a position for each vertex.
    ///
    /// # Panics
    /// If there is no such level, or there are fewer positions than vertices.
    pub fn lod_bvh_at(&self, level: usize, positions: &[Vec3]) -> CwBvh {
        refit(self.lod_bvh(level), self.lod_triangles(level), positions)
    }

    /// The same for the [`bvh`](Self::bvh).
    pub(crate) fn bvh_at(&self, positions: &[Vec3]) -> CwBvh {
        refit(self.bvh(), self.triangles(), positions)
    }

    fn build_bvh(&self, triangles: &[[u32; 3]]) -> CwBvh {
        CwBvh::new(
            (0..).zip(triangles.iter().map(|&triangle| bounds(triangle, |index| self.position(index)))),
        )
    }
}

fn refit(bvh: &CwBvh, triangles: &[[u32; 3]], positions: &[Vec3]) -> CwBvh {
    bvh.refitted(|triangle| bounds(triangles[triangle as usize], |index| positions[index]))
}

fn bounds(triangle: [u32; 3], position: impl Fn(usize) -> Vec3) -> Aabb {
    let [a, b, c] = triangle.map(|index| position(index as usize));
    Aabb { min: a.min(b).min(c), max: a.max(b).max(c) }
}

impl Assets {
    /// Builds each [`Mesh::bvh`] that is missing, on the current rayon pool, so that no later query waits for one.
    pub fn build_bvhs(&self) {
        let meshes = self.all::<Mesh>().iter().map(|(_, mesh)| mesh);
        let missing: Vec<_> = meshes.filter(|mesh| mesh.built_bvh().is_none()).collect();
        missing.into_par_iter().for_each(|mesh| _ = mesh.bvh());
    }
}
