// Storage images, texel buffers and shared memory.
#include "resources.hlsli"

void plot(RWTexture2D<float4> target, uint2 at, float4 color) { target[at] = color; }

COMPUTE(written_parameter) { plot(canvas, id.xy, tint); }

COMPUTE(local_storage_image) { RWTexture2D<float4> t = canvas; t[id.xy] = t[id.yx] * tint; }

void count(RWTexture2D<uint> target, uint2 at) { InterlockedAdd(target[at], 1); }

COMPUTE(atomic_on_parameter) { count(counts, id.xy); }

COMPUTE(atomic_on_local) { RWTexture2D<uint> t = counts; InterlockedMax(t[id.xy], id.z); }

void copy(Buffer<float4> from, RWBuffer<float4> to, uint at) { to[at] = from[at]; }

COMPUTE(texel_buffers) { copy(palette, samples, id.x); }

struct Job {
    RWTexture2D<float4> target;
    Map source;
};

groupshared float4 tile[16];

void run(Job job, uint2 at)
{
    tile[at.x % 16] = look_up(job.source, at);
    GroupMemoryBarrierWithGroupSync();
    job.target[at] = tile[at.y % 16];
}

COMPUTE(struct_across_barrier)
{
    Job job;
    job.target = canvas;
    job.source = make_map(albedo, smooth_sampler);
    run(job, id.xy);
}
