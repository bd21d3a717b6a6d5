//! From edges to a plan, in pure stages. Time is linear in the passes, but for a heap.

mod liveness;
mod memory;
mod order;

pub(crate) use liveness::Fate;
pub(crate) use memory::{Allocation, Life, Usage};
pub(crate) use order::Dag;

use crate::{Error, Graph, declare::Topology};

/// Savings that can be turned off, to see whether a fault is theirs. The picture is the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    /// Drops passes whose results nobody sees.
    pub cull_passes: bool,
    /// Lets resources that never live at once share memory.
    pub reuse: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { cull_passes: true, reuse: true }
    }
}

/// Plans graphs, and keeps the last plan for as long as the edges stay the same.
#[derive(Default)]
pub struct Compiler {
    /// For the graphs to come.
    pub options: Options,
    planned: Option<(Topology, Options)>,
    plan: Plan,
}

#[derive(Default)]
pub(crate) struct Plan {
    pub dag: Dag,
    /// Every pass, the dropped ones too.
    pub order: Vec<usize>,
    /// By pass.
    pub fates: Vec<Fate>,
    /// By use: the next live pass that uses the resource. An attachment with none is discarded.
    pub next_users: Vec<Option<u32>>,
    /// By resource; `None` if no live pass uses it.
    pub lives: Vec<Option<Life>>,
    pub allocations: Vec<Allocation>,
}

impl Compiler {
    /// Checks and plans a graph, with no device. An [`Executor`](crate::Executor) does so by itself.
    pub fn compile(&mut self, graph: &Graph<'_>) -> Result<(), Error> {
        self.plan(graph).map(drop)
    }

    pub(crate) fn plan(&mut self, graph: &Graph<'_>) -> Result<&Plan, Error> {
        if let Some(mistake) = &graph.mistake {
            return Err(mistake.clone());
        }
        graph.check_finished()?;
        let (topology, options) = (&graph.topology, self.options);
        if self.planned.as_ref().is_none_or(|(edges, chosen)| edges != topology || *chosen != options) {
            let dag = order::dependencies(topology);
            let order = order::sort(&dag).map_err(|cycle| cycle.named(graph))?;
            let fates = liveness::fates(topology, &order, options.cull_passes);
            let next_users = liveness::next_users(topology, &order, &fates);
            let mut lives = memory::lives(topology, &order, &fates);
            let allocations = memory::allocate(topology, &order, &mut lives, options.reuse);
            self.plan = Plan { dag, order, fates, next_users, lives, allocations };
            self.planned = Some((topology.clone(), options));
        }
        Ok(&self.plan)
    }
}

impl Plan {
    pub fn live_passes(&self) -> impl Iterator<Item = usize> {
        self.order.iter().copied().filter(|&pass| self.fates[pass] != Fate::Dropped)
    }

    /// Whether anybody sees what the `index`th use writes.
    pub fn stores(&self, topology: &Topology, index: usize) -> bool {
        self.next_users[index].is_some()
            || !topology.resources[topology.uses[index].resource as usize].transient
    }
}
