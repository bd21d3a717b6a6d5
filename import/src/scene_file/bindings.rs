//! Converts a material's `bindings`: the textures and buffers of its own shader.

use std::path::Path;

use specula_ecs::{Binding, ColorSpace, Filter, Sampling, ShaderData, Wrap, assets::Resource};

use super::{
    format::{BindingTable, MaterialTable},
    loader::Loader,
};
use crate::{
    error::{Context, Outcome},
    scene::Scene,
};

impl Loader {
    pub fn bindings(&mut self, scene: &mut Scene, material: &MaterialTable) -> Outcome<Vec<Binding>> {
        if material.shader.is_none() && (material.bindings.is_some() || material.displacement.is_some()) {
            return Err("`bindings` and `displacement` are for a `shader`".into());
        }
        let binding = |(name, table): (&String, &BindingTable)| {
            let resource = self.resource(scene, table).within(format!("binding `{name}`"))?;
            Ok(Binding::new(name, resource).sampled(table.sampling()))
        };
        material.bindings.iter().flatten().map(binding).collect()
    }

    fn resource(&mut self, scene: &mut Scene, table: &BindingTable) -> Outcome<Resource> {
        let space = if table.linear == Some(true) { ColorSpace::Linear } else { ColorSpace::Srgb };
        let mut load = |scene: &mut Scene, path: &Path| self.image_at(scene, path, space);
        let has_image_keys = table.linear.or(table.clamp).or(table.nearest).is_some();
        Ok(match (&table.image, &table.images, &table.floats, &table.integers) {
            (Some(path), None, None, None) => load(scene, path)?.into(),
            (None, Some(paths), None, None) => {
                paths.iter().map(|path| load(scene, path)).collect::<Outcome<Vec<_>>>()?.into()
            }
            (None, None, ..) if has_image_keys => {
                return Err("`linear`, `clamp` and `nearest` are for images".into());
            }
            (None, None, Some(floats), None) => {
                let floats: Vec<_> = floats.iter().copied().map(f32::from).collect();
                scene.assets.add(ShaderData::buffer(&floats)).into()
            }
            (None, None, None, Some(integers)) => scene.assets.add(ShaderData::buffer(integers)).into(),
            _ => return Err("it needs one of `image`, `images`, `floats` and `integers`".into()),
        })
    }
}

impl BindingTable {
    fn sampling(&self) -> Sampling {
        let wrap = if self.clamp == Some(true) { Wrap::Clamp } else { Wrap::Repeat };
        let filter = if self.nearest == Some(true) { Filter::Nearest } else { Filter::Linear };
        Sampling { wrap: [wrap; 2], magnify: filter, minify: filter, ..Sampling::default() }
    }
}
