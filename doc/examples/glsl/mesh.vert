#version 450
// Places a mesh, with optional skinning, and hands on its position and normal.

layout(constant_id = 0) const bool SKINNED = false;

layout(set = 0, binding = 0) uniform Camera { mat4 view, projection; } camera;
layout(set = 1, binding = 0) readonly buffer Skeleton { mat4 joints[]; };
layout(push_constant) uniform Object { mat4 model; } object;

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
layout(location = 3) in uvec4 joint;
layout(location = 4) in vec4 weight;

layout(location = 0) out vec3 world_position;
layout(location = 1) out vec3 world_normal;
layout(location = 2) out vec2 out_uv;

mat4 pose()
{
    if (!SKINNED)
        return object.model;
    mat4 skin = weight.x * joints[joint.x] + weight.y * joints[joint.y] +
                weight.z * joints[joint.z] + weight.w * joints[joint.w];
    return object.model * skin;
}

void main()
{
    mat4 model = pose();
    vec4 world = model * vec4(position, 1.0);

    world_position = world.xyz;
    world_normal = normalize(mat3(model) * normal);
    out_uv = uv;
    gl_Position = camera.projection * (camera.view * world);
}
