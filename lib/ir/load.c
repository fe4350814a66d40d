/* load.c: builds the IR from the word index.
 *
 * Instruction n becomes value n, so a forward reference needs no fixing up. Decorations are read
 * first, since they are part of what makes two declarations equal.
 */
#include "ir/cfg.h"
#include "ir/constants.h"
#include "ir/continued.h"
#include "ir/debug.h"
#include "ir/decor.h"
#include "ir/table.h"
#include "ir/types.h"
#include "val/annotations.h"

struct loader {
    struct ir *ir;
    const struct index *ix;
    struct ir_function *function; /* that is open */
    uint32_t label;
    struct ir_location place;           /* that holds now */
    uint32_t location;                  /* its number */
    u32vec notes;                       /* waiting for an instruction to hang on */
    u32vec forward_users;               /* declarations that may name what comes later */
    uint32_t most_members, least_width; /* of any struct, and of any integer */
};

static uint32_t read_literal(struct ir *ir, const uint32_t *words, const uint8_t *kinds,
                             uint32_t *at, uint32_t end)
{
    uint32_t first = *at;

    while (*at + 1 < end && kinds[*at + 1] == KIND_MORE)
        ++*at;
    if (*at == first && kinds[first] != KIND_LiteralString)
        return ir_lit(ir, words[first]);
    return ir_lit_blob(ir, words + first, *at - first + 1);
}

/* Fills in an instruction's record, with the operands from word `first` on. */
static inline void read_record(struct loader *l, uint32_t inst, uint32_t first)
{
    struct ir *ir = l->ir;
    const struct index_inst *source = &l->ix->insts[inst];
    const uint32_t *words = l->ix->words + source->offset;
    const uint8_t *kinds = l->ix->kinds + source->offset;
    uint32_t end = source->word_count;

    VEC_RESERVE(ir->arena, &ir->pool, end);
    uint32_t *args = ir->pool.at + ir->pool.count;
    uint32_t count = 0;
    for (uint32_t at = first; at < end; at++)
        args[count++] = kind_is_id(kinds[at]) ? index_def(l->ix, words[at])
                                              : read_literal(ir, words, kinds, &at, end);

    struct ir_inst *record = ir_at(ir, inst);
    record->op = source->opcode;
    record->count = (uint16_t)count;
    record->type = ir_resolve(ir, index_def(l->ix, source->type));
    record->args = ir->pool.count;
    ir->pool.count += count;
}

static inline void read_operands(struct loader *l, uint32_t inst)
{
    read_record(l, inst, 1u + (l->ix->insts[inst].type != 0) + (l->ix->insts[inst].id != 0));
}

/* Decorations */

/* Whether a decoration's parameter would not be kept alive by its target. Validators let a value of
 * the code stand where a constant belongs, and let debug information be decorated. */
static bool may_die_first(const struct index *ix, uint32_t parameter, uint32_t target)
{
    if (opcode_is_ext_inst(ix->insts[target].opcode) &&
        debug_is_set(index_ext_set(ix, index_word(ix, target, 3))))
        return true;
    return parameter > ix->first_code && ix->insts[parameter].opcode != SpvOpFunction &&
           target > ix->first_code;
}

static void read_decoration(struct loader *l, uint32_t inst)
{
    struct ir *ir = l->ir;
    bool on_member = index_kinds(l->ix, inst)[2] != KIND_Decoration;
    uint32_t target = index_def(l->ix, index_word(l->ix, inst, 1));

    /* Without a member, the target's operand makes room for NO_MEMBER. */
    read_record(l, inst, on_member ? 2 : 1);
    if (!on_member)
        ir_set_arg(ir, inst, DECOR_MEMBER, ir_lit(ir, NO_MEMBER));
    for (uint32_t i = DECOR_PARAMETERS; i < ir_count(ir, inst); i++)
        if (ir_is_value(ir_arg(ir, inst, i)) && may_die_first(l->ix, ir_arg(ir, inst, i), target))
            return;
    decor_push(ir, target, inst);
}

/* A group may repeat or contradict what its target has, but OpDecorate may not. The search is
 * bounded, since a struct's list holds all its members'. */
