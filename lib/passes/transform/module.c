/* module.c: the edits to a module's declarations that transforming passes share. */
#include "passes/transform/module.h"

#include "analysis/effects.h"
#include "ir/cfg.h"
#include "ir/debug.h"

void module_order_blocks(struct ir *ir)
{
    IR_EACH_FUNCTION (ir, function)
        cfg_build(ir, function);
}

static void add_record(struct ir *ir, enum ir_section section, uint32_t op, uint32_t operand)
{
    u32vec_push(ir->arena, &ir->sections[section], ir_new(ir, op, 0, IR_ARGS(operand)));
}

bool module_add_capability(struct ir *ir, uint32_t capability)
{
    if (ir_has_capability(ir, capability))
        return false;
    add_record(ir, SECTION_CAPABILITIES, SpvOpCapability, ir_lit(ir, capability));
    ir_note_capability(ir, capability);
    return true;
}

static bool is_extension(const struct ir *ir, uint32_t record, const char *name)
{
    return ir_op(ir, record) == SpvOpExtension && strcmp(ir_string(ir, record, 0), name) == 0;
}

bool module_add_extension(struct ir *ir, const char *name)
{
    VEC_EACH (extension, &ir->sections[SECTION_EXTENSIONS])
        if (is_extension(ir, extension, name))
            return false;
    add_record(ir, SECTION_EXTENSIONS, SpvOpExtension, ir_lit_string(ir, name));
    return true;
}

bool module_drop_extension(struct ir *ir, const char *name)
{
    VEC_EACH (extension, &ir->sections[SECTION_EXTENSIONS])
        if (is_extension(ir, extension, name))
            ir_remove(ir, extension);
    return module_unlist_dead(ir, SECTION_EXTENSIONS);
}

bool module_unlist_dead(struct ir *ir, enum ir_section section)
{
    u32vec *list = &ir->sections[section];
    uint32_t listed = list->count, kept = 0;

    VEC_EACH (value, list)
        if (ir_op(ir, value) != IR_DEAD)
            list->at[kept++] = value;
    list->count = kept;
    return kept != listed;
}

bool module_drop_ext_sets(struct ir *ir, bool (*goes)(enum ext_set set))
{
    static const enum ir_section sections[] = {SECTION_GLOBALS, SECTION_TRAILER, SECTION_IMPORTS};
    bool changed = false;

    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        VEC_EACH (value, &ir->sections[sections[i]])
            if (goes(module_ext_set(ir, value)))
                ir_remove(ir, value);
        changed |= module_unlist_dead(ir, sections[i]);
    }
    return changed;
}

static bool drop_kinds(struct ir *ir, uint32_t value, u32vec *kept, uint32_t kind_count,
                       const uint32_t *kinds)
{
    bool changed = false;

    kept->count = 0;
    IR_EACH_DECORATION (ir, decoration, value) {
        bool goes = false;

        for (uint32_t i = 0; i < kind_count; i++)
            goes |= ir_literal(ir, decoration, DECOR_KIND) == kinds[i];
        if (!goes)
            u32vec_push(ir->scratch, kept, decoration);
        changed |= goes;
    }
    if (changed)
        decor_set(ir, value, kept);
    return changed;
}

bool module_drop_decorations(struct ir *ir, uint32_t kind_count, const uint32_t *kinds)
{
    u32vec kept = {0};
    bool changed = false;

    for (uint32_t value = 1, end = ir->value_count; value < end; value++)
        if (ir_at(ir, value)->decor && ir_op(ir, value) != IR_DEAD &&
            ir_grammar(ir_op(ir, value))->op_class != CLASS_Annotation)
            changed |= drop_kinds(ir, value, &kept, kind_count, kinds);
    if (changed)
        ir_intern_again(ir);
    return changed;
}

void module_set_decoration(struct ir *ir, uint32_t value, uint32_t kind, uint32_t number)
{
    u32vec list = {0};

    IR_EACH_DECORATION (ir, decoration, value) {
        uint32_t fresh = decoration;

        if (ir_literal(ir, decoration, DECOR_KIND) == kind) {
            fresh = ir_copy(ir, decoration);
            ir_set_arg(ir, fresh, DECOR_PARAMETERS, ir_lit(ir, number));
        }
        u32vec_push(ir->scratch, &list, fresh);
    }
    decor_set(ir, value, &list);
}

