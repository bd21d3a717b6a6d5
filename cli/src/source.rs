//! Where a scene comes from: a file, or a function of this program.

use std::{ffi::OsString, fmt, path::PathBuf, sync::Mutex};

use anyhow::{Result, bail, ensure};
use specula::import::{Options, Scene};

use crate::{
    progress::Progress,
    yardsticks::{self, Crowd},
};

/// The scenes that go by a name.
const BUILT_IN: &[(&str, Make)] = &[
    ("showcase", Make::Fixed(crate::showcase::showcase)),
    ("cubes", Make::Moving(yardsticks::cubes)),
    ("decals", Make::Counted(yardsticks::decals)),
    ("ssr", Make::Fixed(yardsticks::ssr)),
    ("mirrors", Make::Counted(yardsticks::mirrors)),
];

/// Builds a scene.
#[derive(Clone, Copy)]
pub enum Make {
    Fixed(fn() -> Result<Show>),
    Counted(fn(count: Option<u32>) -> Result<Show>),
    Moving(fn(Crowd) -> Result<Show>),
}

/// The `SCENE` of a command line.
#[derive(Clone)]
pub enum Source {
    File(PathBuf),
    BuiltIn(&'static str, Make),
}

/// A scene, and what moves it.
pub struct Show {
    pub scene: Scene,
    pub animate: Box<Animate>,
}

/// Brings what a scene's own animations do not to where it is at a time, whatever the time was before.
pub type Animate = dyn FnMut(&mut Scene, f32) + Send;

impl Source {
    pub const HELP: &str = "A .toml scene file, a .gltf or .glb model, or the name of a built-in scene";

    /// Shows a bar while models are decoded.
    pub fn load(&self, aspect: f32) -> Result<Show> {
        self.load_with(aspect, Crowd::default())
    }

    pub fn load_with(&self, aspect: f32, crowd: Crowd) -> Result<Show> {
        let bar = Mutex::new(Progress::new("loading"));
        self.load_telling(aspect, crowd, move |done, all| {
            bar.lock().into_iter().for_each(|mut bar| bar.show(done, all))
        })
    }

    /// Tells how many parts of a model are done, and out of how many.
    pub fn load_telling(
        &self,
        aspect: f32,
        crowd: Crowd,
        tell: impl Fn(u64, u64) + Send + Sync + 'static,
    ) -> Result<Show> {
        let moves = matches!(self, Self::BuiltIn(_, Make::Moving(_)));
        let counts = moves || matches!(self, Self::BuiltIn(_, Make::Counted(_)));
        ensure!(moves || crowd.moving == 0.0, "{self}: this scene takes no --moving");
        ensure!(counts || crowd.count.is_none(), "{self}: this scene takes no --count");
        let options = Options::default().with_progress(move |progress| tell(progress.done, progress.all));
        match self {
            Self::BuiltIn(_, Make::Fixed(make)) => make(),
            Self::BuiltIn(_, Make::Counted(make)) => make(crowd.count),
            Self::BuiltIn(_, Make::Moving(make)) => make(crowd),
            Self::File(path) if path.extension().is_none() => {
                let names: Vec<_> = BUILT_IN.iter().map(|&(name, _)| name).collect();
                bail!("{self}: a scene is a .toml, .gltf or .glb file, or one of: {}", names.join(", "))
            }
            Self::File(path) => Ok(Scene::load_with(path, aspect, &options)?.into()),
        }
    }
}

// clap takes this way, which unlike `FromStr` keeps a path that is not Unicode.
impl From<OsString> for Source {
    fn from(argument: OsString) -> Self {
        let named = BUILT_IN.iter().find(|(name, _)| argument == *name);
        named.map_or(Self::File(argument.into()), |&(name, make)| Self::BuiltIn(name, make))
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(f),
            Self::BuiltIn(name, _) => name.fmt(f),
        }
    }
}

impl Show {
    pub fn set_time(&mut self, seconds: f32) {
        self.scene.set_time(seconds);
        (self.animate)(&mut self.scene, seconds);
    }
}

impl From<Scene> for Show {
    fn from(scene: Scene) -> Self {
        Self { scene, animate: Box::new(|_, _| {}) }
    }
}
