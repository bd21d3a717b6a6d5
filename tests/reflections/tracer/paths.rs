//! Follows light back from the camera.

use std::f64::consts::TAU;

use rayon::prelude::*;
use specula::glam::{DMat3, DVec2, DVec3};

use super::{
    Ray, Stage, Truth,
    geometry::Solids,
    microfacet::{Finish, lattice},
};

/// A path that has spent its bounces of a kind sees the environment, as if nothing were in the way.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    /// For each pixel.
    pub samples: u32,
    pub specular: u32,
    pub diffuse: u32,
    /// Spreads the samples over the pixel. Otherwise all pass through its centre, as the renderer's do.
    pub antialias: bool,
}

impl Default for Effort {
    fn default() -> Self {
        Self { samples: 144, specular: 1, diffuse: 0, antialias: false }
    }
}

impl Stage {
    /// The same stage and effort give the same picture.
    pub fn trace(&self, size @ [width, height]: [u32; 2], effort: Effort) -> Truth {
        let (solids, extent) = (self.solids(), DVec2::new(width.into(), height.into()));
        let pixels = (0..width * height).into_par_iter().map(|pixel| {
            let corner = DVec2::new((pixel % width).into(), (pixel / width).into());
            let through =
                |within| Ray::of_camera(&self.camera, extent.x / extent.y, (corner + within) / extent);
            let (center, mut path) = (
                through(DVec2::splat(0.5)),
                Path { stage: self, solids: &solids, seed: u64::from(pixel) << 32 },
            );
            let (hit, shift) = (solids.hit(center), path.random());
            let constant = !effort.antialias && hit.is_none_or(|hit| self.things[hit.thing].material.unlit);
            let count = if constant { 1 } else { effort.samples };
            let samples = (0..count).map(|index| {
                let even = (lattice(index, count) + shift * DVec2::Y).fract();
                let (ray, random) =
                    if effort.antialias { (through(even), path.random()) } else { (center, even) };
                path.radiance(ray, effort, random)
            });
            ((samples.sum::<DVec3>() / f64::from(count)).as_vec3(), hit)
        });
        let (radiance, hits) = pixels.unzip();
        Truth { size, radiance, hits }
    }
}

struct Path<'s> {
    stage: &'s Stage,
    solids: &'s Solids,
    seed: u64,
}

impl Path<'_> {
    fn radiance(&mut self, ray: Ray, left: Effort, random: DVec2) -> DVec3 {
        let Some(hit) = self.solids.hit(ray) else { return (self.stage.environment.radiance)(ray.direction) };
        let material = &self.stage.things[hit.thing].material;
        if material.unlit {
            return material.color.as_dvec3();
        }
        let (x, y) = hit.normal.any_orthonormal_pair();
        let axes = DMat3::from_cols(x, y, hit.normal);
        let finish = Finish::new(material, axes.transpose() * hit.eye);
        let mut radiance = material.emissive.as_dvec3();

        if let Some(sun) = self.stage.sun {
            let toward = -sun.direction.as_dvec3().normalize();
            let shaded = || sun.shadow_distance > 0.0 && self.solids.blocks(hit.leaving(toward));
            if toward.dot(hit.normal) > 0.0 && !shaded() {
                radiance +=
                    (sun.color * sun.illuminance).as_dvec3() * finish.lit_from(axes.transpose() * toward);
            }
        }
        let (glossy, weight) = finish.sample(random);
        let specular = left.specular.checked_sub(1).map(|specular| Effort { specular, ..left });
        let diffuse = left.diffuse.checked_sub(1).map(|diffuse| Effort { diffuse, ..left });
        let matt = (DVec2::from_angle(TAU * random.y) * random.x.sqrt()).extend((1.0 - random.x).sqrt());
        radiance
            + self.gather(hit.leaving(axes * glossy), weight, specular)
            + self.gather(hit.leaving(axes * matt), finish.diffuse, diffuse)
    }

    fn gather(&mut self, ray: Ray, weight: DVec3, left: Option<Effort>) -> DVec3 {
        match left {
            _ if weight == DVec3::ZERO => DVec3::ZERO,
            None => weight * (self.stage.environment.radiance)(ray.direction),
            Some(left) => {
                let random = self.random();
                weight * self.radiance(ray, left, random)
            }
        }
    }

    /// A point of the unit square, by SplitMix64.
    fn random(&mut self) -> DVec2 {
        self.seed = self.seed.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let stir = |bits: u64, shift: u32, factor: u64| (bits ^ (bits >> shift)).wrapping_mul(factor);
        let bits = stir(stir(stir(self.seed, 30, 0xbf58_476d_1ce4_e5b9), 27, 0x94d0_49bb_1331_11eb), 31, 1);
        DVec2::new((bits as u32).into(), ((bits >> 32) as u32).into()) / 2f64.powi(32)
    }
}
