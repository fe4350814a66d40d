// Images and samplers that go into and come out of calls.
#include "resources.hlsli"

float4 sample_with(Texture2D t, SamplerState s, float2 uv) { return t.Sample(s, uv); }

PIXEL(parameters) { return sample_with(albedo, smooth_sampler, uv); }

PIXEL(two_calls)
{
    return sample_with(albedo, smooth_sampler, uv) + sample_with(normals, sharp_sampler, uv);
}

float4 twice(Texture2D t, float2 uv)
{
    return sample_with(t, smooth_sampler, uv) + sample_with(t, sharp_sampler, uv * 2);
}

PIXEL(nested_calls) { return twice(albedo, uv) * twice(layers[3], uv); }

Texture2D base_texture() { return albedo; }

PIXEL(returned_texture) { Texture2D t = base_texture(); return t.Sample(smooth_sampler, uv); }

Texture2D pick(bool bumps)
{
    if (bumps)
        return normals;
    return albedo;
}

PIXEL(early_return_of_texture) { return sample_with(pick(true), smooth_sampler, uv); }

PIXEL(returned_struct) { return look_up(make_material().bump, uv); }

void choose(out Texture2D t, out SamplerState s)
{
    t = normals;
    s = sharp_sampler;
}

PIXEL(out_parameters)
{
    Texture2D t;
    SamplerState s;
    choose(t, s);
    return t.Sample(s, uv);
}

void sharpen(inout Map map) { map.state = sharp_sampler; }

PIXEL(inout_struct)
{
    Map map = make_map(albedo, smooth_sampler);
    sharpen(map);
    return look_up(map, uv);
}

float4 first_opaque(Texture2D t, float2 uv)
{
    for (int i = 0; i < steps; i++) {
        float4 texel = t.SampleLevel(smooth_sampler, uv, i);
        if (texel.a > 0.5)
            return texel;
    }
    return t.Load(int3(0, 0, 0));
}

PIXEL(return_from_loop) { return first_opaque(albedo, uv) + first_opaque(normals, uv); }

float4 cut_out(Map map, float2 uv)
{
    float4 texel = look_up(map, uv);
    if (texel.a < 0.1)
        discard;
    return texel;
}

PIXEL(discard_in_callee) { return cut_out(make_map(albedo, smooth_sampler), uv); }

PIXEL(discard_in_continue)
{
    float4 sum = 0;
    for (int i = 0; i < steps; sum += cut_out(make_map(albedo, smooth_sampler), uv + i))
        i++;
    return sum;
}

float4 blend(Texture2D all[4], float2 uv)
{
    return all[0].Sample(smooth_sampler, uv) * all[layer].Sample(smooth_sampler, uv);
}

PIXEL(array_parameter) { return blend(layers, uv); }

float shadow(Texture2D<float> t, SamplerComparisonState s, float2 uv)
{
    return t.SampleCmpLevelZero(s, uv, tint.z);
}

PIXEL(comparison) { return shadow(depths, shadow_sampler, uv); }

float4 environment(TextureCube cube, Texture3D volume, float2 uv)
{
    return cube.Sample(smooth_sampler, uv.xyx) * volume.Sample(smooth_sampler, uv.yxy);
}

PIXEL(cube_and_volume) { return environment(sky, fog, uv); }

float4 measured(Texture2D t, float2 uv)
{
    uint width, height;
    t.GetDimensions(width, height);
    return t.GatherRed(smooth_sampler, uv) / (width * height);
}

PIXEL(query_and_gather) { return measured(albedo, uv); }

float4 shifted(Texture2D t, float2 uv, int2 offset) { return t.Sample(smooth_sampler, uv, offset); }

PIXEL(offset_parameter) { return shifted(albedo, uv, int2(1, -1)); }

struct Painter {
    Texture2D image;
    float4 paint(float2 uv) { return image.Sample(smooth_sampler, uv) * tint; }
};

PIXEL(method) { Painter painter; painter.image = normals; return painter.paint(uv); }

PIXEL(centroid_of_input) { return EvaluateAttributeAtCentroid(uv).xyxy; }

PIXEL(sample_of_component) { return EvaluateAttributeAtSample(uv.y, layer); }

float2 snapped(float2 value) { return EvaluateAttributeSnapped(value, int2(1, 2)); }

PIXEL(interpolation_in_callee) { return snapped(uv.yx).xyxy; }
