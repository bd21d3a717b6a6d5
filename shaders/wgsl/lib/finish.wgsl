// Material layers: clearcoat, sheen, a specular reflectance other than 4%, iridescence, anisotropy and diffuse
// transmission. Few materials have them, so they have a G-buffer texture of their own.

import specula::math::{MAX_HALF, from_octahedron, to_octahedron};
import specula::surface::{DIELECTRIC, Surface, load_surface};

// The two halves of the packed layers, or zeroes where the material has none. A half that no surface has is left out.
var surface_finish: texture_2d_array<u32>;

// Whether any surface that a pass lights may have a clearcoat, a sheen or an unusual specular: the first half.
override MATERIAL_LAYERS = false;
// The same for each layer of the second half.
override IRIDESCENCE = false;
override ANISOTROPY = false;
override DIFFUSE_TRANSMISSION = false;

fn pack_first_half(s: Surface) -> vec4u {
    return vec4u(
        pack4x8unorm(vec4f(sqrt(s.dielectric), s.dielectric_edge)),
        pack4x8unorm(vec4f(sqrt(s.sheen), s.sheen_roughness)),
        pack4x8unorm(vec4f(s.clearcoat, s.clearcoat_roughness, sqrt(s.clearcoat_bend), 1)),
        pack2x16snorm(to_octahedron(s.clearcoat_normal)),
    );
}

fn pack_second_half(s: Surface) -> vec4u {
    return vec4u(
        pack2x16unorm(vec2f(s.iridescence, s.anisotropy) * vec2f(vec2(IRIDESCENCE, ANISOTROPY))),
        pack2x16float(min(vec2f(s.iridescence_ior, s.iridescence_thickness), vec2f(MAX_HALF))),
        pack2x16snorm(to_octahedron(s.anisotropy_direction)),
        pack4x8unorm(vec4f(sqrt(s.diffuse_transmission_color), s.diffuse_transmission * f32(DIFFUSE_TRANSMISSION))),
    );
}

// `load_surface`, with the material layers.
fn load_finished(pixel: vec2u) -> Surface {
    var s = load_surface(pixel);
    if MATERIAL_LAYERS {
        let bits = textureLoad(surface_finish, pixel, 0, 0);
        if bits.z != 0 {
            let dielectric = unpack4x8unorm(bits.x);
            let sheen = unpack4x8unorm(bits.y);
            let coat = unpack4x8unorm(bits.z);
            s.dielectric = dielectric.rgb * dielectric.rgb;
            s.dielectric_edge = dielectric.a;
            s.sheen = sheen.rgb * sheen.rgb;
            s.sheen_roughness = sheen.a;
            s.clearcoat = coat.x;
            s.clearcoat_roughness = coat.y;
            s.clearcoat_bend = coat.z * coat.z;
            s.clearcoat_normal = from_octahedron(unpack2x16snorm(bits.w));
        }
    }
    if IRIDESCENCE || ANISOTROPY || DIFFUSE_TRANSMISSION {
        let bits = textureLoad(surface_finish, pixel, u32(MATERIAL_LAYERS), 0);
        let strengths = unpack2x16unorm(bits.x);
        let film = unpack2x16float(bits.y);
        let transmitted = unpack4x8unorm(bits.w);
        s.iridescence = strengths.x;
        s.iridescence_ior = max(film.x, 1);
        s.iridescence_thickness = film.y;
        s.anisotropy = strengths.y;
        s.anisotropy_direction = from_octahedron(unpack2x16snorm(bits.z));
        s.diffuse_transmission = transmitted.a;
        s.diffuse_transmission_color = transmitted.rgb * transmitted.rgb;
    }
    return s;
}

// The clearcoat as a surface of its own, with nothing under it.
fn clearcoat_layer(surface: Surface) -> Surface {
    var coat = surface;
    coat.color = vec3f(0);
    coat.metallic = 0;
    coat.normal = surface.clearcoat_normal;
    coat.roughness = surface.clearcoat_roughness;
    coat.bend = surface.clearcoat_bend;
    coat.reflectivity *= surface.clearcoat;
    coat.dielectric = DIELECTRIC;
    coat.dielectric_edge = 1;
    coat.sheen = vec3f(0);
    coat.clearcoat = 0;
    coat.iridescence = 0;
    coat.anisotropy = 0;
    coat.diffuse_transmission = 0;
    return coat;
}

// Planar mirrors and SSR serve only the smoother of clearcoat and base. The other reflects probes and the sky.
fn clearcoat_is_smoother(surface: Surface) -> bool {
    return MATERIAL_LAYERS && surface.clearcoat > 0 && surface.clearcoat_roughness + 0.02 < surface.roughness;
}

fn smoothest_layer(surface: Surface) -> Surface {
    if clearcoat_is_smoother(surface) {
        return clearcoat_layer(surface);
    }
    return surface;
}

fn load_smoothest_layer(pixel: vec2u) -> Surface {
    return smoothest_layer(load_finished(pixel));
}
