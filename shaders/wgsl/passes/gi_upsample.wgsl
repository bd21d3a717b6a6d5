// Upsamples diffuse GI bilaterally, and turns it toward each pixel's shading normal and its specular lobe.

import specula::gi::{brightness, gi, gi_direction, gi_light, gi_weight};
import specula::math::storable;
import specula::surface::{depth_at, load_surface, position_at};
import specula::view::{center, on_screen, sight};

// As `Surface::traced_light`.
var traced: texture_storage_2d<rgba16float, write>;

@compute @workgroup_size(32, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let pixel = id.xy;
    if !on_screen(pixel) {
        return;
    }
    let surface = load_surface(pixel);
    let normal = surface.smooth_normal;
    let position = position_at(pixel);
    let at = (vec2f(pixel) - f32(gi.stride / 2)) / f32(gi.stride);
    var sum = mat2x4f();
    var total = 0.0;
    for (var corner = 0u; corner < 4; corner++) {
        let offset = vec2f(vec2u(corner & 1, corner >> 1));
        let texel = min(vec2u(max(floor(at) + offset, vec2f(0))), textureDimensions(gi_light) - 1);
        let shares = 1 - abs(offset - fract(at));
        let weight = (shares.x * shares.y + 1e-3) * gi_weight(texel, position, normal, depth_at(pixel));
        sum += weight * mat2x4f(textureLoad(gi_light, texel, 0), textureLoad(gi_direction, texel, 0));
        total += weight;
    }
    let light = sum[0].rgb / max(total, 1e-30) * min(sum[1].a / max(sum[0].a, 1e-30), 2);

    // The radiance is fitted as a linear function of direction. The factors are the inverse variances of the rays' components.
    let mean = sum[1].xyz / max(brightness(sum[0].rgb), 1e-30);
    let rise = dot(mean, normal);
    let sideways = mean - rise * normal;
    let diffuse = max(1 + 2 * dot(surface.normal, sideways), 0.1);
    let alpha = surface.roughness * surface.roughness;
    let lobe = mix(reflect(sight(center(pixel)), surface.normal), surface.normal * (2.0 / 3), sqrt(alpha));
    let specular = clamp(1 + 4 * dot(lobe, sideways) + 18 * rise * (saturate(dot(lobe, normal)) - 2.0 / 3), 0.1, 4);
    textureStore(traced, pixel, vec4f(storable(light * diffuse), specular / diffuse));
}
