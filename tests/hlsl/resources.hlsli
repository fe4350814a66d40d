// resources.hlsli: what the shaders in this folder share.
[[vk::binding(0)]] Texture2D albedo;
[[vk::binding(1)]] Texture2D normals;
[[vk::binding(2)]] TextureCube sky;
[[vk::binding(3)]] Texture2D layers[4];
[[vk::binding(4)]] Texture2D<float> depths;
[[vk::binding(5)]] SamplerState smooth_sampler;
[[vk::binding(6)]] SamplerState sharp_sampler;
[[vk::binding(7)]] SamplerComparisonState shadow_sampler;
[[vk::binding(8)]] RWTexture2D<float4> canvas;
[[vk::binding(9)]] RWTexture2D<uint> counts;
[[vk::binding(10)]] Buffer<float4> palette;
[[vk::binding(11)]] RWBuffer<float4> samples;
[[vk::binding(12)]] Texture3D fog;
[[vk::binding(13)]] cbuffer Frame
{
    float4 tint;
    int steps;
    int layer;
};

struct Map {
    Texture2D image;
    SamplerState state;
};

struct Material {
    Map color;
    Map bump;
    float gloss;
};

Map make_map(Texture2D image, SamplerState state)
{
    Map map;
    map.image = image;
    map.state = state;
    return map;
}

Material make_material()
{
    Material material;
    material.color = make_map(albedo, smooth_sampler);
    material.bump = make_map(normals, sharp_sampler);
    material.gloss = tint.w;
    return material;
}

float4 look_up(Map map, float2 uv)
{
    return map.image.SampleLevel(map.state, uv, 0);
}

#define PIXEL(name) float4 name(float2 uv : TEXCOORD0) : SV_Target
#define COMPUTE(name) [numthreads(4, 4, 1)] void name(uint3 id : SV_DispatchThreadID)
