//! The frame as an editable list of steps.

use specula_framegraph::Graph;

use super::still;
use crate::{
    frame::{
        step::Views,
        view::{DrawView, ViewFrame},
    },
    steps::{Step, compose_specular, ensure_output_size},
};

/// The render pipeline of each view: the built-in [`Step`]s, and the passes that you add around them.
#[doc(alias = "pipeline")]
pub struct Recipe(Vec<Entry>);

struct Entry {
    key: (Step, Slot),
    views: Views,
    declare: Box<Declare>,
    /// Built-in passes may go unused by design. Any other is reported.
    built_in: bool,
}

type Declare = dyn for<'f> Fn(&mut Graph<'f>, &mut ViewFrame<'f>) + Send + Sync;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Slot {
    Before,
    Itself,
    After,
}

impl Entry {
    fn run<'f>(&self, graph: &mut Graph<'f>, view: &mut ViewFrame<'f>) {
        graph.expecting_use(!self.built_in, |graph| (self.declare)(graph, view));
    }

    fn draws_shadows(&self) -> bool {
        self.key.0 == Step::Shadows && self.views == Views::Camera
    }

    /// Whether its result does not depend on the jitter.
    fn serves_all_samples(&self) -> bool {
        self.key.0 <= Step::RadianceCache && self.views == Views::Camera
    }
}

impl Default for Recipe {
    /// The whole built-in frame.
    fn default() -> Self {
        let mut recipe = Self(Vec::new());
        for &step in Step::ALL {
            recipe.replace(step, step.built_in());
        }
        // Composition is not a step of its own, so that the colour is complete after `SsrTrace`, even if that step is
        // replaced or removed.
        recipe.after(Step::SsrTrace, Views::All, compose_specular);
        // Likewise, the view has the output's size after `Taa`.
        recipe.after(Step::Taa, Views::Camera, ensure_output_size);
        recipe.0.iter_mut().for_each(|entry| entry.built_in = true);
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
        self.remove(step).insert((step, Slot::Itself), step.definition().views, Box::new(declare))
    }

    /// Leaves a step out. The passes that were added around it stay.
    pub fn remove(&mut self, step: Step) -> &mut Self {
        self.0.retain(|entry| entry.key != (step, Slot::Itself));
        self
    }

    pub(super) fn has(&self, step: Step) -> bool {
        self.0.iter().any(|entry| entry.key == (step, Slot::Itself))
    }

    /// Runs the camera's shadow steps alone, which a probe's faces share.
    pub(super) fn draw_shadows<'f>(&self, graph: &mut Graph<'f>, view: &mut ViewFrame<'f>) {
        let shadow_entries = self.0.iter().filter(|entry| entry.draws_shadows());
        graph.owned_by(None, |graph| shadow_entries.for_each(|entry| entry.run(graph, view)));
    }

    /// Runs the passes that were added before the first step. They may write the inputs of materials' shaders.
    pub(super) fn draw_prelude<'f>(&self, graph: &mut Graph<'f>, view: &mut ViewFrame<'f>) {
        let entries = self.0.iter().filter(|entry| entry.key == (Step::Shadows, Slot::Before));
        graph.owned_by(None, |graph| entries.for_each(|entry| (entry.declare)(graph, view)));
    }

    fn insert(&mut self, key: (Step, Slot), views: Views, declare: Box<Declare>) -> &mut Self {
        self.0.insert(
            self.0.partition_point(|entry| entry.key <= key),
            Entry { key, views, declare, built_in: false },
        );
        self
    }
}

impl DrawView for Recipe {
    fn draw<'f>(&self, graph: &mut Graph<'f>, view: &mut ViewFrame<'f>) {
        let is_camera = view.is_camera();
        let entries = self.0.iter().filter(|entry| is_camera || entry.views == Views::All);
        // A replacement keeps the built-in step's requests, since it may call that step.
        for Entry { key: (step, _), .. } in entries.clone().filter(|entry| entry.key.1 == Slot::Itself) {
            (step.definition().request)(view);
        }
        let run = |graph: &mut Graph<'f>, view: &mut ViewFrame<'f>, wanted: fn(&Entry) -> bool| {
            entries.clone().filter(|entry| wanted(entry)).for_each(|entry| entry.run(graph, view));
        };
        let Some(samples) = view.post.samples.filter(|&samples| is_camera && samples > 1) else {
            return run(graph, view, |_| true);
        };
        // A still's samples share the shadow maps, the radiance cache, and all that follows their mean.
        const RESOLVE: (Step, Slot) = (Step::Taa, Slot::Itself);
        run(graph, view, Entry::serves_all_samples);
        still::average(graph, view, samples, |graph, view| {
            run(graph, view, |entry| !entry.serves_all_samples() && entry.key < RESOLVE);
        });
        run(graph, view, |entry| entry.key > RESOLVE);
    }
}
