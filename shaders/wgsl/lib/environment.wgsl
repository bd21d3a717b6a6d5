// Image-based lighting (IBL) from the probes and the sky: the last two sources of the reflection fallback chain.

import specula::anisotropy::{LOBE_SLICES, is_anisotropic, lobe_slice};
import specula::cube_maps::sample_panorama;
import specula::environment_data::{ambient_coefficient, environment};
import specula::fog::{FOG, FOG_END, height_fog, seen_through};
import specula::gi_volume::{GI_VOLUME, volume_irradiance};
import specula::math::PI;
import specula::probes::{Lobe, PROBES, SKY_TILES, probe_light, sample_tile};
import specula::surface::Surface;
import specula::view::view;

var sky_image: texture_2d<f32>;
// The sky's prefiltered atlas.
var sky_light: texture_2d_array<f32>;
var repeating: sampler;

// Up to this curvature, a pixel reflects about one texel of an image.
const LOW_CURVATURE = 0.01;

override SKY_IMAGE = false;
override AMBIENTS = false;

// The background: the sky's radiance in a direction, for a pixel with no surface.
fn backdrop(direction: vec3f) -> vec3f {
    if SKY_IMAGE {
        let texels_per_pixel = view.lens.x * view.perspective * f32(textureDimensions(sky_image).y) / PI;
        return sample_panorama(sky_image, repeating, to_sky_space(direction), log2(max(texels_per_pixel, 1))) * environment.sky.gain;
    }
    return gradient_sky(direction, 0);
}

// Indirect diffuse light: the irradiance at a surface, divided by pi.
fn ambient_light(position: vec3f, surface: Surface) -> vec3f {
    var light = sample_environment(Lobe(position, surface.smooth_normal, surface.normal, 1, true));
    light = select(light, surface.traced_light.rgb, surface.traced_light.a > 0);
    if AMBIENTS && surface.ambient > 0 {
        light = sh_irradiance(surface.ambient - 1, surface.normal);
    }
    return light * surface.occlusion;
}

// Indirect specular light: the prefiltered radiance in a surface's specular lobe.
fn reflected_light(position: vec3f, surface: Surface, eye: vec3f) -> vec3f {
    var light = vec3f(0);
    if is_anisotropic(surface) {
        var weights = 0.0;
        for (var index = 0.0; index < LOBE_SLICES; index += 1) {
            let slice = lobe_slice(surface, eye, index);
            light += slice.weight * isotropic_reflection(position, surface, eye, slice.normal, slice.alpha);
            weights += slice.weight;
        }
        light /= weights;
    } else {
        light = isotropic_reflection(position, surface, eye, surface.normal, surface.roughness * surface.roughness);
    }
    light = select(light, surface.traced_light.rgb * surface.traced_light.a, surface.traced_light.a > 0);
    return light * surface.occlusion * surface.environment_gain * environment.sky.reflections;
}

fn isotropic_reflection(position: vec3f, surface: Surface, eye: vec3f, normal: vec3f, alpha: f32) -> vec3f {
    // A rough lobe leans from the mirror direction toward the normal.
    let direction = normalize(mix(reflect(-eye, normal), normal, alpha * 0.99));
    // Specular anti-aliasing: on a curved surface one pixel reflects a patch of the image, and a point sample would
    // sparkle.
    var width = alpha;
    if SKY_IMAGE || PROBES {
        width = clamp(0.65 * (surface.bend - LOW_CURVATURE), alpha, max(alpha, 0.1));
    }
    return sample_environment(Lobe(position, surface.smooth_normal, direction, width, false));
}

fn sample_environment(lobe: Lobe) -> vec3f {
    var from_probes = vec4f(0);
    if PROBES {
        from_probes = probe_light(lobe);
    }
    var sky = sky_in(lobe);
    if GI_VOLUME {
        let traced = volume_irradiance(lobe.position, lobe.direction);
        if lobe.diffuse {
            return traced;
        }
        // The sky's reflection is dimmed as far as its diffuse light is.
        sky *= saturate(traced / max(sky_in(Lobe(lobe.position, lobe.direction, lobe.direction, 1, true)), vec3f(1e-20)));
    }
    if FOG && !lobe.diffuse {
        sky = fogged_sky(sky, lobe);
    }
    return from_probes.rgb + saturate(1 - from_probes.a) * sky;
}

fn sky_in(lobe: Lobe) -> vec3f {
    if SKY_IMAGE {
        return sample_tile(sky_light, SKY_TILES, 0, 0, to_sky_space(lobe.direction), lobe) * environment.sky.gain;
    }
    return gradient_sky(lobe.direction, 2 * lobe.alpha);
}

// The sky's radiance in a direction, blurred by a GGX lobe of this alpha.
fn sky_radiance(direction: vec3f, alpha: f32) -> vec3f {
    if SKY_IMAGE {
        return sky_in(Lobe(vec3f(0), direction, direction, alpha, false));
    }
    return gradient_sky(direction, 0);
}

// Fogs the reflected sky as a mirror would show it. A wide lobe has a soft horizon, and the widest has no fog, like
// diffuse light.
fn fogged_sky(sky: vec3f, lobe: Lobe) -> vec3f {
    let rise = 0.5 * (lobe.direction.y + length(vec2f(lobe.direction.y, lobe.alpha)));
    return mix(seen_through(height_fog(lobe.position, vec3f(0, rise, 0), FOG_END), sky), sky, lobe.alpha);
}

// The gradient sky, averaged over a lobe. From a spread of 1 this is the cosine-weighted mean, exactly.
fn gradient_sky(direction: vec3f, spread: f32) -> vec3f {
    const HORIZON = 0.05;
    let width = min(length(vec2f(spread, HORIZON)), 1);
    let height = direction.y / length(vec2f(direction.y, width * length(direction.xz)));
    return mix(environment.sky.below, environment.sky.above, 0.5 + 0.5 * height);
}

fn to_sky_space(d: vec3f) -> vec3f {
    let rotation_cos_sin = environment.sky.rotation;
    return vec3f(d.x * rotation_cos_sin.x - d.z * rotation_cos_sin.y, d.y, d.x * rotation_cos_sin.y + d.z * rotation_cos_sin.x);
}

// Irradiance over pi from an `Ambient`'s spherical harmonics. The cosine lobe scales the three bands by 1, 2/3 and
// 1/4 (Ramamoorthi and Hanrahan).
fn sh_irradiance(index: u32, n: vec3f) -> vec3f {
    let band_1 = n * (0.488603 * 2 / 3);
    let band_2 = n.xyz * n.yzx * (1.092548 / 4);
    var basis = array(
        0.282095,
        band_1.y, band_1.z, band_1.x,
        band_2.x, band_2.y, (3 * n.z * n.z - 1) * (0.315392 / 4), band_2.z, (n.x * n.x - n.y * n.y) * (0.546274 / 4),
    );
    var light = vec3f(0);
    for (var term = 0u; term < 9; term++) {
        light += ambient_coefficient(index, term) * basis[term];
    }
    return max(light, vec3f(0));
}
