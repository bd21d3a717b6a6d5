//! Ray intersection with quads, boxes and spheres.

use specula::{
    glam::{DAffine3, DVec2, DVec3},
    prelude::*,
};

use super::{Shape, TestScene};

#[derive(Clone, Copy, Debug)]
pub struct Ray {
    pub start: DVec3,
    /// A unit vector.
    pub direction: DVec3,
}

#[derive(Clone, Copy, Debug)]
pub struct Hit {
    /// The object's index in [`TestScene::objects`].
    pub object: usize,
    pub point: DVec3,
    /// The normal, on the side that the ray came from.
    pub normal: DVec3,
    /// The direction back along the ray.
    pub eye: DVec3,
}

impl Ray {
    /// The primary ray through a point of the image, from 0 at the top left to 1 at the bottom right.
    pub(super) fn of_camera(camera: &Camera, aspect: f64, uv: DVec2) -> Self {
        let across = DVec3::new((uv.x - 0.5) * aspect, 0.5 - uv.y, 0.0);
        let (start, direction) = match camera.projection {
            Projection::Perspective { fov } => {
                (DVec3::ZERO, across * 2.0 * (f64::from(fov) / 2.0).tan() - DVec3::Z)
            }
            Projection::Orthographic { height } => (across * f64::from(height), DVec3::NEG_Z),
            Projection::Custom(_) => panic!("the tracer has the built-in projections alone"),
        };
        let (position, rotation) =
            (camera.transform.position, camera.transform.rotation.as_dquat().normalize());
        Self { start: position.as_dvec3() + rotation * start, direction: rotation * direction.normalize() }
    }
}

impl Hit {
    pub fn leaving(&self, direction: DVec3) -> Ray {
        Ray { start: self.point + self.normal * 1e-7, direction }
    }

    pub fn reflection(&self) -> Ray {
        self.leaving((-self.eye).reflect(self.normal))
    }
}

/// A test scene's objects, prepared for intersection.
pub struct Solids(Vec<Solid>);

struct Solid {
    shape: Shape,
    local_from_world: DAffine3,
    double_sided: bool,
}

impl TestScene {
    pub fn solids(&self) -> Solids {
        let solids = self.objects.iter().map(|object| {
            let Transform { scale, rotation, position } = object.pose;
            let rotation = rotation.as_dquat().normalize();
            let pose =
                DAffine3::from_scale_rotation_translation(scale.as_dvec3(), rotation, position.as_dvec3());
            Solid {
                shape: object.shape,
                local_from_world: pose.inverse(),
                double_sided: object.material.double_sided,
            }
        });
        Solids(solids.collect())
    }
}

impl Solids {
    /// The nearest surface that faces the ray, or is double-sided.
    pub fn hit(&self, ray: Ray) -> Option<Hit> {
        let seen = self.0.iter().enumerate().filter_map(|(object, solid)| {
            let (distance, normal) = solid.intersect(ray, solid.double_sided)?;
            Some((object, distance, normal))
        });
        let (object, distance, normal) = seen.min_by(|a, b| a.1.total_cmp(&b.1))?;
        let normal = (self.0[object].local_from_world.matrix3.transpose() * normal).normalize();
        let normal = normal * -normal.dot(ray.direction).signum();
        Some(Hit { object, point: ray.start + ray.direction * distance, normal, eye: -ray.direction })
    }

    /// Whether any surface is in the way, whichever way it faces.
    pub fn blocks(&self, ray: Ray) -> bool {
        self.0.iter().any(|solid| solid.intersect(ray, true).is_some())
    }
}

impl Solid {
    /// The distance, and a local normal of any length and sign.
    fn intersect(&self, ray: Ray, from_behind: bool) -> Option<(f64, DVec3)> {
        let start = self.local_from_world.transform_point3(ray.start);
        let step = self.local_from_world.transform_vector3(ray.direction);
        let (enter, leave) = match self.shape {
            Shape::Quad => {
                let distance = -start.y / step.y;
                let within = (start + step * distance).abs().max_element() <= 0.5;
                return (within && distance > 0.0 && (from_behind || step.y < 0.0))
                    .then_some((distance, DVec3::Y));
            }
            Shape::Box => {
                let (low, high) = ((-0.5 - start) / step, (0.5 - start) / step);
                (low.min(high).max_element(), low.max(high).min_element())
            }
            Shape::Sphere => {
                let closest = -start.dot(step) / step.length_squared();
                let half =
                    ((0.25 - (start + step * closest).length_squared()) / step.length_squared()).sqrt();
                (closest - half, closest + half)
            }
        };
        let distance = if enter > 0.0 || !from_behind { enter } else { leave };
        (enter <= leave && distance > 0.0).then(|| {
            let point = start + step * distance;
            (distance, if self.shape == Shape::Box { DVec3::AXES[point.abs().max_position()] } else { point })
        })
    }
}
