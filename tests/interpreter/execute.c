/* execute.c: the interpreter's memory accesses, control flow and scheduling. */
#include "interpreter/machine.h"

enum { MAX_STEPS = 2 * 1000 * 1000 };

void machine_fault(struct machine *m, const char *format, ...)
{
    struct text text = {.arena = m->arena};
    va_list args;

    va_start(args, format);
    text_vprintf(&text, format, args);
    va_end(args);
    if (m->inst && m->inst < m->ix.inst_count) {
        const struct index_inst *inst = &m->ix.insts[m->inst];

        text_printf(&text, ", at %s in byte 0x%x", grammar_op(inst->opcode)->name,
                    inst->offset * 4);
        if (inst->id)
            text_printf(&text, " (%%%u)", inst->id);
    }
    m->fault = text_string(&text);
    longjmp(m->stop, 1);
}

static struct lane *memory_lane(struct machine *m, uint32_t pointer, const struct type *type,
                                uint32_t lane)
{
    bool in_buffer = type_of(m, pointer)->in_buffer;
    struct lane base = *value_of(m, pointer);
    uint64_t address = base.bits + (in_buffer ? type->words[lane] : lane);

    if (base.undefined || (in_buffer && address >= BUFFER_COUNT * BUFFER_WORDS))
        machine_fault(m, "an index is out of bounds or undefined");
    return &m->memory.at[address];
}

void machine_read(struct machine *m, uint32_t pointer, const struct type *type, struct lane *value)
{
    for (uint32_t lane = 0; lane < type->lane_count; lane++)
        value[lane] = *memory_lane(m, pointer, type, lane);
}

void machine_write(struct machine *m, uint32_t pointer, const struct type *type,
                   const struct lane *value)
{
    if (m->current->demoted && type_of(m, pointer)->in_buffer)
        return;
    for (uint32_t lane = 0; lane < type->lane_count; lane++)
        *memory_lane(m, pointer, type, lane) = value[lane];
}

void machine_start_variable(struct machine *m)
{
    uint32_t id = word_at(m, 2), initializer = word_at(m, 4);
    const struct type *type = type_of(m, id)->pointee;

    for (uint32_t lane = 0; lane < type->lane_count; lane++)
        *memory_lane(m, id, type, lane) =
            initializer ? value_of(m, initializer)[lane] : (struct lane){0, true};
}

static void copy_memory(struct machine *m)
{
    uint32_t target = word_at(m, 1), source = word_at(m, 2);
    const struct type *type = type_of(m, type_of(m, source)->pointee ? source : target)->pointee;
    struct arena_mark mark = arena_mark(m->arena);
    struct lane *value = ARENA_NEW(m->arena, struct lane, type->lane_count);

    machine_read(m, source, type, value);
    machine_write(m, target, type, value);
    arena_release(m->arena, mark);
}

/* Writes the old value combined with the operand by `opcode`. */
static void atomic(struct machine *m, uint32_t opcode)
{
    struct lane *old = value_of(m, word_at(m, 2)), new;
    struct shape shape = m->slots[m->inst].type->shape;
    struct operation op = {opcode, false,          shape,
                           2,      {shape, shape}, {old, value_of(m, word_at(m, 6))}};

    machine_read(m, word_at(m, 3), m->slots[m->inst].type, old);
    evaluate(&op, &new);
    machine_write(m, word_at(m, 3), m->slots[m->inst].type, &new);
}

static uint32_t incoming_value(struct machine *m)
{
    for (uint32_t n = 3; n + 1 < word_count(m); n += 2)
        if (word_at(m, n + 1) == m->current->block)
            return word_at(m, n);
    machine_fault(m, "no value for the predecessor");
}

/* The phis of a block read their inputs all at once. */
static void jump(struct machine *m, uint32_t label)
{
    uint32_t first = index_def(&m->ix, label) + 1, end = first;

    m->phis.count = 0;
    for (;; end++) {
        uint32_t opcode = m->ix.insts[end].opcode;

        if (opcode == SpvOpLine || opcode == SpvOpNoLine)
            continue;
        if (opcode != SpvOpPhi)
            break;
        m->inst = end;
        VEC_RESERVE(m->arena, &m->phis, m->slots[end].type->lane_count);
        copy_value(m, m->phis.at + m->phis.count, incoming_value(m));
        m->phis.count += m->slots[end].type->lane_count;
    }
    for (uint32_t inst = end; inst-- > first;)
        for (uint32_t lane = m->slots[inst].type ? m->slots[inst].type->lane_count : 0; lane--;)
            m->current->registers[m->slots[inst].lane + lane] = VEC_POP(&m->phis);
    m->current->block = label;
    m->current->next = end;
}

static uint64_t selector(struct machine *m)
{
    struct lane value = *value_of(m, word_at(m, 1));

    if (value.undefined)
        machine_fault(m, "a branch on an undefined value");
    return value.bits;
}

static uint32_t switch_target(struct machine *m)
{
    uint32_t width = type_of(m, word_at(m, 1))->shape.width, size = width > 32 ? 2 : 1;
    uint64_t value = selector(m);

    for (uint32_t n = 3; n < word_count(m); n += size + 1)
        if ((((uint64_t)word_at(m, n + 1) << 32 | word_at(m, n)) & number_mask(width)) == value)
            return word_at(m, n + size);
    return word_at(m, 2);
}