static bool is_repeated(const struct ir *ir, uint32_t decoration, uint32_t target)
{
    enum { MOST_SEARCHED = 256 };
    uint32_t count = ir_count(ir, decoration), searched = 0;

    IR_EACH_DECORATION (ir, other, target) {
        if (ir_count(ir, other) == count &&
            memcmp(ir_args(ir, other), ir_args(ir, decoration), count * sizeof(uint32_t)) == 0)
            return true;
        if (ir_arg(ir, other, DECOR_MEMBER) == ir_arg(ir, decoration, DECOR_MEMBER) &&
            val_decorations_clash(ir_literal(ir, other, DECOR_KIND),
                                  ir_literal(ir, decoration, DECOR_KIND)))
            return true;
        if (++searched == MOST_SEARCHED)
            break;
    }
    return false;
}

/* Compilers have groups carry decorations to where they mean nothing and no validator looks. Once
 * flattened they would be errors. */
static bool is_misplaced(const struct loader *l, uint32_t decoration, uint32_t target,
                         bool on_member)
{
    const struct ir *ir = l->ir;
    uint32_t kind = ir_literal(ir, decoration, DECOR_KIND);
    uint32_t value =
        kind == SpvDecorationBuiltIn ? ir_literal(ir, decoration, DECOR_PARAMETERS) : 0;

    return on_member ? !val_decoration_suits_members(kind)
                     : !val_decoration_suits(l->ix, kind, value, target,
                                             ir_has_capability(ir, SpvCapabilityShader));
}

/* It may be needed, and yet only in a group does it leave the module valid for Vulkan. */
static bool stays_in_group(const struct loader *l, uint32_t decoration, uint32_t target)
{
    uint32_t type = index_def(l->ix, l->ix->insts[target].type);
    uint32_t opcode = l->ix->insts[type].opcode;

    return ir_op(l->ir, decoration) == SpvOpDecorate &&
           (opcode == SpvOpTypePointer || opcode == SpvOpTypeUntypedPointerKHR) &&
           val_decoration_is_for_opengl(ir_literal(l->ir, decoration, DECOR_KIND),
                                        index_word(l->ix, type, 2));
}

static void apply_group(struct loader *l, uint32_t inst)
{
    struct ir *ir = l->ir;
    const uint32_t *words = index_words(l->ix, inst);
    bool on_members = l->ix->insts[inst].opcode == SpvOpGroupMemberDecorate;

    for (uint32_t at = 2; at < l->ix->insts[inst].word_count; at += on_members ? 2 : 1) {
        IR_EACH_DECORATION (ir, decoration, index_def(l->ix, words[1])) {
            ir_spend(ir, 1);
            if (is_misplaced(l, decoration, index_def(l->ix, words[at]), on_members))
                continue;
            uint32_t copy = ir_copy(ir, decoration);
            if (on_members) {
                ir_at(ir, copy)->op = ir_op(ir, copy) == SpvOpDecorateString
                                          ? SpvOpMemberDecorateString
                                          : SpvOpMemberDecorate;
                ir_set_arg(ir, copy, DECOR_MEMBER, ir_lit(ir, words[at + 1]));
            } else if (stays_in_group(l, copy, index_def(l->ix, words[at]))) {
                ir_at(ir, copy)->op = SpvOpGroupDecorate;
            }
            if (!is_repeated(ir, copy, index_def(l->ix, words[at])))
                decor_push(ir, index_def(l->ix, words[at]), copy);
        }
    }
}

/* Backwards, so that each list comes out in the module's order. */
static void read_annotations(struct loader *l)
{
    u32vec groups = {0};

    for (uint32_t inst = l->ix->first_code - 1; inst > 0; inst--) {
        uint32_t opcode = l->ix->insts[inst].opcode;

        if (opcode == SpvOpGroupDecorate || opcode == SpvOpGroupMemberDecorate)
            u32vec_push(l->ir->scratch, &groups, inst);
        else if (grammar_op(opcode)->op_class == CLASS_Annotation && opcode != SpvOpDecorationGroup)
            read_decoration(l, inst);
    }
    for (uint32_t inst = 1; groups.count && l->ix->insts[inst].opcode == SpvOpCapability; inst++)
        ir_note_capability(l->ir, index_word(l->ix, inst, 1));
    VEC_EACH (inst, &groups)
        apply_group(l, inst);
}

