if HAVE_PEER
check_PROGRAMS += compare-flags
TESTS += %D%/sample.sh
endif
EXTRA_DIST += %D%/sample.sh
compare_flags_SOURCES = \
	%D%/compare.c \
	%D%/effects.c %D%/effects.h \
	%D%/face.c %D%/face.h \
	%D%/instrumenting.c \
	%D%/loops.c tests/loops/loaded.c \
	%D%/optimizing.c \
	%D%/report.c \
	%D%/transforming.c \
	%D%/trial.c %D%/trial.h \
	%D%/view.c %D%/view.h
compare_flags_CPPFLAGS = $(TEST_CPPFLAGS)
compare_flags_LDADD = $(TEST_LIBS) $(PEER_LIBS)
