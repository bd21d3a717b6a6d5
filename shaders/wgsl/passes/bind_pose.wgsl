// Draws the receivers of sticky decals again, at equal depth, and writes their positions and normals before deformation.

import specula::bind_pose::pack_bind_pose;
import specula::deform::load_receiver;
import specula::math::{direction_or_zero, from_octahedron};
import specula::mesh::{NO_NORMAL, VertexAttributes, VertexPosition, place_vertex, records};
import specula::pose::volume;
import specula::view::view;

struct BindPose {
    @builtin(position) @invariant at: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) @interpolate(flat, either) receiver: u32,
    // -1 if the pose or the view reverses the winding.
    @location(3) @interpolate(flat, either) handedness: f32,
}

@vertex
fn vertex(vertex: VertexPosition, attributes: VertexAttributes) -> BindPose {
    let record = records[vertex.instance.x];
    return BindPose(
        place_vertex(vertex, attributes).at,
        vertex.position,
        from_octahedron(unpack2x16snorm(attributes.frame.x)) * f32(attributes.frame.x != NO_NORMAL),
        load_receiver(record.deformation - 1),
        select(1.0, -1.0, volume(record.pose) * volume(view.view_from_world) < 0),
    );
}

@fragment
fn fragment(in: BindPose, @builtin(front_facing) front: bool) -> @location(0) vec4u {
    let face = cross(direction_or_zero(dpdy(in.position)), direction_or_zero(dpdx(in.position))) * in.handedness;
    let normal = select(face, in.normal * select(-1.0, 1.0, front), dot(in.normal, in.normal) > 1e-6);
    return pack_bind_pose(in.position, direction_or_zero(normal), in.receiver);
}
