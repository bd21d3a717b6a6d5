//! Where a model's URIs may lead.

use std::{
    fs,
    path::{Path, PathBuf},
};

use data_url::DataUrl;

use crate::{
    budget::Budget,
    error::{Context, Outcome},
};

/// The folder that a model lies in.
pub(super) struct Folder {
    pub path: PathBuf,
    /// Whether files outside it may be read.
    pub open: bool,
}

impl Folder {
    pub fn fetch(&self, uri: &str, budget: &Budget) -> Outcome<Vec<u8>> {
        if let Ok(url) = DataUrl::process(uri) {
            return Ok(url.decode_to_vec().within("its data URI is broken")?.0);
        }
        let (path, size) = self.find(uri)?;
        budget.spend(size.try_into().unwrap_or(usize::MAX), "bytes", 1)?;
        fs::read(&path).within(path.display())
    }

    /// The file that a URI names, with no links left in its path, and its size.
    pub fn find(&self, uri: &str) -> Outcome<(PathBuf, u64)> {
        let path = self.locate(uri)?;
        let real = path.canonicalize().within(path.display())?;
        if !self.open && !real.starts_with(self.path.join(".").canonicalize().within(self.path.display())?) {
            return Err(format!(
                "`{uri}` lies outside the model's folder, which a scene file may allow with `outside_files = true`"
            ));
        }
        // A device or a pipe might never end.
        let file = fs::metadata(&real).ok().filter(fs::Metadata::is_file);
        Ok((real, file.ok_or(format!("{} is not a file", path.display()))?.len()))
    }

    pub fn locate(&self, uri: &str) -> Outcome<PathBuf> {
        // Exporters on Windows write its separator.
        let names = [&*percent_encoding::percent_decode_str(uri).decode_utf8_lossy(), uri]
            .map(|name| name.replace('\\', "/"));
        if names[0].contains("://") || names[0].starts_with("//") || names[0].starts_with("/??/") {
            return Err(format!(
                "`{uri}` is not a file beside the model, and nothing is fetched from a network"
            ));
        }
        // Some leave a name's own percent sign as it is.
        let [decoded, literal] = names.map(|name| self.path.join(Path::new(&name)));
        Ok(if !decoded.exists() && literal.exists() { literal } else { decoded })
    }
}
