/* jobserver.h: a client of GNU make's jobserver, by pipe or by FIFO. */
#ifndef SPVMILL_BATCH_JOBSERVER_H
#define SPVMILL_BATCH_JOBSERVER_H

#include <stdbool.h>

struct jobserver {
    enum {
        JOBSERVER_NONE,
        JOBSERVER_WITHHELD, /* make has one, but did not pass it to this recipe */
        JOBSERVER_OPEN,
    } state;
    int fd; /* our own, for reading and writing without blocking */
};

/* `makeflags` is the value of MAKEFLAGS, or NULL. */
void jobserver_open(struct jobserver *server, const char *makeflags);
void jobserver_close(struct jobserver *server);

/* Waits for a token. False if the descriptor `give_up` becomes readable first. */
bool jobserver_acquire(const struct jobserver *server, int give_up, char *token);
void jobserver_release(const struct jobserver *server, char token);

#endif
