/* debug_positions.c: the lines and columns of debug instructions lie within the source text. */
#include <NonSemanticShaderDebugInfo100.h>

#include "val/operations.h"
#include "val/phases.h"

#define DEBUG(name) NonSemanticShaderDebugInfo100Debug##name

struct sources {
    VEC(u32vec) lengths; /* of each line of each source, without its line break */
    struct map places;   /* by the id of a DebugSource: 1 + its place in `lengths` */
    bool open;           /* the last line of the last source has no line break yet */
};

static void add_text(struct val *v, struct sources *sources, uint32_t string_id)
{
    u32vec *lengths = &VEC_LAST(&sources->lengths);

    for (const char *at = index_string(v->ix, val_def(v, string_id), 2); *at;) {
        size_t length = strcspn(at, "\n");

        if (!sources->open)
            u32vec_push(v->arena, lengths, 0);
        sources->open = !at[length];
        VEC_LAST(lengths) += (uint32_t)length - (length && at[length - 1] == '\r');
        at += length + !sources->open;
    }
}

static void check_position(struct val *v, const struct sources *sources, uint32_t inst,
                           uint32_t source_word, uint32_t line_word, uint32_t column_word)
{
    uint32_t place = map_get(&sources->places, val_word(v, inst, source_word));
    const u32vec *lengths = place ? &sources->lengths.at[place - 1] : NULL;

    if (!lengths || !lengths->count)
        return;
    uint32_t line = val_debug_number(v, inst, line_word);
    uint32_t column = val_debug_number(v, inst, column_word);
    if (!line || line == VAL_NONE || column == VAL_NONE)
        return;
    if (line > lengths->count)
        val_operand_error(v, VAL_DEBUG_POSITION, inst, line_word,
                          "is %u, but the source has %u lines", line, lengths->count);
    else if (column > lengths->at[line - 1] + 1)
        val_operand_error(v, VAL_DEBUG_POSITION, inst, column_word,
                          "is %u, but line %u has %u characters", column, line,
                          lengths->at[line - 1]);
}

static void check_instruction(struct val *v, struct sources *sources, uint32_t inst)
{
    switch (val_word(v, inst, 4)) {
    case DEBUG(Source):
        VEC_PUSH(v->arena, &sources->lengths, (u32vec){0});
        *map_put(v->arena, &sources->places, val_id(v, inst)) = sources->lengths.count;
        sources->open = false;
        add_text(v, sources, val_word(v, inst, 6));
        break;
    case DEBUG(SourceContinued):
        if (sources->lengths.count)
            add_text(v, sources, val_word(v, inst, 5));
        break;
    case DEBUG(Line):
        check_position(v, sources, inst, 5, 6, 8);
        check_position(v, sources, inst, 5, 7, 9);
        break;
    case DEBUG(LexicalBlock):
        check_position(v, sources, inst, 5, 6, 7);
        break;
    case DEBUG(TypeTemplateParameter):
        check_position(v, sources, inst, 8, 9, 10);
        break;
    case DEBUG(Typedef):
    case DEBUG(TypeEnum):
    case DEBUG(TypeComposite):
    case DEBUG(TypeMember):
    case DEBUG(GlobalVariable):
    case DEBUG(LocalVariable):
    case DEBUG(FunctionDeclaration):
    case DEBUG(Function):
        check_position(v, sources, inst, 7, 8, 9);
        break;
    default:
        break;
    }
}

static bool is_debug_set(const struct val *v, uint32_t import_id)
{
    enum ext_set set = index_ext_set(v->ix, import_id);

    return set == SET_SHADER_DEBUG || set == SET_OPENCL_DEBUG;
}

void val_debug_positions(struct val *v)
{
    struct sources sources = {0};
    bool imported = false;

    for (uint32_t inst = 1; inst < v->ix->inst_count && val_opcode(v, inst) != SpvOpMemoryModel;
         inst++)
        imported |= is_debug_set(v, val_id(v, inst));
    for (uint32_t inst = 1; imported && inst < v->ix->inst_count; inst++)
        if (opcode_is_ext_inst(val_opcode(v, inst)) && is_debug_set(v, val_word(v, inst, 3)))
            check_instruction(v, &sources, inst);
}
