//! The previous matrices of the camera's view and of its mirrors' views.

use std::f32::consts::FRAC_1_SQRT_2;

use glam::{Affine3A, Mat4, Vec3};

use crate::views::{MirrorId, View, optics::crop};

/// A camera that turns by an angle with a lower cosine in one frame has made a cut.
const CUT_COSINE: f32 = FRAC_1_SQRT_2;

/// A view as it was in the last frame, for positions relative to this frame's origin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PreviousView {
    /// The view matrix.
    pub view_from_world: Affine3A,
    /// The projection, with no jitter. A mirror's is cropped to the rectangle that it has now.
    pub lens: Mat4,
}

impl From<&View> for PreviousView {
    /// A view that has not moved.
    fn from(view: &View) -> Self {
        Self { view_from_world: view.view_from_world, lens: view.lens }
    }
}

/// The camera's view and then its mirrors' views, from the last frame.
#[derive(Default)]
pub(super) struct ViewHistory(Vec<View>);

impl ViewHistory {
    pub fn is_continued_by(&self, camera: &View) -> bool {
        let axis = |view: &View| view.view_from_world.matrix3.row(2);
        let last = self.0.first().filter(|last| last.perspective() == camera.perspective());
        last.is_some_and(|last| axis(last).dot(axis(camera)) > CUT_COSINE)
    }

    /// Lists the previous matrices of each view up to the shadow maps. `travel` is the origin's displacement.
    pub fn recall(&self, views: &[View], travel: Vec3, previous: &mut Vec<PreviousView>) {
        let rebased = |last: &View| last.view_from_world * Affine3A::from_translation(travel);
        previous.push(PreviousView { view_from_world: rebased(&self.0[0]), lens: self.0[0].lens });
        for (view, link) in views[1..].iter().map_while(|view| Some((view, view.mirror()?))) {
            let parent = previous[link.parent];
            let last = self.0.iter().find(|last| mirror_ids(&self.0, last).eq(mirror_ids(views, view)));
            previous.push(PreviousView {
                view_from_world: last.map_or(parent.view_from_world * link.plane.reflection(), rebased),
                lens: crop(parent.lens, views[link.parent].size, link.rect),
            });
        }
    }

    pub fn remember(&mut self, views: &[View]) {
        self.0.clear();
        self.0.extend(views.iter().take_while(|view| !view.is_shadow_map()));
    }
}

/// The mirrors through which a view is seen, from its own to the camera's.
fn mirror_ids<'v>(views: &'v [View], view: &'v View) -> impl Iterator<Item = MirrorId> + 'v {
    std::iter::successors(view.mirror(), |link| views[link.parent].mirror()).map(|link| link.id)
}
