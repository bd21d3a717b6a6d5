//! The one trait through which geometry is drawn in every phase.
//!
//! A phase, such as the G-buffer, a shadow map or picking, is a pass and a choice of [`Variant`](super::variant::Variant)
//! for each batch. Meshes and custom geometry both draw into that same pass.

use specula_framegraph::{Draws, PassBuilder, Raster};

use crate::frame::scene::Scene;

/// The draws of one source of geometry, in one pass.
pub(super) trait Drawer<'f> {
    /// Declares the buffers and the shader variants that its draws need.
    fn declare<'g>(
        &mut self,
        pass: PassBuilder<'g, 'f, Raster>,
        scene: &Scene<'f>,
    ) -> PassBuilder<'g, 'f, Raster>;

    /// The number of draw calls. A multi-draw counts as one.
    fn calls(&self) -> usize;

    fn record(&self, pass: &mut Draws<'_>);
}

/// Ends a pass with the draws of each in turn.
pub(super) fn draw<'f>(
    pass: PassBuilder<'_, 'f, Raster>,
    scene: &Scene<'f>,
    mut drawers: Vec<Box<dyn Drawer<'f> + 'f>>,
) {
    let pass = drawers.iter_mut().fold(pass, |pass, drawer| drawer.declare(pass, scene));
    if let Some(log) = &scene.log {
        log.borrow_mut().calls += drawers.iter().map(|drawer| drawer.calls()).sum::<usize>();
    }
    let pass = scene.camera_images.iter().copied().fold(pass, PassBuilder::samples);
    pass.record(move |pass| drawers.iter().for_each(|drawer| drawer.record(pass)));
}
