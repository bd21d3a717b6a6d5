//! Textures that outlive a frame, under their names: persistent, history and exported ones.

use foldhash::HashMap;
use wgpu::TextureUsages;

use super::memory::create_texture;
use crate::{
    Graph,
    declare::{Layout, Origin, Shape},
};

#[derive(Default)]
pub(super) struct Kept {
    pairs: HashMap<String, Pair>,
    pub created: usize,
}

/// Each half is made when it is first asked for.
struct Pair {
    layout: Layout,
    /// What was written last.
    latest: Option<wgpu::Texture>,
    /// For a frame that writes anew while it reads the latest.
    spare: Option<wgpu::Texture>,
}

impl Kept {
    /// The memory of a live resource. They must be asked for in the graph's order.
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
        // A history goes by the name of its current half, which follows the previous one.
        let name = &names[index + usize::from(matches!(resource.origin, Origin::Previous))];
        let empty = || Pair { layout, latest: None, spare: None };
        let pair = self.pairs.entry(name.clone()).or_insert_with(empty);
        if pair.layout != layout {
            *pair = empty();
        }
        let swaps = match resource.origin {
            Origin::Current => true,
            // The caller may have handed the last export back in.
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
        self.pairs.remove(name);
    }

    pub fn bytes(&self) -> u64 {
        let halves = |pair: &Pair| pair.latest.iter().chain(&pair.spare).count() as u64;
        self.pairs.values().map(|pair| halves(pair) * Shape::Texture(pair.layout).bytes()).sum()
    }
}

/// All that the format allows, since later frames may use the texture in new ways.
fn usage(device: &wgpu::Device, format: wgpu::TextureFormat) -> TextureUsages {
    let useful = TextureUsages::COPY_SRC
        | TextureUsages::TEXTURE_BINDING
        | TextureUsages::STORAGE_BINDING
        | TextureUsages::RENDER_ATTACHMENT;
    useful & format.guaranteed_format_features(device.features()).allowed_usages
}
