//! The point and spot lights that a frame's views see.

mod components;
mod record;
mod seen;
mod shadows;

pub use components::{PointLight, SpotLight};
use glam::{UVec3, Vec3};
use hecs::World;
pub use record::LampRecord;
use seen::Seen;
use shadows::ShadowPlanner;
pub use shadows::{DeniedShadow, LampLink, ShadowBudget, ShadowDenial};

use crate::{Aabb, AnySweep, Stage, Sweep, View, rows::entity_of};

/// Both kinds of lamp in one list, whose order follows from their content alone.
#[derive(Default)]
pub struct Lamps {
    points: Sweep<PointLight>,
    spots: Sweep<SpotLight>,
    records: Vec<LampRecord>,
    seen: Seen,
    /// The sweeps' records end to end, and what sorts them.
    swept: Vec<LampRecord>,
    order: Vec<(u32, usize)>,
    places: Vec<Option<usize>>,
    shadows: ShadowPlanner,
}

impl Lamps {
    /// Those whose light may reach into some view. Neighbours in the list tend to be neighbours in space.
    pub fn records(&self) -> &[LampRecord] {
        &self.records
    }

    /// A bit for each record whose light may reach into the view of a camera, a mirror or a probe.
    pub fn seen_by(&self, view: usize) -> &[u32] {
        self.seen.words_of(view)
    }

    /// The numbers of the records that [`seen_by`](Self::seen_by) has a bit for.
    pub fn numbers_in(&self, view: usize) -> impl Iterator<Item = usize> {
        self.seen.lamps_in(view)
    }

    /// Those that ask for shadows, and that the budget left without.
    pub fn denied_shadows(&self) -> &[DeniedShadow] {
        &self.shadows.denied
    }

    /// How many have coarser maps than they would in a larger atlas.
    pub fn reduced_shadows(&self) -> usize {
        self.shadows.reduced
    }

    pub(crate) fn sweeps(&self) -> [&dyn AnySweep; 2] {
        [&self.points, &self.spots]
    }

    pub(crate) fn gather(&mut self, stage: &Stage<'_>) {
        self.points.run(stage);
        self.spots.run(stage);
        self.swept.clear();
        self.swept.extend(self.points.pages().flatten());
        let first_spot = self.swept.len() as u32;
        self.swept.extend(self.spots.pages().flatten());
        self.sort();

        self.seen.clear(stage.views.len(), self.records.len());
        for view in 0..stage.views.len() {
            let spots = self.spots.instances(view).iter().map(|spot| first_spot + spot);
            let numbers = self.points.instances(view).iter().copied().chain(spots);
            for place in numbers.filter_map(|number| self.places[number as usize]) {
                self.seen.insert(view, place);
            }
        }
    }

    /// Appends the views of shadow maps to those that the lamps were gathered for.
    pub(crate) fn plan_shadows(&mut self, world: &World, views: &mut Vec<View>, budget: &ShadowBudget) {
        self.shadows.collect(&self.records, &self.seen, views);
        self.shadows.fit(budget, |lamp| entity_of(world, self.records[lamp].entity_id));
        self.shadows.lay_out(&mut self.records, &self.seen, views);
    }

    /// Lists the lamps that are on along a Z curve, so that few words of a mask matter to any one place.
    fn sort(&mut self) {
        let swept = &self.swept;
        let on = || swept.iter().enumerate().filter(|(_, lamp)| lamp.intensity != Vec3::ZERO);
        let bounds = Aabb::around(on().map(|(_, lamp)| lamp.position)).unwrap_or(Aabb::UNIT);
        let scale = 1023.0 / (bounds.max - bounds.min).max_element();
        self.order.clear();
        self.order.extend(
            on().map(|(number, lamp)| (z_curve(((lamp.position - bounds.min) * scale).as_uvec3()), number)),
        );
        self.order.sort_unstable_by(|a, b| {
            a.0.cmp(&b.0).then_with(|| swept[a.1].content().cmp(swept[b.1].content()))
        });

        self.records.clear();
        self.places.clear();
        self.places.resize(swept.len(), None);
        for &(_, number) in &self.order {
            self.places[number] = Some(self.records.len());
            self.records.push(swept[number]);
        }
    }
}

/// Interleaves three numbers of 10 bits.
fn z_curve(cell: UVec3) -> u32 {
    let steps = [(16, 0x0300_00ff), (8, 0x0300_f00f), (4, 0x030c_30c3), (2, 0x0924_9249)];
    let spread =
        steps.into_iter().fold(cell, |bits, (shift, mask): (u32, u32)| (bits | bits << shift) & mask);
    spread.x | spread.y << 1 | spread.z << 2
}
