// Height map displacement, and texture splatting of grass, dirt, rock and water.

import specula::noise::bump_noise;
import specula::surface::{Fragment, Surface};
import specula::vertex::{MeshVertex, VertexInputs};

var splat: texture_2d<f32>;
var splat_sampler: sampler;

fn displace(at: VertexInputs, plain: MeshVertex) -> MeshVertex {
    let p = at.position.xz;
    let height = ground_height(p);
    let slope = vec2f(ground_height(p + vec2f(0.5, 0)), ground_height(p + vec2f(0, 0.5))) * 2 - 2 * height;
    var vertex = plain;
    vertex.position.y = height;
    // The mesh is a unit square, so its slopes are steeper by its scale.
    vertex.normal = normalize(vec3f(-slope.x * SIDE, 1, -slope.y * SIDE));
    return vertex;
}

fn surface(at: Fragment, plain: Surface) -> Surface {
    let p = at.position.xz;
    let weights = textureSample(splat, splat_sampler, splat_uv(p));
    let bumps = bump_noise(p * 3) * 0.6 + bump_noise(p * 11) * 0.4;
    let grass = mix(vec3f(0.04, 0.09, 0.015), vec3f(0.13, 0.17, 0.03), 0.5 + 0.5 * bump_noise(p * 0.3).x);
    let dry = mix(mix(grass, vec3f(0.24, 0.16, 0.09), weights.r), vec3f(0.22, 0.21, 0.2), weights.g);
    let puddle = smoothstep(0.55, 0.65, weights.b - 0.15 * bumps.x);

    var ground = plain;
    ground.color = dry * (1 + 0.25 * bumps.x) * (1 - 0.65 * weights.b);
    ground.roughness = mix(0.95 - 0.6 * weights.b, 0, puddle);
    ground.normal = normalize(plain.normal - vec3f(bumps.y, 0, bumps.z) * 0.12 * (1 - puddle));
    return ground;
}
