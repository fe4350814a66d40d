/* pointers.c: where a logical pointer may go, with and without variable pointers.
 *
 * The rules about a variable pointer's origin need a flow analysis over the whole module. It runs
 * only if the module has such a pointer, and visits each use at most four times.
 */
#include "val/phases.h"

bool val_variable_pointer(struct val *v, uint32_t inst, const struct val_type *type)
{
    uint32_t capability = type->storage == SpvStorageClassWorkgroup
                              ? SpvCapabilityVariablePointers
                              : SpvCapabilityVariablePointersStorageBuffer;

    if (type->storage != SpvStorageClassWorkgroup && type->storage != SpvStorageClassStorageBuffer)
        return val_error(v, VAL_LOGICAL_POINTER, inst,
                         "%s can have a logical pointer only into StorageBuffer or Workgroup, not "
                         "%s",
                         val_op_name(v, inst), val_storage_name(type->storage));
    v->has_variable_pointers = true;
    return val_has(v, capability) ||
           val_error(v, VAL_LOGICAL_POINTER, inst,
                     "%s with a pointer into %s needs the capability %s", val_op_name(v, inst),
                     val_storage_name(type->storage),
                     grammar_enumerant_name(KIND_Capability, capability));
}

static bool makes_variable_pointer(const struct val *v, uint32_t inst)
{
    uint32_t opcode = val_opcode(v, inst);

    return opcode == SpvOpSelect || opcode == SpvOpPhi || opcode == SpvOpFunctionCall ||
           opcode == SpvOpPtrAccessChain || opcode == SpvOpUntypedPtrAccessChainKHR ||
           opcode == SpvOpLoad || opcode == SpvOpConstantNull;
}

bool val_is_loose_pointer(const struct val *v, uint32_t inst)
{
    return v->addressing == SpvAddressingModelLogical &&
           (val_opcode(v, inst) == SpvOpUndef || val_opcode(v, inst) == SpvOpPoisonKHR ||
            (makes_variable_pointer(v, inst) &&
             !val_has(v, SpvCapabilityVariablePointersStorageBuffer)));
}

void val_check_pointer_flow(struct val *v, uint32_t inst)
{
    const struct val_type *type = val_result_type(v, inst);
    bool variable = makes_variable_pointer(v, inst) || val_opcode(v, inst) == SpvOpFunction;

    if (!((type->sort | (variable ? 0 : v->facts[inst].operand_sorts)) & SORT_LOGICAL_POINTER))
        return;
    /* The relaxation lets a pointer be stored and returned, but not be chosen. */
    if (val_relaxed(v, RELAX_LOGICAL_POINTER) &&
        !((val_opcode(v, inst) == SpvOpSelect || val_opcode(v, inst) == SpvOpPhi) &&
          val_is_loose_pointer(v, inst)))
        return;
    if (variable)
        val_variable_pointer(v, inst, type);
    else
        val_error(v, VAL_LOGICAL_POINTER, inst, "%s can neither take nor give a logical pointer",
                  val_op_name(v, inst));
}

static bool is_memory_object(const struct val *v, uint32_t inst)
{
    return val_is_variable(v, inst) || val_opcode(v, inst) == SpvOpFunctionParameter;
}

void val_pointer_argument(struct val *v, uint32_t inst, uint32_t word, const struct val_type *type)
{
    uint32_t id = val_word(v, inst, word);
    bool variable = false;

    if (val_relaxed(v, RELAX_LOGICAL_POINTER))
        return;
    switch (type->storage) {
    case SpvStorageClassUniformConstant:
        return;
    case SpvStorageClassStorageBuffer:
        val_variable_pointer(v, inst, type);
        return;
    case SpvStorageClassWorkgroup:
        variable = val_has(v, SpvCapabilityVariablePointers);
        break;
    case SpvStorageClassFunction:
    case SpvStorageClassPrivate:
    case SpvStorageClassAtomicCounter:
    case SpvStorageClassTileImageEXT:
        break;
    default:
        val_error(v, VAL_POINTER_ARGUMENT, inst, "%s points into %s, so cannot be an argument",
                  val_name(v, id), val_storage_name(type->storage));
        return;
    }
    if (!variable && !is_memory_object(v, val_def(v, id)))
        val_error(v, VAL_POINTER_ARGUMENT, inst,
                  "the argument %s must be a variable or a parameter, not the result of %s",
                  val_name(v, id), val_op_name(v, val_def(v, id)));
}

