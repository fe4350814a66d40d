/* as.c: turns assembly text into words, in one pass that the grammar drives.
 *
 * It checks only what it needs in order to encode, so that invalid modules can be written. Line
 * breaks mean nothing: an instruction ends where its operands do, or where the next one starts.
 */
#include "spirv/as.h"

#include "base/bits.h"
#include "context.h"
#include "spirv/as_recent.h"
#include "spirv/index.h"
#include "spirv/literal.h"
#include "spirv/symbols.h"

enum { MAX_QUOTED_LENGTH = 60 };

/* What a token stands for: an enumerant of that operand kind, or one of these. */
enum { MEANS_ID = KIND_COUNT, MEANS_INSTRUCTION /* plus its enum ext_set */ };

struct assembler {
    struct arena *arena, *scratch;
    struct diagnostics *diagnostics;
    const char *text, *end;
    unsigned flags;
    const struct token *token; /* the next one; token[1] follows it */
    struct scanner *scanner;
    u32vec words;

    struct symbols ids;        /* the id of each name */
    uint32_t *numbered;        /* the same for a name that is a number up to `dense_limit` */
    const char *short_ids_end; /* token_short_id serves for the tokens before this */
    struct recent recent;
    struct map reserved; /* the numbers that the text uses as ids, if they are preserved */
    bool reserved_known;
    uint32_t last_named, bound, dense_limit;
    /* By id: a number type's literal_format, or an integer value's, packed. The array holds the ids
     * up to `dense_limit`. */
    uint32_t *dense_formats;
    struct map sparse_formats;
    struct map ext_sets; /* enum ext_set by id */

    /* The instruction at hand */
    const struct grammar_op *op;
    uint32_t start;      /* in `words` */
    struct token result; /* empty once it has been encoded */
    struct operand_cursor cursor;
    bool raw; /* the grammar no longer applies: each operand is what it looks like */
};

struct request {
    const struct env *env;
    const char *text;
    size_t length;
    unsigned flags;
    spvmill_module *out;
};

/* Tokens and errors */

static inline void advance(struct assembler *a)
{
    a->token = scanner_next(a->scanner, a->token);
}

static void start_at(struct assembler *a, const char *at)
{
    a->token = scanner_start(a->scanner, at, a->end);
}

static bool is_equals_sign(struct token token)
{
    return token.length == 1 && token.chars[0] == '=';
}

static bool is_mnemonic(struct token token)
{
    return token.length > 2 && token.chars[0] == 'O' && token.chars[1] == 'p' &&
           token.chars[2] >= 'A' && token.chars[2] <= 'Z';
}

static inline bool at_instruction_end(const struct assembler *a)
{
    return !a->token->length || is_mnemonic(*a->token) || is_equals_sign(a->token[1]);
}

static const char *quote(struct assembler *a, struct token token)
{
    if (!token.length)
        return "the end of the text";
    return arena_printf(a->scratch, "'%.*s%s'", (int)min_u32(token.length, MAX_QUOTED_LENGTH),
                        token.chars, token.length > MAX_QUOTED_LENGTH ? "..." : "");
}

PRINTF_LIKE(3) static bool fail(struct assembler *a, struct token where, const char *format, ...)
{
    struct text message = {.arena = a->scratch};
    va_list args;

    va_start(args, format);
    text_vprintf(&message, format, args);
    va_end(args);
    spvmill_diagnostic *diagnostic =
        diagnose(a->diagnostics, SPVMILL_ERROR, "syntax", "%s", text_string(&message));
    token_locate(a->text, where.chars, &diagnostic->line, &diagnostic->column);
    return false;
}

static bool expected(struct assembler *a, const char *what)
{
    return fail(a, *a->token, "expected %s, but found %s", what, quote(a, *a->token));
}

static inline bool emit(struct assembler *a, uint32_t word)
{
    u32vec_push(a->arena, &a->words, word);
    return true;
}

/* Ids */

static inline bool is_numeric_id(struct token token, uint32_t *id)
{
    uint64_t number = 0;
    uint32_t i = 1;

    if (token.length < 2 || token.chars[0] != '%' || token.chars[1] < '0' || token.chars[1] > '9')
        return false;
    for (; i < token.length && i < 10 && token.chars[i] >= '0' && token.chars[i] <= '9'; i++)
        number = number * 10 + (uint32_t)(token.chars[i] - '0');
    if ((i < token.length || token.chars[1] == '0') &&
        literal_parse(LITERAL_U32, token.chars + 1, token.length - 1, &number))
        return false;
    *id = (uint32_t)number;
    return true;
}

