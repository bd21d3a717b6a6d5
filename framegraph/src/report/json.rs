//! The JSON form of a report. Files of this and every earlier release can be read.

use serde::Deserialize;

use super::data::{FORMAT_VERSION, Report};

/// The reason that a text could not be read as a [`Report`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReadError {
    /// It is not JSON, or is cut short.
    #[error("not a saved frame graph: it is not valid JSON ({0})")]
    Syntax(serde_json::Error),
    /// It is the JSON of something else.
    #[error("not a saved frame graph: it has no whole number as its `format_version`")]
    NotAReport,
    /// It has this format version, which a later release may know.
    #[error(
        "the frame graph has format version {0}, and the newest that this release reads is {FORMAT_VERSION}"
    )]
    UnknownVersion(u64),
    /// A field is missing, or of the wrong type.
    #[error("the saved frame graph is damaged: {0}")]
    Damaged(serde_json::Error),
}

/// The one field that every format version has.
#[derive(Deserialize)]
struct Header {
    format_version: u64,
}

impl Report {
    /// The report as JSON, without its thumbnails.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a report is plain data") + "\n"
    }

    /// Reads the output of [`to_json`](Self::to_json), of this release or an earlier one.
    /// Fields that it does not know are ignored.
    pub fn from_json(json: &str) -> Result<Self, ReadError> {
        let json = json.trim_start_matches('\u{feff}');
        serde_json::from_str::<serde::de::IgnoredAny>(json).map_err(ReadError::Syntax)?;
        // serde would also fill a struct from an array.
        let header = serde_json::from_str::<Header>(json).ok().filter(|_| json.trim_start().starts_with('{'));
        match header.ok_or(ReadError::NotAReport)?.format_version {
            1 => serde_json::from_str(json).map_err(ReadError::Damaged),
            version => Err(ReadError::UnknownVersion(version)),
        }
    }
}
