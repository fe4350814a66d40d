/* records.c: the buffers of instrumentation, and the functions that write records to them.
 *
 * A writer takes room in the stream with one atomic addition, so the count goes on rising when the
 * stream is full, and a record is written whole or not at all.
 */
#include "ir/cfg.h"
#include "ir/debug.h"
#include "passes/instrument/instrument.h"

enum { STREAM_FLAGS, STREAM_COUNT, STREAM_DATA, STREAM_MEMBERS };

/* The size, the shader id and the instruction's index. */
enum { COMMON_WORDS = 3 };

_Static_assert(COUNT_OF(((struct ir *)0)->instrument_buffers) == INSTRUMENT_BINDING_COUNT,
               "struct ir needs room for each buffer");

void instrument_note_origins(struct pipeline_run *run)
{
    struct ir *ir = run->ir;

    for (uint32_t i = 1; i < run->options->steps.count; i++)
        ir->has_origins |= run->options->steps.at[i].pass >= PASS_INST_BINDLESS &&
                           run->options->steps.at[i].pass <= PASS_INST_DESCRIPTORS;
    if (!ir->has_origins)
        return;
    EACH_CODE (ir, inst) {
        struct ir_location location = ir->locations.at[ir_at(ir, inst)->location];

        location.origin = inst;
        ir_at(ir, inst)->location = debug_add_location(ir, location);
    }
}

/* The word index counts from 1. */
uint32_t instrument_origin(const struct ir *ir, uint32_t inst)
{
    return (ir->has_origins ? ir->locations.at[ir_at(ir, inst)->location].origin : inst) - 1;
}

/* Spreads a state from callers to callees, or the other way. Only a cycle needs a third round. */
static void spread(struct instrument *t, enum function_state state, bool to_callees)
{
    struct ir *ir = t->ir;
    const u32vec *order = &t->graph.order;

    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = 0; i < order->count; i++) {
            uint32_t caller = order->at[to_callees ? order->count - 1 - i : i];

            VEC_EACH (call, call_graph_calls(ir, &t->graph, ir_function(ir, caller))) {
                uint32_t callee = ir_arg(ir, call, 0);
                uint32_t *from = instrument_state(t, to_callees ? caller : callee);
                uint32_t *to = instrument_state(t, to_callees ? callee : caller);

                ir_spend(ir, 1);
                changed |= *from & state & ~*to;
                *to |= *from & state;
            }
        }
    }
}

struct instrument instrument_begin(struct ir *ir, const struct pass_call *call, const char *name,
                                   enum instrument_binding stream)
{
    struct instrument t = {.ir = ir,
                           .run = call->run,
                           .name = name,
                           .stream = stream,
                           .graph = call_graph_build(ir),
                           .states = ARENA_ZERO(ir->scratch, uint32_t, ir->functions.count)};

    VEC_EACH (entry, &ir->sections[SECTION_ENTRY_POINTS])
        *instrument_state(&t, ir_arg(ir, entry, ENTRY_FUNCTION)) = FUNCTION_RUNS;
    spread(&t, FUNCTION_RUNS, true);
    IR_EACH_FUNCTION (ir, function)
        function->is_leaf = false;
    return t;
}

bool instrument_enter(struct instrument *t, const struct ir_function *function)
{
    uint32_t *state = instrument_state(t, function->value);

    if (*state & FUNCTION_RUNS)
        *state |= FUNCTION_REPORTS;
    else if (function->is_root || function->call_count)
        ir_refuse(t->ir, INSTRUMENT_RULE,
                  "a record names its stage, which is not known for a function that only other "
                  "modules call; link the module first");
    return *state;
}

/* Buffers */

bool instrument_owns(const struct ir *ir, uint32_t variable)
{
    for (uint32_t binding = 0; binding < INSTRUMENT_BINDING_COUNT; binding++)
        if (ir->instrument_buffers[binding] == variable)
            return true;
    return false;
}

