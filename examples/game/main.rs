//! A slice of a third-person game. W A S D walk, Shift runs, the mouse or the arrows look, its button or Space throws,
//! Tab shows debug lines, and Escape leaves.
//!
//!     cargo run --release --example game
//!     cargo run --release --example game -- FOLDER [HEIGHT [STEP..]]    # plays by itself with no window, and saves frames
//!
//! The world, the systems and the loop are the game's own. Each technique has a file, which its first line names.

mod body;
mod clips;
mod combat;
mod courtyard;
mod demo;
mod fire;
mod game;
mod grass;
mod input;
mod player;
mod scenery;
mod shapes;
mod streaming;
mod terrain;
#[cfg(test)]
mod tests;
mod window;

use std::path::Path;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

fn main() -> Result {
    let mut arguments = std::env::args().skip(1);
    let Some(folder) = arguments.next() else { return window::play() };
    let height = arguments.next().map_or(Ok(720), |height| height.parse::<u16>()).map(u32::from)?;
    let moments = arguments.map(|step| step.parse()).collect::<std::result::Result<Vec<u32>, _>>()?;
    let moments = if moments.is_empty() { &demo::MOMENTS } else { &moments[..] };
    std::fs::create_dir_all(&folder)?;
    demo::play(&specula::headless_device()?, [height * 16 / 9, height], moments, |step, picture| {
        let path = Path::new(&folder).join(format!("game-{step}.png"));
        picture.save(&path)?;
        println!("wrote {}", path.display());
        Ok(())
    })
}
