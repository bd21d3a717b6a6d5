// Deferred decals: blends each pixel's decals into the G-buffer, front to back, and stops once they are opaque.

import specula::bind_pose::{DecalSurface, STICKY_DECALS, bind_surface_at, receiver_at};
import specula::box::{facing, in_box};
import specula::decal::{decal_color, decal_coords, decal_slope, position_derivatives};
import specula::decal_bins::{BinnedDecal, band_offsets, bins, decals, tile_offset};
import specula::math::{direction_or_zero, load_balanced_id, ramp};
import specula::surface::{Surface, depth_at, is_sky, load_surface, pack_surface, position_at};
import specula::view::{center, on_screen, pre_exposed, view};

// The decals, from the topmost.
var<storage> boxes: array<BinnedDecal>;
// The bit masks of `specula::decal_bins`: for each column and each row of tiles, and for each tile.
var<storage> bands: array<u32>;
var<storage> tiles: array<u32>;
var new_albedo: texture_storage_2d<rgba8uint, write>;
var new_normal: texture_storage_2d<rgba16float, write>;
var new_emissive: texture_storage_2d<rgba16float, write>;
var new_tags: texture_storage_2d<rg32uint, write>;
// 1 for each of colour, roughness, metalness and emission that any decal changes.
var<uniform> changes: vec4f;

override WRITES_ALBEDO: bool;
override WRITES_NORMAL: bool;
override WRITES_EMISSIVE: bool;
override WRITES_TAGS: bool;

// The premultiplied sum of the decals so far.
struct DecalBlend {
    color: vec3f,
    roughness: f32,
    emissive: vec3f,
    metallic: f32,
    normal: vec3f,
    // The transmittance of the colour, roughness, metalness and emission below, and that of the normal.
    transmittance: vec4f,
    normal_transmittance: f32,
}

// Iterates over the bits of a pixel's tile and bands.
struct DecalIterator {
    position: vec3f,
    // The pixel in its mesh's bind pose, if that mesh is a receiver of sticky decals.
    bind: DecalSurface,
    receiver: u32,
    layers: u32,
    tile: u32,
    bands: vec2u,
    // The number of the tile's words that have been read, and the bits left of the last.
    read: u32,
    tile_bits: u32,
    // The current word of the bands, and the bits left of it.
    word: u32,
    bits: u32,
    // The current decal, and the pixel's position in its box.
    decal: BinnedDecal,
    box_point: vec3f,
}

var<private> blend: DecalBlend;
var<private> iterator: DecalIterator;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let pixel = load_balanced_id(id.xy, u32(view.size.y));
    if !on_screen(pixel) {
        return;
    }
    let surface = load_surface(pixel);
    let tile = pixel / bins.tile_size;
    iterator.position = position_at(pixel);
    if STICKY_DECALS {
        iterator.receiver = receiver_at(pixel);
        if iterator.receiver != 0 {
            iterator.bind = bind_surface_at(pixel);
        }
    }
    iterator.layers = surface.layers;
    iterator.tile = tile_offset(tile);
    iterator.bands = band_offsets(tile);
    iterator.read = select(0, bins.tile_words, is_sky(pixel));
    blend.transmittance = vec4f(1);
    blend.normal_transmittance = 1;
    if next_decal() {
        let derivatives = position_derivatives(center(pixel), depth_at(pixel), surface.smooth_normal);
        loop {
            blend_under(surface, derivatives);
            continuing {
                break if dot(blend.transmittance, changes) + blend.normal_transmittance * f32(WRITES_NORMAL) == 0 || !next_decal();
            }
        }
    }

    let packed = pack_surface(blended_over(surface));
    if WRITES_ALBEDO {
        textureStore(new_albedo, pixel, packed.albedo);
    }
    if WRITES_NORMAL {
        textureStore(new_normal, pixel, packed.normal);
    }
    if WRITES_EMISSIVE {
        textureStore(new_emissive, pixel, packed.emissive);
    }
    if WRITES_TAGS {
        textureStore(new_tags, pixel, vec4u(packed.tags, 0, 0));
    }
}

fn blended_over(base: Surface) -> Surface {
    let transmittance = blend.transmittance;
    var surface = base;
    surface.color = saturate(blend.color + transmittance.x * base.color);
    surface.roughness = blend.roughness + transmittance.y * base.roughness;
    surface.metallic = blend.metallic + transmittance.z * base.metallic;
    surface.normal = direction_or_zero(blend.normal + blend.normal_transmittance * base.normal);
    // An unlit surface shows only its emission, so a decal's colour goes there too.
    surface.emissive = pre_exposed(blend.emissive) + select(pre_exposed(blend.color) + transmittance.x * base.emissive, transmittance.w * base.emissive, base.lit);
    return surface;
}