/* The flow analysis */

/* What a pointer may be. For a function: its result. For a variable of pointers: its content. */
struct origin {
    uint32_t root; /* the variable that it points into; 0 if none is known; VAL_NONE if several */
    bool variable, in_matrix;
};

struct flow {
    struct val *v;
    struct origin *origins, *contents; /* by instruction */
    u32vec work;                       /* instructions; VAL_NONE minus that for a content */
};

static void join(struct flow *flow, uint32_t inst, bool content, struct origin from)
{
    struct origin *to = content ? &flow->contents[inst] : &flow->origins[inst];
    struct origin old = *to;

    if (from.root && from.root != to->root)
        to->root = to->root ? VAL_NONE : from.root;
    to->variable |= from.variable;
    to->in_matrix |= from.in_matrix;
    if (to->root != old.root || to->variable != old.variable || to->in_matrix != old.in_matrix)
        u32vec_push(flow->v->arena, &flow->work, content ? VAL_NONE - inst : inst);
}

static void pass_argument(struct flow *flow, uint32_t call, uint32_t id, struct origin origin)
{
    const struct val *v = flow->v;
    uint32_t inst = val_def(v, val_word(v, call, 3));

    for (uint32_t word = 4; word < val_word_count(v, call); word++) {
        while (val_opcode(v, ++inst) != SpvOpFunctionParameter)
            continue;
        if (val_word(v, call, word) == id)
            join(flow, inst, false, origin);
    }
}

static void follow_use(struct flow *flow, uint32_t def, uint32_t user)
{
    struct val *v = flow->v;
    struct origin origin = flow->origins[def];
    uint32_t opcode = val_opcode(v, user);

    if (opcode == SpvOpFunctionCall && val_opcode(v, def) != SpvOpFunction)
        pass_argument(flow, user, val_id(v, def), origin);
    else if (opcode == SpvOpReturnValue)
        join(flow, v->ix->functions.at[v->facts[user].function - 1].first, false, origin);
    else if (opcode == SpvOpStore && val_word(v, user, 2) == val_id(v, def))
        join(flow, val_pointer_root(v, val_word(v, user, 1)), true, origin);
    else if (v->facts[user].sort & SORT_LOGICAL_POINTER && opcode != SpvOpLoad &&
             opcode != SpvOpVariable)
        join(flow, user, false, origin);
}

static bool enters_matrix(const struct val *v, uint32_t inst)
{
    struct val_chain chain = val_chain(v, inst);
    const struct val_type *type = chain.untyped
                                      ? val_type(v, val_word(v, inst, chain.base - 1))
                                      : val_element(v, val_operand_type(v, inst, chain.base));

    for (uint32_t word = chain.indexes; chain.base && word < val_word_count(v, inst); word++) {
        uint64_t member = 0;

        if (type->is & TYPE_MATRIX)
            return true;
        val_constant(v, val_word(v, inst, word), &member);
        type = val_type(v, val_part(v, type, (uint32_t)member));
    }
    return false;
}

/* `loads` lists through `next_load` the loads of pointers from each variable. */
static void solve(struct flow *flow, const uint32_t *loads, const uint32_t *next_load)
{
    while (flow->work.count) {
        uint32_t item = VEC_POP(&flow->work);
        uint32_t count = 0;

        if (item > INDEX_MAX_WORDS) {
            for (uint32_t load = loads[VAL_NONE - item]; load; load = next_load[load])
                join(flow, load, false, flow->contents[VAL_NONE - item]);
            continue;
        }
        const uint32_t *users = val_users(flow->v, item, &count);
        for (uint32_t i = 0; i < count; i++)
            if (!i || users[i] != users[i - 1])
                follow_use(flow, item, users[i]);
    }
}

