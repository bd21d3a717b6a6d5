//! The numbered frames of `--frames`.

use std::{
    ops::Range,
    path::{Path, PathBuf},
    str::FromStr,
};

/// A range of at least one frame.
#[derive(Clone)]
pub struct Frames(pub Range<u32>);

impl FromStr for Frames {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let range = text.split_once("..").and_then(|(first, end)| {
            let end = match end.strip_prefix('=') {
                Some(last) => last.parse::<u32>().ok()?.checked_add(1)?,
                None => end.parse().ok()?,
            };
            Some(first.parse().ok()?..end)
        });
        let frames = range.filter(|range| !range.is_empty()).map(Self);
        frames.ok_or("expected at least one frame, such as 0..60, which is 0 to 59, or 0..=59")
    }
}

/// `out.png` becomes `out_0007.png`. The name does not depend on the range, so that parts of one fit together.
pub fn numbered(path: &Path, frame: u32) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!("_{frame:04}"));
    path.with_file_name(name).with_added_extension(path.extension().unwrap_or_default())
}
