/* dead_outputs.c: removes the stores to outputs that the next stage does not read, and the outputs
 * that it does not declare.
 *
 * An output that only this invocation reads back becomes a Private variable. Where a composite is
 * stored, the elements that nobody reads become undefined.
 *
 * Keeps: what transform feedback records; what other invocations may read back; the declarations of
 *        built-ins, and all stores to those that the rasteriser takes; volatile accesses.
 * Cost:  a few walks of the code, with up to LOCATION_COUNT steps for each store.
 */
#include "analysis/effects.h"
#include "passes/passes.h"
#include "passes/stages/readers.h"

/* An operand, and the part of an output that it ends up in. */
struct feed {
    uint32_t user, n;
    struct part part;
};

struct remover {
    struct ir *ir;
    struct varyings outputs;
    struct demand *demands; /* by output, as are the next two */
    uint32_t *stand_ins;    /* Private variables */
    bool *is_used;          /* by code that stays */
    VEC(struct feed) feeds;
    bool changed;
};

static bool is_wanted(struct remover *r, struct part part)
{
    const struct varying *output = &r->outputs.list.at[part.varying];
    const struct demand *demand = &r->demands[part.varying];

    if (!demand->is_known)
        return true;
    if (output->is_built_in)
        return !optional_built_in(part.built_in) ||
               demand->built_ins & optional_built_in(part.built_in);
    return part_meets(&r->outputs, part, demand->read) ||
           part_meets(&r->outputs, part, output->read);
}

static void adjust_demand(struct remover *r, uint32_t n)
{
    const struct varying *output = &r->outputs.list.at[n];
    struct demand *demand = &r->demands[n];

    demand->is_known &= output->is_placed && !varying_is_captured(r->ir, output) &&
                        !memory_is_volatile(r->ir, output->variable);
    VEC_EACH (built_in, &output->built_ins)
        demand->built_ins |= optional_built_in(built_in);
}

/* Outputs that are only read back */

static bool can_be_private(struct remover *r, uint32_t n)
{
    struct ir *ir = r->ir;
    const struct varying *output = &r->outputs.list.at[n];

    return r->demands[n].is_known && output->is_read && !output->is_built_in &&
           !output->is_shared && !output->escapes && !(ir->decor_seen & DECOR_FLOAT_MODE) &&
           !part_meets(&r->outputs, output->whole, r->demands[n].read) &&
           !decor_has(ir, type_without_arrays(ir, output->whole.type), DECOR_BLOCK) &&
           !(type_content(ir, output->whole.type) & (HOLDS_STORAGE_ONLY | HOLDS_LAYOUT));
}

static void make_stand_in(struct remover *r, uint32_t n)
{
    struct ir *ir = r->ir;
    uint32_t variable = r->outputs.list.at[n].variable;
    uint32_t type = type_pointer(ir, SpvStorageClassPrivate, pointee_of(ir, variable));
    uint32_t stand_in = ir_copy(ir, variable);

    ir_at(ir, stand_in)->type = type;
    ir_set_arg(ir, stand_in, 0, ir_lit(ir, SpvStorageClassPrivate));
    decor_drop(ir, stand_in, ~(uint32_t)DECOR_RELAXED);
    u32vec_push(ir->arena, &ir->sections[SECTION_GLOBALS], stand_in);
    r->stand_ins[n] = stand_in;
    r->changed = true;
}

static uint32_t stand_in_for(const struct remover *r, uint32_t operand)
{
    const struct part *part = part_of_value(&r->outputs, operand);

    return part ? r->stand_ins[part->varying] : 0;
}

static void use_stand_ins(struct remover *r, uint32_t inst)
{
    struct ir *ir = r->ir;

    for (uint32_t i = 0; i < ir_count(ir, inst); i++)
        if (stand_in_for(r, ir_arg(ir, inst, i)) && !ir_is_local(ir, ir_arg(ir, inst, i)))
            ir_set_arg(ir, inst, i, stand_in_for(r, ir_arg(ir, inst, i)));
    if (stand_in_for(r, inst) && type_is_pointer(ir, ir_type(ir, inst))) {
        uint32_t type = type_pointer(ir, SpvStorageClassPrivate, pointee_of(ir, inst));

        ir_at(ir, inst)->type = type;
    }
}

