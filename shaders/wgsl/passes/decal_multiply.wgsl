// Multiply decals: rasterises each decal's box, and outputs a factor. The blend multiplies it into the scene colour,
// and into the factor that is later applied to indirect specular light.

import specula::bind_pose::{DecalSurface, STICKY_DECALS, bind_surface_at, decal_box, receiver_at};
import specula::box::{box_backward, box_corner, box_from_world, facing, in_box};
import specula::decal::{decal_color, decal_coords, position_derivatives};
import specula::math::storable;
import specula::pose::instances;
import specula::surface::{depth_at, is_sky, load_surface, position_at};

struct Decal {
    pose: mat3x4f,
    color: vec3f,
    opacity: f32,
    softness: f32,
    facing_cos: f32,
    // Above the 8 layers is the number of its sticky record.
    layers: u32,
    image: u32,
}

var<storage> records: array<Decal>;

struct Varyings {
    @builtin(position) at: vec4f,
    @location(0) @interpolate(flat, either) to_box_x: vec4f,
    @location(1) @interpolate(flat, either) to_box_y: vec4f,
    @location(2) @interpolate(flat, either) to_box_z: vec4f,
    @location(3) @interpolate(flat, either) color: vec4f,
    // The box's backward axis, and its `facing_cos`.
    @location(4) @interpolate(flat, either) angle_fade: vec4f,
    @location(5) @interpolate(flat, either) softness: f32,
    @location(6) @interpolate(flat, either) layers_image: vec2u,
    @location(7) @interpolate(flat, either) receiver: u32,
}

struct Factors {
    @location(0) color: vec4f,
    @location(1) reflection: vec4f,
}

@vertex
fn vertex(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> Varyings {
    let decal = records[instances[instance]];
    let own = decal_box(decal.pose, decal.layers);
    let to_box = box_from_world(own.pose);
    return Varyings(
        box_corner(decal.pose, vertex),
        to_box[0],
        to_box[1],
        to_box[2],
        vec4f(decal.color, decal.opacity),
        vec4f(box_backward(own.pose), decal.facing_cos),
        decal.softness,
        vec2u(decal.layers, decal.image),
        own.receiver,
    );
}

@fragment
fn fragment(in: Varyings) -> Factors {
    let pixel = vec2u(in.at.xy);
    let to_box = mat3x4f(in.to_box_x, in.to_box_y, in.to_box_z);
    let surface = load_surface(pixel);
    var receiver = DecalSurface(position_at(pixel), surface.normal, position_derivatives(in.at.xy, depth_at(pixel), surface.smooth_normal));
    if STICKY_DECALS && in.receiver != 0 {
        if receiver_at(pixel) != in.receiver {
            discard;
        }
        receiver = bind_surface_at(pixel);
    }
    let box_point = vec4f(receiver.position, 1) * to_box;
    if is_sky(pixel) || !in_box(box_point) || (surface.layers & in.layers_image.x) == 0 {
        discard;
    }
    let coords = decal_coords(to_box, box_point, receiver.derivatives);
    let strength = in.color.a * facing(receiver.normal, in.angle_fade.xyz, in.angle_fade.w);
    let texel = decal_color(coords, in.layers_image.y, in.softness) * strength;
    let factor = vec4f(storable(1 - texel.a + texel.rgb * in.color.rgb), 1);
    return Factors(factor, factor);
}
