/* debug.c: the core instructions that name things and source lines. */
#include "val/phases.h"

void val_check_member_name(struct val *v, uint32_t inst)
{
    uint32_t id = val_word(v, inst, 1);
    const struct val_type *type = val_type(v, id);

    if (!(type->is & TYPE_STRUCT))
        val_error(v, VAL_MEMBER_NAME, inst, "%s is not a struct type", val_name(v, id));
    else if (val_word(v, inst, 2) >= type->count)
        val_error(v, VAL_MEMBER_NAME, inst, "there is no member %u: %s has %u",
                  val_word(v, inst, 2), val_name(v, id), type->count);
}

void val_check_source_continued(struct val *v, uint32_t inst)
{
    uint32_t before = val_opcode(v, inst - 1);

    if (before != SpvOpSource && before != SpvOpSourceContinued)
        val_error(v, VAL_SOURCE_CONTINUED, inst, "OpSourceContinued follows %s, not an OpSource",
                  val_op_name(v, inst - 1));
}

void val_check_line(struct val *v, uint32_t inst)
{
    uint32_t id = val_word(v, inst, 1);

    if (val_def_opcode(v, id) != SpvOpString)
        val_error(v, VAL_LINE_FILE, inst, "the File %s is not an OpString", val_name(v, id));
}
