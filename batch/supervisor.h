/* supervisor.h: keeps a fault of the optimiser from ending the program.
 *
 * Work is first done at full speed, with the library in the same process as everything else. Only
 * if that crashes or stalls is it done again with care, each module in a helper process, which
 * shows the module at fault and costs only that one.
 */
#ifndef SPVMILL_BATCH_SUPERVISOR_H
#define SPVMILL_BATCH_SUPERVISOR_H

#include "batch/optimizer.h"

/* What the supervisor sees of the work. */
struct watch;

/* Returns an exit status. `watch` is NULL if it must take care. */
typedef int supervised_work(void *user, struct watch *watch);

/* Runs `work` in a child process, and after a fault again in another. It returns in the last child
 * and in this process, with the same status. No thread may be running, and no cache be open.
 * From here on, SIGINT, SIGTERM and SIGHUP interrupt pools. A second one is fatal, and so is the
 * first if the work does not end soon after. */
int supervise(supervised_work *work, void *user);

/* Ends the process by the signal that interrupted the pools, if any did; or returns `status`. */
int end_if_interrupted(int status);

/* Optimises a module as `watch` demands. */
void supervised_optimize(struct watch *watch, struct optimizer *optimizer,
                         const struct pipeline *pipeline, const struct buffer *input,
                         struct product *product);

/* For a process with one thread and one module, where a fork would double the time. After a fault
 * the optimizer's context is abandoned. */
void guarded_optimize(struct optimizer *optimizer, const struct pipeline *pipeline,
                      const struct buffer *input, struct product *product);

#endif
