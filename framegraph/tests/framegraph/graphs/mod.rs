//! Declaring, compiling and running graphs.

mod capture;
mod devices;
mod draws;
mod example;
mod mistakes;
mod model;
mod passes;
mod random;
mod resources;
mod support;
