/* helper.h: a forked process that answers over a socket, and may crash without harm. */
#ifndef SPVMILL_BATCH_HELPER_H
#define SPVMILL_BATCH_HELPER_H

#include <sys/types.h>

#include "util/memory.h"

struct helper {
    pid_t pid; /* 0 if none is running */
    int socket;
};

/* The helper calls `serve`, which ends it by _exit once the socket is closed. It has no other
 * descriptor but the standard ones, and does not outlive this process. */
bool helper_start(struct helper *helper, void (*serve)(int socket));

/* Closes the socket, and returns the helper's wait status. */
int helper_stop(struct helper *helper);

/* For either side. False if the other is gone, or there is no memory for the buffer. */
bool helper_transfer(int socket, void *bytes, size_t size, bool sending);
bool helper_transfer_buffer(int socket, struct buffer *buffer, bool sending);

#endif