/* Debug information */

static void move_to(struct loader *l, struct ir_location place)
{
    l->place = place;
    l->location =
        place.line || place.debug_line || place.scope ? debug_add_location(l->ir, place) : 0;
}

static void read_line(struct loader *l, uint32_t inst)
{
    struct ir_location place = l->place;

    place.line = l->ix->insts[inst].opcode == SpvOpLine ? inst : 0;
    read_operands(l, inst);
    move_to(l, place);
}

/* Whether a value is a debug instruction that says something of its place in the code. */
static bool is_positional(const struct ir *ir, uint32_t value)
{
    if (!debug_is_instruction(ir, value))
        return false;
    uint32_t number = ir_literal(ir, value, EXT_NUMBER);
    return number == DEBUG_SCOPE || number == DEBUG_NO_SCOPE || number == DEBUG_DECLARE ||
           number == DEBUG_VALUE || number == DEBUG_FUNCTION_DEFINITION || number == DEBUG_LINE ||
           number == DEBUG_NO_LINE;
}

/* A non-semantic instruction may have any operands, if only in a later version of its set. One that
 * names a place in the code cannot be kept up with it, and only a note can with a value. */
static void drop_operands_in_code(struct ir *ir, uint32_t inst, bool is_note, uint32_t first_unread)
{
    for (uint32_t i = EXT_OPERANDS; i < ir_count(ir, inst); i++) {
        uint32_t operand = ir_value_or_none(ir_arg(ir, inst, i));
        bool is_dropped = operand && operand < first_unread && ir_op(ir, operand) == IR_DEAD;

        if (is_positional(ir, operand) || (!is_note && (ir_is_local(ir, operand) || is_dropped)))
            ir_at(ir, inst)->count = (uint16_t)i;
    }
}

static void read_debug_instruction(struct loader *l, uint32_t inst)
{
    struct ir *ir = l->ir;
    struct ir_location place = l->place;
    uint32_t number = ir_literal(ir, inst, EXT_NUMBER);
    bool is_note = number == DEBUG_DECLARE || number == DEBUG_VALUE;
    uint32_t given_count = ir_count(ir, inst);

    drop_operands_in_code(ir, inst, is_note, inst);
    uint32_t count = ir_count(ir, inst);
    if (number == DEBUG_SCOPE || number == DEBUG_NO_SCOPE) {
        bool given = number == DEBUG_SCOPE;

        place.scope = given && count > EXT_OPERANDS ? ir_arg(ir, inst, EXT_OPERANDS) : 0;
        place.inlined_at =
            given && count > EXT_OPERANDS + 1 ? ir_arg(ir, inst, EXT_OPERANDS + 1) : 0;
        ir->debug_set = ir_arg(ir, inst, EXT_SET);
        move_to(l, place);
    } else if (number == DEBUG_LINE || number == DEBUG_NO_LINE) {
        place.debug_line = number == DEBUG_LINE && count > EXT_OPERANDS + 1 ? inst : 0;
        move_to(l, place);
    } else if (number == DEBUG_FUNCTION_DEFINITION) {
        l->function->debug_definition = inst;
    } else if (is_note) {
        ir_at(ir, inst)->location = l->location;
        if (count == given_count)
            u32vec_push(ir->scratch, &l->notes, inst);
    } else {
        u32vec_push(ir->arena, &ir->sections[SECTION_GLOBALS], inst);
    }
}

/* Declarations */

/* Whether the import is the first of its kind, or one that may be repeated. */
static bool read_import(struct loader *l, uint32_t inst)
{
    struct ir *ir = l->ir;
    enum ext_set set = index_ext_set(l->ix, l->ix->insts[inst].id);

    *ir_aux(ir, inst) = set;
    if (set == SET_GLSL && ir->glsl_set) {
        ir_replace(ir, inst, ir->glsl_set);
        return false;
    }
    if (set == SET_GLSL)
        ir->glsl_set = inst;
    if (debug_is_set(set) && !ir->notes) {
        ir->debug_set = inst;
        ir->notes = memset(ARENA_NEW(ir->arena, uint32_t, ir->value_capacity), 0,
                           ir->value_count * sizeof *ir->notes);
    }
    return true;
}

