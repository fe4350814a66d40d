/* varyings.c: gives inputs and outputs their slots, as Vulkan does, and follows pointers into them.
 *
 * Cost: two walks of the code, with up to LOCATION_COUNT steps for each read.
 */
#include "passes/stages/varyings.h"

#include "ir/debug.h"

#define NO_LOCATION UINT32_MAX

struct member {
    uint32_t location, component, built_in;
};

enum shape_trait {
    SHAPE_UNKNOWN = 1 << 0,
    SHAPE_LOCATED = 1 << 1, /* a block whose members have locations, which count from 0 */
    SHAPE_BUILT_INS = 1 << 2,
    SHAPE_PATCH = 1 << 3,
    SHAPE_PER_VERTEX = 1 << 4,
};

/* The slots that a type takes if it starts at slot 0. */
struct shape {
    uint32_t traits;
    uint32_t size; /* in locations */
    uint8_t slots[LOCATION_COUNT];
    struct member *members;
};

/* Shapes */

static struct shape *known_shape(const struct varyings *v, uint32_t type)
{
    uint32_t place = map_get(&v->shape_places, type);

    return place ? v->shapes.at[place - 1] : NULL;
}

static bool fits(const struct shape *shape, uint32_t location, uint32_t component)
{
    return !(shape->traits & SHAPE_UNKNOWN) && location < LOCATION_COUNT &&
           location + shape->size <= LOCATION_COUNT && component < 4;
}

static uint8_t slots_at(const struct shape *shape, uint32_t n, uint32_t component)
{
    return shape->slots[n] << component & ALL_COMPONENTS;
}

static void add_element(struct shape *shape, const struct shape *element, uint32_t location,
                        uint32_t component)
{
    if (!fits(element, location, component) ||
        element->traits & (SHAPE_LOCATED | SHAPE_BUILT_INS)) {
        shape->traits |= SHAPE_UNKNOWN;
        return;
    }
    for (uint32_t n = 0; n < element->size; n++)
        shape->slots[location + n] |= slots_at(element, n, component);
    shape->size = max_u32(shape->size, location + element->size);
}

static uint32_t trait_of_decoration(uint32_t kind)
{
    switch (kind) {
    case SpvDecorationPatch:
        return SHAPE_PATCH;
    case SpvDecorationPerVertexKHR:
        return SHAPE_PER_VERTEX;
    case SpvDecorationPerViewNV: /* adds an array that takes no locations */
        return SHAPE_UNKNOWN;
    default:
        return 0;
    }
}

static void read_members(struct ir *ir, struct shape *shape, uint32_t type)
{
    shape->members = ARENA_NEW(ir->scratch, struct member, ir_count(ir, type));
    for (uint32_t n = 0; n < ir_count(ir, type); n++)
        shape->members[n] = (struct member){NO_LOCATION, 0, NO_BUILT_IN};
    IR_EACH_DECORATION (ir, decoration, type) {
        uint32_t n = ir_literal(ir, decoration, DECOR_MEMBER);
        uint32_t kind = ir_literal(ir, decoration, DECOR_KIND);

        if (n >= ir_count(ir, type))
            continue;
        shape->traits |= trait_of_decoration(kind);
        if (kind == SpvDecorationLocation) {
            shape->members[n].location = ir_literal(ir, decoration, DECOR_PARAMETERS);
            shape->traits |= SHAPE_LOCATED;
        } else if (kind == SpvDecorationComponent) {
            shape->members[n].component = ir_literal(ir, decoration, DECOR_PARAMETERS);
        } else if (kind == SpvDecorationBuiltIn) {
            shape->members[n].built_in = ir_literal(ir, decoration, DECOR_PARAMETERS);
            shape->traits |= SHAPE_BUILT_INS;
        }
    }
}

