/* load.c: reads a run's shaders from the cache, and adds up their passes and rules. */
#include <stdlib.h>

#include "batch/report/report.h"

const char *const metric_names[METRIC_COUNT] = {
    "bytes_out", "instructions_out", "compressed_bytes", "arithmetic",
    "memory",    "texture",          "branch",           "blocks",
    "loops",     "functions",        "registers",
};

static struct tally *find_tally(struct tallies *tallies, struct string_store *strings,
                                const char *name, size_t length)
{
    size_t *place = id_map_put(&tallies->places, hash_more(0, name, length) | 1);

    if (!*place) {
        LIST_PUSH(tallies, (struct tally){.name = store_text(strings, name, length)});
        *place = tallies->count;
    }
    return &tallies->at[*place - 1];
}

/* Reads the number after the separator at *text. There are millions, and strtoll is slow. */
static uint64_t next_number(const char **text)
{
    const char *at = *text + (**text != '\0');
    bool negative = *at == '-';
    uint64_t number = 0;

    for (at += negative; *at >= '0' && *at <= '9'; at++)
        number = number * 10 + (uint64_t)(*at - '0');
    *text = at;
    return negative ? 0 - number : number;
}

static void add_next(int64_t *sum, const char **text)
{
    *sum = (int64_t)((uint64_t)*sum + next_number(text));
}

/* The tally of the next entry, with *text moved to its numbers; NULL at the end. */
static struct tally *next_entry(struct snapshot *snapshot, struct tallies *tallies,
                                const char **text)
{
    const char *name = *text ? *text + (**text == ' ') : "";

    *text = strchr(name, ':');
    return *text ? find_tally(tallies, &snapshot->strings, name, (size_t)(*text - name)) : NULL;
}

static void add_tallies(struct snapshot *snapshot, const char *passes, const char *rules)
{
    for (struct tally *pass; (pass = next_entry(snapshot, &snapshot->passes, &passes));) {
        add_next(&pass->nanoseconds, &passes);
        add_next(&pass->instructions_removed, &passes);
        add_next(&pass->modules_changed, &passes);
    }
    for (struct tally *rule; (rule = next_entry(snapshot, &snapshot->rules, &rules));) {
        add_next(&rule->hits, &rules);
        rule->modules_changed++;
    }
}

struct loading {
    struct snapshot *snapshot;
    struct cache *cache;
    struct row *row;
    bool tallied;
};

static const struct pipeline_entry *find_pipeline(const struct loading *loading, int64_t id)
{
    struct snapshot *snapshot = loading->snapshot;
    size_t *place = id_map_put(&snapshot->pipeline_places, (uint64_t)id | 1);

    if (!*place) {
        struct pipeline_entry *entry = allocate(1, sizeof *entry);

        *entry = cache_get_pipeline(loading->cache, id, &snapshot->strings);
        LIST_PUSH(&snapshot->pipelines, entry);
        *place = snapshot->pipelines.count;
    }
    return snapshot->pipelines.at[*place - 1];
}

static void take_statistics(void *user, const struct result_statistics *statistics)
{
    const struct loading *loading = user;
    struct snapshot *snapshot = loading->snapshot;
    struct row *row = loading->row;
    const char *stage = statistics->stage;

    row->input_hash = statistics->input_hash;
    row->pipeline = find_pipeline(loading, statistics->pipeline);
    row->nanoseconds = statistics->nanoseconds;
    if (stage)
        row->stage = find_tally(&snapshot->stages, &snapshot->strings, stage, strlen(stage))->name;
    if (!row->shader.has_output || !statistics->output)
        return;
    row->output = statistics->output;
    row->instructions_in = statistics->instructions_in;
    row->values[METRIC_INSTRUCTIONS] = statistics->instructions_out;
    if (loading->tallied)
        add_tallies(snapshot, statistics->passes, statistics->rules);
}

void snapshot_add(struct snapshot *snapshot, struct cache *cache, const struct shader *shader,
                  bool tallied)
{
    struct row row = {.shader = *shader, .nanoseconds = UNKNOWN, .instructions_in = UNKNOWN};

    for (int metric = 0; metric < METRIC_COUNT; metric++)
        row.values[metric] = UNKNOWN;
    if (shader->has_output)
        row.values[METRIC_BYTES] = shader->bytes_out;
    if (shader->result)
        cache_visit_statistics(cache, shader->result, take_statistics,
                               &(struct loading){snapshot, cache, &row, tallied});
    LIST_PUSH(&snapshot->rows, row);
}

bool snapshot_load(struct snapshot *snapshot, struct cache *cache, int64_t run, bool tallied)
{
    shader_list shaders = {0};

    if (!cache_get_run(cache, run, &snapshot->entry.run, &snapshot->strings))
        return false;
    cache_get_shaders(cache, run, &shaders, &snapshot->strings);
    shaders_sort(&shaders);
    snapshot->entry.totals = run_totals(&shaders);
    snapshot->metric_count = FIRST_COSTLY_METRIC;
    for (size_t i = 0; i < shaders.count; i++)
        snapshot_add(snapshot, cache, &shaders.at[i], tallied);
    free(shaders.at);
    return true;
}

void snapshot_find_failures(struct snapshot *snapshot, struct cache *cache)
{
    spvmill_context *ctx = allocated(spvmill_context_create());
    struct buffer reduced = {0};

    for (size_t i = 0; i < snapshot->rows.count; i++) {
        struct failure failure = {.row = &snapshot->rows.at[i], .reduced_bytes = UNKNOWN};
        const struct shader *shader = &failure.row->shader;
        spvmill_text text;

        if (shader->status == STATUS_OPTIMIZED || shader->status == STATUS_CACHED)
            continue;
        failure.item = cache_get_reproducer(cache, shader->result, &failure.state, &reduced,
                                            &snapshot->strings);
        if (reduced.size > 0) {
            failure.reduced_bytes = (int64_t)reduced.size;
            if (spvmill_disassemble(
                    ctx, (const uint32_t *)reduced.bytes, reduced.size / sizeof(uint32_t),
                    SPVMILL_DIS_NO_HEADER | SPVMILL_DIS_NO_INDENT, &text) == SPVMILL_OK)
                failure.assembly = store_string(&snapshot->strings, text.chars);
        }
        LIST_PUSH(&snapshot->failures, failure);
    }
    buffer_free(&reduced);
    spvmill_context_destroy(ctx);
}

static void tallies_free(struct tallies *tallies)
{
    free(tallies->at);
    free(tallies->places.slots);
}

void snapshot_free(struct snapshot *snapshot)
{
    for (size_t i = 0; i < snapshot->pipelines.count; i++)
        free(snapshot->pipelines.at[i]);
    free(snapshot->pipelines.at);
    free(snapshot->pipeline_places.slots);
    free(snapshot->rows.at);
    free(snapshot->failures.at);
    tallies_free(&snapshot->passes);
    tallies_free(&snapshot->rules);
    tallies_free(&snapshot->stages);
    string_list_free(&snapshot->strings.chunks);
}