static uint32_t fresh_id(struct assembler *a)
{
    if (a->flags & SPVMILL_AS_PRESERVE_NUMERIC_IDS && !a->reserved_known) {
        uint32_t id;

        a->reserved_known = true;
        for (struct token t = token_scan(a->text, a->end); t.length;
             t = token_scan(t.chars + t.length, a->end))
            if (is_numeric_id(t, &id))
                *map_put(a->scratch, &a->reserved, id) = 1;
    }
    do
        a->last_named++;
    while (map_get(&a->reserved, a->last_named));
    return a->last_named;
}

/* Where the id of a name is kept. Most names of a listing are numbers, which need no hashing. */
static uint32_t *slot_of(struct assembler *a, struct token token, bool numeric, uint32_t number)
{
    if (!numeric || token.chars[1] == '0' || number > a->dense_limit)
        return &symbols_enter(a->scratch, &a->ids, token.chars, token.length)->value;
    return &a->numbered[number];
}

/* `*known` gets the id, for the next time. */
static bool encode_new_id(struct assembler *a, struct token token, uint32_t *known)
{
    uint32_t id = 0;
    bool numeric = is_numeric_id(token, &id);

    if (!numeric || !(a->flags & SPVMILL_AS_PRESERVE_NUMERIC_IDS)) {
        uint32_t *slot = slot_of(a, token, numeric, id);

        if (!*slot) {
            if (!numeric && !token_is_id(token))
                return fail(a, token,
                            "expected an id ('%%' and then letters, digits or '_'), but found %s",
                            quote(a, token));
            *slot = fresh_id(a);
        }
        id = *slot;
    }
    if (id == UINT32_MAX)
        return fail(a, token, "the id %s leaves no room for the bound", quote(a, token));
    a->bound = max_u32(a->bound, id + 1);
    *known = id;
    return emit(a, id);
}

static inline bool encode_id(struct assembler *a, struct token token)
{
    uint32_t number = token.chars < a->short_ids_end ? token_short_id(token) : 0;

    if (number && number <= a->dense_limit) {
        if (!a->numbered[number]) {
            a->numbered[number] = ++a->last_named;
            a->bound = a->last_named + 1;
        }
        return emit(a, a->numbered[number]);
    }
    uint32_t *known = recent_value(&a->recent, MEANS_ID, token);

    return *known ? emit(a, *known) : encode_new_id(a, token, known);
}

static bool encode_result(struct assembler *a)
{
    struct token result = a->result;

    a->result.length = 0;
    return encode_id(a, result);
}

/* Literals */

static bool encode_number(struct assembler *a, struct literal_format format, struct token token)
{
    static const char *const kinds[] = {
        [LITERAL_UNSIGNED] = "unsigned integer",
        [LITERAL_SIGNED] = "signed integer",
        [LITERAL_FLOAT] = "float",
        [LITERAL_FINITE_FLOAT] = "float",
    };
    uint64_t bits;
    const char *wrong = literal_parse(format, token.chars, token.length, &bits);

    if (wrong)
        return fail(a, token, "%s is no %u-bit %s: %s", quote(a, token), format.width,
                    kinds[format.kind], wrong);
    emit(a, (uint32_t)bits);
    return format.width <= 32 || emit(a, (uint32_t)(bits >> 32));
}

static uint32_t format_of(const struct assembler *a, uint32_t id)
{
    return id <= a->dense_limit ? a->dense_formats[id] : map_get(&a->sparse_formats, id);
}

static void set_format(struct assembler *a, uint32_t id, uint32_t packed)
{
    *(id <= a->dense_limit ? &a->dense_formats[id] : map_put(a->scratch, &a->sparse_formats, id)) =
        packed;
}

/* Word 1 is a constant's type, or the selector of an OpSwitch. */
static bool encode_typed_number(struct assembler *a)
{
    uint32_t packed = format_of(a, a->words.at[a->start + 1]);
    struct literal_format format = {(uint8_t)packed, (uint8_t)(packed >> 8),
                                    (uint8_t)(packed >> 16)};

    if (format.kind == LITERAL_NONE)
        return fail(a, *a->token,
                    "cannot encode %s: its type must be declared before it, as an integer of at "
                    "most 64 bits or a float of a known encoding",
                    quote(a, *a->token));
    return encode_number(a, format, *a->token);
}

