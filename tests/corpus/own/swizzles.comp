// FLAGS: --amd-ext-to-khr
#version 450
#extension GL_ARB_gpu_shader_int64 : require
#ifdef REFERENCE
#extension GL_KHR_shader_subgroup_shuffle : require
#define SELF gl_SubgroupInvocationID
#define swizzleInvocationsAMD(x, by) subgroupShuffle(x, (SELF & ~3) + by[SELF & 3])
#define swizzleInvocationsMaskedAMD(v, by) subgroupShuffle(v, (SELF & by.x | by.y) ^ by.z)
#define writeInvocationAMD(x, other, where) (SELF == where ? other : x)
#define mbcntAMD(mask) bitCount(uint(mask) & (1 << SELF) - 1)
#else
#extension GL_AMD_shader_ballot : require
#endif
layout(local_size_x = 8) in;
layout(binding = 0) readonly buffer In { uint a[8]; };
layout(binding = 1) writeonly buffer Out { uvec4 b[8]; };
void main()
{
    uint n = gl_LocalInvocationIndex, value = a[n] + 100 * n;
    b[n] = uvec4(swizzleInvocationsAMD(value, uvec4(2, 0, 3, 3)),
                 swizzleInvocationsMaskedAMD(value, uvec3(5, 2, 1)),
                 writeInvocationAMD(value, 77u, 2), mbcntAMD(0x5Bul));
}
