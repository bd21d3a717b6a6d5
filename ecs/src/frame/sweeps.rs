//! A sweep of each kind that a frame tracks.

use std::{any::Any, iter};

use crate::{AnySweep, Decal, Handle, Kind, Mesh, Paint, Reflective, Stage, Sweep};

pub(super) struct Sweeps {
    /// Later stages build on this one.
    pub meshes: Sweep<Handle<Mesh>>,
    others: Vec<Box<dyn AnySweep>>,
}

impl Default for Sweeps {
    fn default() -> Self {
        let mut sweeps = Self { meshes: Sweep::default(), others: Vec::new() };
        sweeps.track::<Decal>();
        sweeps.track::<Paint>();
        sweeps.track::<Reflective>();
        sweeps
    }
}

impl Sweeps {
    pub fn track<K: Kind>(&mut self) {
        if self.of::<K>().is_none() {
            self.others.push(Box::<Sweep<K>>::default());
        }
    }

    pub fn run(&mut self, stage: &Stage<'_>) {
        self.meshes.run(stage);
        self.others.iter_mut().for_each(|sweep| sweep.run(stage));
    }

    pub fn iter(&self) -> impl Iterator<Item = &dyn AnySweep> {
        iter::once(&self.meshes as &dyn AnySweep).chain(self.others.iter().map(Box::as_ref))
    }

    pub fn of<K: Kind>(&self) -> Option<&Sweep<K>> {
        self.iter().find_map(|sweep| (sweep as &dyn Any).downcast_ref())
    }
}