static bool encode_string(struct assembler *a)
{
    const char *at = a->token->chars;
    const char *end = at + a->token->length;
    uint32_t most_words = a->token->length / 4 + 1;

    if (*at++ != '"')
        return expected(a, "a string in double quotes");
    VEC_RESERVE(a->arena, &a->words, most_words);
    char *first = memset(a->words.at + a->words.count, 0, (size_t)most_words * 4);
    char *out = first;
    for (; at < end && *at != '"'; at++) {
        at += *at == '\\' && at + 1 < end;
        if (!*at)
            return fail(a, *a->token, "a string cannot hold a null character");
        *out++ = *at;
    }
    if (at == end)
        return fail(a, *a->token, "the string has no closing quote");
    if (at + 1 != end)
        return fail(a, (struct token){at + 1, 1}, "expected white space after the string");
    a->words.count += (uint32_t)(out - first) / 4 + 1;
    return true;
}

static bool encode_immediate(struct assembler *a)
{
    return encode_number(a, LITERAL_U32, (struct token){a->token->chars + 1, a->token->length - 1});
}

static bool encode_raw(struct assembler *a)
{
    struct token token = *a->token;
    char first = token.chars[0];

    if (first == '%')
        return encode_id(a, token);
    if (first == '"')
        return encode_string(a);
    if (first == '!')
        return encode_immediate(a);
    if (first != '-' && first != '+' && first != '.' && (first < '0' || first > '9'))
        return expected(a,
                        "an id, a number or a string, since no names are known after a raw word");
    return encode_number(a,
                         memchr(token.chars, '.', token.length) ? LITERAL_F32
                         : first == '-'                         ? LITERAL_I32
                                                                : LITERAL_U32,
                         token);
}

/* Named operands */

/* Looks a token of the text up among the names of a kind. */
static inline bool find_enumerant(struct assembler *a, uint32_t kind, struct token token,
                                  uint32_t *value)
{
    const struct grammar_kind *table = &grammar_kinds[kind];
    uint32_t *known = recent_value(&a->recent, kind, token); /* 1 + the value */

    if (!*known) {
        const struct grammar_name *name =
            grammar_find_name(table->names, table->name_count, token.chars, token.length);

        if (!name)
            return false;
        *known = 1 + name->value;
    }
    *value = *known - 1;
    return true;
}

/* NULL if the set has no such instruction. */
static inline const struct grammar_op *find_op(struct assembler *a, enum ext_set set,
                                               struct token token)
{
    uint32_t *place = recent_value(&a->recent, MEANS_INSTRUCTION + set, token);

    if (!*place) {
        const struct grammar_name *name = grammar_find_name(
            grammar_sets[set].names, grammar_sets[set].name_count, token.chars, token.length);

        if (!name)
            return NULL;
        *place = grammar_sets[set].by_number[name->value];
    }
    return &grammar_ops[*place];
}

/* The disassembler says so also for the few masks whose grammar has no name for 0. */
static bool is_empty_mask(const struct grammar_kind *table, struct token token)
{
    return table->category == CATEGORY_BitEnum && token.length == strlen("None") &&
           memcmp(token.chars, "None", token.length) == 0;
}

static bool encode_enumerant(struct assembler *a, uint32_t kind)
{
    const struct grammar_kind *table = &grammar_kinds[kind];
    const char *end = a->token->chars + a->token->length;
    uint32_t value = 0;

    for (const char *at = a->token->chars, *bar = at; bar; at = bar ? bar + 1 : end) {
        bar = table->category == CATEGORY_BitEnum ? memchr(at, '|', (size_t)(end - at)) : NULL;
        struct token part = {at, (uint32_t)((bar ? bar : end) - at)};
        uint32_t bits = 0;

        if (!find_enumerant(a, kind, part, &bits) && !is_empty_mask(table, part))
            return fail(a, part, "unknown %s %s", table->name,
                        quote(a, part.length ? part : *a->token));
        value |= bits;
    }
    cursor_expect_parameters(&a->cursor, kind, value);
    return emit(a, value);
}

