//! Resource handles, samplers and uniforms. A handle names one version of a resource, in one graph.

use std::{
    ops::Range,
    sync::{Arc, OnceLock},
};

use super::desc::TextureDesc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct VersionRef {
    pub graph: u32,
    pub version: u32,
    /// Whether a read of this version is allowed after a pass has overwritten it.
    pub as_it_was: bool,
}

/// A mip and a layer of a texture; `None` stands for all of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Subresource {
    pub mip: Option<u32>,
    pub layer: Option<u32>,
}

impl Subresource {
    pub fn mips(self, desc: &TextureDesc) -> Range<u32> {
        self.mip.map_or(0..desc.mips, |mip| mip..mip.saturating_add(1))
    }

    pub fn layers(self, desc: &TextureDesc) -> Range<u32> {
        self.layer.map_or(0..desc.layers, |layer| layer..layer.saturating_add(1))
    }

    pub fn overlaps(self, other: Self) -> bool {
        let meet = |a: Option<u32>, b: Option<u32>| a.zip(b).is_none_or(|(a, b)| a == b);
        meet(self.mip, other.mip) && meet(self.layer, other.layer)
    }
}

/// A version of a texture. A pass that writes it takes `&mut`, and leaves the new version there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Texture {
    pub(crate) at: VersionRef,
    pub(crate) part: Subresource,
}

impl Texture {
    /// One mip, to read.
    pub fn mip(self, mip: u32) -> Self {
        Self { part: Subresource { mip: Some(mip), ..self.part }, ..self }
    }

    /// One layer, to read.
    pub fn layer(self, layer: u32) -> Self {
        Self { part: Subresource { layer: Some(layer), ..self.part }, ..self }
    }

    /// One mip, to write.
    pub fn mip_mut(&mut self, mip: u32) -> Target<'_> {
        Target::from(self).mip(mip)
    }

    /// One layer, to write.
    pub fn layer_mut(&mut self, layer: u32) -> Target<'_> {
        Target { part: self.layer(layer).part, texture: self }
    }

    /// Lets a pass read this version though another has overwritten it. The reader then runs first.
    #[doc(alias("previous_version"))]
    pub fn as_it_was(self) -> Self {
        Self { at: VersionRef { as_it_was: true, ..self.at }, ..self }
    }
}

/// The subresource that a pass writes: mip 0, unless another is chosen.
pub struct Target<'t> {
    pub(crate) texture: &'t mut Texture,
    pub(crate) part: Subresource,
}

impl Target<'_> {
    /// Chooses the mip to write.
    pub fn mip(self, mip: u32) -> Self {
        Self { part: Subresource { mip: Some(mip), ..self.part }, ..self }
    }
}

impl<'t> From<&'t mut Texture> for Target<'t> {
    fn from(texture: &'t mut Texture) -> Self {
        Self { part: texture.part, texture }
    }
}

/// A version of a buffer. A pass that writes it takes `&mut`, and leaves the new version there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Buffer(pub(crate) VersionRef);

impl Buffer {
    /// See [`Texture::as_it_was`].
    pub fn as_it_was(self) -> Self {
        Self(VersionRef { as_it_was: true, ..self.0 })
    }
}

/// A range of the frame's uniform buffer, which any number of passes may bind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Uniform {
    pub(crate) graph: u32,
    pub(crate) offset: u64,
    pub(crate) size: u64,
}

/// A sampler's state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sampler {
    /// The minification, magnification and mip filter.
    pub filter: wgpu::FilterMode,
    /// The address mode, on every axis.
    pub wrap: wgpu::AddressMode,
    /// The comparison, for a `sampler_comparison`.
    pub compare: Option<wgpu::CompareFunction>,
}

impl Sampler {
    /// Trilinear filtering, clamped to the edge.
    pub const LINEAR: Self =
        Self { filter: wgpu::FilterMode::Linear, wrap: wgpu::AddressMode::ClampToEdge, compare: None };
    /// Nearest filtering, clamped to the edge.
    pub const NEAREST: Self = Self { filter: wgpu::FilterMode::Nearest, ..Self::LINEAR };

    /// A comparison sampler with linear filtering, for PCF.
    pub const fn comparing(compare: wgpu::CompareFunction) -> Self {
        Self { compare: Some(compare), ..Self::LINEAR }
    }
}

/// A value that a pass can bind for reading.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the types say it")]
pub enum Input {
    Texture(Texture),
    Buffer(Buffer),
    Uniform(Uniform),
    Sampler(Sampler),
    /// A dummy texture or buffer of zeroes, which `None` binds.
    Zero,
}

macro_rules! input {
    ($($kind:ident),*) => {$(
        impl From<$kind> for Input {
            fn from(value: $kind) -> Self {
                Self::$kind(value)
            }
        }
    )*};
}
input!(Texture, Buffer, Uniform, Sampler);

impl<T: Into<Self>> From<Option<T>> for Input {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Zero, Into::into)
    }
}

/// A shader that one pass can switch to, from [`PassBuilder::variant`](crate::PassBuilder::variant).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Variant(pub(crate) usize);

/// A value that a [`Variant`] can bind for reading.
#[derive(Clone, Debug)]
pub enum VariantInput {
    /// A resource of the graph.
    Graph(Input),
    /// The caller's texture, which is imported, and so checked against the shader.
    ImportedTexture(wgpu::Texture),
    /// The same for a buffer.
    ImportedBuffer(wgpu::Buffer),
    /// A resource that is bound as it is.
    External(External),
}

/// One of the caller's resources, whose format and usage the graph does not check, and whose writers it does not know.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "the types say it")]
pub enum External {
    Buffer(wgpu::Buffer),
    View(wgpu::TextureView),
    Sampler(wgpu::Sampler),
}

impl External {
    /// The whole resource, for [`Executor::bind_group`](crate::Executor::bind_group).
    pub fn as_binding(&self) -> wgpu::BindingResource<'_> {
        match self {
            Self::Buffer(buffer) => buffer.as_entire_binding(),
            Self::View(view) => wgpu::BindingResource::TextureView(view),
            Self::Sampler(sampler) => wgpu::BindingResource::Sampler(sampler),
        }
    }
}

/// A storage texture or buffer that a pass can write.
#[expect(missing_docs, reason = "the types say it")]
pub enum Output<'t> {
    Texture(Target<'t>),
    Buffer(&'t mut Buffer),
}

impl<'t, T: Into<Target<'t>>> From<T> for Output<'t> {
    fn from(target: T) -> Self {
        Self::Texture(target.into())
    }
}

impl<'t> From<&'t mut Buffer> for Output<'t> {
    fn from(buffer: &'t mut Buffer) -> Self {
        Self::Buffer(buffer)
    }
}

/// The receiver of a texture from [`Graph::export`](crate::Graph::export).
#[derive(Clone, Debug, Default)]
pub struct Exported(pub(crate) Arc<OnceLock<wgpu::Texture>>);

impl Exported {
    /// The texture, which can be sampled and copied from; `None` until the graph has been run.
    pub fn texture(&self) -> Option<&wgpu::Texture> {
        self.0.get()
    }
}
