/* trace.h: what --print-all and --time-report print to stderr. */
#ifndef SPVMILL_BATCH_TRACE_H
#define SPVMILL_BATCH_TRACE_H

#include "spvmill.h"

spvmill_observer trace_module;
void trace_times(const spvmill_statistics *statistics);

#endif
