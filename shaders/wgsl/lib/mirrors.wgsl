// The images of the mirrors that a view sees.

import specula::math::{BRIGHTEST, ramp};
import specula::response::linear;
import specula::view::{project, view};

struct MirrorImage {
    // Facing the eye.
    plane: vec4f,
    // The pixels of the view that it has.
    min: vec2f,
    size: vec2f,
    // Where those start in the atlas.
    corner: vec2f,
    layer: u32,
    tolerance: f32,
}

var<storage> mirror_images: array<MirrorImage>;
// Radiance, and the depth that each thing seems to have behind the mirror. It has mips if a mirror is rough.
var mirror_atlas: texture_2d_array<f32>;
// What the mirrors gave each pixel: radiance times its share of the ladder, and that share.
var mirrored: texture_2d<f32>;

// Whether the view sees a mirror.
override MIRRORS = false;

fn mirror_texel(image: MirrorImage, at: vec2f) -> vec4f {
    let texel = image.corner + clamp(at - image.min, vec2f(0.5), image.size - 0.5);
    return textureLoad(mirror_atlas, vec2u(texel), image.layer, 0);
}

// Blurred by a mip, or by a finer one where that would smear a nearer thing over what lies behind it.
fn mirror_radiance(image: MirrorImage, at: vec2f, mip: f32) -> vec3f {
    const FINER = 1.5;
    let own = mirror_texel(image, at);
    let coarsest = min(log2(min(image.size.x, image.size.y) / 4), f32(textureNumLevels(mirror_atlas) - 1));
    var level = min(mip, coarsest);
    var texel: vec4f;
    loop {
        texel = blurred_texel(image, at, level);
        level -= FINER;
        continuing {
            break if texel.a >= 0.998 * own.a || !(level > -FINER);
        }
    }
    return select(own.rgb, texel.rgb, texel.a >= 0.998 * own.a);
}

fn blurred_texel(image: MirrorImage, at: vec2f, mip: f32) -> vec4f {
    // A coarse texel must not reach the atlas's other images.
    let inset = max(2 * exp2(mip) - 1.5, 0.5);
    let texel = image.corner + clamp(at - image.min, vec2f(inset), image.size - inset);
    return textureSampleLevel(mirror_atlas, linear, texel / vec2f(textureDimensions(mirror_atlas)), image.layer, mip);
}

// With no mirror the texture is one texel of zeroes.
fn mirrored_at(pixel: vec2u) -> vec4f {
    if !MIRRORS {
        return vec4f(0);
    }
    return textureLoad(mirrored, min(pixel, textureDimensions(mirrored) - 1), 0);
}

// The image is a scene behind the glass, with depths. How far a ray goes into it, in view space.
fn land(image: MirrorImage, start: vec3f, heading: vec3f) -> f32 {
    const MOST_STEPS = 24.0;
    const PIXELS_A_STEP = 2.0;
    let scale = select(0.25 * view.lens.x * view.size.x, -start.z, view.perspective > 0);
    // A ray that turns toward the eye leaves the image before it gets there.
    let most = select(1e3 * scale, -0.9 * start.z / heading.z, heading.z * view.perspective > 1e-3);
    let pixels = distance(project(start), project(start + heading * min(4 * scale, most)));
    let steps = clamp(ceil(pixels / PIXELS_A_STEP), 3, MOST_STEPS);
    // The image lacks what lies behind a thing. The farthest that the ray passed over stands in.
    var stand_in = 0.0;
    var farthest = -BRIGHTEST;
    // The image's depths are half floats.
    let rounding = 0.002 * abs(start.z);
    // What touches the glass is open toward it, so the first step goes no further than that.
    let touching = 2 * max(-gap(image, start), rounding);
    var step = 0.0;
    var stride = 0.0;
    var in_the_open = true;
    var landed = -1.0;
    // The inner loop runs on to a crossing, so that its steps never wait for the halvings.
    loop {
        var crossed = false;
        var before = 0.0;
        loop {
            before = stride;
            // Even steps on the screen, but finer near the glass.
            let share = max(step, 0.5) / steps;
            let along = share * sqrt(share);
            stride = min(scale * along / (1.001 - along), select(most, touching, step == 0));
            let position = start + heading * stride;
            let shown = mirror_texel(image, project(position)).a;
            if shown >= farthest {
                stand_in = stride;
                farthest = shown;
            }
            let behind = min(-position.z, BRIGHTEST) > shown;
            crossed = in_the_open && behind;
            in_the_open = !behind;
            step += 1;
            continuing {
                break if crossed || !(step <= steps);
            }
        }
        if crossed {
            landed = crossing_of(image, start, heading, vec2f(before, stride), scale, rounding);
        }
        continuing {
            break if landed >= 0 || !(step <= steps);
        }
    }
    return select(select(stand_in, stride, in_the_open), landed, landed >= 0);
}

// Where a ray goes behind the image between two distances. It is -1 if it only passes far behind it.
fn crossing_of(image: MirrorImage, start: vec3f, heading: vec3f, between: vec2f, scale: f32, rounding: f32) -> f32 {
    const HALVINGS = 5;
    var before = between.x;
    var after = between.y;
    var halvings = 0;
    loop {
        let middle = min(0.5 * (before + after), 2 * before + scale);
        if gap(image, start + heading * middle) > 0 { after = middle; } else { before = middle; }
        continuing {
            halvings++;
            break if halvings == HALVINGS;
        }
    }
    return select(-1, after, gap(image, start + heading * after) < 0.25 * before + (before - after) * heading.z + rounding);
}

// How far a point is behind what the image shows.
fn gap(image: MirrorImage, position: vec3f) -> f32 {
    return min(-position.z, BRIGHTEST) - mirror_texel(image, project(position)).a;
}

// A little past the image, its edge is a better guess than the next rung.
fn landing_share(image: MirrorImage, landing: vec2f) -> f32 {
    let past = max(image.min - landing, landing - image.min - image.size) / view.size;
    return 1 - ramp(0.1, 0.5, max(past.x, past.y));
}
