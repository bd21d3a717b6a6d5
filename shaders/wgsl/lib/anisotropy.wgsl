// Anisotropic GGX, as in KHR_materials_anisotropy: the lobe keeps its width along the bitangent, and widens along the
// tangent.

import specula::finish::ANISOTROPY;
import specula::math::{PI, direction_or_zero, tangent_frame};
import specula::surface::Surface;

fn is_anisotropic(surface: Surface) -> bool {
    return ANISOTROPY && surface.anisotropy > 0;
}

// GGX's alpha along the tangent and along the bitangent.
fn lobe_alphas(surface: Surface) -> vec2f {
    let alpha = surface.roughness * surface.roughness;
    return vec2f(mix(alpha, 1, surface.anisotropy * surface.anisotropy), alpha);
}

// The roughness along the lobe's long axis.
fn widest_roughness(surface: Surface) -> f32 {
    return select(surface.roughness, sqrt(lobe_alphas(surface).x), is_anisotropic(surface));
}

fn anisotropy_frame(surface: Surface) -> mat3x3f {
    return tangent_frame(surface.normal, surface.anisotropy_direction);
}

// The distribution times the visibility term, for directions in the frame of the anisotropy.
fn anisotropic_ggx(light: vec3f, eye: vec3f, half_vector: vec3f, alphas: vec2f) -> f32 {
    let stretched = half_vector / vec3f(alphas, 1);
    let length_squared = dot(stretched, stretched);
    let ndf = 1 / (PI * alphas.x * alphas.y * length_squared * length_squared);
    let masking = saturate(light.z) * length(eye * vec3f(alphas, 1)) + saturate(eye.z) * length(light * vec3f(alphas, 1));
    return ndf * 0.5 / max(masking, 1e-7);
}

// The normal about which one lookup in a prefiltered image stands for the whole lobe. It is bent toward the eye within
// the plane of the stretch, as if the surface were made of thin cylinders.
fn reflection_normal(surface: Surface, eye: vec3f) -> vec3f {
    if !is_anisotropic(surface) {
        return surface.normal;
    }
    let bitangent = anisotropy_frame(surface)[1];
    let facing = eye - bitangent * dot(eye, bitangent);
    let unbent = 1 - surface.anisotropy * (1 - surface.roughness);
    return direction_or_zero(mix(facing, surface.normal, unbent * unbent * unbent * unbent));
}

// Turns a sample of the isotropic lobe of `widest_roughness` into one of the anisotropic lobe, by scaling its
// microfacet's slope along the bitangent.
fn narrowed_direction(direction: vec3f, surface: Surface, eye: vec3f) -> vec3f {
    if !is_anisotropic(surface) {
        return direction;
    }
    let frame = anisotropy_frame(surface);
    let alphas = lobe_alphas(surface);
    let microfacet = (direction + eye) * frame * vec3f(1, alphas.y / max(alphas.x, 1e-6), 1);
    return reflect(-eye, frame * direction_or_zero(microfacet));
}
