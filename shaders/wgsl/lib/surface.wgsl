// The G-buffer: the `Surface` of each opaque pixel before lighting, its packing, and linear depth.

import specula::math::{NO_DIRECTION, pack_direction, storable, unpack_direction};
import specula::view::{SKY_DEPTH, center, view, world_position};

// The material's values at one point.
struct Surface {
    // The diffuse colour, or a metal's reflectance.
    color: vec3f,
    metallic: f32,
    normal: vec3f,
    roughness: f32,
    // Pre-exposed emission, except in a surface shader, where it is in the scene's units. An unlit surface shows only
    // this.
    emissive: vec3f,
    occlusion: f32,
    // The geometric normal: the interpolated vertex normal, without a normal map.
    smooth_normal: vec3f,
    // The mask of decal layers.
    layers: u32,
    lit: bool,
    mirror: bool,
    reflectivity: f32,
    environment_gain: f32,
    // 1 + the index of the entity's own ambient light, or 0.
    ambient: u32,
    // Curvature: the angle by which the normal turns from pixel to pixel. It drives specular anti-aliasing.
    bend: f32,
    // Coverage. This field and those below are not in a `PackedSurface`.
    alpha: f32,
    // F0 and F90 of its non-metal part.
    dielectric: vec3f,
    dielectric_edge: f32,
    sheen: vec3f,
    sheen_roughness: f32,
    clearcoat: f32,
    clearcoat_roughness: f32,
    clearcoat_normal: vec3f,
    clearcoat_bend: f32,
    transmission: f32,
    // Of the volume under the surface, in the mesh's own units. 0 is a thin wall.
    thickness: f32,
    // The weight of the thin film, its index of refraction, and its thickness in nanometres.
    iridescence: f32,
    iridescence_ior: f32,
    iridescence_thickness: f32,
    anisotropy: f32,
    // The world-space direction in which the reflection is stretched.
    anisotropy_direction: vec3f,
    diffuse_transmission: f32,
    diffuse_transmission_color: vec3f,
    // Ray-traced indirect light: the irradiance over pi, and the specular lobe's radiance as a multiple of that. It is
    // zero without ray tracing.
    traced_light: vec4f,
}

// The inputs of a material's surface shader.
struct Fragment {
    // In absolute world coordinates.
    position: vec3f,
    uv: vec2f,
    second_uv: vec2f,
    // The vertex colour.
    color: vec4f,
    // The direction toward the eye.
    eye: vec3f,
    time: f32,
    parameters: array<vec4f, 4>,
    // The `data` of the entity's tint.
    data: vec4f,
    // From the material's `displace` function.
    interpolated: vec4f,
    // Its place in the view, in pixels, and its linear depth.
    pixel: vec2f,
    depth: f32,
}

// The G-buffer's colour attachments, in order. They take 28 of WebGPU's 32 bytes a sample, which leaves
// location 4 free. The last two come last because plain meshes do not write them.
struct PackedSurface {
    // The square root of the base colour, and metalness. As `rgba8unorm` it would count for 8 bytes.
    @location(0) albedo: vec4u,
    // The world-space normal, and roughness.
    @location(1) normal: vec4f,
    // The smooth normal (16 bits), the ambient light (16), layers (8), two flags, reflectivity (10) and environment gain (12).
    @location(2) tags: vec2u,
    // Pre-exposed emission, and the material's own occlusion.
    @location(3) emissive: vec4f,
}

var surface_albedo: texture_2d<u32>;
var surface_normal: texture_2d<f32>;
var surface_emissive: texture_2d<f32>;
var surface_tags: texture_2d<u32>;
// Ambient visibility from SSAO.
var ambient_occlusion: texture_2d<f32>;
// Linear depth in red. With mips it is the Hi-Z pyramid, whose texels are the cells of `specula::hi_z`.
var depth_snapshot: texture_2d<f32>;

// Whether each of these textures has been drawn into.
override SURFACE_EMISSIVE = true;
override SURFACE_TAGS = true;
override AMBIENT_OCCLUSION = false;

// The fixed-point scale of reflectivity and environment gain.
const FIXED_POINT_ONE = 256.0;
const DIELECTRIC = vec3f(0.04);

