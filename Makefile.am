# One non-recursive build. Each folder lists its own files in a local.mk.

AM_CPPFLAGS = -I$(srcdir)/lib -I$(srcdir) -Igenerated -isystem $(SPIRV_INCLUDE) $(CHECK_CPPFLAGS)
# Constant folding needs every float operation rounded as it is written.
AM_CFLAGS = -std=c11 -ffp-contract=off -Wall -Wextra -Wconversion -Wshadow $(WERROR)
ARFLAGS = cr
AR_FLAGS = cr

bin_PROGRAMS =
noinst_PROGRAMS =
check_PROGRAMS =
EXTRA_PROGRAMS =
noinst_LIBRARIES =
EXTRA_LIBRARIES =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = README.md bootstrap doc
TESTS =

include lib/local.mk
include batch/local.mk
include cache/local.mk
include util/local.mk
include src/local.mk
include tests/local.mk