static bool encode_ext_instruction(struct assembler *a)
{
    enum ext_set set = (enum ext_set)map_get(&a->ext_sets, VEC_LAST(&a->words));
    const struct grammar_op *op = find_op(a, set, *a->token);
    uint64_t number;

    if (set == SET_CORE)
        return fail(a, *a->token, "the set of %s is not an earlier OpExtInstImport",
                    quote(a, *a->token));
    if (op)
        number = op->number;
    else if (literal_parse(LITERAL_U32, a->token->chars, a->token->length, &number))
        return fail(a, *a->token, "unknown extended instruction %s", quote(a, *a->token));

    /* A later version of a non-semantic set may add operands, so those keep the list of ids that
     * OpExtInst itself expects. */
    if (op && !grammar_set_is_nonsemantic(set))
        cursor_start(&a->cursor, op->operands);
    else
        a->raw = !grammar_set_is_nonsemantic(set);
    return emit(a, (uint32_t)number);
}

static bool encode_spec_opcode(struct assembler *a)
{
    const char *name = arena_printf(a->scratch, "Op%.*s", (int)a->token->length, a->token->chars);
    const struct grammar_set *core = &grammar_sets[SET_CORE];
    const struct grammar_name *found =
        grammar_find_name(core->names, core->name_count, name, strlen(name));
    const struct grammar_op *op = grammar_op(found ? found->value : SpvOpNop);

    if (!op->has_type)
        return expected(a, "the name of an operation, such as IAdd");
    cursor_start(&a->cursor, op->operands + 2u);
    return emit(a, op->number);
}

/* Instructions */

static bool encode_operand(struct assembler *a, uint32_t kind)
{
    if (a->token->chars[0] == '!') {
        a->raw = true;
        return encode_immediate(a) && (!a->result.length || encode_result(a));
    }
    if (kind_is_id(kind))
        return encode_id(a, *a->token);
    switch (kind) {
    case KIND_LiteralInteger:
        return a->op->number == SpvOpSwitch ? encode_typed_number(a)
                                            : encode_number(a, LITERAL_U32, *a->token);
    case KIND_LiteralContextDependentNumber:
        return encode_typed_number(a);
    case KIND_LiteralString:
        return encode_string(a);
    case KIND_LiteralExtInstInteger:
        return encode_ext_instruction(a);
    case KIND_LiteralSpecConstantOpInteger:
        return encode_spec_opcode(a);
    default:
        /* The one literal left is LiteralFloat, which older grammars lack. */
        return grammar_kinds[kind].category == CATEGORY_Literal
                   ? encode_number(a, LITERAL_F32, *a->token)
                   : encode_enumerant(a, kind);
    }
}

static bool encode_raw_operands(struct assembler *a)
{
    for (; !at_instruction_end(a); advance(a))
        if (!encode_raw(a))
            return false;
    return true;
}

static inline bool is_id_operand(const struct token *token)
{
    return token->length && token->chars[0] == '%' && !is_equals_sign(token[1]);
}

static inline bool is_digit_operand(const struct token *token)
{
    return token->length == 1 && (uint8_t)(token->chars[0] - '0') < 10 && !is_equals_sign(token[1]);
}

/* Most instructions are ids, and perhaps indices of one digit. Takes those at the start of this
 * one, and moves `*place`, in grammar_operands, past them. The text is asked first, since it
 * answers sooner than the grammar when the processor has guessed wrong. */
static bool encode_plain_operands(struct assembler *a, uint32_t *place)
{
    const struct grammar_operand *operand = &grammar_operands[*place];
    const struct token *token = a->token;

    if (a->op->has_type) {
        if (!is_id_operand(token))
            return true;
        if (!encode_id(a, *token))
            return false;
        token = scanner_next(a->scanner, token);
        operand++;
    }
    if (a->result.length) {
        if (!encode_result(a))
            return false;
        operand++;
    }
    for (; is_id_operand(token) && kind_is_id(operand->kind);
         token = scanner_next(a->scanner, token)) {
        if (!encode_id(a, *token))
            return false;
        operand += operand->quantifier != ANY_NUMBER;
    }
    for (; is_digit_operand(token) && operand->kind == KIND_LiteralInteger;
         token = scanner_next(a->scanner, token)) {
        emit(a, (uint32_t)(token->chars[0] - '0'));
        operand += operand->quantifier != ANY_NUMBER;
    }
    a->token = token;
    *place = (uint32_t)(operand - grammar_operands);
    return true;
}

