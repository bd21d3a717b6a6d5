//! The forward pass: transparent meshes, lit and blended into the colour from back to front.

use glam::Vec3;
use specula_ecs::{Liquid, Material, culling::Batch, records::MeshBatch};
use specula_framegraph::Graph;
use wgpu::{CompareFunction, Face};

use crate::{
    draw::{
        blend::{Blend, TransparentDraw},
        color_mips, hi_z,
        meshes::{Variant, draw_batches},
        roughness,
    },
    frame::{step::BuiltInStep, view::ViewFrame},
    shader::TRANSPARENT,
};

pub(super) const STEP: BuiltInStep = BuiltInStep::new(declare).requesting(request);

/// The nearest few refracting meshes get a fresh copy of the colour. Farther ones show only what was drawn before their copy.
const FRESH_COPIES: usize = 3;

fn request(view: &mut ViewFrame<'_>) {
    for batch in &view.scene.frame.translucents(view.index).batches {
        let material = &view.scene.assets.material(batch.key).material;
        view.requests.hi_z |= needs_ssr(view, batch.key, true);
        view.requests.glossy_mirrors |=
            matches!(material.liquid, Some(Liquid::Film(_))) && material.roughness > 0.0;
    }
}

fn declare<'f>(graph: &mut Graph<'f>, view: &mut ViewFrame<'f>) {
    let order = view.scene.frame.translucents(view.index);
    if order.batches.is_empty() {
        return;
    }
    let meshes = view.scene.list(graph, view.index, order.instances[..].into());
    let (assets, flipped) = (view.scene.assets, view.view.flipped());
    let max_roughness = view.scene.settings.screen_space.max_roughness;
    let refracting = move |batch: &Batch<MeshBatch>| refracts(&assets.material(batch.key).material);
    let (all, mut starts) = runs(&order.batches, refracting);
    while let Some(start) = starts.pop() {
        let batches = all[start..starts.last().copied().unwrap_or(all.len())].to_vec();
        let ssr = batches.iter().any(|batch| needs_ssr(view, batch.key, view.bindings.is_set("MIRRORS")));
        if ssr {
            hi_z::ensure(graph, view);
        }
        let backdrop =
            (ssr || batches.iter().any(refracting)).then(|| color_mips::of_view(graph, "backdrop", view, 1));
        let pass = graph
            .raster("transparent", &TRANSPARENT)
            .read("color_mips", backdrop)
            .with(view)
            .color(&mut view.color)
            .depth_test(view.depth, CompareFunction::GreaterEqual);
        draw_batches(pass, &view.scene, &meshes, batches.into(), Vec::new(), move |batch, material| {
            let variant = Variant::of(batch, material, flipped);
            // The back faces of a closed shape go first.
            let culled_faces = [material.double_sided.then_some(Face::Front), Some(Face::Back)];
            let draws = draws_of(material, is_smooth(material, max_roughness));
            (culled_faces.into_iter().flatten()).flat_map(move |face| {
                draws.into_iter().flatten().map(move |draw| Variant {
                    culled: Some(face),
                    transparent: Some(draw),
                    ..variant
                })
            })
        });
    }
}

fn is_smooth(material: &Material, max_roughness: f32) -> bool {
    roughness::of_material(material).is_some_and(|range| *range.start() < max_roughness)
}

fn needs_ssr(view: &ViewFrame<'_>, batch: MeshBatch, mirrors_drawn: bool) -> bool {
    let max_roughness = view.scene.settings.screen_space.max_roughness;
    is_smooth(&view.scene.assets.material(batch).material, max_roughness)
        && !roughness::is_mirrored(view, batch, mirrors_drawn)
}

/// Splits the batches where the colour is copied anew. Returns them, and the index after each copy, last first.
fn runs(
    batches: &[Batch<MeshBatch>],
    refracts: impl Fn(&Batch<MeshBatch>) -> bool,
) -> (Vec<Batch<MeshBatch>>, Vec<usize>) {
    let nearest =
        batches.iter().rev().filter(|batch| refracts(batch)).flat_map(|batch| batch.instances.clone().rev());
    let firsts: Vec<_> = nearest.filter(|&instance| instance > 0).take(FRESH_COPIES).collect();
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

fn refracts(material: &Material) -> bool {
    match material.liquid {
        Some(Liquid::Water(water)) => water.wave_height > 0.0,
        Some(Liquid::Film(_)) => false,
        None => {
            material.transmission > 0.0 && (material.roughness > 0.0 || material.normal_texture.is_some())
        }
    }
}

/// One draw, or two for coloured glass. `ssr` goes by the material alone, so that all views share its pipelines.
fn draws_of(material: &Material, ssr: bool) -> [Option<TransparentDraw>; 2] {
    let over = TransparentDraw {
        blend: Blend::Over,
        water: matches!(material.liquid, Some(Liquid::Water(_))),
        film: matches!(material.liquid, Some(Liquid::Film(_))),
        refracted: refracts(material),
        material_layers: material.clearcoat.strength > 0.0 || material.sheen.color != Vec3::ZERO,
        ssr,
    };
    let filter = TransparentDraw { blend: Blend::Filter, ssr: false, ..over };
    match material.is_transmissive() && !over.refracted {
        true => [Some(filter), Some(TransparentDraw { blend: Blend::Add, ..over })],
        false => [Some(over), None],
    }
}
