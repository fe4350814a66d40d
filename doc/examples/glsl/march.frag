#version 450
// Marches rays through a ball and a box on a floor.

layout(push_constant) uniform Frame { float time, aspect; } frame;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

struct Ray { vec3 origin, direction; };

float ball(vec3 p, float radius) { return length(p) - radius; }
float box(vec3 p, vec3 size) { return length(max(abs(p) - size, 0.0)); }

float nearest(vec3 p)
{
    float bounce = abs(sin(frame.time));
    return min(p.y + 1.0, min(ball(p - vec3(-1.0, bounce, 0.0), 0.8),
                              box(p - vec3(1.0, -0.4, 0.0), vec3(0.6))));
}

bool hit(Ray ray, out vec3 point)
{
    float travelled = 0.02;

    for (int n = 0; n < 96 && travelled < 30.0; n++) {
        point = ray.origin + travelled * ray.direction;
        float gap = nearest(point);
        if (gap < 0.001)
            return true;
        travelled += gap;
    }
    return false;
}

void main()
{
    const vec3 sun = normalize(vec3(0.4, 0.8, -0.3));
    vec3 point, blocker;

    color = vec4(0.5, 0.7, 0.9, 1.0);
    if (!hit(Ray(vec3(0.0, 0.5, -4.0), normalize(vec3((uv - 0.5) * vec2(frame.aspect, -1.0), 1.0))),
             point))
        return;
    float light = hit(Ray(point, sun), blocker) ? 0.0 : nearest(point + 0.05 * sun) / 0.05;
    color.rgb = vec3(0.1 + 0.9 * light);
}
