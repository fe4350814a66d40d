/* env.c: the table of target environments. */
#include "spirv/env.h"

#include <string.h>

#include "spirv/grammar.h"

/* Within an API, oldest first. */
const struct env env_table[] = {
    {"spv1.0", API_UNIVERSAL, 10, 0, false},
    {"spv1.1", API_UNIVERSAL, 11, 1, false},
    {"spv1.2", API_UNIVERSAL, 12, 2, false},
    {"spv1.3", API_UNIVERSAL, 13, 3, false},
    {"spv1.4", API_UNIVERSAL, 14, 4, false},
    {"spv1.5", API_UNIVERSAL, 15, 5, false},
    {"spv1.6", API_UNIVERSAL, 16, 6, false},
    {"vulkan1.0", API_VULKAN, 10, 0, false},
    {"vulkan1.1", API_VULKAN, 11, 3, false},
    {"vulkan1.1spv1.4", API_VULKAN, 11, 4, false},
    {"vulkan1.2", API_VULKAN, 12, 5, false},
    {"vulkan1.3", API_VULKAN, 13, 6, false},
    {"vulkan1.4", API_VULKAN, 14, 6, false},
    {"opencl1.2", API_OPENCL, 12, 0, false},
    {"opencl1.2embedded", API_OPENCL, 12, 0, true},
    {"opencl2.0", API_OPENCL, 20, 0, false},
    {"opencl2.0embedded", API_OPENCL, 20, 0, true},
    {"opencl2.1", API_OPENCL, 21, 0, false},
    {"opencl2.1embedded", API_OPENCL, 21, 0, true},
    {"opencl2.2", API_OPENCL, 22, 2, false},
    {"opencl2.2embedded", API_OPENCL, 22, 2, true},
    {"opengl4.0", API_OPENGL, 40, 0, false},
    {"opengl4.1", API_OPENGL, 41, 0, false},
    {"opengl4.2", API_OPENGL, 42, 0, false},
    {"opengl4.3", API_OPENGL, 43, 0, false},
    {"opengl4.5", API_OPENGL, 45, 0, false},
    {0},
};

static const struct env *newest(enum env_api api)
{
    const struct env *found = NULL;

    for (const struct env *env = env_table; env->name; env++)
        if (env->api == api)
            found = env;
    return found;
}

const struct env *env_find(const char *name)
{
    for (const struct env *env = env_table; env->name; env++)
        if (strcmp(env->name, name) == 0)
            return env;
    return strcmp(name, "vulkan") == 0 ? newest(API_VULKAN) : NULL;
}

const struct env *env_default(void)
{
    return newest(API_UNIVERSAL);
}

const struct env *env_oldest_vulkan(uint32_t version)
{
    for (const struct env *env = env_table; env->name; env++)
        if (env->api == API_VULKAN && SPIRV_VERSION(env->max_minor) >= version)
            return env;
    return NULL;
}
