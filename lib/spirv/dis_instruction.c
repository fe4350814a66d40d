/* dis_instruction.c: prints one instruction. A word that the index could not decode, or that no
 * notation would give back, is printed as an immediate. */
#include "spirv/dis.h"

/* Room for `length` more characters. They count once `wrote` is told where they end. */
static inline char *room(struct dis_printer *p, size_t length)
{
    VEC_RESERVE(p->text.arena, &p->text.chars, length + 1);
    return p->text.chars.at + p->text.chars.count;
}

static inline void wrote(struct dis_printer *p, const char *end)
{
    p->text.chars.count = (uint32_t)(end - p->text.chars.at);
}

void dis_print_color(struct dis_printer *p, enum dis_color color)
{
    uint32_t before = p->text.chars.count;

    if (p->color)
        text_printf(&p->text, "\x1b[%dm", (int)color);
    p->hidden += p->text.chars.count - before;
}

static inline void paint(struct dis_printer *p, enum dis_color color)
{
    if (p->color)
        dis_print_color(p, color);
}

void dis_print_spaces(struct dis_printer *p, uint32_t count)
{
    wrote(p, (char *)memset(room(p, count), ' ', count) + count);
}

void dis_print_id(struct dis_printer *p, uint32_t id)
{
    const struct symbol *name = dis_find_name(p->names, id);
    char *out = room(p, 1 + (name ? name->length : LITERAL_MAX_CHARS));

    *out++ = '%';
    wrote(p, name ? (char *)memcpy(out, name->chars, name->length) + name->length
                  : literal_print_decimal(out, id));
}

static void print_number(struct dis_printer *p, struct literal_format format, uint64_t bits)
{
    paint(p, COLOR_RED);
    wrote(p, literal_print(room(p, LITERAL_MAX_CHARS), format, bits));
    paint(p, 0);
}

static void print_string(struct dis_printer *p, const char *string)
{
    text_add_char(&p->text, '"');
    paint(p, COLOR_GREEN);
    for (;; string++) {
        size_t plain = strcspn(string, "\"\\");

        text_append(&p->text, string, plain);
        string += plain;
        if (!*string)
            break;
        text_add_char(&p->text, '\\');
        text_add_char(&p->text, *string);
    }
    paint(p, 0);
    text_add_char(&p->text, '"');
}

static void print_enumerant(struct dis_printer *p, uint32_t kind, uint32_t value)
{
    if (grammar_kinds[kind].category == CATEGORY_ValueEnum || !value) {
        text_add(&p->text,
                 grammar_enumerant(kind, value) ? grammar_enumerant_name(kind, value) : "None");
        return;
    }
    for (; value; value &= value - 1) {
        text_add(&p->text, grammar_enumerant_name(kind, value & (0 - value)));
        if (value & (value - 1))
            text_add_char(&p->text, '|');
    }
}

struct literal_format dis_number(const struct index *ix, uint32_t inst, uint32_t n, uint64_t *bits)
{
    uint32_t typed =
        ix->insts[inst].opcode == SpvOpSwitch ? index_def(ix, index_word(ix, inst, 1)) : inst;
    uint32_t type = index_def(ix, ix->insts[typed].type);

    *bits = index_word(ix, inst, n);
    /* The assembler knows a selector's type only if that came first. */
    if (!type || type > typed || n >= ix->insts[inst].word_count ||
        index_kinds(ix, inst)[n] != KIND_LiteralContextDependentNumber)
        return (struct literal_format){0};
    struct literal_format format = literal_format_of(index_words(ix, type));
    if (format.width > 32)
        *bits |= (uint64_t)index_word(ix, inst, n + 1) << 32;
    return literal_is_canonical(format, *bits) ? format : (struct literal_format){0};
}

/* After a raw word the assembler knows no types, so the rest of a switch's numbers are raw too.
 * Returns whether this one was. */
