#version 450
// Lists the objects whose bounding spheres reach into the view.

layout(local_size_x = 64) in;

layout(binding = 0) uniform View { vec4 planes[6]; uint object_count; } view;
layout(binding = 1) readonly buffer Bounds { vec4 spheres[]; };
layout(binding = 2) buffer Visible { uint count; uint objects[]; } visible;

bool in_view(vec4 sphere)
{
    for (int n = 0; n < 6; n++)
        if (dot(view.planes[n].xyz, sphere.xyz) + view.planes[n].w < -sphere.w)
            return false;
    return true;
}

void main()
{
    uint index = gl_GlobalInvocationID.x;

    if (index < view.object_count && in_view(spheres[index]))
        visible.objects[atomicAdd(visible.count, 1u)] = index;
}
