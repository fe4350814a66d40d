/* graphs.c: the dataflow graphs of SPV_ARM_graph, which follow a module's functions. */
#include "spirv/symbols.h"
#include "val/operations.h"
#include "val/phases.h"

/* The ports of a graph type are its inputs, and then its outputs. */
enum { FIRST_PORT = 3 };

/* The graph that a walk over the module is in. */
struct graph {
    uint32_t inst;    /* its OpGraphARM, or 0 between graphs */
    uint32_t type;    /* its OpTypeGraphARM */
    uint32_t last;    /* the opcode of the instruction before */
    struct map ports; /* those named so far, by port and by 1 + the element or else 0 */
};

static uint32_t port_count(const struct val *v, uint32_t type)
{
    return val_word_count(v, type) - FIRST_PORT;
}

static uint32_t type_of_graph(const struct val *v, uint32_t graph)
{
    const struct val_type *type = val_result_type(v, graph);

    return type->opcode == SpvOpTypeGraphARM ? type->inst : 0;
}

void val_check_graph_type(struct val *v, uint32_t inst)
{
    if (port_count(v, inst) <= val_word(v, inst, 2))
        val_error(v, VAL_GRAPH_TYPE, inst,
                  "a graph type with %u inputs needs their types and at least one output's",
                  val_word(v, inst, 2));
    for (uint32_t word = FIRST_PORT; word < val_word_count(v, inst); word++) {
        const struct val_type *type = val_type(v, val_word(v, inst, word));

        if (!((type->is & TYPE_ARRAYS ? val_element(v, type) : type)->is & TYPE_TENSOR))
            val_error(v, VAL_GRAPH_TYPE, inst, "%s must be a tensor type or an array of one",
                      val_name(v, val_word(v, inst, word)));
    }
}

static void check_entry_point(struct val *v, uint32_t inst)
{
    uint32_t graph = val_def(v, val_word(v, inst, 1)), type = type_of_graph(v, graph);
    uint32_t first = 3 + (uint32_t)strlen(index_string(v->ix, inst, 2)) / 4;
    uint32_t count = val_word_count(v, inst) - first;

    if (val_opcode(v, graph) != SpvOpGraphARM) {
        val_operand_error(v, VAL_GRAPH_ENTRY_POINT, inst, 1, "must be an OpGraphARM");
        return;
    }
    if (type && count != port_count(v, type)) {
        val_error(v, VAL_GRAPH_ENTRY_POINT, inst,
                  "the interface has %u variables, but the graph has %u inputs and outputs", count,
                  port_count(v, type));
        return;
    }
    for (uint32_t i = 0; type && i < count; i++) {
        uint32_t id = val_word(v, inst, first + i), port = val_word(v, type, FIRST_PORT + i);
        const struct val_type *pointer = val_type_of(v, id);

        if (val_def_opcode(v, id) != SpvOpVariable ||
            pointer->storage != SpvStorageClassUniformConstant || pointer->element != port)
            val_error(v, VAL_GRAPH_ENTRY_POINT, inst,
                      "%s must be a variable of type %s in UniformConstant", val_name(v, id),
                      val_name(v, port));
    }
}

static void note_port_use(struct val *v, struct graph *graph, uint32_t inst, uint32_t port,
                          uint32_t element_word)
{
    bool whole = val_word_count(v, inst) <= element_word;
    uint32_t element = val_known_operand(v, inst, element_word);

    if ((whole || element != VAL_NONE) &&
        (*map_put(v->arena, &graph->ports, map_key(port + 1, whole ? 0 : element + 1)))++)
        val_error(v, VAL_GRAPH_PORT, inst, "an earlier %s has the same index",
                  val_op_name(v, inst));
}

/* For OpGraphInputARM and OpGraphSetOutputARM, which both have their type or value at word 1. */
static void check_port(struct val *v, struct graph *graph, uint32_t inst, bool input)
{
    uint32_t word = input ? 3 : 2, index = val_known_operand(v, inst, word);
    uint32_t inputs = val_word(v, graph->type, 2), ports = port_count(v, graph->type);

    for (uint32_t at = word; v->vulkan && at < val_word_count(v, inst); at++)
        if (!val_is_constant(v, val_word(v, inst, at)))
            val_error_vuid(v, VAL_OPERAND_CONSTANT,
                           input ? "StandaloneSpirv-OpGraphInputARM-09931"
                                 : "StandaloneSpirv-OpGraphSetOutputARM-09932",
                           inst, "under Vulkan the indexes of %s must be constants",
                           val_op_name(v, inst));
    if (index == VAL_NONE || !graph->type || inputs > ports)
        return;
    if (index >= (input ? inputs : ports - inputs)) {
        val_operand_error(v, VAL_GRAPH_PORT, inst, word, "is %u, but the graph has only %u", index,
                          input ? inputs : ports - inputs);
        return;
    }
    uint32_t port = input ? index : inputs + index;
    const struct val_type *type = val_type(v, val_word(v, graph->type, FIRST_PORT + port));
    uint32_t element = val_known_operand(v, inst, word + 1);

    if (val_word_count(v, inst) > word + 1) {
        if (!(type->is & TYPE_ARRAYS) ||
            (type->count && element != VAL_NONE && element >= type->count)) {
            val_error(v, VAL_GRAPH_PORT, inst, "%s has no such element", val_name(v, type->id));
            return;
        }
        type = val_element(v, type);
    }
    if (val_expect_type(v, inst, 1, type->id))
        note_port_use(v, graph, inst, port, word + 1);
}

