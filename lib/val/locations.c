/* locations.c: Vulkan's assignment of locations and components to inputs and outputs.
 *
 * Overlaps are sought in the first MAX_LOCATIONS, which is far more than a device has. A variable
 * is placed once for each model, and each entry point then only compares the footprints.
 */
#include "val/interface.h"

/* Sets of components have four bits for each location. */
enum { MAX_LOCATIONS = 4096, MAX_WORDS = BITS_WORDS(4 * MAX_LOCATIONS) };

/* Variables in different spaces may have the same location. */
enum space { INPUTS, OUTPUTS, PATCH_INPUTS, PATCH_OUTPUTS, SECOND_OUTPUTS, SPACE_COUNT };

/* The components that a variable takes. */
struct footprint {
    uint32_t variable;
    enum space space;
    uint32_t word_count;
    uint64_t *words;
};

struct val_slots {
    uint32_t *sizes; /* by type place: its locations, up to MAX_LOCATIONS */
    VEC(struct footprint) footprints;
    struct map placed; /* 1 + a place in `footprints`, by variable and model */
};

static uint32_t component_count(const struct val_type *type)
{
    return type->count * (type->width == 64 ? 2 : 1);
}

static uint64_t locations_of(const struct val *v, const uint32_t *sizes,
                             const struct val_type *type)
{
    uint64_t total = 0;

    if (type->is & TYPE_NUMBERS)
        return component_count(type) > 4 ? 2 : 1;
    if (type->is & (TYPE_MATRIX | TYPE_ARRAY))
        return (uint64_t)sizes[val_type_place(v, val_element(v, type))] * max_u32(type->count, 1);
    for (uint32_t member = 0; type->is & TYPE_STRUCT && member < type->count; member++)
        total += sizes[val_type_place(v, val_member(v, type, member))];
    return total;
}

struct val_slots *val_slots_create(struct val *v)
{
    struct val_slots *slots = ARENA_ZERO(v->arena, struct val_slots, 1);

    slots->sizes = ARENA_ZERO(v->arena, uint32_t, v->type_count);
    for (uint32_t place = 1; place < v->type_count; place++) {
        uint64_t size = locations_of(v, slots->sizes, &v->types[place]);

        slots->sizes[place] = size < MAX_LOCATIONS ? (uint32_t)size : MAX_LOCATIONS;
    }
    return slots;
}

/* A variable, or a member of one, with its place. */
struct claim {
    uint32_t variable;
    const struct val_type *type;
    uint32_t location, component;
};

/* The components that the nth location of a claim takes. */
static uint32_t components_at(const struct val *v, struct claim claim, uint32_t n)
{
    const struct val_type *part = val_strip_arrays(v, claim.type);
    uint32_t count = component_count(part);

    if (!(part->is & TYPE_NUMBERS))
        return 0xF;
    if (count > 4)
        count = n % 2 ? count - 4 : 4;
    return ((1u << min_u32(count, 4)) - 1) << min_u32(claim.component, 4) & 0xF;
}

/* Adds components to one word of a set, if they are free. */
static bool add_components(struct val *v, const struct footprint *owner, uint64_t *set,
                           uint32_t word, uint64_t wanted)
{
    uint64_t both = set[word] & wanted;
    bool input = owner->space == INPUTS || owner->space == PATCH_INPUTS;

    set[word] |= wanted;
    return !both ||
           val_error_vuid(v, VAL_LOCATION_OVERLAP,
                          input ? "StandaloneSpirv-OpEntryPoint-08721"
                                : "StandaloneSpirv-OpEntryPoint-08722",
                          owner->variable, "%s needs component %u of location %u, which is taken",
                          val_inst_name(v, owner->variable), bits_lowest(both) % 4,
                          word * 16 + bits_lowest(both) / 4);
}

/* Adds a claim to the last footprint. */
static bool take(struct val *v, struct val_slots *slots, struct claim claim)
{
    struct footprint *print = &VEC_LAST(&slots->footprints);
    uint32_t first = min_u32(claim.location, MAX_LOCATIONS);
    uint32_t end = min_u32(first + slots->sizes[val_type_place(v, claim.type)], MAX_LOCATIONS);

    if (claim.type->contains & ~(uint32_t)(TYPE_NUMBERS | TYPE_MATRIX | TYPE_ARRAY | TYPE_STRUCT))
        return val_error(v, VAL_INTERFACE_TYPE, claim.variable,
                         "%s cannot be given a location, since it is not made of numbers",
                         val_name(v, claim.type->id));
    if (print->word_count < BITS_WORDS(4 * end)) {
        uint32_t count = min_u32(max_u32(BITS_WORDS(4 * end), 2 * print->word_count), MAX_WORDS);
        uint64_t *words = ARENA_ZERO(v->arena, uint64_t, count);

        for (uint32_t word = 0; word < print->word_count; word++)
            words[word] = print->words[word];
        print->words = words;
        print->word_count = count;
    }
    for (uint32_t at = first; at < end; at++)
        if (!add_components(v, print, print->words, at / 16,
                            (uint64_t)components_at(v, claim, at - first) << at % 16 * 4))
            return false;
    return true;
}

