//! A material on the GPU: its row of the material table, and the bind groups that it shares with similar materials.

use std::sync::{Arc, Weak};

use foldhash::HashMap;
use specula_ecs::{Filter, Handle, Image, Material, Sampling, SurfaceShader, Wrap};
use specula_framegraph::{Error, Executor, Shader};
use wgpu::{AddressMode, BindingResource, FilterMode, util::DeviceExt};

use super::{
    bindless::{self, TextureArray},
    factors::{MaterialFactors, MaterialUniform},
    material_traits::MaterialTraits,
    texture::view_or,
};
use crate::shader::{GBUFFER, MATERIAL_LAYERS, TRANSPARENT};

macro_rules! names {
    ($($name:ident),*) => { [$((concat!(stringify!($name), "_texture"), concat!(stringify!($name), "_sampler"))),*] };
}

/// The names in WGSL, in the order of [`Material::textures`].
const SLOTS: [(&str, &str); 13] = names! { color, roughness, normal, occlusion, emissive, transmission,
specular, specular_color, coat, coat_roughness, coat_normal, sheen, sheen_roughness };

pub(super) struct GpuMaterial {
    pub factors: MaterialFactors,
    pub traits: MaterialTraits,
    pub bindings: Arc<MaterialBindings>,
    /// The same with white for every image, if the G-buffer pass takes them from the bindless texture array.
    pub bindless: Option<Arc<MaterialBindings>>,
    /// The surface shader that the material names and the store lacks.
    pub missing_shader: Option<Handle<SurfaceShader>>,
    /// The material's images, each with the texture that it is bound to.
    images: Vec<(Handle<Image>, Option<wgpu::Texture>)>,
}

