//! Random graphs, and a slow, obvious reference for their order, culling and results.

use proptest::{collection::vec, option::weighted, prelude::*};

/// A buffer is one row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub size: [u32; 2],
    pub mips: u32,
    pub layers: u32,
}

const fn shape(size: [u32; 2], mips: u32, layers: u32) -> Shape {
    Shape { size, mips, layers }
}

const TEXTURES: [Shape; 4] =
    [shape([4, 4], 1, 1), shape([8, 4], 3, 1), shape([4, 4], 1, 2), shape([5, 7], 2, 2)];
/// The first two are of one size class.
const BUFFERS: [Shape; 3] = [shape([16, 1], 1, 1), shape([40, 1], 1, 1), shape([100, 1], 1, 1)];
/// Resources are numbered textures first.
pub const TEXTURE_COUNT: usize = 8;
const BUFFER_COUNT: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Draw,
    Write,
    Fill,
    ReadBack,
}

/// One mip of one layer of one version.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub resource: usize,
    pub version: usize,
    pub mip: u32,
    pub layer: u32,
}

#[derive(Debug)]
pub struct Pass {
    pub kind: Kind,
    pub gaps: bool,
    /// Two textures and a buffer.
    pub reads: [Option<Place>; 3],
    /// A texture and a buffer, with the versions that the pass finds.
    pub writes: [Option<Place>; 2],
}

#[derive(Debug)]
pub struct Resource {
    pub shape: Shape,
    /// A texture's clear value.
    pub clear: u32,
    pub exported: bool,
    pub versions: Vec<Version>,
}

#[derive(Clone, Debug)]
pub struct Version {
    pub writer: Option<usize>,
    /// By layer, then mip; `None` where nobody wrote.
    parts: Vec<Vec<Option<Vec<u32>>>>,
}

#[derive(Debug)]
pub struct Model {
    pub resources: Vec<Resource>,
    pub passes: Vec<Pass>,
}

/// A resource, a mip, a layer and an age, each yet to be brought into range.
type Pick = (usize, u32, u32, usize);
type PassSpec = (Kind, bool, [Option<Pick>; 3], [Option<Pick>; 2]);

pub fn models() -> impl Strategy<Value = Model> {
    let age = || prop_oneof![10 => Just(0), 1 => 1..3usize];
    let pick = |chance| weighted(chance, (0..3usize, 0..6u32, 0..2u32, age()));
    let kind = prop_oneof![
        3 => Just(Kind::Draw), 2 => Just(Kind::Write), 2 => Just(Kind::Fill), 2 => Just(Kind::ReadBack)
    ];
    let spec = (kind, any::<bool>(), [pick(0.8), pick(0.4), pick(0.4)], [pick(0.8), pick(0.4)]);
    let resources = vec(
        (prop_oneof![2 => Just(0), 1 => 0..12usize], prop::bool::weighted(0.15)),
        TEXTURE_COUNT + BUFFER_COUNT,
    );
    // Most resources of a graph have its usual shape, so that some can share memory.
    (0..12usize, resources, vec(spec, 1..32))
        .prop_map(|(usual, resources, specs)| Model::new(usual, &resources, specs))
}

impl Shape {
    fn of_mip(self, mip: u32) -> [u32; 2] {
        self.size.map(|side| (side >> mip).max(1))
    }
}

impl Pass {
    pub fn places(&self) -> impl Iterator<Item = &Place> {
        self.reads.iter().chain(&self.writes).flatten()
    }

    pub fn uses(&self, resource: usize) -> bool {
        self.places().any(|place| place.resource == resource)
    }
}

impl Model {
    fn new(usual: usize, choices: &[(usize, bool)], specs: Vec<PassSpec>) -> Self {
        let resource = |(index, &(choice, _)): (usize, &(usize, bool))| {
            let (shape, clear) = match index < TEXTURE_COUNT {
                true => (TEXTURES[(usual + choice) % TEXTURES.len()], index as u32),
                false => (BUFFERS[(usual + choice) % BUFFERS.len()], 0),
            };
            let parts = vec![vec![None; shape.mips as usize]; shape.layers as usize];
            Resource { shape, clear, exported: false, versions: vec![Version { writer: None, parts }] }
        };
        let mut model =
            Self { resources: choices.iter().enumerate().map(resource).collect(), passes: vec![] };
        specs.into_iter().for_each(|spec| model.add(spec));
        for (resource, &(_, exported)) in model.resources.iter_mut().zip(choices).take(TEXTURE_COUNT) {
            resource.exported = exported && resource.versions.len() > 1;
        }
        model
    }

