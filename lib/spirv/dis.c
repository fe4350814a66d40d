/* dis.c: spvmill_disassemble: lays out a whole module, with its header and comments. */
#include "spirv/dis.h"

#include "base/bits.h"
#include "context.h"

enum { OPCODE_COLUMN = 15, COMMENT_COLUMN = 50, SPACES_PER_DEPTH = 2 };

enum section { SECTION_DEBUG, SECTION_ANNOTATIONS, SECTION_TYPES, SECTION_OTHER };

struct listing {
    struct dis_printer p;
    const struct index *ix;
    struct arena *scratch;
    unsigned flags;
    uint32_t column;         /* of opcodes */
    uint32_t comment_column; /* of the line before, or 0 if it had no comment */
    bool announced[SECTION_OTHER];
    uint32_t *next_decoration; /* by instruction: lists that start at a result's definition */
    bool *unknown;             /* by instruction: it is printed as OpUnknown. May be NULL. */
};

struct request {
    const uint32_t *words;
    size_t word_count;
    unsigned flags;
    spvmill_text *out;
};

static void print_header(struct listing *l)
{
    static const char *const generators[] = {
#include "generators.inc"
    };
    const uint32_t *words = l->ix->words;
    uint32_t tool = words[2] >> 16;

    dis_print_color(&l->p, COLOR_GREY);
    text_printf(&l->p.text, "; SPIR-V\n; Version: %u.%u\n; Generator: ", words[1] >> 16 & 0xFF,
                words[1] >> 8 & 0xFF);
    if (tool < COUNT_OF(generators) && generators[tool])
        text_add(&l->p.text, generators[tool]);
    else
        text_printf(&l->p.text, "Unknown(%u)", tool);
    text_printf(&l->p.text, "; %u\n; Bound: %u\n; Schema: %u", words[2] & 0xFFFF, words[3],
                words[4]);
    dis_print_color(&l->p, 0);
    text_add_char(&l->p.text, '\n');
}

static void link_decorations(struct listing *l)
{
    const struct index *ix = l->ix;

    l->next_decoration = ARENA_ZERO(l->scratch, uint32_t, ix->inst_count);
    for (uint32_t inst = ix->inst_count - 1; inst; inst--) {
        uint32_t def = index_def(ix, index_word(ix, inst, 1));

        if (ix->insts[inst].opcode == SpvOpDecorate && def > inst) {
            l->next_decoration[inst] = l->next_decoration[def];
            l->next_decoration[def] = inst;
        }
    }
}

static void start_heading(struct listing *l)
{
    text_add_char(&l->p.text, '\n');
    dis_print_spaces(&l->p, l->column);
    text_add(&l->p.text, "; ");
}

static void print_heading(struct listing *l, uint32_t inst)
{
    static const char *const titles[] = {"Debug Information\n", "Annotations\n",
                                         "Types, variables and constants\n"};
    const struct grammar_op *op = grammar_op(l->ix->insts[inst].opcode);
    enum section section = op->op_class == CLASS_Debug        ? SECTION_DEBUG
                           : op->op_class == CLASS_Annotation ? SECTION_ANNOTATIONS
                           : op->traits & OP_TYPE             ? SECTION_TYPES
                                                              : SECTION_OTHER;

    if (op->number == SpvOpFunction) {
        if (l->flags & SPVMILL_DIS_NESTED_INDENT)
            text_add_char(&l->p.text, '\n');
        start_heading(l);
        const struct symbol *name = dis_find_name(l->p.names, l->ix->insts[inst].id);
        if (name)
            text_printf(&l->p.text, "Function %.*s\n", (int)name->length, name->chars);
        else
            text_printf(&l->p.text, "Function %u\n", l->ix->insts[inst].id);
    } else if (section != SECTION_OTHER && !l->announced[section]) {
        l->announced[section] = true;
        start_heading(l);
        text_add(&l->p.text, titles[section]);
    }
}

/* A string in a comment must not end it. */
static void flatten_lines(struct text *text, uint32_t from)
{
    for (; from < text->chars.count; from++)
        if (text->chars.at[from] == '\n')
            text->chars.at[from] = ' ';
}