static void shape_struct(struct varyings *v, struct shape *shape, uint32_t type)
{
    struct ir *ir = v->ir;

    read_members(ir, shape, type);
    for (uint32_t n = 0, next = 0; n < ir_count(ir, type); n++) {
        const struct shape *element = known_shape(v, ir_arg(ir, type, n));
        struct member *member = &shape->members[n];

        if (member->built_in != NO_BUILT_IN)
            continue;
        if (shape->traits & SHAPE_BUILT_INS ||
            (shape->traits & SHAPE_LOCATED && member->location == NO_LOCATION))
            shape->traits |= SHAPE_UNKNOWN;
        if (member->location == NO_LOCATION)
            member->location = next;
        add_element(shape, element, member->location, member->component);
        next = member->location + element->size;
    }
}

static uint32_t slots_per_lane(const struct ir *ir, uint32_t type)
{
    return type_width(ir, type) > 32 ? 2 : 1;
}

static void shape_numbers(const struct ir *ir, struct shape *shape, uint32_t type)
{
    if (!type_width(ir, type) || type_lanes(ir, type) > 4) {
        shape->traits |= SHAPE_UNKNOWN;
        return;
    }
    uint32_t count = type_lanes(ir, type) * slots_per_lane(ir, type);

    for (uint32_t slot = 0; slot < count; slot++)
        shape->slots[slot / 4] |= 1 << slot % 4;
    shape->size = (count + 3) / 4;
}

static void shape_array(struct varyings *v, struct shape *shape, uint32_t type)
{
    const struct shape *element = known_shape(v, ir_arg(v->ir, type, 0));
    uint32_t length = type_length(v->ir, type);

    shape->traits = element->traits & (SHAPE_PATCH | SHAPE_PER_VERTEX | SHAPE_BUILT_INS);
    if (!length || !element->size)
        shape->traits |= SHAPE_UNKNOWN;
    for (uint32_t n = 0; n < length && !(shape->traits & SHAPE_UNKNOWN); n++)
        add_element(shape, element, n * element->size, 0);
}

static uint32_t element_type_count(const struct ir *ir, uint32_t type)
{
    if (ir_op(ir, type) == SpvOpTypeStruct)
        return ir_count(ir, type);
    return type_is_array(ir, type) || ir_op(ir, type) == SpvOpTypeMatrix;
}

static void make_shape(struct varyings *v, uint32_t type)
{
    struct ir *ir = v->ir;
    struct shape *shape = ARENA_ZERO(ir->scratch, struct shape, 1);

    if (ir_op(ir, type) == SpvOpTypeStruct)
        shape_struct(v, shape, type);
    else if (element_type_count(ir, type))
        shape_array(v, shape, type);
    else
        shape_numbers(ir, shape, type);
    VEC_PUSH(ir->scratch, &v->shapes, shape);
    *map_put(ir->scratch, &v->shape_places, type) = v->shapes.count;
}

static const struct shape *shape_of(struct varyings *v, uint32_t type)
{
    struct ir *ir = v->ir;
    u32vec stack = {0};

    if (!known_shape(v, type))
        u32vec_push(ir->scratch, &stack, type);
    while (stack.count) {
        uint32_t top = VEC_LAST(&stack), height = stack.count;

        if (known_shape(v, top)) {
            stack.count--;
            continue;
        }
        for (uint32_t n = 0; n < element_type_count(ir, top); n++)
            if (!known_shape(v, ir_arg(ir, top, n)))
                u32vec_push(ir->scratch, &stack, ir_arg(ir, top, n));
        if (stack.count == height)
            make_shape(v, top);
    }
    return known_shape(v, type);
}

uint32_t varyings_locations(struct varyings *v, uint32_t type)
{
    const struct shape *shape = shape_of(v, type);

    return shape->traits & (SHAPE_UNKNOWN | SHAPE_LOCATED) ? 0 : shape->size;
}

/* Parts */

struct part part_element(struct varyings *v, struct part part, uint32_t index)
{
    struct ir *ir = v->ir;

