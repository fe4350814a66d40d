if HAVE_PEER
EXTRA_PROGRAMS += benchmark
benchmark_SOURCES = \
	%D%/bench.h \
	%D%/growth.c \
	%D%/library_rows.c \
	%D%/main.c \
	%D%/measure.c \
	%D%/program_rows.c
benchmark_CPPFLAGS = $(TEST_CPPFLAGS) $(PEER_CFLAGS)
benchmark_LDADD = $(TEST_LIBS) $(PEER_LIBS)

bench: all
	@$(MAKE) $(AM_MAKEFLAGS) --no-print-directory -s benchmark$(EXEEXT)
	@$(TEST_VARIABLES) ./benchmark$(EXEEXT) $(BENCH)
else
bench:
	@echo 'The benchmark needs SPIRV-Tools: run ./bootstrap check with micromamba on PATH,' \
		'or configure --with-peer.' >&2; exit 2
endif

.PHONY: bench
