/* types.c: the declarations of numbers, composites, pointers and function types. */
#include "val/phases.h"

/* Checks that a word names a type of none of these classes. */
static bool expect_part(struct val *v, uint32_t inst, uint32_t word, uint32_t forbidden)
{
    uint32_t id = val_word(v, inst, word);
    const struct val_type *part = val_type(v, id);

    if (!part->is)
        return val_error(v, VAL_ID_NOT_TYPE, inst, "%s is not a type", val_name(v, id));
    if (part->inst > inst && !(part->is & TYPE_POINTER))
        return val_error(v, VAL_ID_FORWARD, inst, "%s is used before it is defined",
                         val_name(v, id));
    if (part->is & TYPE_FUNCTION && !val_has(v, SpvCapabilityFunctionPointersINTEL))
        return val_error(v, VAL_FUNCTION_TYPE_USE, inst,
                         "the function type %s can be used only by OpFunction", val_name(v, id));
    return !(part->is & forbidden) ||
           val_error(v, VAL_TYPE_PART, inst, "%s cannot be made of %s, an %s", val_op_name(v, inst),
                     val_name(v, id), val_op_name(v, part->inst));
}

static bool same_operands(const struct val *v, uint32_t inst, uint32_t other)
{
    const uint32_t *words = index_words(v->ix, inst);
    const uint32_t *others = index_words(v->ix, other);

    return words[0] == others[0] &&
           memcmp(words + 2, others + 2, (val_word_count(v, inst) - 2) * sizeof *words) == 0;
}

void val_unique_type(struct val *v, uint32_t inst)
{
    const uint32_t *words = index_words(v->ix, inst);
    uint64_t hash = words[0];

    if (v->types[v->facts[inst].as_type].is & (TYPE_ARRAYS | TYPE_STRUCT | TYPE_POINTER) ||
        val_opcode(v, inst) == SpvOpTypeNodePayloadArrayAMDX)
        return;
    for (uint32_t word = 2; word < val_word_count(v, inst); word++)
        hash = hash_mix(hash, words[word]);
    uint32_t *first = map_put(v->arena, &v->unique_types, hash);
    while (*first && !same_operands(v, inst, *first))
        first = map_put(v->arena, &v->unique_types, ++hash);
    if (*first)
        val_error(v, VAL_TYPE_DUPLICATE, inst,
                  "%s is the same type as %s; only aggregates and pointers may be declared twice",
                  val_name(v, words[1]), val_name(v, val_id(v, *first)));
    else
        *first = inst;
}

static bool has_16_bit_storage(const struct val *v)
{
    return val_has(v, SpvCapabilityStorageBuffer16BitAccess) ||
           val_has(v, SpvCapabilityStoragePushConstant16) ||
           val_has(v, SpvCapabilityStorageInputOutput16) ||
           val_has(v, SpvCapabilityWorkgroupMemoryExplicitLayout16BitAccessKHR);
}

/* The capability that a scalar type lacks, or NULL. "" if none would do. */
static const char *int_needs(const struct val *v, uint32_t width)
{
    if (width == 8)
        return val_has(v, SpvCapabilityInt8) || val_has(v, SpvCapabilityStorageBuffer8BitAccess) ||
                       val_has(v, SpvCapabilityStoragePushConstant8) ||
                       val_has(v, SpvCapabilityWorkgroupMemoryExplicitLayout8BitAccessKHR)
                   ? NULL
                   : "Int8, or one for 8-bit storage";
    if (width == 16)
        return val_has(v, SpvCapabilityInt16) || has_16_bit_storage(v)
                   ? NULL
                   : "Int16, or one for 16-bit storage";
    if (width == 64)
        return val_has(v, SpvCapabilityInt64) ? NULL : "Int64";
    if ((width && val_has(v, SpvCapabilityArbitraryPrecisionIntegersINTEL)) ||
        (width == 4 && val_has(v, SpvCapabilityInt4TypeINTEL)))
        return NULL;
    return "";
}

static const char *float_needs(const struct val *v, uint32_t width)
{
    if (width == 16)
        return val_has(v, SpvCapabilityFloat16) || val_has(v, SpvCapabilityFloat16Buffer) ||
                       has_16_bit_storage(v) || v->amd_half_float
                   ? NULL
                   : "Float16, Float16Buffer, or one for 16-bit storage";
    if (width == 64)
        return val_has(v, SpvCapabilityFloat64) ? NULL : "Float64";
    return "";
}

static void check_width(struct val *v, uint32_t inst, const char *kind, const char *needs)
{
    uint32_t width = val_word(v, inst, 2);

    if (width == 32 || !needs)
        return;
    if (*needs)
        val_error(v, VAL_NEEDS_CAPABILITY, inst, "%s of %u bits needs the capability %s", kind,
                  width, needs);
    else
        val_error(v, VAL_TYPE_WIDTH, inst, "%s cannot have %u bits", kind, width);
}