static bool encode_operands(struct assembler *a)
{
    uint32_t place = a->op->operands;

    if (!encode_plain_operands(a, &place))
        return false;
    const struct grammar_operand *next = &grammar_operands[place];
    if ((next->kind == KIND_NONE || next->quantifier != ONE) && at_instruction_end(a))
        return true;
    a->raw = false;
    cursor_start(&a->cursor, place);
    while (!a->raw) {
        if (at_instruction_end(a))
            return cursor_may_end(&a->cursor) ||
                   fail(a, *a->token, "%s lacks its operand %s, before %s", a->op->name,
                        grammar_operand_names[cursor_next(&a->cursor)->name], quote(a, *a->token));

        const struct grammar_operand *operand = cursor_next(&a->cursor);
        if (!operand)
            return a->token->chars[0] == '!' ||
                   fail(a, *a->token, "%s takes no more operands, but %s follows", a->op->name,
                        quote(a, *a->token));
        if (!encode_operand(a, operand->kind))
            return false;
        advance(a);
    }
    return encode_raw_operands(a);
}

/* Keeps what later literals and extended instructions need to know of the last instruction. */
static void remember(struct assembler *a)
{
    const uint32_t *words = a->words.at + a->start;
    uint32_t word_count = a->words.count - a->start;

    if (a->op->has_type) {
        uint32_t packed = format_of(a, words[1]);

        /* Which values are integers cannot be predicted, so the others go to a spare place. */
        bool is_integer = (uint8_t)(packed - LITERAL_UNSIGNED) < LITERAL_FLOAT - LITERAL_UNSIGNED;
        if (words[2] <= a->dense_limit)
            a->dense_formats[is_integer ? words[2] : a->dense_limit + 1] = packed;
        else if (is_integer)
            set_format(a, words[2], packed);
    } else if (a->op->number == SpvOpTypeInt || a->op->number == SpvOpTypeFloat) {
        struct literal_format format = literal_format_of(words);

        set_format(a, words[1],
                   format.kind | (uint32_t)format.width << 8 |
                       (uint32_t)format.fraction_bits << 16);
    } else if (a->op->number == SpvOpExtInstImport) {
        const char *name = (const char *)(words + 2);

        *map_put(a->scratch, &a->ext_sets, words[1]) =
            memchr(name, 0, (size_t)(word_count - 2) * 4) ? grammar_find_set(name) : SET_UNKNOWN;
    }
}

/* Takes a 16-bit number and the character that ends it, from the text itself. */
static bool take_unknown_field(struct assembler *a, const char **at, char closer, uint64_t *value)
{
    struct token token = token_scan(*at, a->end);
    const char *end = memchr(token.chars, closer, token.length);
    size_t length = end ? (size_t)(end - token.chars) : token.length;

    if (!end)
        end = token_scan(token.chars + token.length, a->end).chars;
    if (end == a->end || *end != closer ||
        literal_parse((struct literal_format){LITERAL_UNSIGNED, 16, 0}, token.chars, length, value))
        return fail(a, token, "expected OpUnknown(OPCODE, WORD_COUNT), with 16-bit numbers");
    *at = end + 1;
    return true;
}

static bool encode_unknown(struct assembler *a)
{
    struct token mnemonic = *a->token;
    const char *at = mnemonic.chars + strlen("OpUnknown(");
    uint64_t opcode = 0, word_count = 0;

    if (a->result.length)
        return fail(a, a->result, "OpUnknown takes its result id as an operand");
    if (!take_unknown_field(a, &at, ',', &opcode) || !take_unknown_field(a, &at, ')', &word_count))
        return false;
    start_at(a, at);
    emit(a, (uint32_t)(word_count << SpvWordCountShift | opcode));
    for (; a->words.count - a->start < word_count && !at_instruction_end(a); advance(a))
        if (!encode_raw(a))
            return false;
    return a->words.count - a->start == word_count ||
           fail(a, mnemonic, "OpUnknown gives a word count of %u, but has %u words",
                (uint32_t)word_count, a->words.count - a->start);
}