// Advances to the next decal that contains the pixel, and could still show there.
fn next_decal() -> bool {
    var found = false;
    loop {
        while iterator.bits == 0 && iterator.tile_bits == 0 && iterator.read < bins.tile_words {
            iterator.tile_bits = tiles[iterator.tile + iterator.read];
            iterator.read++;
        }
        if iterator.bits == 0 && iterator.tile_bits != 0 {
            iterator.word = 32 * (iterator.read - 1) + firstTrailingBit(iterator.tile_bits);
            iterator.tile_bits &= iterator.tile_bits - 1;
            iterator.bits = bands[iterator.bands.x + iterator.word] & bands[iterator.bands.y + iterator.word];
        }
        let more = iterator.bits != 0;
        if more {
            let index = 32 * iterator.word + firstTrailingBit(iterator.bits);
            iterator.bits &= iterator.bits - 1;
            iterator.decal = boxes[index];
            iterator.box_point = vec4f(select(iterator.position, iterator.bind.position, is_sticky()), 1) * iterator.decal.to_box;
            if in_box(iterator.box_point) && (!is_sticky() || iterator.decal.receiver == iterator.receiver) {
                found = could_show(iterator.decal.record);
            }
        }
        continuing {
            break if found || !more;
        }
    }
    return found;
}

fn is_sticky() -> bool {
    return STICKY_DECALS && iterator.decal.receiver != 0;
}

fn could_show(record: u32) -> bool {
    let decal = &decals[record];
    let changes_normal = decal.flatten > 0 || decal.normal_image != 0;
    let visibility = dot(blend.transmittance, unpack4x8unorm(decal.hides)) + blend.normal_transmittance * f32(changes_normal);
    return visibility > 0 && (decal.layers & iterator.layers) != 0;
}

fn blend_under(surface: Surface, derivatives: mat2x3f) {
    let decal = decals[iterator.decal.record];
    let to_box = iterator.decal.to_box;
    let axis = normalize(cross(to_box[0].xyz, to_box[1].xyz));
    let backward = axis * sign(dot(axis, to_box[2].xyz));
    var plane_normal = snapped_to_axis(surface.smooth_normal, backward);
    var coords = decal_coords(to_box, iterator.box_point, derivatives);
    var facing_normal = plane_normal;
    // The directions in the world in which the box's x and y grow.
    var axes = mat2x3f(to_box[0].xyz, to_box[1].xyz);
    if is_sticky() {
        plane_normal = surface.smooth_normal;
        coords = decal_coords(to_box, iterator.box_point, iterator.bind.derivatives);
        facing_normal = snapped_to_axis(iterator.bind.normal, backward);
        axes = surface_axes(derivatives, coords.derivatives);
    }
    let texel = decal_color(coords, decal.image, decal.softness) * decal.opacity * facing(facing_normal, backward, decal.facing_cos);
    let slope = decal_slope(coords, decal.normal_image) * decal.normal_scale;
    let tangents = mat2x3f(tangent_toward(plane_normal, axes[0]), tangent_toward(plane_normal, axes[1]));

    blend.color += blend.transmittance.x * texel.rgb * decal.color;
    blend.roughness += blend.transmittance.y * texel.a * decal.roughness;
    blend.metallic += blend.transmittance.z * texel.a * decal.metallic;
    blend.emissive += blend.transmittance.w * texel.rgb * decal.emissive;
    blend.normal += blend.normal_transmittance * texel.a * (plane_normal * decal.flatten + tangents * slope);
    // Snap to full coverage, so that rounding leaves nothing of a hidden surface.
    let coverage = select(texel.a, 1, texel.a > 0.9995);
    blend.transmittance *= 1 - coverage * unpack4x8unorm(decal.hides);
    blend.normal_transmittance *= 1 - coverage * decal.flatten;
}

// A packed normal is only right to a degree, which a reflection would show. Within that, use the box's axis.
fn snapped_to_axis(normal: vec3f, axis: vec3f) -> vec3f {
    return mix(normal, axis, ramp(0.9994, 0.9998, dot(normal, axis)));
}

// The directions of a decal's x and y on a surface, from the screen-space derivatives of both by the chain rule.
fn surface_axes(of_position: mat2x3f, of_coords: mat2x2f) -> mat2x3f {
    let adjugate = mat2x2f(of_coords[1].y, -of_coords[0].y, -of_coords[1].x, of_coords[0].x);
    let area = determinant(of_coords);
    return of_position * adjugate * select(1 / area, 0, abs(area) < 1e-20);
}

// Projects a direction onto a surface's plane, and normalises it.
fn tangent_toward(normal: vec3f, direction: vec3f) -> vec3f {
    return direction_or_zero(direction - normal * dot(direction, normal));
}
