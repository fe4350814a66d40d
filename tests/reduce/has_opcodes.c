/* has_opcodes.c: a test of interest that costs next to nothing, for comparing reducers.
 *
 * Usage: has-opcodes LOG all|looped OPCODE... FILE
 * It adds a byte to LOG, and exits with 0 if the module has all the opcodes; with "looped", between
 * a loop's header and its merge block.
 */
#include <spirv.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_WORDS = 1 << 22, HEADER_WORDS = 5 };

static bool has_opcode(const unsigned *words, size_t word_count, unsigned long wanted, bool looped)
{
    unsigned merge = 0;
    bool in_block = false;

    for (size_t at = HEADER_WORDS; at < word_count && words[at] >> SpvWordCountShift;
         at += words[at] >> SpvWordCountShift) {
        unsigned opcode = words[at] & SpvOpCodeMask;

        if (opcode == SpvOpLoopMerge && !merge)
            merge = words[at + 1];
        if (opcode == SpvOpFunctionEnd || (opcode == SpvOpLabel && words[at + 1] == merge))
            merge = 0;
        in_block = opcode == wanted || (in_block && opcode != SpvOpLabel);
        if (in_block && (merge || !looped))
            return true;
    }
    return false;
}

int main(int argc, char **argv)
{
    static unsigned words[MAX_WORDS + 1];
    FILE *log = argc > 4 ? fopen(argv[1], "a") : NULL;
    FILE *file = log ? fopen(argv[argc - 1], "rb") : NULL;

    if (!file) {
        fputs("usage: has-opcodes LOG all|looped OPCODE... FILE\n", stderr);
        return 2;
    }
    size_t word_count = fread(words, sizeof *words, MAX_WORDS, file);
    fputc('.', log);
    fclose(log);
    fclose(file);
    for (int i = 3; i < argc - 1; i++)
        if (!has_opcode(words, word_count, strtoul(argv[i], NULL, 10), argv[2][0] == 'l'))
            return 1;
    return 0;
}
