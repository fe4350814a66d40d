/* passes.c: the table of reduction passes, with those first that can take much in one step. */
#include "reduce/finders.h"

#define GLOBAL REDUCTION_GLOBAL
#define RAW REDUCTION_RAW
#define COARSE REDUCTION_COARSE
#define FINE REDUCTION_FINE
#define LAST REDUCTION_LAST
#define BOLD REDUCTION_BOLD
#define SAFE REDUCTION_SAFE

/* clang-format off */
const struct reduction_pass reduction_passes[] = {
    {"stray-words",           &find_stray_words,         LEVEL_WORDS,   SWEEP_NEW,     GLOBAL | RAW},
    {"free-ids",              &find_crowded_numbering,   LEVEL_DECODED, SWEEP_NEW,     GLOBAL | RAW | SAFE},
    {"slice",                 &find_slices,              LEVEL_FRAMED,  SWEEP_ALL,     COARSE},
    {"debug-info",            &find_debug_info,          LEVEL_FRAMED,  SWEEP_ORPHANS, 0},
    {"functions",             &find_functions,           LEVEL_FRAMED,  SWEEP_NEW,     GLOBAL},
    {"function-bodies",       &find_bodies,              LEVEL_FRAMED,  SWEEP_NEW,     0},
    {"instructions",          &find_statements,          LEVEL_FRAMED,  SWEEP_NEW,     0},
    {"construct-to-block",    &find_constructs,          LEVEL_DECODED, SWEEP_NEW,     0},
    {"conditional-to-simple", &find_conditionals,        LEVEL_DECODED, SWEEP_NEW,     0},
    {"simple-to-branch",      &find_simple_conditionals, LEVEL_DECODED, SWEEP_NEW,     0},
    {"loop-to-selection",     &find_loops,               LEVEL_DECODED, SWEEP_NEW,     0},
    {"merge-blocks",          &find_block_pairs,         LEVEL_DECODED, SWEEP_NEW,     0},
    {"entry-points",          &find_entry_points,        LEVEL_FRAMED,  SWEEP_NEW,     GLOBAL},
    {"parameters",            &find_parameters,          LEVEL_DECODED, SWEEP_ORPHANS, GLOBAL},
    {"unused-declarations",   &find_unused,              LEVEL_FRAMED,  SWEEP_ORPHANS, 0},
    {"struct-members",        &find_members,             LEVEL_DECODED, SWEEP_ORPHANS, GLOBAL},
    {"listed-operands",       &find_listed_operands,     LEVEL_FRAMED,  SWEEP_ORPHANS, 0},
    {"decorations",           &find_decorations,         LEVEL_FRAMED,  SWEEP_ORPHANS, GLOBAL},
    {"capabilities",          &find_capabilities,        LEVEL_FRAMED,  SWEEP_ORPHANS, GLOBAL},
    {"declarations",          &find_declarations,        LEVEL_FRAMED,  SWEEP_NEW,     GLOBAL | FINE},
    {"inline",                &find_calls,               LEVEL_DECODED, SWEEP_NEW,     GLOBAL},
    {"blocks",                &find_blocks,              LEVEL_DECODED, SWEEP_NEW,     0},
    {"selections",            &find_selections,          LEVEL_DECODED, SWEEP_NEW,     BOLD},
    {"switch-cases",          &find_cases,               LEVEL_DECODED, SWEEP_NEW,     0},
    {"exits",                 &find_exits,               LEVEL_DECODED, SWEEP_NEW,     0},
    {"optional-operands",     &find_optional_operands,   LEVEL_DECODED, SWEEP_ORPHANS, BOLD},
    {"bypass",                &find_bypasses,            LEVEL_DECODED, SWEEP_ORPHANS, 0},
    {"operand-to-undef",      &find_undef_operands,      LEVEL_DECODED, SWEEP_ORPHANS, 0},
    {"operand-to-constant",   &find_constant_operands,   LEVEL_DECODED, SWEEP_ORPHANS, 0},
    {"operand-to-dominator",  &find_dominating_operands, LEVEL_DECODED, SWEEP_ORPHANS, 0},
    {"pointer-to-variable",   &find_pointer_operands,    LEVEL_DECODED, SWEEP_ORPHANS, 0},
    {"simpler-types",         &find_simpler_types,       LEVEL_DECODED, SWEEP_ORPHANS, GLOBAL | BOLD},
    {"strings",               &find_strings,             LEVEL_FRAMED,  SWEEP_NEW,     GLOBAL | RAW},
    {"any-instructions",      &find_any_instructions,    LEVEL_FRAMED,  SWEEP_NEW,     RAW},
    {"renumber",              &find_numbering,           LEVEL_DECODED, SWEEP_NEW,     GLOBAL | RAW | LAST | SAFE},
};
/* clang-format on */

const size_t reduction_pass_count = COUNT_OF(reduction_passes);

opportunity_list reduction_find(const struct reduction_pass *pass, const struct subject *s)
{
    const struct finder *finder = pass->finder;
    opportunity_list found = {0};

    if (finder->find) {
        finder->find(s, &found);
        return found;
    }
    EACH_INST (inst, s) {
        if (finder->wants(s, inst))
            offer(s, &found, inst, 0, 0);
    }
    return found;
}

void reduction_apply(const struct reduction_pass *pass, struct draft *d,
                     const struct opportunity *chunk, uint32_t count)
{
    const struct finder *finder = pass->finder;

    for (uint32_t i = 0; i < count; i++) {
        if (draft_is_gone(d, chunk[i].inst))
            continue;
        if (finder->apply)
            finder->apply(d, chunk[i]);
        else
            draft_remove(d, chunk[i].inst);
    }
    if (finder->finish)
        finder->finish(d);
    if (!(pass->traits & REDUCTION_RAW))
        draft_mend(d, pass->sweep);
}