/* Whether a type holds, or points to, a pointer into Function or Private memory. */
static bool holds_own_pointer(const struct ir *ir, uint32_t type)
{
    for (uint32_t i = 0; i < ir_count(ir, type); i++) {
        uint32_t part = ir_arg(ir, type, i);

        if (ir_is_value(part) && type_is_pointer(ir, part) &&
            (type_storage(ir, part) == SpvStorageClassFunction ||
             type_storage(ir, part) == SpvStorageClassPrivate))
            return true;
    }
    return false;
}

/* Whether a global declaration stands, or gives way to an equal one. */
static bool read_global(struct ir *ir, uint32_t inst)
{
    uint32_t op = ir_op(ir, inst);

    ir->has_images |= op == SpvOpTypeImage || op == SpvOpTypeAccelerationStructureKHR;
    if (op >= SpvOpTypeArray && op <= SpvOpTypePointer)
        ir->stores_pointers |= holds_own_pointer(ir, inst);
    if (op == SpvOpTypeForwardPointer) {
        *ir_aux(ir, ir_arg(ir, inst, 0)) = true;
        return false;
    }
    if (op == SpvOpTypeStructContinuedINTEL || op == SpvOpConstantCompositeContinuedINTEL ||
        op == SpvOpSpecConstantCompositeContinuedINTEL)
        ir_give_up(ir, "a composite is continued without the capability for that");
    return !ir_is_interned(op) || ir_intern_declaration(ir, inst) == inst;
}

static enum ir_section section_of(const struct loader *l, uint32_t inst)
{
    uint32_t opcode = l->ix->insts[inst].opcode;

    if (inst > l->ix->first_code || l->ir->sections[SECTION_TRAILER].count ||
        opcode == SpvOpGraphEntryPointARM || opcode == SpvOpGraphARM)
        return SECTION_TRAILER;
    switch (opcode) {
    case SpvOpCapability:
        return SECTION_CAPABILITIES;
    case SpvOpExtension:
        return SECTION_EXTENSIONS;
    case SpvOpExtInstImport:
        return SECTION_IMPORTS;
    case SpvOpMemoryModel:
    case SpvOpSamplerImageAddressingModeNV:
        return SECTION_MEMORY_MODEL;
    case SpvOpEntryPoint:
        return SECTION_ENTRY_POINTS;
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId:
        return SECTION_MODES;
    case SpvOpName:
    case SpvOpMemberName:
        return SECTION_NAMES;
    case SpvOpModuleProcessed:
        return SECTION_PROCESSED;
    default:
        break;
    }
    switch (grammar_op(opcode)->op_class) {
    case CLASS_Debug:
        return SECTION_SOURCES;
    case CLASS_Annotation:
        return SECTION_ANNOTATIONS;
    default:
        return SECTION_GLOBALS;
    }
}

static void read_declaration(struct loader *l, uint32_t inst)
{
    struct ir *ir = l->ir;
    enum ir_section section = section_of(l, inst);

    if (section == SECTION_ANNOTATIONS)
        return;
    read_operands(l, inst);
    ir_at(ir, inst)->location = l->location;
    if (ir_op(ir, inst) == SpvOpTypeStruct)
        l->most_members = max_u32(l->most_members, ir_count(ir, inst));
    if (ir_op(ir, inst) == SpvOpTypeInt)
        l->least_width = min_u32(l->least_width, ir_literal(ir, inst, 0));
    if (ir_op(ir, inst) == SpvOpExtInstWithForwardRefsKHR)
        u32vec_push(ir->scratch, &l->forward_users, inst);
    if (section == SECTION_CAPABILITIES)
        ir_note_capability(ir, ir_literal(ir, inst, 0));
    if (section == SECTION_MODES &&
        ir_literal(ir, inst, 1) == SpvExecutionModeMaximallyReconvergesKHR)
        ir->maximal_reconvergence = true;
    if (ir_op(ir, inst) == SpvOpMemoryModel)
        ir->logical = ir_literal(ir, inst, 0) != SpvAddressingModelPhysical32 &&
                      ir_literal(ir, inst, 0) != SpvAddressingModelPhysical64;
    if ((section == SECTION_IMPORTS && !read_import(l, inst)) ||
        (section == SECTION_GLOBALS && !read_global(ir, inst)))
        return;
    u32vec_push(ir->arena, &ir->sections[section], inst);
}

