//! The definition of a built-in step.

use specula_framegraph::Graph;

use super::view::ViewFrame;

/// The views that a step runs in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Views {
    /// The camera's, the mirrors' and the probes' faces, so that its result shows in reflections.
    All,
    /// Once per camera.
    Camera,
}

pub(crate) type DeclareFn = for<'f> fn(&mut Graph<'f>, &mut ViewFrame<'f>);

/// Each file in `steps/` defines one, as `STEP`.
pub(crate) struct BuiltInStep {
    pub declare: DeclareFn,
    /// Runs before any step of the view, to request work of earlier steps.
    pub request: fn(&mut ViewFrame<'_>),
    pub views: Views,
    /// The WGSL names that it binds for later steps. They hold zeroes in a view where it does not.
    pub outputs: &'static [&'static str],
}

impl BuiltInStep {
    pub const fn new(declare: DeclareFn) -> Self {
        Self { declare, request: |_| {}, views: Views::All, outputs: &[] }
    }

    pub const fn per_camera(self) -> Self {
        Self { views: Views::Camera, ..self }
    }

    pub const fn requesting(self, request: fn(&mut ViewFrame<'_>)) -> Self {
        Self { request, ..self }
    }

    pub const fn binding(self, outputs: &'static [&'static str]) -> Self {
        Self { outputs, ..self }
    }
}