static void check_origin(struct val *v, uint32_t inst, struct origin origin)
{
    const struct val_type *pointee = val_element(v, val_result_type(v, inst));
    uint32_t opcode = val_opcode(v, inst);
    const char *problem = NULL;

    if (val_is_block_array(v, pointee))
        problem = "point to an array of blocks";
    else if (pointee->contains & TYPE_MATRIX)
        problem = "point to what is or holds a matrix";
    else if (origin.in_matrix)
        problem = "point into a matrix";
    else if ((opcode == SpvOpSelect || opcode == SpvOpPhi) && origin.root == VAL_NONE &&
             !val_has(v, SpvCapabilityVariablePointers))
        problem = "choose between buffers without the capability VariablePointers";
    if (problem)
        val_error(v, VAL_VARIABLE_POINTER, inst, "%s is a variable pointer, so cannot %s",
                  val_name(v, val_id(v, inst)), problem);
}

/* The word of a pointer that must not be a variable one, or 0. An untyped pointer shows only in its
 * uses that it points to a matrix. */
static uint32_t fixed_pointer_word(const struct val *v, uint32_t inst)
{
    switch (val_opcode(v, inst)) {
    case SpvOpArrayLength:
        return 3;
    case SpvOpUntypedArrayLengthKHR:
        return 4;
    case SpvOpLoad:
        return val_result_type(v, inst)->contains & TYPE_MATRIX ? 3 : 0;
    case SpvOpStore:
        return val_operand_type(v, inst, 2)->contains & TYPE_MATRIX ? 1 : 0;
    default:
        return val_chain(v, inst).untyped &&
                       val_type(v, val_word(v, inst, 3))->contains & TYPE_MATRIX
                   ? 4
                   : 0;
    }
}

static void check_variable_pointers(struct val *v, const struct origin *origins)
{
    for (uint32_t inst = 1; inst < v->ix->inst_count; inst++) {
        uint32_t word = fixed_pointer_word(v, inst);
        uint32_t pointer = word ? val_word(v, inst, word) : 0;

        if (origins[val_def(v, pointer)].variable)
            val_error(v, VAL_VARIABLE_POINTER, inst, "%s cannot take the variable pointer %s%s",
                      val_op_name(v, inst), val_name(v, pointer),
                      val_opcode(v, inst) == SpvOpArrayLength ? "" : " for this type");
        else if (origins[inst].variable && val_opcode(v, inst) != SpvOpFunction)
            check_origin(v, inst, origins[inst]);
    }
}

void val_variable_pointers(struct val *v)
{
    uint32_t inst_count = v->ix->inst_count;

    if (!v->has_variable_pointers || v->verdict->unloadable ||
        val_relaxed(v, RELAX_LOGICAL_POINTER))
        return;
    struct flow flow = {v,
                        ARENA_ZERO(v->arena, struct origin, inst_count),
                        ARENA_ZERO(v->arena, struct origin, inst_count),
                        {0}};
    uint32_t *loads = ARENA_ZERO(v->arena, uint32_t, inst_count);
    uint32_t *next_load = ARENA_NEW(v->arena, uint32_t, inst_count);

    for (uint32_t inst = 1; inst < inst_count; inst++) {
        if (!(v->facts[inst].sort & SORT_LOGICAL_POINTER))
            continue;
        join(&flow, inst, false,
             (struct origin){val_is_variable(v, inst) ? inst : 0, makes_variable_pointer(v, inst),
                             enters_matrix(v, inst)});
        if (val_opcode(v, inst) == SpvOpLoad) {
            uint32_t root = val_pointer_root(v, val_word(v, inst, 3));

            next_load[inst] = loads[root];
            loads[root] = inst;
        }
    }
    solve(&flow, loads, next_load);
    check_variable_pointers(v, flow.origins);
}
