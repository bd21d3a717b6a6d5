//! Puts a plan into words.

use petgraph::{Direction::Incoming, visit::EdgeRef};

use super::{Decision, Edge, FORMAT_VERSION, Group, Memory, Pass, Report, Resource, TextureShape, Use};
use crate::{
    Compiler, Error, Graph,
    compile::{Fate, Life, Plan},
    declare::{Access, Bound, Origin, Shape, Work},
};

impl Graph<'_> {
    /// Plans the graph with the default options, and explains the plan. It needs no device.
    pub fn report(&self) -> Result<Report, Error> {
        Compiler::default().report(self)
    }
}

impl Compiler {
    /// Plans a graph, and explains the plan.
    pub fn report(&mut self, graph: &Graph<'_>) -> Result<Report, Error> {
        Ok(describe(graph, self.plan(graph)?))
    }
}

struct Describer<'d, 'a> {
    graph: &'d Graph<'a>,
    plan: &'d Plan,
    passes: Vec<String>,
    resources: Vec<String>,
    groups: Vec<String>,
    /// By version: its number among those of its resource.
    numbers: Vec<u32>,
    /// By allocation: its resources, in the order of their lives.
    occupants: Vec<Vec<(Life, usize)>>,
}

pub(crate) fn describe(graph: &Graph<'_>, plan: &Plan) -> Report {
    let describer = Describer::new(graph, plan);
    let mut named = vec![false; graph.resources.len()];
    graph.topology.uses.iter().for_each(|used| named[used.resource as usize] = true);
    let shape = |&(_, resource): &(Life, usize)| graph.topology.resources[resource].shape.bytes();
    let group = |index: usize| Group {
        name: describer.groups[index].clone(),
        parent: describer.group(graph.groups[index].parent),
    };
    Report {
        format_version: FORMAT_VERSION,
        passes: plan.order.iter().map(|&pass| describer.pass(pass)).collect(),
        resources: (0..named.len())
            .filter(|&index| named[index])
            .map(|index| describer.resource(index))
            .collect(),
        groups: (1..graph.groups.len()).map(group).collect(),
        memory: Memory {
            with_reuse: plan.allocations.iter().map(|allocation| allocation.shape.bytes()).sum(),
            without_reuse: describer.occupants.iter().flatten().map(shape).sum(),
        },
        tables: Vec::new(),
    }
}

impl<'d, 'a> Describer<'d, 'a> {
    fn new(graph: &'d Graph<'a>, plan: &'d Plan) -> Self {
        let mut counts = vec![0; graph.resources.len()];
        let numbers = graph.topology.versions.iter().map(|version| {
            counts[version.resource as usize] += 1;
            counts[version.resource as usize] - 1
        });
        let mut occupants = vec![Vec::new(); plan.allocations.len()];
        for (resource, life) in plan.lives.iter().enumerate() {
            if let &Some(life @ Life { allocation: Some(allocation), .. }) = life {
                occupants[allocation].push((life, resource));
            }
        }
        occupants.iter_mut().for_each(|sharers| sharers.sort_by_key(|(life, _)| life.first));
        let (passes, resources, groups) = (graph.pass_names(), graph.resource_names(), graph.group_names());
        Self { graph, plan, passes, resources, groups, numbers: numbers.collect(), occupants }
    }

    fn group(&self, group: usize) -> Option<String> {
        (group > 0).then(|| self.groups[group].clone())
    }

    fn pass(&self, index: usize) -> Pass {
        let (pass, topology) = (&self.graph.passes[index], &self.graph.topology);
        let uses = |writes: bool| {
            let chosen =
                topology.passes[index].clone().filter(|&used| topology.uses[used].access.writes() == writes);
            chosen.map(|used| self.use_of(used)).collect()
        };
        let edges = self.plan.dag.edges_directed((index as u32).into(), Incoming).map(|edge| {
            let (earlier, resource) = (edge.source().index(), *edge.weight());
            let data = topology
                .uses_of(earlier)
                .iter()
                .any(|used| used.resource == resource && used.access.writes());
            Edge {
                pass: self.passes[earlier].clone(),
                resource: self.resources[resource as usize].clone(),
                data,
            }
        });
        let mut after: Vec<_> = edges.collect();
        after.sort();
        after.dedup();
        let kind = match pass.work {
            Work::Raster { .. } => "raster",
            Work::Compute { .. } => "compute",
            Work::Clear => "clear",
            Work::ReadBack(_) => "read_back",
        };
        Pass {
            name: self.passes[index].clone(),
            group: self.group(pass.group),
            kind: kind.into(),
            culled: self.plan.fates[index] == Fate::Dropped,
            why: self.why_it_runs(index),
            reads: uses(false),
            writes: uses(true),
            after,
            cpu_us: None,
            gpu_us: None,
        }
    }

    fn why_it_runs(&self, pass: usize) -> String {
        let name = |resource: u32| &self.resources[resource as usize];
        match self.plan.fates[pass] {
            Fate::Output { resource } if matches!(self.graph.passes[pass].work, Work::ReadBack(_)) => {
                format!("runs because the caller reads `{}` back", name(resource))
            }
            Fate::Output { resource } => {
                format!("runs because it writes `{}`, which outlives the frame", name(resource))
            }
            Fate::Needed { by, resource } => {
                format!("runs because `{}` uses its `{}`", self.passes[by as usize], name(resource))
            }
            Fate::Spared => "runs because pass culling is off".into(),
            Fate::Dropped => {
                let writes = self.graph.topology.uses_of(pass).iter().filter(|used| used.access.writes());
                match writes.map(|used| format!("`{}`", name(used.resource))).collect::<Vec<_>>() {
                    written if written.is_empty() => "dropped because it writes nothing".into(),
                    written => format!("dropped because no pass that runs uses its {}", written.join(" or ")),
                }
            }
        }
    }