// A lit, matt surface, to be changed further.
fn matt_surface(color: vec3f, normal: vec3f) -> Surface {
    return Surface(color, 0, normal, 0.7, vec3f(0), 1, normal, 1, true, false, 1, 1, 0, 0, 1, DIELECTRIC, 1, vec3f(0), 0, 0, 0, normal, 0, 0, 0, 0, 1, 0, 0, vec3f(1, 0, 0), 0, vec3f(1), vec4f(0));
}

// Tags are stored XORed with these defaults, so that a plain surface need not write them. `NO_DIRECTION` means that
// the geometric normal is the shading normal.
const PLAIN_TAGS = vec2u(NO_DIRECTION, 0x101 | (u32(FIXED_POINT_ONE) << 10) | (u32(FIXED_POINT_ONE) << 20));

fn pack_surface(s: Surface) -> PackedSurface {
    let reflectance = vec2u(clamp(vec2f(s.reflectivity, s.environment_gain) * FIXED_POINT_ONE + 0.5, vec2f(0), vec2f(1023, 4095)));
    let flags = (s.layers & 0xff) | (u32(s.lit) << 8) | (u32(s.mirror) << 9);
    let geometric_normal = select(pack_direction(s.smooth_normal), NO_DIRECTION, dot(s.normal, s.smooth_normal) > 0.99999);
    return PackedSurface(
        vec4u(saturate(vec4f(sqrt(max(s.color, vec3f(0))), s.metallic)) * 255 + 0.5),
        vec4f(s.normal, saturate(s.roughness)),
        vec2u(geometric_normal | (s.ambient << 16), flags | (reflectance.x << 10) | (reflectance.y << 20)) ^ PLAIN_TAGS,
        vec4f(storable(s.emissive), s.occlusion),
    );
}

// Reads a pixel of the G-buffer. The compiler drops the loads of the fields that are not used.
fn load_surface(pixel: vec2u) -> Surface {
    let albedo = vec4f(textureLoad(surface_albedo, pixel, 0)) / 255;
    let normal = textureLoad(surface_normal, pixel, 0);
    var s = matt_surface(albedo.rgb * albedo.rgb, normalize(normal.xyz));
    s.metallic = albedo.a;
    s.roughness = normal.w;
    if SURFACE_EMISSIVE {
        let emissive = textureLoad(surface_emissive, pixel, 0);
        s.emissive = emissive.rgb;
        s.occlusion = emissive.a;
    }
    if AMBIENT_OCCLUSION {
        s.occlusion *= textureLoad(ambient_occlusion, pixel, 0).r;
    }
    if SURFACE_TAGS {
        let tags = textureLoad(surface_tags, pixel, 0).xy ^ PLAIN_TAGS;
        s.smooth_normal = select(unpack_direction(tags.x), s.normal, (tags.x & 0xffff) == NO_DIRECTION);
        s.layers = tags.y & 0xff;
        s.lit = (tags.y & 0x100) != 0;
        s.mirror = (tags.y & 0x200) != 0;
        s.reflectivity = f32((tags.y >> 10) & 0x3ff) / FIXED_POINT_ONE;
        s.environment_gain = f32(tags.y >> 20) / FIXED_POINT_ONE;
        s.ambient = tags.x >> 16;
    }
    s.bend = max(curvature_along(pixel, vec2i(1, 0), normal.xyz), curvature_along(pixel, vec2i(0, 1), normal.xyz));
    return s;
}

// The smaller of the two one-sided differences, since one side may be past a crease or a silhouette.
fn curvature_along(pixel: vec2u, step: vec2i, normal: vec3f) -> f32 {
    let before = textureLoad(surface_normal, max(vec2i(pixel) - step, vec2i(0)), 0).xyz;
    let after = textureLoad(surface_normal, min(vec2i(pixel) + step, vec2i(view.size) - 1), 0).xyz;
    return min(distance(before, normal), distance(after, normal));
}

fn smooth_normal_at(pixel: vec2u) -> vec3f {
    return load_surface(pixel).smooth_normal;
}

// Linear depth, in metres along the view's axis.
fn depth_at(pixel: vec2u) -> f32 {
    return textureLoad(depth_snapshot, pixel, 0).r;
}

fn is_sky(pixel: vec2u) -> bool {
    return depth_at(pixel) >= SKY_DEPTH;
}

// The world position, reconstructed from depth.
fn position_at(pixel: vec2u) -> vec3f {
    return world_position(center(pixel), depth_at(pixel));
}
