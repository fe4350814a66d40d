# Each folder of tests lists its own programs in a local.mk. See doc/testing.md.

TEST_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/%D% -D_GNU_SOURCE $(CMOCKA_CFLAGS)
TEST_LIBS = %D%/libsupport.a libspvmill.a $(CMOCKA_LIBS) -lm

TEST_EXTENSIONS = .sh
SH_LOG_COMPILER = bash

# SPVMILL_SHARED and SPVMILL_PEER are empty where there is no such folder.
TEST_VARIABLES = \
	SPVMILL='$(abs_builddir)/spvmill$(EXEEXT)' \
	SPVMILL_SOURCE='$(abs_srcdir)' \
	SPVMILL_SHARED="$${SPVMILL_SHARED-$$(cd '$(abs_srcdir)/../shared' 2>/dev/null && pwd)}" \
	SPVMILL_PEER='$(PEER_BINDIR)'
AM_TESTS_ENVIRONMENT = export $(TEST_VARIABLES);

# Every program, those that are built on request too.
programs: $(BUILT_SOURCES)
	$(MAKE) $(AM_MAKEFLAGS) $(PROGRAMS) $(check_PROGRAMS) $(EXTRA_PROGRAMS)
CLEANFILES += $(EXTRA_PROGRAMS)

# clang-tidy on every C file of this build, or on one: make tidy/lib/context.c
tidy: $(addprefix tidy/,$(sort $(filter-out generated/%,$(filter %.c,$(SOURCES)))))
tidy/%.c: $(BUILT_SOURCES)
	@clang-tidy --quiet $(srcdir)/$*.c -- -std=c11 -fno-caret-diagnostics \
		$(DEFS) $(TEST_CPPFLAGS) $(PEER_CFLAGS) -UNDEBUG

.PHONY: programs tidy

include %D%/support/local.mk
include %D%/base/local.mk
include %D%/bench/local.mk
include %D%/corpus/local.mk
include %D%/flags/local.mk
include %D%/fold/local.mk
include %D%/debug_info/local.mk
include %D%/device/local.mk
include %D%/fuzz/local.mk
include %D%/generator/local.mk
include %D%/hlsl/local.mk
include %D%/installed/local.mk
include %D%/interpreter/local.mk
include %D%/library/local.mk
include %D%/limits/local.mk
include %D%/loops/local.mk
include %D%/program/local.mk
include %D%/pages/local.mk
include %D%/random/local.mk
include %D%/reduce/local.mk
include %D%/runner/local.mk
include %D%/verdicts/local.mk
include %D%/val/local.mk
include %D%/text/local.mk
