#version 450
// Counts an image's pixels by the logarithm of their brightness.

layout(local_size_x = 8, local_size_y = 8) in;

layout(binding = 0, rgba16f) readonly uniform image2D scene;
layout(binding = 1) buffer Histogram { uint bins[64]; };

shared uint local_bins[64];

uint bin_of(vec3 light)
{
    float brightness = dot(light, vec3(0.2126, 0.7152, 0.0722));
    if (brightness < 1.0 / 1024.0)
        return 0;
    return uint(clamp(4.0 * (log2(brightness) + 10.0), 1.0, 63.0));
}

void main()
{
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);

    local_bins[gl_LocalInvocationIndex] = 0;
    barrier();
    if (all(lessThan(pixel, imageSize(scene))))
        atomicAdd(local_bins[bin_of(imageLoad(scene, pixel).rgb)], 1u);
    barrier();
    atomicAdd(bins[gl_LocalInvocationIndex], local_bins[gl_LocalInvocationIndex]);
}
