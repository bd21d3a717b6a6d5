//! The error of a rendered image against the path tracer's reference image.

use std::{fmt, path::Path};

use specula::{
    glam::Vec3,
    image::{Rgb, RgbImage, Rgba32FImage},
};

use super::Hit;

/// A path-traced reference image, row by row.
pub struct Reference {
    pub size: [u32; 2],
    pub radiance: Vec<Vec3>,
    /// The primary hit at each pixel's centre.
    pub hits: Vec<Option<Hit>>,
}

/// A pixel's error is its difference, summed over the channels, as a fraction of its true radiance. Pixels
/// darker than the mask's mean are divided by that mean, since black has no relative error.
#[derive(Clone, Copy, Debug)]
pub struct Error {
    pub mean: f32,
    /// The 99th percentile.
    pub p99: f32,
    /// The fraction of light gained or lost over the whole mask.
    pub bias: f32,
    pub pixels: usize,
}

impl Reference {
    /// The pixels whose hit is `wanted`, less silhouettes and creases, where rounding picks the surface.
    pub fn mask(&self, wanted: impl Fn(&Hit) -> bool) -> Vec<bool> {
        let width = self.size[0] as usize;
        let inner = |pixel: usize, hit: &Hit| {
            let around = [pixel.wrapping_sub(width), pixel.wrapping_sub(1), pixel + 1, pixel + width];
            around.iter().all(|&other| {
                let other = self.hits.get(other).copied().flatten();
                other.is_some_and(|other| other.object == hit.object && other.normal.dot(hit.normal) > 0.7)
            })
        };
        let hits = self.hits.iter().enumerate();
        hits.map(|(pixel, hit)| hit.is_some_and(|hit| inner(pixel, &hit) && wanted(&hit))).collect()
    }

    /// Samples an image at the reference's pixels. It may be an odd multiple of the size, so that few rays
    /// check a large image.
    pub fn pick(&self, picture: &Rgba32FImage) -> Vec<Vec3> {
        let ([width, height], scale) = (self.size, picture.width() / self.size[0]);
        assert!(scale % 2 == 1 && picture.dimensions() == (width * scale, height * scale));
        let at =
            |pixel| picture.get_pixel(pixel % width * scale + scale / 2, pixel / width * scale + scale / 2);
        (0..width * height).map(|pixel| Vec3::from_slice(&at(pixel).0)).collect()
    }

    #[track_caller]
    pub fn error(&self, picture: &Rgba32FImage, mask: &[bool]) -> Error {
        let pairs = self.pick(picture).into_iter().zip(self.radiance.iter().copied());
        Error::between(pairs.zip(mask).filter_map(|(pair, &masked)| masked.then_some(pair)))
    }

    /// Prints the error, and fails beyond a mean and a 99th percentile. If `SPECULA_PICTURES` names a folder,
    /// it saves there the image, the reference, and four times their difference in the mask.
    #[track_caller]
    pub fn assert_within(
        &self,
        name: &str,
        picture: &Rgba32FImage,
        mask: &[bool],
        [mean, p99]: [f32; 2],
    ) -> Error {
        if let Some(folder) = std::env::var_os("SPECULA_PICTURES") {
            let file = name.replace(|letter: char| !letter.is_alphanumeric(), "-") + ".png";
            self.side_by_side(picture, mask).save(Path::new(&folder).join(file)).unwrap();
        }
        let error = self.error(picture, mask);
        println!("{name}: {error}");
        assert!(error.mean <= mean && error.p99 <= p99, "{name}: {error}; the limits are {mean} and {p99}");
        error
    }

    fn side_by_side(&self, picture: &Rgba32FImage, mask: &[bool]) -> RgbImage {
        let ([width, height], found) = (self.size, self.pick(picture));
        RgbImage::from_fn(3 * width, height, |x, y| {
            let pixel = (y * width + x % width) as usize;
            let (found, reference) = (found[pixel], self.radiance[pixel]);
            let difference = if mask[pixel] { 4.0 * (found - reference).abs() } else { Vec3::splat(0.2) };
            let shown = [found.powf(1.0 / 2.2), reference.powf(1.0 / 2.2), difference][(x / width) as usize];
            Rgb(shown.to_array().map(|channel| (255.0 * channel) as u8))
        })
    }
}

impl Error {
    /// The error over pairs of rendered and true radiance.
    #[track_caller]
    pub fn between(pairs: impl IntoIterator<Item = (Vec3, Vec3)>) -> Self {
        let pairs: Vec<_> = pairs.into_iter().collect();
        let pixels = pairs.len();
        assert!(pixels >= 20, "a mask of {pixels} pixels proves nothing");
        let mean_radiance =
            pairs.iter().map(|(_, reference)| reference.element_sum()).sum::<f32>() / pixels as f32;
        let difference = |&(found, reference): &(Vec3, Vec3)| {
            (found - reference).abs().element_sum() / mean_radiance.max(reference.element_sum())
        };
        let mut errors: Vec<f32> = pairs.iter().map(difference).collect();
        errors.sort_by(f32::total_cmp);
        let gained: f32 = pairs.iter().map(|&(found, reference)| (found - reference).element_sum()).sum();
        Self {
            mean: errors.iter().sum::<f32>() / pixels as f32,
            p99: errors[pixels * 99 / 100],
            bias: gained / (mean_radiance * pixels as f32),
            pixels,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [mean, p99, bias] = [self.mean, self.p99, self.bias].map(|fraction| 100.0 * fraction);
        write!(
            out,
            "mean {mean:.2}%, 99th percentile {p99:.1}%, bias {bias:+.2}%, over {} pixels",
            self.pixels
        )
    }
}
