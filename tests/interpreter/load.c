/* load.c: reads a module's types, constants and variables into the machine. */
#include "interpreter/machine.h"

enum { MATRIX_STRIDE_WORDS = 4, MAX_LANES = 1 << 16, MAX_INVOCATIONS = 64 };

static uint64_t decoration_key(uint32_t id, uint32_t member, uint32_t decoration)
{
    return map_key(id, member << 16 | decoration);
}

/* 1 + its operand, or 0 if the id does not have it. */
static uint32_t decoration(const struct machine *m, uint32_t id, uint32_t member, uint32_t which)
{
    return map_get(&m->decorations, decoration_key(id, member, which));
}

static void note_decoration(struct machine *m, uint32_t member, uint32_t first)
{
    uint32_t which = word_at(m, first), operand = word_at(m, first + 1);

    if (which == SpvDecorationRowMajor ||
        (which == SpvDecorationMatrixStride && operand != MATRIX_STRIDE_WORDS * 4))
        machine_fault(m, "this layout of matrices is not covered");
    *map_put(m->arena, &m->decorations, decoration_key(word_at(m, 1), member, which)) = 1 + operand;
}

/* A struct's parts, or `count` parts of one type that lie `stride` words apart. */
static void add_parts(struct machine *m, struct type *type, uint32_t count, uint32_t stride)
{
    bool is_struct = m->ix.insts[m->inst].opcode == SpvOpTypeStruct;
    u32vec words = {0};

    type->part_count = count;
    type->parts = ARENA_NEW(m->arena, struct part, count);
    for (uint32_t n = 0; n < count; n++) {
        const struct type *part = type_of(m, word_at(m, is_struct ? 2 + n : 2));
        uint32_t word =
            is_struct ? decoration(m, word_at(m, 1), n, SpvDecorationOffset) / 4 : n * stride;

        type->parts[n] = (struct part){part, words.count, word};
        for (uint32_t lane = 0; lane < part->lane_count; lane++)
            u32vec_push(m->arena, &words, word + part->words[lane]);
    }
    type->lane_count = words.count;
    type->words = words.at;
    if (count)
        type->shape = type->parts[0].type->shape;
}

static uint32_t array_length(struct machine *m)
{
    uint64_t length = m->ix.insts[m->inst].opcode == SpvOpTypeArray
                          ? value_of(m, word_at(m, 3))->bits
                          : BUFFER_WORDS;

    if (length > MAX_LANES || length * type_of(m, word_at(m, 2))->lane_count > MAX_LANES)
        machine_fault(m, "the array is too large");
    return (uint32_t)length;
}

static void load_type(struct machine *m, uint32_t opcode)
{
    struct type *type = ARENA_ZERO(m->arena, struct type, 1);

    *type = (struct type){.shape = {false, 1, 1, 1}, .lane_count = 1};
    type->words = ARENA_ZERO(m->arena, uint32_t, 1);
    m->slots[m->inst].type = type;
    switch (opcode) {
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
        type->shape.is_float = opcode == SpvOpTypeFloat;
        type->shape.width = (uint8_t)word_at(m, 2);
        break;
    case SpvOpTypeVector:
        add_parts(m, type, word_at(m, 3), 1);
        type->shape.rows = (uint8_t)type->part_count;
        break;
    case SpvOpTypeMatrix:
        add_parts(m, type, word_at(m, 3), MATRIX_STRIDE_WORDS);
        type->shape.columns = (uint8_t)type->part_count;
        break;
    case SpvOpTypeArray:
    case SpvOpTypeRuntimeArray:
        add_parts(m, type, array_length(m),
                  decoration(m, word_at(m, 1), 0, SpvDecorationArrayStride) / 4);
        break;
    case SpvOpTypeStruct:
        add_parts(m, type, word_count(m) - 2, 0);
        break;
    case SpvOpTypePointer:
    case SpvOpTypeUntypedPointerKHR:
        type->pointee = opcode == SpvOpTypePointer ? type_of(m, word_at(m, 3)) : NULL;
        type->in_buffer = word_at(m, 2) == SpvStorageClassUniform ||
                          word_at(m, 2) == SpvStorageClassStorageBuffer;
        break;
    default:
        break;
    }
}

/* Adds a result's lanes to the registers of the first invocation, which the others will copy. */
static void place_result(struct machine *m, uint32_t *capacity)
{
    const struct type *type = type_of(m, m->ix.insts[m->inst].type);
    struct invocation *first = m->current;

    if (*capacity - m->register_count < type->lane_count)
        first->registers = vec_grow(m->arena, first->registers, sizeof(struct lane),
                                    m->register_count, capacity, type->lane_count);
    m->slots[m->inst] = (struct slot){type, m->register_count};
    for (uint32_t n = 0; n < type->lane_count; n++)
        first->registers[m->register_count++] = (struct lane){0, true};
}

