/* env.h: the target environments that --target-env names. */
#ifndef SPVMILL_SPIRV_ENV_H
#define SPVMILL_SPIRV_ENV_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum env_api { API_UNIVERSAL, API_VULKAN, API_OPENCL, API_OPENGL };

struct env {
    const char *name;
    enum env_api api;
    uint8_t api_version; /* 12 is 1.2 */
    uint8_t max_minor;   /* the newest SPIR-V 1.x that it takes */
    bool embedded;       /* OpenCL's embedded profile */
};

/* Ends with a row that has no name. */
extern const struct env env_table[];

/* NULL if there is none of that name. "vulkan" is the newest Vulkan. */
const struct env *env_find(const char *name);

/* The universal rules of the newest SPIR-V. */
const struct env *env_default(void);

/* The oldest Vulkan that takes a module of this version word, or NULL. */
const struct env *env_oldest_vulkan(uint32_t version);

#endif
