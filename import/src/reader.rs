//! The source of a load's bytes: the file system, memory, or the user's own archive or cache.

use std::{
    borrow::{Borrow, Cow},
    collections::HashMap,
    ffi::OsString,
    hash::{BuildHasher, Hash},
    io,
    ops::Range,
    path::{Component, Path, PathBuf},
};

/// Opens the files that a load names. Any thread may call it.
///
/// A `HashMap` from `PathBuf`s to bytes is one, for files that were fetched beforehand.
///
/// ```
/// # use specula_import::{Options, Scene};
/// use std::{collections::HashMap, path::PathBuf};
/// let files = HashMap::from([(PathBuf::from("ball.toml"), "[[object]]\nshape = 'sphere'")]);
/// let scene = Scene::load_with("ball.toml", 1.0, &Options::default().with_reader(files))?;
/// # Ok::<(), specula_import::Error>(())
/// ```
pub trait Reader: Send + Sync {
    /// Opens a file, by the path that [`resolve`](Self::resolve) gave.
    fn open(&self, path: &Path) -> io::Result<Box<dyn Blob + '_>>;

    /// The canonical form of a path, by which a model is kept to its own folder.
    /// By default `.` and `..` are folded away; a reader with symbolic links follows those too.
    fn resolve(&self, path: &Path) -> io::Result<PathBuf> {
        let mut resolved = PathBuf::new();
        for component in path.components() {
            match (component, resolved.components().next_back()) {
                (Component::CurDir, _) => {}
                (Component::ParentDir, Some(Component::Normal(_))) => _ = resolved.pop(),
                _ => resolved.push(component),
            }
        }
        Ok(resolved)
    }

    /// The names in a folder, among which a model's file is sought if its name has the wrong case. None by default.
    fn list(&self, _folder: &Path) -> Vec<OsString> {
        Vec::new()
    }
}

/// An open file. `Vec<u8>`, `&[u8]` and all other `AsRef<[u8]>` are blobs.
///
/// A large model is read range by range, so a blob that is not in memory lowers the load's peak.
pub trait Blob: Send + Sync {
    /// The length in bytes.
    fn size(&self) -> u64;

    /// Exactly the bytes in a range, which lies within [`size`](Self::size).
    fn read(&self, range: Range<u64>) -> io::Result<Cow<'_, [u8]>>;
}

impl<T: AsRef<[u8]> + Send + Sync> Blob for T {
    fn size(&self) -> u64 {
        self.as_ref().len() as u64
    }

    fn read(&self, range: Range<u64>) -> io::Result<Cow<'_, [u8]>> {
        let bytes = self.as_ref().get(range.start as usize..range.end as usize);
        bytes.map(Cow::Borrowed).ok_or_else(|| io::ErrorKind::UnexpectedEof.into())
    }
}

impl<K, V, S> Reader for HashMap<K, V, S>
where
    K: Borrow<Path> + Eq + Hash + Send + Sync,
    V: AsRef<[u8]> + Send + Sync,
    S: BuildHasher + Send + Sync,
{
    fn open(&self, path: &Path) -> io::Result<Box<dyn Blob + '_>> {
        Ok(Box::new(self.get(path).ok_or(io::ErrorKind::NotFound)?.as_ref()))
    }
}

/// The reader of a load that has no other files.
pub(crate) struct NoFiles;

impl Reader for NoFiles {
    fn open(&self, _: &Path) -> io::Result<Box<dyn Blob + '_>> {
        Err(io::Error::other("this load has no reader for files; give it one with `Options::with_reader`"))
    }
}

/// Resolves and opens a file.
pub(crate) fn open<'r>(reader: &'r dyn Reader, path: &Path) -> io::Result<Box<dyn Blob + 'r>> {
    reader.open(&reader.resolve(path)?)
}

/// All the bytes of a file.
pub(crate) fn read(reader: &dyn Reader, path: &Path) -> io::Result<Vec<u8>> {
    let blob = open(reader, path)?;
    blob.read(0..blob.size()).map(Cow::into_owned)
}

/// All the text of a UTF-8 file.
pub(crate) fn read_text(reader: &dyn Reader, path: &Path) -> io::Result<String> {
    io::read_to_string(&read(reader, path)?[..])
}

#[cfg(not(target_arch = "wasm32"))]
pub use native::FileSystem;

#[cfg(not(target_arch = "wasm32"))]
mod native {
    use std::{
        fs::File,
        io::{Read, Seek},
    };

    use super::*;

    /// Reads regular files with `std::fs`. It is the default [`Reader`] on native targets.
    pub struct FileSystem;

    /// Opened anew for each read, so that threads share no cursor and a model's many files hold no descriptors.
    struct DiskFile {
        path: PathBuf,
        size: u64,
    }

    impl Reader for FileSystem {
        fn open(&self, path: &Path) -> io::Result<Box<dyn Blob + '_>> {
            let metadata = path.metadata()?;
            // A device or a pipe might never end.
            if !metadata.is_file() {
                return Err(io::Error::other("it is not a file"));
            }
            Ok(Box::new(DiskFile { path: path.to_owned(), size: metadata.len() }))
        }

        fn resolve(&self, path: &Path) -> io::Result<PathBuf> {
            path.canonicalize()
        }

        fn list(&self, folder: &Path) -> Vec<OsString> {
            folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.file_name()).collect()
        }
    }

    impl Blob for DiskFile {
        fn size(&self) -> u64 {
            self.size
        }

        fn read(&self, range: Range<u64>) -> io::Result<Cow<'_, [u8]>> {
            let (mut file, length) = (File::open(&self.path)?, range.end - range.start);
            let mut bytes = Vec::new();
            bytes.try_reserve_exact(length as usize)?;
            bytes.resize(length as usize, 0);
            file.seek(io::SeekFrom::Start(range.start))?;
            file.read_exact(&mut bytes)?;
            Ok(bytes.into())
        }
    }
}