/* Functions */

static void read_merge(struct loader *l, uint32_t inst)
{
    struct ir *ir = l->ir;
    const uint32_t *words = index_words(l->ix, inst);
    bool is_loop = l->ix->insts[inst].opcode == SpvOpLoopMerge;

    cfg_set_construct(ir, l->label, is_loop ? CONSTRUCT_LOOP : CONSTRUCT_IF,
                      index_def(l->ix, words[1]), is_loop ? index_def(l->ix, words[2]) : 0);
    read_record(l, inst, is_loop ? 3 : 2);
    ir_block(ir, l->label)->control = inst;
}

static void read_label(struct loader *l, uint32_t inst)
{
    struct ir *ir = l->ir;

    ir_at(ir, inst)->op = SpvOpLabel;
    cfg_start_block(ir, inst);
    if (!l->function->blocks.count)
        VEC_EACH (param, &l->function->params)
            ir_at(ir, param)->block = inst;
    u32vec_push(ir->arena, &l->function->blocks, inst);
    l->label = inst;
}

static inline void append(struct loader *l, uint32_t inst)
{
    struct ir *ir = l->ir;

    ir_at(ir, inst)->location = l->location;
    ir_link(ir, inst, l->label);
    if (ir_op_may_name_function(ir_op(ir, inst)))
        u32vec_push(ir->arena, &ir->callers, inst);
    VEC_EACH (note, &l->notes)
        debug_add_note(ir, note, inst);
    l->notes.count = 0;
}

/* Such an instruction, a call for one, has no value to take its place when it goes. */
static bool is_foreign_void(const struct ir *ir, uint32_t operand, uint32_t user)
{
    return ir_is_local(ir, operand) && ir_op(ir, ir_type(ir, operand)) == SpvOpTypeVoid &&
           ir_ext_set(ir, operand) != ir_ext_set(ir, user);
}

/* Whether it names a block or a void result, which the passes could not keep for it; a function,
 * which inlining could put after it; an instruction that stands between functions, and so comes out
 * after all the code; or one that was dropped. */
static bool names_what_moves(const struct loader *l, uint32_t inst)
{
    for (uint32_t i = EXT_OPERANDS; i < ir_count(l->ir, inst); i++) {
        uint32_t operand = ir_value_or_none(ir_arg(l->ir, inst, i));

        if (ir_op(l->ir, operand) == SpvOpLabel || ir_op(l->ir, operand) == SpvOpFunction ||
            is_foreign_void(l->ir, operand, inst))
            return true;
        if (operand > l->ix->first_code && operand < inst && !ir_is_local(l->ir, operand) &&
            opcode_is_ext_inst(l->ix->insts[operand].opcode))
            return true;
    }
    return false;
}

static void read_ext_inst(struct loader *l, uint32_t inst)
{
    const uint32_t *words = index_words(l->ix, inst);
    enum ext_set set = (enum ext_set) * ir_aux(l->ir, index_def(l->ix, words[3]));

    if (set == SET_GLSL) {
        read_record(l, inst, 5);
        ir_at(l->ir, inst)->op = (uint16_t)(IR_FIRST_GLSL + words[4]);
    } else {
        read_operands(l, inst);
    }
    if (debug_is_set(set))
        read_debug_instruction(l, inst);
    else if (set != SET_GLSL && grammar_set_is_nonsemantic(set) && names_what_moves(l, inst))
        ir_at(l->ir, inst)->op = IR_DEAD;
    else
        append(l, inst);
}

