/* block_layout.c: Vulkan's "Offset and Stride Assignment" for memory with an explicit layout.
 *
 * Variables and pointers ask for a set of rules on their types. One pass back through the types
 * hands that down to their parts, and one pass forward measures and checks each type from the
 * measures of its parts. So a type is looked at once for each set, however often it is used.
 */
#include <stdlib.h>

#include "val/interface.h"

enum rules { RULES_EXTENDED, RULES_BASE, RULES_SCALAR, RULES_COUNT };

static const char *const rule_names[] = {
    [RULES_EXTENDED] = "the rules for uniform buffers",
    [RULES_BASE] = "the rules for storage buffers",
    [RULES_SCALAR] = "the scalar rules",
};

/* An array stands for all its levels, and leaves out its innermost element, since the measures of
 * a matrix depend on the member that holds it. */
struct measure {
    uint64_t size;      /* of an array: the offset of its last innermost element */
    uint64_t room;      /* of an array: the most bytes that an innermost element can have */
    uint32_t alignment; /* of an array: the largest power of two that divides all its strides */
    uint16_t straddles; /* bit n: a vector straddles if the type starts n bytes past a 16th */
};

struct request {
    uint32_t user;    /* an instruction that needs the type laid out by these rules, or 0 */
    uint32_t storage; /* VAL_NONE for the message of OpAbortKHR */
    bool whole;       /* the type itself starts the memory */
};

/* The decorations of a member. */
struct placement {
    uint32_t member;
    uint64_t offset;
    bool has_offset, offset_known, has_stride, row_major, column_major;
    uint32_t matrix_stride;
    struct measure measure;
};

struct layout {
    struct val *v;
    struct request *requests[RULES_COUNT]; /* by type place; NULL until the first */
    enum rules rules;
    bool relaxed;             /* vectors need only their scalar alignment */
    uint32_t handle_bytes;    /* of a bindless image or sampler, or 0 */
    struct measure *measures; /* by type place, under `rules` */
    VEC(struct placement) members;
};

static uint64_t round_up(uint64_t offset, uint32_t alignment)
{
    return (offset + alignment - 1) / alignment * alignment;
}

/* Sizes stop at a bound that no offset reaches, so that their sums cannot wrap. */
static uint64_t bounded(uint64_t size)
{
    return size >> 40 ? UINT64_C(1) << 40 : size;
}

PRINTF_LIKE(4)
static void fault(const struct layout *l, enum val_rule rule, const struct val_type *type,
                  const char *format, ...)
{
    struct val *v = l->v;
    const struct request *request = &l->requests[l->rules][val_type_place(v, type)];
    struct text cause = {.arena = v->arena};
    va_list args;

    va_start(args, format);
    text_vprintf(&cause, format, args);
    va_end(args);
    val_error(v, rule, type->inst, "%s; %s puts %s in %s, under %s", text_string(&cause),
              val_id(v, request->user) ? val_inst_name(v, request->user)
                                       : val_op_name(v, request->user),
              val_name(v, type->id),
              request->storage == VAL_NONE ? "a message" : val_storage_name(request->storage),
              rule_names[l->rules]);
}

/* Measures */

static uint32_t aggregate_alignment(const struct layout *l, uint32_t alignment)
{
    return l->rules == RULES_EXTENDED ? max_u32(alignment, 16) : alignment;
}

static uint32_t vector_alignment(const struct layout *l, uint32_t scalar_bytes, uint32_t count)
{
    return scalar_bytes * (l->rules == RULES_SCALAR || count < 2 ? 1 : count == 2 ? 2 : 4);
}

static uint32_t scalar_bytes(const struct val_type *type)
{
    return max_u32(type->width / 8, 1);
}

/* The mask `straddles` of a part, for a whole that holds it at `offset`. */
static uint16_t shifted(uint16_t straddles, uint64_t offset)
{
    return (uint16_t)((straddles | (uint32_t)straddles << 16) >> offset % 16);
}

