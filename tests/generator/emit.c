/* emit.c: the generator's instructions, blocks, phis and scopes. */
#include "generator/generator.h"

#define FORMAT_ARGUMENTS(text, format)    \
    do {                                  \
        va_list args;                     \
        va_start(args, format);           \
        text_vprintf(text, format, args); \
        va_end(args);                     \
    } while (0)

const char *gen_id(struct generator *g, const char *stem)
{
    return arena_printf(g->arena, "%%%s%u", stem, ++g->id_count);
}

const char *gen_declare(struct generator *g, const char *name, const char *format, ...)
{
    struct text text = {.arena = g->arena};
    uint64_t hash = 0;

    FORMAT_ARGUMENTS(&text, format);
    for (const char *c = text_string(&text); *c; c++)
        hash = hash_mix(hash, (uint8_t)*c);

    uint32_t *place = map_put(g->arena, &g->declared, hash);
    if (!*place) {
        const char *id = name ? name : gen_id(g, "k");

        VEC_PUSH(g->arena, &g->ids, id);
        *place = g->ids.count;
        text_printf(&g->declarations, "%s = %s\n", id, text_string(&text));
    }
    return g->ids.at[*place - 1];
}

static void add_line(struct generator *g, struct text *text)
{
    if (g->debug_scope_due) {
        const char *scope = arena_printf(g->arena, "%s = OpExtInst %%void %%debug DebugScope %s",
                                         gen_id(g, "d"), g->debug_scope);

        VEC_PUSH(g->arena, &g->lines, scope);
        g->debug_scope_due = false;
    }
    VEC_PUSH(g->arena, &g->lines, text_string(text));
    g->function.cost += g->context.weight;
}

void gen_emit(struct generator *g, const char *format, ...)
{
    struct text text = {.arena = g->arena};

    FORMAT_ARGUMENTS(&text, format);
    add_line(g, &text);
}

void gen_terminate(struct generator *g, const char *format, ...)
{
    struct text text = {.arena = g->arena};

    FORMAT_ARGUMENTS(&text, format);
    add_line(g, &text);
    g->block = NULL;
}

struct value gen_op(struct generator *g, struct type *type, const char *opcode, const char *format,
                    ...)
{
    struct text text = {.arena = g->arena};
    struct value value = {type, gen_id(g, "v")};

    text_printf(&text, "%s = Op%s %s ", value.id, opcode, type ? type->id : "%void");
    FORMAT_ARGUMENTS(&text, format);
    add_line(g, &text);
    return value;
}

struct value gen_unary(struct generator *g, struct type *type, const char *opcode, struct value a)
{
    return gen_op(g, type, opcode, "%s", a.id);
}

struct value gen_binary(struct generator *g, const char *opcode, struct value a, struct value b)
{
    return gen_op(g, a.type, opcode, "%s %s", a.id, b.id);
}

struct value gen_compare(struct generator *g, const char *opcode, struct value a, struct value b)
{
    return gen_op(g, gen_vector(g, g->boolean, lane_count(a.type)), opcode, "%s %s", a.id, b.id);
}

struct value gen_select(struct generator *g, struct value condition, struct value a, struct value b)
{
    return gen_op(g, a.type, "Select", "%s %s %s", condition.id, a.id, b.id);
}

struct value gen_extract(struct generator *g, struct value composite, uint32_t n)
{
    return gen_op(g, part_type(composite.type, n), "CompositeExtract", "%s %u", composite.id, n);
}

uint32_t gen_weighted(struct generator *g, const uint32_t *weights, uint32_t count)
{
    uint32_t total = 0, n = 0;

    for (uint32_t k = 0; k < count; k++)
        total += weights[k];
    for (uint32_t draw = below(g, total); draw >= weights[n]; n++)
        draw -= weights[n];
    return n;
}

struct join gen_join(struct generator *g)
{
    return (struct join){gen_id(g, "b"), g->variables.count, {0}};
}