static bool take_members(struct val *v, struct val_slots *slots, struct claim claim)
{
    const struct val_type *block = claim.type;

    for (uint32_t member = 0; member < block->count; member++) {
        const struct val_decoration *location =
            val_member_decoration(v, block->id, member, SpvDecorationLocation);
        const struct val_decoration *component =
            val_member_decoration(v, block->id, member, SpvDecorationComponent);

        if (!location)
            return val_error_vuid(v, VAL_LOCATION_MISSING, "StandaloneSpirv-Location-04919",
                                  claim.variable, "neither %s nor its member %u has a Location",
                                  val_inst_name(v, claim.variable), member);
        claim.type = val_member(v, block, member);
        claim.location = location->value;
        claim.component = component ? component->value : 0;
        if (val_marks(v, claim.type) & MARK_HOLDS_LOCATION)
            return val_error(v, VAL_LOCATION_NESTED, claim.variable,
                             "member %u of %s has a Location, so its own members can have none",
                             member, val_inst_name(v, claim.variable));
        if (!take(v, slots, claim))
            return false;
    }
    return true;
}

/* Whether the variable has an outer array with an element for each vertex. */
static bool is_arrayed(const struct val *v, uint32_t inst, uint32_t model, bool input, bool patch)
{
    switch (model) {
    case MODEL_TESS_CONTROL:
        return !patch;
    case MODEL_TESS_EVALUATION:
        return input && !patch;
    case MODEL_GEOMETRY:
        return input;
    case MODEL_FRAGMENT:
        return input && val_decorated(v, inst, SpvDecorationPerVertexKHR);
    default:
        return false;
    }
}

/* Adds its footprint. */
static void place_variable(struct val *v, struct val_slots *slots, uint32_t inst, uint32_t model)
{
    const struct val_decoration *location = val_decorated(v, inst, SpvDecorationLocation);
    const struct val_decoration *component = val_decorated(v, inst, SpvDecorationComponent);
    const struct val_decoration *index = val_decorated(v, inst, SpvDecorationIndex);
    bool input = val_storage_of(v, inst) == SpvStorageClassInput;
    bool patch = val_decorated(v, inst, SpvDecorationPatch);
    struct claim claim = {
        .variable = inst,
        .type = val_variable_type(v, inst),
        .location = location ? location->value : 0,
        .component = component ? component->value : 0,
    };

    enum space space = patch ? (input ? PATCH_INPUTS : PATCH_OUTPUTS) : (input ? INPUTS : OUTPUTS);

    VEC_PUSH(
        v->arena, &slots->footprints,
        (struct footprint){inst, index && index->value == 1 ? SECOND_OUTPUTS : space, 0, NULL});
    if (is_arrayed(v, inst, model, input, patch))
        claim.type = val_strip_array(v, claim.type);
    uint32_t marks = val_marks(v, claim.type);

    if (marks & MARK_MEMBER_BUILT_IN || val_decorated(v, inst, SpvDecorationBuiltIn))
        return;

    if (index && model != MODEL_FRAGMENT)
        val_error(v, VAL_LOCATION_INDEX, index->inst, "Index is only for Fragment outputs");
    else if (location && marks & MARK_HOLDS_LOCATION)
        val_error(v, VAL_LOCATION_NESTED, inst, "%s has a Location, so its members can have none",
                  val_inst_name(v, inst));
    else if (location)
        take(v, slots, claim);
    else if (marks & MARK_BLOCK)
        take_members(v, slots, claim);
    else
        val_error_vuid(v, VAL_LOCATION_MISSING,
                       claim.type->is & TYPE_STRUCT ? "StandaloneSpirv-Location-04917"
                                                    : "StandaloneSpirv-Location-04916",
                       inst, "the %s %s has no Location", input ? "input" : "output",
                       val_inst_name(v, inst));
}

void val_locations(struct val *v, struct val_slots *slots, const struct val_entry *entry,
                   const u32vec *variables)
{
    uint64_t taken[SPACE_COUNT][MAX_WORDS];
    uint32_t cleared[SPACE_COUNT] = {0};

    if (!(entry->model & (MODEL_VERTEX | MODEL_TESSELLATION | MODEL_GEOMETRY | MODEL_FRAGMENT)))
        return;
    VEC_EACH (inst, variables) {
        uint32_t *place = map_put(v->arena, &slots->placed, map_key(inst, entry->model));

        if (val_is_faulty(v, inst))
            continue;
        if (!*place) {
            place_variable(v, slots, inst, entry->model);
            *place = slots->footprints.count;
        }
        const struct footprint *print = &slots->footprints.at[*place - 1];

        while (cleared[print->space] < print->word_count)
            taken[print->space][cleared[print->space]++] = 0;
        for (uint32_t word = 0; word < print->word_count; word++)
            if (!add_components(v, print, taken[print->space], word, print->words[word]))
                break;
    }
}
