#version 450
// Running totals within each workgroup.

const uint SIZE = 128;
layout(local_size_x = SIZE) in;

layout(binding = 0) buffer Values { uint values[]; };
layout(binding = 1) writeonly buffer Totals { uint totals[]; };

shared uint partial[SIZE];

uint running_total(uint lane, uint value)
{
    partial[lane] = value;
    for (uint reach = 1; reach < SIZE; reach *= 2) {
        barrier();
        uint earlier = lane >= reach ? partial[lane - reach] : 0;
        barrier();
        partial[lane] += earlier;
    }
    return partial[lane];
}

void main()
{
    uint total = running_total(gl_LocalInvocationID.x, values[gl_GlobalInvocationID.x]);

    values[gl_GlobalInvocationID.x] = total;
    if (gl_LocalInvocationID.x == SIZE - 1)
        totals[gl_WorkGroupID.x] = total;
}
