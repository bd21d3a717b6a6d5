//! One group as a graph of its own, with the rest of the frame reduced to what goes in and out.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::{
    Report,
    tree::{Member, Tree},
};

/// Each member has ports of its own. One port for a shadow map would trail an arrow to every view.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Node {
    Member(Member),
    /// All that comes to the node at this place from passes outside the group.
    Inputs(usize),
    /// All that goes from the node at this place to passes outside the group, or outlives the frame.
    Outputs(usize),
}

/// All the edges from one node to another.
#[derive(Default)]
pub(super) struct Bundle {
    pub resources: Vec<usize>,
    /// Whether any of them carries data.
    pub data: bool,
}

pub(super) struct Level {
    pub nodes: Vec<Node>,
    /// By the places of their two nodes.
    pub bundles: BTreeMap<[usize; 2], Bundle>,
}

impl Level {
    /// `results` are those of [`results`].
    pub fn new(tree: &Tree, branch: usize, results: &[(usize, usize)]) -> Self {
        let members = &tree.branches[branch].members;
        let mut level =
            Self { nodes: members.iter().copied().map(Node::Member).collect(), bundles: BTreeMap::new() };
        let mut holders = HashMap::default();
        for (node, &member) in members.iter().enumerate() {
            holders.extend(tree.passes(member).into_iter().map(|pass| (pass, node)));
        }
        for link in &tree.links {
            let ends = match (holders.get(&link.from), holders.get(&link.to)) {
                (Some(&from), Some(&to)) if from != to => [from, to],
                (None, Some(&to)) => [level.port(Node::Inputs(to)), to],
                (Some(&from), None) => [from, level.port(Node::Outputs(from))],
                _ => continue,
            };
            level.connect(ends, link.resource, link.data);
        }
        for &(pass, resource) in results {
            if let Some(&from) = holders.get(&pass) {
                let to = level.port(Node::Outputs(from));
                level.connect([from, to], resource, true);
            }
        }
        level
    }

    fn port(&mut self, port: Node) -> usize {
        self.nodes.iter().position(|&node| node == port).unwrap_or_else(|| {
            self.nodes.push(port);
            self.nodes.len() - 1
        })
    }

    fn connect(&mut self, ends: [usize; 2], resource: usize, data: bool) {
        let bundle = self.bundles.entry(ends).or_default();
        bundle.data |= data;
        if !bundle.resources.contains(&resource) {
            bundle.resources.push(resource);
        }
    }
}

/// Each written resource that outlives the frame, after the pass that writes it last.
pub(super) fn results(report: &Report) -> Vec<(usize, usize)> {
    let mut writers = HashMap::default();
    for (place, pass) in report.passes.iter().enumerate().filter(|(_, pass)| !pass.culled) {
        writers.extend(pass.writes.iter().map(|used| (&used.resource, place)));
    }
    let lasting = report.resources.iter().zip(0..).filter(|(resource, _)| resource.allocation.is_none());
    lasting.filter_map(|(resource, place)| Some((*writers.get(&resource.name)?, place))).collect()
}