static void list_stand_ins(struct remover *r, uint32_t entry)
{
    struct ir *ir = r->ir;
    u32vec listed = {0};

    for (uint32_t i = ENTRY_INTERFACE; i < ir_count(ir, entry); i++)
        if (stand_in_for(r, ir_arg(ir, entry, i)))
            u32vec_push(ir->scratch, &listed, stand_in_for(r, ir_arg(ir, entry, i)));
    if (listed.count)
        ir_append_args(ir, entry, listed.count, listed.at);
}

static void make_private(struct remover *r)
{
    struct ir *ir = r->ir;

    for (uint32_t n = 0; n < r->outputs.list.count; n++)
        if (can_be_private(r, n))
            make_stand_in(r, n);
    if (!r->changed)
        return;
    EACH_CODE (ir, inst)
        use_stand_ins(r, inst);
    if (ir->version >= SPIRV_VERSION(4))
        VEC_EACH (entry, &ir->sections[SECTION_ENTRY_POINTS])
            list_stand_ins(r, entry);
}

/* Stores */

static void feed_from_construct(struct remover *r, uint32_t construct, struct part part)
{
    struct ir *ir = r->ir;
    bool is_vector = ir_op(ir, ir_type(ir, construct)) == SpvOpTypeVector;

    for (uint32_t i = 0, index = 0; i < ir_count(ir, construct); i++) {
        uint32_t count = is_vector ? type_lanes(ir, ir_type(ir, ir_arg(ir, construct, i))) : 1;
        struct part element = part_element(&r->outputs, part, index);

        /* Several lanes go as one, if each of them can. Wide ones may lie across two locations,
         * which no part can, so they count as the whole vector. */
        if (count > 1 && type_width(ir, ir_type(ir, construct)) > 32) {
            element = part;
            element.is_vague = true;
        } else if (count > 1 && !element.is_vague) {
            element.type = ir_type(ir, ir_arg(ir, construct, i));
        }
        VEC_PUSH(ir->scratch, &r->feeds, (struct feed){construct, i, element});
        index += count;
    }
}

static void feed_from_insert(struct remover *r, uint32_t insert, struct part part)
{
    struct ir *ir = r->ir;

    VEC_PUSH(ir->scratch, &r->feeds, (struct feed){insert, 1, part});
    for (uint32_t i = 2; i < ir_count(ir, insert); i++)
        part = part_element(&r->outputs, part, ir_literal(ir, insert, i));
    VEC_PUSH(ir->scratch, &r->feeds, (struct feed){insert, 0, part});
}

/* The use counts are fresh, and no use is added, so a value with one use is this store's alone. */
static void blank_elements(struct remover *r, uint32_t store, struct part part)
{
    struct ir *ir = r->ir;

    VEC_PUSH(ir->scratch, &r->feeds, (struct feed){store, 1, part});
    while (r->feeds.count) {
        struct feed feed = VEC_POP(&r->feeds);
        uint32_t value = ir_arg(ir, feed.user, feed.n);

        if (!ir_is_local(ir, value) || !ir_is_data(ir, value))
            continue;
        if (!is_wanted(r, feed.part)) {
            ir_set_arg(ir, feed.user, feed.n, constant_undef(ir, ir_type(ir, value)));
            r->changed = true;
        } else if (ir->uses[value] == 1 && ir_op(ir, value) == SpvOpCompositeConstruct) {
            feed_from_construct(r, value, feed.part);
        } else if (ir->uses[value] == 1 && ir_op(ir, value) == SpvOpCompositeInsert) {
            feed_from_insert(r, value, feed.part);
        }
    }
}

static bool is_plain_store(struct ir *ir, uint32_t inst)
{
    return (ir_op(ir, inst) == SpvOpStore ||
            (ir_op(ir, inst) == SpvOpCopyMemory && !memory_is_volatile(ir, ir_arg(ir, inst, 1)))) &&
           !(memory_operands(ir, inst) & SpvMemoryAccessVolatileMask);
}

static void remove_stores(struct remover *r, struct ir_function *function)
{
    struct ir *ir = r->ir;

    IR_EACH_BLOCK (label, function) {
        IR_EACH_INST (ir, inst, label) {
            const struct part *part =
                is_plain_store(ir, inst) ? part_of_value(&r->outputs, ir_arg(ir, inst, 0)) : NULL;

            if (!part || r->stand_ins[part->varying])
                continue;
            if (!is_wanted(r, *part)) {
                ir_remove(ir, inst);
                r->changed = true;
            } else if (ir_op(ir, inst) == SpvOpStore &&
                       !r->outputs.list.at[part->varying].is_built_in) {
                if (!ir->counts_uses)
                    ir_count_uses(ir, function);
                blank_elements(r, inst, *part);
            }
        }
    }
    ir->counts_uses = false;
}

