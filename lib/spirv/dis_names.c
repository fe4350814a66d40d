/* dis_names.c: gives ids the friendly names that spirv-dis gives them.
 *
 * An id keeps the first name that it gets: from OpName, from a BuiltIn decoration, or from what
 * its type or constant is. A name that is taken gets a suffix.
 */
#include "spirv/dis.h"

/* A longer name gives way to the id's number. A name is printed at each use, and a type's name
 * holds those of its parts, so without a limit the text would not be linear in the module. */
enum { MAX_NAME_LENGTH = 256 };

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static void add_sanitized(struct text *name, const char *chars)
{
    uint32_t start = name->chars.count;

    text_add(name, *chars ? chars : "_");
    for (char *c = name->chars.at + start; c < name->chars.at + name->chars.count; c++)
        if (!is_digit(*c) && !((*c | 0x20) >= 'a' && (*c | 0x20) <= 'z'))
            *c = '_';
}

static void add_number(struct text *name, uint32_t number)
{
    char digits[LITERAL_MAX_CHARS];

    text_append(name, digits, (size_t)(literal_print_decimal(digits, number) - digits));
}

static void add_name_of(const struct dis_names *names, struct text *name, uint32_t id)
{
    const struct symbol *symbol = dis_find_name(names, id);

    if (symbol)
        text_append(name, symbol->chars, symbol->length);
    else
        add_number(name, id);
}

/* Whether the name is the number by which an id defined before `inst` already goes. */
static bool is_number_in_use(struct dis_names *names, const struct text *name, uint32_t inst)
{
    uint64_t id;

    if (!is_digit(name->chars.at[0]) || name->chars.at[0] == '0' ||
        literal_parse(LITERAL_U32, name->chars.at, name->chars.count, &id))
        return false;
    names->numeric = true;
    uint32_t def = index_def(names->ix, (uint32_t)id);
    return def && def < inst && !dis_find_name(names, (uint32_t)id);
}

static struct symbol *enter(struct dis_names *names, const struct text *name)
{
    struct symbol *symbol =
        symbols_enter(names->arena, &names->taken, name->chars.at, name->chars.count);

    if (!symbol->value)
        symbol->chars =
            memcpy(arena_alloc(names->arena, symbol->length), symbol->chars, symbol->length);
    return symbol;
}

static void give_name(struct dis_names *names, uint32_t inst, uint32_t id, struct text *name)
{
    struct symbol *symbol = enter(names, name);
    ptrdiff_t base = symbol - names->taken.list.at;
    uint32_t base_length = name->chars.count;

    if (!symbol->value && is_number_in_use(names, name, inst))
        symbol->value = 1;
    while (symbol->value) {
        name->chars.count = base_length;
        text_add_char(name, '_');
        add_number(name, names->taken.list.at[base].value++ - 1);
        symbol = enter(names, name);
    }
    symbol->value = 1;
    *(id < names->ix->dense_bound ? &names->dense[id] : map_put(names->arena, &names->sparse, id)) =
        (uint32_t)(symbol - names->taken.list.at) + 1;
}

static void describe_built_in(struct text *name, uint32_t built_in)
{
    const char *own = grammar_enumerant_name(KIND_BuiltIn, built_in);
    bool is_mask = built_in >= SpvBuiltInSubgroupEqMask && built_in <= SpvBuiltInSubgroupLtMask;

    if (is_mask || (built_in >= SpvBuiltInWorkDim && built_in < SpvBuiltInVertexIndex)) {
        text_add(name, own);
        text_add(name, is_mask ? "KHR" : "");
    } else if (built_in <= SpvBuiltInInstanceIndex || built_in == SpvBuiltInBaseInstance) {
        text_add(name, "gl_");
        text_add(name, own);

        /* GLSL writes WorkGroup and ID. */
        char *chars = text_string(name);
        char *group = strstr(chars, "Workgroup");
        if (group)
            group[4] = 'G';
        if (strcmp(chars + name->chars.count - 2, "Id") == 0)
            chars[name->chars.count - 1] = 'D';
    }
}

static void describe_integer(struct text *name, uint32_t width, bool is_signed)
{
    const char *root = width == 8    ? "char"
                       : width == 16 ? "short"
                       : width == 32 ? "int"
                       : width == 64 ? "long"
                                     : NULL;

    text_add(name, !is_signed ? "u" : root ? "" : "i");
    if (root)
        text_add(name, root);
    else
        add_number(name, width);
}

static void describe_float(struct text *name, const uint32_t *words)
{
    static const char *const by_fraction_bits[53] = {
        [2] = "fp8e5m2", [3] = "fp8e4m3", [7] = "bfloat16",
        [10] = "half",   [23] = "float",  [52] = "double",
    };
    const char *known = by_fraction_bits[literal_format_of(words).fraction_bits];

    text_add(name, known ? known : "fp");
    if (!known)
        add_number(name, words[2]);
}

