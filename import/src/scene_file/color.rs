//! The colours of a scene file: linear RGB as three numbers, or sRGB as `"#rrggbb"`.

use glam::Vec3;
use serde::Deserialize;
use specula_ecs::ColorSpace;
use toml::Value;

use super::values::{Array, NonNegative};

/// Linear RGB. Whole numbers that look like 8-bit sRGB are refused, if the greatest is `SUSPECT` or more.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "Value")]
pub(super) struct Rgb<const SUSPECT: u8>(Vec3);

/// The colour of a surface or of a light, which may go somewhat past 1.
pub(super) type Color = Rgb<16>;
/// Emitted light, which has no upper limit.
pub(super) type Radiance = Rgb<128>;

impl<const SUSPECT: u8> TryFrom<Value> for Rgb<SUSPECT> {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        if let Some(text) = value.as_str() {
            let bytes =
                hex(text).ok_or(format!("expected an sRGB colour such as \"#ff8000\", found \"{text}\""))?;
            return Ok(Self(bytes.map(|byte| ColorSpace::Srgb.decode(f32::from(byte) / 255.0)).into()));
        }
        // Round radiances, such as [200, 200, 200], are likely meant.
        let suspect = |bytes: &[u8; 3]| {
            bytes.iter().any(|&byte| byte >= SUSPECT)
                && (SUSPECT < 100 || bytes.iter().any(|byte| byte % 10 != 0))
        };
        let bytes = value.clone().try_into::<Array<u8, 3>>().ok().map(|bytes| bytes.0).filter(suspect);
        if let Some([r, g, b]) = bytes {
            return Err(format!(
                "colours run from 0 to 1. Write \"#{r:02x}{g:02x}{b:02x}\" for this sRGB colour, or [{r}.0, {g}.0, {b}.0] for light that bright"
            ));
        }
        let numbers: Array<NonNegative, 3> = value.try_into().map_err(|error| error.message().to_owned())?;
        Ok(Self(numbers.into()))
    }
}

impl<const SUSPECT: u8> From<Rgb<SUSPECT>> for Vec3 {
    fn from(color: Rgb<SUSPECT>) -> Self {
        color.0
    }
}

/// The bytes of `#rrggbb` or `#rgb`.
fn hex(text: &str) -> Option<[u8; 3]> {
    let digits = text.strip_prefix('#')?.chars().map(|digit| Some(digit.to_digit(16)? as u8));
    match digits.collect::<Option<Vec<_>>>()?[..] {
        [r, g, b] => Some([r, g, b].map(|digit| 17 * digit)),
        [r, rr, g, gg, b, bb] => Some([16 * r + rr, 16 * g + gg, 16 * b + bb]),
        _ => None,
    }
}
