//! Boxes, planes, frusta, matrices and rectangles.

mod aabb;
mod bvh;
mod frustum;
mod plane;
mod pose;
mod rect;

pub use aabb::Aabb;
pub(crate) use aabb::ROUNDING;
pub(crate) use bvh::{Bvh, BvhNode, LocalFrustum};
pub use frustum::{Frustum, Side};
pub use plane::Plane;
pub use pose::Pose;
pub use rect::Rect;
