//! Gives the visible entities of a [`Drawable`] kind what meshes have: a mesh record, a tint, a batch and an order.

use bytemuck::Zeroable;
use glam::{Affine3A, Vec3};
use hecs::Entity;

use crate::{
    archetypes::entity_of,
    assets::{Assets, Handle, Material, Mesh},
    culling::{Batch, CullContext, Tints, VisibleSet},
    error::{Fault, Problem},
    records::{Drawable, DrawableBatch, Kind, MeshColumns, MeshRecord, Shape, pose_for},
    views::View,
};

/// The visible entities of one [`Drawable`] kind. Its lists have the order of the kind's own records.
#[derive(Default)]
pub struct Drawables {
    /// The entity of each record.
    pub entities: Vec<Entity>,
    /// The pose and the tags of each. In place of a deformation it has the index of the kind's own record.
    pub mesh_records: Vec<MeshRecord>,
    /// The tint of each.
    pub tints: Tints,
    /// The batch of each, or `None` if it is at fault or has faded out.
    pub keys: Vec<Option<DrawableBatch>>,
    views: Vec<ViewList>,
    /// Each instance of one view, after its place in the order.
    sorted: Vec<(f32, DrawableBatch, u32)>,
}

#[derive(Default)]
struct ViewList {
    instances: Vec<u32>,
    batches: Vec<Batch<DrawableBatch>>,
}

impl Drawables {
    /// The numbers of the records that a view sees: the opaque ones by batch, and then the rest from back to front.
    pub fn instances(&self, view: usize) -> &[u32] {
        &self.views[view].instances
    }

    /// The runs of [`instances`](Self::instances) that share a batch.
    pub fn batches(&self, view: usize) -> &[Batch<DrawableBatch>] {
        &self.views[view].batches
    }

    /// `visible` must have been culled with its entities.
    pub(super) fn extract<K: Drawable>(
        &mut self,
        visible: &VisibleSet<K>,
        context: &CullContext<'_>,
        problems: &mut Vec<Problem>,
    ) {
        self.tints.resolve_all(context.world, visible.entity_ids(), problems);
        self.gather(visible, context, problems);
        self.views.resize_with(self.views.len().max(context.views.len()), ViewList::default);
        for (index, view) in context.views.iter().enumerate() {
            self.sort(visible.instances(index), index, view);
        }
    }

    fn gather<K: Drawable>(
        &mut self,
        visible: &VisibleSet<K>,
        context: &CullContext<'_>,
        problems: &mut Vec<Problem>,
    ) {
        let CullContext { world, assets, poses, .. } = *context;
        self.entities.clear();
        self.mesh_records.clear();
        self.keys.clear();
        // Records are in the order of archetypes and rows, so one walk finds them all.
        let mut ids = visible.entity_ids().peekable();
        for (index, archetype) in world.archetypes().enumerate() {
            let Some(components) = archetype.get::<&K>() else { continue };
            let columns = Handle::<Mesh>::columns(world, archetype);
            poses.hierarchy.with_rows(index, archetype, |place| {
                for (row, &id) in
                    archetype.ids().iter().enumerate().filter(|&(_, id)| ids.next_if_eq(id).is_some())
                {
                    let entity = entity_of(world, id);
                    let extracted = place(row)
                        .and_then(|it| extract_row(&components[row], it.pose, &columns, row, assets));
                    problems.extend(extracted.err().map(|fault| Problem { entity, fault }));
                    self.push(entity, extracted.ok());
                }
            });
        }
    }

    fn push(&mut self, entity: Entity, extracted: Option<(MeshRecord, DrawableBatch)>) {
        let (number, (record, key)) = (self.entities.len() as u32, extracted.unzip());
        let (is_tinted, opacity) = (self.tints.number_of(number) > 0, self.tints.opacity_of(number));
        self.entities.push(entity);
        self.mesh_records.push(MeshRecord { deformation: number, ..record.unwrap_or(MeshRecord::zeroed()) });
        self.keys.push(key.filter(|_| opacity > 0.0).map(|key| match is_tinted {
            true if opacity < 1.0 => {
                DrawableBatch { mesh: key.mesh.with_tints().with_fading(), transparent: true, ..key }
            }
            true => DrawableBatch { mesh: key.mesh.with_tints(), ..key },
            false => key,
        }));
    }

    fn sort(&mut self, visible: &[u32], index: usize, view: &View) {
        let (Self { keys, mesh_records, sorted, views, .. }, eye) = (self, view.eye().truncate());
        let nearness = |record: u32| {
            let center = Vec3::from(Affine3A::from(mesh_records[record as usize].pose).translation);
            if view.perspective() { -eye.distance(center) } else { eye.dot(center) }
        };
        sorted.clear();
        sorted.extend(visible.iter().filter_map(|&record| {
            let key = keys[record as usize]?;
            Some((
                if key.transparent && !view.is_shadow_map() { nearness(record) } else { f32::MIN },
                key,
                record,
            ))
        }));
        sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then((a.1, a.2).cmp(&(b.1, b.2))));

        let ViewList { instances, batches } = &mut views[index];
        instances.clear();
        batches.clear();
        for run in sorted.chunk_by(|a, b| a.1 == b.1) {
            let first = instances.len() as u32;
            instances.extend(run.iter().map(|&(.., record)| record));
            batches.push(Batch { key: run[0].1, instances: first..instances.len() as u32 });
        }
    }
}

fn extract_row<K: Drawable>(
    component: &K,
    pose: Affine3A,
    columns: &MeshColumns<'_>,
    row: usize,
    assets: &Assets,
) -> Result<(MeshRecord, DrawableBatch), Fault> {
    let (mesh, triangles) = match component.shape() {
        Shape::Mesh(mesh) if assets.get(mesh).is_some() => (Some(mesh), None),
        Shape::Mesh(_) => return Err(Fault::NoSuchMesh),
        Shape::Triangles(count) if count <= u32::MAX / 3 => (None, Some(count)),
        Shape::Triangles(_) => return Err(Fault::BadValue),
    };
    if component.images().into_iter().any(|image| assets.get(image).is_none()) {
        return Err(Fault::NoSuchImage);
    }
    let (record, mesh) = columns.extract_drawable(mesh, &pose_for::<K>(pose), row, assets)?;
    let material = mesh.material().and_then(|slot| assets.all::<Material>().slot(slot));
    let transparent = material.is_some_and(|(_, material)| material.is_translucent());
    Ok((record, DrawableBatch { mesh, triangles, copies: component.copies(), transparent }))
}
