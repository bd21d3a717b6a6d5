//! Bindless textures: the images of all materials in one binding array, on devices that have such arrays.

use specula_ecs::{Handle, Image, Material};
use specula_framegraph::{Error, Executor};
use wgpu::Features;

use super::{layer_textures::BOUND_TEXTURES, texture::view_or};
use crate::shader::BINDLESS_GBUFFER;

/// The array's group and its length, as in `specula::material`.
pub(crate) const BINDLESS_GROUP: u32 = 2;
const LENGTH: usize = 4096;

pub(super) fn is_supported(device: &wgpu::Device) -> bool {
    let features = Features::TEXTURE_BINDING_ARRAY
        | Features::SAMPLED_TEXTURE_AND_STORAGE_BUFFER_ARRAY_NON_UNIFORM_INDEXING
        | Features::PARTIALLY_BOUND_BINDING_ARRAY;
    device.features().contains(features)
        && device.limits().max_binding_array_elements_per_shader_stage as usize >= LENGTH
}

/// An image's place in the array follows its slot in the store. Place 0 is white.
fn index_of(image: Handle<Image>) -> Option<u16> {
    u16::try_from(image.slot() + 1).ok().filter(|&index| usize::from(index) < LENGTH)
}

/// The places of a material's textures. `None` if one lies past the array's end: then it keeps its own bind group.
pub(super) fn indices(
    material: &Material,
    is_resident: impl Fn(Handle<Image>) -> bool,
) -> Option<[u16; BOUND_TEXTURES]> {
    let mut indices = [0; BOUND_TEXTURES];
    for (index, texture) in indices.iter_mut().zip(material.textures()) {
        if let Some(texture) = texture.filter(|texture| is_resident(texture.image)) {
            *index = index_of(texture.image)?;
        }
    }
    Some(indices)
}

/// The array's bind group, and the textures in it.
#[derive(Clone)]
pub(super) struct TextureArray {
    pub bind_group: wgpu::BindGroup,
    textures: Vec<Option<wgpu::Texture>>,
}

impl TextureArray {
    /// It is a clone of `previous` if that has the same textures, as it does when only factors have changed.
    pub fn new<'t>(
        executor: &mut Executor,
        white: &wgpu::TextureView,
        images: impl Iterator<Item = (Handle<Image>, &'t wgpu::Texture)>,
        previous: Option<&Self>,
    ) -> Result<Self, Error> {
        let mut textures = vec![None];
        for (index, texture) in
            images.filter_map(|(image, texture)| Some((usize::from(index_of(image)?), texture)))
        {
            textures.resize(textures.len().max(index + 1), None);
            textures[index] = Some(texture.clone());
        }
        if let Some(same) = previous.filter(|previous| previous.textures == textures) {
            return Ok(same.clone());
        }
        let views: Vec<_> = textures.iter().map(|texture| view_or(texture.as_ref(), white)).collect();
        let views: Vec<_> = views.iter().collect();
        let array = [("bindless_textures", wgpu::BindingResource::TextureViewArray(&views))];
        Ok(Self { bind_group: executor.bind_group(&BINDLESS_GBUFFER, BINDLESS_GROUP, &array)?, textures })
    }
}

#[test]
fn an_image_past_the_end_of_the_array_makes_its_material_bind_its_own() {
    let mut assets = specula_ecs::Assets::default();
    let mut add = || assets.add(Image::new(1, 1, specula_ecs::ColorSpace::Srgb, vec![0; 4]).unwrap());
    let images: Vec<_> = (0..LENGTH).map(|_| add()).collect();
    let with =
        |image: Handle<Image>| Material { emissive_texture: Some(image.into()), ..Material::default() };
    assert_eq!(indices(&with(images[LENGTH - 2]), |_| true), Some([0, 0, 0, 0, 4095, 0]));
    assert_eq!(indices(&with(images[LENGTH - 1]), |_| true), None);
    assert_eq!(indices(&with(images[0]), |_| false), Some([0; BOUND_TEXTURES]));
}
