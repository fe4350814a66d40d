/* guard.c: has an instruction run only if a check passes, and give zero otherwise. */
#include "passes/instrument/guard.h"

#include "ir/cfg.h"

/* No constant is a physical pointer. A cast from two words needs no Int64, where it is allowed. */
static uint32_t build_null_pointer(struct site at, uint32_t type)
{
    struct ir *ir = at.ir;

    /* Under another addressing model, no number is one either. */
    if (ir_literal(ir, ir->sections[SECTION_MEMORY_MODEL].at[0], 0) !=
        SpvAddressingModelPhysicalStorageBuffer64)
        return constant_undef(ir, type);
    if (ir->version >= SPIRV_VERSION(5) && !ir_has_capability(ir, SpvCapabilityInt64))
        return BUILD(at, Bitcast, type, constant_zero(ir, type_vector(ir, type_word(ir), 2)));
    return BUILD(at, ConvertUToPtr, type, constant_zero(ir, type_address(ir)));
}

static bool holds_pointer(struct ir *ir, uint32_t type)
{
    return type_content(ir, type) & HOLDS_PHYSICAL_POINTER;
}

/* A large aggregate that holds pointers is left undefined, since code must not grow with the length
 * of an array. */
static uint32_t build_zero(struct site at, uint32_t type)
{
    struct ir *ir = at.ir;
    uint32_t parts[FEW_PARTS], first_element[FEW_PARTS], count = 1;

    if (!holds_pointer(ir, type))
        return constant_zero(ir, type);
    if (!type_has_few_parts(ir, type))
        return constant_undef(ir, type);
    parts[0] = type;
    for (uint32_t n = 0; n < count; n++) {
        first_element[n] = count;
        for (uint32_t i = 0; holds_pointer(ir, parts[n]) && i < type_length(ir, parts[n]); i++)
            parts[count++] = type_element(ir, parts[n], i);
    }
    /* Each type gives way to its value, elements first. */
    for (uint32_t n = count; n-- > 0;) {
        if (!holds_pointer(ir, parts[n]))
            parts[n] = constant_zero(ir, parts[n]);
        else if (type_is_pointer(ir, parts[n]))
            parts[n] = build_null_pointer(at, parts[n]);
        else
            parts[n] = ir_build(ir, at.before, SpvOpCompositeConstruct, parts[n],
                                type_length(ir, parts[n]), parts + first_element[n]);
    }
    return parts[0];
}

/* Small numbers that the module may only load, store and convert go through the phi widened. */
static uint32_t type_of_phi(struct ir *ir, uint32_t inst)
{
    uint32_t type = ir_type(ir, inst);

    if (type_is_data(ir, type))
        return type;
    if (!type_width(ir, type))
        ir_refuse(ir, INSTRUMENT_RULE,
                  "%s gives an %s that can have no zero, for lack of a capability such as Float16",
                  ir_grammar(ir_op(ir, inst))->name, ir_grammar(ir_op(ir, type))->name);
    bool is_float = ir_op(ir, type_scalar(ir, type)) == SpvOpTypeFloat;
    return type_vector(ir, is_float ? type_float(ir, 32) : type_word(ir), type_lanes(ir, type));
}

static uint32_t convert(struct site at, uint32_t value, uint32_t type)
{
    if (ir_type(at.ir, value) == type)
        return value;
    return ir_op(at.ir, type_scalar(at.ir, type)) == SpvOpTypeFloat
               ? BUILD(at, FConvert, type, value)
               : BUILD(at, SConvert, type, value);
}

/* The users of `inst` get a phi, and a copy takes its place. */
static uint32_t join_with_zero(struct ir *ir, uint32_t inst, uint32_t head, uint32_t merge)
{
    uint32_t type = type_of_phi(ir, inst), copy = ir_copy(ir, inst);
    struct site after = {ir, ir_next(ir, merge)};

    ir_insert(ir, copy, inst);

    uint32_t value = convert((struct site){ir, inst}, copy, type);
    uint32_t zero = build_zero((struct site){ir, ir_terminator(ir, head)}, type);
    uint32_t phi = BUILD(after, Phi, type, value, ir_block_of(ir, inst), zero, head);
    ir_replace(ir, inst, convert(after, phi, ir_type(ir, inst)));
    return copy;
}

/* Only the first cut of a block concerns phis that may be wide, and those are mended at the end. */
static uint32_t cut(struct guards *g, uint32_t first)
{
    uint32_t *tail = map_put(g->ir->scratch, &g->tails, ir_block_of(g->ir, first));

    if (*tail)
        return cfg_split(g->ir, g->function, first);
    return *tail = cfg_cut(g->ir, g->function, first);
}

uint32_t guard(struct guards *g, uint32_t inst, uint32_t condition)
{
    struct ir *ir = g->ir;
    uint32_t head = ir_block_of(ir, inst), type = ir_type(ir, inst);

    if (ir_block(ir, head)->construct == CONSTRUCT_LOOP) {
        if (!cfg_can_split_header(ir, head))
            ir_refuse(ir, INSTRUMENT_RULE, "%s is in a loop header that cannot be split",
                      ir_grammar(ir_op(ir, inst))->name);
        head = cfg_split_header(ir, g->function, head);
    }
    uint32_t merge = cut(g, ir_next(ir, inst)), then = cfg_cut(ir, g->function, inst);
    *map_put(ir->scratch, &g->tails, then) = then;
    build_selection(ir, head, condition, then, merge);
    return type && ir_op(ir, type) != SpvOpTypeVoid ? join_with_zero(ir, inst, head, merge) : inst;
}

bool guards_finish(struct guards *g)
{
    struct ir *ir = g->ir;

    if (!g->tails.count)
        return false;
    IR_EACH_BLOCK (label, g->function) {
        IR_EACH_PHI (ir, phi, label) {
            for (uint32_t i = 1; i < ir_count(ir, phi) && phi < g->first_new_value; i += 2) {
                uint32_t tail = map_get(&g->tails, ir_arg(ir, phi, i));

                if (tail)
                    ir_set_arg(ir, phi, i, tail);
            }
        }
    }
    g->function->work |= WORK_ALL;
    return true;
}
