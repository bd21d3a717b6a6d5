//! Which passes run, and which of their writes anybody sees.

use crate::declare::{Access, Topology};

/// Why a pass runs, if it does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fate {
    /// It writes a resource that outlives the frame, or reads one back.
    Output {
        resource: u32,
    },
    /// A live pass uses what it writes.
    Needed {
        by: u32,
        resource: u32,
    },
    /// Nobody needs it, but culling is off.
    Spared,
    Dropped,
}

/// Walks back from the outputs.
pub(super) fn fates(topology: &Topology, order: &[usize], cull: bool) -> Vec<Fate> {
    let mut fates = vec![if cull { Fate::Dropped } else { Fate::Spared }; order.len()];
    for &pass in order.iter().rev() {
        let uses = topology.uses_of(pass);
        let output = uses.iter().find(|used| {
            used.access == Access::ReadBack
                || used.access.writes() && !topology.resources[used.resource as usize].transient
        });
        if let Some(used) = output {
            fates[pass] = Fate::Output { resource: used.resource };
        }
        if fates[pass] != Fate::Dropped {
            for used in uses {
                if let Some(writer) =
                    topology.versions[used.version as usize].writer.filter(|&writer| writer != used.pass)
                {
                    fates[writer as usize] = Fate::Needed { by: used.pass, resource: used.resource };
                }
            }
        }
    }
    fates
}

/// For each use, the next live pass that uses the same resource.
pub(super) fn next_users(topology: &Topology, order: &[usize], fates: &[Fate]) -> Vec<Option<u32>> {
    let (mut by_use, mut by_resource) =
        (vec![None; topology.uses.len()], vec![None; topology.resources.len()]);
    for &pass in order.iter().rev().filter(|&&pass| fates[pass] != Fate::Dropped) {
        for index in topology.passes[pass].clone() {
            by_use[index] = by_resource[topology.uses[index].resource as usize];
        }
        for used in topology.uses_of(pass) {
            by_resource[used.resource as usize] = Some(used.pass);
        }
    }
    by_use
}
