//! The forward pass: transparent meshes, lit and blended into the colour from back to front.

use specula_ecs::{culling::Batch, geometry::Rect, records::MeshBatch};
use specula_framegraph::Graph;
use wgpu::{CompareFunction, Face};

use crate::{
    assets::material_traits::MaterialTraits,
    draw::{
        blend::{Blend, TransparentDraw},
        color_mips, hi_z,
    },
    frame::{step::BuiltInStep, view::ViewFrame},
    meshes::{list::DrawList, variant::Variant},
    shader::TRANSPARENT,
};

pub(super) const STEP: BuiltInStep = BuiltInStep::new(declare).requesting(request);

/// The nearest few refracting meshes get a fresh copy of the colour. Farther ones show only what was drawn before their copy.
const FRESH_COPIES: usize = 3;

fn request(view: &mut ViewFrame<'_>) {
    for batch in &view.scene.frame.translucents(view.index).batches {
        let material = view.scene.assets.material(batch.key);
        view.requests.hi_z |= needs_ssr(view, batch.key, true);
        view.requests.glossy_mirrors |=
            material.film && material.roughness().is_some_and(|range| *range.end() > 0.0);
    }
}

fn declare<'f>(graph: &mut Graph<'f>, view: &mut ViewFrame<'f>) {
    let order = view.scene.frame.translucents(view.index);
    if order.batches.is_empty() {
        return;
    }
    let assets = view.scene.assets;
    let refracts = |batch: &Batch<MeshBatch>| assets.material(batch.key).refracts;
    let (split_batches, mut starts) = split_at_copies(&order.batches, refracts);
    while let Some(start) = starts.pop() {
        let batches = &split_batches[start..starts.last().copied().unwrap_or(split_batches.len())];
        let ssr = batches.iter().any(|batch| needs_ssr(view, batch.key, view.bindings.is_set("MIRRORS")));
        if ssr {
            hi_z::ensure(graph, view);
        }
        let background =
            (ssr || batches.iter().any(refracts)).then(|| color_mips::of_view(graph, "backdrop", view, 1));
        let calls = draw_list(view, batches, &order.instances).upload(graph, &view.scene);
        let pass = graph
            .raster("transparent", &TRANSPARENT)
            .read("color_mips", background)
            .with(view)
            .color(&mut view.color);
        calls.draw(pass.depth_test(view.depth, CompareFunction::GreaterEqual), &view.scene);
    }
}

/// The draws of some batches, in the order given.
fn draw_list<'f>(view: &ViewFrame<'f>, batches: &[Batch<MeshBatch>], records: &[u32]) -> DrawList<'f> {
    let mut list = DrawList::new(view.scene.assets);
    list.begin_view(view.index, Rect { min: Default::default(), size: view.view.size });
    for Batch { key, instances } in batches {
        let material = view.scene.assets.material(*key);
        let (variant, draws) =
            (Variant::of(*key, material, view.view.flipped()), draws_of(material, is_smooth(view, material)));
        // The back faces of a closed shape go first.
        let culled_faces =
            [material.double_sided.then_some(Face::Front), Some(Face::Back)].into_iter().flatten();
        let variants = culled_faces.flat_map(|face| {
            draws.into_iter().flatten().map(move |draw| Variant {
                culled: Some(face),
                transparent: Some(draw),
                ..variant
            })
        });
        // With several draws, each instance is finished before the next begins.
        let instances_per_draw = if variants.clone().count() == 1 { instances.len() } else { 1 };
        for records in records[instances.start as usize..instances.end as usize].chunks(instances_per_draw) {
            variants.clone().for_each(|variant| list.push(*key, records, variant));
        }
    }
    list
}

fn is_smooth(view: &ViewFrame<'_>, material: &MaterialTraits) -> bool {
    material.roughness().is_some_and(|range| *range.start() < view.scene.settings.screen_space.max_roughness)
}

fn needs_ssr(view: &ViewFrame<'_>, batch: MeshBatch, mirrors_drawn: bool) -> bool {
    is_smooth(view, view.scene.assets.material(batch)) && !view.is_mirrored(batch, mirrors_drawn)
}

/// Splits the batches where the colour is copied anew. Returns them, and the index after each copy, last first.
fn split_at_copies(
    batches: &[Batch<MeshBatch>],
    refracts: impl Fn(&Batch<MeshBatch>) -> bool,
) -> (Vec<Batch<MeshBatch>>, Vec<usize>) {
    let nearest =
        batches.iter().rev().filter(|batch| refracts(batch)).flat_map(|batch| batch.instances.clone().rev());
    let first_instances: Vec<_> = nearest.filter(|&instance| instance > 0).take(FRESH_COPIES).collect();
    let (mut split, mut starts) = (Vec::new(), vec![0]);
    for Batch { key, instances } in batches {
        let mut rest = instances.clone();
        for &first in first_instances.iter().rev().filter(|first| instances.contains(first)) {
            split.extend((rest.start < first).then_some(Batch { key: *key, instances: rest.start..first }));
            starts.insert(0, split.len());
            rest.start = first;
        }
        split.push(Batch { key: *key, instances: rest });
    }
    (split, starts)
}

/// One draw, or two for coloured glass. `ssr` goes by the material alone, so that all views share its pipelines.
fn draws_of(material: &MaterialTraits, ssr: bool) -> [Option<TransparentDraw>; 2] {
    let over = TransparentDraw {
        blend: Blend::Over,
        water: material.water,
        film: material.film,
        refracted: material.refracts,
        material_layers: material.coat_or_sheen,
        ssr,
    };
    let filter = TransparentDraw { blend: Blend::Filter, ssr: false, ..over };
    match material.transmissive && !over.refracted {
        true => [Some(filter), Some(TransparentDraw { blend: Blend::Add, ..over })],
        false => [Some(over), None],
    }
}
