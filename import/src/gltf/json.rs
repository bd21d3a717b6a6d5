//! Untyped access to a model's JSON, for the extensions that the `gltf` crate does not know.

use serde::Deserialize;
use serde_json::Value;

use crate::error::{Context, Outcome};

/// A JSON value, which is null where the file has none.
#[derive(Clone, Copy)]
pub(super) struct Json<'j>(pub &'j Value);

impl<'j> Json<'j> {
    pub fn or_null(value: Option<&'j Value>) -> Self {
        Self(value.unwrap_or(&Value::Null))
    }

    /// An item of one of this object's lists.
    pub fn item(self, list: &str, index: usize) -> Self {
        Self(&self.0[list][index])
    }

    pub fn items(self) -> impl Iterator<Item = Self> {
        self.0.as_array().into_iter().flatten().map(Self)
    }

    pub fn at(self, key: &str) -> Self {
        Self(&self.0[key])
    }

    pub fn extension(self, name: &str) -> Self {
        self.at("extensions").at(name)
    }

    pub fn exists(self) -> bool {
        !self.0.is_null()
    }

    pub fn some(self) -> Option<Self> {
        self.exists().then_some(self)
    }

    pub fn parse<T: Deserialize<'j>>(self) -> Outcome<T> {
        serde_path_to_error::deserialize(self.0).map_err(|error| error.to_string())
    }

    /// Like [`parse`](Self::parse), for an item of a top-level list.
    pub fn parse_item<T: Deserialize<'j>>(self, list: &str, index: usize) -> Outcome<T> {
        serde_path_to_error::deserialize(self.0).map_err(|error| match error.path().iter().len() {
            0 => format!("{list}[{index}]: {error}"),
            _ => format!("{list}[{index}].{error}"),
        })
    }

    pub fn get<T: Deserialize<'j>>(self, key: &str) -> Outcome<Option<T>> {
        self.at(key).some().map(Json::parse).transpose().within(key)
    }

    pub fn or<T: Deserialize<'j>>(self, key: &str, default: T) -> Outcome<T> {
        Ok(self.get(key)?.unwrap_or(default))
    }
}

/// Looks up an index that has not been validated.
pub(super) fn nth<T>(mut list: impl Iterator<Item = T>, kind: &str, index: usize) -> Outcome<T> {
    list.nth(index).ok_or_else(|| format!("it names {kind} {index}, which does not exist"))
}
