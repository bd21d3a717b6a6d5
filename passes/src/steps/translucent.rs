//! Translucent meshes, lit and blended into the colour from back to front.

use glam::Vec3;
use specula_ecs::{Batch, Liquid, Material, MeshBatch};
use specula_framegraph::Graph;
use wgpu::{BlendComponent, BlendFactor, BlendOperation, BlendState, CompareFunction, Face};

use super::{
    gloss,
    meshes::{Variant, draw_batches},
};
use crate::{
    ViewFrame,
    demand::{Demand, Roughness},
    shader::BuiltIn,
};

pub(crate) static TRANSLUCENT: BuiltIn = BuiltIn::new("translucent");

/// How often a view copies its colour anew for something that bends it. The nearest get those, and
/// the others show only what was drawn before their copy.
const FRESH_PICTURES: usize = 3;

pub(crate) fn translucent<'f>(graph: &mut Graph<'f>, view: &mut ViewFrame<'f>) {
    let order = view.scene.frame.translucents(view.index);
    if order.batches.is_empty() {
        return;
    }
    let meshes = view.scene.list(graph, view.index, order.instances[..].into());
    let (assets, flipped) = (view.scene.assets, view.view.flipped());
    let material = move |batch: &Batch<MeshBatch>| &assets.material(batch.key).material;
    let (all, mut starts) = runs(&order.batches, |batch| bends(material(batch)));
    while let Some(start) = starts.pop() {
        let batches = all[start..starts.last().copied().unwrap_or(all.len())].to_vec();
        let traced = batches.iter().any(|batch| Demand::of_batch(view, batch.key, None).pyramid);
        let picture = (traced || batches.iter().map(material).any(bends))
            .then(|| gloss::picture(graph, "backdrop", view, 1));
        let max_roughness = view.scene.settings.screen_space.max_roughness;
        let pass = graph
            .raster("translucent", &TRANSLUCENT)
            .read("picture", picture)
            .with(view)
            .color(&mut view.color)
            .depth_test(view.depth, CompareFunction::GreaterEqual);
        draw_batches(pass, &view.scene, &meshes, batches.into(), Vec::new(), move |batch, material| {
            let look = Variant::of(batch, material, flipped);
            // The far side of a closed shape goes first.
            let hidden_sides = [material.double_sided.then_some(Face::Front), Some(Face::Back)];
            let layers =
                Layer::all_of(material, Roughness::of_material(material).is_traced(material, max_roughness));
            (hidden_sides.into_iter().flatten()).flat_map(move |side| {
                layers.into_iter().flatten().map(move |layer| Variant {
                    culled: Some(side),
                    layer: Some(layer),
                    ..look
                })
            })
        });
    }
}

/// The batches, with those that start from a fresh copy split off; and where each copy is made, from the last.
fn runs(
    batches: &[Batch<MeshBatch>],
    bends: impl Fn(&Batch<MeshBatch>) -> bool,
) -> (Vec<Batch<MeshBatch>>, Vec<usize>) {
    let nearest =
        batches.iter().rev().filter(|batch| bends(batch)).flat_map(|batch| batch.instances.clone().rev());
    let firsts: Vec<_> = nearest.filter(|&instance| instance > 0).take(FRESH_PICTURES).collect();
    let (mut split, mut starts) = (Vec::new(), vec![0]);
    for Batch { key, instances } in batches {
        let mut rest = instances.clone();
        for &first in firsts.iter().rev().filter(|first| instances.contains(first)) {
            split.extend((rest.start < first).then_some(Batch { key: *key, instances: rest.start..first }));
            starts.insert(0, split.len());
            rest.start = first;
        }
        split.push(Batch { key: *key, instances: rest });
    }
    (split, starts)
}

fn bends(material: &Material) -> bool {
    match material.liquid {
        Some(Liquid::Water(water)) => water.wave_height > 0.0,
        Some(Liquid::Film(_)) => false,
        None => {
            material.transmission > 0.0 && (material.roughness > 0.0 || material.normal_texture.is_some())
        }
    }
}

/// One draw of a translucent surface.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Layer {
    blend: Blend,
    water: bool,
    film: bool,
    bent: bool,
    finished: bool,
    traced: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Blend {
    Over,
    Filter,
    Add,
}

impl Layer {
    /// `traced` goes by the material alone, so that all views share its pipelines.
    fn all_of(material: &Material, traced: bool) -> [Option<Self>; 2] {
        let (water, film) = (
            matches!(material.liquid, Some(Liquid::Water(_))),
            matches!(material.liquid, Some(Liquid::Film(_))),
        );
        let over = Self {
            blend: Blend::Over,
            water,
            film,
            bent: bends(material),
            finished: material.clearcoat.strength > 0.0 || material.sheen.color != Vec3::ZERO,
            traced,
        };
        let filter = Self { blend: Blend::Filter, traced: false, ..over };
        match material.is_clear() && !over.bent {
            true => [Some(filter), Some(Self { blend: Blend::Add, ..over })],
            false => [Some(over), None],
        }
    }

    pub fn apply(self, pipeline: &mut specula_framegraph::Pipeline) {
        let (src_factor, dst_factor) = match self.blend {
            Blend::Over => (BlendFactor::One, BlendFactor::OneMinusSrcAlpha),
            Blend::Filter => (BlendFactor::Zero, BlendFactor::Src),
            Blend::Add => (BlendFactor::One, BlendFactor::One),
        };
        let color = BlendComponent { src_factor, dst_factor, operation: BlendOperation::Add };
        let alpha = BlendComponent { src_factor: BlendFactor::Zero, dst_factor: BlendFactor::One, ..color };
        pipeline.blend = Some(BlendState { color, alpha });
        // What lies in an opaque surface is on top of it.
        pipeline.depth_bias = wgpu::DepthBiasState { constant: 16, slope_scale: 1.0 / 32.0, clamp: 0.0 };
        // A filter shows no reflection, so views with and without mirrors share it.
        if self.blend == Blend::Filter {
            pipeline.set_constant("MIRRORS", false);
        }
        pipeline.set_constant("FILTER", self.blend == Blend::Filter);
        pipeline.set_constant("WATER", self.water);
        pipeline.set_constant("FILM", self.film);
        pipeline.set_constant("FINISHED", self.finished);
        pipeline.set_constant("BENT", self.bent);
        pipeline.set_constant("TRACED", self.traced);
    }
}
