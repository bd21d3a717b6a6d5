//! Reads glTF materials, and decodes their images.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;
use specula_ecs::{ColorSpace, Handle, Image, Material};

use super::{
    json::Json,
    material_keys::{self, TextureField},
    source::Source,
    spec_gloss::SpecGloss,
    textures::{ImageOrigin, Images, Mapping, TextureSlot, UvSets},
};
use crate::{
    error::{Context, Outcome, Warnings},
    images,
    parallel::in_parallel,
};

/// Keyed by material index. `None` is glTF's default material.
pub(super) type PendingMaterials = BTreeMap<Option<usize>, PendingMaterial>;

/// A material whose images have no handles yet.
pub(super) struct PendingMaterial {
    /// The `TEXCOORD_n` sets that its meshes' vertices hold.
    pub uv_sets: UvSets,
    pub factors: Material,
    masks_emission: bool,
    normal_map: Option<TextureSlot>,
    slots: Vec<(TextureSlot, TextureField)>,
    spec_gloss: Option<SpecGloss>,
}

pub(super) fn read(
    source: &Source,
    numbers: BTreeSet<Option<usize>>,
    warnings: &mut Warnings,
) -> Outcome<PendingMaterials> {
    let material = |number: Option<usize>| {
        Ok((
            number,
            PendingMaterial::read(source, number, warnings)
                .within(format_args!("material {}", number.unwrap_or(0)))?,
        ))
    };
    numbers.into_iter().map(material).collect()
}

impl PendingMaterial {
    fn read(source: &Source, number: Option<usize>, warnings: &mut Warnings) -> Outcome<Self> {
        let json = Json::or_null(number.map(|number| source.json().item("materials", number).0));
        let (mut factors, mut slots) = (material_keys::factors(json)?, material_keys::slots(source, json)?);
        let spec_gloss = SpecGloss::read(source, json, number.unwrap_or(0))?;
        let [
            (color, _),
            (normal_map, _),
            (metallic_roughness, _),
            _,
            _,
            _,
            (specular, _),
            (specular_color, _),
            _,
            _,
            (coat_normal_map, _),
            ..,
        ] = &mut slots;
        if let Some(old) = &spec_gloss {
            [*color, *metallic_roughness, *specular] = old.convert_factors(&mut factors);
            *specular_color = *specular;
        }
        let normal_map = normal_map.or(*coat_normal_map);
        let mut slots: Vec<_> = slots.into_iter().filter_map(|(slot, place)| Some((slot?, place))).collect();
        let uv_sets = uv_sets(slots.iter().map(|(slot, _)| slot.set));
        for (slot, _) in slots.extract_if(.., |(slot, _)| !uv_sets.contains(&Some(slot.set))) {
            warnings.insert(format!(
                "a material reads more than three sets of coordinates, and its textures on TEXCOORD_{} are left out",
                slot.set
            ));
        }
        Ok(Self {
            masks_emission: json.at("emissiveTexture").exists(),
            uv_sets,
            factors,
            normal_map,
            slots,
            spec_gloss,
        })
    }

    /// The UV mapping along which its meshes need tangents, if they do.
    pub fn tangent_mapping(&self) -> Option<Mapping> {
        let anisotropic = self.factors.anisotropy.strength > 0.0;
        self.normal_map.map(|slot| slot.mapping(self.uv_sets)).or(anisotropic.then(Mapping::default))
    }

    pub fn finish(self, images: &BTreeMap<(ImageOrigin, ColorSpace), Handle<Image>>) -> Material {
        let mut material = self.factors;
        for (slot, place) in self.slots {
            let image = images.get(&(slot.origin, slot.space));
            *place(&mut material) = image.map(|&image| slot.texture(self.uv_sets, image));
        }
        // Without the texture that masks it, the emission would cover the whole surface.
        if self.masks_emission && material.emissive_texture.is_none() {
            material.emissive = Vec3::ZERO;
        }
        material
    }
}

/// The first three UV sets in `asked`. Sets 0 and 1 keep their slots, for materials that replace the model's.
fn uv_sets(mut asked: impl Iterator<Item = u32> + Clone) -> UvSets {
    let mut sets = asked.clone().chain([0, 1]);
    let first = sets.next().unwrap_or(0);
    let second = sets.find(|&set| set != first).unwrap_or(1);
    let third = asked.find(|set| ![first, second].contains(set));
    let [first, second] = if first == 1 || second == 0 { [second, first] } else { [first, second] };
    [Some(first), Some(second), third]
}

/// The indices of the images that the materials need.
pub(super) fn image_indices(materials: &PendingMaterials) -> BTreeSet<usize> {
    let shown = materials.values().flat_map(|material| &material.slots).map(|(slot, _)| slot);
    let converted = materials.values().flat_map(|material| &material.spec_gloss).flat_map(SpecGloss::inputs);
    let number =
        |slot: &TextureSlot| if let ImageOrigin::File(number) = slot.origin { Some(number) } else { None };
    shown.chain(converted).filter_map(number).collect()
}

/// Decodes each image once, in parallel. One that is missing or broken is a warning.
pub(super) fn decode_images(
    source: &Source,
    materials: &PendingMaterials,
    tick: impl Fn() + Sync,
    warnings: &mut Warnings,
) -> Outcome<Images> {
    let outcomes = in_parallel(&Vec::from_iter(image_indices(materials)), |&number| {
        let image = source.image(number).and_then(|bytes| images::load(bytes, &source.budget));
        tick();
        Ok((number, image))
    })?;
    let mut decoded = BTreeMap::new();
    for (number, image) in outcomes {
        let image = source.budget.or_warn(image, format_args!("image {number}"), warnings)?;
        decoded.extend(image.map(|image| (ImageOrigin::File(number), image)));
    }
    let old = materials.values().flat_map(|material| &material.spec_gloss);
    let converted = in_parallel(&Vec::from_iter(old), |old| old.convert_images(&decoded, &source.budget))?;

    let mut all: Images = converted.into_iter().flatten().collect();
    let shown: BTreeSet<_> = materials
        .values()
        .flat_map(|material| &material.slots)
        .map(|(slot, _)| (slot.origin, slot.space))
        .collect();
    for (origin, space) in shown {
        all.extend(decoded.get(&origin).map(|image| ((origin, space), image.clone().reinterpreted(space))));
    }
    Ok(all)
}
