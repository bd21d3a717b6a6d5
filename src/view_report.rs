//! The statistics of each view: the work that frustum culling, levels of detail and occlusion culling removed.

use specula_ecs::{Frame, Handle, Mesh};
use specula_passes::{DrawLog, Occluded};

/// The meshes of one view, stage by stage.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ViewReport {
    /// The view's name, such as `camera`, `mirror_1` or `cascade_0`.
    pub name: String,
    /// Its width and height, in pixels.
    pub size: [u32; 2],
    /// The mesh instances that frustum culling removed, or a marker such as `Hidden`. In a shadow map they
    /// include the casters that can shade nothing in view.
    pub frustum_culled: usize,
    /// The mesh instances that are left.
    pub instances: usize,
    /// Their batches, each of one mesh, level of detail and material.
    pub batches: usize,
    /// Their triangles at full detail.
    pub full_triangles: u64,
    /// Their triangles at the chosen levels of detail.
    pub triangles: u64,
    /// The instances that occlusion culling then removed.
    pub occluded: Occluded,
}

impl ViewReport {
    pub(crate) fn new(view: FrameView<'_>) -> Self {
        let meshes = view.frame.visible::<Handle<Mesh>>();
        let (instances, batches) = (meshes.instances(view.index).len(), meshes.batches(view.index));
        let (mut triangles, mut full_triangles) = (0, 0);
        for batch in batches {
            let (lod, count) = (view.frame.lod(batch.key), batch.instances.len() as u64);
            triangles += count * u64::from(lod.triangles);
            full_triangles += count * u64::from(lod.full_triangles);
        }
        Self {
            size: view.frame.views[view.index].size.into(),
            frustum_culled: view.frame.mesh_instances() - instances,
            instances,
            batches: batches.len(),
            full_triangles,
            triangles,
            occluded: view.occluded,
            name: view.name,
        }
    }
}

/// One view of one camera's frame.
pub(crate) struct FrameView<'a> {
    pub name: String,
    pub camera: usize,
    pub frame: &'a Frame,
    pub index: usize,
    pub occluded: Occluded,
}

/// Every view of every camera. `logs` is empty until the frames are recorded.
pub(crate) fn all_views<'a>(frames: &'a [Frame], logs: &'a [DrawLog]) -> impl Iterator<Item = FrameView<'a>> {
    frames.iter().enumerate().flat_map(move |(camera, frame)| {
        (0..frame.views.len()).map(move |index| {
            let name = match (frames.len(), index) {
                (1, _) => frame.view_name(index),
                (_, 0) => format!("camera_{}", camera + 1),
                _ => format!("camera_{}.{}", camera + 1, frame.view_name(index)),
            };
            let occluded = logs.get(camera).map(|log| log.occluded(index)).unwrap_or_default();
            FrameView { name, camera, frame, index, occluded }
        })
    })
}
