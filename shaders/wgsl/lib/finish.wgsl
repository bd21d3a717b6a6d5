// Material layers: clearcoat, sheen, and a specular reflectance other than 4%. Few materials have them, so they have
// a G-buffer texture of their own.

import specula::math::{from_octahedron, to_octahedron};
import specula::surface::{DIELECTRIC, Surface, load_surface};

// The packed layers, or zeroes where the material has none.
var surface_finish: texture_2d<u32>;

// Whether any surface that a pass lights may have material layers.
override MATERIAL_LAYERS = false;

fn pack_material_layers(s: Surface) -> vec4u {
    return vec4u(
        pack4x8unorm(vec4f(sqrt(s.dielectric), s.dielectric_edge)),
        pack4x8unorm(vec4f(sqrt(s.sheen), s.sheen_roughness)),
        pack2x16unorm(vec2f(s.clearcoat, s.clearcoat_roughness)) | 0x10000,
        pack2x16snorm(to_octahedron(s.clearcoat_normal)),
    );
}

// `load_surface`, with the material layers.
fn load_finished(pixel: vec2u) -> Surface {
    var s = load_surface(pixel);
    if MATERIAL_LAYERS {
        let bits = textureLoad(surface_finish, pixel, 0);
        if bits.z != 0 {
            let dielectric = unpack4x8unorm(bits.x);
            let sheen = unpack4x8unorm(bits.y);
            let coat = unpack2x16unorm(bits.z);
            s.dielectric = dielectric.rgb * dielectric.rgb;
            s.dielectric_edge = dielectric.a;
            s.sheen = sheen.rgb * sheen.rgb;
            s.sheen_roughness = sheen.a;
            s.clearcoat = coat.x;
            s.clearcoat_roughness = coat.y;
            s.clearcoat_normal = from_octahedron(unpack2x16snorm(bits.w));
        }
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
    coat.reflectivity *= surface.clearcoat;
    coat.dielectric = DIELECTRIC;
    coat.dielectric_edge = 1;
    coat.sheen = vec3f(0);
    coat.clearcoat = 0;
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
