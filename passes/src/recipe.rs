//! The frame as a list of named steps, which an engine can add to, replace and remove.

use specula_framegraph::Graph;

use crate::{ViewFrame, steps};

/// A built-in part of the frame, in the order of running.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Step {
    /// Draws [`Scene::shadows`](crate::Scene::shadows), and those of lamps. Once a camera, and once a probe.
    Shadows,
    /// Draws the views of the mirrors that this view sees, by this same recipe.
    PlanarMirror,
    /// Writes [`ViewFrame::surfaces`] and [`ViewFrame::depth`].
    Opaque,
    /// Adds clearcoat, sheen and unusual reflectances to the surfaces.
    Finish,
    /// Writes [`ViewFrame::depth_snapshot`].
    DepthSnapshot,
    /// Lays paint over [`ViewFrame::surfaces`].
    DecalPaint,
    /// Multiplies what nearby things hide of the sky into the surfaces' occlusion.
    AmbientOcclusion,
    /// Finds what each pixel of a mirror reflects, for `specula::mirrors::mirrored_at`.
    MirrorLookup,
    /// Finds the point and spot lights of each part of the view, for `specula::lights::direct_light`.
    LightGrid,
    /// Writes [`ViewFrame::color`], with mirrors and the environment in the reflections.
    Lighting,
    /// Multiplies decals into the colour.
    DecalMultiply,
    /// Swaps screen-space reflections into the colour.
    SsrTrace,
    /// Blends the air over the colour, the sky's included.
    Fog,
    /// Lights translucent meshes, and blends them into the colour.
    Translucent,
    /// Blurs the colour where it is out of focus. Once a camera.
    DepthOfField,
    /// Spreads a share of the colour into a glow. Once a camera.
    Bloom,
    /// Writes [`ViewFrame::target`]. Once a camera.
    Composite,
}

impl Step {
    const ALL: &[Self] = &[
        Self::Shadows,
        Self::PlanarMirror,
        Self::Opaque,
        Self::Finish,
        Self::DepthSnapshot,
        Self::DecalPaint,
        Self::AmbientOcclusion,
        Self::MirrorLookup,
        Self::LightGrid,
        Self::Lighting,
        Self::DecalMultiply,
        Self::SsrTrace,
        Self::Fog,
        Self::Translucent,
        Self::DepthOfField,
        Self::Bloom,
        Self::Composite,
    ];

    /// The function that declares it, for a replacement to call, or to put it back with.
    pub fn built_in(self) -> for<'f> fn(&mut Graph<'f>, &mut ViewFrame<'f>) {
        match self {
            Self::Shadows => steps::shadows,
            Self::PlanarMirror => steps::planar_mirror,
            Self::Opaque => steps::opaque,
            Self::Finish => steps::finish,
            Self::DepthSnapshot => steps::depth_snapshot,
            Self::DecalPaint => steps::decal_paint,
            Self::AmbientOcclusion => steps::ambient_occlusion,
            Self::MirrorLookup => |graph, view| view.mirrored = steps::mirror_lookup(graph, view),
            Self::LightGrid => steps::light_grid,
            Self::Lighting => steps::lighting,
            Self::DecalMultiply => steps::decal_multiply,
            Self::SsrTrace => steps::ssr,
            Self::Fog => steps::fog,
            Self::Translucent => steps::translucent,
            Self::DepthOfField => steps::depth_of_field,
            Self::Bloom => steps::bloom,
            Self::Composite => steps::composite,
        }
    }

    fn views(self) -> Views {
        match self {
            Self::Shadows | Self::DepthOfField | Self::Bloom | Self::Composite => Views::Camera,
            _ => Views::All,
        }
    }
}

/// Which views a pass runs in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Views {
    /// The camera's, the mirrors' and the probes' faces, so that what it draws shows in reflections.
    All,
    /// Once a camera.
    Camera,
}

/// What is declared for each view.
pub struct Recipe(Vec<Entry>);

struct Entry {
    place: (Step, Slot),
    views: Views,
    declare: Box<Declare>,
}

type Declare = dyn for<'f> Fn(&mut Graph<'f>, &mut ViewFrame<'f>) + Send + Sync;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Slot {
    Before,
    Itself,
    After,
}

impl Default for Recipe {
    /// The whole built-in frame.
    fn default() -> Self {
        let mut recipe = Self(Vec::new());
        for &step in Step::ALL {
            recipe.replace(step, step.built_in());
        }
        recipe
    }
}

impl Recipe {
    /// Adds passes just before a step, after those added there earlier.
    pub fn before<F>(&mut self, step: Step, views: Views, declare: F) -> &mut Self
    where
        F: for<'f> Fn(&mut Graph<'f>, &mut ViewFrame<'f>) + Send + Sync + 'static,
    {
        self.insert((step, Slot::Before), views, Box::new(declare))
    }

    /// Adds passes after a step, and after those added there earlier.
    pub fn after<F>(&mut self, step: Step, views: Views, declare: F) -> &mut Self
    where
        F: for<'f> Fn(&mut Graph<'f>, &mut ViewFrame<'f>) + Send + Sync + 'static,
    {
        self.insert((step, Slot::After), views, Box::new(declare))
    }

    /// Declares a step by another function, in the views that the step runs in.
    pub fn replace<F>(&mut self, step: Step, declare: F) -> &mut Self
    where
        F: for<'f> Fn(&mut Graph<'f>, &mut ViewFrame<'f>) + Send + Sync + 'static,
    {
        self.remove(step).insert((step, Slot::Itself), step.views(), Box::new(declare))
    }

    /// Leaves a step out. What was added around it stays.
    pub fn remove(&mut self, step: Step) -> &mut Self {
        self.0.retain(|entry| entry.place != (step, Slot::Itself));
        self
    }

    pub(crate) fn draw<'f>(&self, graph: &mut Graph<'f>, view: &mut ViewFrame<'f>) {
        let is_camera = view.is_camera();
        for entry in self.0.iter().filter(|entry| is_camera || entry.views == Views::All) {
            (entry.declare)(graph, view);
        }
    }

    /// A probe's faces share one run of what a camera runs for its shadows.
    pub(crate) fn draw_shadows<'f>(&self, graph: &mut Graph<'f>, view: &mut ViewFrame<'f>) {
        let once =
            self.0.iter().filter(|entry| entry.place.0 == Step::Shadows && entry.views == Views::Camera);
        once.for_each(|entry| (entry.declare)(graph, view));
    }

    fn insert(&mut self, place: (Step, Slot), views: Views, declare: Box<Declare>) -> &mut Self {
        self.0.insert(self.0.partition_point(|entry| entry.place <= place), Entry { place, views, declare });
        self
    }
}
