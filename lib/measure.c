/* measure.c: spvmill_measure, which counts a module's instructions by kind and its registers. */
#include "analysis/liveness.h"
#include "context.h"
#include "options.h"

struct measuring {
    const spvmill_options *options;
    spvmill_module module;
    spvmill_metrics *metrics;
    struct index ix;
    struct ir ir;
};

static bool is_math_set(enum ext_set set)
{
    return set == SET_GLSL || set == SET_OPENCL || set == SET_AMD_MINMAX;
}

static void count_instruction(const struct index *ix, uint32_t inst, spvmill_metrics *metrics)
{
    uint32_t opcode = ix->insts[inst].opcode;

    switch (grammar_op(opcode)->op_class) {
    case CLASS_Arithmetic:
    case CLASS_Bit:
    case CLASS_Conversion:
    case CLASS_Derivative:
    case CLASS_Relational_and_Logical:
        metrics->arithmetic++;
        break;
    case CLASS_Extension:
        metrics->arithmetic +=
            opcode == SpvOpExtInst && is_math_set(index_ext_set(ix, index_word(ix, inst, 3)));
        break;
    case CLASS_Atomic:
        metrics->memory++;
        break;
    case CLASS_Memory:
        metrics->memory += opcode == SpvOpLoad || opcode == SpvOpStore ||
                           opcode == SpvOpCopyMemory || opcode == SpvOpCopyMemorySized;
        break;
    case CLASS_Image:
        metrics->texture += opcode != SpvOpSampledImage && opcode != SpvOpImage &&
                            opcode != SpvOpImageSparseTexelsResident;
        break;
    default:
        metrics->branch += opcode == SpvOpBranchConditional || opcode == SpvOpSwitch;
    }
}

/* A kernel's loops need not be declared. */
static bool heads_loop(const struct ir *ir, uint32_t label)
{
    const struct ir_block *block = ir_block(ir, label);

    for (uint32_t i = 0; i < block->pred_count; i++)
        if (cfg_dominates(ir, label, block->preds[i]))
            return true;
    return block->construct == CONSTRUCT_LOOP;
}

static void measure_functions(spvmill_context *ctx, struct measuring *job)
{
    spvmill_metrics *metrics = job->metrics;
    struct ir *ir = &job->ir;

    ir_load(ir, &ctx->arena, &ctx->scratch, &job->ix);
    IR_EACH_FUNCTION (ir, function) {
        uint32_t peak = liveness_peak(ir, function);

        if (peak > metrics->registers)
            metrics->registers = peak;
        metrics->functions++;
        IR_EACH_BLOCK (label, function)
            metrics->loops += heads_loop(ir, label);
    }
}

static spvmill_status try_functions(spvmill_context *ctx, struct measuring *job)
{
    jmp_buf *outer = ctx->arena.escape;
    jmp_buf escape;

    ctx->arena.escape = &escape;
    switch (setjmp(escape)) {
    case 0:
        measure_functions(ctx, job);
        ctx->arena.escape = outer;
        return SPVMILL_OK;
    case ESCAPE_GAVE_UP:
        ctx->arena.escape = outer;
        diagnose(&ctx->diagnostics, SPVMILL_ERROR, "no-result", "%s", job->ir.failure);
        return SPVMILL_FAILED;
    default:
        longjmp(*outer, ESCAPE_NO_MEMORY);
    }
}

static spvmill_status measure(spvmill_context *ctx, void *arguments)
{
    struct measuring *job = arguments;
    struct val_verdict verdict;

    index_build(&job->ix, &ctx->arena, job->module.words, job->module.word_count);
    val_module(&ctx->scratch, &job->ix, &job->options->val, NULL, &verdict);
    if (verdict.unloadable || verdict.status == SPVMILL_UNSUPPORTED) {
        val_module(&ctx->scratch, &job->ix, &job->options->val, &ctx->diagnostics, &verdict);
        return verdict.status;
    }
    for (uint32_t inst = job->ix.first_code; inst < job->ix.inst_count; inst++)
        count_instruction(&job->ix, inst, job->metrics);
    job->metrics->blocks = job->ix.blocks.count;
    return try_functions(ctx, job);
}

spvmill_status spvmill_measure(spvmill_context *ctx, const spvmill_options *options,
                               const uint32_t *words, size_t word_count, spvmill_metrics *out)
{
    spvmill_metrics metrics = {0};
    struct measuring job = {.options = options, .module = {words, word_count}, .metrics = &metrics};
    spvmill_status status = context_call_on(ctx, words, measure, &job);

    *out = status == SPVMILL_OK ? metrics : (spvmill_metrics){0};
    return status;
}