static void read_code(struct loader *l, uint32_t inst)
{
    struct ir *ir = l->ir;
    uint32_t opcode = l->ix->insts[inst].opcode;

    switch (opcode) {
    case SpvOpNop:
        break;
    case SpvOpLabel:
        read_label(l, inst);
        break;
    case SpvOpSelectionMerge:
    case SpvOpLoopMerge:
        read_merge(l, inst);
        break;
    case SpvOpExtInst:
        read_ext_inst(l, inst);
        break;
    case SpvOpExtInstWithForwardRefsKHR:
        /* It is non-semantic, and in the IR a value comes before its users. */
        ir_at(ir, inst)->op = IR_DEAD;
        break;
    case SpvOpUndef:
        read_operands(l, inst);
        ir_replace(ir, inst, constant_undef(ir, ir_type(ir, inst)));
        break;
    case SpvOpFunctionParameter:
        read_operands(l, inst);
        u32vec_push(ir->arena, &l->function->params, inst);
        ir->code_size++;
        break;
    case SpvOpFunctionEnd:
        l->function = NULL;
        l->notes.count = 0; /* no code follows them */
        move_to(l, (struct ir_location){0});
        break;
    default:
        read_operands(l, inst);
        append(l, inst);
        if (opcode >= SpvOpSampledImage && opcode <= SpvOpImageQuerySamples) {
            uint32_t image = ir_arg(ir, inst, 0);

            ir->shares_handles |=
                ir_op(ir, image) == SpvOpLoad && ir_at(ir, image)->block != l->label;
        }
        if (opcode == SpvOpSwitch && ir_block(ir, l->label)->construct)
            ir_block(ir, l->label)->construct = CONSTRUCT_SWITCH;
        if (l->location && grammar_op(opcode)->traits & OP_TERMINATOR)
            move_to(l, (struct ir_location){0});
        /* Its two types may have become one. */
        if (opcode == SpvOpCopyLogical && ir_type(ir, ir_arg(ir, inst, 0)) == ir_type(ir, inst))
            ir_at(ir, inst)->op = SpvOpCopyObject;
        break;
    }
}

/* Memory, composites, arithmetic, atomics and phis: none has a string or a wide number, or
 * needs more than a record in its block. Nor does a branch, unless it ends a source location. */
static inline bool is_usual(uint32_t opcode, uint32_t location)
{
    return (opcode >= SpvOpConvertFToU && opcode <= SpvOpPhi) ||
           (opcode >= SpvOpVariable && opcode <= SpvOpTranspose) ||
           (opcode - SpvOpBranch <= 1 && !location);
}

/* Reads usual instructions from `first` on, in a module whose ids are dense. All its state is in
 * local variables, since a store to the pool could change any in memory. Returns the one that it
 * stopped at. */
APART static uint32_t read_usual_run(struct loader *l, uint32_t first)
{
    struct ir *ir = l->ir;
    const struct index_inst *source = l->ix->insts + first;

    VEC_RESERVE(ir->arena, &ir->pool, l->ix->word_count - source->offset);
    const uint32_t *words = l->ix->words, *defs = l->ix->defs;
    const uint8_t *kinds = l->ix->kinds;
    struct ir_inst *record = ir_at(ir, first);
    uint32_t *pool = ir->pool.at, used = ir->pool.count;
    uint32_t inst = first, label = l->label, location = l->location;

    /* A function ends with an instruction that is not usual. */
    for (; is_usual(source->opcode, location); source++, record++, inst++) {
        size_t at = source->offset + 1 + (source->type != 0) + (source->id != 0);
        size_t end = source->offset + source->word_count, next = used;

        for (; at < end; at++) {
            if (kind_is_id(kinds[at]))
                pool[next++] = defs[words[at]];
            else if (words[at] <= UINT16_MAX)
                pool[next++] = IR_LITERAL_TAG | words[at];
            else
                goto stopped;
        }
        record->op = source->opcode;
        record->count = (uint16_t)(next - used);
        record->type = ir_resolve(ir, defs[source->type]);
        record->args = used;
        record->prev = inst - 1;
        record->next = inst + 1;
        record->block = label;
        record->location = location;
        used = (uint32_t)next;
    }
stopped:
    if (inst > first) {
        ir_at(ir, first)->prev = ir_prev(ir, label);
        ir_at(ir, ir_prev(ir, label))->next = first;
        ir_at(ir, inst - 1)->next = label;
        ir_at(ir, label)->prev = inst - 1;
    }
    ir->pool.count = used;
    ir->code_size += inst - first;
    return inst;
}

