//! Spawns a scene file's multiply decals (`[[decal]]`) and deferred decals (`[[paint]]`).

use glam::Vec3;
use specula_ecs::{ColorSpace, Decal, Name, Paint, SceneBvh};

use super::{
    decal_receivers::{Attachment, PendingDecal},
    format::{DecalTable, File, PaintTable},
    loader::Loader,
    text::Text,
    values::{overlay, pose},
};
use crate::{
    error::{Error, Outcome},
    scene::Scene,
};

impl Loader {
    /// Spawns the decals of both kinds. Those that need a receiver all share one query of the objects.
    pub fn spawn_decals(&mut self, scene: &mut Scene, file: &File, text: &Text<'_>) -> Result<(), Error> {
        let decals = text.map("decal", &file.decal, |table, name| self.spawn_decal(scene, table, name))?;
        let paints = text.map("paint", &file.paint, |table, name| self.spawn_paint(scene, table, name))?;
        if decals.iter().chain(&paints).all(Option::is_none) {
            return Ok(());
        }
        let mut bvh = SceneBvh::default();
        let query = bvh.query(&scene.world, &scene.assets, None);
        let mut pending = decals.into_iter().chain(paints);
        let mut place_next =
            || pending.next().flatten().map(|decal| Ok((decal.place(&query)?, decal.name))).transpose();
        let decals = text.map("decal", &file.decal, |_, _| place_next())?;
        let paints = text.map("paint", &file.paint, |_, _| place_next())?;
        drop(query);
        for (decal, name) in decals.into_iter().chain(paints).flatten() {
            self.spawn_placed(scene, decal, name);
        }
        Ok(())
    }

    /// Spawns the decal, or returns it if it needs a receiver.
    fn spawn_decal(
        &mut self,
        scene: &mut Scene,
        table: &DecalTable,
        name: String,
    ) -> Outcome<Option<PendingDecal>> {
        let pose = pose([table.center, table.half_extents, table.forward, table.up])?;
        let decal =
            Decal { image: self.image(scene, table.image.as_deref(), ColorSpace::Srgb)?, ..Decal::default() };
        let decal = overlay!(decal, table => color, opacity, softness, facing_cos, layers);
        let name = Name(table.name.clone().unwrap_or(name));
        if table.sticky == Some(true) {
            return Ok(Some(PendingDecal { pose, name, kind: Attachment::StickyDecal(decal) }));
        }
        scene.world.spawn((pose, decal, name));
        Ok(None)
    }

    fn spawn_paint(
        &mut self,
        scene: &mut Scene,
        table: &PaintTable,
        name: String,
    ) -> Outcome<Option<PendingDecal>> {
        let pose = pose([table.center, table.half_extents, table.forward, table.up])?;
        let (paint, name) = (self.paint(scene, table)?, Name(table.name.clone().unwrap_or(name)));
        if table.baked != Some(true) {
            if table.sticky == Some(true) {
                return Ok(Some(PendingDecal { pose, name, kind: Attachment::StickyPaint(paint) }));
            }
            scene.world.spawn((pose, paint, name));
            return Ok(None);
        }
        let projected = [
            ("mask", table.mask.is_some()),
            ("puddle", table.puddle.is_some()),
            ("darken", table.darken.is_some()),
            ("flatten", table.flatten.is_some()),
            ("softness", table.softness.is_some()),
            ("order", table.order.is_some()),
            ("sticky = false", table.sticky == Some(false)),
        ];
        if let Some((key, _)) = projected.iter().find(|(_, given)| *given) {
            return Err(format!("baked paint cannot have `{key}`"));
        }
        Ok(Some(PendingDecal { pose, name, kind: Attachment::Baked(paint) }))
    }

    fn paint(&mut self, scene: &mut Scene, table: &PaintTable) -> Outcome<Paint> {
        if table.image.is_some() && table.mask.is_some() {
            return Err("it has an `image` or a `mask`, not both".into());
        }
        let base = if table.puddle == Some(true) { Paint::puddle() } else { Paint::default() };
        let paint = Paint {
            color: table.color.map(Into::into).or(table.image.as_ref().map(|_| Vec3::ONE)),
            roughness: table.roughness.map(Into::into).or(base.roughness),
            metallic: table.metallic.map(Into::into),
            emissive: table.emissive.map(Into::into),
            image: self.image(scene, table.image.as_deref().or(table.mask.as_deref()), ColorSpace::Srgb)?,
            normal_image: self.image(scene, table.normal_image.as_deref(), ColorSpace::Linear)?,
            ..base
        };
        let paint = overlay!(paint, table => darken, flatten);
        if paint == (Paint { image: paint.image, ..Paint::default() }) {
            return Err("it changes nothing: give it a `color`, an `image`, a `roughness` or the like".into());
        }
        Ok(overlay!(paint, table => normal_scale, order, opacity, softness, facing_cos, layers))
    }
}
