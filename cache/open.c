/* open.c: makes sure that a cache is ours before SQLite touches it, connects, and lets it go. */
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "cache/sql.h"
#include "util/clock.h"
#include "util/file.h"
#include "util/path.h"

/* SQLite moves each page with a system call of its own, and most of them hold outputs. */
#define NEW_FILE \
    "PRAGMA synchronous = OFF; PRAGMA page_size = 16384; PRAGMA auto_vacuum = INCREMENTAL"
#define EACH_CONNECTION "PRAGMA synchronous = NORMAL; PRAGMA cell_size_check = ON;"

/* The first 100 bytes of an SQLite file. Its numbers are big-endian. */
struct sqlite_header {
    char magic[16];
    uint32_t before[6], schema_changes, between[4], user_version, incremental_vacuum,
        application_id, after[7];
};

static void check_version(struct cache *cache, int64_t version)
{
    if (version > CACHE_SCHEMA_VERSION)
        cache_fail(cache, "it is from a newer spvmill: its schema is version %" PRId64 ", not %d",
                   version, CACHE_SCHEMA_VERSION);
}

static int open_file(const char *path, enum cache_access access)
{
    const int flags = O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC;
    int fd = open(path, flags);
    char *folder;

    if (fd >= 0 || errno != ENOENT || access != CACHE_CREATE)
        return fd;
    /* It holds copies of shaders, so it is private. SQLite gives its other files the same mode. */
    folder = path_parent(path);
    errno = folder_make(folder, 0700);
    fd = errno ? -1 : open(path, flags | O_CREAT, 0600);
    free(folder);
    return fd;
}

/* To choose incremental vacuum writes a first page, before any transaction can name its owner. */
static bool is_being_made(const struct sqlite_header *header)
{
    return strncmp(header->magic, "SQLite format 3", sizeof header->magic) == 0 &&
           header->incremental_vacuum && !header->schema_changes && !header->application_id;
}

static void inspect_file(struct cache *cache, enum cache_access access)
{
    int fd = open_file(cache->path, access);
    struct sqlite_header header = {0};

    if (fd < 0 || fstat(fd, &cache->identity) != 0) {
        cache_fail(cache, "%s",
                   errno == ENOENT && access != CACHE_CREATE
                       ? "there is no such file; \"spvmill run\" makes it"
                       : strerror(errno));
    } else if (!S_ISREG(cache->identity.st_mode)) {
        cache_fail(cache, "%s", file_error(ERROR_NOT_REGULAR));
    } else if (read(fd, &header, sizeof header) != 0) {
        if (ntohl(header.application_id) != CACHE_APPLICATION_ID && !is_being_made(&header))
            cache_fail(cache, "it is not a cache of spvmill, and was left as it is");
        check_version(cache, ntohl(header.user_version));
    }
    if (fd >= 0)
        close(fd);
}

static int wait_for_lock(void *user, int tries)
{
    (void)user;
    if ((unsigned)tries >= patience() * (1000 / LOCK_POLL_MS))
        return false;
    sqlite3_sleep(LOCK_POLL_MS);
    return true;
}

static void connect_to_file(struct cache *cache)
{
    /* SQLite would take a bare ":memory:" or "file:x" for something else than a file's name. */
    char *name = format_string("%s%s", cache->path[0] == '/' ? "" : "./", cache->path);

    if (!cache->error &&
        sql_check(cache, sqlite3_open_v2(name, &cache->db,
                                         SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL)))
        sqlite3_busy_handler(cache->db, wait_for_lock, NULL);
    free(name);
}

/* SQLite does not wait for the lock that this takes. */
static void enter_wal_mode(struct cache *cache)
{
    int code, tries = 0;

    if (cache->error)
        return;
    sqlite3_busy_handler(cache->db, NULL, NULL);
    do
        code = sqlite3_exec(cache->db, "PRAGMA journal_mode = WAL", NULL, NULL, NULL);
    while (code == SQLITE_BUSY && wait_for_lock(NULL, tries++));
    sql_check(cache, code);
    sqlite3_busy_handler(cache->db, wait_for_lock, NULL);
}

/* The tables are made before WAL mode is entered, so that the file's own header names them. */
static void prepare_tables(struct cache *cache, enum cache_access access)
{
    int64_t version = sql_integer(cache, "PRAGMA user_version", NULL);

    check_version(cache, version);
    if (version == 0 && access != CACHE_CREATE)
        cache_fail(cache, "it is empty");
    if (version == 0)
        sql_script(cache, NEW_FILE);
    if (version < CACHE_SCHEMA_VERSION)
        schema_update(cache);
    if (access != CACHE_READ)
        enter_wal_mode(cache);
    sql_script(cache, EACH_CONNECTION "PRAGMA secure_delete = OFF; PRAGMA cache_size = -6000;"
                                      "PRAGMA wal_autocheckpoint = 250;"
                                      "PRAGMA journal_size_limit = 16000000");
}

static struct cache *new_cache(const char *path)
{
    struct cache *cache = allocate(1, sizeof *cache);

    cache->path = allocated(strdup(path));
    return cache;
}

struct cache *cache_open(const char *path, enum cache_access access)
{
    struct cache *cache = new_cache(path);

    /* The count of memory in use costs a lock for each allocation, and a statement's journal of a
     * few pages is not worth a temporary file. Only the first calls have effect. */
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    sqlite3_config(SQLITE_CONFIG_STMTJRNL_SPILL, 1 << 20);
    if (is_on_network(path))
        cache_fail(cache, "it is on a network file system, where SQLite's WAL does not work; name "
                          "a file on a local disk");
    else
        inspect_file(cache, access);
    connect_to_file(cache);
    prepare_tables(cache, access);
    return cache;
}

struct cache *cache_open_again(const struct cache *cache)
{
    struct cache *again = new_cache(cache->path);

    connect_to_file(again);
    sql_script(again, EACH_CONNECTION);
    return again;
}

void cache_close(struct cache *cache)
{
    if (!cache)
        return;
    for (size_t i = 0; i < cache->statements.count; i++)
        sqlite3_finalize(cache->statements.at[i].statement);
    sqlite3_close(cache->db);
    free(cache->statements.at);
    free(cache->error);
    free(cache->path);
    free(cache);
}

const char *cache_path(const struct cache *cache)
{
    return cache->path;
}

const char *cache_error(const struct cache *cache)
{
    return cache->error;
}

bool cache_is_damaged(const struct cache *cache)
{
    return cache->damaged;
}

static bool move_file(const char *from, const char *to, const char *suffix)
{
    char *old_name = format_string("%s%s", from, suffix);
    char *new_name = format_string("%s%s", to, suffix);
    bool moved = rename(old_name, new_name) == 0;

    free(old_name);
    free(new_name);
    return moved;
}

char *cache_set_aside(struct cache *cache)
{
    struct stat opened = cache->identity, now;
    char *path = realpath(cache->path, NULL), *aside = NULL;

    cache_close(cache);
    if (path && stat(path, &now) == 0 && same_file(&opened, &now)) {
        aside = format_string("%s.damaged-%jd-%jd", path, (intmax_t)time(NULL), (intmax_t)getpid());
        /* These go first, since a new cache must not find them. */
        move_file(path, aside, "-wal");
        move_file(path, aside, "-shm");
        if (!move_file(path, aside, "")) {
            free(aside);
            aside = NULL;
        }
    }
    free(path);
    return aside;
}
