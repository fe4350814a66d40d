/* composites.c: making composites, taking them apart, and choosing between values. */
#include "val/phases.h"

static bool check_count(struct val *v, uint32_t inst, uint64_t count, uint32_t wanted)
{
    return !wanted || count == wanted ||
           val_error(v, VAL_CONSTITUENTS, inst, "%s is given %llu parts, but %s has %u",
                     val_op_name(v, inst), (unsigned long long)count,
                     val_name(v, val_word(v, inst, 1)), wanted);
}

static bool check_constituent(struct val *v, uint32_t inst, uint32_t word, uint32_t wanted)
{
    uint32_t id = val_word(v, inst, word);

    return val_type_of(v, id)->id == wanted ||
           val_error(v, VAL_CONSTITUENTS, inst, "constituent %u, %s, has type %s, but needs %s",
                     word - 3, val_name(v, id), val_name(v, val_type_of(v, id)->id),
                     val_name(v, wanted));
}

/* One constituent for each part of the Result Type. */
static void check_parts(struct val *v, uint32_t inst, const struct val_type *type)
{
    uint32_t count = val_word_count(v, inst) - 3;

    if (type->is & TYPE_STRUCT && !type->count && count)
        val_error(v, VAL_CONSTITUENTS, inst, "the struct %s has no members", val_name(v, type->id));
    else if (check_count(v, inst, count, type->is & TYPE_COOP ? 1 : type->count))
        for (uint32_t n = 0; n < count; n++)
            if (!check_constituent(v, inst, 3 + n, val_part(v, type, n)))
                return;
}

static void check_vector_parts(struct val *v, uint32_t inst, const struct val_type *type)
{
    uint64_t count = 0;
    bool known = true;

    for (uint32_t word = 3; word < val_word_count(v, inst); word++) {
        const struct val_type *part = val_operand_type(v, inst, word);
        bool is_vector = part->is & TYPE_VECTOR && part->element == type->element;

        if (!is_vector && !check_constituent(v, inst, word, type->element))
            return;
        count += is_vector ? part->count : 1;
        known &= !is_vector || part->count;
    }
    if (val_word_count(v, inst) < 5 && type->opcode == SpvOpTypeVector &&
        !val_has(v, SpvCapabilityLongVectorEXT))
        val_error(v, VAL_CONSTITUENTS, inst, "a vector needs at least two constituents");
    else if (known)
        check_count(v, inst, count, type->count);
}

/* A tensor's constituents are its slices along the first dimension. */
static void check_tensor_parts(struct val *v, uint32_t inst, const struct val_type *type)
{
    uint32_t shape = val_def(v, val_word(v, type->inst, 4));
    uint32_t rank = val_word_count(v, shape) - 3;
    uint64_t length = 0;

    if (!shape) {
        val_error(v, VAL_RESULT_TYPE, inst, "the tensor type %s has no shape",
                  val_name(v, type->id));
        return;
    }
    if ((val_opcode(v, shape) != SpvOpConstantComposite &&
         val_opcode(v, shape) != SpvOpSpecConstantComposite) ||
        (val_constant(v, val_word(v, shape, 3), &length) &&
         !check_count(v, inst, val_word_count(v, inst) - 3, (uint32_t)length)))
        return;
    for (uint32_t word = 3; word < val_word_count(v, inst); word++) {
        const struct val_type *part = val_operand_type(v, inst, word);
        uint32_t slice = val_def(v, val_word(v, part->inst, 4));
        bool fits = rank == 1 ? part->id == type->element
                              : part->is & TYPE_TENSOR && part->element == type->element &&
                                    val_word_count(v, slice) == rank + 2;

        for (uint32_t n = 1; fits && n < rank; n++)
            fits = val_may_be_equal(v, val_word(v, shape, 3 + n), val_word(v, slice, 2 + n));
        if (!fits)
            val_error(v, VAL_CONSTITUENTS, inst,
                      "constituent %u has type %s, which is not a slice of %s", word - 3,
                      val_name(v, part->id), val_name(v, type->id));
    }
}

void val_check_construct(struct val *v, uint32_t inst)
{
    const struct val_type *type = val_result_type(v, inst);
    bool constant = val_opcode(v, inst) != SpvOpCompositeConstruct;

    if (type->is & TYPE_VECTOR && !constant)
        check_vector_parts(v, inst, type);
    else if (type->is & TYPE_TENSOR && constant)
        check_tensor_parts(v, inst, type);
    else if (val_expect(v, inst, 1, TYPE_COMPOSITE & ~TYPE_RUNTIME_ARRAY, 0, 0))
        check_parts(v, inst, type);
}

void val_check_replicate(struct val *v, uint32_t inst)
{
    const struct val_type *type = val_result_type(v, inst);
    uint32_t count = type->is & TYPE_STRUCT ? type->count : 1;

    if (type->is & TYPE_TENSOR ||
        !val_expect(v, inst, 1, TYPE_COMPOSITE & ~TYPE_RUNTIME_ARRAY, 0, 0))
        return;
    for (uint32_t n = 0; n < count; n++)
        if (!check_constituent(v, inst, 3, val_part(v, type, n)))
            return;
}

bool val_index_count(struct val *v, uint32_t inst, uint32_t count, uint32_t limit)
{
    return count <= limit ||
           val_error(v, VAL_LIMIT_INDEXES, inst, "%s has %u indexes, but the limit is %u",
                     val_op_name(v, inst), count, limit);
}