void val_check_type_int(struct val *v, uint32_t inst)
{
    uint32_t signedness = val_word(v, inst, 3);
    /* As spirv-val does, let a kernel's other widths be signed. */
    bool signless = val_has(v, SpvCapabilityKernel) && val_word(v, inst, 2) == 32;

    check_width(v, inst, "an integer", int_needs(v, val_word(v, inst, 2)));
    if (signedness > !signless)
        val_error(v, VAL_TYPE_SIGNEDNESS, inst, "Signedness is %u, but must be 0%s", signedness,
                  signless ? " with the capability Kernel" : " or 1");
}

void val_check_type_float(struct val *v, uint32_t inst)
{
    uint32_t width = val_word(v, inst, 2);
    uint32_t encoding = val_word(v, inst, 3);
    uint32_t wanted = encoding == SpvFPEncodingBFloat16KHR ? 16 : 8;

    if (val_word_count(v, inst) == 3)
        check_width(v, inst, "an IEEE float", float_needs(v, width));
    else if (width != wanted)
        val_error(v, VAL_TYPE_WIDTH, inst, "the float has %u bits, but its encoding has %u", width,
                  wanted);
}

/* Checks that a word names an integer constant whose value, unless specialized, is positive. */
static bool expect_length(struct val *v, uint32_t inst, uint32_t word)
{
    uint32_t id = val_word(v, inst, word);
    const struct val_type *type = val_type_of(v, id);
    uint64_t length = 1;

    if (!val_is_constant(v, id) || !(type->is & TYPE_INT))
        return val_error(v, VAL_TYPE_LENGTH, inst, "the length %s is not an integer constant",
                         val_name(v, id));
    val_constant(v, id, &length);
    return (length && !val_is_negative(v, id)) ||
           val_error(v, VAL_TYPE_LENGTH, inst, "the length %s is %s, but must be at least 1",
                     val_name(v, id), length ? "negative" : "0");
}

void val_check_type_vector(struct val *v, uint32_t inst)
{
    uint32_t count = val_word(v, inst, 3);
    uint32_t pointers = val_has(v, SpvCapabilityMaskedGatherScatterINTEL) ? TYPE_POINTER : 0;

    if (!expect_part(v, inst, 2, ~(TYPE_SCALAR | pointers)))
        return;
    if (val_opcode(v, inst) != SpvOpTypeVector) {
        if (expect_length(v, inst, 3) && val_expect(v, inst, 3, TYPE_INT, 32, 0) &&
            !val_has(v, SpvCapabilityLongVectorEXT))
            expect_part(v, inst, 2, TYPE_BOOL);
    } else if (count < 2u - val_has(v, SpvCapabilityLongVectorEXT)) {
        val_error(v, VAL_TYPE_LENGTH, inst, "a vector cannot have %u components", count);
    } else if (count > 4 && !val_has(v, SpvCapabilityLongVectorEXT) &&
               !((count == 8 || count == 16) && val_has(v, SpvCapabilityVector16))) {
        val_error(v, VAL_NEEDS_CAPABILITY, inst,
                  "a vector of %u components needs the capability %sLongVectorEXT", count,
                  count == 8 || count == 16 ? "Vector16 or " : "");
    }
}

void val_check_type_matrix(struct val *v, uint32_t inst)
{
    const struct val_type *column = val_type(v, val_word(v, inst, 2));
    uint32_t count = val_word(v, inst, 3);

    if (!expect_part(v, inst, 2, 0))
        return;
    if (!(column->is & TYPE_FLOATVEC) || column->opcode != SpvOpTypeVector)
        val_error(v, VAL_TYPE_PART, inst, "the Column Type %s is not an OpTypeVector of floats",
                  val_name(v, column->id));
    else if (column->count < 2 || column->count > 4)
        val_error(v, VAL_TYPE_LENGTH, inst, "a column has 2, 3 or 4 components, not %u",
                  column->count);
    else if (count < 2 || count > 4)
        val_error(v, VAL_TYPE_LENGTH, inst, "a matrix has 2, 3 or 4 columns, not %u", count);
}

void val_check_type_array(struct val *v, uint32_t inst)
{
    if (expect_part(v, inst, 2, TYPE_VOID) && val_opcode(v, inst) == SpvOpTypeArray)
        expect_length(v, inst, 3);
}

