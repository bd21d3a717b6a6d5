//! Reads a glTF camera.

use specula_ecs::{Camera, Projection};

use super::json::Json;
use crate::error::Outcome;

/// Reads a camera. Its aspect ratio is the picture's, whatever the file says.
pub(super) fn read(json: Json<'_>) -> Outcome<Camera> {
    let kind = json.or("type", "")?;
    let lens = json.at(kind);
    let projection = match kind {
        "orthographic" => Projection::Orthographic { height: 2.0 * lens.or("ymag", 0f32)?.abs() },
        _ => Projection::Perspective { fov: lens.or("yfov", 0.0)? },
    };
    let (near, far) = (lens.or("znear", 0.0)?, lens.or("zfar", f32::INFINITY)?);
    let camera = Camera { projection, near, far, ..Camera::default() };
    camera.validate().map(|()| camera).map_err(|error| error.to_string())
}