    fn use_of(&self, index: usize) -> Use {
        let used = &self.graph.topology.uses[index];
        let (pass, desc) =
            (&self.graph.passes[used.pass as usize], self.graph.resources[used.resource as usize].desc);
        let slot =
            pass.bound.iter().position(|bound| matches!(bound, &Some(Bound::Use(other)) if other == index));
        let live_write = used.access.writes() && self.plan.fates[used.pass as usize] != Fate::Dropped;
        let access = match used.access {
            Access::Sample => "sample",
            Access::Uniform => "uniform",
            Access::StorageRead | Access::StorageWrite | Access::StorageFill => "storage",
            Access::Index => "index",
            Access::Vertex => "vertex",
            Access::Indirect => "indirect",
            Access::DepthTest => "depth_test",
            Access::ReadBack => "read_back",
            Access::Color => "color",
            Access::Depth => "depth",
        };
        Use {
            resource: self.resources[used.resource as usize].clone(),
            version: self.numbers[used.version as usize] + u32::from(used.access.writes()),
            access: access.into(),
            binding: pass.work.shader().zip(slot).map(|(shader, slot)| shader.0.slots[slot].name.clone()),
            mip: used.part.mip.filter(|_| desc.is_some_and(|desc| desc.mips > 1)),
            layer: used.part.layer.filter(|_| desc.is_some_and(|desc| desc.layers > 1)),
            load: live_write.then(|| self.load(index)),
            store: (live_write && used.access.attaches()).then(|| self.store(index)),
            pictures: Vec::new(),
        }
    }

    fn load(&self, index: usize) -> Decision {
        let used = &self.graph.topology.uses[index];
        let (op, why) = match self.graph.topology.versions[used.version as usize].writer {
            _ if matches!(self.graph.passes[used.pass as usize].work, Work::Clear) => {
                ("clear", "the pass is a clear".into())
            }
            _ if used.fresh && used.access == Access::StorageFill => {
                ("none", "the pass promises to fill it".into())
            }
            _ if used.fresh => ("clear", "nothing has written this part yet".into()),
            Some(writer) => ("load", format!("`{}` wrote it before", self.passes[writer as usize])),
            None => ("load", "it has content from outside the frame".into()),
        };
        Decision { op: op.into(), why }
    }

    fn store(&self, index: usize) -> Decision {
        let (op, why) = match self.plan.next_users[index] {
            Some(next) => ("store", format!("`{}` uses it next", self.passes[next as usize])),
            None if self.plan.stores(&self.graph.topology, index) => {
                ("store", "it outlives the frame".into())
            }
            None => ("discard", "no later pass uses it".into()),
        };
        Decision { op: op.into(), why }
    }

    fn resource(&self, index: usize) -> Resource {
        let (resource, life) = (&self.graph.resources[index], self.plan.lives[index]);
        let shape = self.graph.topology.resources[index].shape;
        let origin = match resource.origin {
            Origin::Transient => "transient",
            Origin::Upload(_) => "upload",
            Origin::ImportedTexture(_) | Origin::ImportedBuffer(_) => "imported",
            Origin::Exported { .. } => "exported",
            Origin::Persistent => "persistent",
            Origin::Previous | Origin::Current => "history",
        };
        let usage = life.map_or(Vec::new(), |life| match shape {
            Shape::Texture(_) => life.usage.texture.iter_names().map(|(name, _)| name.into()).collect(),
            Shape::Buffer { .. } => life.usage.buffer.iter_names().map(|(name, _)| name.into()).collect(),
        });
        Resource {
            name: self.resources[index].clone(),
            group: self.group(resource.group),
            origin: origin.into(),
            texture: resource.desc.map(|desc| TextureShape {
                format: format!("{:?}", desc.format),
                size: desc.size,
                mips: desc.mips,
                layers: desc.layers,
            }),
            bytes: life.map_or(0, |_| shape.bytes()),
            usage,
            lifetime: life.map(|life| [life.first, life.last]),
            allocation: life.and_then(|life| life.allocation),
            why: self.why_this_memory(index),
        }
    }

    fn why_this_memory(&self, resource: usize) -> String {
        let Some(life) = self.plan.lives[resource] else {
            return "has no memory, since no pass that runs uses it".into();
        };
        let Some(allocation) = life.allocation else {
            return "shares no memory, since it outlives the frame".into();
        };
        let sharers = &self.occupants[allocation];
        let turn = sharers.partition_point(|(other, _)| other.first < life.first);
        let pass = |place: usize| &self.passes[self.plan.order[place]];
        let shape = self.plan.allocations[allocation].shape;
        match (turn.checked_sub(1).map(|before| sharers[before]), sharers.get(turn + 1)) {
            (Some((before, other)), _) => {
                format!(
                    "reuses the memory of `{}`, which has its shape and ends at `{}`",
                    self.resources[other],
                    pass(before.last)
                )
            }
            (None, Some(&(after, other))) => {
                format!(
                    "leaves its memory to `{}`, which has its shape and starts at `{}`",
                    self.resources[other],
                    pass(after.first)
                )
            }
            _ if self.plan.allocations.iter().filter(|other| other.shape == shape).nth(1).is_none() => {
                "shares no memory, since no other transient has its shape".into()
            }
            _ => {
                "shares no memory, since the others of its shape live at the same time or found other memory"
                    .into()
            }
        }
    }
}