static void refuse_taken_binding(struct ir *ir, uint32_t set, uint32_t binding)
{
    IR_EACH_GLOBAL (ir, global)
        if (is_descriptor(ir, global) && !instrument_owns(ir, global) &&
            decor_number(ir, global, SpvDecorationDescriptorSet, 0) == set &&
            decor_number(ir, global, SpvDecorationBinding, 0) == binding)
            ir_refuse(ir, INSTRUMENT_RULE,
                      "binding %u of set %u is needed, and %s has it; choose another set with "
                      "--inst-descriptor-set",
                      binding, set, names_describe(ir, global));
}

/* Words, and then an array of `element`. */
static uint32_t make_block(struct ir *ir, uint32_t member_count, uint32_t element)
{
    static const char *const names[] = {"flags", "written_count", "data"};
    uint32_t array = ir_new(ir, SpvOpTypeRuntimeArray, 0, IR_ARGS(element));

    decor_add(ir, array, SpvDecorationArrayStride,
              IR_ARGS(ir_lit(ir, type_width(ir, element) / 8)));
    array = ir_intern(ir, array);

    uint32_t members[STREAM_MEMBERS] = {type_word(ir), type_word(ir), array};
    uint32_t first = STREAM_MEMBERS - member_count;
    uint32_t block = ir_new(ir, SpvOpTypeStruct, 0, member_count, members + first);
    for (uint32_t n = member_count; n-- > 0;) {
        decor_push(
            ir, block,
            ir_new(ir, SpvOpMemberDecorate, 0,
                   IR_ARGS(ir_lit(ir, n), ir_lit(ir, SpvDecorationOffset), ir_lit(ir, 4 * n))));
        build_name(ir, block, n, names[first + n]);
    }
    decor_add(ir, block, SpvDecorationBlock, 0, NULL);
    return block;
}

/* Reflection shows the names that spirv-opt gives. */
static uint32_t make_buffer(struct instrument *t, enum instrument_binding binding,
                            uint32_t member_count)
{
    struct ir *ir = t->ir;
    uint32_t set = t->run->options->instrument_set;
    bool is_stream = binding == t->stream;

    refuse_taken_binding(ir, set, binding);
    if (ir->version < SPIRV_VERSION(3))
        module_add_extension(ir, "SPV_KHR_storage_buffer_storage_class");

    uint32_t block = make_block(ir, member_count,
                                binding == BINDING_ADDRESSES ? type_address(ir) : type_word(ir));
    uint32_t type = type_pointer(ir, SpvStorageClassStorageBuffer, block);
    uint32_t variable =
        ir_new(ir, SpvOpVariable, type, IR_ARGS(ir_lit(ir, SpvStorageClassStorageBuffer)));
    decor_add(ir, variable, SpvDecorationBinding, IR_ARGS(ir_lit(ir, binding)));
    decor_add(ir, variable, SpvDecorationDescriptorSet, IR_ARGS(ir_lit(ir, set)));
    build_name(
        ir, variable, NO_MEMBER,
        arena_printf(ir->scratch, "inst_%s_%s_buffer", t->name, is_stream ? "output" : "input"));
    build_name(
        ir, block, NO_MEMBER,
        arena_printf(ir->scratch, "inst_%s_%sBuffer", t->name, is_stream ? "Output" : "Input"));
    u32vec_push(ir->arena, &ir->sections[SECTION_GLOBALS], variable);
    return variable;
}

uint32_t instrument_buffer(struct instrument *t, enum instrument_binding binding)
{
    struct ir *ir = t->ir;
    uint32_t member_count = binding == t->stream ? STREAM_MEMBERS : 1;
    uint32_t *variable = &ir->instrument_buffers[binding];

    /* Since an earlier pass made it, another may have removed it, or its unused member. */
    if (ir_op(ir, *variable) != SpvOpVariable ||
        ir_count(ir, pointee_of(ir, *variable)) != member_count)
        *variable = make_buffer(t, binding, member_count);
    u32vec_push(ir->scratch, &t->globals, *variable);
    return *variable;
}

