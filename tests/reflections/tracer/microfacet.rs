//! The reference BRDF: glTF's GGX material, with multiple-scattering compensation. Directions are local, with
//! the normal along +Z.

use std::{
    f64::consts::{PI, TAU},
    sync::LazyLock,
};

use specula::{
    glam::{DVec2, DVec3},
    prelude::Material,
};

/// A material's BRDF, for one view direction.
pub struct Brdf {
    /// The diffuse albedo.
    pub diffuse: DVec3,
    eye: DVec3,
    alpha: f64,
    /// The dielectric lobe and the metal lobe: F0, and the lobe's weight times its multiple scattering.
    layers: [(DVec3, DVec3); 2],
}

impl Brdf {
    pub fn new(material: &Material, eye: DVec3) -> Self {
        let (color, metallic) = (material.color.as_dvec3(), f64::from(material.metallic));
        let (roughness, dielectric_f0) = (f64::from(material.roughness), DVec3::splat(0.04));
        let [black, white] = albedo(eye.z, roughness).to_array();
        // The light that single scattering loses bounces again, each time by the Fresnel term's mean over the
        // hemisphere.
        let compensation = |f0: DVec3| 1.0 / (1.0 - (1.0 - white) * (20.0 * f0 + 1.0) / 21.0);
        let dielectric_weight = compensation(dielectric_f0) * f64::from(material.specular.strength);
        let dielectric_albedo = (black + (white - black) * dielectric_f0) * dielectric_weight;
        Self {
            diffuse: color * (1.0 - dielectric_albedo) * (1.0 - metallic),
            eye,
            alpha: roughness * roughness,
            layers: [
                (dielectric_f0, dielectric_weight * (1.0 - metallic)),
                (color, compensation(color) * metallic),
            ],
        }
    }

    /// Importance samples the specular lobe for a point of the unit square. Returns the direction and its
    /// weight.
    pub fn sample(&self, random: DVec2) -> (DVec3, DVec3) {
        let (light, cosine, shadowing) = bounce(self.eye, self.alpha, random);
        (light, self.fresnel(cosine) * shadowing)
    }

    /// The radiance for each lux from one direction.
    pub fn lit_from(&self, light: DVec3) -> DVec3 {
        let half_vector = (light + self.eye).normalize();
        let slope_squared = 1.0 / (half_vector.z * half_vector.z) - 1.0;
        let a2 = self.alpha.max(1e-6).powi(2);
        let ndf = a2 / (PI * half_vector.z.powi(4) * (a2 + slope_squared).powi(2));
        let g2 = 1.0 / (1.0 + smith_lambda(self.eye, self.alpha) + smith_lambda(light, self.alpha));
        self.diffuse * light.z / PI + self.fresnel(half_vector.dot(light)) * ndf * g2 / (4.0 * self.eye.z)
    }

    fn fresnel(&self, cosine: f64) -> DVec3 {
        self.layers.iter().map(|&(f0, gain)| f0.lerp(DVec3::ONE, schlick(cosine)) * gain).sum()
    }
}

fn schlick(cosine: f64) -> f64 {
    (1.0 - cosine).powi(5)
}

/// Smith's lambda: the ratio of masked to visible microfacet area, from a direction.
fn smith_lambda(direction: DVec3, alpha: f64) -> f64 {
    ((1.0 + alpha * alpha * (1.0 / (direction.z * direction.z) - 1.0)).sqrt() - 1.0) / 2.0
}

/// Reflects off a sampled visible normal (Heitz). Returns the direction, its cosine with the microfacet, and
/// the chance that it is not shadowed.
fn bounce(eye: DVec3, alpha: f64, random: DVec2) -> (DVec3, f64, f64) {
    let stretch = DVec3::new(alpha, alpha, 1.0);
    let toward = (eye * stretch).normalize();
    let side = DVec3::Z.cross(toward).normalize_or(DVec3::X);
    let DVec2 { x, y } = DVec2::from_angle(TAU * random.y) * random.x.sqrt();
    let y = (1.0 - toward.z) / 2.0 * (1.0 - x * x).sqrt() + (1.0 + toward.z) / 2.0 * y;
    let point = side * x + toward.cross(side) * y + toward * (1.0 - x * x - y * y).max(0.0).sqrt();
    let microfacet = (point * stretch).with_z(point.z.max(1e-12)).normalize();
    let light = (-eye).reflect(microfacet);
    let masking = 1.0 + smith_lambda(eye, alpha);
    (
        light,
        microfacet.dot(eye),
        if light.z > 0.0 { masking / (masking + smith_lambda(light, alpha)) } else { 0.0 },
    )
}

/// The `index`th of `count` points that cover the unit square evenly.
pub fn lattice(index: u32, count: u32) -> DVec2 {
    let index = f64::from(index) + 0.5;
    DVec2::new(index / f64::from(count), (index * (5f64.sqrt() - 1.0) / 2.0).fract())
}

/// The directional albedo of single scattering, at an F0 of 0 and of 1.
fn albedo(cosine: f64, roughness: f64) -> DVec2 {
    const CELLS: usize = 40;
    const SAMPLES: u32 = 610;
    static TABLE: LazyLock<[[DVec2; CELLS + 1]; CELLS + 1]> = LazyLock::new(|| {
        let squared = |node| (node as f64 / CELLS as f64).powi(2);
        std::array::from_fn(|row| {
            std::array::from_fn(|column| {
                let cosine = squared(column).max(1e-4);
                let eye = DVec3::new((1.0 - cosine * cosine).sqrt(), 0.0, cosine);
                let bounces = (0..SAMPLES).map(|index| bounce(eye, squared(row), lattice(index, SAMPLES)));
                bounces
                    .map(|(_, cosine, shadowing)| DVec2::new(schlick(cosine), 1.0) * shadowing)
                    .sum::<DVec2>()
                    / f64::from(SAMPLES)
            })
        })
    });
    let at = (DVec2::new(cosine.sqrt(), roughness) * CELLS as f64).min(DVec2::splat(CELLS as f64 - 1e-9));
    let along = |row: usize| TABLE[row][at.x as usize].lerp(TABLE[row][at.x as usize + 1], at.x.fract());
    along(at.y as usize).lerp(along(at.y as usize + 1), at.y.fract())
}
