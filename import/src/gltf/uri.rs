//! Opens the files and data URIs that a model names, and keeps it to its own folder.

use std::path::{Component, Path, PathBuf};

use data_url::DataUrl;

use super::repair;
use crate::{
    error::{Context, Outcome},
    reader::{Blob, Reader},
};

/// The folder that a model lies in.
pub(super) struct Folder<'r, 'p> {
    pub reader: &'r dyn Reader,
    pub path: &'p Path,
    pub allows_outside: bool,
}

/// A file that a model names.
pub(super) struct NamedFile<'r> {
    pub path: PathBuf,
    /// With every link followed.
    pub resolved: PathBuf,
    pub blob: Box<dyn Blob + 'r>,
}

/// `None` if it is no data URI.
pub(super) fn embedded(uri: &str) -> Option<Outcome<Vec<u8>>> {
    let url = DataUrl::process(uri).ok()?;
    Some(url.decode_to_vec().map(|(bytes, _)| bytes).within("its data URI is broken"))
}

impl<'r> Folder<'r, '_> {
    pub fn open(&self, uri: &str) -> Outcome<NamedFile<'r>> {
        // Exporters on Windows write its separator.
        let [decoded, literal] = [&*percent_encoding::percent_decode_str(uri).decode_utf8_lossy(), uri]
            .map(|name| name.replace('\\', "/"));
        let remote = decoded.contains("://") || decoded.starts_with("//") || decoded.starts_with("/??/");
        let exact = match remote {
            true => {
                Err(format!("`{uri}` is not a file beside the model, and nothing is fetched from a network"))
            }
            // Some leave a name's own percent sign as it is.
            false => self
                .open_path(uri, self.path.join(&decoded))
                .or_else(|error| self.open_path(uri, self.path.join(&literal)).or(Err(error))),
        };
        // A file that exists and is refused must not give way to another of its name.
        let exists = !remote
            && exact.is_err()
            && self
                .reader
                .resolve(&self.path.join(&decoded))
                .is_ok_and(|path| self.reader.open(&path).is_ok());
        exact.or_else(|error| {
            let mut others = repair::other_names(&decoded)
                .filter(|_| !exists)
                .filter_map(|name| self.find_in_any_case(&name));
            others.find_map(|path| self.open_path(uri, path).ok()).ok_or(error)
        })
    }

    /// The path of a file in the folder or below it, as a file system that ignores case would find it.
    fn find_in_any_case(&self, name: &str) -> Option<PathBuf> {
        name.split('/').filter(|&step| step != ".").try_fold(self.path.to_owned(), |folder, step| {
            let (entries, step) = (self.reader.list(&folder.join(".")), step.to_lowercase());
            let found =
                entries.into_iter().filter(|entry| entry.to_string_lossy().to_lowercase() == step).min()?;
            Some(folder.join(found))
        })
    }

    fn open_path(&self, uri: &str, path: PathBuf) -> Outcome<NamedFile<'r>> {
        let resolved = self.reader.resolve(&path).within(path.display())?;
        if !self.allows_outside && !self.contains(&resolved)? {
            return Err(format!(
                "`{uri}` lies outside the model's folder, which `--outside-files` or a scene file's `outside_files = true` allows"
            ));
        }
        Ok(NamedFile { blob: self.reader.open(&resolved).within(path.display())?, path, resolved })
    }

    fn contains(&self, resolved: &Path) -> Outcome<bool> {
        let folder = self.reader.resolve(&self.path.join(".")).within(self.path.display())?;
        let descends = |rest: &Path| rest.components().all(|step| matches!(step, Component::Normal(_)));
        Ok(resolved.strip_prefix(folder).is_ok_and(descends))
    }
}