static uint16_t vector_straddles(uint64_t size)
{
    return (uint16_t)(size > 16 ? 0xFFFE : size ? 0xFFFFu << (17 - size) : 0);
}

static struct measure measure_descriptor(const struct layout *l, const struct val_type *type)
{
    enum val_descriptor kind = type->is & (TYPE_IMAGE | TYPE_SAMPLED_IMAGE) ? DESCRIPTOR_IMAGE
                               : type->is & TYPE_SAMPLER                    ? DESCRIPTOR_SAMPLER
                               : type->is & TYPE_TENSOR                     ? DESCRIPTOR_TENSOR
                                                                            : DESCRIPTOR_BUFFER;

    return (struct measure){.size = l->v->options->descriptors[kind].byte_size,
                            .alignment = max_u32(l->v->options->descriptors[kind].alignment, 1)};
}

/* Of anything but an array. `place` is NULL outside a struct. */
static struct measure measure_element(const struct layout *l, const struct val_type *type,
                                      const struct placement *place)
{
    uint32_t bytes = scalar_bytes(type);

    if (type->is & TYPE_STRUCT)
        return l->measures[val_type_place(l->v, type)];
    if (type->is & TYPE_POINTER)
        return (struct measure){.size = 8, .alignment = 8};
    if (type->is & (TYPE_SCALAR | TYPE_VECTOR))
        return (struct measure){.size = (uint64_t)bytes * type->count,
                                .alignment = vector_alignment(l, bytes, type->count)};
    if (type->is & (TYPE_IMAGE | TYPE_SAMPLER | TYPE_SAMPLED_IMAGE) && l->handle_bytes)
        return (struct measure){.size = l->handle_bytes, .alignment = l->handle_bytes};
    if (val_marks(l->v, type) & MARK_HOLDS_DESCRIPTOR)
        return measure_descriptor(l, type);
    if (!(type->is & TYPE_MATRIX) || !place)
        return (struct measure){.alignment = 1};
    uint32_t rows = val_element(l->v, type)->count;
    uint32_t lines = place->row_major ? rows : type->count;
    uint32_t length = place->row_major ? type->count : rows;

    return (struct measure){
        .size = (uint64_t)(lines - 1) * place->matrix_stride +
                (place->row_major ? length * bytes : place->matrix_stride),
        .alignment = aggregate_alignment(l, vector_alignment(l, bytes, length)),
    };
}

/* Of an array with its elements. Checks its strides against them. */
static struct measure measure_whole_array(const struct layout *l, const struct val_type *type,
                                          const struct placement *place)
{
    struct measure levels = l->measures[val_type_place(l->v, type)];
    struct measure element = measure_element(l, val_strip_arrays(l->v, type), place);
    uint32_t alignment = aggregate_alignment(l, element.alignment);

    if (levels.alignment % alignment)
        fault(l, VAL_LAYOUT_STRIDE, type, "an ArrayStride is not a multiple of the alignment, %u",
              alignment);
    else if (levels.room < element.size)
        fault(l, VAL_LAYOUT_STRIDE, type,
              "an ArrayStride leaves %u bytes for an element that has %u", (uint32_t)levels.room,
              (uint32_t)element.size);
    return (struct measure){.size = bounded(levels.size + element.size),
                            .alignment = alignment,
                            .straddles = levels.straddles};
}

static struct measure measure_levels(const struct layout *l, const struct val_type *type)
{
    const struct val *v = l->v;
    const struct val_type *element = val_element(v, type);
    const struct val_decoration *literal = val_decorated(v, type->inst, SpvDecorationArrayStride);
    const struct val_decoration *id = val_decorated(v, type->inst, SpvDecorationArrayStrideIdEXT);
    struct measure inner = l->measures[val_type_place(v, element)];
    struct measure levels = {.room = UINT32_MAX, .alignment = 1u << 31};
    uint64_t stride = literal ? literal->value : 0;

