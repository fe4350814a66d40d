/* schema.c: the tables, as the steps that lead from each version to the next.
 *
 * A new cache takes all the steps, so there is one way to any version. A step that has been
 * released is never edited: add one, raise CACHE_SCHEMA_VERSION, and describe it in doc/cache.md.
 */
#include <stdlib.h>

#include "cache/sql.h"

static const char tables_1[] =
    "CREATE TABLE settings (name TEXT PRIMARY KEY, value NOT NULL) WITHOUT ROWID;\n"

    "CREATE TABLE pipelines (id INTEGER PRIMARY KEY, flags TEXT NOT NULL,\n"
    "  version TEXT NOT NULL, build TEXT NOT NULL);\n"

    /* Here and in `outputs` the id is not the rowid, so that new rows lie together. */
    "CREATE TABLE results (id INTEGER NOT NULL UNIQUE, key BLOB NOT NULL,\n"
    "  checksum INTEGER NOT NULL,\n"
    "  pipeline INTEGER NOT NULL, input_hash BLOB NOT NULL, verdict TEXT NOT NULL, rule TEXT,\n"
    "  stage TEXT, output INTEGER, output_hash BLOB, bytes_in INTEGER NOT NULL,\n"
    "  bytes_out INTEGER, instructions_in INTEGER, instructions_out INTEGER,\n"
    "  nanoseconds INTEGER NOT NULL, created INTEGER NOT NULL, messages TEXT, passes TEXT,\n"
    "  rules TEXT);\n"

    "CREATE TABLE outputs (id INTEGER NOT NULL UNIQUE, data BLOB NOT NULL);\n"

    "CREATE TABLE metrics (output INTEGER PRIMARY KEY, compressed_bytes INTEGER,\n"
    "  arithmetic INTEGER, memory INTEGER, texture INTEGER, branch INTEGER, blocks INTEGER,\n"
    "  loops INTEGER, functions INTEGER, registers INTEGER);\n"

    "CREATE TABLE trees (id INTEGER PRIMARY KEY, out TEXT NOT NULL, shard INTEGER NOT NULL,\n"
    "  shard_count INTEGER NOT NULL, version INTEGER NOT NULL DEFAULT 0,\n"
    "  UNIQUE (out, shard, shard_count));\n"

    "CREATE TABLE files (tree INTEGER NOT NULL, path TEXT NOT NULL, record BLOB NOT NULL,\n"
    "  result INTEGER, input TEXT NOT NULL, PRIMARY KEY (tree, path)) WITHOUT ROWID;\n"

    "CREATE TABLE runs (id INTEGER PRIMARY KEY AUTOINCREMENT, uid INTEGER NOT NULL,\n"
    "  tree INTEGER NOT NULL, version INTEGER NOT NULL, digest INTEGER NOT NULL, label TEXT,\n"
    "  complete INTEGER NOT NULL, started INTEGER NOT NULL, nanoseconds INTEGER NOT NULL,\n"
    "  total INTEGER NOT NULL, optimized INTEGER NOT NULL, cached INTEGER NOT NULL,\n"
    "  invalid INTEGER NOT NULL, unsupported INTEGER NOT NULL, fallback INTEGER NOT NULL,\n"
    "  failed INTEGER NOT NULL, written INTEGER NOT NULL, bytes_in INTEGER NOT NULL,\n"
    "  bytes_out INTEGER NOT NULL);\n"
    "CREATE INDEX runs_by_digest ON runs (tree, digest);\n"
    "CREATE INDEX runs_by_version ON runs (tree, version);\n"

    "CREATE TABLE merged_runs (uid INTEGER PRIMARY KEY);\n"

    "CREATE TABLE shaders (tree INTEGER NOT NULL, last_version INTEGER NOT NULL,\n"
    "  path TEXT NOT NULL, first_version INTEGER NOT NULL, input TEXT NOT NULL, result INTEGER,\n"
    "  status TEXT NOT NULL, computed_in INTEGER, bytes_in INTEGER NOT NULL, bytes_out INTEGER,\n"
    "  messages TEXT, PRIMARY KEY (tree, last_version, path)) WITHOUT ROWID;\n"

    "CREATE TABLE queue (id INTEGER PRIMARY KEY AUTOINCREMENT, input_hash BLOB NOT NULL,\n"
    "  verdict TEXT NOT NULL, rule TEXT NOT NULL, path TEXT NOT NULL, flags TEXT NOT NULL,\n"
    "  messages TEXT NOT NULL, bytes INTEGER NOT NULL, queued INTEGER NOT NULL,\n"
    "  state TEXT NOT NULL DEFAULT 'waiting', attempts INTEGER NOT NULL DEFAULT 0,\n"
    "  finished INTEGER, test_runs INTEGER, note TEXT, reduced BLOB,\n"
    "  UNIQUE (input_hash, verdict, rule));\n"
    "CREATE INDEX queue_by_state ON queue (state);\n"

    "CREATE TABLE queue_modules (input_hash BLOB NOT NULL UNIQUE, data BLOB NOT NULL);\n"

    "CREATE VIEW run_shaders AS SELECT r.id AS run, s.path, s.input,\n"
    "  CASE WHEN s.status = 'optimized' AND s.computed_in IS NOT r.id THEN 'cached'\n"
    "  ELSE s.status END AS status, s.computed_in IS r.id AS computed, s.bytes_in, s.bytes_out,\n"
    "  s.messages, s.result FROM runs r JOIN shaders s ON s.tree = r.tree\n"
    "  AND s.last_version >= r.version AND s.first_version <= r.version;\n"

    "CREATE VIEW run_metrics AS SELECT s.run, s.path, s.status, r.stage, p.flags, r.nanoseconds,\n"
    "  s.bytes_in, s.bytes_out, r.instructions_in, r.instructions_out, r.output,\n"
    "  m.compressed_bytes, m.arithmetic, m.memory, m.texture, m.branch, m.blocks, m.loops,\n"
    "  m.functions, m.registers FROM run_shaders s LEFT JOIN results r ON r.id = s.result\n"
    "  LEFT JOIN pipelines p ON p.id = r.pipeline LEFT JOIN metrics m ON m.output = r.output\n"
    "  WHERE s.bytes_out NOT NULL;\n"

    "CREATE VIEW run_history AS SELECT r.id AS run, label, out, shard, shard_count, complete,\n"
    "  datetime(started, 'unixepoch') AS started, nanoseconds / 1e9 AS seconds, total, optimized,\n"
    "  cached, invalid, unsupported, fallback, failed, written, bytes_in, bytes_out\n"
    "  FROM runs r JOIN trees t ON t.id = r.tree;\n"

    "CREATE VIEW result_passes AS SELECT r.id AS result, j.key AS name,\n"
    "  json_extract(j.value, '$[0]') AS nanoseconds,\n"
    "  json_extract(j.value, '$[1]') AS instructions_removed,\n"
    "  json_extract(j.value, '$[2]') AS changed FROM results r,\n"
    "  json_each('{\"' || replace(replace(r.passes, ':', '\":['), ' ', '],\"') || ']}') j;\n"

    "CREATE VIEW result_rules AS SELECT r.id AS result, j.key AS name, j.value AS hits\n"
    "  FROM results r,\n"
    "  json_each('{\"' || replace(replace(r.rules, ':', '\":'), ' ', ',\"') || '}') j;\n"

    "CREATE VIEW run_passes AS SELECT run, name, sum(nanoseconds) / 1e9 AS seconds,\n"
    "  sum(changed) AS modules_changed, sum(instructions_removed) AS instructions_removed\n"
    "  FROM run_shaders JOIN result_passes USING (result) WHERE bytes_out NOT NULL\n"
    "  GROUP BY run, name;\n";

static const char *const steps[CACHE_SCHEMA_VERSION] = {tables_1};

void schema_update(struct cache *cache)
{
    int64_t version;

    cache_begin(cache);
    /* Another process may have come first. */
    version = sql_integer(cache, "PRAGMA user_version", NULL);
    for (; version >= 0 && version < CACHE_SCHEMA_VERSION; version++) {
        char *marks = format_string("PRAGMA application_id = %d; PRAGMA user_version = %d",
                                    CACHE_APPLICATION_ID, (int)version + 1);

        sql_script(cache, steps[version]);
        sql_script(cache, marks);
        free(marks);
    }
    cache_commit(cache);
}
