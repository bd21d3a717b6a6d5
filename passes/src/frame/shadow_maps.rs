//! The place of each shadow map in their texture, for passes that draw casters of their own.

use glam::UVec2;
use specula_ecs::geometry::Rect;
use specula_framegraph::{PassBuilder, Raster};
use wgpu::CompareFunction;

use super::scene::Scene;

/// One cascade of a sun, or one map of a point or spot light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ShadowMap {
    /// Its index in the frame's views, for [`Scene::visible`].
    pub view: usize,
    /// Its layer of [`Scene::shadows`].
    pub layer: u32,
    /// Its part of that layer.
    pub viewport: Rect,
}

impl<'f> Scene<'f> {
    /// The shadow maps of all lights. There are none before [`Step::Shadows`](crate::Step::Shadows).
    pub fn shadow_maps(&self) -> Vec<ShadowMap> {
        let (frame, first_page) = (self.frame, self.first_shadow_page());
        let cascades = (0..).zip(frame.cascades()).map(|(layer, view)| (view, layer, UVec2::ZERO));
        let punctual =
            frame.punctual_shadows().map(|(view, _, link)| (view, first_page + link.page, link.corner));
        let map = |(view, layer, min)| ShadowMap {
            view,
            layer,
            viewport: Rect { min, size: frame.views[view].size },
        };
        cascades.chain(punctual).filter(|_| self.shadows.is_some()).map(map).collect()
    }

    /// Attaches one of [`shadow_maps`](Self::shadow_maps) to a pass, as its depth and its viewport.
    ///
    /// # Panics
    /// If the scene has no shadow maps.
    pub fn attach_shadow_map<'g>(
        &mut self,
        pass: PassBuilder<'g, 'f, Raster>,
        ShadowMap { layer, viewport, .. }: ShadowMap,
    ) -> PassBuilder<'g, 'f, Raster> {
        let maps = self.shadows.as_mut().expect("the map is one of this scene's");
        pass.depth(maps.layer_mut(layer), CompareFunction::Greater).viewport(viewport.min, viewport.size)
    }

    /// The layer of the punctual lights' first page, which follows the cascades and any peeled layers.
    pub(crate) fn first_shadow_page(&self) -> u32 {
        self.frame.cascades().count() as u32 * if self.settings.shadow_fade > 0.0 { 2 } else { 1 }
    }
}
