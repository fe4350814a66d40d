/* values.c: the interpreter's instructions that make a value from their operands alone. */
#include <math.h>

#include "interpreter/machine.h"

/* The part of a value of `type` that the literals from word `first` on select. */
static struct part find_part(const struct machine *m, const struct type *type, uint32_t first)
{
    struct part found = {type, 0, 0};

    for (uint32_t n = first; n < word_count(m); n++) {
        struct part part = found.type->parts[word_at(m, n)];

        found = (struct part){part.type, found.lane + part.lane, 0};
    }
    return found;
}

static void access_chain(const struct machine *m, const struct type *type, uint32_t first,
                         struct lane *result)
{
    const struct type *pointer = type_of(m, word_at(m, first));

    *result = *value_of(m, word_at(m, first));
    for (uint32_t n = first + 1; n < word_count(m); n++) {
        struct lane index = *value_of(m, word_at(m, n));
        bool inside = !index.undefined && index.bits < type->part_count;
        struct part part = type->parts[inside ? index.bits : 0];

        result->bits += pointer->in_buffer ? part.word : part.lane;
        result->undefined |= !inside;
        type = part.type;
    }
}

/* A runtime array reaches to the end of its buffer. */
static void array_length(const struct machine *m, const struct type *type, uint32_t first,
                         struct lane *result)
{
    struct lane block = *value_of(m, word_at(m, first));
    struct part array = type->parts[word_at(m, first + 1)];

    result->bits = (BUFFER_WORDS - array.word) / array.type->parts[1].word;
    result->undefined = block.undefined;
}

static void shuffle(const struct machine *m, uint32_t first, struct lane *result)
{
    uint32_t left = word_at(m, first), right = word_at(m, first + 1);
    uint32_t left_count = type_of(m, left)->lane_count;

    for (uint32_t n = first + 2; n < word_count(m); n++) {
        uint32_t lane = word_at(m, n);

        *result++ = lane == UINT32_MAX  ? (struct lane){0, true}
                    : lane < left_count ? value_of(m, left)[lane]
                                        : value_of(m, right)[lane - left_count];
    }
}

/* With one condition for the whole value, which may be of any type. */
static void select_whole(const struct machine *m, uint32_t first, struct lane *result)
{
    struct operation op = {SpvOpSelect, false, {false, 64, 1, 1}, 3, {{false, 1, 1, 1}}, {NULL}};

    op.operands[0] = value_of(m, word_at(m, first));
    for (uint32_t lane = 0; lane < m->slots[m->inst].type->lane_count; lane++) {
        op.operands[1] = value_of(m, word_at(m, first + 1)) + lane;
        op.operands[2] = value_of(m, word_at(m, first + 2)) + lane;
        evaluate(&op, result + lane);
    }
}

static void note_denormals(const struct machine *m, struct shape shape, const struct lane *lanes)
{
    for (uint32_t n = 0; shape.is_float && n < (uint32_t)shape.rows * shape.columns; n++) {
        double magnitude = fabs(number_to_real(lanes[n].bits, shape.width));

        m->state->saw_denormal |= magnitude != 0 && magnitude < number_least_normal(shape.width);
    }
}

static void arithmetic(struct machine *m, struct operation op, uint32_t first, struct lane *result)
{
    op.result = m->slots[m->inst].type->shape;
    op.operand_count = word_count(m) - first;
    for (uint32_t n = 0; n < op.operand_count; n++) {
        const struct type *type = type_of(m, word_at(m, first + n));

        if (n == MAX_EVALUATED_OPERANDS || !type || type->pointee)
            machine_fault(m, "this instruction is not covered");
        op.shapes[n] = type->shape;
        op.operands[n] = value_of(m, word_at(m, first + n));
        note_denormals(m, op.shapes[n], op.operands[n]);
    }
    enum evaluation evaluation = op.operand_count ? evaluate(&op, result) : EVALUATED_NOTHING;
    if (evaluation == EVALUATED_UNDEFINED_BEHAVIOR)
        machine_fault(m, "undefined behaviour");
    if (evaluation == EVALUATED_NOTHING)
        machine_fault(m, "this instruction is not covered");
    note_denormals(m, op.result, result);
}

static void extended(struct machine *m, struct lane *result)
{
    enum ext_set set = index_ext_set(&m->ix, word_at(m, 3));

    if (set == SET_GLSL)
        arithmetic(m, (struct operation){.opcode = word_at(m, 4), .is_glsl = true}, 5, result);
    else if (!grammar_set_is_nonsemantic(set))
        machine_fault(m, "this instruction set is not covered");
}

void machine_compute(struct machine *m, uint32_t opcode, uint32_t first)
{
    struct lane *result = value_of(m, word_at(m, 2));
    uint32_t operand = word_at(m, first);
    struct part part;

    switch (opcode) {
    case SpvOpCopyObject:
    case SpvOpCopyLogical:
    case SpvOpCompositeConstruct:
        for (uint32_t n = first; n < word_count(m); n++) {
            copy_value(m, result, word_at(m, n));
            result += type_of(m, word_at(m, n))->lane_count;
        }
        break;
    case SpvOpCompositeExtract:
        part = find_part(m, type_of(m, operand), first + 1);
        memcpy(result, value_of(m, operand) + part.lane, part.type->lane_count * sizeof *result);
        break;
    case SpvOpCompositeInsert:
        copy_value(m, result, word_at(m, first + 1));
        copy_value(m, result + find_part(m, m->slots[m->inst].type, first + 2).lane, operand);
        break;
    case SpvOpVectorShuffle:
        shuffle(m, first, result);
        break;
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
        access_chain(m, type_of(m, operand)->pointee, first, result);
        break;
    case SpvOpUntypedAccessChainKHR:
    case SpvOpUntypedInBoundsAccessChainKHR:
        access_chain(m, type_of(m, operand), first + 1, result);
        break;
    case SpvOpArrayLength:
        array_length(m, type_of(m, operand)->pointee, first, result);
        break;
    case SpvOpUntypedArrayLengthKHR:
        array_length(m, type_of(m, operand), first + 1, result);
        break;
    case SpvOpExtInst:
        extended(m, result);
        break;
    default:
        if (opcode == SpvOpSelect && type_of(m, operand)->lane_count == 1)
            select_whole(m, first, result);
        else
            arithmetic(m, (struct operation){.opcode = opcode}, first, result);
    }
}