static bool print_typed_number(struct dis_printer *p, uint32_t inst, uint32_t n, bool after_raw)
{
    const struct index *ix = p->names->ix;
    uint64_t bits;
    struct literal_format format = dis_number(ix, inst, n, &bits);

    if (format.kind != LITERAL_NONE && !after_raw) {
        print_number(p, format, bits);
        return false;
    }
    text_printf(&p->text, "!%u", index_word(ix, inst, n));
    while (++n < ix->insts[inst].word_count && index_kinds(ix, inst)[n] == KIND_MORE)
        text_printf(&p->text, " !%u", index_word(ix, inst, n));
    return true;
}

static void print_ext_instruction(struct dis_printer *p, uint32_t set_id, uint32_t number)
{
    const char *name = grammar_ext_op(index_ext_set(p->names->ix, set_id), number)->name;

    if (!name) {
        print_number(p, LITERAL_U32, number);
        return;
    }
    paint(p, COLOR_RED);
    text_add(&p->text, name);
    paint(p, 0);
}

static void print_other_operand(struct dis_printer *p, uint32_t inst, uint32_t n)
{
    const uint32_t *words = index_words(p->names->ix, inst);
    uint32_t kind = index_kinds(p->names->ix, inst)[n];

    switch (kind) {
    case KIND_NONE:
        text_printf(&p->text, "!%u", words[n]);
        break;
    case KIND_LiteralInteger:
        print_number(p, LITERAL_U32, words[n]);
        break;
    case KIND_LiteralString:
        print_string(p, (const char *)(words + n));
        break;
    case KIND_LiteralExtInstInteger:
        print_ext_instruction(p, words[n - 1], words[n]);
        break;
    case KIND_LiteralSpecConstantOpInteger:
        text_add(&p->text, grammar_op(words[n])->name + strlen("Op"));
        break;
    default:
        /* The one literal left is LiteralFloat, which older grammars lack. */
        if (grammar_kinds[kind].category == CATEGORY_Literal)
            print_number(p, LITERAL_F32, words[n]);
        else
            print_enumerant(p, kind, words[n]);
    }
}

void dis_print_operands(struct dis_printer *p, uint32_t inst, uint32_t first)
{
    const struct index *ix = p->names->ix;
    const uint32_t *words = index_words(ix, inst);
    const uint8_t *kinds = index_kinds(ix, inst);
    bool is_raw = false;

    for (uint32_t n = first, end = ix->insts[inst].word_count; n < end; n++) {
        if (kinds[n] == KIND_MORE || kinds[n] == KIND_IdResult)
            continue;
        text_add_char(&p->text, ' ');
        if (kind_is_id(kinds[n])) {
            paint(p, COLOR_YELLOW);
            dis_print_id(p, words[n]);
            paint(p, 0);
        } else if (kinds[n] == KIND_LiteralContextDependentNumber) {
            is_raw = print_typed_number(p, inst, n, is_raw);
        } else {
            print_other_operand(p, inst, n);
        }
    }
}

static uint32_t id_length(const struct dis_names *names, uint32_t id)
{
    const struct symbol *name = dis_find_name(names, id);
    uint32_t length = 2;

    if (name)
        return 1 + name->length;
    for (; id >= 10; id /= 10)
        length++;
    return length;
}

void dis_print_instruction(struct dis_printer *p, uint32_t inst, uint32_t column, uint32_t nesting)
{
    const struct index_inst *record = &p->names->ix->insts[inst];
    const struct grammar_op *op = grammar_op(record->opcode);

    if (op->has_result && record->word_count > 1 + op->has_type) {
        uint32_t length = id_length(p->names, record->id) + (uint32_t)strlen(" = ");

        dis_print_spaces(p, column > length ? column - length : 0);
        paint(p, COLOR_BLUE);
        dis_print_id(p, record->id);
        paint(p, 0);
        text_add(&p->text, " = ");
    } else {
        nesting += column;
    }
    if (nesting)
        dis_print_spaces(p, nesting);
    if (op->name)
        text_add(&p->text, op->name);
    else
        text_printf(&p->text, "OpUnknown(%u, %u)", record->opcode, record->word_count);
    dis_print_operands(p, inst, 1);
}

const char *dis_instruction(struct dis_names *names, struct arena *arena, uint32_t inst)
{
    struct dis_printer p = {.text.arena = arena, .names = names};

    dis_make_names(names);
    dis_print_instruction(&p, inst, 0, 0);
    return text_string(&p.text);
}