    if (element->is & TYPE_ARRAYS)
        levels = inner;
    if (!literal && id && !val_constant(v, id->value, &stride))
        return levels;
    if (!stride) {
        fault(l, VAL_LAYOUT_MISSING, type, "the array has %s",
              literal || id ? "a stride of 0" : "no ArrayStride");
        return levels;
    }
    uint64_t room = stride > levels.size ? stride - levels.size : 0;

    levels.room = room < levels.room ? room : levels.room;
    levels.alignment = min_u32(levels.alignment, 1u << bits_lowest(stride | 1u << 31));
    levels.size =
        bounded(levels.size + bounded((uint32_t)stride * (uint64_t)(max_u32(type->count, 1) - 1)));
    for (uint32_t n = 0; inner.straddles && n < min_u32(max_u32(type->count, 1), 16); n++)
        levels.straddles |= shifted(inner.straddles, n * stride);
    return levels;
}

/* Structs */

static struct placement read_placement(const struct val *v, const struct val_type *type,
                                       uint32_t member)
{
    struct placement place = {.member = member};

    for (const struct val_decoration *at = v->member_decorations[type->first_member + member]; at;
         at = at->next) {
        if (at->kind == SpvDecorationOffset) {
            place.has_offset = place.offset_known = true;
            place.offset = at->value;
        } else if (at->kind == SpvDecorationOffsetIdEXT) {
            place.has_offset = true;
            place.offset_known = val_constant(v, at->value, &place.offset);
        } else if (at->kind == SpvDecorationMatrixStride) {
            place.has_stride = true;
            place.matrix_stride = at->value;
        }
        place.row_major |= at->kind == SpvDecorationRowMajor;
        place.column_major |= at->kind == SpvDecorationColMajor;
    }
    return place;
}

static void check_matrix(const struct layout *l, const struct val_type *type,
                         const struct val_type *matrix, const struct placement *place)
{
    uint32_t alignment = measure_element(l, matrix, place).alignment;
    uint32_t line_bytes = scalar_bytes(matrix) *
                          (place->row_major ? matrix->count : val_element(l->v, matrix)->count);

    if (!place->has_stride || place->row_major == place->column_major)
        fault(l, VAL_LAYOUT_MISSING, type, "the matrix in member %u has no %s", place->member,
              place->has_stride ? "RowMajor or ColMajor" : "MatrixStride");
    else if (place->matrix_stride % alignment || place->matrix_stride < line_bytes)
        fault(l, VAL_LAYOUT_STRIDE, type,
              "the MatrixStride of member %u is %u, but must be a multiple of %u and at least %u",
              place->member, place->matrix_stride, alignment, line_bytes);
}

static struct placement place_member(const struct layout *l, const struct val_type *type,
                                     uint32_t member)
{
    const struct val_type *part = val_member(l->v, type, member);
    const struct val_type *innermost = val_strip_arrays(l->v, part);
    struct placement place = read_placement(l->v, type, member);

    if (innermost->is & TYPE_MATRIX)
        check_matrix(l, type, innermost, &place);
    place.measure = part->is & TYPE_ARRAYS ? measure_whole_array(l, part, &place)
                                           : measure_element(l, part, &place);
    if (part->is & TYPE_VECTOR && l->relaxed && l->rules != RULES_SCALAR) {
        place.measure.alignment = scalar_bytes(part);
        place.measure.straddles = vector_straddles(place.measure.size);
    }
    if (!place.has_offset)
        fault(l, VAL_LAYOUT_MISSING, type, "member %u has no Offset", member);
    else if (place.offset % place.measure.alignment)
        fault(l, VAL_LAYOUT_OFFSET, type, "the Offset of member %u is %u, not a multiple of %u",
              member, (uint32_t)place.offset, place.measure.alignment);
    return place;
}

static int by_offset(const void *a, const void *b)
{
    const struct placement *left = a, *right = b;

    if (left->offset != right->offset)
        return left->offset < right->offset ? -1 : 1;
    return left->member < right->member ? -1 : 1;
}

