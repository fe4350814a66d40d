/* store.h: a run's use of the cache, from many threads. Nothing here can fail a run: whatever is
 * wrong with the cache gives one warning, and from then on lookups miss or writes are dropped. */
#ifndef SPVMILL_BATCH_STORE_H
#define SPVMILL_BATCH_STORE_H

#include "batch/optimizer.h"
#include "batch/plan.h"
#include "cache/files.h"
#include "cache/history.h"

enum store_mode { STORE_NONE, STORE_READ, STORE_WRITE };

struct store;

/* `named` is the file that the user named, or NULL. `build` identifies this program. */
struct store *store_open(enum store_mode mode, const char *named, const struct plan *plan,
                         size_t thread_count, struct hash build);

/* Writes what is pending and adds the run, whose id stays 0 if that fails. `run` may be NULL. */
void store_close(struct store *store, struct run *run, const shader_list *shaders);

/* Whether what is put can be expected to be found after a flush. */
bool store_keeps(const struct store *store);

/* Whether this is one of the cache's files, which must not be read: to close it would drop the
 * process's locks on it. */
bool store_has_file(const struct store *store, uint64_t identity);

/* As cache_each_file and cache_folder_with_file. No other thread may be using the store. */
void store_each_file(struct store *store, const char *out, const char *first, const char *last,
                     file_visitor *visit, void *user);
char *store_folder_with_job(struct store *store, const struct job *job);

bool store_get_result(struct store *store, size_t thread, int64_t id, struct result *result);
bool store_get_output(struct store *store, size_t thread, struct product *product);

/* True for the first caller with this id. The others can wait for its result. */
bool store_claim(struct store *store, int64_t id);

/* With a `module`, that is queued for reduction. */
void store_put_product(struct store *store, size_t thread, const struct job *job,
                       const struct product *product, const struct buffer *module);

/* The output's stamp is kept only if the run lasts until `stamp_safe_from`. */
void store_put_record(struct store *store, const struct job *job, const struct file_record *record,
                      int64_t stamp_safe_from);

/* `path` must last until the store is closed. */
void store_forget_file(struct store *store, const char *path);

/* Writes what is pending, if there is much or it is old, and no other thread is at it. */
void store_flush_if_due(struct store *store, size_t jobs_left);

/* Lets lookups find all that was put. No other thread may be using the store. */
void store_flush(struct store *store);

#endif
