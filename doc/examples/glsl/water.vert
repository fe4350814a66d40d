#version 450
// Lifts a flat grid by a sum of waves.

struct Wave { vec2 direction; float period, height; };

layout(binding = 0) uniform Frame { mat4 to_clip; float time; } frame;
layout(location = 0) in vec2 grid;
layout(location = 0) out vec3 normal;

void add_wave(Wave wave, inout float height, inout vec2 slope)
{
    float number = 6.2831853 / wave.period;
    float phase = number * dot(wave.direction, grid) - sqrt(9.81 * number) * frame.time;

    height += wave.height * sin(phase);
    slope += wave.height * number * cos(phase) * wave.direction;
}

void main()
{
    float height = 0.0;
    vec2 slope = vec2(0.0);

    add_wave(Wave(vec2(1.0, 0.0), 12.0, 0.4), height, slope);
    add_wave(Wave(normalize(vec2(1.0, 2.0)), 5.0, 0.15), height, slope);
    add_wave(Wave(normalize(vec2(-3.0, 1.0)), 1.5, 0.04), height, slope);
    normal = normalize(vec3(-slope.x, 1.0, -slope.y));
    gl_Position = frame.to_clip * vec4(grid.x, height, grid.y, 1.0);
}
