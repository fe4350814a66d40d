/* instrument.h: what the --inst-* passes share. doc/instrumentation.md describes the buffers. */
#ifndef SPVMILL_PASSES_INSTRUMENT_INSTRUMENT_H
#define SPVMILL_PASSES_INSTRUMENT_INSTRUMENT_H

#include "analysis/call_graph.h"
#include "passes/instrument/build.h"
#include "passes/passes.h"

enum instrument_binding {
    BINDING_ERRORS,
    BINDING_DESCRIPTORS,
    BINDING_ADDRESSES,
    BINDING_PRINTF,
    INSTRUMENT_BINDING_COUNT,
};

enum record_error {
    ERROR_DESCRIPTOR_INDEX = 0,
    ERROR_UNINITIALIZED = 1,
    ERROR_ADDRESS = 2,
    ERROR_UNIFORM_BOUNDS = 4,
    ERROR_STORAGE_BOUNDS = 5,
    ERROR_UNIFORM_TEXEL_BOUNDS = 6,
    ERROR_STORAGE_TEXEL_BOUNDS = 7,
};

/* The stage, and three words that tell its invocations apart. */
enum { STAGE_WORDS = 4 };

/* A writer takes these as parameters after the instruction's index, and a function has 255. */
enum { MOST_PAYLOAD_WORDS = 254 };

enum function_state {
    FUNCTION_RUNS = 1 << 0,    /* an entry point can reach it */
    FUNCTION_REPORTS = 1 << 1, /* it, or something that it calls, can write a record */
};

/* One run of one pass. */
struct instrument {
    struct ir *ir;
    struct pipeline_run *run;
    const char *name; /* a part of those of its buffers */
    enum instrument_binding stream;
    struct call_graph graph;
    uint32_t *states;        /* enum function_state, by the number of a function that was there */
    u32vec globals;          /* what an entry point that reports must list */
    uint32_t stage_variable; /* where each of several entry points leaves its stage words */
    struct map writers;      /* by the length of the payload */
};

/* records.c */

/* Gives each instruction's location its place in the input, if another pass comes before one of
 * these. It must run before any pass. */
void instrument_note_origins(struct pipeline_run *run);

/* The place in the input of an instruction, or of the one that it was made from. */
uint32_t instrument_origin(const struct ir *ir, uint32_t inst);

struct instrument instrument_begin(struct ir *ir, const struct pass_call *call, const char *name,
                                   enum instrument_binding stream);

/* Notes that a function is about to write records. Returns false if it never runs. */
bool instrument_enter(struct instrument *t, const struct ir_function *function);

/* The variable at one of our bindings. */
uint32_t instrument_buffer(struct instrument *t, enum instrument_binding binding);
bool instrument_owns(const struct ir *ir, uint32_t variable);

/* A function that writes a record. It takes the instruction's index and the payload. */
uint32_t instrument_writer(struct instrument *t, uint32_t payload_words);

/* Ends a helper whose first parameter is the instruction's index. It returns `is_right`, and if
 * that is false writes a record first. */
uint32_t instrument_end_check(struct instrument *t, struct helper *h, uint32_t is_right,
                              uint32_t count, const uint32_t *payload);

/* Returns whether the module changed. */
bool instrument_end(struct instrument *t);

/* What the checks end with: it removes dead code, as an optimising pass that may be left out. */
bool instrument_sweep(struct pipeline_run *run);

/* stages.c */

/* Appends the STAGE_WORDS of the invocation that runs `at`. */
void stage_build_words(struct instrument *t, struct site at, u32vec *words);

/* Gives an entry point that reports all that the new code needs. */
void stage_complete_entry_points(struct instrument *t);

static inline uint32_t *instrument_state(const struct instrument *t, uint32_t function)
{
    return &t->states[*ir_aux(t->ir, function)];
}

#endif
