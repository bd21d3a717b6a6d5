//! A texture's sampler state: for the hardware, and for the shaders that emulate it.

use foldhash::HashMap;
use specula_ecs::{Filter, MipFilter, Sampling, Wrap};
use wgpu::{AddressMode, FilterMode, MipmapFilterMode};

const MAX_ANISOTROPY: u16 = 8;

/// The samplers of one device.
pub(super) struct Samplers {
    device: wgpu::Device,
    by_state: HashMap<Option<Sampling>, wgpu::Sampler>,
    isotropic: HashMap<Sampling, wgpu::Sampler>,
    /// The one with which `specula::sampling` emulates any other.
    pub emulating: wgpu::Sampler,
}

impl Samplers {
    pub fn new(device: &wgpu::Device) -> Self {
        Self {
            device: device.clone(),
            by_state: HashMap::default(),
            isotropic: HashMap::default(),
            emulating: device.create_sampler(&isotropic(Sampling::default())),
        }
    }

    /// `None` gives the cheapest sampler, for the white placeholder texture.
    pub fn get(&mut self, sampling: Option<Sampling>) -> wgpu::Sampler {
        let create = || self.device.create_sampler(&sampling.map_or_else(Default::default, descriptor));
        self.by_state.entry(sampling).or_insert_with(create).clone()
    }

    /// Lavapipe filters anisotropically even there, across unrelated vertices, which would tear a mesh.
    pub fn for_vertex_stage(&mut self, sampling: Sampling) -> wgpu::Sampler {
        self.isotropic
            .entry(sampling)
            .or_insert_with(|| self.device.create_sampler(&isotropic(sampling)))
            .clone()
    }
}

fn isotropic(sampling: Sampling) -> wgpu::SamplerDescriptor<'static> {
    wgpu::SamplerDescriptor { anisotropy_clamp: 1, ..descriptor(sampling) }
}

fn descriptor(Sampling { wrap, magnify, minify, mips }: Sampling) -> wgpu::SamplerDescriptor<'static> {
    let [address_mode_u, address_mode_v] = wrap.map(|wrap| match wrap {
        Wrap::Repeat => AddressMode::Repeat,
        Wrap::Mirror => AddressMode::MirrorRepeat,
        Wrap::Clamp => AddressMode::ClampToEdge,
    });
    let [mag_filter, min_filter] = [magnify, minify].map(|filter| match filter {
        Filter::Linear => FilterMode::Linear,
        Filter::Nearest => FilterMode::Nearest,
    });
    // wgpu allows anisotropy only where every filter is linear.
    let is_trilinear = (magnify, minify, mips) == (Filter::Linear, Filter::Linear, MipFilter::Linear);
    wgpu::SamplerDescriptor {
        address_mode_u,
        address_mode_v,
        mag_filter,
        min_filter,
        mipmap_filter: if mips == MipFilter::Linear {
            MipmapFilterMode::Linear
        } else {
            MipmapFilterMode::Nearest
        },
        // A limit of 0 would select the magnification filter at every distance.
        lod_max_clamp: if mips == MipFilter::None { 0.25 } else { 32.0 },
        anisotropy_clamp: if is_trilinear { MAX_ANISOTROPY } else { 1 },
        ..Default::default()
    }
}

/// The state as `specula::sampling` reads it.
pub(super) fn packed(Sampling { wrap: [u, v], magnify, minify, mips }: Sampling) -> u32 {
    u as u32 | (v as u32) << 2 | (magnify as u32) << 4 | (minify as u32) << 5 | (mips as u32) << 6
}
