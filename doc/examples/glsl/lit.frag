#version 450
// Shades a surface under point lights, with a microfacet highlight.

struct Light { vec3 position; float range; vec3 color; float power; };
struct Surface { vec3 position, normal, albedo; float roughness, metalness; };

layout(set = 0, binding = 1) uniform Scene { Light lights[8]; vec3 eye; int light_count; } scene;
layout(set = 2, binding = 0) uniform sampler2D albedo_map;
layout(set = 2, binding = 1) uniform sampler2D material_map;

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
layout(location = 0) out vec4 color;

const float PI = 3.14159265;

float square(float x) { return x * x; }
float saturate(float x) { return clamp(x, 0.0, 1.0); }

float distribution(float cosine, float roughness)
{
    float width = square(square(roughness));
    return width / (PI * square(square(cosine) * (width - 1.0) + 1.0));
}

vec3 fresnel(float cosine, vec3 head_on)
{
    return head_on + (1.0 - head_on) * pow(1.0 - cosine, 5.0);
}

vec3 shade(Surface surface, Light light, vec3 to_eye)
{
    vec3 to_light = light.position - surface.position;
    float distance = length(to_light);
    if (distance >= light.range)
        return vec3(0.0);
    to_light /= distance;
    float facing = dot(surface.normal, to_light);
    if (facing <= 0.0)
        return vec3(0.0);

    vec3 between = normalize(to_light + to_eye);
    vec3 mirrored = fresnel(saturate(dot(between, to_eye)),
                            mix(vec3(0.04), surface.albedo, surface.metalness));
    vec3 diffuse = (1.0 - mirrored) * (1.0 - surface.metalness) * surface.albedo / PI;
    vec3 glint = mirrored * distribution(saturate(dot(surface.normal, between)), surface.roughness);
    float falloff = square(1.0 - distance / light.range);
    return (diffuse + 0.25 * glint) * light.color * light.power * falloff * facing;
}

void main()
{
    vec2 material = texture(material_map, uv).xy;
    Surface surface = Surface(position, normalize(normal), texture(albedo_map, uv).rgb,
                              material.x, material.y);
    vec3 sum = 0.03 * surface.albedo;

    for (int n = 0; n < scene.light_count; n++)
        sum += shade(surface, scene.lights[n], normalize(scene.eye - position));
    color = vec4(sum, 1.0);
}
