#version 450
// One triangle that covers the screen.

layout(location = 0) out vec2 uv;

void main()
{
    vec2 corners[3] = vec2[](vec2(0.0, 0.0), vec2(2.0, 0.0), vec2(0.0, 2.0));

    uv = corners[gl_VertexIndex];
    gl_Position = vec4(uv * 2.0 - 1.0, 0.0, 1.0);
}
