//! The path tracing integrator.

use std::f64::consts::TAU;

use rayon::prelude::*;
use specula::glam::{DMat3, DVec2, DVec3};

use super::{
    Ray, Reference, TestScene,
    geometry::Solids,
    microfacet::{Brdf, lattice},
};

/// The sample count and the bounce limits. A path that has spent its bounces of a kind sees the environment,
/// as if nothing were in the way.
#[derive(Clone, Copy, Debug)]
pub struct Quality {
    /// The samples of each pixel.
    pub samples: u32,
    pub specular: u32,
    pub diffuse: u32,
    /// Spreads the samples over the pixel. Otherwise all pass through its centre, as the renderer's do.
    pub antialias: bool,
}

impl Default for Quality {
    fn default() -> Self {
        Self { samples: 144, specular: 1, diffuse: 0, antialias: false }
    }
}

impl TestScene {
    /// Traces the reference image. The same scene and quality give the same image.
    pub fn trace(&self, size @ [width, height]: [u32; 2], quality: Quality) -> Reference {
        let (solids, extent) = (self.solids(), DVec2::new(width.into(), height.into()));
        let pixels = (0..width * height).into_par_iter().map(|pixel| {
            let corner = DVec2::new((pixel % width).into(), (pixel / width).into());
            let through =
                |within| Ray::of_camera(&self.camera, extent.x / extent.y, (corner + within) / extent);
            let (center, mut path) = (
                through(DVec2::splat(0.5)),
                Path { setup: self, solids: &solids, seed: u64::from(pixel) << 32 },
            );
            let (hit, shift) = (solids.hit(center), path.random());
            let constant =
                !quality.antialias && hit.is_none_or(|hit| self.objects[hit.object].material.unlit);
            let count = if constant { 1 } else { quality.samples };
            let samples = (0..count).map(|index| {
                let stratified = (lattice(index, count) + shift * DVec2::Y).fract();
                let (ray, random) = if quality.antialias {
                    (through(stratified), path.random())
                } else {
                    (center, stratified)
                };
                path.radiance(ray, quality, random)
            });
            ((samples.sum::<DVec3>() / f64::from(count)).as_vec3(), hit)
        });
        let (radiance, hits) = pixels.unzip();
        Reference { size, radiance, hits }
    }
}

struct Path<'s> {
    setup: &'s TestScene,
    solids: &'s Solids,
    seed: u64,
}

impl Path<'_> {
    fn radiance(&mut self, ray: Ray, bounces_left: Quality, random: DVec2) -> DVec3 {
        let Some(hit) = self.solids.hit(ray) else { return (self.setup.environment.radiance)(ray.direction) };
        let material = &self.setup.objects[hit.object].material;
        if material.unlit {
            return material.color.as_dvec3();
        }
        let (x, y) = hit.normal.any_orthonormal_pair();
        let tangent_frame = DMat3::from_cols(x, y, hit.normal);
        let brdf = Brdf::new(material, tangent_frame.transpose() * hit.eye);
        let mut radiance = material.emissive.as_dvec3();

        if let Some(sun) = self.setup.sun {
            let toward = -sun.direction.as_dvec3().normalize();
            let shadowed = || sun.shadow_distance > 0.0 && self.solids.blocks(hit.leaving(toward));
            if toward.dot(hit.normal) > 0.0 && !shadowed() {
                radiance += (sun.color * sun.illuminance).as_dvec3()
                    * brdf.lit_from(tangent_frame.transpose() * toward);
            }
        }
        let (specular_sample, weight) = brdf.sample(random);
        let specular =
            bounces_left.specular.checked_sub(1).map(|specular| Quality { specular, ..bounces_left });
        let diffuse = bounces_left.diffuse.checked_sub(1).map(|diffuse| Quality { diffuse, ..bounces_left });
        let cosine_sample =
            (DVec2::from_angle(TAU * random.y) * random.x.sqrt()).extend((1.0 - random.x).sqrt());
        radiance
            + self.gather(hit.leaving(tangent_frame * specular_sample), weight, specular)
            + self.gather(hit.leaving(tangent_frame * cosine_sample), brdf.diffuse, diffuse)
    }

    fn gather(&mut self, ray: Ray, weight: DVec3, bounces_left: Option<Quality>) -> DVec3 {
        match bounces_left {
            _ if weight == DVec3::ZERO => DVec3::ZERO,
            None => weight * (self.setup.environment.radiance)(ray.direction),
            Some(bounces_left) => {
                let random = self.random();
                weight * self.radiance(ray, bounces_left, random)
            }
        }
    }

    /// A point of the unit square, by SplitMix64.
    fn random(&mut self) -> DVec2 {
        self.seed = self.seed.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mix = |bits: u64, shift: u32, factor: u64| (bits ^ (bits >> shift)).wrapping_mul(factor);
        let bits = mix(mix(mix(self.seed, 30, 0xbf58_476d_1ce4_e5b9), 27, 0x94d0_49bb_1331_11eb), 31, 1);
        DVec2::new((bits as u32).into(), ((bits >> 32) as u32).into()) / 2f64.powi(32)
    }
}