static void read_instructions(struct loader *l)
{
    struct ir *ir = l->ir;
    uint32_t function_count = 0;

    for (uint32_t inst = 1; inst < l->ix->inst_count; inst++) {
        if (l->function && is_usual(l->ix->insts[inst].opcode, l->location) && !l->notes.count &&
            !l->ix->sparse_defs.count)
            inst = read_usual_run(l, inst);
        uint32_t opcode = l->ix->insts[inst].opcode;

        if (opcode == SpvOpLine || opcode == SpvOpNoLine) {
            read_line(l, inst);
        } else if (l->function) {
            read_code(l, inst);
        } else if (opcode == SpvOpFunction) {
            read_operands(l, inst);
            ir_at(ir, inst)->location = l->location;
            l->function = ir_add_function(ir, inst);
            VEC_RESERVE(ir->arena, &l->function->blocks,
                        l->ix->functions.at[function_count].block_count);
            function_count++;
        } else if (opcode != SpvOpNop) {
            read_declaration(l, inst);
        }
    }
}

/* The passes take an index as signed, so a member's number must not fill a narrow one. */
static void widen_member_indexes(struct ir *ir, uint32_t inst)
{
    uint32_t op = ir_op(ir, inst);
    bool has_element = op == SpvOpPtrAccessChain || op == SpvOpInBoundsPtrAccessChain;

    if (!has_element && !ir_is_chain(ir, inst))
        return;
    uint32_t type = type_pointee(ir, ir_type(ir, ir_arg(ir, inst, 0)));
    for (uint32_t i = 1 + has_element; i < ir_count(ir, inst); i++) {
        uint32_t index = ir_arg(ir, inst, i);

        if (ir_op(ir, type) == SpvOpTypeStruct && constant_index(ir, index) == NOT_AN_INDEX)
            ir_set_arg(ir, inst, i, constant_uint(ir, (uint32_t)constant_bits(ir, index)));
        type = type_element(ir, type, constant_index(ir, ir_arg(ir, inst, i)));
    }
}

static uint32_t count_names(const struct index *ix)
{
    uint32_t count = 0;

    for (uint32_t inst = 1; inst < ix->first_code; inst++)
        count += ix->insts[inst].opcode == SpvOpName || ix->insts[inst].opcode == SpvOpMemberName;
    return count;
}

/* Far more than any module needs: it only ends a runaway. */
enum { BUDGET_PER_WORD = 2000, LEAST_BUDGET = 20 * 1000 * 1000 };

void ir_load(struct ir *ir, struct arena *arena, struct arena *scratch, const struct index *source)
{
    *ir = (struct ir){
        .arena = arena,
        .scratch = scratch,
        .output = arena,
        .source = source,
        .version = source->version,
        .budget = LEAST_BUDGET + (int64_t)source->word_count * BUDGET_PER_WORD,
    };
    ir_join_continued(ir);
    source = ir->source;
    struct loader l = {.ir = ir, .ix = source, .least_width = 32};
    uint32_t count = source->inst_count, name_count = count_names(source);

    /* What leaves little room unused comes first, on the pages that the validator has touched. */
    ir_table_init(&ir->interned, arena, source->first_code - name_count);
    VEC_RESERVE(arena, &ir->sections[SECTION_NAMES], name_count);
    VEC_RESERVE(arena, &ir->sections[SECTION_GLOBALS], source->first_code - name_count);
    VEC_RESERVE(arena, &ir->blobs, source->first_code);
    ir_reserve(ir, count + 32);
    ir->value_count = count;
    memset(ir->insts, 0, count * sizeof *ir->insts);
    memset(ir->forward, 0, count * sizeof *ir->forward);
    memset(ir->uses, 0, count * sizeof *ir->uses);
    memset(ir->touched, 0, count * sizeof *ir->touched);
    memset(ir->tags, 0, count * sizeof *ir->tags);
    VEC_RESERVE(arena, &ir->pool, source->word_count + 256);
    VEC_RESERVE(arena, &ir->blocks, source->blocks.count * 2);
    VEC_PUSH(arena, &ir->locations, (struct ir_location){0});

    read_annotations(&l);
    read_instructions(&l);
    VEC_EACH (user, &l.forward_users)
        drop_operands_in_code(ir, user, false, count);
    if (l.most_members > UINT64_C(1) << l.least_width >> 1)
        for (uint32_t inst = source->first_code; inst < count; inst++)
            widen_member_indexes(ir, inst);
    ir->structured = ir_has_capability(ir, SpvCapabilityShader);
}
