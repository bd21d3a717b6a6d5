//! Plays the game by a script, with no window.

use specula::{image::RgbaImage, prelude::*, wgpu};

use crate::{
    Result,
    game::{Controls, Game},
};

pub const STEP: f32 = 1.0 / 60.0;
/// The moments to save, in steps: walking, running, a hit, its wounds, and the debug lines.
pub const MOMENTS: [u32; 5] = [110, 200, 334, 392, 410];
/// The frames that are drawn up to each moment, so that TAA settles.
const FRAMES: u32 = 8;

pub fn controls(step: u32) -> Controls {
    Controls {
        heading: if step < 270 { Vec2::NEG_Y } else { Vec2::ZERO },
        run: (130..205).contains(&step),
        throw: (255..350).contains(&step),
        debug: step > 400,
        ..Controls::default()
    }
}

/// Calls `save` with each of some rising numbers of steps, and the picture after that many.
pub fn play(
    (device, queue): &(wgpu::Device, wgpu::Queue),
    [width, height]: [u32; 2],
    moments: &[u32],
    mut save: impl FnMut(u32, RgbaImage) -> Result,
) -> Result {
    let (mut game, target) = (Game::new(device, queue)?, Offscreen::new(device, queue, width, height)?);
    let mut played = 0;
    for &moment in moments {
        for step in std::mem::replace(&mut played, moment)..moment {
            game.step(&controls(step), STEP)?;
            // The tower waits for a frame's report.
            if step == 0 || step + FRAMES >= moment {
                game.draw(&controls(step), target.texture())?;
            }
        }
        save(moment, target.read()?)?;
    }
    Ok(())
}