/* NULL if the instruction may come next in the graph section. */
static const char *misplacement(const struct graph *graph, uint32_t opcode)
{
    switch (opcode) {
    case SpvOpGraphEntryPointARM:
    case SpvOpGraphARM:
        return graph->inst ? "cannot be inside a graph" : NULL;
    case SpvOpGraphInputARM:
        return graph->last == SpvOpGraphARM || graph->last == SpvOpGraphInputARM
                   ? NULL
                   : "must come first in a graph";
    case SpvOpGraphEndARM:
        return graph->last == SpvOpGraphSetOutputARM ? NULL : "must follow OpGraphSetOutputARM";
    case SpvOpGraphSetOutputARM:
        return graph->inst ? NULL : "must be inside a graph";
    case SpvOpExtInst:
    case SpvOpCompositeExtract:
        return graph->inst && graph->last != SpvOpGraphSetOutputARM
                   ? NULL
                   : "must be inside a graph, before its outputs";
    default:
        return "cannot follow the start of the graphs";
    }
}

static bool check_graph_instruction(struct val *v, struct graph *graph, uint32_t inst)
{
    uint32_t opcode = val_opcode(v, inst);
    const char *wrong = misplacement(graph, opcode);

    if (opcode_is_ext_inst(opcode) &&
        grammar_set_is_nonsemantic(index_ext_set(v->ix, val_word(v, inst, 3))))
        return true;
    if (wrong)
        return val_error(v, VAL_GRAPH_LAYOUT, inst, "%s %s", val_op_name(v, inst), wrong);
    if (opcode == SpvOpGraphARM) {
        *graph = (struct graph){.inst = inst, .type = type_of_graph(v, inst)};
        val_expect_declared_by(v, inst, 1, SpvOpTypeGraphARM);
    } else if (opcode == SpvOpGraphEndARM) {
        graph->inst = 0;
    } else if (opcode == SpvOpGraphEntryPointARM) {
        check_entry_point(v, inst);
    } else if (opcode == SpvOpGraphInputARM || opcode == SpvOpGraphSetOutputARM) {
        check_port(v, graph, inst, opcode == SpvOpGraphInputARM);
    }
    graph->last = opcode;
    return true;
}

static void note_name(struct val *v, struct symbols *names, uint32_t inst)
{
    const char *name = index_string(v->ix, inst, 2);

    if (symbols_enter(v->arena, names, name, (uint32_t)strlen(name))->value++)
        val_error(v, VAL_GRAPH_ENTRY_POINT, inst, "an earlier graph entry point is named \"%s\"",
                  name);
}

void val_graphs(struct val *v)
{
    struct graph graph = {0};
    struct map constants = {0};
    struct symbols names = {0};

    if (!val_has(v, SpvCapabilityGraphARM))
        return;
    for (uint32_t inst = 1; inst < v->ix->inst_count; inst++) {
        uint32_t opcode = val_opcode(v, inst);

        if (opcode == SpvOpGraphEntryPointARM)
            note_name(v, &names, inst);
        if (opcode == SpvOpGraphConstantARM &&
            (*map_put(v->arena, &constants, map_key(1, val_word(v, inst, 3))))++)
            val_error(v, VAL_GRAPH_CONSTANT, inst, "an earlier graph constant has the id %u",
                      val_word(v, inst, 3));
        if ((graph.last || (opcode >= SpvOpGraphEntryPointARM && opcode <= SpvOpGraphEndARM)) &&
            !check_graph_instruction(v, &graph, inst))
            return;
    }
    if (graph.inst)
        val_error(v, VAL_GRAPH_LAYOUT, graph.inst, "the graph has no OpGraphEndARM");
    if (!names.list.count)
        val_error(v, VAL_GRAPH_ENTRY_POINT, 0,
                  "a module with the capability GraphARM needs an OpGraphEntryPointARM");
}
