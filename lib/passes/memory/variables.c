/* variables.c: the passes over variables that stay in memory.
 *
 * A local one may be a constant table, a copy, or in memory only because an instruction writes
 * through a pointer. A Private or Workgroup one may be a table too, or never read, or never
 * written.
 *
 * Cost: one walk of the code, and O(1) for each access.
 */
#include "passes/memory/variables.h"

#include "analysis/alias.h"
#include "analysis/effects.h"
#include "ir/cfg.h"
#include "ir/debug.h"
#include "ir/decor.h"
#include "ir/table.h"
#include "passes/passes.h"

/* Finding the accesses */

void scan_track(struct variable_scan *scan, uint32_t variable)
{
    struct ir *ir = scan->ir;

    if (ir_op(ir, variable) != SpvOpVariable || memory_is_volatile(ir, variable) ||
        decor_has(ir, variable, DECOR_LINKAGE | DECOR_BUILT_IN) ||
        (decor_has(ir, variable, DECOR_ALIASED) &&
         !decor_find(ir, variable, NO_MEMBER, SpvDecorationAliasedPointer)))
        return;
    VEC_PUSH(ir->scratch, &scan->variables, (struct variable_uses){.variable = variable});
    ir_set_tag(ir, variable, scan->variables.count);
}

void scan_escapes(struct variable_scan *scan, uint32_t record)
{
    for (uint32_t i = 0; i < ir_count(scan->ir, record); i++) {
        struct variable_uses *uses = scan_uses_of(scan, ir_arg(scan->ir, record, i));

        if (uses)
            uses->escapes = true;
    }
}

static void note_use(struct variable_scan *scan, struct ir_function *function, uint32_t inst,
                     uint32_t n)
{
    struct ir *ir = scan->ir;
    uint32_t op = ir_op(ir, inst), pointer = ir_arg(ir, inst, n);
    struct variable_uses *uses = scan_uses_of(scan, pointer);

    if (n == 0 && ir_is_chain(ir, inst)) {
        ir_set_tag(ir, inst, ir_tag(ir, pointer));
    } else if (n == 0 && (op == SpvOpLoad || op == SpvOpStore) &&
               !(memory_operands(ir, inst) & SpvMemoryAccessVolatileMask) &&
               ir_type(ir, op == SpvOpLoad ? inst : ir_arg(ir, inst, 1)) ==
                   type_pointee(ir, ir_type(ir, pointer))) {
        uses->load_count += op == SpvOpLoad;
        uses->store_count += op == SpvOpStore;
    } else {
        uses->escapes = true;
        if (op == SpvOpCopyMemory || op == IR_GLSL(Modf) || op == IR_GLSL(Frexp))
            u32vec_push(ir->scratch, &scan->indirect, inst);
        return;
    }
    VEC_PUSH(ir->scratch, &scan->accesses,
             (struct variable_access){inst, scan->calls, 0, function});
    if (uses->last)
        scan->accesses.at[uses->last - 1].next = scan->accesses.count;
    else
        uses->first = scan->accesses.count;
    uses->last = scan->accesses.count;
}

void scan_function(struct variable_scan *scan, struct ir_function *function)
{
    struct ir *ir = scan->ir;

    cfg_build(ir, function);
    VEC_EACH (label, &function->preorder) {
        IR_EACH_INST (ir, inst, label) {
            uint32_t op = ir_op(ir, inst);

            if (ir_op_computes(op) || op == SpvOpPhi)
                continue;
            for (uint32_t i = 0, count = ir_count(ir, inst); i < count; i++)
                if (ir_tag(ir, ir_value_or_none(ir_arg(ir, inst, i))))
                    note_use(scan, function, inst, i);
            scan->calls += op == SpvOpFunctionCall || (op > SpvOpUnreachable && op < IR_FIRST_GLSL);
        }
    }
    /* A phi may have come before its operand. */
    IR_EACH_BLOCK (label, function)
        IR_EACH_PHI (ir, phi, label)
            if (type_is_pointer(ir, ir_type(ir, phi)))
                scan_escapes(scan, phi);
}

/* Writes through a pointer */

static bool could_be_promoted(const struct variable_scan *scan, uint32_t pointer)
{
    const struct ir *ir = scan->ir;

    return scan_uses_of(scan, pointer) &&
           (!ir_is_chain(ir, pointer) || chain_has_known_path(ir, pointer));
}

static bool open_copy(const struct variable_scan *scan, uint32_t copy)
{
    struct ir *ir = scan->ir;
    uint32_t target = ir_arg(ir, copy, 0), source = ir_arg(ir, copy, 1);
    uint32_t type = type_pointee(ir, ir_type(ir, source));
    bool is_aligned = memory_operands(ir, copy) & SpvMemoryAccessAlignedMask;

    /* With one set of memory operands, it holds for both sides. */
    if (!type || type != type_pointee(ir, ir_type(ir, target)) || !access_is_plain(ir, copy) ||
        ir_count(ir, copy) > (is_aligned ? 4 : 3) ||
        (is_aligned && !(ir_literal(ir, copy, 2) & SpvMemoryAccessAlignedMask)) ||
        !(could_be_promoted(scan, target) || could_be_promoted(scan, source)) ||
        copy_must_stay(ir, copy))
        return false;
    uint32_t value =
        ir_build(ir, copy, SpvOpLoad, type, ir_count(ir, copy) - 1, ir_args(ir, copy) + 1);
    decor_pass_non_uniform(ir, source, value);
    ir_set_arg(ir, copy, 1, value);
    ir_at(ir, copy)->op = SpvOpStore;
    return true;
}