static void print_comment(struct listing *l, uint32_t inst, uint32_t line_width)
{
    struct dis_printer *p = &l->p;
    const struct index_inst *record = &l->ix->insts[inst];
    bool explain = l->flags & SPVMILL_DIS_COMMENT;
    uint32_t decoration = explain && record->id ? l->next_decoration[inst] : 0;
    bool is_name = explain && record->opcode == SpvOpName;
    const char *separator = "";

    if (!(l->flags & SPVMILL_DIS_OFFSETS) && !decoration && !is_name) {
        l->comment_column = 0;
        return;
    }
    l->comment_column = max_u32(max_u32(line_width + 2, l->comment_column), COMMENT_COLUMN);
    l->comment_column = (l->comment_column + 3) & ~3u;
    dis_print_spaces(p, l->comment_column - line_width);
    text_add_char(&p->text, ';');
    /* One long line must not push all later comments out with it. */
    if (l->comment_column > 256)
        l->comment_column = 256;

    uint32_t start = p->text.chars.count;
    if (l->flags & SPVMILL_DIS_OFFSETS) {
        dis_print_color(p, COLOR_GREY);
        text_printf(&p->text, " 0x%08x", record->offset * 4);
        dis_print_color(p, 0);
        separator = ",";
    }
    if (is_name)
        text_printf(&p->text, "%s id %%%u", separator, index_word(l->ix, inst, 1));
    for (; decoration; decoration = l->next_decoration[decoration], separator = ",") {
        text_add(&p->text, separator);
        dis_print_operands(p, decoration, 2);
    }
    flatten_lines(&p->text, start);
}

static void print_unknown(struct listing *l, uint32_t inst, uint32_t nesting)
{
    const struct index_inst *record = &l->ix->insts[inst];

    dis_print_spaces(&l->p, l->column + nesting);
    text_printf(&l->p.text, "OpUnknown(%u, %u)", record->opcode, record->word_count);
    for (uint32_t n = 1; n < record->word_count; n++)
        text_printf(&l->p.text, " %u", index_word(l->ix, inst, n));
}

static void print_lines(struct listing *l, uint32_t first, uint32_t end, uint32_t depth)
{
    for (uint32_t inst = first; inst < end; inst++) {
        if (l->flags & SPVMILL_DIS_COMMENT)
            print_heading(l, inst);

        uint32_t start = l->p.text.chars.count - l->p.hidden;
        if (l->unknown && l->unknown[inst])
            print_unknown(l, inst, depth * SPACES_PER_DEPTH);
        else
            dis_print_instruction(&l->p, inst, l->column, depth * SPACES_PER_DEPTH);
        if (l->flags & (SPVMILL_DIS_COMMENT | SPVMILL_DIS_OFFSETS))
            print_comment(l, inst, l->p.text.chars.count - l->p.hidden - start);
        text_add_char(&l->p.text, '\n');
    }
}

/* Returns the instruction after the last block. */
static uint32_t print_blocks(struct listing *l, const struct index_function *function)
{
    struct arena_mark mark = arena_mark(l->scratch);
    const struct dis_block *blocks =
        dis_arrange_blocks(l->scratch, l->ix, function, l->flags & SPVMILL_DIS_REORDER_BLOCKS);
    bool nested = l->flags & SPVMILL_DIS_NESTED_INDENT;
    uint32_t end = 0;

    for (const struct dis_block *b = blocks; b < blocks + function->block_count; b++) {
        if (nested)
            text_add_char(&l->p.text, '\n');
        print_lines(l, b->first, b->first + 1, nested ? b->depth : 0);
        print_lines(l, b->first + 1, b->end, nested ? b->depth + 1 : 0);
        end = max_u32(end, b->end);
    }
    arena_release(l->scratch, mark);
    return end;
}

static void print_module(struct listing *l)
{
    const struct index *ix = l->ix;
    uint32_t next = 1;

    if (!(l->flags & SPVMILL_DIS_NO_HEADER))
        print_header(l);
    if (l->flags & SPVMILL_DIS_COMMENT)
        link_decorations(l);
    if (l->flags & (SPVMILL_DIS_NESTED_INDENT | SPVMILL_DIS_REORDER_BLOCKS)) {
        for (uint32_t f = 0; f < ix->functions.count; f++) {
            const struct index_function *function = &ix->functions.at[f];

            if (function->block_count) {
                print_lines(l, next, ix->blocks.at[function->first_block], 0);
                next = print_blocks(l, function);
            }
        }
    }
    print_lines(l, next, ix->inst_count, 0);
}

