//! Textures that outlive a frame: persistent, history and exported ones.

use foldhash::HashMap;
use wgpu::TextureUsages;

use super::{cache::MAX_IDLE_RUNS, create::create_texture};
use crate::{
    declare::{
        graph::{Graph, Origin, Owner, Resource},
        pass::Name,
        topology::Shape,
    },
    resource::desc::Layout,
};

#[derive(Default)]
pub(super) struct PersistentTextures {
    pairs: HashMap<Key, Pair>,
    pub created: usize,
}

#[derive(PartialEq, Eq, Hash)]
enum Key {
    FullName(String),
    /// A history's owner, its name with no group, and the number of earlier histories that have both.
    Owned(u64, Name, usize),
}

/// A ping-pong pair. Each texture is created on its first use.
struct Pair {
    layout: Layout,
    /// The texture that was written last.
    latest: Option<wgpu::Texture>,
    /// The other texture, for a frame that writes while it reads the latest.
    spare: Option<wgpu::Texture>,
    idle_runs: u32,
}

impl PersistentTextures {
    /// The texture of a live resource. Call it in the order of the graph's resources.
    pub fn texture(
        &mut self,
        device: &wgpu::Device,
        graph: &Graph<'_>,
        index: usize,
        names: &[String],
        imports: &[&wgpu::Texture],
    ) -> wgpu::Texture {
        let resource = &graph.resources[index];
        let layout = resource.desc.expect("only textures are kept").layout();
        // A history is keyed by its current half, whose index follows the previous half's.
        let named = index + usize::from(matches!(resource.origin, Origin::Previous));
        let name = &names[named];
        let empty = || Pair { layout, latest: None, spare: None, idle_runs: 0 };
        let pair = self.pairs.entry(Key::of(graph, named, name)).or_insert_with(empty);
        pair.idle_runs = 0;
        if pair.layout != layout {
            *pair = empty();
        }
        let swaps = match resource.origin {
            Origin::Current => true,
            // The caller may have imported the last export into this graph.
            Origin::Exported { .. } => pair.latest.as_ref().is_some_and(|latest| imports.contains(&latest)),
            _ => false,
        };
        if swaps {
            std::mem::swap(&mut pair.latest, &mut pair.spare);
        }
        let create = || {
            self.created += 1;
            create_texture(device, &layout, usage(device, layout.format), name)
        };
        pair.latest.get_or_insert_with(create).clone()
    }

    pub fn forget(&mut self, name: &str) {
        self.pairs.remove(&Key::FullName(name.into()));
    }

    /// Frees the histories that their owners have stopped using.
    pub fn age_owned(&mut self) {
        self.pairs.retain(|key, pair| {
            pair.idle_runs += u32::from(matches!(key, Key::Owned(..)));
            pair.idle_runs <= MAX_IDLE_RUNS
        });
    }

    pub fn bytes(&self) -> u64 {
        let halves = |pair: &Pair| pair.latest.iter().chain(&pair.spare).count() as u64;
        self.pairs.values().map(|pair| halves(pair) * Shape::Texture(pair.layout).bytes()).sum()
    }
}

impl Key {
    fn of(graph: &Graph<'_>, index: usize, full_name: &str) -> Self {
        fn owned<'r>(resource: &'r Resource<'_>) -> Option<(u64, &'r Name)> {
            match (&resource.origin, resource.owner) {
                (Origin::Current, Owner::Id(owner)) => Some((owner, &resource.name)),
                _ => None,
            }
        }
        let Some(own @ (owner, name)) = owned(&graph.resources[index]) else {
            return Self::FullName(full_name.into());
        };
        let same_name = graph.resources[..index].iter().filter(|earlier| owned(earlier) == Some(own));
        Self::Owned(owner, name.clone(), same_name.count())
    }
}

/// Every usage that the format allows, since later frames may use the texture in new ways.
fn usage(device: &wgpu::Device, format: wgpu::TextureFormat) -> TextureUsages {
    let useful = TextureUsages::COPY_SRC
        | TextureUsages::TEXTURE_BINDING
        | TextureUsages::STORAGE_BINDING
        | TextureUsages::RENDER_ATTACHMENT;
    useful & format.guaranteed_format_features(device.features()).allowed_usages
}