static void load_constant(struct machine *m, uint32_t opcode)
{
    const struct type *type = m->slots[m->inst].type;
    struct lane *value = value_of(m, word_at(m, 2));
    uint32_t spec_id = decoration(m, word_at(m, 2), 0, SpvDecorationSpecId);

    memset(value, 0, type->lane_count * sizeof *value);
    if (opcode == SpvOpConstantComposite || opcode == SpvOpSpecConstantComposite)
        machine_compute(m, SpvOpCompositeConstruct, 3);
    else if (opcode == SpvOpSpecConstantOp)
        machine_compute(m, word_at(m, 3), 4);
    else if (spec_id && spec_id <= SPECIALIZATION_COUNT && m->state->specialized)
        value->bits = type->shape.width == 1 ? m->state->specializations[spec_id - 1] != 0
                                             : m->state->specializations[spec_id - 1];
    else if (opcode == SpvOpConstantTrue || opcode == SpvOpSpecConstantTrue)
        value->bits = 1;
    else if (opcode == SpvOpConstant || opcode == SpvOpSpecConstant)
        value->bits =
            ((uint64_t)word_at(m, 4) << 32 | word_at(m, 3)) & number_mask(type->shape.width);
}

static uint32_t allocate(struct machine *m, uint32_t lane_count)
{
    for (uint32_t n = 0; n < lane_count; n++)
        VEC_PUSH(m->arena, &m->memory, (struct lane){0, true});
    return m->memory.count - lane_count;
}

static void fill_input(struct machine *m, uint32_t id)
{
    uint32_t built_in = decoration(m, id, 0, SpvDecorationBuiltIn) - 1;
    struct lane value[3] = {{m->current->index, false}};

    if (built_in != SpvBuiltInLocalInvocationIndex && built_in != SpvBuiltInLocalInvocationId &&
        built_in != SpvBuiltInGlobalInvocationId)
        machine_fault(m, "this input is not covered");
    machine_write(m, id, type_of(m, id)->pointee, value);
}

static void place_variable(struct machine *m)
{
    uint32_t id = word_at(m, 2), storage = word_at(m, 3);
    uint32_t binding = decoration(m, id, 0, SpvDecorationBinding) - 1;
    const struct type *pointer = type_of(m, id);

    if (pointer->in_buffer) {
        if (binding >= BINDING_COUNT)
            machine_fault(m, "nothing is bound to this buffer");
        *value_of(m, id) = (struct lane){buffer_of_binding(binding) * BUFFER_WORDS, false};
        return;
    }
    /* An invocation starts with the registers of the first, and so with its Workgroup memory. */
    if (storage == SpvStorageClassWorkgroup && m->current->index > 0)
        return;
    *value_of(m, id) = (struct lane){allocate(m, pointer->pointee->lane_count), false};
    if (storage == SpvStorageClassInput)
        fill_input(m, id);
    else if (storage != SpvStorageClassFunction)
        machine_start_variable(m);
    if (storage == SpvStorageClassOutput)
        m->output = id;
}

static void add_invocation(struct machine *m)
{
    struct invocation next = m->invocations.at[0];
    size_t byte_size = m->register_count * sizeof *next.registers;

    next.index = m->invocations.count;
    next.registers = arena_grow(m->arena, next.registers, byte_size, byte_size);
    VEC_PUSH(m->arena, &m->invocations, next);
}

/* Returns the number of invocations. */
static uint32_t load_declarations(struct machine *m)
{
    uint32_t invocation_count = 1, capacity = 0;

    for (m->inst = 1; m->inst < m->ix.inst_count; m->inst++) {
        uint32_t opcode = m->ix.insts[m->inst].opcode, traits = grammar_op(opcode)->traits;

        if (m->ix.insts[m->inst].type)
            place_result(m, &capacity);
        if (traits & OP_TYPE)
            load_type(m, opcode);
        else if (traits & (OP_CONSTANT | OP_SPECIALIZED) && opcode != SpvOpUndef)
            load_constant(m, opcode);
        else if (opcode == SpvOpDecorate)
            note_decoration(m, 0, 2);
        else if (opcode == SpvOpMemberDecorate)
            note_decoration(m, word_at(m, 2), 3);
        else if (opcode == SpvOpEntryPoint)
            m->current->next = index_def(&m->ix, word_at(m, 2));
        else if (opcode == SpvOpExecutionMode && word_at(m, 2) == SpvExecutionModeLocalSize)
            invocation_count = word_at(m, 3) * word_at(m, 4) * word_at(m, 5);
    }
    return invocation_count;
}

void machine_load(struct machine *m, spvmill_module module)
{
    if (!index_build(&m->ix, m->arena, module.words, module.word_count))
        machine_fault(m, "the module cannot be decoded");
    m->slots = ARENA_ZERO(m->arena, struct slot, m->ix.inst_count);
    for (uint32_t buffer = 0; buffer < BUFFER_COUNT; buffer++)
        for (uint32_t n = 0; n < BUFFER_WORDS; n++)
            VEC_PUSH(m->arena, &m->memory, (struct lane){m->state->buffers[buffer][n], false});
    VEC_PUSH(m->arena, &m->invocations, (struct invocation){0});
    m->current = m->invocations.at;

    uint32_t invocation_count = load_declarations(m);
    if (!m->current->next || invocation_count > MAX_INVOCATIONS)
        machine_fault(m, "there is no entry point with at most %d invocations", MAX_INVOCATIONS);
    for (uint32_t n = 0; n < invocation_count; n++) {
        if (n > 0)
            add_invocation(m);
        m->current = &m->invocations.at[n];
        for (m->inst = 1; m->inst < m->ix.inst_count; m->inst++)
            if (m->ix.insts[m->inst].opcode == SpvOpVariable ||
                m->ix.insts[m->inst].opcode == SpvOpUntypedVariableKHR)
                place_variable(m);
    }
}
