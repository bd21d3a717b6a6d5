//! The dependency DAG of passes, and its topological sort.

use std::{cmp::Reverse, collections::BinaryHeap};

use petgraph::{
    Direction::Incoming,
    algo::{astar, kosaraju_scc},
    graph::{DiGraph, NodeIndex},
};

use crate::{
    declare::{graph::Graph, topology::Topology},
    error::Error,
};

/// A node for each pass. An edge holds the index of the resource that causes the dependency.
pub(crate) type Dag = DiGraph<(), u32>;

/// Passes that wait for each other, each with the resource that leads to the next.
pub(super) struct Cycle(Vec<(u32, u32)>);

/// A version's readers come after its writer, and before the pass that overwrites it.
pub(super) fn dependencies(topology: &Topology) -> Dag {
    let mut dag = Dag::with_capacity(topology.passes.len(), topology.uses.len());
    for _ in &topology.passes {
        dag.add_node(());
    }
    for used in &topology.uses {
        let (version, other) = (topology.versions[used.version as usize], |pass: &u32| *pass != used.pass);
        if let Some(writer) = version.writer.filter(other) {
            dag.add_edge(writer.into(), used.pass.into(), used.resource);
        }
        if let Some(overwriter) = version.overwriter.filter(other) {
            dag.add_edge(used.pass.into(), overwriter.into(), used.resource);
        }
    }
    dag
}

/// Kahn's algorithm. Among ready passes the first declared runs first, so a frame runs in the order of its code.
pub(super) fn sort(dag: &Dag) -> Result<Vec<usize>, Cycle> {
    if dag.raw_edges().iter().all(|edge| edge.source() < edge.target()) {
        return Ok((0..dag.node_count()).collect());
    }
    let mut waits: Vec<_> =
        dag.node_indices().map(|pass| dag.edges_directed(pass, Incoming).count()).collect();
    let mut ready: BinaryHeap<_> =
        dag.node_indices().filter(|pass| waits[pass.index()] == 0).map(Reverse).collect();
    let mut order = Vec::with_capacity(waits.len());
    while let Some(Reverse(pass)) = ready.pop() {
        order.push(pass.index());
        for next in dag.neighbors(pass) {
            waits[next.index()] -= 1;
            if waits[next.index()] == 0 {
                ready.push(Reverse(next));
            }
        }
    }
    if order.len() == waits.len() {
        Ok(order)
    } else {
        Err(cycle(dag).expect("only a cycle keeps passes waiting"))
    }
}

/// The shortest cycle through the first pass that is in one.
fn cycle(dag: &Dag) -> Option<Cycle> {
    let start = kosaraju_scc(dag).into_iter().find(|component| component.len() > 1)?.into_iter().min()?;
    let closes = |pass: NodeIndex| dag.contains_edge(pass, start);
    let (_, path) = astar(dag, start, closes, |_| 1, |_| 0)?;
    let steps = path.iter().zip(path.iter().cycle().skip(1));
    steps
        .map(|(&from, &to)| Some((from.index() as u32, dag[dag.find_edge(from, to)?])))
        .collect::<Option<_>>()
        .map(Cycle)
}

impl Cycle {
    pub fn named(self, graph: &Graph<'_>) -> Error {
        let (passes, resources) = (graph.pass_names(), graph.resource_names());
        let step = |(pass, resource): (u32, u32)| {
            (passes[pass as usize].clone(), resources[resource as usize].clone())
        };
        Error::Cycle(self.0.into_iter().map(step).collect())
    }
}
