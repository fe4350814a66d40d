/* live_inputs.c: the inputs that each entry point declares and reads, and their form as text.
 *
 * An input that several entry points list counts as read by all of them if one reads it.
 *
 * Cost: that of tracing, and LOCATION_COUNT steps for each input that an entry point lists.
 */
#include "passes/stages/live_inputs.h"

#include "base/number.h"
#include "passes/passes.h"
#include "passes/stages/varyings.h"

/* A component that is read, and one that is only declared. */
static const char letters[] = "xyzwXYZW";

static void add_varying(struct varyings *v, const struct varying *varying,
                        spvmill_stage_inputs *inputs)
{
    if (!varying->is_placed) {
        inputs->reads_all = true;
    } else if (!varying->is_built_in) {
        part_add_slots(v, varying->whole, inputs->declared);
        for (uint32_t location = 0; location < LOCATION_COUNT; location++)
            inputs->read[location] |= varying->read[location];
    }
}

static spvmill_stage_inputs inputs_of_entry(struct varyings *v, uint32_t entry)
{
    struct ir *ir = v->ir;
    spvmill_stage_inputs inputs = {.execution_model = ir_literal(ir, entry, ENTRY_MODEL)};
    u32vec built_ins = {0};

    for (uint32_t i = ENTRY_INTERFACE; i < ir_count(ir, entry); i++) {
        const struct varying *varying = varying_of_value(v, ir_arg(ir, entry, i));

        if (!varying)
            continue;
        add_varying(v, varying, &inputs);
        ir_spend(ir, varying->built_ins.count);
        u32vec_append(ir->scratch, &built_ins, varying->built_ins.at, varying->built_ins.count);
    }
    inputs.built_ins = built_ins.at;
    inputs.built_in_count = built_ins.count;
    /* A passthrough shader's inputs go on to the next stage with no instruction. */
    inputs.reads_all |= inputs.execution_model == SpvExecutionModelGeometry &&
                        ir_has_capability(ir, SpvCapabilityGeometryShaderPassthroughNV);
    return inputs;
}

static bool has_unseen_reads(const struct varyings *v)
{
    for (uint32_t n = 0; n < v->list.count; n++)
        if (v->list.at[n].is_read && !v->list.at[n].is_listed)
            return true;
    return ir_has_capability(v->ir, SpvCapabilityLinkage);
}

stage_inputs_list live_inputs_find(struct ir *ir)
{
    stage_inputs_list list = {0};
    struct varyings v = varyings_find(ir, SpvStorageClassInput);

    varyings_trace(&v);
    bool reads_all = has_unseen_reads(&v);

    VEC_EACH (entry, &ir->sections[SECTION_ENTRY_POINTS]) {
        VEC_PUSH(ir->scratch, &list, inputs_of_entry(&v, entry));
        VEC_LAST(&list).reads_all |= reads_all;
    }
    return list;
}

/* Writing */

static void start_item(struct text *text)
{
    if (VEC_LAST(&text->chars) != ':')
        text_add_char(text, ',');
}

static void write_location(struct text *text, uint32_t location, uint32_t declared, uint32_t read)
{
    start_item(text);
    text_printf(text, read == ALL_COMPONENTS ? "%u" : "%u.", location);
    for (uint32_t n = 0; n < 4 && read != ALL_COMPONENTS; n++)
        if (declared & 1u << n)
            text_add_char(text, letters[read & 1u << n ? n : 4 + n]);
}

static void write_inputs(struct text *text, const spvmill_stage_inputs *inputs)
{
    text_printf(text, "%s:", grammar_enumerant_name(KIND_ExecutionModel, inputs->execution_model));
    if (inputs->reads_all) {
        text_add(text, "all");
        return;
    }
    for (uint32_t location = 0; location < LOCATION_COUNT; location++)
        if (inputs->declared[location])
            write_location(text, location, inputs->declared[location], inputs->read[location]);
    for (size_t n = 0; n < inputs->built_in_count; n++) {
        start_item(text);
        text_add(text, grammar_enumerant_name(KIND_BuiltIn, inputs->built_ins[n]));
    }
}

bool pass_analyze_live_input(struct ir *ir, const struct pass_call *call)
{
    stage_inputs_list list = live_inputs_find(ir);
    struct text text = {.arena = ir->arena};

    for (uint32_t n = 0; n < list.count; n++) {
        if (n)
            text_add_char(&text, '+');
        write_inputs(&text, &list.at[n]);
    }
    call->run->live_inputs = list.count ? text_string(&text) : NULL;
    return false;
}

/* Reading. These step past what they have understood. */

static const struct grammar_name *read_name(const char **text, uint32_t kind)
{
    size_t length = strcspn(*text, ":,+");
    const struct grammar_name *name =
        grammar_find_name(grammar_kinds[kind].names, grammar_kinds[kind].name_count, *text, length);

    *text += name ? length : 0;
    return name;
}

static bool read_location(const char **text, spvmill_stage_inputs *inputs)
{
    const char *at = *text;
    uint32_t location, named = ALL_COMPONENTS;

    if (!number_read(&at, &location) || location >= LOCATION_COUNT)
        return false;
    if (*at == '.')
        for (named = 0, at++; *at && strchr(letters, *at); at++)
            named |= 1u << (strchr(letters, *at) - letters);
    if (!named)
        return false;
    inputs->read[location] |= named & ALL_COMPONENTS;
    inputs->declared[location] |= (named | named >> 4) & ALL_COMPONENTS;
    *text = at;
    return true;
}

static bool read_item(struct arena *arena, const char **text, spvmill_stage_inputs *inputs,
                      u32vec *built_ins)
{
    const struct grammar_name *built_in = read_name(text, KIND_BuiltIn);

    if (built_in) {
        u32vec_push(arena, built_ins, built_in->value);
    } else if (strncmp(*text, "all", strlen("all")) == 0) {
        inputs->reads_all = true;
        *text += strlen("all");
    } else {
        return read_location(text, inputs);
    }
    return true;
}

static bool read_inputs(struct arena *arena, const char **text, stage_inputs_list *list)
{
    const struct grammar_name *model = read_name(text, KIND_ExecutionModel);
    u32vec built_ins = {0};

    if (!model || **text != ':')
        return false;
    spvmill_stage_inputs inputs = {.execution_model = model->value};

    ++*text;
    for (bool more = **text && **text != '+'; more; *text += more) {
        if (!read_item(arena, text, &inputs, &built_ins))
            return false;
        more = **text == ',';
    }
    inputs.built_ins = built_ins.at;
    inputs.built_in_count = built_ins.count;
    VEC_PUSH(arena, list, inputs);
    return true;
}

const char *live_inputs_read(struct arena *arena, const char *text, stage_inputs_list *list)
{
    while (read_inputs(arena, &text, list)) {
        if (!*text)
            return NULL;
        if (*text != '+')
            break;
        text++;
    }
    return arena_printf(arena,
                        "it takes a stage with its built-ins and its locations below %d, as in "
                        "Fragment:0,1.xy,FragCoord, and goes wrong at \"%.20s\"",
                        LOCATION_COUNT, text);
}

const char *check_live_inputs(struct arena *arena, const char *value)
{
    return live_inputs_read(arena, value, &(stage_inputs_list){0});
}
