//! A camera's memory of its last frame, and one frame's differences from it.

use glam::{UVec2, Vec3};

use super::{
    meshes::{MeshHistory, MovedMeshes},
    views::{PreviousView, ViewHistory},
};
use crate::{
    assets::{Handle, Mesh},
    culling::{CullContext, VisibleSet},
    extraction::deformations::Deformations,
};

/// The views and poses of a camera's last frame. A renderer keeps one for each [`CameraId`](crate::CameraId).
#[derive(Default)]
pub struct CameraHistory {
    age: u32,
    time: f32,
    origin: Vec3,
    size: UVec2,
    views: ViewHistory,
    meshes: MeshHistory,
    deformations: Deformations,
}

/// The changes since a camera's last frame.
#[derive(Default)]
#[doc(alias("motion vectors", "velocity"))]
pub struct Motion {
    /// The number of frames before this one since the last cut, or `None` for a camera that keeps no history.
    pub age: Option<u32>,
    /// The visible meshes that have moved.
    pub meshes: MovedMeshes,
    /// By the index of the view.
    views: Vec<PreviousView>,
    camera_moved: bool,
    /// The last frame's time, if that differs and some visible material displaces vertices by it.
    pub previous_time: Option<f32>,
}

impl Motion {
    /// Whether the frame continues an earlier one. False with no history, at first, after a resize and after a cut.
    pub fn has_previous(&self) -> bool {
        self.age.is_some_and(|age| age > 0)
    }

    /// Whether the camera or any visible mesh has moved.
    pub fn any(&self) -> bool {
        self.camera_moved || self.previous_time.is_some() || !self.meshes.previous_records.is_empty()
    }

    /// The last frame's matrices of the camera's view or of a mirror's, if the frame has a previous one.
    pub fn previous_view(&self, view: usize) -> Option<&PreviousView> {
        self.views.get(view)
    }

    pub(crate) fn clear(&mut self) {
        (self.age, self.camera_moved, self.previous_time) = (None, false, None);
        self.views.clear();
        self.meshes.clear();
    }
}

impl CameraHistory {
    /// Fills a cleared `motion`, and remembers this frame. `size` is that of the output.
    pub(crate) fn advance(
        &mut self,
        context: &CullContext<'_>,
        (size, time): (UVec2, f32),
        meshes: &VisibleSet<Handle<Mesh>>,
        deformations: &mut Deformations,
        motion: &mut Motion,
    ) {
        let (camera, origin) = (&context.views[0], context.poses.origin());
        let travel = origin - self.origin;
        let continues = size == self.size && self.views.is_continued_by(camera);
        self.age = if continues { self.age.checked_add(1).unwrap_or(1) } else { 0 };
        (self.origin, self.size, motion.age) = (origin, size, Some(self.age));

        if continues {
            self.views.recall(context.views, travel, &mut motion.views);
            motion.camera_moved = motion.views[0] != PreviousView::from(camera);
        }
        let displaced = || (0..context.views.len()).any(|view| meshes.any_displaced(view));
        let last_time = std::mem::replace(&mut self.time, time);
        motion.previous_time = (continues && last_time != time && displaced()).then_some(last_time);
        self.views.remember(context.views);

        let current = deformations.lengths();
        self.meshes.advance(context, meshes, continues, current.records, &mut motion.meshes);
        if continues && current.records > 0 {
            deformations.append(&self.deformations, travel);
        }
        self.deformations.copy_prefix(deformations, current);
    }
}