bool val_report_index(struct val *v, uint32_t inst, const struct val_type *type, uint64_t index)
{
    if (!(type->is & TYPE_COMPOSITE))
        return val_error(v, VAL_COMPOSITE_INDEX, inst,
                         "an index remains, but %s is not a composite", val_name(v, type->id));
    return val_error(v, VAL_COMPOSITE_INDEX, inst, "index %llu is out of bounds: %s has %u parts",
                     (unsigned long long)index, val_name(v, type->id), type->count);
}

/* The type that the indexes after the composite at `word` lead to, or 0. */
static uint32_t follow_indexes(struct val *v, uint32_t inst, uint32_t word)
{
    enum { MAX_INDEXES = 255 };
    const uint32_t *words = index_words(v->ix, inst);
    const struct val_type *type = val_type_of(v, words[word++]);
    uint32_t word_count = val_word_count(v, inst);

    if (word == word_count)
        return val_error(v, VAL_COMPOSITE_INDEX, inst, "%s needs at least one index",
                         val_op_name(v, inst));
    val_index_count(v, inst, word_count - word, MAX_INDEXES);
    for (; word < word_count; word++) {
        if (!(type->is & TYPE_COMPOSITE) ||
            (words[word] >= type->count && (type->count || type->is & TYPE_STRUCT)))
            return val_report_index(v, inst, type, words[word]);
        type = val_type(v, val_part(v, type, words[word]));
    }
    return type->id;
}

void val_check_extract(struct val *v, uint32_t inst)
{
    uint32_t part = follow_indexes(v, inst, val_first_operand(v, inst));

    if (part)
        val_expect_type(v, inst, 1, part);
}

void val_check_insert(struct val *v, uint32_t inst)
{
    uint32_t object = val_first_operand(v, inst);
    uint32_t part = follow_indexes(v, inst, object + 1);

    if (part)
        val_expect_type(v, inst, object, part);
}

void val_check_shuffle(struct val *v, uint32_t inst)
{
    uint32_t first = val_first_operand(v, inst);
    const struct val_type *a = val_operand_type(v, inst, first);
    const struct val_type *b = val_operand_type(v, inst, first + 1);
    uint64_t count = (uint64_t)a->count + b->count;

    if (!check_count(v, inst, val_word_count(v, inst) - first - 2, val_result_type(v, inst)->count))
        return;
    if (!val_has(v, SpvCapabilityLongVectorEXT) &&
        (a->traits | b->traits | val_result_type(v, inst)->traits) & HAS_ID_VECTOR)
        val_error(v, VAL_OPERAND_TYPE, inst, "cooperative vectors cannot be shuffled");
    for (uint32_t word = first + 2; word < val_word_count(v, inst); word++) {
        uint32_t component = val_word(v, inst, word);

        if (component >= count && component != UINT32_MAX && a->count && b->count)
            val_error(v, VAL_COMPOSITE_INDEX, inst,
                      "component %u is out of bounds: the two vectors have %llu", component,
                      (unsigned long long)count);
    }
}

void val_check_copy_logical(struct val *v, uint32_t inst)
{
    const struct val_type *type = val_result_type(v, inst);
    const struct val_type *source = val_operand_type(v, inst, 3);

    val_note_confusion(v, type, source);
    if (type == source)
        val_error(v, VAL_COPY_LOGICAL, inst, "both types are %s; use OpCopyObject",
                  val_name(v, type->id));
    else if (!val_types_match(v, type, source, MATCH_LOGICALLY))
        val_error(v, VAL_COPY_LOGICAL, inst, "%s does not logically match the Result Type %s",
                  val_name(v, source->id), val_name(v, type->id));
}

void val_check_chosen_type(struct val *v, uint32_t inst)
{
    const struct val_type *type = val_result_type(v, inst);

    if (type->is & (TYPE_IMAGE | TYPE_SAMPLER | TYPE_SAMPLED_IMAGE) &&
        !val_has(v, SpvCapabilityBindlessTextureNV) &&
        !(val_opcode(v, inst) == SpvOpPhi && val_relaxed(v, RELAX_BEFORE_LEGALIZATION)))
        val_error(v, VAL_CHOSEN_IMAGE, inst, "%s cannot choose between values of %s, an %s",
                  val_op_name(v, inst), val_name(v, type->id), val_op_name(v, type->inst));
}

void val_check_select(struct val *v, uint32_t inst)
{
    const struct val_type *type = val_result_type(v, inst);
    uint32_t first = val_first_operand(v, inst);
    const struct val_type *condition = val_operand_type(v, inst, first);
    uint32_t classes = TYPE_SCALAR | TYPE_VECTOR | TYPE_POINTER | TYPE_IMAGE | TYPE_SAMPLER |
                       TYPE_SAMPLED_IMAGE |
                       (v->minor >= 4 ? TYPE_MATRIX | TYPE_ARRAY | TYPE_STRUCT : 0u);

    if (!val_expect(v, inst, 1, classes, 0, 0) || (condition->is & TYPE_BOOL && v->minor >= 4))
        return;
    if (!(type->is & TYPE_VECTOR))
        val_expect(v, inst, first, TYPE_BOOL, 0, 0);
    else
        val_expect(v, inst, first, TYPE_BOOLVEC, 0, condition->count ? type->count : 0);
}

void val_check_abort(struct val *v, uint32_t inst)
{
    const struct val_type *type = val_type(v, val_word(v, inst, 1));
    const struct val_type *message = val_operand_type(v, inst, 2);

    if (type != message && !val_types_match(v, type, message, MATCH_LOGICALLY))
        val_error(v, VAL_COPY_LOGICAL, inst, "%s does not logically match the Message Type %s",
                  val_name(v, message->id), val_name(v, val_word(v, inst, 1)));
}