static const char *explain(const struct index *ix, struct arena *arena, struct index_fault fault)
{
    const char *kind = grammar_kinds[fault.kind].name;

    switch (fault.what) {
    case FAULT_TOO_SHORT:
        return "too short to be a SPIR-V module";
    case FAULT_TOO_LONG:
        return "the module is too long";
    case FAULT_MAGIC:
        return "not a SPIR-V module: the magic number is wrong";
    case FAULT_ZERO_LENGTH:
        return "an instruction has a word count of 0";
    case FAULT_TRUNCATED:
        return "the module ends in the middle of an instruction";
    case FAULT_OPCODE:
        return arena_printf(arena, "unknown opcode %u",
                            fault.kind ? ix->words[fault.word] : ix->insts[fault.inst].opcode);
    case FAULT_MISSING_OPERAND:
        return arena_printf(arena, "an operand of kind %s is missing", kind);
    case FAULT_EXTRA_OPERAND:
        return "there are too many operands";
    case FAULT_ENUMERANT:
        return arena_printf(arena, "unknown %s %u", kind, ix->words[fault.word]);
    case FAULT_STRING:
        return "a string has no terminator";
    case FAULT_NUMBER_TYPE:
        return "the type of a literal is not a scalar number that is declared before it";
    case FAULT_EXT_SET:
        return "the instruction set is unknown, or is not imported before its use";
    default:
        return arena_printf(arena, "unknown extended instruction %u", ix->words[fault.word]);
    }
}

/* The assembler learns no type or set from an OpUnknown, so what depends on one is shown so too. */
static void hide_dependants(struct listing *l)
{
    const struct index *ix = l->ix;

    for (uint32_t inst = 1; inst < ix->inst_count; inst++) {
        uint32_t opcode = ix->insts[inst].opcode;
        uint32_t first = index_def(ix, index_word(ix, inst, opcode_is_ext_inst(opcode) ? 3 : 1));

        if (opcode == SpvOpConstant || opcode == SpvOpSpecConstant || opcode == SpvOpSwitch ||
            opcode_is_ext_inst(opcode))
            l->unknown[inst] |=
                l->unknown[first] || l->unknown[index_def(ix, ix->insts[first].type)];
    }
}

/* Marks the instructions that can be shown as OpUnknown, and reports the first fault that stays. */
static bool admit_faults(struct listing *l, struct dis_names *names,
                         struct diagnostics *diagnostics)
{
    const struct index *ix = l->ix;

    l->unknown = ARENA_ZERO(l->scratch, bool, ix->inst_count);
    for (uint32_t i = 0; i < ix->faults.count; i++) {
        struct index_fault fault = ix->faults.at[i];

        if (fault.inst && l->flags & SPVMILL_DIS_UNKNOWN_OPCODES) {
            l->unknown[fault.inst] = true;
            continue;
        }
        spvmill_diagnostic *diagnostic = diagnose(diagnostics, SPVMILL_ERROR, "undecodable", "%s",
                                                  explain(ix, l->scratch, fault));
        if (fault.inst)
            diagnostic->instruction = dis_instruction(names, diagnostics->arena, fault.inst);
        if (fault.word)
            diagnostic->word = fault.inst ? ix->insts[fault.inst].offset : fault.word;
        return false;
    }
    hide_dependants(l);
    return true;
}

static spvmill_status disassemble(spvmill_context *ctx, void *arguments)
{
    const struct request *request = arguments;
    struct index ix;
    struct dis_names names = {.arena = &ctx->scratch, .ix = &ix};
    struct listing l = {
        .p = {.text.arena = &ctx->arena, .names = &names, request->flags & SPVMILL_DIS_COLOR},
        .ix = &ix,
        .scratch = &ctx->scratch,
        .flags = request->flags,
        .column = request->flags & SPVMILL_DIS_NO_INDENT ? 0 : OPCODE_COLUMN,
    };

    if (!index_build(&ix, &ctx->scratch, request->words, request->word_count) &&
        !admit_faults(&l, &names, &ctx->diagnostics))
        return SPVMILL_INVALID;
    /* OpUnknown holds ids as numbers, so the others must keep theirs. */
    if (!(l.flags & SPVMILL_DIS_RAW_ID) && !l.unknown)
        dis_make_names(&names);
    VEC_RESERVE(&ctx->arena, &l.p.text.chars, (size_t)min_u32(ix.word_count, 1 << 24) * 16);
    print_module(&l);
    *request->out = (spvmill_text){text_string(&l.p.text), l.p.text.chars.count};
    return SPVMILL_OK;
}

spvmill_status spvmill_disassemble(spvmill_context *ctx, const uint32_t *words, size_t word_count,
                                   unsigned flags, spvmill_text *out)
{
    *out = (spvmill_text){"", 0};
    return context_call_on(ctx, words, disassemble,
                           &(struct request){words, word_count, flags, out});
}
