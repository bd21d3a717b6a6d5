//! The user's kinds of component: those that are only culled, and those that are also drawn.

use std::any::TypeId;

use specula_ecs::{
    Drawable, Frame, Kind,
    extraction::{AssetFinder, SpawnedAssets},
};
use specula_framegraph::Graph;

use crate::{
    frame::{drawables::DrawableFrame, record_layout, scene::Scene},
    kind_shader::KindShader,
    shader::ShaderError,
};

/// The kinds of component that a renderer knows besides its own.
#[derive(Default)]
pub struct Kinds {
    /// Each makes a frame track one kind.
    trackers: Vec<fn(&mut Frame)>,
    /// In the order of [`Frame::drawables`].
    drawn: Vec<DrawnKind>,
}

struct DrawnKind {
    id: TypeId,
    shader: KindShader,
    find_assets: AssetFinder,
    prepare: Box<Prepare>,
}

type Prepare = dyn for<'f> Fn(&mut Graph<'f>, &Scene<'f>, &mut DrawableFrame<'f>) + Send + Sync;

impl Kinds {
    /// Adds a kind that is only culled and extracted.
    pub fn track<K: Kind>(&mut self) {
        self.trackers.push(Frame::track::<K>);
    }

    /// Adds a kind of custom geometry, or replaces its WGSL and its passes. After an error nothing has changed.
    pub fn register<K: Drawable>(
        &mut self,
        wgsl: &str,
        prepare: impl for<'f> Fn(&mut Graph<'f>, &Scene<'f>, &mut DrawableFrame<'f>) + Send + Sync + 'static,
    ) -> Result<(), ShaderError> {
        let kind = DrawnKind {
            id: TypeId::of::<K>(),
            shader: KindShader::new(K::NAME, wgsl, record_layout::check::<K>)?,
            find_assets: SpawnedAssets::add_drawables::<K>,
            prepare: Box::new(prepare),
        };
        match self.drawn.iter_mut().find(|known| known.id == kind.id) {
            Some(known) => *known = kind,
            None => {
                self.drawn.push(kind);
                self.trackers.push(Frame::track_drawable::<K>);
            }
        }
        Ok(())
    }

    /// Makes a frame track them all.
    pub fn add_to(&self, frame: &mut Frame) {
        self.trackers.iter().for_each(|track| track(frame));
    }

    /// Each finds the assets of one kind of custom geometry.
    pub fn asset_finders(&self) -> impl Iterator<Item = AssetFinder> {
        self.drawn.iter().map(|kind| kind.find_assets)
    }

    /// Uploads the custom geometry that the scene's views see, and declares the passes that prepare it.
    pub(super) fn prepare<'f>(&'f self, graph: &mut Graph<'f>, scene: &mut Scene<'f>) {
        let kinds = self.drawn.iter().zip(scene.frame.drawables()).enumerate();
        let prepared = kinds.map(|(index, (kind, (_, drawables))): (_, (&'f DrawnKind, _))| {
            (!drawables.entities.is_empty()).then(|| {
                let view = scene.view_uniform(graph, 0);
                let mut prepared =
                    DrawableFrame::new(graph, (scene.frame, index), scene.assets, &kind.shader, view);
                (kind.prepare)(graph, scene, &mut prepared);
                prepared
            })
        });
        scene.drawables = prepared.collect();
    }
}