/* Writing records */

/* Under Vulkan's memory model the scope Device needs a capability, and this one does not. */
static uint32_t widest_scope(const struct ir *ir)
{
    return ir_has_capability(ir, SpvCapabilityVulkanMemoryModel) ? SpvScopeQueueFamily
                                                                 : SpvScopeDevice;
}

static uint32_t make_writer(struct instrument *t, uint32_t payload_words)
{
    struct ir *ir = t->ir;
    uint32_t stream = instrument_buffer(t, t->stream);
    uint32_t size = constant_uint(ir, COMMON_WORDS + STAGE_WORDS + payload_words);
    struct helper h = helper_begin(ir, "inst_write_record", type_void(ir), 1 + payload_words, NULL);

    uint32_t counter =
        BUILD(h.at, AccessChain, type_pointer(ir, SpvStorageClassStorageBuffer, type_word(ir)),
              stream, constant_uint(ir, STREAM_COUNT));
    uint32_t start = BUILD_WORD(h.at, AtomicIAdd, counter, constant_uint(ir, widest_scope(ir)),
                                constant_uint(ir, SpvMemorySemanticsMaskNone), size);
    uint32_t end = BUILD_WORD(h.at, IAdd, start, size);
    uint32_t room = BUILD_WORD(h.at, ArrayLength, stream, ir_lit(ir, STREAM_DATA));
    uint32_t starts_within = BUILD_TEST(h.at, ULessThan, start, room);
    uint32_t ends_within = BUILD_TEST(h.at, ULessThanEqual, end, room);
    struct site then = helper_if(&h, BUILD_TEST(h.at, LogicalAnd, starts_within, ends_within));

    u32vec words = {0};
    u32vec_append(ir->scratch, &words,
                  (uint32_t[]){size, constant_uint(ir, t->run->options->shader_id), h.params[0]},
                  COMMON_WORDS);
    stage_build_words(t, then, &words);
    u32vec_append(ir->scratch, &words, h.params + 1, payload_words);
    for (uint32_t n = 0; n < words.count; n++) {
        uint32_t place = n ? BUILD_WORD(then, IAdd, start, constant_uint(ir, n)) : start;

        BUILD(then, Store, 0, build_element_pointer(then, stream, STREAM_DATA, place), words.at[n]);
    }
    return helper_end(&h, 0);
}

uint32_t instrument_writer(struct instrument *t, uint32_t payload_words)
{
    uint32_t *writer = map_put(t->ir->scratch, &t->writers, payload_words);

    if (!*writer)
        *writer = make_writer(t, payload_words);
    return *writer;
}

uint32_t instrument_end_check(struct instrument *t, struct helper *h, uint32_t is_right,
                              uint32_t count, const uint32_t *payload)
{
    struct site wrong = helper_if(h, BUILD_TEST(h->at, LogicalNot, is_right));
    uint32_t call = build_call(wrong, IR_ARGS(instrument_writer(t, count), h->params[0]));

    ir_append_args(t->ir, call, count, payload);
    return helper_end(h, is_right);
}

bool instrument_end(struct instrument *t)
{
    if (!t->writers.count)
        return false;
    spread(t, FUNCTION_REPORTS, false);
    stage_complete_entry_points(t);
    return true;
}

bool instrument_sweep(struct pipeline_run *run)
{
    struct ir *ir = run->ir;
    uint32_t settings = ir->settings;

    IR_EACH_FUNCTION (ir, function)
        function->traits = OP_UNKNOWN;
    ir->settings |= SETTING_PRESERVE_INTERFACE;
    run->transforming = false;
    bool changed = run_pass(run, PASS_DEAD_CODE);

    ir->settings = settings;
    return changed;
}
