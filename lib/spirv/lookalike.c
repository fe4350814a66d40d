/* lookalike.c: the marks of the files that are mistaken for SPIR-V. */
#include "spirv/lookalike.h"

#include "base/arena.h"

enum { SEARCHED_BYTES = 4096 };

static const struct {
    const char *mark;
    bool at_start;
    const char *what;
} lookalikes[] = {
    {"version https://git-lfs", true, "a Git LFS pointer; fetch the file with \"git lfs pull\""},
    {"DXBC", true, "DXIL or DXBC; compile the HLSL with \"dxc -spirv\""},
    {"DXIL", true, "DXIL; compile the HLSL with \"dxc -spirv\""},
    {"\177ELF", true, "an ELF file"},
    {"BC\xC0\xDE", true, "LLVM bitcode; translate it to SPIR-V first"},
    {"\x1F\x8B", true, "compressed with gzip; unpack it first"},
    {"PK\x03\x04", true, "a zip archive; unpack it first"},
    {"LOMS", true, "compressed with SMOL-V; decode it first"},
    {"\xFF\xFE", true, "UTF-16 text; PowerShell's \">\" does that to a binary, so use \"-o\""},
    {"OpCapability", false, "SPIR-V assembly text; assemble it with \"spvmill as\""},
    {"; SPIR-V", false, "SPIR-V assembly text; assemble it with \"spvmill as\""},
    {"#version", false, "GLSL source; compile the GLSL first"},
    {"0x07230203", false, "a module written as hexadecimal text; compile it to a binary"},
};

const char *lookalike(const char *bytes, size_t byte_size)
{
    for (size_t i = 0; i < COUNT_OF(lookalikes); i++) {
        size_t length = strlen(lookalikes[i].mark);
        size_t end = lookalikes[i].at_start ? length : SEARCHED_BYTES;

        for (size_t at = 0; at + length <= end && at + length <= byte_size; at++)
            if (memcmp(bytes + at, lookalikes[i].mark, length) == 0)
                return lookalikes[i].what;
    }
    return NULL;
}
