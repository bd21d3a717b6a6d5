//! A material on the GPU: its row of the material table, and the bind group that it shares with similar materials.

use std::{
    hash::Hash,
    sync::{Arc, Weak},
};

use foldhash::HashMap;
use specula_ecs::{BlendMode, Handle, Image, Material, MipFilter, Sampling, SurfaceShader};
use specula_framegraph::{Error, Executor};
use wgpu::{BindingResource, util::DeviceExt};

use super::{
    alpha,
    bindless::{self, TextureArray},
    factors::{MaterialFactors, MaterialUniform, has_opaque_parts},
    layer_textures::{ArrayLayout, BOUND_TEXTURES, LayerArray, common_sampling},
    material_traits::MaterialTraits,
    sampler,
    texture::{BoundImage, view_or},
    upload_queue::UploadQueue,
};
use crate::shader::GBUFFER;

macro_rules! names {
    ($($name:ident),*) => { [$((concat!(stringify!($name), "_texture"), concat!(stringify!($name), "_sampler"))),*] };
}

/// The names in WGSL, in the order of [`Material::textures`].
const SLOTS: [(&str, &str); BOUND_TEXTURES] =
    names! { color, roughness, normal, occlusion, emissive, transmission };

pub(super) struct GpuMaterial {
    pub factors: MaterialFactors,
    pub traits: MaterialTraits,
    pub bindings: Arc<MaterialBindings>,
    /// The same with white for every image, if the G-buffer pass takes them from the bindless texture array.
    pub bindless: Option<Arc<MaterialBindings>>,
    /// The surface shader that the material names and the store lacks.
    pub missing_shader: Option<Handle<SurfaceShader>>,
    /// The material's images, each with the texture that it is bound to.
    images: Vec<(Handle<Image>, Option<BoundImage>)>,
}

/// A bind group of textures and rare parameters, which serves every pass, and the copies of images in it.
pub(crate) struct MaterialBindings {
    pub group: wgpu::BindGroup,
    pub layer_array: Option<Arc<LayerArray>>,
    premultiplied: Option<Arc<wgpu::Texture>>,
}

/// Creates materials. Materials that differ only in their [`MaterialFactors`] share bind groups, and so draw calls.
pub(super) struct MaterialFactory {
    queue: UploadQueue,
    white: wgpu::TextureView,
    bindless: bool,
    samplers: HashMap<Option<Sampling>, wgpu::Sampler>,
    emulating_sampler: wgpu::Sampler,
    bindings: Interner<BindingsKey, MaterialBindings>,
    layer_arrays: Interner<ArrayLayout, LayerArray>,
    premultiplied: Interner<BoundImage, wgpu::Texture>,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct BindingsKey {
    uniform: Vec<u8>,
    textures: [Option<wgpu::Texture>; BOUND_TEXTURES],
    samplers: [Option<Sampling>; BOUND_TEXTURES],
    /// The colour image, if its premultiplied copy is bound in its place.
    premultiplied: Option<BoundImage>,
    layers: ArrayLayout,
    /// `None` if shaders emulate each layer texture's sampler.
    layer_sampling: Option<Sampling>,
}

/// Shares a value among all who ask with the same key, for as long as one of them holds it.
struct Interner<K, V>(HashMap<K, Weak<V>>);

impl MaterialFactory {
    pub fn new(queue: &UploadQueue, white: wgpu::TextureView) -> Self {
        Self {
            queue: queue.clone(),
            white,
            bindless: bindless::is_supported(&queue.device),
            samplers: HashMap::default(),
            emulating_sampler: queue.device.create_sampler(&sampler::emulating()),
            bindings: Interner(HashMap::default()),
            layer_arrays: Interner(HashMap::default()),
            premultiplied: Interner(HashMap::default()),
        }
    }