static void check_overlaps(const struct layout *l, const struct val_type *type)
{
    for (uint32_t i = 1; i < l->members.count; i++) {
        const struct placement *before = &l->members.at[i - 1], *place = &l->members.at[i];
        const struct val_type *part = val_member(l->v, type, before->member);
        uint64_t end = before->offset + before->measure.size;

        if (l->rules != RULES_SCALAR && part->is & (TYPE_ARRAYS | TYPE_STRUCT))
            end = round_up(end, before->measure.alignment);
        if (part->is & TYPE_RUNTIME_ARRAY)
            fault(l, VAL_LAYOUT_OVERLAP, type,
                  "member %u lies after the runtime array in member %u", place->member,
                  before->member);
        else if (place->offset < end)
            fault(l, VAL_LAYOUT_OVERLAP, type,
                  "member %u starts at %u, but member %u with its padding reaches to %llu",
                  place->member, (uint32_t)place->offset, before->member, (unsigned long long)end);
    }
}

static struct measure measure_struct(struct layout *l, const struct val_type *type, bool whole)
{
    struct measure total = {.alignment = type->count ? aggregate_alignment(l, 1) : 1};
    bool sorted = true;

    l->members.count = 0;
    for (uint32_t member = 0; member < type->count; member++) {
        struct placement place = place_member(l, type, member);
        uint16_t straddles = shifted(place.measure.straddles, place.offset);

        total.alignment = max_u32(total.alignment, place.measure.alignment);
        if (!place.offset_known)
            continue;
        if (whole && straddles & 1)
            fault(l, VAL_LAYOUT_STRADDLE, type,
                  "member %u, at %u, is or holds a vector that straddles a multiple of 16 bytes",
                  member, (uint32_t)place.offset);
        total.straddles |= straddles;
        if (total.size < place.offset + place.measure.size)
            total.size = bounded(place.offset + place.measure.size);
        sorted &= !l->members.count || VEC_LAST(&l->members).offset <= place.offset;
        VEC_PUSH(l->v->arena, &l->members, place);
    }
    if (!sorted)
        qsort(l->members.at, l->members.count, sizeof *l->members.at, by_offset);
    check_overlaps(l, type);
    return total;
}

static void hand_down(const struct val *v, struct request *requests, uint32_t place)
{
    const struct val_type *type = &v->types[place];
    uint32_t count = type->is & TYPE_STRUCT ? type->count : 1;

    for (uint32_t n = 0; n < count; n++) {
        const struct val_type *part =
            type->is & TYPE_STRUCT ? val_member(v, type, n) : val_element(v, type);
        struct request *request = &requests[val_type_place(v, part)];

        if (part->is & (TYPE_STRUCT | TYPE_ARRAYS) && !request->user)
            *request = (struct request){requests[place].user, requests[place].storage, false};
    }
}

static void check_requests(struct layout *l)
{
    const struct val *v = l->v;
    struct request *requests = l->requests[l->rules];

    for (uint32_t place = v->type_count; place-- > 1;)
        if (requests[place].user)
            hand_down(v, requests, place);
    for (uint32_t place = 1; place < v->type_count; place++) {
        const struct val_type *type = &v->types[place];

        if (!requests[place].user)
            continue;
        l->measures[place] = type->is & TYPE_STRUCT ? measure_struct(l, type, requests[place].whole)
                                                    : measure_levels(l, type);
        if (type->is & TYPE_ARRAYS && requests[place].whole &&
            measure_whole_array(l, type, NULL).straddles & 1)
            fault(l, VAL_LAYOUT_STRADDLE, type,
                  "an element holds a vector that straddles a multiple of 16 bytes");
    }
}

/* Requests */

