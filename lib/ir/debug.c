/* debug.c: keeping locations and notes true as code is inlined, split and promoted. */
#include "ir/debug.h"

#include "ir/constants.h"
#include "ir/types.h"

/* An operand of DebugInlinedAt. */
enum { INLINED_OUTER = EXT_OPERANDS + 2 };

/* Puts one ring of notes in front of another. Either may be empty. */
static uint32_t join(struct ir *ir, uint32_t front, uint32_t back)
{
    if (!front || !back)
        return front | back;
    uint32_t front_last = ir_prev(ir, front);
    uint32_t back_last = ir_prev(ir, back);

    ir_at(ir, front_last)->next = back;
    ir_at(ir, back)->prev = front_last;
    ir_at(ir, back_last)->next = front;
    ir_at(ir, front)->prev = back_last;
    return front;
}

void debug_add_note(struct ir *ir, uint32_t note, uint32_t inst)
{
    ir_at(ir, note)->prev = ir_at(ir, note)->next = note;
    ir->notes[inst] = join(ir, ir->notes[inst], note);
}

void debug_pass_notes(struct ir *ir, uint32_t from, uint32_t to)
{
    ir->notes[to] = join(ir, ir->notes[from], ir->notes[to]);
    ir->notes[from] = 0;
}

void debug_drop_notes(struct ir *ir, uint32_t label)
{
    if (ir->notes)
        IR_EACH_INST (ir, inst, label)
            ir->notes[inst] = 0;
}

uint32_t debug_new(struct ir *ir, uint32_t number, uint32_t count, const uint32_t *args)
{
    uint32_t type = type_void(ir);
    uint32_t value = ir_new(ir, SpvOpExtInst, type, IR_ARGS(ir->debug_set, ir_lit(ir, number)));

    if (count)
        ir_append_args(ir, value, count, args);
    return value;
}

uint32_t debug_none(struct ir *ir)
{
    if (!ir->debug_none)
        ir->debug_none = debug_new(ir, DEBUG_INFO_NONE, 0, NULL);
    return ir->debug_none;
}

uint32_t debug_add_location(struct ir *ir, struct ir_location location)
{
    VEC_PUSH(ir->arena, &ir->locations, location);
    return ir->locations.count - 1;
}

static bool numbers_are_ids(const struct ir *ir)
{
    return *ir_aux(ir, ir->debug_set) == SET_SHADER_DEBUG;
}

static uint32_t new_call_site(struct ir *ir, struct ir_location at)
{
    uint32_t number = at.line ? ir_literal(ir, at.line, 1) : 0;
    uint32_t line = !numbers_are_ids(ir) ? ir_lit(ir, number)
                    : at.debug_line      ? ir_arg(ir, at.debug_line, EXT_OPERANDS + 1)
                                         : constant_uint(ir, number);
    uint32_t args[] = {line, at.scope, at.inlined_at};

    return debug_new(ir, DEBUG_INLINED_AT, at.inlined_at ? 3 : 2, args);
}

enum renamed { RENAMED_LOCATION, RENAMED_CHAIN };

/* A copy of a chain of DebugInlinedAt that ends in this call's. */
static uint32_t extend_chain(struct ir *ir, struct debug_inlining *inlining, uint32_t chain)
{
    u32vec links = {0};
    uint32_t outer = inlining->site;

    while (chain) {
        uint32_t known = map_get(&inlining->renamed, map_key(RENAMED_CHAIN, chain));

        if (known) {
            outer = known;
            break;
        }
        u32vec_push(ir->scratch, &links, chain);
        chain = ir_count(ir, chain) > INLINED_OUTER ? ir_arg(ir, chain, INLINED_OUTER) : 0;
        ir_spend(ir, 1);
    }
    while (links.count) {
        uint32_t link = VEC_POP(&links);

        if (ir_count(ir, link) < INLINED_OUTER)
            continue;
        outer = debug_new(
            ir, DEBUG_INLINED_AT,
            IR_ARGS(ir_arg(ir, link, EXT_OPERANDS), ir_arg(ir, link, EXT_OPERANDS + 1), outer));
        *map_put(ir->scratch, &inlining->renamed, map_key(RENAMED_CHAIN, link)) = outer;
    }
    return outer;
}