static bool encode_instruction(struct assembler *a)
{
    a->start = a->words.count;
    a->result.length = 0;
    if (a->token->chars[0] == '!' && !is_equals_sign(a->token[1]))
        return encode_raw_operands(a);
    if (is_equals_sign(a->token[1])) {
        a->result = *a->token;
        advance(a);
        advance(a);
    }

    struct token mnemonic = *a->token;
    if (!is_mnemonic(mnemonic))
        return expected(a, a->result.length ? "an opcode" : "an opcode, or an id and ' = '");
    a->op = find_op(a, SET_CORE, mnemonic);
    if (!a->op && mnemonic.length >= 10 && memcmp(mnemonic.chars, "OpUnknown(", 10) == 0)
        return encode_unknown(a);
    if (!a->op)
        return fail(a, mnemonic, "unknown opcode %s", quote(a, mnemonic));
    if (a->op->has_result != (a->result.length != 0))
        return fail(a, mnemonic, "%s %s", a->op->name,
                    a->op->has_result ? "needs a result id before it" : "has no result");
    advance(a);
    emit(a, 0);
    if (!encode_operands(a))
        return false;

    uint32_t word_count = a->words.count - a->start;
    if (word_count > SPIRV_MAX_INST_WORDS)
        return fail(a, mnemonic, "%s has %u words, but at most %u fit in an instruction",
                    a->op->name, word_count, SPIRV_MAX_INST_WORDS);
    a->words.at[a->start] = word_count << SpvWordCountShift | a->op->number;
    remember(a);
    return true;
}

/* The minor version in a line "; Version: 1.N" among the comments that open the text. */
static uint32_t stated_minor(const struct assembler *a, uint32_t otherwise)
{
    static const char prefix[] = "; Version: 1.";

    for (const char *at = a->text; a->token->chars - at >= (ptrdiff_t)sizeof prefix; at++) {
        uint32_t minor = (uint32_t)(at[sizeof prefix - 1] - '0');

        if (memcmp(at, prefix, sizeof prefix - 1) == 0 && minor <= NEWEST_MINOR)
            return minor;
    }
    return otherwise;
}

static spvmill_status assemble(spvmill_context *ctx, void *arguments)
{
    const struct request *request = arguments;
    struct assembler a = {
        .arena = &ctx->arena,
        .scratch = &ctx->scratch,
        .diagnostics = &ctx->diagnostics,
        .text = request->length ? request->text : "",
        .flags = request->flags,
        .bound = 1,
    };

    if (request->length > INT32_MAX) {
        fail(&a, (struct token){a.text, 0}, "the text is 2 GiB or longer");
        return SPVMILL_INVALID;
    }
    a.end = a.text + request->length;
    a.scanner = ARENA_NEW(a.scratch, struct scanner, 1);
    a.recent = recent_create(a.scratch, a.text, request->length);
    a.short_ids_end = a.flags & SPVMILL_AS_PRESERVE_NUMERIC_IDS ? a.text : a.recent.tail;
    a.dense_limit = (uint32_t)request->length / 32;
    a.numbered = ARENA_ZERO(a.scratch, uint32_t, a.dense_limit + 1);
    a.dense_formats = ARENA_ZERO(a.scratch, uint32_t, a.dense_limit + 2);
    if (request->length >= 3 && memcmp(a.text, "\xEF\xBB\xBF", 3) == 0)
        a.text += 3;
    start_at(&a, a.text);

    uint32_t minor = request->env->max_minor;
    if (a.flags & SPVMILL_AS_VERSION_FROM_TEXT)
        minor = stated_minor(&a, minor);
    VEC_RESERVE(a.arena, &a.words, request->length / 8 + SPIRV_HEADER_WORDS);
    u32vec_append(a.arena, &a.words, (uint32_t[]){SpvMagicNumber, SPIRV_VERSION(minor), 0, 0, 0},
                  SPIRV_HEADER_WORDS);
    while (a.token->length)
        if (!encode_instruction(&a))
            return SPVMILL_INVALID;
    a.words.at[3] = a.bound;
    *request->out = (spvmill_module){a.words.at, a.words.count};
    return SPVMILL_OK;
}

spvmill_status as_text(spvmill_context *ctx, const struct env *env, const char *text, size_t length,
                       unsigned flags, spvmill_module *out)
{
    *out = (spvmill_module){0};
    return context_call_on(ctx, text, assemble, &(struct request){env, text, length, flags, out});
}
