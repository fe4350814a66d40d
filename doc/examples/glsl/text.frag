#version 450
// Outlined glyphs from a distance field.

layout(binding = 0) uniform sampler2D atlas;
layout(push_constant) uniform Style { vec4 fill, outline; float outline_width; } style;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

float coverage(float distance, float edge)
{
    float softness = 0.5 * fwidth(distance);
    return smoothstep(edge - softness, edge + softness, distance);
}

void main()
{
    float distance = texture(atlas, uv).r;
    float inner = coverage(distance, 0.5), outer = coverage(distance, 0.5 - style.outline_width);

    if (outer == 0.0)
        discard;
    color = mix(style.outline, style.fill, inner);
    color.a *= outer;
}
