//! The choice of the meshes that a query sees.

use crate::components::Layers;

/// Selects the meshes that a query sees. The default is all that a camera could show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct QueryFilter {
    /// A mesh must be on one of these layers.
    pub layers: Layers,
    /// Includes [`Hidden`](crate::Hidden) meshes, such as collision shapes.
    pub hidden: bool,
    /// Lets rays hit the back faces of one-sided materials too.
    pub back_faces: bool,
}

impl Default for QueryFilter {
    fn default() -> Self {
        Layers::ALL.into()
    }
}

impl From<Layers> for QueryFilter {
    fn from(layers: Layers) -> Self {
        Self { layers, hidden: false, back_faces: false }
    }
}