    /// A material whose image or shader is missing is drawn without it.
    pub fn create(
        &mut self,
        executor: &mut Executor,
        material: &Material,
        find: impl Fn(Handle<Image>) -> Option<BoundImage>,
        has_shader: impl Fn(Handle<SurfaceShader>) -> bool,
    ) -> Result<GpuMaterial, Error> {
        let mut resolved = material.clone();
        for slot in resolved.textures_mut() {
            slot.take_if(|texture| find(texture.image).is_none());
        }
        let missing_shader = resolved.shader.take_if(|&mut shader| !has_shader(shader));
        let slots = resolved.textures().map(|slot| Some((find(slot?.image)?, slot?)));
        let color = slots[0].as_ref().map(|(image, _)| image);
        let premultiplied = color.filter(|image| image.alphas.has_transparency() && hides_texels(&resolved));
        let layers = ArrayLayout::new(slots[BOUND_TEXTURES..].iter().flatten().cloned());

        let opaque_parts = has_opaque_parts(&resolved, color.map(|image| image.alphas).unwrap_or_default());
        let mut uniform = MaterialUniform::new(&resolved, opaque_parts);
        uniform.premultiplied_color = premultiplied.is_some().into();
        for (map, slot) in uniform.maps.iter_mut().zip(&slots).skip(BOUND_TEXTURES) {
            if let Some((image, texture)) = slot {
                map.place_in_array(layers.place(image, texture.sampling), texture.sampling);
            }
        }
        let untextured = BindingsKey {
            uniform: bytemuck::bytes_of(&uniform).to_vec(),
            samplers: std::array::from_fn(|slot| Some(slots[slot].as_ref()?.1.sampling)),
            ..BindingsKey::default()
        };
        let key = BindingsKey {
            textures: std::array::from_fn(|slot| Some(slots[slot].as_ref()?.0.texture.clone())),
            premultiplied: premultiplied.cloned(),
            layers,
            layer_sampling: common_sampling(&resolved),
            ..untextured.clone()
        };
        // A surface shader is linked without the array, so that one version of it serves all passes and devices.
        let indices = bindless::indices(material, |image| find(image).is_some())
            .filter(|_| self.bindless && resolved.shader.is_none() && premultiplied.is_none());
        let images = material.textures().into_iter().flatten().map(|slot| (slot.image, find(slot.image)));
        Ok(GpuMaterial {
            factors: MaterialFactors::new(&resolved, indices.unwrap_or_default()),
            traits: MaterialTraits::new(&resolved, opaque_parts),
            images: images.collect(),
            bindings: self.shared_bindings(executor, &key)?,
            bindless: indices.map(|_| self.shared_bindings(executor, &untextured)).transpose()?,
            missing_shader,
        })
    }

    /// Releases the textures of bind groups that no material uses any more.
    pub fn prune(&mut self) {
        self.bindings.prune();
        self.layer_arrays.prune();
        self.premultiplied.prune();
    }

    /// The bindless array of some materials' images, if the device has such arrays.
    pub fn texture_array(
        &self,
        executor: &mut Executor,
        materials: &[&GpuMaterial],
        previous: Option<&TextureArray>,
    ) -> Result<Option<TextureArray>, Error> {
        let images = materials.iter().flat_map(|material| &material.images);
        let images = images.filter_map(|(image, bound)| Some((*image, &bound.as_ref()?.texture)));
        self.bindless.then(|| TextureArray::new(executor, &self.white, images, previous)).transpose()
    }

