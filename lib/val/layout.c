/* layout.c: the order of a module's sections, and of the instructions in a function.
 *
 * Also records the function and block of each instruction. One error hides the others that it may
 * cause, so only the first in each function, and the first outside them, is reported.
 */
#include <DebugInfo.h>
#include <NonSemanticShaderDebugInfo100.h>

#include "val/phases.h"

enum section {
    SECTION_CAPABILITIES,
    SECTION_EXTENSIONS,
    SECTION_IMPORTS,
    SECTION_MEMORY_MODEL,
    SECTION_ADDRESSING_MODE,
    SECTION_ENTRY_POINTS,
    SECTION_MODES,
    SECTION_SOURCE,
    SECTION_NAMES,
    SECTION_PROCESSES,
    SECTION_ANNOTATIONS,
    SECTION_DECLARATIONS,
    SECTION_CODE,
    SECTION_GRAPHS,
    /* These are not sections, but say where an instruction may be. */
    PLACE_DECLARATIONS_OR_BLOCK,
    PLACE_FROM_DECLARATIONS_ON, /* between functions too */
    PLACE_FUNCTION,             /* in a block or not */
    PLACE_ANYWHERE,
};

static const char *const section_names[] = {
    "capabilities",
    "extensions",
    "instruction set imports",
    "memory model",
    "addressing mode",
    "entry points",
    "execution modes",
    "strings and source",
    "names",
    "processes",
    "annotations",
    "types, constants and variables",
    "functions",
    "graphs",
};

static bool is_old_debug_set(enum ext_set set)
{
    return set == SET_DEBUG || set == SET_OPENCL_DEBUG;
}

static enum section ext_inst_place(const struct val *v, uint32_t inst)
{
    enum ext_set set = index_ext_set(v->ix, val_word(v, inst, 3));

    if (!is_old_debug_set(set) && set != SET_SHADER_DEBUG)
        return grammar_set_is_nonsemantic(set) ? PLACE_FROM_DECLARATIONS_ON : SECTION_CODE;
    switch (val_word(v, inst, 4)) {
    case DebugInfoDebugScope:
    case DebugInfoDebugNoScope:
    case DebugInfoDebugDeclare:
    case DebugInfoDebugValue:
    case NonSemanticShaderDebugInfo100DebugLine:
    case NonSemanticShaderDebugInfo100DebugNoLine:
    case NonSemanticShaderDebugInfo100DebugFunctionDefinition:
        return PLACE_FUNCTION;
    default:
        return SECTION_DECLARATIONS;
    }
}

static inline enum section section_of(const struct val *v, uint32_t inst)
{
    switch (val_opcode(v, inst)) {
    case SpvOpCapability:
    case SpvOpConditionalCapabilityINTEL:
        return SECTION_CAPABILITIES;
    case SpvOpExtension:
    case SpvOpConditionalExtensionINTEL:
        return SECTION_EXTENSIONS;
    case SpvOpExtInstImport:
        return SECTION_IMPORTS;
    case SpvOpMemoryModel:
        return SECTION_MEMORY_MODEL;
    case SpvOpSamplerImageAddressingModeNV:
        return SECTION_ADDRESSING_MODE;
    case SpvOpEntryPoint:
    case SpvOpConditionalEntryPointINTEL:
        return SECTION_ENTRY_POINTS;
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId:
        return SECTION_MODES;
    case SpvOpString:
    case SpvOpSource:
    case SpvOpSourceContinued:
    case SpvOpSourceExtension:
        return SECTION_SOURCE;
    case SpvOpName:
    case SpvOpMemberName:
        return SECTION_NAMES;
    case SpvOpModuleProcessed:
        return SECTION_PROCESSES;
    case SpvOpTypeForwardPointer:
    case SpvOpTypeStructContinuedINTEL:
    case SpvOpConstantCompositeContinuedINTEL:
    case SpvOpSpecConstantCompositeContinuedINTEL:
    case SpvOpGraphConstantARM:
    case SpvOpAsmTargetINTEL:
    case SpvOpAsmINTEL:
        return SECTION_DECLARATIONS;
    case SpvOpVariable:
    case SpvOpUntypedVariableKHR:
    case SpvOpUndef:
    case SpvOpPoisonKHR:
        return PLACE_DECLARATIONS_OR_BLOCK;
    case SpvOpLine:
    case SpvOpNoLine:
        return PLACE_FROM_DECLARATIONS_ON;
    case SpvOpAliasDomainDeclINTEL:
    case SpvOpAliasScopeDeclINTEL:
    case SpvOpAliasScopeListDeclINTEL:
        return PLACE_ANYWHERE;
    case SpvOpGraphEntryPointARM:
    case SpvOpGraphARM:
    case SpvOpGraphInputARM:
    case SpvOpGraphSetOutputARM:
    case SpvOpGraphEndARM:
        return SECTION_GRAPHS;
    case SpvOpExtInst:
    case SpvOpExtInstWithForwardRefsKHR:
        return ext_inst_place(v, inst);
    default:
        break;
    }
    const struct grammar_op *op = grammar_op(val_opcode(v, inst));
    if (op->traits & (OP_TYPE | OP_CONSTANT))
        return SECTION_DECLARATIONS;
    return op->op_class == CLASS_Annotation ? SECTION_ANNOTATIONS : SECTION_CODE;
}

