/* strip.c: removes what does not change a module's meaning: debug information and gaps between ids.
 *
 * Keeps: the code. Whatever a remaining instruction names, as a printf does its format, is emitted
 *        because it is used.
 * Cost:  O(declarations), and one walk of the records if any has a source location.
 */
#include "passes/strip.h"

#include "ir/debug.h"
#include "ir/decor.h"
#include "ir/types.h"
#include "passes/passes.h"

bool pass_compact_ids(struct ir *ir, const struct pass_call *call)
{
    (void)call;
    ir->renumber = true;
    return true;
}

static bool is_debug_only(const struct ir *ir, uint32_t value)
{
    return debug_is_instruction(ir, value) ||
           (ir_op(ir, value) == SpvOpExtInstImport && debug_is_set(*ir_aux(ir, value)));
}

/* Takes out of a section the debug instructions, and the constants and types that they alone may
 * have needed: those that anything else uses are emitted all the same. */
static void unlist_debug(struct ir *ir, enum ir_section section)
{
    u32vec *list = &ir->sections[section];
    uint32_t kept = 0;

    VEC_EACH (value, list) {
        if (!ir_is_optional(ir, value) && !is_debug_only(ir, value) && value != ir->glsl_set)
            list->at[kept++] = value;
    }
    list->count = kept;
}

void strip_unused_nonsemantic_extension(struct ir *ir)
{
    VEC_EACH (import, &ir->sections[SECTION_IMPORTS])
        if (grammar_set_is_nonsemantic(*ir_aux(ir, import)))
            return;
    VEC_EACH (extension, &ir->sections[SECTION_EXTENSIONS])
        if (ir_op(ir, extension) == SpvOpExtension &&
            strcmp(ir_string(ir, extension, 0), "SPV_KHR_non_semantic_info") == 0)
            ir_remove(ir, extension);
}

static void forget_locations(struct ir *ir)
{
    if (ir->has_origins) {
        for (uint32_t n = 0; n < ir->locations.count; n++)
            ir->locations.at[n] = (struct ir_location){.origin = ir->locations.at[n].origin};
    } else if (ir->locations.count > 1) {
        for (uint32_t value = 0; value < ir->value_count; value++)
            ir_at(ir, value)->location = 0;
        ir->locations.count = 1;
    }
}

bool pass_strip_debug(struct ir *ir, const struct pass_call *call)
{
    static const enum ir_section sections[] = {SECTION_SOURCES, SECTION_NAMES, SECTION_PROCESSED};
    bool changed = ir->notes || ir->locations.count > 1;

    (void)call;
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        changed |= ir->sections[sections[i]].count > 0;
        ir->sections[sections[i]].count = 0;
    }
    forget_locations(ir);
    if (!ir->notes)
        return changed;

    ir->notes = NULL;
    ir->debug_set = ir->debug_none = 0;
    IR_EACH_FUNCTION (ir, function)
        function->debug_definition = 0;
    unlist_debug(ir, SECTION_IMPORTS);
    unlist_debug(ir, SECTION_GLOBALS);
    unlist_debug(ir, SECTION_TRAILER);
    strip_unused_nonsemantic_extension(ir);
    return true;
}
