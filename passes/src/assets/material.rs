//! A material on the GPU.

use foldhash::HashMap;
use specula_ecs::{Filter, Handle, Image, Material, Sampling, SurfaceShader, Wrap};
use specula_framegraph::{Error, Executor, Shader};
use wgpu::{AddressMode, BindingResource, FilterMode, util::DeviceExt};

use super::factors::MaterialUniform;
use crate::shader::{GBUFFER, MATERIAL_LAYERS, TRANSPARENT};

macro_rules! names {
    ($($name:ident),*) => { [$((concat!(stringify!($name), "_texture"), concat!(stringify!($name), "_sampler"))),*] };
}

/// The names in WGSL, in the order of [`Material::textures`].
const SLOTS: [(&str, &str); 13] = names! { color, roughness, normal, occlusion, emissive, transmission,
specular, specular_color, coat, coat_roughness, coat_normal, sheen, sheen_roughness };

pub(crate) struct GpuMaterial {
    pub material: Material,
    /// What `material` named before that was found to be gone.
    pub(super) missing_shader: Option<Handle<SurfaceShader>>,
    /// For each pass that may draw it. The first serves all that use what `opaque` does.
    bindings: Vec<(&'static Shader, wgpu::BindGroup)>,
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
        white: &wgpu::TextureView,
    ) -> Result<Self, Error> {
        let mut shown = material.clone();
        shown.normal_texture.take_if(|texture| find(texture.image).is_none());
        shown.clearcoat.normal_texture.take_if(|texture| find(texture.image).is_none());
        let uniform = device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: Some("material"),
            contents: bytemuck::bytes_of(&MaterialUniform::from(&shown)),
            usage: wgpu::BufferUsages::UNIFORM,
        });
        let textures = material.textures().map(|texture| {
            let image = texture.and_then(|texture| find(texture.image));
            let view = image.map_or_else(|| white.clone(), |image| image.create_view(&Default::default()));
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
        let passes = [
            (&GBUFFER, true),
            (&MATERIAL_LAYERS, material.has_layers()),
            (&TRANSPARENT, material.is_translucent()),
        ];
        let bindings = (passes.into_iter().filter(|&(_, draws_it)| draws_it))
            .map(|(pass, _)| Ok((&**pass, executor.bind_group(pass, 1, &resources)?)));
        Ok(Self {
            bindings: bindings.collect::<Result<_, Error>>()?,
            images: images.collect(),
            material: shown,
            missing_shader: None,
        })
    }

    pub fn bindings(&self, pass: &Shader) -> &wgpu::BindGroup {
        &self.bindings.iter().find(|(shader, _)| *shader == pass).unwrap_or(&self.bindings[0]).1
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