    /// Adds the valid part of a pass specification. The one error that it can cause is a cycle.
    fn add(&mut self, (kind, gaps, reads, [image, list]): PassSpec) {
        // Writes move on through the resources, as in a real frame, so that lives end and memory is reused.
        let recent = |index: usize| self.passes.len() / 4 + index;
        let newest = |pick: Pick, buffer| self.place((recent(pick.0), pick.1, pick.2, 0), buffer);
        let writes = match kind {
            Kind::ReadBack => [None, None],
            Kind::Draw => [image.map(|pick| newest(pick, false)), None],
            _ => [image.map(|pick| newest(pick, false)), list.map(|pick| newest(pick, true))],
        };
        let part = |place: &Place| (place.resource, place.mip, place.layer);
        let allowed = |read: &Place| {
            self.values(read).is_some() && writes.iter().flatten().all(|write| part(write) != part(read))
        };
        let mut reads = [0, 1, 2].map(|slot| {
            // The nearest earlier resource that can be read, so that few specified reads are dropped.
            let (first, mip, layer, age) = reads[slot]?;
            let nearest = (1..=TEXTURE_COUNT).rev().map(|offset| recent(first) + offset);
            nearest.map(|at| self.place((at, mip, layer, age), slot == 2)).find(allowed)
        });
        if kind == Kind::ReadBack {
            reads = [reads.into_iter().rev().flatten().next(), None, None];
        }
        let pass = Pass { kind, gaps: gaps && kind != Kind::Fill, reads, writes };
        if writes.iter().any(Option::is_some) || kind == Kind::ReadBack && reads[0].is_some() {
            writes.iter().flatten().for_each(|place| self.evaluate(&pass, place));
            self.passes.push(pass);
        }
    }

    fn place(&self, (index, mip, layer, age): Pick, buffer: bool) -> Place {
        let resource = if buffer { TEXTURE_COUNT + index % BUFFER_COUNT } else { index % TEXTURE_COUNT };
        let Resource { shape, versions, .. } = &self.resources[resource];
        let version = (versions.len() - 1).saturating_sub(age);
        Place { resource, version, mip: mip % shape.mips, layer: layer % shape.layers }
    }

    /// Makes the version that a write leaves.
    fn evaluate(&mut self, pass: &Pass, place: &Place) {
        let (number, resource) = (self.passes.len(), &self.resources[place.resource]);
        let [width, height] = resource.shape.of_mip(place.mip);
        let look_up = |slot: usize, x: u32, y: u32| {
            pass.reads[slot].map_or(0, |read| {
                let [width, height] = self.resources[read.resource].shape.of_mip(read.mip);
                self.values(&read).unwrap()[(y % height * width + x % width) as usize]
            })
        };
        let texel = |index: u32| {
            let (x, y, step) = (index % width, index / width, number as u32);
            if pass.gaps && !(x + y + step).is_multiple_of(3) {
                return self.values(place).map_or(resource.clear, |before| before[index as usize]);
            }
            let terms = [(3, look_up(0, x, y)), (5, look_up(1, x, y)), (7, look_up(2, x + y, 0))];
            let own = 1000 * (step + 1) + 10 * y + x;
            terms.iter().fold(own, |sum, &(weight, term)| sum.wrapping_add(term.wrapping_mul(weight)))
        };
        let mut parts = resource.versions[place.version].parts.clone();
        parts[place.layer as usize][place.mip as usize] = Some((0..width * height).map(texel).collect());
        self.resources[place.resource].versions.push(Version { writer: Some(number), parts });
    }

    pub fn values(&self, place: &Place) -> Option<&Vec<u32>> {
        let version = &self.resources[place.resource].versions[place.version];
        version.parts[place.layer as usize][place.mip as usize].as_ref()
    }

    /// Whether `later` depends on `earlier` through a resource.
    pub fn waits_on(&self, earlier: usize, later: usize, resource: usize) -> bool {
        let versions = &self.resources[resource].versions;
        let has = |pass: usize, step: usize, writer: usize| {
            let mut places = self.passes[pass].places().filter(|place| place.resource == resource);
            places.any(|place| versions.get(place.version + step).is_some_and(|v| v.writer == Some(writer)))
        };
        earlier != later && (has(later, 0, earlier) || has(earlier, 1, later))
    }

    pub fn waits(&self, earlier: usize, later: usize) -> bool {
        self.passes[later].places().any(|place| self.waits_on(earlier, later, place.resource))
    }

    /// Repeatedly takes the first pass with no pending dependency. `None` if there is a cycle.
    pub fn order(&self) -> Option<Vec<usize>> {
        let (mut order, mut left) = (Vec::new(), Vec::from_iter(0..self.passes.len()));
        while !left.is_empty() {
            let free = left.iter().position(|&pass| left.iter().all(|&other| !self.waits(other, pass)))?;
            order.push(left.remove(free));
        }
        Some(order)
    }

    /// Whether a pass contributes to an output of the frame.
    pub fn needed(&self) -> Vec<bool> {
        let mut needed = vec![false; self.passes.len()];
        for (index, pass) in self.passes.iter().enumerate().rev() {
            let exports = pass.writes.iter().flatten().any(|place| self.resources[place.resource].exported);
            let wrote =
                |place: &Place| self.resources[place.resource].versions[place.version].writer == Some(index);
            let feeds =
                self.passes.iter().zip(&needed).any(|(other, &live)| live && other.places().any(wrote));
            needed[index] = pass.kind == Kind::ReadBack || exports || feeds;
        }
        needed
    }
}
