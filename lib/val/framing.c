/* framing.c: the header, and what the index could not decode. */
#include "spirv/lookalike.h"
#include "val/phases.h"

#define NEWER "the module is either damaged or newer than this build"

static bool is_text(const char *bytes, size_t byte_size)
{
    for (size_t i = 0; i < byte_size; i++)
        if ((unsigned char)bytes[i] < '\t')
            return false;
    return true;
}

static void report_magic(struct val *v)
{
    const char *bytes = (const char *)v->ix->words;
    size_t byte_size = v->ix->input_word_count * sizeof(uint32_t);
    const char *format = lookalike(bytes, byte_size);

    if (!format && is_text(bytes, byte_size))
        format = "text; if it is a shader's source, compile it first";
    if (format)
        val_error(v, VAL_MAGIC, 0, "not a SPIR-V module: it is %s", format);
    else
        val_error(v, VAL_MAGIC, 0, "not a SPIR-V module: it starts with 0x%08x, not 0x%08x",
                  v->ix->words[0], SpvMagicNumber);
}

static void report_zero_length(struct val *v, uint32_t word)
{
    const struct index *ix = v->ix;
    uint32_t end = word;

    while (end < ix->word_count && !ix->words[end])
        end++;
    if (end == ix->word_count)
        val_error(v, VAL_WORD_COUNT, 0,
                  "the module is followed by %u bytes of zero padding; cut it to %u bytes",
                  (end - word) * 4, word * 4);
    else
        val_error(v, VAL_WORD_COUNT, 0, "an instruction has a word count of 0");
}

static void report_truncated(struct val *v, uint32_t word)
{
    const struct index *ix = v->ix;
    const char *name = grammar_op(ix->words[word] & SpvOpCodeMask)->name;

    val_error(v, VAL_TRUNCATED, 0, "the module is cut short: %s has %u words, but only %u remain",
              name ? name : "an instruction", ix->words[word] >> SpvWordCountShift,
              ix->word_count - word);
}

static void report_fault(struct val *v, const struct index_fault *fault)
{
    uint32_t inst = fault->inst;
    uint32_t word = fault->word < v->ix->word_count ? v->ix->words[fault->word] : 0;
    const char *kind = grammar_kinds[fault->kind].name;

    switch (fault->what) {
    case FAULT_NONE:
        break;
    case FAULT_TOO_SHORT:
        val_error(v, VAL_HEADER_SIZE, 0, "%s",
                  v->ix->input_word_count ? "the module is cut short within its 5-word header"
                                          : "not a SPIR-V module: it is empty");
        break;
    case FAULT_TOO_LONG:
        val_error(v, VAL_HEADER_SIZE, 0, "the module has more than %d words", INDEX_MAX_WORDS);
        break;
    case FAULT_MAGIC:
        report_magic(v);
        break;
    case FAULT_ZERO_LENGTH:
        report_zero_length(v, fault->word);
        val_place_error(v, fault->word);
        break;
    case FAULT_TRUNCATED:
        report_truncated(v, fault->word);
        val_place_error(v, fault->word);
        break;
    case FAULT_OPCODE:
        if (fault->kind)
            val_error(v, VAL_OPCODE, inst, "opcode %u cannot be used in OpSpecConstantOp", word);
        else
            val_error(v, VAL_OPCODE, inst, "unknown opcode %u", val_opcode(v, inst));
        break;
    case FAULT_MISSING_OPERAND:
        val_error(v, VAL_OPERAND_COUNT, inst, "%s ends after %u words, but needs another %s",
                  val_op_name(v, inst), val_word_count(v, inst), kind);
        break;
    case FAULT_EXTRA_OPERAND:
        val_error(v, VAL_OPERAND_COUNT, inst, "%s has %u words, but its operands end after %u",
                  val_op_name(v, inst), val_word_count(v, inst),
                  fault->word - v->ix->insts[inst].offset);
        break;
    case FAULT_ENUMERANT:
        val_error(v, VAL_ENUMERANT, inst, "%u is not a known %s", word, kind);
        break;
    case FAULT_STRING:
        val_error(v, VAL_STRING, inst, "a string has no terminator within its instruction");
        break;
    case FAULT_NUMBER_TYPE:
        val_error(v, VAL_LITERAL_TYPE, inst, "%s",
                  val_opcode(v, inst) == SpvOpSwitch
                      ? "the selector is not an integer scalar that is defined earlier"
                      : "the type is not an integer or float scalar that is defined earlier");
        break;
    case FAULT_EXT_SET:
        val_error(v, VAL_EXT_INSTRUCTION, inst, "%s is not an earlier OpExtInstImport",
                  val_name(v, val_word(v, inst, 3)));
        break;
    case FAULT_EXT_INSTRUCTION:
        val_error(v, VAL_EXT_INSTRUCTION, inst, "the set \"%s\" has no instruction %u",
                  index_string(v->ix, val_def(v, val_word(v, inst, 3)), 2), word);
        break;
    }
}

static void check_header(struct val *v)
{
    const struct index *ix = v->ix;

    if (ix->version & 0xFF0000FF || ix->version < SPIRV_VERSION(0))
        val_error(v, VAL_VERSION_WORD, 0, "0x%08x is not a version of SPIR-V", ix->version);
    else if (ix->version > SPIRV_VERSION(NEWEST_MINOR))
        val_error(v, VAL_UNSUPPORTED_VERSION, 0, "SPIR-V %u.%u is not known: " NEWER,
                  ix->version >> 16, v->minor);
    else if (v->minor > v->env->max_minor)
        val_error(v, VAL_ENV_VERSION, 0, "the module is SPIR-V 1.%u, but %s takes at most 1.%u",
                  v->minor, v->env->name, v->env->max_minor);
    if (ix->bound > v->options->limits[LIMIT_ID_BOUND])
        val_error(v, VAL_LIMIT_ID_BOUND, 0, "the id bound is %u, but the limit is %u", ix->bound,
                  v->options->limits[LIMIT_ID_BOUND]);
}

static void check_support(struct val *v)
{
    const struct index *ix = v->ix;

    for (uint32_t inst = 1; inst < ix->inst_count; inst++) {
        uint32_t opcode = val_opcode(v, inst);
        uint32_t operand = val_word(v, inst, 1);

        if (opcode == SpvOpCapability && !grammar_enumerant(KIND_Capability, operand))
            val_error(v, VAL_UNSUPPORTED_CAPABILITY, inst, "capability %u is not known: " NEWER,
                      operand);
        else if (opcode == SpvOpExtInstImport && index_ext_set(ix, operand) == SET_UNKNOWN)
            val_error(v, VAL_UNSUPPORTED_SET, inst, "instruction set \"%s\" is not known: " NEWER,
                      index_string(ix, inst, 2));
        else if (opcode == SpvOpMemoryModel)
            break;
    }
}

void val_framing(struct val *v)
{
    const struct index *ix = v->ix;

    if (ix->word_count) {
        check_header(v);
        check_support(v);
    }
    /* What a newer module holds beyond our grammar is not its fault. */
    if (v->verdict->status == SPVMILL_UNSUPPORTED)
        return;
    for (uint32_t i = 0; i < ix->faults.count; i++)
        report_fault(v, &ix->faults.at[i]);
}
