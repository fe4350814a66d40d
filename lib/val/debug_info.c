/* debug_info.c: the operands of OpenCL.DebugInfo.100 and NonSemantic.Shader.DebugInfo.
 *
 * The two sets number their instructions alike, and mostly differ in that a literal of the first is
 * a constant of the second. So one table serves both, and literals are passed over.
 */
#include <NonSemanticShaderDebugInfo100.h>

#include "val/operations.h"

#define DEBUG(name) NonSemanticShaderDebugInfo100Debug##name

enum { FIRST_OPERAND = 5, TYPE_VECTOR_ID = 109, TYPE_COOPERATIVE_MATRIX = 110 };

/* What an id is, as far as debug instructions care. */
enum debug_class {
    IS_STRING = 1 << 0,
    IS_CONSTANT = 1 << 1, /* OpConstant */
    IS_UINT = 1 << 2,     /* an OpConstant of a 32-bit unsigned integer */
    IS_VARIABLE = 1 << 3,
    IS_PARAMETER = 1 << 4,
    IS_FUNCTION = 1 << 5,
    IS_VOID = 1 << 6,
    IS_INT_CONSTANT = 1 << 7, /* an OpConstant of any integer */
    IS_ANY_CONSTANT = 1 << 8,
    DEBUG_NONE = 1 << 9,
    DEBUG_UNIT = 1 << 10,
    DEBUG_TYPE = 1 << 11,
    DEBUG_BASIC = 1 << 12,
    DEBUG_VECTOR = 1 << 13,
    DEBUG_COMPOSITE = 1 << 14,
    DEBUG_MEMBER = 1 << 15,
    DEBUG_INHERITANCE = 1 << 16,
    DEBUG_TEMPLATE_PARAMETER = 1 << 17,
    DEBUG_GLOBAL = 1 << 18,
    DEBUG_DECLARATION = 1 << 19,
    DEBUG_FUNCTION = 1 << 20,
    DEBUG_BLOCK = 1 << 21,
    DEBUG_INLINED_AT = 1 << 22,
    DEBUG_LOCAL = 1 << 23,
    DEBUG_OPERATION = 1 << 24,
    DEBUG_EXPRESSION = 1 << 25,
    DEBUG_SOURCE = 1 << 26,
    DEBUG_FUNCTION_TYPE = 1 << 27,
    IS_SPECIALIZED_UINT = 1 << 28,
    IS_INTEGER = 1 << 29, /* any scalar integer value */
    IS_SPECIALIZED_INT = 1 << 30,
};

/* A pattern has a letter of `letters` for each operand, or '-' for anything. What follows a '*'
 * repeats. Operands past its end are not checked. */