/* A short cut for most of a block: memory accesses, and everything from composites to atomics. */
static bool is_plain_code(uint32_t opcode)
{
    return (opcode >= SpvOpImageTexelPointer && opcode <= SpvOpInBoundsPtrAccessChain) ||
           (opcode >= SpvOpVectorExtractDynamic && opcode <= SpvOpAtomicXor);
}

static bool is_line(const struct val *v, uint32_t inst)
{
    return val_opcode(v, inst) == SpvOpLine || val_opcode(v, inst) == SpvOpNoLine;
}

/* Whether an instruction may stand among the variables or the phis at the start of a block. */
static bool is_transparent(const struct val *v, uint32_t inst)
{
    return is_line(v, inst) || (opcode_is_ext_inst(val_opcode(v, inst)) &&
                                is_old_debug_set(index_ext_set(v->ix, val_word(v, inst, 3))));
}

static bool check_merge_position(struct val *v, uint32_t inst)
{
    bool loop = val_opcode(v, inst) == SpvOpLoopMerge;
    uint32_t next = inst + 1 < v->ix->inst_count ? val_opcode(v, inst + 1) : SpvOpNop;

    return next == SpvOpBranchConditional || next == (loop ? SpvOpBranch : SpvOpSwitch) ||
           val_error(v, VAL_MERGE_POSITION, inst,
                     "%s must come right before OpBranchConditional or %s", val_op_name(v, inst),
                     loop ? "OpBranch" : "OpSwitch");
}

/* Checks the block that starts at `label`. Returns the instruction after it, or 0 on an error. */
static uint32_t check_block(struct val *v, uint32_t label, uint32_t end, uint32_t block, bool first)
{
    bool at_start = true;

    v->facts[label].block = block;
    for (uint32_t inst = label + 1; inst < end; inst++) {
        uint32_t opcode = val_opcode(v, inst);

        v->facts[inst].block = block;
        if (is_plain_code(opcode)) {
            at_start = false;
            continue;
        }
        enum section section = section_of(v, inst);
        if (section < SECTION_CODE || section == SECTION_GRAPHS)
            return val_error(v, VAL_SECTION_ORDER, inst,
                             "%s belongs with the %s, not in a function", val_op_name(v, inst),
                             section_names[section]);
        if (opcode == SpvOpLabel || opcode == SpvOpFunctionEnd)
            break;
        if (opcode == SpvOpFunctionParameter)
            return val_error(v, VAL_FUNCTION_LAYOUT, inst,
                             "a parameter must follow its OpFunction");
        if (opcode == SpvOpPhi) {
            if (first || !at_start)
                return val_error(v, VAL_PHI_POSITION, inst, "%s",
                                 first ? "the first block of a function cannot have an OpPhi"
                                       : "OpPhi must come before the block's other instructions");
        } else if (val_is_variable(v, inst)) {
            if (!first || !at_start)
                return val_error(v, VAL_VARIABLE_POSITION, inst,
                                 "variables must come first in the first block of their function");
        } else if (opcode == SpvOpLoopMerge || opcode == SpvOpSelectionMerge) {
            if (!check_merge_position(v, inst))
                return 0;
        } else if (grammar_op(opcode)->traits & OP_TERMINATOR) {
            return inst + 1;
        } else {
            at_start = at_start && is_transparent(v, inst);
        }
    }
    return val_error(v, VAL_BLOCK_END, label, "block %s does not end with a branch or a return",
                     val_name(v, val_id(v, label)));
}

