/* failure.h: how a module fails validation, and whether another fails in the same way. */
#ifndef SPVMILL_REDUCE_FAILURE_H
#define SPVMILL_REDUCE_FAILURE_H

#include "val/val.h"

struct failure {
    struct val_verdict verdict;
    /* Of the first message. One rule can be broken in several ways, and a reduction must not slip
     * from one to another: so its wording counts too, ids, numbers and strings aside. */
    const char *rule;
    uint64_t wording;
    uint32_t inst, opcode; /* 0 if it is about no instruction */
};

/* Memory comes from `scratch` and is given back; `messages` is another arena, used likewise. */
struct judge {
    struct arena *scratch, *messages;
    struct val_options rules;
    bool must_stay_unloadable; /* --skip-validation admits any other fault */
};

bool judge_is_valid(const struct judge *judge, const struct index *ix);
void judge_failure(const struct judge *judge, const struct index *ix, struct failure *failure);

/* Whether the first message is the same, and no rule is broken that `original` keeps. */
bool judge_fails_like(const struct judge *judge, const struct index *ix,
                      const struct failure *original);

#endif
