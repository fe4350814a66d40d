// FLAGS: --amd-ext-to-khr
#version 450
#extension GL_AMD_shader_ballot : require
layout(local_size_x = 8) in;
layout(binding = 0) readonly buffer In { int a[8]; };
layout(binding = 1) writeonly buffer Out { ivec4 b[8]; };
void main()
{
    uint n = gl_LocalInvocationIndex;
    b[n] = ivec4(minInvocationsNonUniformAMD(a[n]), maxInvocationsNonUniformAMD(a[n]),
                 addInvocationsInclusiveScanNonUniformAMD(a[n]),
                 addInvocationsExclusiveScanNonUniformAMD(a[n]));
}
