/* glsl.c: modules from GLSL, for tests that run them. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "device/device.h"

spvmill_module must_compile_glsl(struct arena *arena, const char *flags, const char *text)
{
    char path[] = P_tmpdir "/spvmill-glsl-XXXXXX";

    if (system("command -v glslangValidator >/dev/null") != 0) {
        puts("skipped: glslang is not installed");
        exit(EXIT_SKIPPED);
    }
    int file = mkstemp(path);
    if (file < 0 || close(file) != 0)
        die("cannot make %s", path);

    FILE *compiler = popen(
        arena_printf(arena, "glslangValidator --quiet --stdin -V %s -o %s", flags, path), "w");
    if (!compiler || fputs(text, compiler) < 0 || pclose(compiler) != 0) {
        unlink(path);
        die("%s\ndoes not compile", text);
    }
    spvmill_module module = read_module(arena, path);
    unlink(path);
    return module;
}
