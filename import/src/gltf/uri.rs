//! Opens the files and data URIs that a model names, and keeps it to its own folder.

use std::path::{Component, Path, PathBuf};

use data_url::DataUrl;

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
        if decoded.contains("://") || decoded.starts_with("//") || decoded.starts_with("/??/") {
            return Err(format!(
                "`{uri}` is not a file beside the model, and nothing is fetched from a network"
            ));
        }
        // Some leave a name's own percent sign as it is.
        self.open_name(uri, &decoded).or_else(|error| match literal == decoded {
            true => Err(error),
            false => self.open_name(uri, &literal).or(Err(error)),
        })
    }

    fn open_name(&self, uri: &str, name: &str) -> Outcome<NamedFile<'r>> {
        let path = self.path.join(name);
        let resolved = self.reader.resolve(&path).within(path.display())?;
        if !self.allows_outside && !self.contains(&resolved)? {
            return Err(format!(
                "`{uri}` lies outside the model's folder, which a scene file may allow with `outside_files = true`"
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