static bool open_second_result(const struct variable_scan *scan, uint32_t inst)
{
    if (!could_be_promoted(scan, ir_arg(scan->ir, inst, 1)) ||
        decor_has(scan->ir, inst, DECOR_FLOAT_MODE))
        return false;
    ir_store_second_result(scan->ir, inst);
    return true;
}

static bool open_indirect_writes(const struct variable_scan *scan)
{
    bool changed = false;

    VEC_EACH (inst, &scan->indirect) {
        uint32_t op = ir_op(scan->ir, inst);

        if (op == SpvOpCopyMemory)
            changed |= open_copy(scan, inst);
        else if (op == IR_GLSL(Modf) || op == IR_GLSL(Frexp))
            changed |= open_second_result(scan, inst);
    }
    return changed;
}

/* Local variables */

static bool share_table(struct ir *ir, struct map *tables, struct variable_uses *uses)
{
    if (ir_count(ir, uses->variable) < 2 ||
        decor_flags(ir, uses->variable) & ~(uint32_t)(DECOR_NON_WRITABLE | DECOR_RELAXED))
        return false;
    uint32_t *first = map_put(
        ir->scratch, tables,
        map_key(ir_arg(ir, uses->variable, 1), decor_has(ir, uses->variable, DECOR_RELAXED)));

    if (!*first) {
        *first = uses->variable;
        return false;
    }
    ir_replace(ir, uses->variable, *first);
    return true;
}

bool pass_local_variables(struct ir *ir, struct ir_function *function, const struct pass_call *call)
{
    struct variable_scan scan = {.ir = ir};
    struct map tables = {0};
    bool changed = false;

    ir_clear_tags(ir);
    for (uint32_t inst = ir_next(ir, function->blocks.at[0]); ir_is_variable(ir, inst);
         inst = ir_next(ir, inst))
        scan_track(&scan, inst);
    if (!scan.variables.count)
        return false;
    scan_function(&scan, function);
    for (uint32_t i = 0; i < scan.variables.count; i++) {
        struct variable_uses *uses = &scan.variables.at[i];

        if (uses->escapes)
            continue;
        changed |= make_table(&scan, uses);
        if (uses->store_count)
            continue;
        changed |= read_table(&scan, uses);
        changed |= share_table(ir, &tables, uses);
    }
    changed |= propagate_copies(&scan, function, call->is_named);
    changed |= open_indirect_writes(&scan);
    if (changed)
        function->work |= WORK_PROMOTE | WORK_SIMPLIFY | WORK_SWEEP;
    return changed;
}

/* Global variables */

/* Workgroup blocks all start at one address. */
static bool is_own_global(const struct ir *ir, uint32_t global)
{
    if (ir_op(ir, global) != SpvOpVariable)
        return false;
    return ir_literal(ir, global, 0) == SpvStorageClassPrivate ||
           (ir_literal(ir, global, 0) == SpvStorageClassWorkgroup &&
            !ir_has_capability(ir, SpvCapabilityWorkgroupMemoryExplicitLayoutKHR));
}

static bool remove_stores(const struct variable_scan *scan, const struct variable_uses *uses)
{
    EACH_ACCESS (access, scan, uses) {
        if (ir_op(scan->ir, access->inst) == SpvOpStore)
            ir_remove(scan->ir, access->inst);
        access->function->work |= WORK_SWEEP;
    }
    return uses->store_count;
}

bool pass_global_variables(struct ir *ir, const struct pass_call *call)
{
    static const enum ir_section sections[] = {SECTION_GLOBALS, SECTION_TRAILER};
    struct variable_scan scan = {.ir = ir};
    bool changed = false;

    (void)call;
    ir_clear_tags(ir);
    IR_EACH_GLOBAL (ir, global)
        if (is_own_global(ir, global))
            scan_track(&scan, global);
    if (!scan.variables.count)
        return false;
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        VEC_EACH (value, &ir->sections[sections[i]])
            if (!debug_is_instruction(ir, value))
                scan_escapes(&scan, value);
    IR_EACH_FUNCTION (ir, function)
        scan_function(&scan, function);
    for (uint32_t i = 0; i < scan.variables.count; i++) {
        struct variable_uses *uses = &scan.variables.at[i];

        if (uses->escapes)
            continue;
        if (!uses->load_count) {
            changed |= remove_stores(&scan, uses);
            continue;
        }
        /* Drivers may clear shared memory, and shaders come to rely on that. */
        if (ir_literal(ir, uses->variable, 0) == SpvStorageClassPrivate)
            changed |= make_table(&scan, uses);
        else if (ir_count(ir, uses->variable) == 1)
            continue;
        if (!uses->store_count)
            changed |= read_table(&scan, uses);
    }
    return changed;
}
