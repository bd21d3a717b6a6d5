//! glTF's materials, and the images that they show.

use std::collections::{BTreeMap, BTreeSet};

use image::RgbaImage;
use specula_ecs::{
    Assets,
    ColorSpace::{self, Linear, Srgb},
    Handle, Image, Material,
};

use super::{
    Source, Warnings,
    json::Json,
    material_keys::{self, Place},
    spec_gloss::SpecGloss,
    textures::{Mapping, Picture, Slot},
};
use crate::{
    error::{Context, Outcome, in_parallel},
    images,
};

/// By their numbers. `None` is glTF's default material.
pub(super) type Drafts = BTreeMap<Option<usize>, Draft>;
/// By what materials take them for.
pub(super) type Images = BTreeMap<(Picture, ColorSpace), Image>;

/// A material whose images are not loaded yet.
pub(super) struct Draft {
    /// The two `TEXCOORD`s that its meshes' vertices are to hold.
    pub uv_sets: [u32; 2],
    factors: Material,
    normal_map: Option<Slot>,
    slots: Vec<(Slot, Place)>,
    spec_gloss: Option<SpecGloss>,
}

pub(super) fn read(
    source: &Source,
    numbers: BTreeSet<Option<usize>>,
    warnings: &mut Warnings,
) -> Outcome<Drafts> {
    let draft = |number: Option<usize>| {
        Ok((
            number,
            Draft::read(source, number, warnings).within(format_args!("material {}", number.unwrap_or(0)))?,
        ))
    };
    numbers.into_iter().map(draft).collect()
}

impl Draft {
    fn read(source: &Source, number: Option<usize>, warnings: &mut Warnings) -> Outcome<Self> {
        let json =
            number.map_or(Json(&serde_json::Value::Null), |number| source.json().item("materials", number));
        let (mut factors, mut slots) = (material_keys::factors(json)?, material_keys::slots(source, json)?);
        let spec_gloss = SpecGloss::read(source, json, number.unwrap_or(0))?;
        let [(color, _), (normal_map, _), (finish, _), ..] = &mut slots;
        if let Some(old) = &spec_gloss {
            [*color, *finish] = old.convert_factors(&mut factors);
        }
        let normal_map = *normal_map;
        let mut slots: Vec<_> = slots.into_iter().filter_map(|(slot, place)| Some((slot?, place))).collect();
        let uv_sets = uv_sets(slots.iter().map(|(slot, _)| slot.set));
        for (slot, _) in slots.extract_if(.., |(slot, _)| !uv_sets.contains(&slot.set)) {
            warnings.insert(format!(
                "a material reads more than two sets of coordinates, and its textures on TEXCOORD_{} are left out",
                slot.set
            ));
        }
        Ok(Self { uv_sets, factors, normal_map, slots, spec_gloss })
    }

    pub fn normal_map(&self) -> Option<Mapping> {
        self.normal_map.map(|slot| slot.mapping(self.uv_sets))
    }

    fn finish(self, images: &BTreeMap<(Picture, ColorSpace), Handle<Image>>) -> Material {
        let mut material = self.factors;
        for (slot, place) in self.slots {
            *place(&mut material) = Some(slot.texture(self.uv_sets, images[&(slot.picture, slot.space)]));
        }
        material
    }
}

/// The first two that are asked for. Sets 0 and 1 keep their places, for materials that replace the model's.
fn uv_sets(asked: impl Iterator<Item = u32>) -> [u32; 2] {
    let mut sets = asked.chain([0, 1]);
    let first = sets.next().unwrap_or(0);
    let second = sets.find(|&set| set != first).unwrap_or(1);
    if first == 1 || second == 0 { [second, first] } else { [first, second] }
}

/// The numbers of the images that they need.
pub(super) fn image_numbers(drafts: &Drafts) -> BTreeSet<usize> {
    let shown = drafts.values().flat_map(|draft| &draft.slots).map(|(slot, _)| slot);
    let converted = drafts.values().flat_map(|draft| &draft.spec_gloss).flat_map(SpecGloss::inputs);
    let number = |slot: &Slot| if let Picture::File(number) = slot.picture { Some(number) } else { None };
    shown.chain(converted).filter_map(number).collect()
}

/// Decodes each image once, in parallel.
pub(super) fn decode_images(source: &Source, drafts: &Drafts, tick: impl Fn() + Sync) -> Outcome<Images> {
    let decoded = in_parallel(image_numbers(drafts), |number| {
        let image = source.image(number).and_then(|bytes| images::rgba(&bytes, &source.budget));
        tick();
        Ok((Picture::File(number), image.within(format_args!("image {number}"))?))
    })?;
    let decoded: BTreeMap<Picture, RgbaImage> = decoded.into_iter().collect();
    let old = drafts.values().flat_map(|draft| &draft.spec_gloss);
    let converted = in_parallel(old, |old| old.convert_images(&decoded, &source.budget))?;

    let mut all: Images = converted.into_iter().flatten().collect();
    let shown: BTreeSet<_> =
        drafts.values().flat_map(|draft| &draft.slots).map(|(slot, _)| (slot.picture, slot.space)).collect();
    for (picture, image) in decoded {
        let spaces: Vec<_> =
            [Srgb, Linear].into_iter().filter(|&space| shown.contains(&(picture, space))).collect();
        for (image, space) in std::iter::repeat_n(image, spaces.len()).zip(spaces) {
            all.insert((picture, space), images::asset(image, space)?);
        }
    }
    Ok(all)
}

pub(super) fn add(
    drafts: Drafts,
    images: Images,
    assets: &mut Assets,
) -> BTreeMap<Option<usize>, Handle<Material>> {
    let images = images.into_iter().map(|(key, image)| (key, assets.add(image))).collect();
    drafts.into_iter().map(|(number, draft)| (number, assets.add(draft.finish(&images)))).collect()
}
