//! A record of one camera's mesh draws, for reports.

use std::sync::Arc;

use specula_framegraph::Readback;

use crate::assets::vertex::Instance;

/// In an instance's `view`: the occluder prepass has drawn it for good, so the test drops it though it is not hidden.
pub(crate) const ALREADY_DRAWN: u32 = 1 << 31;

/// The mesh draws of all of one camera's views.
#[derive(Clone, Default)]
pub struct DrawLog {
    /// The draw calls that were recorded. A multi-draw counts as one.
    pub calls: usize,
    /// The views that had too little to gain have none.
    pub occlusion_tests: Vec<OcclusionTest>,
}

/// One occlusion test, of one view or of all the maps in a shadow atlas.
#[derive(Clone)]
pub struct OcclusionTest {
    /// Their indices in the frame.
    pub(crate) views: Arc<[usize]>,
    pub(crate) instances: Arc<[Instance]>,
    /// A bit for each instance.
    pub(crate) visible: Readback,
}

impl OcclusionTest {
    /// Whether it covers one of the frame's views.
    pub fn covers(&self, view: usize) -> bool {
        self.views.contains(&view)
    }

    /// Its answer from the GPU, which [`occluded`](Self::occluded) needs.
    pub fn readback(&self) -> &Readback {
        &self.visible
    }

    /// The indices of the mesh records that it removed from a view, in order. `None` until its answer has arrived.
    pub fn occluded(&self, view: usize) -> Option<Vec<u32>> {
        let (bits, local) =
            (self.visible.get()?.ok()?, self.views.iter().position(|&own| own == view)? as u32);
        let of_view = self.instances.iter().enumerate().filter(|(_, instance)| instance.view == local);
        let hidden = of_view.filter(|(index, _)| bits[index / 8] >> (index % 8) & 1 == 0);
        let mut records: Vec<_> = hidden.map(|(_, instance)| instance.record).collect();
        // Each part of a split mesh is an instance of its own.
        records.sort_unstable();
        records.dedup();
        Some(records)
    }
}
