// Clearcoat, sheen and a reflectance other than 4%. Few materials have them, so they are kept apart.

import specula::math::{from_octahedron, to_octahedron};
import specula::surface::{DIELECTRIC, Surface, load_surface};

// Zeroes where the material has none of them.
var surface_finish: texture_2d<u32>;

// Whether anything that a pass lights may have a finish.
override FINISHED = false;

fn pack_finish(s: Surface) -> vec4u {
    return vec4u(
        pack4x8unorm(vec4f(sqrt(s.dielectric), s.dielectric_edge)),
        pack4x8unorm(vec4f(sqrt(s.sheen), s.sheen_roughness)),
        pack2x16unorm(vec2f(s.clearcoat, s.clearcoat_roughness)) | 0x10000,
        pack2x16snorm(to_octahedron(s.clearcoat_normal)),
    );
}

fn load_finished(pixel: vec2u) -> Surface {
    var s = load_surface(pixel);
    if FINISHED {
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
fn coat_of(surface: Surface) -> Surface {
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

// Mirrors and the trace serve one layer: the smoother. The other takes probes and the sky.
fn coat_leads(surface: Surface) -> bool {
    return FINISHED && surface.clearcoat > 0 && surface.clearcoat_roughness + 0.02 < surface.roughness;
}

fn leading_layer(surface: Surface) -> Surface {
    if coat_leads(surface) {
        return coat_of(surface);
    }
    return surface;
}

fn load_leading(pixel: vec2u) -> Surface {
    return leading_layer(load_finished(pixel));
}
