//! The textures of a material's layers in one texture array, since a pass has no bindings for thirteen more.

use glam::UVec2;
use specula_ecs::{Material, Sampling, Texture};
use specula_framegraph::{self as framegraph, Error, Executor, Graph, Sampler};
use wgpu::{TextureDimension, TextureFormat, TextureUsages};

use super::{
    sampler,
    texture::BoundImage,
    upload_queue::{UploadQueue, extent},
};
use crate::shader::BuiltIn;

static RESAMPLE: BuiltIn = BuiltIn::new("resample");

/// The first of [`Material::textures`] have bindings of their own. The others are layer textures.
pub(super) const BOUND_TEXTURES: usize = 6;

/// The content of each layer of an array. The sampler state decides how a smaller image is enlarged.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct ArrayLayout {
    layers: Vec<(BoundImage, Sampling)>,
    /// Whether sampling gives linear values. Otherwise each layer keeps its encoding, for the shader to decode.
    decodes: bool,
}

/// A copy of several images, as large as the largest.
pub(crate) struct LayerArray {
    pub texture: wgpu::Texture,
    layout: ArrayLayout,
}

impl ArrayLayout {
    /// Takes the images of a material's layer textures.
    pub fn new(textures: impl Iterator<Item = (BoundImage, Texture)>) -> Self {
        let mut layers = Vec::new();
        for layer in textures.map(|(image, texture)| (image, texture.sampling)) {
            if !layers.contains(&layer) {
                layers.push(layer);
            }
        }
        if layers.iter().all(|(image, _)| *image == layers[0].0) {
            layers.truncate(1);
        }
        Self { layers, decodes: false }
    }

    /// A layer for each image, for a shader's own array.
    pub fn in_order(images: impl Iterator<Item = BoundImage>, sampling: Sampling) -> Self {
        Self { layers: images.map(|image| (image, sampling)).collect(), decodes: true }
    }

    pub fn len(&self) -> usize {
        self.layers.len()
    }

    /// The image that serves as the array, with no copy, if there is no other.
    pub fn only_image(&self) -> Option<&wgpu::Texture> {
        self.layers.first().filter(|_| !self.needs_copy()).map(|(image, _)| &image.texture)
    }

    pub fn needs_copy(&self) -> bool {
        self.layers.len() > 1
    }

    /// A texture's layer, and whether a shader must decode it from sRGB.
    pub fn place(&self, image: &BoundImage, sampling: Sampling) -> (u32, bool) {
        let layer = self.layers.iter().position(|layer| (&layer.0, layer.1) == (image, sampling));
        (layer.unwrap_or(0) as u32, self.needs_copy() && image.texture.format().is_srgb())
    }

    fn textures(&self) -> impl Iterator<Item = &wgpu::Texture> {
        self.layers.iter().map(|(image, _)| &image.texture)
    }
}

impl LayerArray {
    /// The array has its images' format if they all agree, so block-compressed images stay so.
    pub(super) fn new(
        queue: &UploadQueue,
        executor: &mut Executor,
        layout: &ArrayLayout,
    ) -> Result<Self, Error> {
        let shape = |texture| shape(texture, layout.decodes);
        let is_srgb = layout.textures().any(|texture| shape(texture).1.is_srgb());
        let common = if is_srgb { TextureFormat::Rgba8UnormSrgb } else { TextureFormat::Rgba8Unorm };
        let first = shape(&layout.layers[0].0.texture);
        let largest = layout.textures().map(|texture| shape(texture).0).fold(UVec2::ONE, UVec2::max);
        let own @ (size, format, mip_level_count) = match layout.textures().all(|it| shape(it) == first) {
            true => first,
            false => (largest, common, extent(largest).max_mips(TextureDimension::D2)),
        };
        let mut usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST;
        usage.set(TextureUsages::RENDER_ATTACHMENT, !format.is_compressed());
        let texture = queue.device.create_texture(&wgpu::TextureDescriptor {
            label: Some("layer_textures"),
            size: wgpu::Extent3d { depth_or_array_layers: layout.layers.len() as u32, ..extent(size) },
            mip_level_count,
            sample_count: 1,
            dimension: TextureDimension::D2,
            format,
            usage,
            view_formats: &[],
        });
        let array = Self { texture, layout: layout.clone() };
        let mut copies = queue.device.create_command_encoder(&Default::default());
        for (layer, image) in (0..).zip(layout.textures()) {
            if shape(image) == own {
                array.copy_layer(&mut copies, layer, image);
            } else {
                let mut graph = Graph::new(&queue.device);
                let (source, mut target) = (graph.import_texture("image", image), array.import(&mut graph));
                array.draw_layer(&mut graph, &mut target, layer, source);
                executor.submit(graph, &queue.queue)?;
            }
        }
        queue.queue.submit([copies.finish()]);
        Ok(array)
    }

    pub fn import(&self, graph: &mut Graph<'_>) -> framegraph::Texture {
        graph.import_texture("layer_textures", &self.texture)
    }

    /// The layers that hold a copy of an image.
    pub fn layers_of(&self, image: &wgpu::Texture) -> impl Iterator<Item = u32> {
        (0..).zip(self.layout.textures()).filter(move |(_, own)| *own == image).map(|(layer, _)| layer)
    }

    /// Resamples a layer's image into each of its mips.
    pub fn draw_layer(
        &self,
        graph: &mut Graph<'_>,
        array: &mut framegraph::Texture,
        layer: u32,
        image: framegraph::Texture,
    ) {
        let (BoundImage { texture, .. }, Sampling { wrap, magnify, .. }) =
            self.layout.layers[layer as usize].clone();
        for mip in 0..self.texture.mip_level_count() {
            graph
                .raster(format!("resample_{layer}_{mip}"), &RESAMPLE)
                .read("image", image)
                .read("trilinear", Sampler { wrap: wgpu::AddressMode::Repeat, ..Sampler::LINEAR })
                .uniform("sampler_state", &sampler::packed(Sampling { wrap, magnify, ..Sampling::default() }))
                .constant("SRGB", texture.format().is_srgb() && !self.layout.decodes)
                .color(array.layer_mut(layer).mip(mip))
                .fullscreen();
        }
    }

    fn copy_layer(&self, encoder: &mut wgpu::CommandEncoder, layer: u32, image: &wgpu::Texture) {
        let origin = wgpu::Origin3d { z: layer, ..wgpu::Origin3d::ZERO };
        for mip_level in 0..image.mip_level_count() {
            encoder.copy_texture_to_texture(
                wgpu::TexelCopyTextureInfo { mip_level, ..image.as_image_copy() },
                wgpu::TexelCopyTextureInfo { mip_level, origin, ..self.texture.as_image_copy() },
                image.size().mip_level_size(mip_level, TextureDimension::D2).physical_size(image.format()),
            );
        }
    }
}

/// The sampler state of all a material's layer textures, or `None` if they differ in it.
pub(super) fn common_sampling(material: &Material) -> Option<Sampling> {
    let mut all =
        material.textures().into_iter().skip(BOUND_TEXTURES).flatten().map(|texture| texture.sampling);
    let first = all.next().unwrap_or_default();
    all.all(|other| other == first).then_some(first)
}

/// The size, the format and the number of mips, in which the two sides of a copy must agree.
fn shape(texture: &wgpu::Texture, keep_srgb: bool) -> (UVec2, TextureFormat, u32) {
    (
        UVec2::new(texture.width(), texture.height()),
        if keep_srgb { texture.format() } else { texture.format().remove_srgb_suffix() },
        texture.mip_level_count(),
    )
}
