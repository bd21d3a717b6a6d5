//! A small reference path tracer. It takes Specula's plain data (poses, materials, the camera), and none of
//! its shading code, tables or matrices. All of it is in `f64`.

mod error;
mod geometry;
mod microfacet;
mod paths;
mod scene;

pub use self::{
    error::{Error, Reference},
    geometry::{Hit, Ray},
    paths::Quality,
    scene::{Environment, Object, Shape, TestScene, entity},
};
