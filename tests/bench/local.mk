if HAVE_PEER
EXTRA_PROGRAMS += benchmark
benchmark_SOURCES = \
	%D%/bench.h \
	%D%/flag_rows.c \
	%D%/growth.c \
	%D%/inputs.c \
	%D%/job_rows.c \
	%D%/library_rows.c \
	%D%/main.c \
	%D%/measure.c \
	%D%/no_op.c \
	%D%/process_rows.c \
	%D%/shapes.c \
	%D%/specialize.c \
	%D%/table.c \
	%D%/threads.c
benchmark_CPPFLAGS = $(TEST_CPPFLAGS) $(PEER_CFLAGS)
benchmark_LDADD = $(TEST_LIBS) $(PEER_LIBS) -ldl

# The benchmark does without it where it cannot be built.
CLEANFILES += old-peer.so
old-peer.so: %D%/old_peer.cc
	$(CXX) -O2 -shared -fPIC -o $@ $< -lSPIRV-Tools-opt -lSPIRV-Tools -Wl,--exclude-libs,ALL

CLEANFILES += probe.so
probe.so: %D%/probe.c
	$(AM_V_CC)$(CC) $(TEST_CPPFLAGS) $(AM_CFLAGS) -O2 -shared -o $@ $< -ldl

bench: all
	@$(MAKE) $(AM_MAKEFLAGS) --no-print-directory -s benchmark$(EXEEXT) probe.so package/spvmill
	@$(MAKE) $(AM_MAKEFLAGS) --no-print-directory -s old-peer.so 2>/dev/null || :
	@$(TEST_VARIABLES) ./benchmark$(EXEEXT) $(BENCH)
else
bench:
	@echo 'The benchmark needs SPIRV-Tools: run ./bootstrap check with micromamba on PATH,' \
		'or configure --with-peer.' >&2; exit 2
endif

EXTRA_DIST += %D%/old_peer.cc %D%/probe.c

.PHONY: bench