static void describe_constant(const struct dis_names *names, struct text *name, uint32_t inst)
{
    char value[LITERAL_MAX_CHARS + 1];
    uint64_t bits;
    struct literal_format format = dis_number(names->ix, inst, 3, &bits);

    if (format.kind == LITERAL_NONE)
        return;
    *literal_print(value, format, bits) = '\0';
    for (char *minus = value; (minus = strchr(minus, '-'));)
        *minus = 'n';
    add_name_of(names, name, names->ix->insts[inst].type);
    text_add_char(name, '_');
    add_sanitized(name, value);
}

/* A digit stands for that word of the instruction. */
static const char *pattern_of(uint32_t opcode)
{
    /* clang-format off */
    switch (opcode) {
    case SpvOpTypeVoid:         return "void";
    case SpvOpTypeBool:         return "bool";
    case SpvOpTypeVector:       return "v32";
    case SpvOpTypeMatrix:       return "mat32";
    case SpvOpTypeArray:        return "_arr_2_3";
    case SpvOpTypeRuntimeArray: return "_runtimearr_2";
    case SpvOpTypeStruct:       return "_struct_1";
    case SpvOpTypeOpaque:       return "Opaque_2";
    case SpvOpTypePointer:      return "_ptr_2_3";
    case SpvOpTypeEvent:        return "Event";
    case SpvOpTypeDeviceEvent:  return "DeviceEvent";
    case SpvOpTypeReserveId:    return "ReserveId";
    case SpvOpTypeQueue:        return "Queue";
    case SpvOpTypePipe:         return "Pipe2";
    case SpvOpTypePipeStorage:  return "PipeStorage";
    case SpvOpTypeNamedBarrier: return "NamedBarrier";
    case SpvOpConstantTrue:     return "true";
    case SpvOpConstantFalse:    return "false";
    case SpvOpTypeUntypedPointerKHR:    return "_ptr_2";
    case SpvOpTypeNodePayloadArrayAMDX: return "_payloadarr_2";
    default:                    return "";
    }
    /* clang-format on */
}

static void describe_by_pattern(const struct dis_names *names, struct text *name, uint32_t inst)
{
    const struct index *ix = names->ix;

    for (const char *c = pattern_of(ix->insts[inst].opcode); *c; c++) {
        if (!is_digit(*c)) {
            text_add_char(name, *c);
            continue;
        }
        uint32_t n = (uint32_t)(*c - '0');
        uint32_t word = index_word(ix, inst, n);
        uint32_t kind = n < ix->insts[inst].word_count ? index_kinds(ix, inst)[n] : KIND_NONE;

        if (kind == KIND_IdRef)
            add_name_of(names, name, word);
        else if (kind == KIND_LiteralString)
            add_sanitized(name, index_string(ix, inst, n));
        else if (grammar_kinds[kind].enumerant_count)
            text_add(name, grammar_enumerant_name(kind, word));
        else
            add_number(name, word);
    }
}

static void describe(const struct dis_names *names, struct text *name, uint32_t inst)
{
    const struct index *ix = names->ix;

    switch (ix->insts[inst].opcode) {
    case SpvOpName:
        add_sanitized(name, index_string(ix, inst, 2));
        break;
    case SpvOpDecorate:
        if (index_word(ix, inst, 2) == SpvDecorationBuiltIn &&
            grammar_enumerant(KIND_BuiltIn, index_word(ix, inst, 3)))
            describe_built_in(name, index_word(ix, inst, 3));
        break;
    case SpvOpTypeInt:
        describe_integer(name, index_word(ix, inst, 2), index_word(ix, inst, 3));
        break;
    case SpvOpTypeFloat:
        if (ix->insts[inst].word_count > 2)
            describe_float(name, index_words(ix, inst));
        break;
    case SpvOpConstant:
        describe_constant(names, name, inst);
        break;
    default:
        describe_by_pattern(names, name, inst);
    }
}

void dis_make_names(struct dis_names *names)
{
    const struct index *ix = names->ix;
    struct text name = {.arena = names->arena};

    if (names->dense)
        return;
    names->dense = ARENA_ZERO(names->arena, uint32_t, ix->dense_bound);
    for (uint32_t inst = 1; inst < ix->inst_count; inst++) {
        uint32_t opcode = ix->insts[inst].opcode;
        bool names_another = opcode == SpvOpName || opcode == SpvOpDecorate;
        uint32_t id = names_another ? index_word(ix, inst, 1) : ix->insts[inst].id;

        if (!id || dis_find_name(names, id))
            continue;
        name.chars.count = 0;
        describe(names, &name, inst);
        /* Its own number may have become the name of another. */
        if (name.chars.count ? name.chars.count > MAX_NAME_LENGTH
                             : names->numeric && !names_another) {
            name.chars.count = 0;
            add_number(&name, id);
        }
        if (name.chars.count)
            give_name(names, inst, id, &name);
    }
}

const char *dis_name(struct dis_names *names, uint32_t id)
{
    struct dis_printer p = {.text.arena = names->arena, .names = names};

    dis_make_names(names);
    dis_print_id(&p, id);
    return text_string(&p.text);
}
