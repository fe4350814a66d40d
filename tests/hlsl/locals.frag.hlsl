// Images and samplers in local and static variables, structs and arrays.
#include "resources.hlsli"

PIXEL(local_texture) { Texture2D t = albedo; return t.Sample(smooth_sampler, uv); }

PIXEL(local_sampler) { SamplerState s = sharp_sampler; return albedo.Sample(s, uv); }

PIXEL(reassigned)
{
    Texture2D t = albedo;
    float4 first = t.Sample(smooth_sampler, uv);
    t = normals;
    return first + t.Sample(smooth_sampler, uv);
}

PIXEL(swapped)
{
    Texture2D a = albedo, b = normals;
    Texture2D kept = a;
    a = b;
    b = kept;
    return a.Sample(smooth_sampler, uv) - b.Sample(smooth_sampler, uv);
}

PIXEL(local_struct)
{
    Map map;
    map.image = albedo;
    map.state = smooth_sampler;
    return map.image.Sample(map.state, uv);
}

PIXEL(copied_struct)
{
    Material material = make_material();
    Material copy = material;
    return (look_up(copy.bump, uv) + look_up(copy.color, uv)) * copy.gloss;
}

PIXEL(local_array)
{
    Texture2D pair[2];
    pair[0] = albedo;
    pair[1] = normals;
    return pair[1].Sample(smooth_sampler, uv) * pair[0].Sample(sharp_sampler, uv);
}

PIXEL(array_of_structs)
{
    Map maps[2];
    maps[0] = make_map(albedo, smooth_sampler);
    maps[1] = make_map(normals, sharp_sampler);
    return look_up(maps[1], uv) + look_up(maps[0], uv.yx);
}

PIXEL(index_known_after_folding)
{
    Texture2D pair[2];
    pair[0] = albedo;
    pair[1] = normals;
    int two = 2;
    return pair[two * 3 - 5].Sample(smooth_sampler, uv);
}

PIXEL(unrolled_array)
{
    Texture2D pair[2];
    pair[0] = albedo;
    pair[1] = normals;
    float4 sum = 0;
    [unroll] for (int i = 0; i < 2; i++)
        sum += pair[i].Sample(smooth_sampler, uv);
    return sum;
}

PIXEL(array_in_plain_loop)
{
    Texture2D three[3];
    three[0] = albedo;
    three[1] = normals;
    three[2] = layers[1];
    float4 sum = 0;
    for (int i = 0; i < 3; i++)
        sum += three[i].Sample(smooth_sampler, uv * (i + 1));
    return sum;
}

PIXEL(element_of_global_array) { Texture2D t = layers[layer]; return t.Sample(smooth_sampler, uv); }

PIXEL(copy_of_global_array)
{
    Texture2D all[4] = layers;
    return all[2].Sample(smooth_sampler, uv);
}

PIXEL(copy_of_global_array_indexed)
{
    Texture2D all[4] = layers;
    return all[layer].Sample(smooth_sampler, uv);
}

PIXEL(constant_choice)
{
    bool detailed = true;
    Texture2D t;
    if (detailed)
        t = normals;
    else
        t = albedo;
    return t.Sample(smooth_sampler, uv);
}

PIXEL(constant_switch)
{
    int kind = 2;
    Texture2D t = albedo;
    switch (kind) {
    case 1: t = layers[0]; break;
    case 2: t = normals; break;
    }
    return t.Sample(smooth_sampler, uv);
}

PIXEL(same_in_both_arms)
{
    Texture2D t;
    float scale;
    if (uv.x > 0.5) {
        t = albedo;
        scale = 2;
    } else {
        t = albedo;
        scale = 3;
    }
    return t.Sample(smooth_sampler, uv) * scale;
}

PIXEL(set_in_one_arm)
{
    Texture2D t;
    if (uv.x > 0.5)
        t = albedo;
    return uv.x > 0.5 ? t.SampleLevel(smooth_sampler, uv, 0) : tint;
}

PIXEL(used_in_loop)
{
    Map map = make_map(albedo, smooth_sampler);
    float4 sum = 0;
    for (int i = 0; i < steps; i++)
        sum += look_up(map, uv + i);
    return sum;
}

PIXEL(reset_in_loop)
{
    Texture2D t = albedo;
    float4 sum = 0;
    for (int i = 0; i < steps; i++) {
        sum += t.SampleLevel(smooth_sampler, uv, i);
        t = albedo;
    }
    return sum;
}

static Texture2D current;

float4 from_current(float2 uv) { return current.Sample(smooth_sampler, uv); }

PIXEL(static_texture)
{
    current = albedo;
    float4 first = from_current(uv);
    current = normals;
    return first * from_current(uv);
}

PIXEL(hopeless_choice)
{
    Texture2D t = albedo;
    if (uv.x > 0.5)
        t = normals;
    return t.Sample(smooth_sampler, uv);
}

PIXEL(hopeless_index)
{
    Texture2D pair[2];
    pair[0] = albedo;
    pair[1] = normals;
    return pair[layer].Sample(smooth_sampler, uv);
}
