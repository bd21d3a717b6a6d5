//! Loads the scene again, on a thread of its own, when one of its files is saved.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    sync::mpsc,
    time::Duration,
};

use anyhow::Result;
use notify::{Event, EventKind, RecursiveMode, Watcher, event::ModifyKind};

use crate::source::{Show, Source};

/// An editor's save is several events, and is given this long to finish.
const SETTLING: Duration = Duration::from_millis(100);

pub enum Reload {
    /// With the share that is done.
    Loading(f32),
    Finished(Result<Box<Show>>),
}

/// Goes on until `tell` returns false.
pub fn watch(
    source: Source,
    aspect: f32,
    files: &[PathBuf],
    tell: impl Fn(Reload) -> bool + Clone + Send + Sync + 'static,
) -> Result<()> {
    let (sender, events) = mpsc::channel();
    let mut watched =
        Watched { watcher: notify::recommended_watcher(sender)?, files: BTreeSet::new(), broken: false };
    watched.add(files)?;
    std::thread::spawn(move || {
        while events.iter().flatten().any(|event| watched.minds(&event)) && tell(Reload::Loading(0.0)) {
            std::thread::sleep(SETTLING);
            events.try_iter().for_each(drop);
            let listener = tell.clone();
            let loaded = source.load_telling(aspect, Default::default(), move |done, all| {
                listener(Reload::Loading(done as f32 / all.max(1) as f32));
            });
            watched.broken = loaded.is_err();
            let loaded = loaded.map(|mut show| {
                if let Err(error) = watched.add(&show.scene.files) {
                    show.scene.warnings.push(format!("a save may not reload the scene: {error}"));
                }
                Box::new(show)
            });
            tell(Reload::Finished(loaded));
        }
    });
    Ok(())
}

struct Watched {
    watcher: notify::RecommendedWatcher,
    files: BTreeSet<PathBuf>,
    broken: bool,
}

impl Watched {
    /// It is the folders that are watched, since many editors save by replacing the file.
    fn add(&mut self, files: &[PathBuf]) -> Result<()> {
        // A model may name files that it does without, such as a buffer for readers with no meshopt.
        let files: BTreeSet<_> = files.iter().filter_map(|file| file.canonicalize().ok()).collect();
        let folders: BTreeSet<&Path> =
            files.difference(&self.files).filter_map(|file| file.parent()).collect();
        folders.into_iter().try_for_each(|folder| self.watcher.watch(folder, RecursiveMode::NonRecursive))?;
        self.files = files;
        Ok(())
    }

    fn minds(&self, event: &Event) -> bool {
        match event.kind {
            EventKind::Access(_) => false,
            // It may be the file that the scene lacks.
            EventKind::Create(_) | EventKind::Modify(ModifyKind::Name(_)) if self.broken => true,
            _ => event.paths.iter().any(|path| self.files.contains(path)),
        }
    }
}

#[test]
fn a_file_that_is_not_there_does_not_keep_the_others_from_being_watched() {
    let folder = tempfile::tempdir().unwrap();
    let files = ["lost.bin", "scene.toml"].map(|name| folder.path().join(name));
    std::fs::write(&files[1], "").unwrap();
    let watcher = notify::recommended_watcher(|_| {}).unwrap();
    let mut watched = Watched { watcher, files: BTreeSet::new(), broken: false };
    watched.add(&files).unwrap();
    assert_eq!(watched.files, [files[1].canonicalize().unwrap()].into());
}