/* Variables */

static bool must_stay_declared(struct remover *r, uint32_t n)
{
    struct ir *ir = r->ir;
    const struct varying *output = &r->outputs.list.at[n];

    return !r->demands[n].is_known || output->is_built_in || output->escapes || r->is_used[n] ||
           part_meets(&r->outputs, output->whole, r->demands[n].declared) ||
           decor_find(ir, output->variable, NO_MEMBER, SpvDecorationXfbBuffer);
}

static void note_users(struct remover *r, uint32_t inst)
{
    struct ir *ir = r->ir;

    for (uint32_t i = part_of_value(&r->outputs, inst) != NULL; i < ir_count(ir, inst); i++) {
        const struct part *part = part_of_value(&r->outputs, ir_arg(ir, inst, i));

        if (part && !r->stand_ins[part->varying])
            r->is_used[part->varying] = true;
    }
}

static void remove_variables(struct remover *r)
{
    struct ir *ir = r->ir;
    bool any = false;

    EACH_CODE (ir, inst)
        note_users(r, inst);
    for (uint32_t n = 0; n < r->outputs.list.count; n++) {
        if (!must_stay_declared(r, n)) {
            ir_remove(ir, r->outputs.list.at[n].variable);
            any = r->changed = true;
        }
    }
    if (!any)
        return;
    /* What is left of them are pointers and loads that lead to nothing. */
    EACH_CODE (ir, inst) {
        const struct varying *output = varying_of_value(&r->outputs, inst);

        if (output && ir_op(ir, output->variable) == IR_DEAD && !stand_in_for(r, inst))
            ir_remove(ir, inst);
    }
    ir_trim_interfaces(ir);
    module_unlist_dead(ir, SECTION_GLOBALS);
}

/* The passes */

static void add_module(struct ir *ir, struct readers *readers, const char *text)
{
    VEC_PUSH(ir->scratch, &readers->modules, (stage_inputs_list){0});
    live_inputs_read(ir->scratch, text, &VEC_LAST(&readers->modules));
}

static bool remove_dead_outputs(struct ir *ir, struct readers *readers, bool only_stores)
{
    struct remover r = {.ir = ir};

    if (ir->sections[SECTION_ENTRY_POINTS].count > 1)
        readers->own = live_inputs_find(ir);
    r.outputs = varyings_find(ir, SpvStorageClassOutput);
    r.demands = readers_demands(readers, &r.outputs);
    if (ir_has_capability(ir, SpvCapabilityLinkage))
        return false;
    r.stand_ins = ARENA_ZERO(ir->scratch, uint32_t, r.outputs.list.count);
    r.is_used = ARENA_ZERO(ir->scratch, bool, r.outputs.list.count);
    varyings_trace(&r.outputs);
    for (uint32_t n = 0; n < r.outputs.list.count; n++)
        adjust_demand(&r, n);
    if (!only_stores)
        make_private(&r);
    IR_EACH_FUNCTION (ir, function)
        remove_stores(&r, function);
    if (!only_stores && !(ir->settings & SETTING_PRESERVE_INTERFACE))
        remove_variables(&r);
    if (r.changed)
        IR_EACH_FUNCTION (ir, function)
            function->work = WORK_ALL;
    return r.changed;
}

bool pass_remove_output_stores(struct ir *ir, const struct pass_call *call)
{
    struct readers readers = {0};

    add_module(ir, &readers, call->value);
    return remove_dead_outputs(ir, &readers, true);
}

/* A recipe calls it with no value. As a step of its own it leaves the work to a recipe, if there is
 * one, so that the order of the flags makes no difference. */
bool pass_next_stage(struct ir *ir, const struct pass_call *call)
{
    struct pipeline_run *run = call->run;
    struct readers readers = {.must_match = true};

    if (call->value &&
        (pipeline_has(run, PASS_O) || (pipeline_has(run, PASS_OS) && run->part == PIPELINE_WHOLE)))
        return false;
    for (uint32_t i = 0; i < run->options->steps.count; i++)
        if (run->options->steps.at[i].pass == PASS_NEXT_STAGE)
            add_module(ir, &readers, run->options->steps.at[i].value);
    bool changed = remove_dead_outputs(ir, &readers, false);

    if (readers.mismatch)
        run->stage_mismatch = readers.mismatch;
    if (changed && call->value)
        run_pass(run, PASS_O);
    return changed;
}
