//! A small ray tracer to hold the renderer against. It takes Specula's plain data (poses, materials,
//! the camera), and none of its shading code, tables or matrices. All of it is in `f64`.

mod error;
mod geometry;
mod microfacet;
mod paths;
mod stage;

pub use self::{
    error::{Error, Truth},
    geometry::{Hit, Ray},
    paths::Effort,
    stage::{Environment, Shape, Stage, Thing, entity},
};
