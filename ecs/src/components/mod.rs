//! Plain data for your own entities. A mesh and a material are their [`Handle`](crate::Handle)s.

mod billboard;
mod camera;
mod decals;
mod environment;
mod instances;
mod markers;
mod probes;
mod punctual_lights;
mod reflections;
mod skin;
mod tint;
mod transform;
mod wind;

pub use billboard::Billboard;
pub use camera::{Camera, CameraError, CameraId, Projection};
pub use decals::{Decal, Layers, Paint, Sticky};
pub use environment::{Fog, Sky, Sun};
pub(crate) use instances::{InstanceBounds, InstanceSet, Prototype};
pub use instances::{InstanceError, Instances};
pub use markers::{Hidden, Name, NoShadow, NotInMirrors};
pub use probes::{Ambient, Probe, ProbeGrid};
pub use punctual_lights::{PointLight, SpotLight};
pub use reflections::{Mirror, Reflectance, Reflective};
pub use skin::{DeformsWithParent, MorphWeights, Skin};
pub use tint::Tint;
pub use transform::{BoxError, Parent, Transform, WorldTransform};
pub use wind::{Wave, Wind};
