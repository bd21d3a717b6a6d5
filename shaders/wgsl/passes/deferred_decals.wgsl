// Lays each pixel's decals over its surface, from the topmost down, until they hide all that they can.

import specula::decal_bins::{bands_of, bins, decals, words_of};
import specula::box::{facing, in_box};
import specula::decal::{decal_mark, decal_slope, spot_in, surface_steps};
import specula::math::{direction_or_zero, ramp, interleave_rows};
import specula::pose::instances;
import specula::surface::{Surface, depth_at, is_sky, load_surface, pack_surface, position_at};
import specula::view::{center, on_screen, pre_exposed, view};

// Each paint's box from the world.
var<storage> boxes: array<mat3x4f>;
var<storage> bands: array<u32>;
var<storage> tiles: array<u32>;
var new_albedo: texture_storage_2d<rgba8uint, write>;
var new_normal: texture_storage_2d<rgba16float, write>;
var new_emissive: texture_storage_2d<rgba16float, write>;
var new_tags: texture_storage_2d<rg32uint, write>;
// 1 for each of colour, roughness, metalness and emission that any paint changes.
var<uniform> changes: vec4f;

// Which surfaces are written anew.
override ALBEDO: bool;
override NORMAL: bool;
override EMISSIVE: bool;
override TAGS: bool;

// The decals so far.
struct Coat {
    color: vec3f,
    roughness: f32,
    emissive: vec3f,
    metallic: f32,
    normal: vec3f,
    // How much of the colour, roughness, metalness and emission below still shows, and how much of the bumps.
    shows: vec4f,
    bumps: f32,
}

// A pixel's way through the bits of its tile and its bands.
struct Search {
    position: vec3f,
    layers: u32,
    tile: u32,
    bands: vec2u,
    // How many of the tile's words are read, and what is left of the last.
    read: u32,
    tile_bits: u32,
    // The word of the bands that is being visited, and what is left of it.
    word: u32,
    bits: u32,
    // What was found.
    record: u32,
    to_box: mat3x4f,
    at: vec3f,
}

var<private> coat: Coat;
var<private> search: Search;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let pixel = interleave_rows(id.xy, u32(view.size.y));
    if !on_screen(pixel) {
        return;
    }
    let surface = load_surface(pixel);
    let tile = pixel / bins.side;
    search.position = position_at(pixel);
    search.layers = surface.layers;
    search.tile = words_of(tile);
    search.bands = bands_of(tile);
    search.read = select(0, bins.tile_words, is_sky(pixel));
    coat.shows = vec4f(1);
    coat.bumps = 1;
    if find_next() {
        let steps = surface_steps(center(pixel), depth_at(pixel), surface.smooth_normal);
        loop {
            lay_under(surface, steps);
            continuing {
                break if dot(coat.shows, changes) + coat.bumps * f32(NORMAL) == 0 || !find_next();
            }
        }
    }

    let painted = pack_surface(coated(surface));
    if ALBEDO {
        textureStore(new_albedo, pixel, painted.albedo);
    }
    if NORMAL {
        textureStore(new_normal, pixel, painted.normal);
    }
    if EMISSIVE {
        textureStore(new_emissive, pixel, painted.emissive);
    }
    if TAGS {
        textureStore(new_tags, pixel, vec4u(painted.tags, 0, 0));
    }
}

fn coated(bare: Surface) -> Surface {
    let shows = coat.shows;
    var surface = bare;
    surface.color = saturate(coat.color + shows.x * bare.color);
    surface.roughness = coat.roughness + shows.y * bare.roughness;
    surface.metallic = coat.metallic + shows.z * bare.metallic;
    surface.normal = direction_or_zero(coat.normal + coat.bumps * bare.normal);
    // All that an unlit surface shows is its emission, so that is its colour too.
    surface.emissive = pre_exposed(coat.emissive) + select(pre_exposed(coat.color) + shows.x * bare.emissive, shows.w * bare.emissive, bare.lit);
    return surface;
}

// Goes on to the next paint that holds the pixel, and could still show there.
fn find_next() -> bool {
    var found = false;
    loop {
        while search.bits == 0 && search.tile_bits == 0 && search.read < bins.tile_words {
            search.tile_bits = tiles[search.tile + search.read];
            search.read++;
        }
        if search.bits == 0 && search.tile_bits != 0 {
            search.word = 32 * (search.read - 1) + firstTrailingBit(search.tile_bits);
            search.tile_bits &= search.tile_bits - 1;
            search.bits = bands[search.bands.x + search.word] & bands[search.bands.y + search.word];
        }
        let more = search.bits != 0;
        if more {
            let number = 32 * search.word + firstTrailingBit(search.bits);
            search.bits &= search.bits - 1;
            search.to_box = boxes[number];
            search.at = vec4f(search.position, 1) * search.to_box;
            if in_box(search.at) {
                search.record = instances[number];
                found = could_show(search.record);
            }
        }
        continuing {
            break if found || !more;
        }
    }
    return found;
}

fn could_show(record: u32) -> bool {
    let paint = &decals[record];
    let shapes = paint.flatten > 0 || paint.normal_image != 0;
    let left = dot(coat.shows, unpack4x8unorm(paint.hides)) + coat.bumps * f32(shapes);
    return left > 0 && (paint.layers & search.layers) != 0;
}

fn lay_under(surface: Surface, steps: mat2x3f) {
    let paint = decals[search.record];
    let to_box = search.to_box;
    let axis = normalize(cross(to_box[0].xyz, to_box[1].xyz));
    let backward = axis * sign(dot(axis, to_box[2].xyz));
    // The smooth normal is only right to a degree, which a reflection would show. Within that, the box knows better.
    let level = mix(surface.smooth_normal, backward, ramp(0.9994, 0.9998, dot(surface.smooth_normal, backward)));
    let spot = spot_in(to_box, search.at, steps);
    let mark = decal_mark(spot, paint.image, paint.softness) * paint.opacity * facing(level, backward, paint.facing_cos);
    let slope = decal_slope(spot, paint.normal_image) * paint.normal_scale;
    let tangents = mat2x3f(along(level, to_box[0].xyz), along(level, to_box[1].xyz));

    coat.color += coat.shows.x * mark.rgb * paint.color;
    coat.roughness += coat.shows.y * mark.a * paint.roughness;
    coat.metallic += coat.shows.z * mark.a * paint.metallic;
    coat.emissive += coat.shows.w * mark.rgb * paint.emissive;
    coat.normal += coat.bumps * mark.a * (level * paint.flatten + tangents * slope);
    // What rounding leaves of a hidden surface is nothing.
    let cover = select(mark.a, 1, mark.a > 0.9995);
    coat.shows *= 1 - cover * unpack4x8unorm(paint.hides);
    coat.bumps *= 1 - cover * paint.flatten;
}

// The direction within a surface that is nearest to another.
fn along(normal: vec3f, direction: vec3f) -> vec3f {
    return direction_or_zero(direction - normal * dot(direction, normal));
}