bool module_has_mode(const struct ir *ir, uint32_t mode)
{
    VEC_EACH (record, &ir->sections[SECTION_MODES])
        if (ir_literal(ir, record, 1) == mode)
            return true;
    return false;
}

u32vec module_reach(struct ir *ir, uint32_t entry)
{
    u32vec reached = {0};
    struct map seen = {0};

    u32vec_push(ir->scratch, &reached, ir_arg(ir, entry, ENTRY_FUNCTION));
    VEC_EACH (function, &reached) {
        IR_EACH_BLOCK (label, ir_function(ir, function)) {
            IR_EACH_INST (ir, inst, label) {
                ir_spend(ir, 1);
                if (ir_op(ir, inst) == SpvOpFunctionCall &&
                    !(*map_put(ir->scratch, &seen, ir_arg(ir, inst, 0)))++)
                    u32vec_push(ir->scratch, &reached, ir_arg(ir, inst, 0));
            }
        }
    }
    return reached;
}

/* Adds to an access the memory operands that start at operand n of a copy, but for one bit and its
 * parameter. Returns the operand after them. */
static uint32_t pass_memory_operands(struct ir *ir, uint32_t copy, uint32_t n, uint32_t left_out,
                                     u32vec *args)
{
    if (n == ir_count(ir, copy))
        return n;
    uint32_t mask = ir_literal(ir, copy, n++);
    u32vec_push(ir->scratch, args, ir_lit(ir, mask & ~left_out));
    for (; mask; mask &= mask - 1) {
        uint32_t bit = mask & (0 - mask);

        if (!grammar_enumerant(KIND_MemoryAccess, bit)->parameters)
            continue;
        if (bit != left_out)
            u32vec_push(ir->scratch, args, ir_arg(ir, copy, n));
        n++;
    }
    return n;
}

uint32_t module_split_copy(struct ir *ir, const char *rule, uint32_t copy)
{
    uint32_t target = ir_arg(ir, copy, 0), source = ir_arg(ir, copy, 1);
    uint32_t type = pointee_of(ir, pointee_of(ir, source) ? source : target);
    const char *obstacle = copy_must_stay(ir, copy);
    u32vec load = {0}, store = {0};

    if (obstacle)
        ir_refuse(ir, rule, "an OpCopyMemory cannot become a load and a store, because %s",
                  obstacle);
    u32vec_push(ir->scratch, &load, source);
    u32vec_append(ir->scratch, &store, (uint32_t[]){target, 0}, 2);
    uint32_t n = pass_memory_operands(ir, copy, 2, SpvMemoryAccessMakePointerVisibleMask, &store);
    pass_memory_operands(ir, copy, n < ir_count(ir, copy) ? n : 2,
                         SpvMemoryAccessMakePointerAvailableMask, &load);
    store.at[1] = ir_build(ir, copy, SpvOpLoad, type, load.count, load.at);
    ir_rewrite(ir, copy, SpvOpStore, store.count, store.at);
    return store.at[1];
}

/* Names */

struct names names_find(struct ir *ir)
{
    struct names names = {0};

    VEC_EACH (record, &ir->sections[SECTION_NAMES]) {
        if (ir_op(ir, record) == IR_DEAD)
            continue;
        /* The target is read unresolved: a name does not pass to a replacement. */
        uint32_t target = ir->pool.at[ir_at(ir, record)->args];
        uint32_t member = ir_op(ir, record) == SpvOpName ? NO_MEMBER : ir_literal(ir, record, 1);

        *map_put(ir->scratch, &names.records, map_key(target, member)) = record;
    }
    return names;
}

const char *names_get(const struct ir *ir, const struct names *names, uint32_t value,
                      uint32_t member)
{
    uint32_t record = map_get(&names->records, map_key(value, member));

    return record ? ir_string(ir, record, ir_count(ir, record) - 1) : NULL;
}

uint32_t names_add(struct ir *ir, uint32_t value, uint32_t member, const char *name)
{
    uint32_t text = ir_lit_string(ir, name);
    uint32_t record = member == NO_MEMBER ? ir_new(ir, SpvOpName, 0, IR_ARGS(value, text))
                                          : ir_new(ir, SpvOpMemberName, 0,
                                                   IR_ARGS(value, ir_lit(ir, member), text));

    u32vec_push(ir->arena, &ir->sections[SECTION_NAMES], record);
    return record;
}

