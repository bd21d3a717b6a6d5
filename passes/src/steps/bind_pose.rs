//! The bind pose of each pixel whose mesh has sticky decals, which both kinds of decal then project into.

use specula_ecs::{Handle, Mesh, geometry::Rect};
use specula_framegraph::Graph;
use wgpu::{CompareFunction, TextureFormat};

use crate::{
    frame::{step::BuiltInStep, view::ViewFrame},
    meshes::{list::DrawList, variant::Variant},
    shader::BuiltIn,
};

pub(super) const STEP: BuiltInStep = BuiltInStep::new(declare).binding(&["sticky_decals", "bind_poses"]);

static SHADER: BuiltIn = BuiltIn::new("bind_pose");

fn declare<'f>(graph: &mut Graph<'f>, view: &mut ViewFrame<'f>) {
    let sticky = view.scene.frame.sticky_decals();
    if sticky.iter().all(|decal| decal.receiver == 0) {
        return;
    }
    let list = receivers(view);
    // With no receiver in view, the decals' bounds may still be, and must then mark nothing.
    view.bindings.bind("sticky_decals", graph.upload("sticky_decals", sticky)).flag("STICKY_DECALS", true);
    if list.is_empty() {
        return;
    }
    let calls = list.upload(graph, &view.scene);
    let mut poses = graph.texture("bind_poses", view.desc(TextureFormat::Rgba32Uint));
    let pass = graph.raster("bind_pose", &SHADER).color(&mut poses);
    calls.draw(pass.depth_test(view.depth, CompareFunction::Equal), &view.scene);
    view.bindings.bind("bind_poses", poses);
}

/// The view's opaque meshes that have sticky decals.
fn receivers<'f>(view: &ViewFrame<'f>) -> DrawList<'f> {
    let (frame, assets) = (view.scene.frame, view.scene.assets);
    let meshes = frame.visible::<Handle<Mesh>>();
    let receives = |&record: &u32| {
        frame.deformations.records[meshes.record(record).deformation as usize - 1].receiver() != 0
    };
    let mut list = DrawList::new(assets);
    list.begin_view(view.index, Rect { min: Default::default(), size: view.view.size });
    for batch in meshes.batches(view.index).iter().filter(|batch| batch.key.deformed()) {
        let material = assets.material(batch.key);
        let records = meshes.instances(view.index)[batch.range()].iter().copied();
        let records: Vec<_> = records.filter(receives).collect();
        if material.opaque_parts && !records.is_empty() {
            list.push(batch.key, &records, Variant::at_equal_depth(batch.key, material, view.view.flipped()));
        }
    }
    list.grouped()
}