void val_check_type_struct(struct val *v, uint32_t inst)
{
    const struct val_type *type = &v->types[v->facts[inst].as_type];
    const uint32_t *limits = v->options->limits;

    for (uint32_t member = 0; member < type->count; member++)
        expect_part(v, inst, 2 + member, TYPE_VOID);
    if (type->count > limits[LIMIT_STRUCT_MEMBERS])
        val_error(v, VAL_LIMIT_STRUCT, inst, "the struct has %u members, but the limit is %u",
                  type->count, limits[LIMIT_STRUCT_MEMBERS]);
    if (type->depth - 1 == limits[LIMIT_STRUCT_DEPTH])
        val_error(v, VAL_LIMIT_STRUCT, inst, "structs are nested %u deep, but the limit is %u",
                  type->depth, limits[LIMIT_STRUCT_DEPTH]);
}

void val_check_type_pointer(struct val *v, uint32_t inst)
{
    expect_part(v, inst, 3, 0);
}

void val_check_type_function(struct val *v, uint32_t inst)
{
    uint32_t count = val_word_count(v, inst) - 3;
    uint32_t limit = v->options->limits[LIMIT_FUNCTION_ARGS];

    for (uint32_t word = 2; word < val_word_count(v, inst); word++)
        expect_part(v, inst, word, word > 2 ? TYPE_VOID : 0);
    if (count > limit)
        val_error(v, VAL_LIMIT_PARAMETERS, inst,
                  "the function type has %u parameters, but the limit is %u", count, limit);
}

void val_check_forward_pointer(struct val *v, uint32_t inst)
{
    uint32_t id = val_word(v, inst, 1);
    const struct val_type *type = val_type(v, id);

    if (!(type->is & TYPE_POINTER))
        val_error(v, VAL_ID_NOT_TYPE, inst, "%s is not a pointer type", val_name(v, id));
    else if (type->inst < inst || map_get(&v->forward_pointers, id) != inst)
        val_error(v, VAL_FORWARD_POINTER, inst, "%s is declared more than once, or too late",
                  val_name(v, id));
    else if (type->storage != val_word(v, inst, 2))
        val_error(v, VAL_FORWARD_POINTER, inst, "the storage class is %s, but %s has %s",
                  val_storage_name(val_word(v, inst, 2)), val_name(v, id),
                  val_storage_name(type->storage));
    else if (!(val_element(v, type)->is & TYPE_STRUCT))
        val_error(v, VAL_FORWARD_POINTER, inst, "%s is declared ahead, so must point to a struct",
                  val_name(v, id));
}

static bool same_offset(const struct val *v, const struct val_type *a, const struct val_type *b,
                        uint32_t member)
{
    const struct val_decoration *one = val_member_decoration(v, a->id, member, SpvDecorationOffset);
    const struct val_decoration *two = val_member_decoration(v, b->id, member, SpvDecorationOffset);

    return !one || !two || one->value == two->value;
}

/* Whether two different types match at their top level. Lists the pairs of their parts. */
static bool match_level(struct val *v, const struct val_type *a, const struct val_type *b,
                        enum val_match match, u32vec *pairs)
{
    uint32_t both = a->is & b->is;
    uint32_t part_count = both & TYPE_STRUCT ? a->count : 1;

    if (both & TYPE_STRUCT
            ? a->count != b->count
            : !(both & TYPE_ARRAY) || val_word(v, a->inst, 3) != val_word(v, b->inst, 3))
        return false;
    for (uint32_t part = 0; part < part_count; part++) {
        if (match == MATCH_LAYOUT && both & TYPE_STRUCT && !same_offset(v, a, b, part))
            return false;
        u32vec_push(v->arena, pairs, val_word(v, a->inst, 2 + part));
        u32vec_push(v->arena, pairs, val_word(v, b->inst, 2 + part));
    }
    return true;
}

bool val_types_match(struct val *v, const struct val_type *a, const struct val_type *b,
                     enum val_match match)
{
    u32vec pairs = {0};

    if (!match_level(v, a, b, match, &pairs))
        return false;
    while (pairs.count) {
        uint32_t second = VEC_POP(&pairs);
        uint32_t first = VEC_POP(&pairs);

        /* Each pair is compared once in a module. After a mismatch the marks are not to be trusted.
         */
        if (first != second &&
            !(*map_put(v->arena, &v->matched[match], map_key(first, second)))++ &&
            !match_level(v, val_type(v, first), val_type(v, second), match, &pairs)) {
            v->matched[match] = (struct map){0};
            return false;
        }
    }
    return true;
}

void val_note_confusion(struct val *v, const struct val_type *a, const struct val_type *b)
{
    if (a->is & b->is & TYPE_POINTER && a->element && b->element) {
        a = val_element(v, a);
        b = val_element(v, b);
    }
    bool are_integers = a->opcode == b->opcode && a->count == b->count && a->width == b->width &&
                        val_type(v, a->component)->is & val_type(v, b->component)->is & TYPE_INT;

    v->verdict->unloadable |= a != b && !are_integers && !val_types_match(v, a, b, MATCH_LOGICALLY);
}
