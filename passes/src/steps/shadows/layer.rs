//! The views that share a layer of the shadow maps.

use glam::UVec2;
use specula_ecs::Frame;

pub(super) struct Layer {
    pub index: u32,
    /// The index in the frame of each view, and its top left texel.
    pub views: Vec<(usize, UVec2)>,
}

impl Layer {
    /// A layer for each cascade.
    pub fn of_cascades(frame: &Frame) -> impl Iterator<Item = Self> {
        (0..).zip(frame.cascades()).map(|(index, view)| Self { index, views: vec![(view, UVec2::ZERO)] })
    }

    /// The pages of the punctual lights' atlas, which start at the layer `first`.
    pub fn of_atlas(frame: &Frame, first: u32) -> Vec<Self> {
        let maps: Vec<_> = frame.punctual_shadows().map(|(view, _, link)| (view, link)).collect();
        let pages = maps.chunk_by(|(_, a), (_, b)| a.page == b.page).map(|page| Self {
            index: first + page[0].1.page,
            views: page.iter().map(|&(view, link)| (view, link.corner)).collect(),
        });
        pages.collect()
    }
}
