/* signature.c: checks operand types against the signatures of opcodes.tsv. */
#include "val/phases.h"

/* Wider classes come first, and take their bits out of the mask. */
static const struct {
    uint32_t classes;
    const char *name;
} class_names[] = {
    {TYPE_COMPOSITE, "composite"},
    {TYPE_NUMBERS, "numerical scalar or vector"},
    {TYPE_SCALAR, "scalar"},
    {TYPE_VECTOR, "vector"},
    {TYPE_COOP, "cooperative matrix"},
    {TYPE_BOOLS, "Boolean scalar or vector"},
    {TYPE_INTS, "integer scalar or vector"},
    {TYPE_FLOATS, "float scalar or vector"},
    {TYPE_BOOL, "Boolean scalar"},
    {TYPE_INT, "integer scalar"},
    {TYPE_FLOAT, "float scalar"},
    {TYPE_BOOLVEC, "Boolean vector"},
    {TYPE_INTVEC, "integer vector"},
    {TYPE_FLOATVEC, "float vector"},
    {TYPE_MATRIX, "matrix"},
    {TYPE_INTCOOP, "integer cooperative matrix"},
    {TYPE_FLOATCOOP, "float cooperative matrix"},
    {TYPE_ARRAY, "array"},
    {TYPE_RUNTIME_ARRAY, "runtime array"},
    {TYPE_STRUCT, "struct"},
    {TYPE_POINTER, "pointer"},
    {TYPE_VOID, "void"},
    {TYPE_FUNCTION, "function"},
    {TYPE_IMAGE, "image"},
    {TYPE_SAMPLER, "sampler"},
    {TYPE_SAMPLED_IMAGE, "sampled image"},
    {TYPE_ACCELERATION, "acceleration structure"},
    {TYPE_RAY_QUERY, "ray query"},
    {TYPE_HIT_OBJECT, "hit object"},
    {TYPE_EVENT, "event"},
    {TYPE_DEVICE_EVENT, "device event"},
    {TYPE_QUEUE, "queue"},
    {TYPE_PIPE, "pipe"},
    {TYPE_RESERVE_ID, "reservation id"},
    {TYPE_TENSOR, "tensor"},
    {TYPE_OTHER, "opaque type"},
};

static void print_classes(struct text *text, uint32_t classes)
{
    const char *separator = "";

    for (size_t i = 0; i < COUNT_OF(class_names); i++) {
        if ((classes & class_names[i].classes) != class_names[i].classes)
            continue;
        classes &= ~class_names[i].classes;
        text_printf(text, "%s%s %s", separator, strchr("aeio", *class_names[i].name) ? "an" : "a",
                    class_names[i].name);
        separator = " or ";
    }
}

/* "a float vector of 3 or 4 components of 32 bits" */
static const char *describe_term(struct val *v, const struct signature_term *term)
{
    struct text text = {.arena = v->arena};
    const char *separator = " of ";

    text_add(&text, term->flags & TERM_PTR ? "a pointer to " : "");
    if (term->classes)
        print_classes(&text, term->classes);
    else
        text_add(&text, "a type");
    for (uint32_t counts = term->counts; counts; counts &= counts - 1, separator = " or ")
        text_printf(&text, "%s%u", separator, bits_lowest(counts));
    text_add(&text, term->counts ? " components" : "");
    separator = " of ";
    for (uint32_t widths = term->widths; widths; widths &= widths - 1, separator = " or ")
        text_printf(&text, "%s%u", separator, 8u << bits_lowest(widths));
    text_add(&text, term->widths ? " bits" : "");
    text_add(&text, term->flags & TERM_UNSIGNED ? " with Signedness 0" : "");
    return text_string(&text);
}

COLD static bool report(struct val *v, uint32_t inst, uint32_t word, const char *wanted)
{
    const struct val_type *type = val_type_at(v, inst, word);

    if (word == 1 && v->ix->insts[inst].type)
        return val_error(v, VAL_RESULT_TYPE, inst, "the Result Type of %s is %s, but must be %s",
                         val_op_name(v, inst), val_name(v, type->id), wanted);
    return val_error(v, VAL_OPERAND_TYPE, inst, "%s of %s has %s%s, but needs %s",
                     val_operand_name(v, inst, word), val_op_name(v, inst),
                     type->is ? "type " : "no type", type->is ? val_name(v, type->id) : "", wanted);
}

static inline bool fits(const struct val_type *type, const struct signature_term *term)
{
    return (!term->classes || type->is & term->classes) &&
           (!term->widths || (is_power_of_two(type->width) && type->width / 8 & term->widths)) &&
           (!term->counts || (type->count < 32 && term->counts >> type->count & 1)) &&
           !(term->flags & TERM_UNSIGNED && type->is_signed);
}

