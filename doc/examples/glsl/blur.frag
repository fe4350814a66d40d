#version 450
// One direction of a binomial blur.

layout(constant_id = 0) const bool VERTICAL = false;

layout(binding = 0) uniform sampler2D image;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

vec4 tap(float steps)
{
    vec2 direction = VERTICAL ? vec2(0.0, 1.0) : vec2(1.0, 0.0);
    return texture(image, uv + steps * direction / vec2(textureSize(image, 0)));
}

void main()
{
    float weights[4] = float[](20.0, 15.0, 6.0, 1.0);
    vec4 sum = weights[0] * tap(0.0);

    for (int n = 1; n < 4; n++)
        sum += weights[n] * (tap(float(n)) + tap(-float(n)));
    color = sum / 64.0;
}
