//! `specula render`.

use std::{io::Cursor, path::PathBuf};

use anyhow::Result;
use image::{DynamicImage, ImageFormat};
use specula::prelude::*;

use crate::{
    output,
    stage::{Size, Stage},
};

#[derive(clap::Args)]
pub struct Options {
    /// A .toml scene file, or a .gltf or .glb model
    scene: PathBuf,
    /// A .png, or an .exr of the linear radiance, with no exposure, tone map or anti-aliasing
    #[arg(short, long)]
    output: PathBuf,
    /// In pixels
    #[arg(long, default_value = "1280x720", value_name = "WxH")]
    size: Size,
}

pub fn run(options: &Options) -> Result<()> {
    let format =
        output::format_of(&options.output, &[("png", ImageFormat::Png), ("exr", ImageFormat::OpenExr)])?;
    let (mut stage, Size(width, height)) = (Stage::open(&options.scene, options.size)?, options.size);
    let (report, picture): (_, DynamicImage) = if format == ImageFormat::OpenExr {
        stage.renderer.settings.post = Post::PLAIN;
        let target = Offscreen::linear(&stage.device, &stage.queue, width, height)?;
        (stage.draw(target.texture())?, DynamicImage::from(target.read()?).into_rgb32f().into())
    } else {
        let target = Offscreen::new(&stage.device, &stage.queue, width, height)?;
        (stage.draw(target.texture())?, DynamicImage::from(target.read()?).into_rgb8().into())
    };
    let mut encoded = Cursor::new(Vec::new());
    picture.write_to(&mut encoded, format)?;
    output::save(&options.output, &stage.scene.files, encoded.get_ref())?;
    stage.warn(&report);
    Ok(())
}
