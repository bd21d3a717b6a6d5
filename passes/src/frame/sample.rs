//! Sub-pixel jitter: the sample patterns of TAA and of stills.

use glam::{DVec2, Vec2};

/// The sample that the views of a camera draw, of those that are averaged into each pixel.
#[derive(Clone, Copy, Debug, PartialEq)]
#[doc(alias = "jitter")]
pub struct Sample {
    /// Counts the samples of a still, or under TAA the frames since the last cut. Vary noise by it.
    pub index: u32,
    /// About how many samples are averaged. At 1 an effect must be complete by itself.
    pub count: u32,
    /// The offset from each pixel's centre, in pixels to the right and down, from -0.5 to 0.5.
    pub jitter: Vec2,
    /// The bias of materials' mips. Several samples resolve finer detail than one.
    pub mip_bias: f32,
}

impl Sample {
    /// The only sample, at each pixel's centre.
    pub const CENTER: Self = Self { index: 0, count: 1, jitter: Vec2::ZERO, mip_bias: 0.0 };

    /// A Hammersley set with alternate digits flipped. Each sample has a row and a column to itself, and four
    /// make a rotated grid.
    pub(crate) fn of_still(index: u32, count: u32) -> Self {
        let height = |index: u32| index.reverse_bits() ^ 0x5555_5555;
        let row = (0..count).filter(|&other| height(other) < height(index)).count();
        let jitter = (Vec2::new(index as f32, row as f32) + 0.5) / count as f32 - 0.5;
        Self { index, count, jitter, mip_bias: -0.5 * (count.min(4) as f32).log2() }
    }

    /// The R2 sequence, of which any run of frames covers the pixel evenly. It starts at the centre.
    pub(crate) fn of_frame(age: u32, render_scale: f32) -> Self {
        const STEP: DVec2 = DVec2::new(0.754_877_666_246_692_7, 0.569_840_290_998_053_2);
        let jitter = ((STEP * f64::from(age) + 0.5).fract() - 0.5).as_vec2();
        match age {
            0 => Self::CENTER,
            _ => Self { index: age, count: 8, jitter, mip_bias: render_scale.log2() - 1.0 },
        }
    }
}

#[test]
fn the_samples_of_a_still_share_no_row_or_column() {
    for count in [1, 2, 3, 4, 7, 16, 256] {
        for axis in 0..2 {
            let stratum = |index| ((Sample::of_still(index, count).jitter[axis] + 0.5) * count as f32) as u32;
            let mut strata: Vec<_> = (0..count).map(stratum).collect();
            strata.sort_unstable();
            assert!(strata.into_iter().eq(0..count), "{count} samples");
        }
    }
    assert_eq!(Sample::of_still(0, 1), Sample::CENTER);
}