static const struct {
    uint32_t classes;
    const char *pattern, *opencl_pattern; /* the second only where it differs */
} instructions[] = {
    /* clang-format off */
    [DEBUG(InfoNone)]              = {DEBUG_NONE | DEBUG_TYPE},
    [DEBUG(CompilationUnit)]       = {DEBUG_UNIT, "uuSu"},
    [DEBUG(TypeBasic)]             = {DEBUG_TYPE | DEBUG_BASIC, "skuuu"},
    [DEBUG(TypePointer)]           = {DEBUG_TYPE, "tuu"},
    [DEBUG(TypeQualifier)]         = {DEBUG_TYPE, "tu"},
    [DEBUG(TypeArray)]             = {DEBUG_TYPE, "t*n"},
    [DEBUG(TypeVector)]            = {DEBUG_TYPE | DEBUG_VECTOR, "bu"},
    [DEBUG(Typedef)]               = {DEBUG_TYPE, "sbSuup"},
    [DEBUG(TypeFunction)]          = {DEBUG_TYPE | DEBUG_FUNCTION_TYPE, "ur*T"},
    [DEBUG(TypeEnum)]              = {DEBUG_TYPE, "stSuupku*ks"},
    [DEBUG(TypeComposite)]         = {DEBUG_TYPE | DEBUG_COMPOSITE, "s-SuupsKu*M"},
    [DEBUG(TypeMember)]            = {DEBUG_TYPE | DEBUG_MEMBER, "sTSuukkuk", "sTS--ckk-k"},
    [DEBUG(TypeInheritance)]       = {DEBUG_TYPE | DEBUG_INHERITANCE, "ckku", "cckk"},
    [DEBUG(TypePtrToMember)]       = {DEBUG_TYPE},
    [DEBUG(TypeTemplate)]          = {DEBUG_TYPE, "C*P"},
    [DEBUG(TypeTemplateParameter)] = {DEBUG_TEMPLATE_PARAMETER, "stKSuu"},
    [DEBUG(TypeTemplateTemplateParameter)] = {DEBUG_TEMPLATE_PARAMETER},
    [DEBUG(GlobalVariable)]        = {DEBUG_GLOBAL, "stSuupsG-m"},
    [DEBUG(FunctionDeclaration)]   = {DEBUG_DECLARATION, "sySuupsu"},
    [DEBUG(Function)]              = {DEBUG_FUNCTION, "sySuupsuud", "syS--ps--Fd"},
    [DEBUG(LexicalBlock)]          = {DEBUG_BLOCK, "Suups"},
    [DEBUG(Scope)]                 = {0, "pi"},
    [DEBUG(InlinedAt)]             = {DEBUG_INLINED_AT, "upi"},
    [DEBUG(LocalVariable)]         = {DEBUG_LOCAL, "sTSuupuu"},
    [DEBUG(Declare)]               = {0, "lve*I"},
    [DEBUG(Value)]                 = {0, "l-e*x"},
    [DEBUG(Operation)]             = {DEBUG_OPERATION, "*u"},
    [DEBUG(Expression)]            = {DEBUG_EXPRESSION, "*O"},
    [DEBUG(Source)]                = {DEBUG_SOURCE, "ss"},
    [DEBUG(FunctionDefinition)]    = {0, "Df"},
    [DEBUG(SourceContinued)]       = {0, "s"},
    [DEBUG(Line)]                  = {0, "Suuuu"},
    [DEBUG(BuildIdentifier)]       = {0, "su"},
    [DEBUG(StoragePath)]           = {0, "s"},
    [DEBUG(EntryPoint)]            = {0, "DUss"},
    [DEBUG(TypeMatrix)]            = {DEBUG_TYPE, "Vu"},
    [TYPE_VECTOR_ID]               = {DEBUG_TYPE, "bz"},
    [TYPE_COOPERATIVE_MATRIX]      = {DEBUG_TYPE, "bzzzz"},
};

static const struct {
    uint32_t classes;
    const char *description;
} letters[] = {
    ['C'] = {DEBUG_COMPOSITE | DEBUG_FUNCTION, "a DebugTypeComposite or a DebugFunction"},
    ['D'] = {DEBUG_FUNCTION, "a DebugFunction"},
    ['F'] = {IS_FUNCTION | DEBUG_NONE, "an OpFunction or DebugInfoNone"},
    ['G'] = {IS_VARIABLE | IS_ANY_CONSTANT | DEBUG_NONE, "an OpVariable, a constant or DebugInfoNone"},
    ['I'] = {IS_INTEGER, "an integer"},
    ['K'] = {IS_CONSTANT | DEBUG_NONE, "an OpConstant or DebugInfoNone"},
    ['M'] = {DEBUG_MEMBER | DEBUG_FUNCTION | DEBUG_INHERITANCE,
             "a DebugTypeMember, a DebugFunction or a DebugTypeInheritance"},
    ['O'] = {DEBUG_OPERATION, "a DebugOperation"},
    ['P'] = {DEBUG_TEMPLATE_PARAMETER, "a template parameter"},
    ['S'] = {DEBUG_SOURCE, "a DebugSource"},
    ['T'] = {DEBUG_TYPE | DEBUG_TEMPLATE_PARAMETER, "a debug type or a template parameter"},
    ['U'] = {DEBUG_UNIT, "a DebugCompilationUnit"},
    ['V'] = {DEBUG_VECTOR, "a DebugTypeVector"},
    ['b'] = {DEBUG_BASIC, "a DebugTypeBasic"},
    ['c'] = {DEBUG_COMPOSITE, "a DebugTypeComposite"},
    ['d'] = {DEBUG_DECLARATION, "a DebugFunctionDeclaration"},
    ['e'] = {DEBUG_EXPRESSION, "a DebugExpression"},
    ['f'] = {IS_FUNCTION, "an OpFunction"},
    ['i'] = {DEBUG_INLINED_AT, "a DebugInlinedAt"},
    ['k'] = {IS_CONSTANT, "an OpConstant"},
    ['l'] = {DEBUG_LOCAL, "a DebugLocalVariable"},
    ['m'] = {DEBUG_MEMBER, "a DebugTypeMember"},
    ['n'] = {IS_INT_CONSTANT | IS_SPECIALIZED_INT | DEBUG_LOCAL | DEBUG_GLOBAL, "an integer constant or a debug variable"},
    ['p'] = {DEBUG_UNIT | DEBUG_FUNCTION | DEBUG_BLOCK | DEBUG_COMPOSITE, "a lexical scope"},
    ['r'] = {DEBUG_TYPE | DEBUG_TEMPLATE_PARAMETER | IS_VOID, "a debug type or OpTypeVoid"},
    ['s'] = {IS_STRING, "an OpString"},
    ['t'] = {DEBUG_TYPE, "a debug type"},
    ['u'] = {IS_UINT, "an OpConstant of a 32-bit unsigned integer"},
    ['v'] = {IS_VARIABLE | IS_PARAMETER, "an OpVariable or a function parameter"},
    ['x'] = {IS_INT_CONSTANT | DEBUG_LOCAL | DEBUG_GLOBAL, "an integer constant or a debug variable"},
    ['y'] = {DEBUG_FUNCTION_TYPE, "a DebugTypeFunction"},
    ['z'] = {IS_UINT | IS_SPECIALIZED_UINT, "a constant of a 32-bit unsigned integer"},
    /* clang-format on */
};

