//! The textures and buffers that a material gives its own shader.

use super::{image::Image, shader_data::ShaderData, store::Handle, texture::Sampling};

/// A resource for a material's [`SurfaceShader`](super::SurfaceShader), under its name in the WGSL.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Binding {
    /// The name of the `var`. A texture's sampler has this name with `_sampler` after it.
    pub name: String,
    /// The texture or the buffer.
    pub resource: Resource,
    /// The settings of a texture's sampler.
    pub sampling: Sampling,
}

/// The content of a [`Binding`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Resource {
    /// A `texture_2d<f32>`, with mips.
    Image(Handle<Image>),
    /// A `texture_2d_array<f32>` with a layer for each image, as large as the largest.
    ImageArray(Vec<Handle<Image>>),
    /// A `var<storage>`, or a float or integer texture or texture array.
    Data(Handle<ShaderData>),
}

impl Binding {
    /// Takes the handle of an [`Image`] or of [`ShaderData`], or a `Vec` of images' handles.
    pub fn new(name: impl Into<String>, resource: impl Into<Resource>) -> Self {
        Self { name: name.into(), resource: resource.into(), sampling: Sampling::default() }
    }

    /// Sets the sampler.
    pub fn sampled(self, sampling: Sampling) -> Self {
        Self { sampling, ..self }
    }

    /// The images that it names.
    pub fn images(&self) -> &[Handle<Image>] {
        match &self.resource {
            Resource::Image(image) => std::slice::from_ref(image),
            Resource::ImageArray(images) => images,
            Resource::Data(_) => &[],
        }
    }
}

impl From<Handle<Image>> for Resource {
    fn from(image: Handle<Image>) -> Self {
        Self::Image(image)
    }
}

impl From<Vec<Handle<Image>>> for Resource {
    fn from(images: Vec<Handle<Image>>) -> Self {
        Self::ImageArray(images)
    }
}

impl From<Handle<ShaderData>> for Resource {
    fn from(data: Handle<ShaderData>) -> Self {
        Self::Data(data)
    }
}
