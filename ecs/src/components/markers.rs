//! Names, and markers that keep an entity out of some views.

/// Names an entity in reports.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Name(pub String);

/// Hides an entity and its descendants in every view.
#[derive(Clone, Copy, Debug)]
pub struct Hidden;

/// Keeps an entity and its descendants out of shadow maps.
#[derive(Clone, Copy, Debug)]
pub struct NoShadow;

/// Keeps an entity and its descendants out of planar mirrors and probe bakes.
#[derive(Clone, Copy, Debug)]
pub struct NotInMirrors;
