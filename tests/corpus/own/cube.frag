// FLAGS: --amd-ext-to-khr
#version 450
#ifdef REFERENCE
// The coordinates on the face and its number, by Vulkan's table for cube maps.
vec3 face(vec3 r)
{
    vec3 size = abs(r);
    if (size.z >= size.x && size.z >= size.y)
        return r.z < 0.0 ? vec3(vec2(-r.x, -r.y) / size.z, 5) : vec3(vec2(r.x, -r.y) / size.z, 4);
    if (size.y >= size.x)
        return r.y < 0.0 ? vec3(vec2(r.x, -r.z) / size.y, 3) : vec3(vec2(r.x, r.z) / size.y, 2);
    return r.x < 0.0 ? vec3(vec2(r.z, -r.y) / size.x, 1) : vec3(vec2(-r.z, -r.y) / size.x, 0);
}
#define cubeFaceCoordAMD(r) (0.5 * face(r).xy + 0.5)
#define cubeFaceIndexAMD(r) face(r).z
#else
#extension GL_AMD_gcn_shader : require
#endif
layout(location = 0) out vec4 colour;
void main()
{
    vec3 direction = vec3(gl_FragCoord.xy - vec2(16.1, 15.7), 19.0 * sin(gl_FragCoord.x * gl_FragCoord.y));
    colour = vec4(cubeFaceCoordAMD(direction), cubeFaceIndexAMD(direction), 1.0);
}
