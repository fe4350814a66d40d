/* interface.c: the generator's buffers and other global variables. */
#include "generator/generator.h"

enum binding { UNIFORMS, DATA, DATA_AGAIN, RESULTS };

static uint32_t declare_global(struct generator *g, struct variable variable, const char *pointee,
                               const char *initializer)
{
    const char *pointer = gen_pointer(g, variable.storage, pointee);

    text_printf(&g->declarations, "%s = OpVariable %s %s %s\n", variable.id, pointer,
                variable.storage, initializer);
    if (g->minor_version >= 4 || strstr(variable.storage, "put"))
        text_printf(&g->interface, " %s", variable.id);
    return gen_add_variable(g, variable);
}

static void mark_floats(const struct type *type, bool *words)
{
    *words |= type->kind == REAL;
    for (uint32_t n = 0; n < type->count; n++)
        mark_floats(part_type(type, n),
                    words + (type->kind == STRUCT ? type->offsets[n] : n * type->stride));
}

/* A block that holds a `slice` for each invocation. */
static const char *sliced_block(struct generator *g, const struct type *slice)
{
    const char *array = gen_id(g, "slices"), *block = gen_id(g, "block");

    text_printf(&g->declarations, "%s = OpTypeRuntimeArray %s\n%s = OpTypeStruct %s\n", array,
                slice->id, block, array);
    text_printf(&g->annotations, "OpDecorate %s ArrayStride %d\nOpMemberDecorate %s 0 Offset 0\n",
                array, SLICE_WORDS * 4, block);
    text_printf(&g->annotations, "OpMemberDecorate %s 0 Coherent\n", block);
    return block;
}

static uint32_t declare_buffer(struct generator *g, enum binding binding,
                               struct type *const *members, uint32_t count)
{
    bool uniform = binding == UNIFORMS, old_style = g->minor_version < 3;
    struct variable variable = {
        .type = gen_lay_out(g, gen_struct(g, members, count), uniform),
        .id = gen_id(g, "buffer"),
        .storage = uniform || old_style ? "Uniform" : "StorageBuffer",
        .read_only = uniform,
        .is_shared = !uniform,
    };
    const char *block = variable.type->id;

    variable.type->parts_only = true;
    if (!uniform && g->invocation_count > 1) {
        block = sliced_block(g, variable.type);
        variable.slices = arena_printf(g->arena, " %s", gen_number(g, g->sint, 0).id);
    }
    for (uint32_t n = 0; n < (uniform ? 1 : SLICE_COUNT); n++)
        mark_floats(variable.type,
                    g->program->float_words[buffer_of_binding(binding)] + n * SLICE_WORDS);
    text_printf(&g->annotations, "OpDecorate %s %s\n", block,
                !uniform && old_style ? "BufferBlock" : "Block");
    text_printf(&g->annotations, "OpDecorate %s DescriptorSet 0\nOpDecorate %s Binding %d\n",
                variable.id, variable.id, binding);
    return declare_global(g, variable, block, "");
}

static struct type *array_of(struct generator *g, struct type *scalar, uint32_t lanes,
                             uint32_t count)
{
    return gen_array(g, gen_vector(g, scalar, lanes), count, NULL);
}

static void declare_uniforms(struct generator *g)
{
    struct type *members[MAX_MEMBERS] = {g->sint, g->uint, g->real, array_of(g, g->sint, 1, 8)};
    uint32_t count = 4, size = 64;

    while (count < MAX_MEMBERS && chance(g, 85)) {
        struct type *type = PICK_FROM(g, g->types), *laid_out = gen_lay_out(g, type, true);

        if (laid_out && (size += laid_out->size + 4) < BUFFER_WORDS)
            members[count++] = type;
    }
    declare_buffer(g, UNIFORMS, members, count);
}