void names_derive(struct ir *ir, struct names *names, uint32_t value, uint32_t heir,
                  const char *suffix)
{
    const char *name = names_get(ir, names, value, NO_MEMBER);

    if (!name)
        return;
    ir_spend(ir, (uint32_t)strlen(name));
    uint32_t record =
        names_add(ir, heir, NO_MEMBER, arena_printf(ir->scratch, "%s%s", name, suffix));
    *map_put(ir->scratch, &names->records, map_key(heir, NO_MEMBER)) = record;
}

const char *names_describe(struct ir *ir, uint32_t variable)
{
    struct names names = names_find(ir);
    const char *name = names_get(ir, &names, variable, NO_MEMBER);

    if (name && *name)
        return arena_printf(ir->scratch, "\"%s\"", name);
    if (decor_find(ir, variable, NO_MEMBER, SpvDecorationLocation))
        return arena_printf(ir->scratch, "the variable at location %u",
                            decor_number(ir, variable, SpvDecorationLocation, 0));
    if (!is_descriptor(ir, variable))
        return "a resource";
    return arena_printf(ir->scratch, "the descriptor at %u:%u",
                        decor_number(ir, variable, SpvDecorationDescriptorSet, 0),
                        decor_number(ir, variable, SpvDecorationBinding, 0));
}

void refuse_use(struct ir *ir, const char *rule, uint32_t variable, uint32_t user)
{
    ir_refuse(ir, rule, "%s cannot be replaced, because %s uses it%s", names_describe(ir, variable),
              ir_grammar(ir_op(ir, user))->name,
              ir_op(ir, user) == SpvOpFunctionCall ? "; inline the call first" : "");
}

/* Variables that replace others */

uint32_t heirs_add(struct ir *ir, struct heirs *heirs, uint32_t variable, uint32_t pointee)
{
    uint32_t heir = ir_copy(ir, variable);
    uint32_t *place = map_put(ir->scratch, &heirs->places, variable);

    if (!*place) {
        VEC_PUSH(ir->scratch, &heirs->lists, (u32vec){0});
        *place = heirs->lists.count;
    }
    u32vec_push(ir->scratch, &heirs->lists.at[*place - 1], heir);
    ir_at(ir, heir)->count = 1;
    variable_retype(ir, heir, pointee);
    u32vec_push(ir->arena, &ir->sections[SECTION_GLOBALS], heir);
    return heir;
}

static void refuse_users_of_removed(struct ir *ir, const char *rule, enum ir_section section)
{
    VEC_EACH (user, &ir->sections[section]) {
        if (ir_op(ir, user) == IR_DEAD || debug_is_instruction(ir, user))
            continue;
        for (uint32_t i = 0; i < ir_count(ir, user); i++)
            if (ir_is_value(ir_arg(ir, user, i)) && ir_op(ir, ir_arg(ir, user, i)) == IR_DEAD)
                refuse_use(ir, rule, ir_arg(ir, user, i), user);
    }
}

void heirs_enter(struct ir *ir, const char *rule, const struct heirs *heirs)
{
    u32vec args = {0};

    refuse_users_of_removed(ir, rule, SECTION_GLOBALS);
    refuse_users_of_removed(ir, rule, SECTION_TRAILER);
    VEC_EACH (entry, &ir->sections[SECTION_ENTRY_POINTS]) {
        args.count = 0;
        for (uint32_t i = 0; i < ir_count(ir, entry); i++) {
            uint32_t operand = ir_arg(ir, entry, i);
            uint32_t place = map_get(&heirs->places, operand);

            if (place)
                u32vec_append(ir->scratch, &args, heirs->lists.at[place - 1].at,
                              heirs->lists.at[place - 1].count);
            else
                u32vec_push(ir->scratch, &args, operand);
        }
        ir_spend(ir, args.count);
        ir_rewrite(ir, entry, ir_op(ir, entry), args.count, args.at);
    }
    ir_trim_interfaces(ir);
    module_unlist_dead(ir, SECTION_GLOBALS);
}