static void call(struct machine *m)
{
    uint32_t inst = index_def(&m->ix, word_at(m, 3));

    u32vec_push(m->arena, &m->current->calls, m->inst);
    u32vec_push(m->arena, &m->current->calls, m->current->block);
    for (uint32_t n = 4; n < word_count(m); n++) {
        while (m->ix.insts[++inst].opcode != SpvOpFunctionParameter)
            continue;
        copy_value(m, value_of(m, m->ix.insts[inst].id), word_at(m, n));
    }
    m->current->next = inst + 1;
}

static void leave(struct machine *m, uint32_t value)
{
    struct invocation *current = m->current;

    if (current->calls.count == 0) {
        current->done = true;
        return;
    }
    current->block = VEC_POP(&current->calls);
    uint32_t site = VEC_POP(&current->calls);
    if (value)
        copy_value(m, value_of(m, m->ix.insts[site].id), value);
    current->next = site + 1;
}

/* Returns false for any other instruction. */
static bool execute_control(struct machine *m, uint32_t opcode)
{
    switch (opcode) {
    case SpvOpLabel:
        m->current->block = word_at(m, 1);
        return true;
    case SpvOpBranch:
        jump(m, word_at(m, 1));
        return true;
    case SpvOpBranchConditional:
        jump(m, word_at(m, word_at(m, 2) == word_at(m, 3) || selector(m) ? 2 : 3));
        return true;
    case SpvOpSwitch:
        jump(m, word_count(m) > 3 ? switch_target(m) : word_at(m, 2));
        return true;
    case SpvOpFunctionCall:
        call(m);
        return true;
    case SpvOpReturn:
    case SpvOpReturnValue:
        leave(m, word_at(m, 1));
        return true;
    case SpvOpKill:
    case SpvOpTerminateInvocation:
    case SpvOpDemoteToHelperInvocation:
        m->current->done = opcode != SpvOpDemoteToHelperInvocation;
        m->current->demoted = m->state->discarded = true;
        return true;
    case SpvOpUnreachable:
        machine_fault(m, "undefined behaviour");
    default:
        return false;
    }
}

static void execute(struct machine *m, uint32_t opcode)
{
    switch (opcode) {
    case SpvOpNop:
    case SpvOpUndef: /* registers start undefined */
    case SpvOpLine:
    case SpvOpNoLine:
    case SpvOpFunction:
    case SpvOpSelectionMerge:
    case SpvOpLoopMerge:
    case SpvOpMemoryBarrier:
        break;
    case SpvOpVariable:
        machine_start_variable(m);
        break;
    case SpvOpLoad:
        machine_read(m, word_at(m, 3), m->slots[m->inst].type, value_of(m, word_at(m, 2)));
        break;
    case SpvOpStore:
        machine_write(m, word_at(m, 1), type_of(m, word_at(m, 2)), value_of(m, word_at(m, 2)));
        break;
    case SpvOpCopyMemory:
        copy_memory(m);
        break;
    case SpvOpAtomicIAdd:
    case SpvOpAtomicXor:
        atomic(m, opcode == SpvOpAtomicIAdd ? SpvOpIAdd : SpvOpBitwiseXor);
        break;
    default:
        if (execute_control(m, opcode))
            break;
        if (!m->ix.insts[m->inst].type)
            machine_fault(m, "this instruction is not covered");
        machine_compute(m, opcode, 3);
    }
}

/* Runs the current invocation up to a barrier, which it returns, or to its end, for 0. */
static uint32_t take_turn(struct machine *m)
{
    while (!m->current->done) {
        m->inst = m->current->next++;
        if (++m->state->steps > MAX_STEPS)
            machine_fault(m, "still running after %d instructions", MAX_STEPS);
        if (m->ix.insts[m->inst].opcode == SpvOpControlBarrier)
            return m->inst;
        execute(m, m->ix.insts[m->inst].opcode);
    }
    return 0;
}

static void run_workgroup(struct machine *m)
{
    uint32_t barrier = 0;

    do {
        for (uint32_t n = 0; n < m->invocations.count; n++) {
            m->current = &m->invocations.at[n];
            uint32_t reached = take_turn(m);

            if (n > 0 && reached != barrier)
                machine_fault(m, "invocations do not reach the same barrier");
            barrier = reached;
        }
    } while (barrier);
}

static uint32_t defined_word(struct machine *m, struct lane lane)
{
    if (lane.undefined)
        machine_fault(m, "an undefined value is left in a buffer or an output");
    return (uint32_t)lane.bits;
}

static void collect_results(struct machine *m)
{
    m->inst = 0;
    for (uint32_t n = 0; n < BUFFER_COUNT * BUFFER_WORDS; n++)
        m->state->buffers[n / BUFFER_WORDS][n % BUFFER_WORDS] = defined_word(m, m->memory.at[n]);
    if (!m->output || m->state->discarded)
        return;
    const struct type *type = type_of(m, m->output)->pointee;
    for (uint32_t n = 0; n < type->lane_count && n < OUTPUT_WORDS; n++)
        m->state->output[n] = defined_word(m, *memory_lane(m, m->output, type, n));
}

static void run(struct machine *m, spvmill_module module)
{
    if (setjmp(m->stop))
        return;
    machine_load(m, module);
    run_workgroup(m);
    collect_results(m);
}

const char *interpret(struct arena *arena, spvmill_module module, struct shader_state *state)
{
    struct machine m = {.arena = arena, .state = state};

    run(&m, module);
    return m.fault;
}
