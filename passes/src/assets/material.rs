//! A material on the GPU.

use foldhash::HashMap;
use specula_ecs::{Filter, Handle, Image, Material, Sampling, Wrap};
use specula_framegraph::Executor;
use wgpu::{AddressMode, BindingResource, FilterMode, util::DeviceExt};

use super::{AssetError, factors::MaterialUniform};
use crate::steps::{OPAQUE, TRANSLUCENT};

/// The names in WGSL, in the order of [`Material::textures`].
const SLOTS: [(&str, &str); 6] = [
    ("color_texture", "color_sampler"),
    ("finish_texture", "finish_sampler"),
    ("normal_texture", "normal_sampler"),
    ("occlusion_texture", "occlusion_sampler"),
    ("emissive_texture", "emissive_sampler"),
    ("transmission_texture", "transmission_sampler"),
];

pub(crate) struct GpuMaterial {
    pub material: Material,
    pub bindings: wgpu::BindGroup,
    pub translucent_bindings: Option<wgpu::BindGroup>,
    /// The images that it names, and what each was found to be.
    images: Vec<(Handle<Image>, Option<wgpu::Texture>)>,
}

impl GpuMaterial {
    pub(super) fn new<'t>(
        device: &wgpu::Device,
        executor: &mut Executor,
        samplers: &mut Samplers,
        material: &Material,
        find: impl Fn(Handle<Image>) -> Option<&'t wgpu::Texture>,
        white: &'t wgpu::Texture,
    ) -> Result<Self, AssetError> {
        let mut shown = material.clone();
        shown.normal_texture.take_if(|texture| find(texture.image).is_none());
        let uniform = device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: Some("material"),
            contents: bytemuck::bytes_of(&MaterialUniform::from(&shown)),
            usage: wgpu::BufferUsages::STORAGE,
        });
        let textures = material.textures().map(|texture| {
            let view = texture
                .and_then(|texture| find(texture.image))
                .unwrap_or(white)
                .create_view(&Default::default());
            (view, samplers.get(device, texture.map(|texture| texture.sampling)))
        });
        let mut resources = vec![("material", uniform.as_entire_binding())];
        for ((view, sampler), (view_name, sampler_name)) in textures.iter().zip(SLOTS) {
            resources.extend([
                (view_name, BindingResource::TextureView(view)),
                (sampler_name, BindingResource::Sampler(sampler)),
            ]);
        }
        let images = material
            .textures()
            .into_iter()
            .flatten()
            .map(|texture| (texture.image, find(texture.image).cloned()));
        Ok(Self {
            bindings: executor.bind_group(&OPAQUE, 1, &resources)?,
            translucent_bindings: material
                .is_translucent()
                .then(|| executor.bind_group(&TRANSLUCENT, 1, &resources))
                .transpose()?,
            images: images.collect(),
            material: shown,
        })
    }

    /// Whether its images are still these.
    pub(super) fn shows<'t>(&self, find: impl Fn(Handle<Image>) -> Option<&'t wgpu::Texture>) -> bool {
        self.images.iter().all(|(image, bound)| find(*image) == bound.as_ref())
    }

    pub(super) fn missing_images(&self) -> impl Iterator<Item = Handle<Image>> {
        self.images.iter().filter(|(_, bound)| bound.is_none()).map(|&(image, _)| image)
    }
}

#[derive(Default)]
pub(super) struct Samplers(HashMap<Option<Sampling>, wgpu::Sampler>);

impl Samplers {
    /// With no sampling it is the cheapest, for the white stand-in.
    fn get(&mut self, device: &wgpu::Device, sampling: Option<Sampling>) -> wgpu::Sampler {
        let create = || device.create_sampler(&sampling.map_or_else(Default::default, descriptor));
        self.0.entry(sampling).or_insert_with(create).clone()
    }
}

fn descriptor(Sampling { wrap, magnify }: Sampling) -> wgpu::SamplerDescriptor<'static> {
    let [address_mode_u, address_mode_v] = wrap.map(|wrap| match wrap {
        Wrap::Repeat => AddressMode::Repeat,
        Wrap::Mirror => AddressMode::MirrorRepeat,
        Wrap::Clamp => AddressMode::ClampToEdge,
    });
    // wgpu allows anisotropy only where every filter is linear.
    let (mag_filter, anisotropy_clamp) = match magnify {
        Filter::Linear => (FilterMode::Linear, 8),
        Filter::Nearest => (FilterMode::Nearest, 1),
    };
    wgpu::SamplerDescriptor {
        address_mode_u,
        address_mode_v,
        mag_filter,
        min_filter: FilterMode::Linear,
        mipmap_filter: wgpu::MipmapFilterMode::Linear,
        anisotropy_clamp,
        ..Default::default()
    }
}