    if (part.is_arrayed) {
        part.is_arrayed = false;
        return part;
    }
    part.is_vague |= !v->list.at[part.varying].is_placed || part.built_in != NO_BUILT_IN ||
                     index >= type_length(ir, part.type);
    if (part.is_vague)
        return part;
    uint32_t element = type_element(ir, part.type, index);

    if (ir_op(ir, part.type) == SpvOpTypeStruct) {
        const struct member *member = &shape_of(v, part.type)->members[index];

        part.built_in = member->built_in;
        if (part.built_in == NO_BUILT_IN)
            part.slot += 4 * member->location + member->component;
    } else if (ir_op(ir, part.type) == SpvOpTypeVector) {
        part.slot += index * slots_per_lane(ir, element);
    } else {
        part.slot += 4 * index * shape_of(v, element)->size;
    }
    part.type = element;
    return part;
}

/* Only an invalid Component can take a part past the last location. */
static uint32_t locations_of_part(struct part part, const struct shape *shape)
{
    return part.built_in == NO_BUILT_IN && part.slot / 4 < LOCATION_COUNT
               ? min_u32(shape->size, LOCATION_COUNT - part.slot / 4)
               : 0;
}

void part_add_slots(struct varyings *v, struct part part, uint8_t *slots)
{
    const struct shape *shape = shape_of(v, part.type);

    for (uint32_t n = 0, count = locations_of_part(part, shape); n < count; n++)
        slots[part.slot / 4 + n] |= slots_at(shape, n, part.slot % 4);
}

bool part_meets(struct varyings *v, struct part part, const uint8_t *slots)
{
    const struct shape *shape = shape_of(v, part.type);

    for (uint32_t n = 0, count = locations_of_part(part, shape); n < count; n++)
        if (slots[part.slot / 4 + n] & slots_at(shape, n, part.slot % 4))
            return true;
    return false;
}

static void set_part(struct varyings *v, uint32_t value, struct part part)
{
    VEC_PUSH(v->ir->scratch, &v->parts, part);
    ir_set_tag(v->ir, value, v->parts.count);
}

/* Variables */

static bool is_mesh(uint32_t model)
{
    return model == SpvExecutionModelMeshNV || model == SpvExecutionModelMeshEXT;
}

static bool is_arrayed(uint32_t model, bool is_input, uint32_t traits)
{
    switch (model) {
    case SpvExecutionModelTessellationControl:
        return !(traits & SHAPE_PATCH);
    case SpvExecutionModelTessellationEvaluation:
        return is_input && !(traits & SHAPE_PATCH);
    case SpvExecutionModelGeometry:
        return is_input;
    case SpvExecutionModelFragment:
        return is_input && traits & SHAPE_PER_VERTEX;
    default:
        return !is_input && is_mesh(model);
    }
}

static uint32_t traits_of_variable(struct varyings *v, uint32_t variable)
{
    struct ir *ir = v->ir;
    uint32_t traits = shape_of(v, pointee_of(ir, variable))->traits & ~(uint32_t)SHAPE_UNKNOWN;

    IR_EACH_DECORATION (ir, decoration, variable)
        traits |= trait_of_decoration(ir_literal(ir, decoration, DECOR_KIND));
    return traits;
}

/* Entry points that disagree about the array of vertices leave the variable without a place. */
static void note_listing(struct varyings *v, struct varying *varying, uint32_t model)
{
    bool is_input = ir_literal(v->ir, varying->variable, 0) == SpvStorageClassInput;
    bool arrayed = is_arrayed(model, is_input, traits_of_variable(v, varying->variable));

    if (varying->is_listed && varying->whole.is_arrayed != arrayed)
        varying->is_placed = false;
    varying->whole.is_arrayed = arrayed;
    varying->is_listed = true;
    varying->is_only_for_vertex &= model == SpvExecutionModelVertex;
    varying->is_fragment_input |= is_input && model == SpvExecutionModelFragment;
    varying->is_shared |= model == SpvExecutionModelTessellationControl || is_mesh(model);
}

