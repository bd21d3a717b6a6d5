// Stands each copy of the tuft on the terrain, and bends it in the wind.

import specula::drawable::Instance;
import specula::noise::bump_noise;
import specula::vertex::MeshVertex;

const CELLS = 48u;

var<storage> tufts: array<vec4f>;

fn place(instance: Instance, plain: MeshVertex) -> MeshVertex {
    let tuft = tufts[instance.number * CELLS * CELLS + instance.copy];
    let root = instance.position.xz + tuft.xy;
    let angle = 100 * (tuft.x + tuft.y);
    let turn = mat3x3f(cos(angle), 0, sin(angle), 0, 1, 0, -sin(angle), 0, cos(angle));
    let gust = 0.25 + 0.35 * bump_noise(root * 0.4 - instance.time * vec2f(0.9, 0.3)).x;
    let bend = vec3f(1, 0, 0.3) * gust * plain.position.y * plain.position.y * tuft.w;

    var vertex = plain;
    vertex.position = vec3f(tuft.x, ground_height(root), tuft.y) + turn * plain.position * tuft.zwz + bend;
    vertex.normal = turn * plain.normal;
    vertex.color *= vec4f(1 + 0.5 * bump_noise(root * 0.3).x, 1, 1, 1);
    return vertex;
}
