//! A camera's memory of its last frame, and one frame's differences from it.

use glam::{UVec2, Vec3};

use super::{
    drawables::{DrawableHistory, PreviousDrawables},
    meshes::{MeshHistory, MovedMeshes},
    views::{PreviousView, ViewHistory},
};
use crate::{
    assets::{Handle, Mesh},
    culling::{AnyVisibleSet, CullContext, VisibleSet},
    extraction::{deformations::Deformations, drawables::Drawables},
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
    drawables: Vec<DrawableHistory>,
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
    /// The last frame of each of [`Frame::drawables`](crate::Frame::drawables), for a camera that keeps history.
    pub drawables: Vec<PreviousDrawables>,
    /// By the index of the view.
    views: Vec<PreviousView>,
    camera_moved: bool,
    /// The last frame's time, if custom geometry is visible, or if it differs and some visible material displaces vertices.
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
        for PreviousDrawables { meshes, records } in &mut self.drawables {
            meshes.clear();
            records.clear();
        }
    }
}

impl CameraHistory {
    /// Fills a cleared `motion`, and remembers this frame. `size` is that of the output.
    pub(crate) fn advance<'a>(
        &mut self,
        context: &CullContext<'_>,
        (size, time): (UVec2, f32),
        meshes: &VisibleSet<Handle<Mesh>>,
        drawables: impl ExactSizeIterator<Item = (&'a dyn AnyVisibleSet, &'a Drawables)>,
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

        self.drawables.resize_with(drawables.len(), DrawableHistory::default);
        motion.drawables.resize_with(drawables.len(), PreviousDrawables::default);
        for ((kind, history), previous) in drawables.zip(&mut self.drawables).zip(&mut motion.drawables) {
            history.advance(kind, continues.then_some(travel), previous);
            // A kind's WGSL may move its vertices by anything.
            if continues && !kind.1.entities.is_empty() {
                motion.previous_time = Some(last_time);
            }
        }

        let current = deformations.lengths();
        self.meshes.advance(context, meshes, continues, current.records, &mut motion.meshes);
        if continues && current.records > 0 {
            deformations.append(&self.deformations, travel);
        }
        self.deformations.copy_prefix(deformations, current);
    }
}
