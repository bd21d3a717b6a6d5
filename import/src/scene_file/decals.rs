//! Spawns a scene file's multiply decals (`[[decal]]`) and deferred decals (`[[paint]]`).

use glam::Vec3;
use hecs::EntityRef;
use specula_ecs::{
    ColorSpace, Decal, Handle, Image, Layers, Material, Mesh, Name, NoShadow, Paint, Parent, Poses, Sampling,
    Texture, Transform, Wrap, bake_decal,
};

use super::{
    format::{DecalTable, PaintTable},
    loader::Loader,
    values::{overlay, pose},
};
use crate::{error::Outcome, scene::Scene};

impl Loader {
    pub fn spawn_decal(&mut self, scene: &mut Scene, table: &DecalTable, name: String) -> Outcome<()> {
        let pose = pose([table.center, table.half_extents, table.forward, table.up])?;
        let decal =
            Decal { image: self.image(scene, table.image.as_deref(), ColorSpace::Srgb)?, ..Decal::default() };
        let decal = overlay!(decal, table => color, opacity, softness, facing_cos, layers);
        scene.world.spawn((pose, decal, Name(table.name.clone().unwrap_or(name))));
        Ok(())
    }

    pub fn spawn_paint(&mut self, scene: &mut Scene, table: &PaintTable, name: String) -> Outcome<()> {
        let pose = pose([table.center, table.half_extents, table.forward, table.up])?;
        let (paint, name) = (self.paint(scene, table)?, Name(table.name.clone().unwrap_or(name)));
        if table.baked != Some(true) {
            scene.world.spawn((pose, paint, name));
            return Ok(());
        }
        let projected = [
            ("mask", table.mask.is_some()),
            ("puddle", table.puddle.is_some()),
            ("darken", table.darken.is_some()),
            ("flatten", table.flatten.is_some()),
            ("softness", table.softness.is_some()),
            ("order", table.order.is_some()),
        ];
        if let Some((key, _)) = projected.iter().find(|(_, given)| *given) {
            return Err(format!("baked paint cannot have `{key}`"));
        }
        self.spawn_baked(scene, pose, paint, &name)
    }

    /// Bakes a mesh decal: each opaque mesh in the box gets a child with the clipped triangles.
    fn spawn_baked(&mut self, scene: &mut Scene, pose: Transform, paint: Paint, name: &Name) -> Outcome<()> {
        let mut poses = Poses::default();
        poses.resolve(&scene.world, pose.position);
        let decal = Transform { position: Vec3::ZERO, ..pose }.to_affine();
        let bake = |receiver: EntityRef<'_>| {
            let mesh = scene.assets.get(*receiver.get::<&Handle<Mesh>>()?)?;
            let material = receiver.get::<&Handle<Material>>().and_then(|handle| scene.assets.get(*handle));
            let material = material.cloned().unwrap_or_default();
            let layers = receiver.get::<&Layers>().map_or(Layers::default(), |layers| *layers);
            (layers.0 & paint.layers.0 != 0 && !material.is_translucent()).then_some(())?;
            let baked = bake_decal(mesh, poses.place(receiver).ok()?.pose, decal, paint.facing_cos)?;
            Some((receiver.entity(), baked, baked_material(paint, &material)))
        };
        let parts: Vec<_> = scene.world.iter().filter_map(bake).collect();
        if parts.is_empty() {
            return Err("it is baked, but no surface in its box faces it".into());
        }
        for (receiver, mesh, material) in parts {
            let (mesh, material) = (scene.assets.add(mesh), self.share(scene, material));
            scene.world.spawn((
                Transform::IDENTITY,
                Parent(receiver),
                mesh,
                material,
                NoShadow,
                name.clone(),
            ));
        }
        Ok(())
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

/// A deferred decal as a material, with the receiver's factors for the channels that it leaves out.
fn baked_material(paint: Paint, receiver: &Material) -> Material {
    let sampling = Sampling { wrap: [Wrap::Clamp; 2], ..Sampling::default() };
    let texture = |image: Handle<Image>| Texture { sampling, ..image.into() };
    Material {
        color: paint.color.unwrap_or(receiver.color),
        roughness: paint.roughness.unwrap_or(receiver.roughness),
        metallic: paint.metallic.unwrap_or(receiver.metallic),
        emissive: paint.emissive.unwrap_or(receiver.emissive),
        unlit: receiver.unlit,
        blended: true,
        alpha: paint.opacity.clamp(0.0, 1.0),
        color_texture: paint.image.map(texture),
        emissive_texture: paint.emissive.and(paint.image).map(texture),
        normal_texture: paint.normal_image.map(texture),
        normal_scale: paint.normal_scale,
        ..Material::default()
    }
}
