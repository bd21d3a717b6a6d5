//! A position among keyframes, which all channels with the same key times share.

use glam::{Quat, Vec2, Vec4};

/// A time, as a fraction of the way between two keyframes. Outside the keyframes, both are the nearest.
pub(super) struct Cursor {
    pub key: usize,
    pub next: usize,
    pub fraction: f32,
    /// The seconds between the two.
    pub span: f32,
    /// The coefficients of slerp's two weights, as a series in the cosine less 1.
    series: [Vec2; 3],
}

/// Above this cosine between quaternions, a turn of 36 degrees, the series is as exact as a float.
const MIN_SERIES_COSINE: f32 = 0.95;

impl Cursor {
    pub const FIRST: Self = Self { key: 0, next: 0, fraction: 0.0, span: 0.0, series: [Vec2::ZERO; 3] };

    pub fn new(times: &[f32], time: f32) -> Self {
        let next = times.partition_point(|&key| key <= time);
        let key = next.saturating_sub(1);
        if next == 0 || next == times.len() {
            return Self { key, next: key, ..Self::FIRST };
        }
        let span = times[next] - times[key];
        let fraction = (time - times[key]) / span;
        let weights = Vec2::new(1.0 - fraction, fraction);
        let series =
            [1.0, 2.0, 3.0].map(|n: f32| (weights * weights - n * n) * (n * (2.0 * n + 1.0)).recip());
        Self { key, next, fraction, span, series }
    }

    /// Slerp between unit quaternions. Neighbouring keyframes are mostly close, and then need no trigonometry.
    #[inline]
    pub fn slerp(&self, from: Vec4, to: Vec4) -> Vec4 {
        let cosine = from.dot(to);
        if cosine.abs() < MIN_SERIES_COSINE {
            return Quat::from_vec4(from).slerp(Quat::from_vec4(to), self.fraction).into();
        }
        let factors =
            self.series.iter().rev().fold(Vec2::ONE, |sum, &term| 1.0 + term * (cosine.abs() - 1.0) * sum);
        from * (factors.x * (1.0 - self.fraction)) + to * (factors.y * self.fraction).copysign(cosine)
    }
}
