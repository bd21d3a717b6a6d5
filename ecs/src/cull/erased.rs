//! A sweep of any kind, so that a frame treats the user's kinds as it does its own.

use std::any::Any;

use hecs::Entity;

use super::{Kind, Stage, Sweep, Verdict, verdict};
use crate::{Problem, View};

/// What every [`Sweep`] can do.
pub trait AnySweep: Any + Send + Sync {
    /// See [`Kind::NAME`].
    fn name(&self) -> &'static str;

    /// See [`Sweep::run`].
    fn run(&mut self, stage: &Stage<'_>);

    /// The bytes of [`Sweep::pages`].
    fn bytes(&self) -> Vec<&[u8]>;

    /// See [`Sweep::problems`].
    fn problems(&self) -> &[Problem];

    /// Why a view of the last run does or does not draw an entity. `None` if it is not of this kind.
    fn explain(&self, stage: &Stage<'_>, view: &View, entity: Entity) -> Option<Verdict>;
}

impl<K: Kind> AnySweep for Sweep<K> {
    fn name(&self) -> &'static str {
        K::NAME
    }

    fn run(&mut self, stage: &Stage<'_>) {
        self.run(stage);
    }

    fn bytes(&self) -> Vec<&[u8]> {
        self.pages().map(bytemuck::cast_slice).collect()
    }

    fn problems(&self) -> &[Problem] {
        self.problems()
    }

    fn explain(&self, stage: &Stage<'_>, view: &View, entity: Entity) -> Option<Verdict> {
        let problem = || self.problems().iter().find(|problem| problem.entity == entity);
        Some(match verdict::<K>(stage, view, entity)? {
            Verdict::Drawn => problem().map_or(Verdict::Drawn, |problem| Verdict::Fault(problem.fault)),
            other => other,
        })
    }
}
