#version 450
// Brings scene light into the range of a display.

layout(constant_id = 0) const int CURVE = 1;

layout(binding = 0) uniform sampler2D scene;
layout(push_constant) uniform Settings { float exposure, vignette; } settings;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

vec3 compress(vec3 light)
{
    switch (CURVE) {
    case 1:
        return light / (1.0 + light);
    case 2:
        return 1.0 - exp(-light);
    default:
        return min(light, vec3(1.0));
    }
}

float encode(float linear)
{
    if (linear < 0.0031308)
        return 12.92 * linear;
    return 1.055 * pow(linear, 1.0 / 2.4) - 0.055;
}

void main()
{
    float shadow = 1.0 - settings.vignette * dot(uv - 0.5, uv - 0.5);
    vec3 mapped = compress(texture(scene, uv).rgb * exp2(settings.exposure) * shadow);

    color = vec4(encode(mapped.r), encode(mapped.g), encode(mapped.b), 1.0);
}