static enum ext_set set_of(const struct val *v, uint32_t inst)
{
    return index_ext_set(v->ix, val_word(v, inst, 3));
}

static uint32_t classify_value(const struct val *v, uint32_t def)
{
    const struct val_type *type = val_result_type(v, def);
    uint32_t traits = grammar_op(val_opcode(v, def))->traits;
    bool is_uint = val_type_is(type, TYPE_INT, 32, 0) && !type->is_signed;
    uint32_t classes =
        (traits & OP_CONSTANT ? IS_ANY_CONSTANT : 0u) | (type->is & TYPE_INT ? IS_INTEGER : 0u);

    if (val_opcode(v, def) == SpvOpConstant)
        return classes | IS_CONSTANT | (type->is & TYPE_INT ? IS_INT_CONSTANT : 0u) |
               (is_uint ? IS_UINT : 0u);
    if (traits & OP_SPECIALIZED && type->is & TYPE_INT)
        classes |= IS_SPECIALIZED_INT | (is_uint ? IS_SPECIALIZED_UINT : 0u);
    return classes;
}

static uint32_t classify(const struct val *v, uint32_t def)
{
    uint32_t number = val_word(v, def, 4);

    switch (val_opcode(v, def)) {
    case SpvOpString:
        return IS_STRING;
    case SpvOpVariable:
        return IS_VARIABLE;
    case SpvOpFunctionParameter:
        return IS_PARAMETER | classify_value(v, def);
    case SpvOpFunction:
        return IS_FUNCTION;
    case SpvOpTypeVoid:
        return IS_VOID;
    case SpvOpExtInst:
    case SpvOpExtInstWithForwardRefsKHR:
        return (set_of(v, def) == SET_SHADER_DEBUG || set_of(v, def) == SET_OPENCL_DEBUG) &&
                       number < COUNT_OF(instructions)
                   ? instructions[number].classes
                   : classify_value(v, def);
    default:
        return classify_value(v, def);
    }
}

static bool check_operands(struct val *v, uint32_t inst, const char *pattern)
{
    const uint8_t *kinds = index_kinds(v->ix, inst);
    const char *repeat = "";

    for (uint32_t word = FIRST_OPERAND; word < val_word_count(v, inst); word++, pattern++) {
        if (*pattern == '*')
            repeat = ++pattern;
        if (!*pattern)
            pattern = repeat;
        if (!*pattern)
            break;
        uint8_t letter = (uint8_t)*pattern;
        uint32_t id = val_word(v, inst, word);

        if (letter != '-' && kind_is_id(kinds[word]) &&
            !(classify(v, val_def(v, id)) & letters[letter].classes))
            return val_operand_error(v, VAL_DEBUG_OPERAND, inst, word, "must be %s, but %s is not",
                                     letters[letter].description, val_name(v, id));
    }
    return true;
}

uint32_t val_debug_number(const struct val *v, uint32_t inst, uint32_t word)
{
    return word < val_word_count(v, inst) && !kind_is_id(index_kinds(v->ix, inst)[word])
               ? min_u32(val_word(v, inst, word), VAL_NONE - 1)
               : val_known_operand(v, inst, word);
}

static void check_range(struct val *v, uint32_t inst, uint32_t word, uint32_t least, uint32_t most)
{
    uint32_t value = val_debug_number(v, inst, word);

    if (value != VAL_NONE && (value < least || value > most))
        val_operand_error(v, VAL_DEBUG_VALUE, inst, word, "is %u, but must be at %s %u", value,
                          value < least ? "least" : "most", value < least ? least : most);
}

