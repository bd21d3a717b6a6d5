//! Lookup tables between a colour space's bytes and linear values.

use std::sync::LazyLock;

use glam::Vec4;
use specula_ecs::ColorSpace;

pub(super) struct Codec {
    values: [f32; 256],
    bytes: Vec<u8>,
}

impl Codec {
    /// The encoding table's resolution, which is finer than sRGB's darkest step.
    const STEPS: f32 = 16_320.0;

    pub fn of(space: ColorSpace) -> &'static Self {
        static LINEAR: LazyLock<Codec> = LazyLock::new(|| Codec::new(ColorSpace::Linear));
        static SRGB: LazyLock<Codec> = LazyLock::new(|| Codec::new(ColorSpace::Srgb));
        if space == ColorSpace::Srgb { &SRGB } else { &LINEAR }
    }

    fn new(space: ColorSpace) -> Self {
        let byte = |step| (255.0 * space.encode(step as f32 / Self::STEPS)).round() as u8;
        Self {
            values: std::array::from_fn(|byte| space.decode(byte as f32 / 255.0)),
            bytes: (0..=Self::STEPS as u32).map(byte).collect(),
        }
    }

    pub fn decode(&self, [red, green, blue, alpha]: [u8; 4]) -> Vec4 {
        let value = |byte: u8| self.values[byte as usize];
        Vec4::new(value(red), value(green), value(blue), f32::from(alpha) / 255.0)
    }

    pub fn premultiplied(&self, bytes: [u8; 4]) -> Vec4 {
        let texel = self.decode(bytes);
        texel.with_w(1.0) * texel.w
    }

    pub fn encode(&self, texel: Vec4) -> [u8; 4] {
        let byte = |value: f32| self.bytes[(value * Self::STEPS + 0.5) as usize];
        [byte(texel.x), byte(texel.y), byte(texel.z), (texel.w * 255.0 + 0.5) as u8]
    }
}
