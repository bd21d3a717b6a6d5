//! A type-erased [`VisibleSet`], so that a frame treats the user's kinds as it does its own.

use std::any::Any;

use hecs::Entity;

use super::{
    context::CullContext,
    verdict::{Verdict, verdict},
    visible_set::VisibleSet,
};
use crate::{error::Problem, records::Kind, views::View};

/// The operations of a [`VisibleSet`] that do not depend on its kind.
pub trait AnyVisibleSet: Any + Send + Sync {
    /// See [`Kind::NAME`].
    fn name(&self) -> &'static str;

    /// See [`VisibleSet::cull`].
    fn cull(&mut self, context: &CullContext<'_>);

    /// The bytes of [`VisibleSet::pages`].
    fn bytes(&self) -> Vec<&[u8]>;

    /// See [`VisibleSet::problems`].
    fn problems(&self) -> &[Problem];

    /// Why a view of the last cull does or does not draw an entity. `None` if the entity is not of this kind.
    fn explain(&self, context: &CullContext<'_>, view: &View, entity: Entity) -> Option<Verdict>;
}

impl<K: Kind> AnyVisibleSet for VisibleSet<K> {
    fn name(&self) -> &'static str {
        K::NAME
    }

    fn cull(&mut self, context: &CullContext<'_>) {
        self.cull(context);
    }

    fn bytes(&self) -> Vec<&[u8]> {
        self.pages().map(bytemuck::cast_slice).collect()
    }

    fn problems(&self) -> &[Problem] {
        self.problems()
    }

    fn explain(&self, context: &CullContext<'_>, view: &View, entity: Entity) -> Option<Verdict> {
        let problem = || self.problems().iter().find(|problem| problem.entity == entity);
        Some(match verdict::<K>(context, view, entity)? {
            Verdict::Drawn => problem().map_or(Verdict::Drawn, |problem| Verdict::Fault(problem.fault)),
            other => other,
        })
    }
}
