//! `specula bake`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use specula::{Offscreen, import::Scene};

use crate::{output, stage::Stage};

#[derive(clap::Args)]
pub struct Options {
    /// A .toml scene file with probes
    scene: PathBuf,
    /// A .probes file, for the scene's `[probes]` table to name as its `file`
    #[arg(short, long)]
    output: PathBuf,
}

pub fn run(options: &Options) -> Result<()> {
    output::format_of(&options.output, &[("probes", ())])?;
    let mut stage = Stage::new(Scene::load_unbaked(&options.scene, 1.0)?.into())?;
    let bake = stage
        .renderer
        .save_bake()?
        .with_context(|| format!("{}: it has no probes", options.scene.display()))?;
    // Only a frame tells of faults and of shaders that do not compile.
    stage.draw(Offscreen::new(&stage.device, &stage.queue, 1, 1)?.texture())?;
    output::save(&options.output, &stage.show.scene.files, &bake.to_bytes())?;
    stage.warn();
    Ok(())
}
