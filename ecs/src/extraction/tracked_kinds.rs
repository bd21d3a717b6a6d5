//! The visible set of each kind of component that a frame tracks.

use std::any::Any;

use crate::{
    assets::{Handle, Mesh},
    components::{Decal, Paint, Reflective},
    culling::{AnyVisibleSet, CullContext, VisibleSet},
    records::Kind,
};

pub(super) struct TrackedKinds {
    /// Kept apart, because later stages read it.
    pub meshes: VisibleSet<Handle<Mesh>>,
    others: Vec<Box<dyn AnyVisibleSet>>,
}

impl Default for TrackedKinds {
    fn default() -> Self {
        let mut kinds = Self { meshes: VisibleSet::default(), others: Vec::new() };
        kinds.track::<Decal>();
        kinds.track::<Paint>();
        kinds.track::<Reflective>();
        kinds
    }
}

impl TrackedKinds {
    pub fn track<K: Kind>(&mut self) {
        if self.get::<K>().is_none() {
            self.others.push(Box::<VisibleSet<K>>::default());
        }
    }

    /// `with_entities` keeps the entity of each mesh record.
    pub fn cull(&mut self, context: &CullContext<'_>, with_entities: bool) {
        self.meshes.cull_meshes(context, with_entities);
        self.others.iter_mut().for_each(|set| set.cull(context));
    }

    pub fn iter(&self) -> impl Iterator<Item = &dyn AnyVisibleSet> {
        std::iter::once(&self.meshes as &dyn AnyVisibleSet).chain(self.others.iter().map(Box::as_ref))
    }

    pub fn get<K: Kind>(&self) -> Option<&VisibleSet<K>> {
        self.iter().find_map(|set| (set as &dyn Any).downcast_ref())
    }
}