static void place_varying(struct varyings *v, struct varying *varying)
{
    struct ir *ir = v->ir;
    struct part *whole = &varying->whole;
    uint32_t traits = traits_of_variable(v, varying->variable);
    uint32_t location = decor_number(ir, varying->variable, SpvDecorationLocation, NO_LOCATION);
    uint32_t component = decor_number(ir, varying->variable, SpvDecorationComponent, 0);

    whole->built_in = decor_number(ir, varying->variable, SpvDecorationBuiltIn, NO_BUILT_IN);
    varying->is_built_in = whole->built_in != NO_BUILT_IN || traits & SHAPE_BUILT_INS;
    varying->is_patch = traits & SHAPE_PATCH;
    if (whole->built_in != NO_BUILT_IN) {
        whole->is_arrayed = false;
        varying->is_placed = true;
        return;
    }
    if (whole->is_arrayed && !type_is_array(ir, whole->type))
        varying->is_placed = whole->is_arrayed = false;
    if (whole->is_arrayed)
        whole->type = ir_arg(ir, whole->type, 0);
    const struct shape *shape = shape_of(v, whole->type);

    if (shape->traits & (SHAPE_LOCATED | SHAPE_BUILT_INS))
        location = component = 0;
    varying->is_placed &= !(traits & SHAPE_UNKNOWN) && fits(shape, location, component);
    whole->slot = varying->is_placed ? 4 * location + component : 0;
}

struct varyings varyings_find(struct ir *ir, uint32_t storage_class)
{
    struct varyings v = {.ir = ir};

    ir_clear_tags(ir);
    IR_EACH_GLOBAL (ir, global) {
        if (!ir_is_variable(ir, global) || ir_literal(ir, global, 0) != storage_class)
            continue;
        struct part whole = {.varying = v.list.count, .type = pointee_of(ir, global)};

        set_part(&v, global, whole);
        VEC_PUSH(
            ir->scratch, &v.list,
            (struct varying){
                .variable = global, .whole = whole, .is_only_for_vertex = true, .is_placed = true});
    }
    VEC_EACH (entry, &ir->sections[SECTION_ENTRY_POINTS])
        for (uint32_t i = ENTRY_INTERFACE; i < ir_count(ir, entry); i++)
            if (varying_of_value(&v, ir_arg(ir, entry, i)))
                note_listing(&v, varying_of_value(&v, ir_arg(ir, entry, i)),
                             ir_literal(ir, entry, ENTRY_MODEL));
    for (uint32_t n = 0; n < v.list.count; n++) {
        place_varying(&v, &v.list.at[n]);
        v.parts.at[n] = v.list.at[n].whole;
    }
    return v;
}

bool varying_is_captured(struct ir *ir, const struct varying *varying)
{
    return ir_has_capability(ir, SpvCapabilityTransformFeedback) &&
           (decor_has(ir, varying->variable, DECOR_LAYOUT) ||
            type_content(ir, varying->whole.type) & HOLDS_LAYOUT);
}

/* Tracing */

static void read_built_in(struct varyings *v, uint32_t varying, uint32_t built_in)
{
    struct arena *scratch = v->ir->scratch;

    if (built_in != NO_BUILT_IN &&
        !(*map_put(scratch, &v->built_ins_read, map_key(varying, built_in)))++)
        u32vec_push(scratch, &v->list.at[varying].built_ins, built_in);
}

static void read_part(struct varyings *v, struct part part)
{
    struct varying *varying = &v->list.at[part.varying];

    varying->is_read = true;
    if (!varying->is_placed)
        return;
    if (!varying->is_built_in) {
        part_add_slots(v, part, varying->read);
    } else if (part.built_in != NO_BUILT_IN) {
        read_built_in(v, part.varying, part.built_in);
    } else {
        ir_spend(v->ir, ir_count(v->ir, part.type));
        for (uint32_t n = 0; n < ir_count(v->ir, part.type); n++)
            read_built_in(v, part.varying, shape_of(v, part.type)->members[n].built_in);
    }
}