static void mark_inlined(struct ir *ir, struct debug_inlining *inlining, uint32_t value)
{
    uint32_t old = ir_at(ir, value)->location;
    struct ir_location location = ir->locations.at[old];
    struct ir_location call = ir->locations.at[ir_at(ir, inlining->call)->location];

    if (!location.scope || !call.scope)
        return;
    uint32_t renamed = map_get(&inlining->renamed, map_key(RENAMED_LOCATION, old));
    if (!renamed) {
        if (!inlining->site)
            inlining->site = new_call_site(ir, call);
        location.inlined_at = extend_chain(ir, inlining, location.inlined_at);
        renamed = debug_add_location(ir, location);
        *map_put(ir->scratch, &inlining->renamed, map_key(RENAMED_LOCATION, old)) = renamed;
    }
    ir_at(ir, value)->location = renamed;
}

void debug_mark_inlined(struct ir *ir, struct debug_inlining *inlining, uint32_t inst)
{
    mark_inlined(ir, inlining, inst);
    for (uint32_t note = debug_first_note(ir, inst); note; note = debug_next_note(ir, inst, note))
        mark_inlined(ir, inlining, note);
}

static void add_declare(struct ir *ir, struct debug_variables *variables, uint32_t note)
{
    uint32_t *first = map_put(ir->scratch, &variables->first, ir_arg(ir, note, NOTE_VALUE));

    VEC_PUSH(ir->scratch, &variables->declares, (struct debug_declare){note, *first});
    *first = variables->declares.count;
}

void debug_find_variables(struct ir *ir, const struct ir_function *function,
                          struct debug_variables *variables)
{
    *variables = (struct debug_variables){0};
    if (!ir->notes)
        return;
    IR_EACH_BLOCK (label, function)
        IR_EACH_INST (ir, inst, label)
            for (uint32_t note = ir->notes[inst]; note; note = debug_next_note(ir, inst, note))
                if (ir_literal(ir, note, EXT_NUMBER) == DEBUG_DECLARE &&
                    ir_count(ir, note) > NOTE_VALUE)
                    add_declare(ir, variables, note);
}

/* A variable that is passed to many inlined calls is declared by each. Only the latest few follow
 * its assignments, so that the notes do not grow as calls times assignments. */
enum { MOST_DECLARES = 8 };

void debug_assign(struct ir *ir, const struct debug_variables *variables, uint32_t variable,
                  uint32_t value, uint32_t before)
{
    uint32_t at = map_get(&variables->first, variable);

    for (uint32_t i = 0; at && i < MOST_DECLARES; i++, at = variables->declares.at[at - 1].next) {
        uint32_t note = ir_copy(ir, variables->declares.at[at - 1].note);

        ir_set_arg(ir, note, EXT_NUMBER, ir_lit(ir, DEBUG_VALUE));
        ir_set_arg(ir, note, NOTE_VALUE, value);
        debug_add_note(ir, note, before);
    }
}

void debug_split(struct ir *ir, struct debug_variables *variables, uint32_t variable, uint32_t n,
                 uint32_t part)
{
    uint32_t at = map_get(&variables->first, variable);

    for (uint32_t i = 0; at && i < MOST_DECLARES; i++, at = variables->declares.at[at - 1].next) {
        uint32_t whole = variables->declares.at[at - 1].note;
        uint32_t index = constant_uint(ir, n);
        uint32_t note = ir_copy(ir, whole);

        ir_set_arg(ir, note, NOTE_VALUE, part);
        ir_append_args(ir, note, IR_ARGS(index));
        /* It joins the ring just after the whole's note. */
        ir_at(ir, note)->prev = ir_at(ir, note)->next = note;
        join(ir, ir_next(ir, whole), note);
        add_declare(ir, variables, note);
    }
}