static void request(struct layout *l, const struct val_type *type, uint32_t storage, uint32_t user)
{
    const struct val *v = l->v;
    enum rules rules = RULES_BASE;

    if (!(type->is & (TYPE_STRUCT | TYPE_ARRAYS)))
        return;
    if (storage == VAL_NONE ||
        val_relaxed(v, storage == SpvStorageClassWorkgroup ? RELAX_WORKGROUP_SCALAR_LAYOUT
                                                           : RELAX_SCALAR_LAYOUT))
        rules = RULES_SCALAR;
    else if (storage == SpvStorageClassUniform && !(val_marks(v, type) & MARK_BUFFER_BLOCK) &&
             !val_relaxed(v, RELAX_UNIFORM_STANDARD_LAYOUT))
        rules = RULES_EXTENDED;
    if (!l->requests[rules])
        l->requests[rules] = ARENA_ZERO(v->arena, struct request, v->type_count);
    if (!l->requests[rules][val_type_place(v, type)].user)
        l->requests[rules][val_type_place(v, type)] = (struct request){user, storage, true};
}

static void request_variable(struct layout *l, uint32_t inst)
{
    const struct val *v = l->v;
    uint32_t storage = val_storage_of(v, inst);
    const struct val_type *block = val_strip_array(v, val_variable_type(v, inst));
    uint32_t marks = val_marks(v, block);

    if (marks & MARK_ANY_BLOCK &&
        (storage == SpvStorageClassUniform || storage == SpvStorageClassStorageBuffer ||
         storage == SpvStorageClassPushConstant || storage == SpvStorageClassWorkgroup))
        request(l, block, storage, inst);
}

/* The type that an instruction lays over memory that no variable gives a type. */
static void request_instruction(struct layout *l, uint32_t inst)
{
    const struct val *v = l->v;
    const struct val_type *type, *pointer = val_result_type(v, inst);

    if (pointer->storage == SpvStorageClassPhysicalStorageBuffer ||
        val_opcode(v, inst) == SpvOpBufferPointerEXT)
        request(l, val_element(v, pointer), pointer->storage, inst);
    switch (val_opcode(v, inst)) {
    case SpvOpAbortKHR:
        request(l, val_type(v, val_word(v, inst, 1)), VAL_NONE, inst);
        return;
    case SpvOpSamplerImageAddressingModeNV:
        l->handle_bytes = val_word(v, inst, 1) / 8;
        return;
    case SpvOpLoad:
        type = val_result_type(v, inst);
        pointer = val_operand_type(v, inst, 3);
        break;
    case SpvOpStore:
        type = val_operand_type(v, inst, 2);
        pointer = val_operand_type(v, inst, 1);
        break;
    case SpvOpUntypedAccessChainKHR:
    case SpvOpUntypedInBoundsAccessChainKHR:
    case SpvOpUntypedPtrAccessChainKHR:
    case SpvOpUntypedInBoundsPtrAccessChainKHR:
    case SpvOpUntypedArrayLengthKHR:
        type = val_type(v, val_word(v, inst, 3));
        pointer = val_operand_type(v, inst, 4);
        break;
    default:
        return;
    }
    if (val_marks(v, val_strip_array(v, type)) & MARK_ANY_BLOCK)
        type = val_strip_array(v, type);
    if (pointer->opcode == SpvOpTypeUntypedPointerKHR)
        request(l, type, pointer->storage, inst);
}

void val_block_layouts(struct val *v)
{
    struct layout l = {
        .v = v,
        .relaxed = v->env->api_version > 10 || val_relaxed(v, RELAX_BLOCK_LAYOUT),
    };
    bool beyond_variables = val_has(v, SpvCapabilityUntypedPointersKHR) ||
                            val_has(v, SpvCapabilityPhysicalStorageBufferAddresses) ||
                            val_has(v, SpvCapabilityAbortKHR) ||
                            val_has(v, SpvCapabilityBindlessTextureNV);

    if (val_relaxed(v, RELAX_SKIP_LAYOUT))
        return;
    VEC_EACH (inst, &v->variables)
        request_variable(&l, inst);
    for (uint32_t inst = 1; beyond_variables && inst < v->ix->inst_count; inst++)
        request_instruction(&l, inst);
    l.measures = ARENA_ZERO(v->arena, struct measure, v->type_count);
    for (l.rules = 0; l.rules < RULES_COUNT; l.rules++)
        if (l.requests[l.rules])
            check_requests(&l);
}
