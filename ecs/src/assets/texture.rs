//! Textures: images with their UV mapping and samplers.

use glam::{Affine2, Vec2};

use super::{image::Image, store::Handle};

/// An image with its UV set, UV transform and sampler.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Texture {
    /// The image to sample.
    pub image: Handle<Image>,
    /// Uses the second UV set.
    pub second_uv: bool,
    /// Uses the third UV set. It takes precedence over `second_uv`.
    pub third_uv: bool,
    /// The UV transform.
    pub transform: Affine2,
    /// The sampler settings.
    pub sampling: Sampling,
}

impl Texture {
    /// The index of its UV set, for [`Vertex::uv_set`](super::Vertex::uv_set).
    pub fn uv_set(&self) -> usize {
        if self.third_uv { 2 } else { self.second_uv.into() }
    }

    /// The RGBA bytes of the texel at a mesh's UV, in the texture's image.
    pub(crate) fn nearest_texel(&self, image: &Image, uv: Vec2) -> [u8; 4] {
        let uv = self.transform.transform_point2(uv);
        let [x, y] = [0, 1].map(|axis| {
            let (at, size) = (uv[axis], image.size()[axis]);
            let wrapped = match self.sampling.wrap[axis] {
                Wrap::Repeat => at.rem_euclid(1.0),
                Wrap::Mirror => 1.0 - (at.rem_euclid(2.0) - 1.0).abs(),
                Wrap::Clamp => at,
            };
            ((wrapped * size as f32) as u32).min(size - 1) as usize
        });
        image.texels().as_chunks().0[y * image.size().x as usize + x]
    }
}

impl From<Handle<Image>> for Texture {
    fn from(image: Handle<Image>) -> Self {
        Self {
            image,
            second_uv: false,
            third_uv: false,
            transform: Affine2::IDENTITY,
            sampling: Sampling::default(),
        }
    }
}

/// A texture's sampler settings.
#[doc(alias = "sampler")]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sampling {
    /// The address modes along u and v.
    pub wrap: [Wrap; 2],
    /// The magnification filter.
    pub magnify: Filter,
    /// The minification filter, within one mip.
    pub minify: Filter,
    /// The filter between mips.
    pub mips: MipFilter,
}

/// A sampler's address mode.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Wrap {
    /// Repeats the texture.
    #[default]
    Repeat,
    /// Repeats the texture, mirrored each time.
    Mirror,
    /// Clamps to the edge.
    Clamp,
}

/// A sampler's magnification or minification filter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Filter {
    /// Bilinear.
    #[default]
    Linear,
    /// Nearest neighbour.
    Nearest,
}

/// A sampler's mipmap filter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum MipFilter {
    /// Blends the two nearest mips.
    #[default]
    Linear,
    /// Takes the nearest mip.
    Nearest,
    /// Takes the full image at any distance, as an atlas with no margins needs.
    None,
}