static bool check_function(struct val *v, uint32_t place)
{
    const struct index_function *function = &v->ix->functions.at[place];
    uint32_t block_count = 0;

    for (uint32_t inst = function->first; inst < function->end; inst++)
        v->facts[inst].function = place + 1;
    for (uint32_t inst = function->first + 1; inst < function->end;) {
        uint32_t opcode = val_opcode(v, inst);

        if (opcode == SpvOpFunctionEnd)
            return true;
        if (opcode == SpvOpLabel) {
            block_count++;
            inst = check_block(v, inst, function->end, function->first_block + block_count,
                               block_count == 1);
            if (!inst)
                return false;
        } else if ((opcode == SpvOpFunctionParameter && !block_count) || is_line(v, inst) ||
                   section_of(v, inst) == PLACE_FUNCTION) {
            inst++;
        } else {
            return val_error(v, VAL_FUNCTION_LAYOUT, inst, "%s is outside any block: %s",
                             val_op_name(v, inst),
                             block_count ? "the last one has ended" : "no OpLabel comes before it");
        }
    }
    return val_error(v, VAL_FUNCTION_LAYOUT, function->first, "function %s has no OpFunctionEnd",
                     val_name(v, val_id(v, function->first)));
}

static bool may_be_in_graph(const struct val *v, uint32_t inst)
{
    return opcode_is_ext_inst(val_opcode(v, inst)) || val_opcode(v, inst) == SpvOpCompositeExtract;
}

/* Checks an instruction outside functions, and moves on to its section. */
static bool check_global(struct val *v, uint32_t inst, enum section *current)
{
    enum section section = section_of(v, inst);

    if (section == PLACE_ANYWHERE || (*current == SECTION_GRAPHS && may_be_in_graph(v, inst)))
        return true;
    if (section == SECTION_CODE || section == PLACE_FUNCTION)
        return val_error(v, VAL_FUNCTION_LAYOUT, inst, "%s must be in a function",
                         val_op_name(v, inst));
    if (section == PLACE_FROM_DECLARATIONS_ON && *current > SECTION_DECLARATIONS)
        return true;
    if (section > SECTION_GRAPHS)
        section = SECTION_DECLARATIONS;
    if (section < *current)
        return val_error(v, VAL_SECTION_ORDER, inst,
                         "%s belongs with the %s, which come before the %s", val_op_name(v, inst),
                         section_names[section], section_names[*current]);
    if (section == SECTION_MEMORY_MODEL && *current == section)
        return val_error(v, VAL_MEMORY_MODEL_COUNT, inst, "the module has a second OpMemoryModel");
    if (section == SECTION_ANNOTATIONS)
        u32vec_push(v->arena, &v->annotations, inst);
    else if (section == SECTION_MODES)
        u32vec_push(v->arena, &v->modes, inst);
    else if (section == SECTION_DECLARATIONS)
        v->type_count += (grammar_op(val_opcode(v, inst))->traits & OP_TYPE) != 0;
    *current = section;
    return true;
}

static bool has_memory_model(const struct val *v)
{
    for (uint32_t inst = 1; inst < v->ix->inst_count; inst++)
        if (val_opcode(v, inst) == SpvOpMemoryModel)
            return true;
    return false;
}

void val_layout(struct val *v)
{
    const struct index *ix = v->ix;
    enum section current = SECTION_CAPABILITIES;
    bool in_order = true;
    bool seen_definition = false;

    if (!has_memory_model(v))
        val_error(v, VAL_MEMORY_MODEL_COUNT, 0, "the module has no OpMemoryModel");
    for (uint32_t inst = 1, place = 0; inst < ix->inst_count;) {
        if (val_opcode(v, inst) != SpvOpFunction) {
            in_order = in_order && check_global(v, inst, &current);
            inst++;
            continue;
        }
        const struct index_function *function = &ix->functions.at[place];
        if (current == SECTION_GRAPHS)
            val_error(v, VAL_SECTION_ORDER, inst, "functions must come before the graphs");
        current = SECTION_CODE;
        if (!check_function(v, place++))
            in_order = false;
        else if (seen_definition && !function->block_count)
            val_error(v, VAL_SECTION_ORDER, inst,
                      "a function without a body must come before those that have one");
        seen_definition |= function->block_count != 0;
        inst = function->end;
    }
}
