// The complete colour of a pixel, also while indirect specular light is still in its own buffer.

import specula::response::linear;

var color: texture_2d<f32>;
var indirect_specular: texture_2d<f32>;
// The product of the multiply decals. `color` has it already, and `indirect_specular` does not.
var decal_factor: texture_2d<f32>;

override INDIRECT_SPECULAR = false;
override DECAL_FACTOR = false;

fn indirect_specular_at(pixel: vec2u) -> vec3f {
    if INDIRECT_SPECULAR {
        return textureLoad(indirect_specular, pixel, 0).rgb;
    }
    return vec3f(0);
}

fn decal_factor_at(pixel: vec2u) -> vec3f {
    if DECAL_FACTOR {
        return textureLoad(decal_factor, pixel, 0).rgb;
    }
    return vec3f(1);
}

fn load_scene_color(pixel: vec2u) -> vec3f {
    return textureLoad(color, pixel, 0).rgb + decal_factor_at(pixel) * indirect_specular_at(pixel);
}

// `load_scene_color`, with bilinear filtering.
fn sample_scene_color(uv: vec2f) -> vec3f {
    var specular = vec3f(0);
    if INDIRECT_SPECULAR {
        specular = textureSampleLevel(indirect_specular, linear, uv, 0).rgb;
        if DECAL_FACTOR {
            specular *= textureSampleLevel(decal_factor, linear, uv, 0).rgb;
        }
    }
    return textureSampleLevel(color, linear, uv, 0).rgb + specular;
}