bool val_may_be_equal(const struct val *v, uint32_t id, uint32_t other_id)
{
    uint64_t value, other;

    return !val_constant(v, id, &value) || !val_constant(v, other_id, &other) || value == other;
}

bool val_same_shape(const struct val *v, const struct val_type *a, const struct val_type *b,
                    uint32_t last_word)
{
    if (a->opcode != b->opcode)
        return false;
    for (uint32_t word = 3; word <= last_word; word++)
        if (!val_may_be_equal(v, val_word(v, a->inst, word), val_word(v, b->inst, word)))
            return false;
    return true;
}

static bool same_count(const struct val *v, const struct val_type *a, const struct val_type *b)
{
    if ((a->is | b->is) & TYPE_COOP)
        return val_same_shape(v, a, b, 6);
    return val_same_count(a, b);
}

/* NULL if `type` relates to `other` as the flags ask; else what it should be, up to a type's name.
 */
static inline const char *relate(const struct val *v, uint32_t flags, const struct val_type *type,
                                 const struct val_type *other)
{
    if (flags & TERM_IS_COMPONENT && type->id != other->component)
        return "the component type of ";
    if (type == other)
        return NULL;
    if (flags & TERM_SAME_TYPE)
        return "";
    if (flags & TERM_SAME_COUNT && !same_count(v, type, other))
        return other->is & TYPE_COOP ? "the scope, size and use of " : "as many components as ";
    if (flags & TERM_SAME_WIDTH && type->width != other->width)
        return "the component width of ";
    if (flags & TERM_SAME_COMPONENT && type->component != other->component)
        return "the component type of ";
    return NULL;
}

bool val_term(struct val *v, uint32_t inst, uint32_t word, const struct signature_term *term,
              const struct val_type *type, uint32_t first_word)
{
    if (term->flags & TERM_PTR) {
        if (!(type->is & TYPE_POINTER))
            return report(v, inst, word, describe_term(v, term));
        if (!type->element)
            return true;
        type = val_element(v, type);
    }
    if (!fits(type, term))
        return report(v, inst, word, describe_term(v, term));
    if (!term->flags)
        return true;

    const struct val_type *other = term->other
                                       ? val_operand_type(v, inst, first_word + term->other - 1)
                                       : val_result_type(v, inst);
    const char *wanted = relate(v, term->flags, type, other);
    if (wanted)
        return report(v, inst, word,
                      arena_printf(v->arena, "%s%s%s", term->flags & TERM_PTR ? "to point to " : "",
                                   wanted, val_name(v, other->id)));
    return !(term->flags & TERM_CONST) || val_is_constant(v, val_word(v, inst, word)) ||
           val_error(v, VAL_OPERAND_CONSTANT, inst, "%s of %s must be a constant, but %s is not",
                     val_operand_name(v, inst, word), val_op_name(v, inst),
                     val_name(v, val_word(v, inst, word)));
}

bool val_expect(struct val *v, uint32_t inst, uint32_t word, uint32_t classes, uint32_t width,
                uint32_t count)
{
    if (val_type_is(val_type_at(v, inst, word), classes, width, count))
        return true;
    struct signature_term term = {.classes = classes,
                                  .counts = count && count < 32 ? 1u << count : 0,
                                  .widths = (uint8_t)(width / 8)};
    return report(v, inst, word, describe_term(v, &term));
}

bool val_expect_type(struct val *v, uint32_t inst, uint32_t word, uint32_t type_id)
{
    return val_type_at(v, inst, word)->id == type_id || report(v, inst, word, val_name(v, type_id));
}

bool val_expect_pointer(struct val *v, uint32_t inst, uint32_t word, bool untyped)
{
    return val_type_at(v, inst, word)->opcode ==
               (untyped ? SpvOpTypeUntypedPointerKHR : SpvOpTypePointer) ||
           report(v, inst, word, untyped ? "an untyped pointer" : "an OpTypePointer");
}

bool val_expect_storage(struct val *v, uint32_t inst, uint32_t word, uint32_t storage)
{
    uint32_t actual = val_type_at(v, inst, word)->storage;

    return val_expect(v, inst, word, TYPE_POINTER, 0, 0) &&
           (actual == storage ||
            val_error(v, VAL_POINTER_STORAGE, inst, "%s of %s points into %s, but needs %s",
                      val_operand_name(v, inst, word), val_op_name(v, inst),
                      val_storage_name(actual), val_storage_name(storage)));
}
