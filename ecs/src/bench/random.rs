//! The splitmix64 generator, which other renderers' benchmarks can use to build the same scenes.

use std::f32::consts::TAU;

use glam::{Quat, Vec2, Vec3};

/// A random number generator, and its state.
pub struct Random(pub u64);

impl Random {
    /// Uniform, in steps of a 2^24th of the range.
    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let rounds = [(30, 0xbf58_476d_1ce4_e5b9), (27, 0x94d0_49bb_1331_11eb), (31, 1)];
        let bits = rounds
            .into_iter()
            .fold(self.0, |bits, (shift, factor)| (bits ^ bits >> shift).wrapping_mul(factor));
        low + (high - low) * ((bits >> 40) as f32 / 16_777_216.0)
    }

    /// Three uniform numbers, drawn in the order x, y, z.
    pub fn vector(&mut self, low: f32, high: f32) -> Vec3 {
        Vec3::new(self.between(low, high), self.between(low, high), self.between(low, high))
    }

    /// Uniform over all rotations.
    pub fn rotation(&mut self) -> Quat {
        let share = self.between(0.0, 1.0);
        let [first, second] =
            [1.0 - share, share].map(|share| Vec2::from_angle(self.between(0.0, TAU)) * share.sqrt());
        Quat::from_xyzw(first.y, first.x, second.y, second.x)
    }
}
