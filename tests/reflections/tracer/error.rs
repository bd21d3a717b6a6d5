//! How far a picture is from the ray tracer's.

use std::{fmt, path::Path};

use specula::{
    glam::Vec3,
    image::{Rgb, RgbImage, Rgba32FImage},
};

use super::Hit;

/// A traced picture, row by row.
pub struct Truth {
    pub size: [u32; 2],
    pub radiance: Vec<Vec3>,
    /// What each pixel's centre shows.
    pub hits: Vec<Option<Hit>>,
}

/// A pixel's error is its difference, summed over the channels, as a share of its true radiance.
/// Pixels darker than the mask's mean are held against that mean, since black has no relative error.
#[derive(Clone, Copy, Debug)]
pub struct Error {
    pub mean: f32,
    /// 99 pixels in 100 are better.
    pub p99: f32,
    /// The share of light gained or lost over the whole mask.
    pub bias: f32,
    pub pixels: usize,
}

impl Truth {
    /// The pixels that show what is wanted, less its silhouettes and creases, where rounding picks the surface.
    pub fn mask(&self, wanted: impl Fn(&Hit) -> bool) -> Vec<bool> {
        let width = self.size[0] as usize;
        let inner = |pixel: usize, hit: &Hit| {
            let around = [pixel.wrapping_sub(width), pixel.wrapping_sub(1), pixel + 1, pixel + width];
            around.iter().all(|&other| {
                let other = self.hits.get(other).copied().flatten();
                other.is_some_and(|other| other.thing == hit.thing && other.normal.dot(hit.normal) > 0.7)
            })
        };
        let hits = self.hits.iter().enumerate();
        hits.map(|(pixel, hit)| hit.is_some_and(|hit| inner(pixel, &hit) && wanted(&hit))).collect()
    }

    /// A picture's radiance at this one's pixels. It may be an odd multiple of the size, so that a
    /// large picture is judged by few rays.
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
        Error::between(pairs.zip(mask).filter_map(|(pair, &judged)| judged.then_some(pair)))
    }

    /// Prints the error, and fails beyond a mean and a 99th percentile. If `SPECULA_PICTURES` names
    /// a folder, it leaves there the picture, the truth, and four times their difference in the mask.
    #[track_caller]
    pub fn judge(&self, name: &str, picture: &Rgba32FImage, mask: &[bool], [mean, p99]: [f32; 2]) -> Error {
        if let Some(folder) = std::env::var_os("SPECULA_PICTURES") {
            let file = name.replace(|letter: char| !letter.is_alphanumeric(), "-") + ".png";
            self.beside(picture, mask).save(Path::new(&folder).join(file)).unwrap();
        }
        let error = self.error(picture, mask);
        println!("{name}: {error}");
        assert!(error.mean <= mean && error.p99 <= p99, "{name}: {error}; the limits are {mean} and {p99}");
        error
    }

    fn beside(&self, picture: &Rgba32FImage, mask: &[bool]) -> RgbImage {
        let ([width, height], found) = (self.size, self.pick(picture));
        RgbImage::from_fn(3 * width, height, |x, y| {
            let pixel = (y * width + x % width) as usize;
            let (found, truth) = (found[pixel], self.radiance[pixel]);
            let wrong = if mask[pixel] { 4.0 * (found - truth).abs() } else { Vec3::splat(0.2) };
            let shown = [found.powf(1.0 / 2.2), truth.powf(1.0 / 2.2), wrong][(x / width) as usize];
            Rgb(shown.to_array().map(|channel| (255.0 * channel) as u8))
        })
    }
}

impl Error {
    /// Of pairs of found and true radiance.
    #[track_caller]
    pub fn between(pairs: impl IntoIterator<Item = (Vec3, Vec3)>) -> Self {
        let pairs: Vec<_> = pairs.into_iter().collect();
        let pixels = pairs.len();
        assert!(pixels >= 20, "a mask of {pixels} pixels proves nothing");
        let level = pairs.iter().map(|(_, truth)| truth.element_sum()).sum::<f32>() / pixels as f32;
        let wrong = |&(found, truth): &(Vec3, Vec3)| {
            (found - truth).abs().element_sum() / level.max(truth.element_sum())
        };
        let mut errors: Vec<f32> = pairs.iter().map(wrong).collect();
        errors.sort_by(f32::total_cmp);
        let gained: f32 = pairs.iter().map(|&(found, truth)| (found - truth).element_sum()).sum();
        Self {
            mean: errors.iter().sum::<f32>() / pixels as f32,
            p99: errors[pixels * 99 / 100],
            bias: gained / (level * pixels as f32),
            pixels,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [mean, p99, bias] = [self.mean, self.p99, self.bias].map(|share| 100.0 * share);
        write!(
            out,
            "mean {mean:.2}%, 99th percentile {p99:.1}%, bias {bias:+.2}%, over {} pixels",
            self.pixels
        )
    }
}
