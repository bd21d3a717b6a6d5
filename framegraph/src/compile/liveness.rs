//! Dead pass culling, and the next user of each resource, which decides store operations.

use crate::declare::topology::{Access, Topology};

/// The reason that a pass runs, or that it is culled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Liveness {
    /// The pass writes a resource that outlives the frame, or reads one back.
    Output {
        resource: u32,
    },
    /// A live pass uses one of its outputs.
    Needed {
        by: u32,
        resource: u32,
    },
    /// Its outputs are unused, but pass culling is off.
    CullingOff,
    Culled,
}

/// Marks the live passes, walking backwards from the frame's outputs.
pub(super) fn liveness(topology: &Topology, order: &[usize], cull: bool) -> Vec<Liveness> {
    let mut liveness = vec![if cull { Liveness::Culled } else { Liveness::CullingOff }; order.len()];
    for &pass in order.iter().rev() {
        let uses = topology.uses_of(pass);
        let output = uses.iter().find(|used| {
            used.access == Access::ReadBack
                || used.access.writes() && !topology.resources[used.resource as usize].transient
        });
        if let Some(used) = output {
            liveness[pass] = Liveness::Output { resource: used.resource };
        }
        if liveness[pass] != Liveness::Culled {
            for used in uses {
                if let Some(writer) =
                    topology.versions[used.version as usize].writer.filter(|&writer| writer != used.pass)
                {
                    liveness[writer as usize] = Liveness::Needed { by: used.pass, resource: used.resource };
                }
            }
        }
    }
    liveness
}

/// For each use, the next live pass that uses the same resource.
pub(super) fn next_users(topology: &Topology, order: &[usize], liveness: &[Liveness]) -> Vec<Option<u32>> {
    let (mut by_use, mut by_resource) =
        (vec![None; topology.uses.len()], vec![None; topology.resources.len()]);
    for &pass in order.iter().rev().filter(|&&pass| liveness[pass] != Liveness::Culled) {
        for index in topology.passes[pass].clone() {
            by_use[index] = by_resource[topology.uses[index].resource as usize];
        }
        for used in topology.uses_of(pass) {
            by_resource[used.resource as usize] = Some(used.pass);
        }
    }
    by_use
}