    fn shared_bindings(
        &mut self,
        executor: &mut Executor,
        key: &BindingsKey,
    ) -> Result<Arc<MaterialBindings>, Error> {
        let Self { queue, white, samplers, .. } = self;
        self.bindings.get_or_create(key, || {
            let copy = |image: &BoundImage| {
                self.premultiplied
                    .get_or_create(image, || alpha::premultiplied(queue, executor, &image.texture))
            };
            let premultiplied = key.premultiplied.as_ref().map(copy).transpose()?;
            let copy = || {
                self.layer_arrays.get_or_create(&key.layers, || LayerArray::new(queue, executor, &key.layers))
            };
            let layer_array = key.layers.needs_copy().then(copy).transpose()?;

            let mut textures = key.textures.each_ref().map(Option::as_ref);
            textures[0] = premultiplied.as_deref().or(textures[0]);
            let views = textures.map(|texture| view_or(texture, white));
            let layers = layer_array.as_ref().map(|array| &array.texture).or(key.layers.only_image());
            let layers = layers.unwrap_or(white.texture()).create_view(&wgpu::TextureViewDescriptor {
                dimension: Some(wgpu::TextureViewDimension::D2Array),
                ..Default::default()
            });
            // `None` gives the cheapest sampler, for the white placeholder texture.
            let mut sampler = |sampling: Option<Sampling>| {
                let create = || {
                    queue.device.create_sampler(&sampling.map_or_else(Default::default, sampler::descriptor))
                };
                samplers.entry(sampling).or_insert_with(create).clone()
            };
            let layer_sampler =
                key.layer_sampling.map_or_else(|| self.emulating_sampler.clone(), |it| sampler(Some(it)));
            let cutout_sampler =
                sampler(key.samplers[0].map(|color| Sampling { mips: MipFilter::None, ..color }));
            let own_samplers = key.samplers.map(sampler);
            let uniform = queue.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                label: Some("material"),
                contents: &key.uniform,
                usage: wgpu::BufferUsages::UNIFORM,
            });

            let mut resources = vec![
                ("material", uniform.as_entire_binding()),
                ("cutout_sampler", BindingResource::Sampler(&cutout_sampler)),
            ];
            let last = ((&layers, &layer_sampler), ("layer_textures", "layer_sampler"));
            for ((view, sampler), (view_name, sampler_name)) in
                views.iter().zip(&own_samplers).zip(SLOTS).chain([last])
            {
                resources.extend([
                    (view_name, BindingResource::TextureView(view)),
                    (sampler_name, BindingResource::Sampler(sampler)),
                ]);
            }
            let group = executor.bind_group(&GBUFFER, 1, &resources)?;
            Ok(MaterialBindings { group, layer_array, premultiplied })
        })
    }
}

impl GpuMaterial {
    /// Whether its images are still bound to these textures, and its copies of them are up to date.
    pub fn is_bound_to(&self, find: impl Fn(Handle<Image>) -> Option<BoundImage>) -> bool {
        let has_copies = self.bindings.layer_array.is_some() || self.bindings.premultiplied.is_some();
        self.images.iter().all(|(image, bound)| match (find(*image), bound) {
            (Some(now), Some(bound)) if !has_copies => now.serves_as(bound),
            (now, bound) => now == *bound,
        })
    }

    pub fn missing_images(&self) -> impl Iterator<Item = Handle<Image>> {
        self.images.iter().filter(|(_, bound)| bound.is_none()).map(|&(image, _)| image)
    }
}

impl<K: Clone + Eq + Hash, V> Interner<K, V> {
    fn get_or_create(&mut self, key: &K, create: impl FnOnce() -> Result<V, Error>) -> Result<Arc<V>, Error> {
        if let Some(shared) = self.0.get(key).and_then(Weak::upgrade) {
            return Ok(shared);
        }
        let value = Arc::new(create()?);
        self.0.insert(key.clone(), Arc::downgrade(&value));
        Ok(value)
    }

    fn prune(&mut self) {
        self.0.retain(|_, value| value.strong_count() > 0);
    }
}

/// Whether the colour of a texel with no alpha never shows. A surface shader may sample the texture, and show it.
fn hides_texels(material: &Material) -> bool {
    let by_alpha = match material.blended {
        true => material.blend_mode != BlendMode::Premultiplied,
        false => material.alpha_cutoff.is_some_and(|cutoff| cutoff > 0.0),
    };
    by_alpha && material.shader.is_none()
}
