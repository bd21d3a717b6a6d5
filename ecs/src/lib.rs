//! The CPU side of Specula: what a [`hecs::World`] holds, and what a camera sees of it.
//!
//! [`Frame::extract`] runs the stages in order: poses, the views of mirrors, lights, the views of
//! shadows, one [`Sweep`] of each kind of thing for all of those views, and the order of
//! [`Translucents`]. Nothing here knows a GPU.

mod animation;
mod assets;
pub mod bench;
mod bounds;
mod camera;
mod components;
mod cull;
mod decals;
mod deform;
mod fault;
mod fog;
mod frame;
mod instances;
mod lamps;
mod lens;
mod lights;
mod poses;
mod probes;
mod records;
mod rows;
mod settings;
mod settings_check;
mod transform;
mod translucents;
mod views;

pub use animation::{Animation, Channel, ChannelError, Clip, Interpolation, Property, animate};
pub use assets::*;
pub use bounds::{Aabb, Frustum, Side};
pub use camera::{Camera, CameraError, CameraId, Projection};
pub use components::{
    Hidden, Layers, Mirror, Name, NoShadow, NotInMirrors, Reflectance, Reflective, Sky, Sun,
};
pub use cull::{AnySweep, Batch, Extract, Kind, Stage, Sweep, Verdict, verdict};
pub use decals::{Decal, DecalRecord, ImageSlot, Paint, PaintBatch, PaintRecord, bake_decal};
pub use deform::{DeformationRecord, Deformations, MorphRecord, MorphWeights, Skin, Wave, Wind};
pub use fault::{Fault, Problem};
pub use fog::Fog;
pub use frame::{Candidate, Frame};
pub use instances::{InstanceError, Instances};
pub use lamps::{
    DeniedShadow, LampLink, LampRecord, Lamps, PointLight, ShadowBudget, ShadowDenial, SpotLight,
};
pub use lens::{AmbientOcclusion, Bloom, DepthOfField};
pub use poses::{Exclusions, Placed, Poses};
pub use probes::{
    Ambient, BakeJob, BakeSchedule, FACES, PlacedProbe, Probe, ProbeGrid, ProbeLayout, Site, SweepBlend,
};
pub use records::{MeshBatch, MeshRecord, Pose, ReflectiveRecord};
pub use settings::{Post, Prefilter, ProbeSettings, ScreenSpace, Settings, Tonemap};
pub use settings_check::SettingError;
pub use transform::{BoxError, Parent, Transform, WorldTransform};
pub use translucents::Translucents;
pub use views::{
    CASCADES, Denial, DeniedMirror, MirrorBudget, MirrorId, MirrorLink, Plane, Rect, View, ViewKind, optics,
};
