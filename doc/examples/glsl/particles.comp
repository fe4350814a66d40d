#version 450
// Moves particles, bounces them off the ground, and brings dead ones back.

layout(local_size_x = 64) in;

struct Particle { vec3 position; float life; vec3 velocity; uint seed; };

layout(binding = 0) buffer Particles { Particle particles[]; };
layout(push_constant) uniform Step { vec3 emitter; float seconds; uint count; } step;

float next_random(inout uint seed)
{
    seed = seed * 1664525u + 1013904223u;
    return float(seed >> 8) / float(1 << 24);
}

void respawn(inout Particle p)
{
    p.position = step.emitter;
    p.velocity = vec3(next_random(p.seed) - 0.5, 4.0, next_random(p.seed) - 0.5);
    p.life = 2.0 + next_random(p.seed);
}

void main()
{
    uint index = gl_GlobalInvocationID.x;
    if (index >= step.count)
        return;

    Particle p = particles[index];
    p.life -= step.seconds;
    if (p.life <= 0.0)
        respawn(p);
    p.velocity.y -= 9.81 * step.seconds;
    p.position += p.velocity * step.seconds;
    if (p.position.y < 0.0) {
        p.position.y = -p.position.y;
        p.velocity *= vec3(0.8, -0.6, 0.8);
    }
    particles[index] = p;
}
