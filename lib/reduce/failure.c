/* failure.c: the built-in test of interest. Messages are built only if the rules fit. */
#include "reduce/failure.h"

bool judge_is_valid(const struct judge *judge, const struct index *ix)
{
    struct val_verdict verdict;

    val_module(judge->scratch, ix, &judge->rules, NULL, &verdict);
    return verdict.status == SPVMILL_OK;
}

static uint64_t hash_wording(const char *message)
{
    uint64_t hash = 0;

    for (const char *at = message; *at;) {
        if (*at == '"' && strchr(at + 1, '"'))
            at = strrchr(at, '"') + 1;
        else if (*at == '%' || (*at >= '0' && *at <= '9'))
            at += strcspn(at, " ");
        else
            hash = hash_mix(hash, (unsigned char)*at++);
    }
    return hash;
}

static void read_first_message(const struct judge *judge, const struct index *ix,
                               struct failure *failure)
{
    struct arena_mark mark = arena_mark(judge->messages);
    struct diagnostics found = {.arena = judge->messages};
    struct val_verdict verdict;

    val_module(judge->scratch, ix, &judge->rules, &found, &verdict);
    if (found.list.count > 0) {
        const spvmill_diagnostic *first = found.list.at;

        failure->rule = first->rule;
        failure->wording = hash_wording(first->message);
        for (uint32_t inst = 1; inst < ix->inst_count; inst++)
            if (ix->insts[inst].offset == first->word)
                failure->inst = inst;
        failure->opcode = ix->insts[failure->inst].opcode;
    }
    arena_release(judge->messages, mark);
}

void judge_failure(const struct judge *judge, const struct index *ix, struct failure *failure)
{
    *failure = (struct failure){0};
    val_module(judge->scratch, ix, &judge->rules, NULL, &failure->verdict);
    if (failure->verdict.status != SPVMILL_OK)
        read_first_message(judge, ix, failure);
}

bool judge_fails_like(const struct judge *judge, const struct index *ix,
                      const struct failure *original)
{
    struct failure failure = {0};
    const struct val_verdict *now = &failure.verdict, *before = &original->verdict;

    val_module(judge->scratch, ix, &judge->rules, NULL, &failure.verdict);
    if (now->status != before->status ||
        (judge->must_stay_unloadable && now->unloadable != before->unloadable))
        return false;
    for (size_t i = 0; i < COUNT_OF(now->broken); i++)
        if (now->broken[i] & ~before->broken[i])
            return false;
    read_first_message(judge, ix, &failure);
    return failure.rule == original->rule && failure.wording == original->wording &&
           failure.opcode == original->opcode;
}
