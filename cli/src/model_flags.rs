//! The flags for what a model may need when it is shown with no scene file.

use std::path::PathBuf;

use specula::import::{Choice, Options, Staging};

#[derive(Clone, Default, PartialEq, clap::Args)]
#[command(next_help_heading = "Models")]
pub struct ModelFlags {
    /// Lets a model read files outside its own folder
    #[arg(long)]
    outside_files: bool,
    /// The memory that a model may unpack to [default: 1024, and 256 times its files' size]
    #[arg(long, value_name = "MIB", value_parser = clap::value_parser!(u64).range(1..1 << 40))]
    memory: Option<u64>,
    /// One of a lone model's scenes, by name or by number from 0
    #[arg(long = "scene", value_name = "NAME", value_parser = choice)]
    pub model_scene: Option<Choice>,
    /// The clip that a lone model plays, by name or number
    #[arg(long, value_name = "NAME", value_parser = choice)]
    clip: Option<Choice>,
    /// A lone model's material variant, by name or number
    #[arg(long, value_name = "NAME", value_parser = choice)]
    variant: Option<Choice>,
    /// Looks through one of a lone model's cameras, by name or number
    #[arg(long, value_name = "NAME", value_parser = choice)]
    camera: Option<Choice>,
    /// An .hdr or .exr panorama that lights a lone model, in place of the studio
    #[arg(long, value_name = "FILE")]
    environment: Option<PathBuf>,
}

impl ModelFlags {
    pub fn options(&self) -> Options {
        let Self { outside_files, memory, model_scene: scene, clip, variant, camera, environment } =
            self.clone();
        let staging = Staging { clip, variant, camera, environment };
        Options { scene, staging, outside_files, memory: memory.map(|mib| mib << 20), ..Options::default() }
    }
}

fn choice(text: &str) -> Result<Choice, std::convert::Infallible> {
    Ok(text.parse().map_or_else(|_| text.into(), Choice::Number))
}