static bool only_selects(const struct ir *ir, uint32_t inst)
{
    uint32_t op = ir_op(ir, inst);

    return ir_is_chain(ir, inst) || op == SpvOpCopyObject || op == SpvOpLoad ||
           op == SpvOpCompositeExtract;
}

static void derive_part(struct varyings *v, uint32_t inst)
{
    struct ir *ir = v->ir;
    struct part part = *part_of_value(v, ir_arg(ir, inst, 0));

    /* A pointer that a varying holds leads elsewhere. */
    if (!v->list.at[part.varying].is_placed && ir_op(ir, inst) == SpvOpLoad) {
        read_part(v, part);
        return;
    }
    for (uint32_t i = 1; i < ir_count(ir, inst) && ir_op(ir, inst) != SpvOpLoad; i++)
        part = part_element(v, part,
                            ir_is_chain(ir, inst) ? constant_index(ir, ir_arg(ir, inst, i))
                                                  : ir_literal(ir, inst, i));
    set_part(v, inst, part);
}

static void read_lanes(struct varyings *v, uint32_t shuffle, uint32_t n, struct part vector)
{
    struct ir *ir = v->ir;
    uint32_t first = n ? type_lanes(ir, ir_type(ir, ir_arg(ir, shuffle, 0))) : 0;
    uint32_t lane_count = type_lanes(ir, ir_type(ir, ir_arg(ir, shuffle, n)));

    for (uint32_t i = 2; i < ir_count(ir, shuffle); i++)
        if (ir_literal(ir, shuffle, i) - first < lane_count)
            read_part(v, part_element(v, vector, ir_literal(ir, shuffle, i) - first));
}

static void note_use(struct varyings *v, uint32_t inst, uint32_t n, struct part part)
{
    struct ir *ir = v->ir;
    struct varying *varying = &v->list.at[part.varying];
    uint32_t op = ir_op(ir, inst);

    if (n == 0 && (only_selects(ir, inst) || op == SpvOpStore || op == SpvOpCopyMemory))
        return;
    if (op == SpvOpVectorShuffle) {
        read_lanes(v, inst, n, part);
    } else if (!type_is_pointer(ir, ir_type(ir, ir_arg(ir, inst, n))) || op == SpvOpCopyMemory) {
        read_part(v, part);
    } else {
        varying->escapes = true;
        read_part(v, op >= IR_FIRST_GLSL ? part : varying->whole);
    }
}

static void note_uses(struct varyings *v, uint32_t inst)
{
    for (uint32_t n = 0; n < ir_count(v->ir, inst); n++)
        if (part_of_value(v, ir_arg(v->ir, inst, n)))
            note_use(v, inst, n, *part_of_value(v, ir_arg(v->ir, inst, n)));
}

void varyings_trace(struct varyings *v)
{
    struct ir *ir = v->ir;

    EACH_CODE (ir, inst)
        if (only_selects(ir, inst) && part_of_value(v, ir_arg(ir, inst, 0)))
            derive_part(v, inst);
    EACH_CODE (ir, inst)
        note_uses(v, inst);
    VEC_EACH (value, &ir->sections[SECTION_TRAILER])
        if (ir_op(ir, value) != IR_DEAD && !debug_is_instruction(ir, value))
            note_uses(v, value);
    IR_EACH_GLOBAL (ir, global) {
        if (ir_op(ir, global) != IR_DEAD && !debug_is_instruction(ir, global))
            note_uses(v, global);
        if (varying_of_value(v, global) && decor_has(ir, global, DECOR_LINKAGE)) {
            varying_of_value(v, global)->escapes = true;
            read_part(v, varying_of_value(v, global)->whole);
        }
    }
}
