check_PROGRAMS += measure-corpus
measure_corpus_SOURCES = %D%/measure.c
measure_corpus_CPPFLAGS = $(TEST_CPPFLAGS) $(PEER_CFLAGS)
measure_corpus_LDADD = $(TEST_LIBS) $(PEER_LIBS)

check_PROGRAMS += optimize-mutants
optimize_mutants_SOURCES = %D%/mutants.c
optimize_mutants_CPPFLAGS = $(TEST_CPPFLAGS)
optimize_mutants_LDADD = $(TEST_LIBS)

EXTRA_DIST += %D%/own %D%/own-results %D%/same-result
