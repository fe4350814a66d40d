check_PROGRAMS += %D%/run-passes %D%/test-match
TESTS += %D%/run-passes %D%/test-match

%C%_run_passes_SOURCES = %D%/run_passes.c %D%/match.c %D%/match.h %D%/script.c %D%/script.h
%C%_run_passes_CPPFLAGS = $(TEST_CPPFLAGS) $(PEER_CFLAGS)
%C%_run_passes_LDADD = $(TEST_LIBS) $(PEER_LIBS)

%C%_test_match_SOURCES = %D%/test_match.c %D%/match.c %D%/script.c
%C%_test_match_CPPFLAGS = $(TEST_CPPFLAGS)
%C%_test_match_LDADD = $(TEST_LIBS)

EXTRA_DIST += tests/passes
