// FLAGS: --amd-ext-to-khr
#version 450
#ifdef REFERENCE
#define min3(x, y, z) min(x, min(y, z))
#define max3(x, y, z) max(x, max(y, z))
#define mid3(x, y, z) max(min(x, y), min(max(x, y), z))
#else
#extension GL_AMD_shader_trinary_minmax : require
#endif
layout(local_size_x = 8) in;
layout(binding = 0) readonly buffer In { vec4 f[24]; ivec4 i[24]; uvec4 u[24]; } a;
layout(binding = 1) writeonly buffer Out { vec4 f[24]; ivec4 i[24]; uvec4 u[24]; } b;
#define ALL(m) \
    b.m[n] = min3(a.m[n], a.m[n + 1], a.m[n + 2]); \
    b.m[n + 1] = max3(a.m[n], a.m[n + 1], a.m[n + 2]); \
    b.m[n + 2] = mid3(a.m[n], a.m[n + 1], a.m[n + 2])
void main()
{
    uint n = gl_LocalInvocationIndex * 3;
    ALL(f);
    ALL(i);
    ALL(u);
}