/// A bind group of textures and rare parameters, for each pass that may draw with it.
/// The first serves every pass with the G-buffer pass's layout.
pub(crate) struct MaterialBindings(Vec<(&'static Shader, wgpu::BindGroup)>);

/// Creates materials. Materials that differ only in their [`MaterialFactors`] share bind groups, and so draw calls.
pub(super) struct MaterialFactory {
    device: wgpu::Device,
    white: wgpu::TextureView,
    bindless: bool,
    samplers: HashMap<Option<Sampling>, wgpu::Sampler>,
    shared: HashMap<BindingsKey, Weak<MaterialBindings>>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct BindingsKey {
    uniform: Vec<u8>,
    textures: [Option<wgpu::Texture>; Material::TEXTURES],
    samplers: [Option<Sampling>; Material::TEXTURES],
    /// Whether the material is drawn by the pass of material layers, and by the transparent pass.
    passes: [bool; 2],
}

impl MaterialFactory {
    pub fn new(device: &wgpu::Device, white: wgpu::TextureView) -> Self {
        Self {
            device: device.clone(),
            white,
            bindless: bindless::is_supported(device),
            samplers: HashMap::default(),
            shared: HashMap::default(),
        }
    }

    /// A material whose image or shader is missing is drawn without it.
    pub fn create<'t>(
        &mut self,
        executor: &mut Executor,
        material: &Material,
        find: impl Fn(Handle<Image>) -> Option<&'t wgpu::Texture>,
        has_shader: impl Fn(Handle<SurfaceShader>) -> bool,
    ) -> Result<GpuMaterial, Error> {
        let mut resolved = material.clone();
        resolved.normal_texture.take_if(|texture| find(texture.image).is_none());
        resolved.clearcoat.normal_texture.take_if(|texture| find(texture.image).is_none());
        let missing_shader = resolved.shader.take_if(|&mut shader| !has_shader(shader));
        let key = BindingsKey {
            uniform: bytemuck::bytes_of(&MaterialUniform::from(&resolved)).to_vec(),
            textures: material.textures().map(|slot| find(slot?.image).cloned()),
            samplers: material.textures().map(|slot| find(slot?.image).and(Some(slot?.sampling))),
            passes: [material.has_layers(), material.is_translucent()],
        };
        // A surface shader is linked without the array, so that one version of it serves all passes and devices.
        let indices = bindless::indices(material, |image| find(image).is_some())
            .filter(|_| self.bindless && resolved.shader.is_none());
        let untextured = || BindingsKey { textures: Default::default(), passes: [false; 2], ..key.clone() };
        let bindless = indices.map(|_| self.shared_bindings(executor, untextured())).transpose()?;
        let images =
            material.textures().into_iter().flatten().map(|slot| (slot.image, find(slot.image).cloned()));
        Ok(GpuMaterial {
            factors: MaterialFactors::new(&resolved, indices.unwrap_or_default()),
            traits: MaterialTraits::from(&resolved),
            images: images.collect(),
            bindings: self.shared_bindings(executor, key)?,
            bindless,
            missing_shader,
        })
    }

    /// Releases the textures of bind groups that no material uses any more.
    pub fn prune(&mut self) {
        self.shared.retain(|_, bindings| bindings.strong_count() > 0);
    }

    /// The bindless array of some materials' images, if the device has such arrays.
    pub fn texture_array(
        &self,
        executor: &mut Executor,
        materials: &[&GpuMaterial],
        previous: Option<&TextureArray>,
    ) -> Result<Option<TextureArray>, Error> {
        let images = materials.iter().flat_map(|material| &material.images);
        let images = images.filter_map(|(image, texture)| Some((*image, texture.as_ref()?)));
        self.bindless.then(|| TextureArray::new(executor, &self.white, images, previous)).transpose()
    }

    fn shared_bindings(
        &mut self,
        executor: &mut Executor,
        key: BindingsKey,
    ) -> Result<Arc<MaterialBindings>, Error> {
        if let Some(shared) = self.shared.get(&key).and_then(Weak::upgrade) {
            return Ok(shared);
        }
        let bindings = Arc::new(self.bind(executor, &key)?);
        self.shared.insert(key, Arc::downgrade(&bindings));
        Ok(bindings)
    }

    fn bind(&mut self, executor: &mut Executor, key: &BindingsKey) -> Result<MaterialBindings, Error> {
        let uniform = self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: Some("material"),
            contents: &key.uniform,
            usage: wgpu::BufferUsages::UNIFORM,
        });
        let views = key.textures.each_ref().map(|texture| view_or(texture.as_ref(), &self.white));
        let samplers = key.samplers.map(|sampling| self.sampler(sampling));
        let mut resources = vec![("material", uniform.as_entire_binding())];
        for ((view, sampler), (view_name, sampler_name)) in views.iter().zip(&samplers).zip(SLOTS) {
            resources.extend([
                (view_name, BindingResource::TextureView(view)),
                (sampler_name, BindingResource::Sampler(sampler)),
            ]);
        }
        let passes = [(&GBUFFER, true), (&MATERIAL_LAYERS, key.passes[0]), (&TRANSPARENT, key.passes[1])];
        let groups = (passes.into_iter().filter(|&(_, draws_it)| draws_it))
            .map(|(pass, _)| Ok((&**pass, executor.bind_group(pass, 1, &resources)?)));
        groups.collect::<Result<_, _>>().map(MaterialBindings)
    }

    /// `None` gives the cheapest sampler, for the white placeholder texture.
    fn sampler(&mut self, sampling: Option<Sampling>) -> wgpu::Sampler {
        let create = || self.device.create_sampler(&sampling.map_or_else(Default::default, descriptor));
        self.samplers.entry(sampling).or_insert_with(create).clone()
    }
}

impl MaterialBindings {
    pub fn for_pass(&self, pass: &Shader) -> &wgpu::BindGroup {
        &self.0.iter().find(|(shader, _)| *shader == pass).unwrap_or(&self.0[0]).1
    }
}

impl GpuMaterial {
    /// Whether its images are still bound to these textures.
    pub fn is_bound_to<'t>(&self, find: impl Fn(Handle<Image>) -> Option<&'t wgpu::Texture>) -> bool {
        self.images.iter().all(|(image, bound)| find(*image) == bound.as_ref())
    }

    pub fn missing_images(&self) -> impl Iterator<Item = Handle<Image>> {
        self.images.iter().filter(|(_, bound)| bound.is_none()).map(|&(image, _)| image)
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