void gen_edge(struct generator *g, struct join *to)
{
    struct edge edge = {g->block, ARENA_NEW(g->arena, const char *, to->variable_count)};

    if (to->edges.count && VEC_LAST(&to->edges).from == g->block)
        return;
    for (uint32_t n = 0; n < to->variable_count; n++)
        edge.values[n] = g->variables.at[n].id;
    VEC_PUSH(g->arena, &to->edges, edge);
}

void gen_branch(struct generator *g, struct join *to)
{
    if (!g->block)
        return;
    gen_edge(g, to);
    gen_terminate(g, "OpBranch %s", to->label);
}

void gen_branch_if(struct generator *g, struct value condition, struct join *yes, struct join *no)
{
    gen_edge(g, yes);
    gen_edge(g, no);
    gen_terminate(g, "OpBranchConditional %s %s %s", condition.id, yes->label, no->label);
}

void gen_label(struct generator *g, const char *label)
{
    VEC_PUSH(g->arena, &g->lines, arena_printf(g->arena, "%s = OpLabel", label));
    g->block = label;
    g->debug_scope_due = g->debug_level == DEBUG_FULL;
}

/* A variable's value after a join. Now and then it gets a phi that it does not need. */
static const char *joined_value(struct generator *g, const struct join *join, uint32_t variable)
{
    const struct edge *first = join->edges.at, *end = first + join->edges.count;
    bool needs_phi = chance(g, 2);

    for (const struct edge *edge = first; edge < end; edge++)
        needs_phi |= edge->values[variable] != first->values[variable];
    if (!needs_phi)
        return first->values[variable];

    struct text phi = {.arena = g->arena};
    const char *id = gen_id(g, "phi");
    text_printf(&phi, "%s = OpPhi %s", id, g->variables.at[variable].type->id);
    for (const struct edge *edge = first; edge < end; edge++)
        text_printf(&phi, " %s %s", edge->values[variable], edge->from);
    VEC_PUSH(g->arena, &g->lines, text_string(&phi));
    return id;
}

void gen_enter(struct generator *g, const struct join *join)
{
    gen_label(g, join->label);
    if (join->edges.count == 0) {
        gen_terminate(g, "OpUnreachable");
        return;
    }
    for (uint32_t n = 0; n < join->variable_count; n++)
        if (!g->variables.at[n].storage)
            g->variables.at[n].id = joined_value(g, join, n);
}

struct scope gen_open(struct generator *g)
{
    struct scope scope = {g->variables.count, g->values.count, g->debug_scope};

    g->context.depth++;
    gen_debug_scope(g);
    return scope;
}

void gen_close(struct generator *g, struct scope scope)
{
    g->context.depth--;
    g->variables.count = scope.variable_count;
    g->values.count = scope.value_count;
    g->debug_scope = scope.debug_id;
}

struct selection gen_if(struct generator *g, struct value condition, bool has_else)
{
    static const char *const controls[] = {"None", "None", "None",    "None",
                                           "None", "None", "Flatten", "DontFlatten"};
    struct join first = gen_join(g);
    struct selection selection = {.other = gen_join(g)};
    struct join *second = has_else ? &selection.other : &selection.merge;

    selection.merge = gen_join(g);
    bool negated = chance(g, 10);
    if (negated)
        condition = gen_unary(g, g->boolean, "LogicalNot", condition);
    gen_emit(g, "OpSelectionMerge %s %s", selection.merge.label, PICK(g, controls));
    gen_branch_if(g, condition, negated ? second : &first, negated ? &first : second);
    gen_enter(g, &first);
    selection.scope = gen_open(g);
    return selection;
}

void gen_else(struct generator *g, struct selection *selection)
{
    gen_branch(g, &selection->merge);
    gen_close(g, selection->scope);
    gen_enter(g, &selection->other);
    selection->scope = gen_open(g);
}

void gen_end_if(struct generator *g, struct selection *selection)
{
    gen_branch(g, &selection->merge);
    gen_close(g, selection->scope);
    gen_enter(g, &selection->merge);
}