/* Two views of one buffer. Words that are floats in one are floats in the other. */
static void declare_data(struct generator *g)
{
    struct type *record =
        gen_struct(g, (struct type *[]){g->sint, g->uint, gen_vector(g, g->uint, 2)}, 3);
    struct type *numbers = array_of(g, g->uint, 1, 16), *members[MAX_MEMBERS] = {numbers};
    uint32_t count = 1;

    members[count++] = array_of(g, g->sint, 1, 16);
    members[count++] = gen_array(g, record, 2, NULL);
    members[count++] = gen_vector(g, g->sint, 2);
    members[count++] = g->uint;
    members[count++] = g->sint;
    members[count++] = array_of(g, g->real, 1, 8);
    members[count++] = gen_vector(g, g->real, 4);
    VEC_PUSH(g->arena, &g->types, record);
    uint32_t first = declare_buffer(g, DATA, members, count);
    if (chance(g, 30))
        return;

    if (chance(g, 60)) {
        count = 0;
        members[count++] = array_of(g, g->sint, 1, 12);
        members[count++] = array_of(g, g->uint, 4, 8);
        members[count++] = array_of(g, g->real, 2, 6);
    }
    /* Front ends leave out Aliased where two variables have the same binding. */
    bool same_binding = chance(g, 40), marked = !same_binding || chance(g, 30);
    uint32_t second = declare_buffer(g, same_binding ? DATA : DATA_AGAIN, members, count);
    struct variable *view = &g->variables.at[second];

    if (marked || g->request.for_driver)
        text_printf(&g->annotations, "OpDecorate %s Aliased\nOpDecorate %s Aliased\n",
                    g->variables.at[first].id, view->id);
    view->read_only = chance(g, 25);
    if (view->read_only)
        text_printf(&g->annotations, "OpDecorate %s NonWritable\n", view->id);
}

static void declare_private(struct generator *g, struct type *type)
{
    struct variable variable = {.type = type, .id = gen_id(g, "private"), .storage = "Private"};
    const char *initializer = !type->parts_only && chance(g, 50) ? gen_constant(g, type).id : "";

    variable.read_only = *initializer && chance(g, 20);
    variable.is_unset = !*initializer;
    declare_global(g, variable, type->id, initializer);
}

static void declare_open_array(struct generator *g)
{
    enum { KNOWN_LENGTH = 3 };
    const char *extra = gen_declare(g, NULL, "OpSpecConstantOp %s BitwiseAnd %s %s", g->uint->id,
                                    g->spec_constants.at[0].id, gen_number(g, g->uint, 3).id);
    const char *length = gen_declare(g, NULL, "OpSpecConstantOp %s IAdd %s %s", g->uint->id, extra,
                                     gen_number(g, g->uint, KNOWN_LENGTH).id);

    declare_private(g, gen_array(g, g->sint, KNOWN_LENGTH, length));
}

static void declare_workgroup(struct generator *g)
{
    struct variable index = {
        .type = g->uint, .id = "%invocation", .storage = "Input", .read_only = true};
    struct variable memory = {.type = array_of(g, g->uint, 1, 4),
                              .id = "%workgroup",
                              .storage = "Workgroup",
                              .slices = "",
                              .is_shared = true,
                              .is_unset = true};

    text_add(&g->annotations, "OpDecorate %invocation BuiltIn LocalInvocationIndex\n");
    declare_global(g, index, g->uint->id, "");
    declare_global(g, memory, gen_array(g, memory.type, SLICE_COUNT, NULL)->id, "");
}

static void declare_output(struct generator *g)
{
    struct variable output = {.type = gen_vector(g, g->uint, OUTPUT_WORDS),
                              .id = "%output",
                              .storage = "Output",
                              .is_unset = true};

    text_add(&g->annotations, "OpDecorate %output Location 0\n");
    declare_global(g, output, output.type->id, "");
}

void gen_globals(struct generator *g)
{
    struct type *results = array_of(g, g->uint, 1, SLICE_WORDS);

    declare_uniforms(g);
    declare_data(g);
    g->results = declare_buffer(g, RESULTS, &results, 1);
    g->variables.at[g->results].hidden = true;
    for (uint32_t n = below(g, g->request.size < 8 ? 2 : 5); n > 0; n--)
        declare_private(g, PICK_FROM(g, g->types));
    if (g->request.loop_rich && chance(g, 50))
        declare_private(g, array_of(g, g->sint, 1, 12));
    if (g->spec_constants.count && chance(g, 25))
        declare_open_array(g);
    if (g->invocation_count > 1)
        declare_workgroup(g);
    if (g->program->is_fragment)
        declare_output(g);
}