/* Whether a debug variable is of an unsigned type of 32 or 64 bits. */
static bool can_count(const struct val *v, uint32_t variable)
{
    uint32_t type = val_def(v, val_word(v, variable, FIRST_OPERAND + 1));
    uint32_t size = val_debug_number(v, type, FIRST_OPERAND + 1);

    return classify(v, type) & DEBUG_BASIC && (size == 32 || size == 64) &&
           val_debug_number(v, type, FIRST_OPERAND + 2) == NonSemanticShaderDebugInfo100Unsigned;
}

static void check_array_counts(struct val *v, uint32_t inst, bool opencl)
{
    for (uint32_t word = FIRST_OPERAND + 1; word < val_word_count(v, inst); word++) {
        uint32_t def = val_def(v, val_word(v, inst, word));
        const struct val_type *type = val_result_type(v, def);

        if (type->is & TYPE_INT ? type->width < 32 : !can_count(v, def))
            val_operand_error(v, VAL_DEBUG_OPERAND, inst, word,
                              "must have 32 or 64 bits, and as a variable be unsigned");
        else if (opencl && type->is & TYPE_INT && val_opcode(v, def) != SpvOpConstant)
            val_operand_error(v, VAL_DEBUG_OPERAND, inst, word, "cannot be specialized");
        else if (opencl)
            check_range(v, inst, word, 1, UINT32_MAX);
    }
}

static void check_inheritance(struct val *v, uint32_t inst)
{
    for (uint32_t word = FIRST_OPERAND; word < FIRST_OPERAND + 2; word++) {
        uint32_t def = val_def(v, val_word(v, inst, word));

        if (classify(v, def) & DEBUG_COMPOSITE &&
            val_debug_number(v, def, FIRST_OPERAND + 1) == NonSemanticShaderDebugInfo100Union)
            val_operand_error(v, VAL_DEBUG_OPERAND, inst, word, "cannot be a union");
    }
}

static void check_definition(struct val *v, uint32_t inst)
{
    const struct val_fact *fact = &v->facts[inst];
    const struct index_function *function =
        fact->block ? &v->ix->functions.at[fact->function - 1] : NULL;

    if (!function || function->first != val_def(v, val_word(v, inst, FIRST_OPERAND + 1)) ||
        function->first_block != fact->block - 1)
        val_error(v, VAL_DEBUG_DEFINITION, inst,
                  "DebugFunctionDefinition must be in the first block of %s",
                  val_name(v, val_word(v, inst, FIRST_OPERAND + 1)));
}

static void check_line_order(struct val *v, uint32_t inst)
{
    enum { LINE_START = FIRST_OPERAND + 1, LINE_END, COLUMN_START, COLUMN_END };
    uint32_t line = val_debug_number(v, inst, LINE_START);

    check_range(v, inst, LINE_START, 1, UINT32_MAX);
    check_range(v, inst, LINE_END, line, UINT32_MAX);
    if (line == val_debug_number(v, inst, LINE_END))
        check_range(v, inst, COLUMN_END, val_debug_number(v, inst, COLUMN_START), UINT32_MAX);
}

void val_check_debug(struct val *v, uint32_t inst)
{
    uint32_t number = val_word(v, inst, 4);
    bool opencl = set_of(v, inst) == SET_OPENCL_DEBUG;

    if (number >= COUNT_OF(instructions) || !instructions[number].pattern ||
        !check_operands(v, inst,
                        opencl && instructions[number].opencl_pattern
                            ? instructions[number].opencl_pattern
                            : instructions[number].pattern))
        return;
    switch (number) {
    case DEBUG(TypeVector):
    case DEBUG(TypeMatrix):
        check_range(v, inst, FIRST_OPERAND + 1, 1, 4);
        break;
    case DEBUG(TypeEnum):
        check_range(v, inst, FIRST_OPERAND + 6, 1, UINT32_MAX);
        break;
    case DEBUG(TypeArray):
        check_array_counts(v, inst, opencl);
        break;
    case DEBUG(TypeInheritance):
        check_inheritance(v, inst);
        break;
    case DEBUG(FunctionDefinition):
        check_definition(v, inst);
        break;
    case DEBUG(Line):
        check_line_order(v, inst);
        break;
    case TYPE_VECTOR_ID:
    case TYPE_COOPERATIVE_MATRIX:
        if (val_set_version(v, val_word(v, inst, 3)) < 101)
            val_error(v, VAL_SET_VERSION, inst, "%s needs version 101 of its set",
                      val_op_name(v, inst));
        break;
    default:
        break;
    }
}
