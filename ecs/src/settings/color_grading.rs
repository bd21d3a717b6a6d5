//! The settings of colour grading, and the mathematics of white balance.

use glam::{Mat3, Vec3};

use super::validation::{SettingError, non_negative, require};
use crate::assets::{ColorLut, Handle};

/// Colour grading: white balance, contrast and saturation before the tone map, and a look-up table after it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ColorGrading {
    /// The colour temperature of the light that comes out white, from 2000 to 15000 K. Below 6500 the picture gets bluer.
    #[doc(alias = "white balance")]
    pub temperature: f32,
    /// From -1, which makes the picture greener, to 1, which makes it more magenta.
    pub tint: f32,
    /// Multiplies each channel's distance from middle grey, in stops.
    pub contrast: f32,
    /// Multiplies each colour's distance from the grey of its luminance.
    pub saturation: f32,
    /// Maps the tone-mapped colour, in its sRGB encoding.
    pub lut: Option<Handle<ColorLut>>,
}

/// The temperature of sRGB's white.
const DAYLIGHT: f32 = 6500.0;

impl Default for ColorGrading {
    /// It changes nothing.
    fn default() -> Self {
        Self { temperature: DAYLIGHT, tint: 0.0, contrast: 1.0, saturation: 1.0, lut: None }
    }
}

impl ColorGrading {
    /// The white balance as a matrix on linear sRGB: a von Kries adaptation in Bradford's cone space.
    pub fn white_balance(&self) -> Mat3 {
        let rows = |rows| Mat3::from_cols_array_2d(rows).transpose();
        let xyz_from_rgb =
            rows(&[[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]]);
        let cones_from_xyz =
            rows(&[[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]]);
        // The warmest greenish light lies outside the colours that exist.
        let cones = |kelvin, tint| (cones_from_xyz * white_point(kelvin, tint)).max(Vec3::splat(0.05));
        let gains = cones(DAYLIGHT, 0.0) / cones(self.temperature, self.tint);
        let cones_from_rgb = cones_from_xyz * xyz_from_rgb;
        cones_from_rgb.inverse() * Mat3::from_diagonal(gains) * cones_from_rgb
    }

    pub(super) fn validate(&self) -> Result<(), SettingError> {
        let Self { temperature, tint, contrast, saturation, .. } = *self;
        let in_range = (2000.0..=15000.0).contains(&temperature);
        require("post.color_grading.temperature", temperature, in_range, "from 2000 to 15000")?;
        require("post.color_grading.tint", tint, tint.abs() <= 1.0, "from -1 to 1")?;
        require(
            "post.color_grading.contrast",
            contrast,
            contrast > 0.0 && contrast <= 4.0,
            "above 0 and at most 4",
        )?;
        non_negative("post.color_grading.saturation", saturation)
    }
}

/// The XYZ of a black body at a luminance of 1, by Krystek's fit in CIE 1960 UCS. A tint moves it toward green.
fn white_point(kelvin: f32, tint: f32) -> Vec3 {
    let powers = Vec3::new(1.0, kelvin, kelvin * kelvin);
    let ratio = |above: [f32; 3], below: [f32; 3]| powers.dot(above.into()) / powers.dot(below.into());
    let u = ratio([0.860_117_8, 1.541_182_5e-4, 1.286_412e-7], [1.0, 8.424_202e-4, 7.081_452e-7]);
    let v = ratio([0.317_398_7, 4.228_062e-5, 4.204_817e-8], [1.0, -2.897_418e-5, 1.614_56e-7]);
    let (u, v) = (u - 0.014 * tint, v + 0.014 * tint);
    Vec3::new(1.5 * u / v, 1.0, (4.0 - u - 10.0 * v) / (2.0 * v))
}
