// FLAGS: --eliminate-dead-input-components
#version 450
layout(location = 0) in vec4 weights[5];
layout(location = 5) in ivec2 pairs[4];
layout(location = 9) in vec3 normal;
layout(location = 0) out vec4 blend;
void main()
{
    blend = weights[2] * float(pairs[1].y) + vec4(normal, pairs[0].x);
    gl_Position = weights[0];
}
